//! Honest estimates of error, and the choice of settings.

mod cross;
mod fitness;
mod folds;
mod genes;
mod grid;
mod search;

pub use cross::{Accuracy, HeldOut, cross_validate};
pub use fitness::{Fitness, class_auc};
pub use folds::{Folds, Split};
pub use grid::{GridSearch, GridSearchModel};
pub use search::{Outcome, Search, Strategy, Trial};
