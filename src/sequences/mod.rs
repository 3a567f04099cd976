//! The study of activity sequences.
