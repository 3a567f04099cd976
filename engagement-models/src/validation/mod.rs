//! Honest estimates of error, and the choice of settings.

mod cross;
mod folds;
mod grid;

pub use cross::{Accuracy, HeldOut, cross_validate};
pub use folds::{Folds, Split};
pub use grid::{GridSearch, Trial, Tuned};
