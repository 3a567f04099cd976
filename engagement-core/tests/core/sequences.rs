//! Activity strings and durations.
