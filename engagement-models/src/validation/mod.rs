//! Honest estimates of error, and the choice of settings.

mod folds;

pub use folds::{Folds, Split};
