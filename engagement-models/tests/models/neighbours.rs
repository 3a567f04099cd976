//! Nearest neighbours and resampling.
