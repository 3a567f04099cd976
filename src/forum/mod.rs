//! The forum study.
