//! Textual complexity.
