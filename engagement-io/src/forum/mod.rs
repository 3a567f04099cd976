//! Reads Moodle's forum export.
