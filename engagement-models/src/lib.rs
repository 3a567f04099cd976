//! Regression models.

mod dataset;
mod error;
mod gam;
mod learner;
mod linear;
mod prepare;
mod regression;
mod saved;
mod svr;
mod trees;
mod validation;

pub use dataset::{Dataset, Rows};
pub use engagement_stats::{Cancelled, Column, Factor, Progress, Step, Table, TableError};
pub use error::Error;
pub use gam::*;
pub use learner::{Dimension, Learner, Model, Tunable};
pub use linear::*;
pub use prepare::{BoxCox, Pipeline, PipelineModel};
pub use regression::{Regression, Regressor};
pub use saved::{load, save};
pub use svr::*;
pub use trees::*;
pub use validation::{Accuracy, Folds, GridSearch, HeldOut, Split, Trial, Tuned, cross_validate};
