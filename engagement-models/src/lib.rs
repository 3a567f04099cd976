//! Models in pure Rust: GAMs by REML, ridge, lasso and elastic net paths, principal component and support vector
//! regression, random forests, an LSTM and classifiers, with pipelines, nested cross-validation and genetic tuning.
//!
//! A [`Learner`] is settings. Fitting it on a [`Dataset`] gives a [`Model`], which owns its preprocessing, finds its
//! columns by name, and can be saved.
//!
//! ```
//! use engagement_models::{Dataset, Gam, GamModel, Learner, Model, Table, load, save};
//!
//! let dose: Vec<f64> = (0..200).map(f64::from).collect();
//! let response = dose.iter().map(|dose| dose.sqrt() + 0.1 * dose.sin()).collect();
//! let data = Dataset::new(Table::new().with("dose", dose)?, response)?;
//!
//! let model = Gam::default().fit(&data, 1)?;
//! assert!(model.converged() && model.smooths()[0].p_value < 0.001);
//!
//! let model: GamModel = load(&save(&model)?)?;
//! let predicted = model.predict(&Table::new().with("dose", vec![100.0])?)?;
//! assert!((predicted[0] - 10.0).abs() < 0.2);
//! # Ok::<(), engagement_models::Error>(())
//! ```
//!
//! | Model | With given settings | Tuning itself |
//! |---|---|---|
//! | Generalised additive model | | [`Gam`], [`ReducedGam`] |
//! | Ridge, lasso, elastic net | [`ElasticNet`] | [`ElasticNetCv`] |
//! | Principal component regression | [`Pcr`] | [`PcrCv`] |
//! | Support vector regression | [`Svr`] | [`SvrCv`] |
//! | Random forest | [`Forest`] | [`ForestOob`] |
//! | Recurrent network, on [`Sequences`] | [`Lstm`] | |
//!
//! [`Regression`] picks one by name. [`Pipeline`] adds imputation, a sparsity filter and a Box-Cox transformation.
//! [`Screen`] drops rare and collinear features.
//! [`cross_validate`] runs any learner over [`Folds`], and [`Search`] tunes any, yours too: genetically, at random
//! or over a grid. [`GridSearch`] is a learner that does the last for itself.
//!
//! The classifiers are [`DecisionTree`], [`ForestClassifier`], [`Logistic`], [`AdaBoost`] and [`Mlp`]. They learn from
//! [`Labelled`] data and predict probabilities. A [`Contest`] lets their families compete. There are also
//! [`Neighbours`], and [`Balanced`], which evens out another classifier's classes.
//!
//! Every learner takes numeric columns, factors and row weights, and refuses missing values with their row and
//! column. One seed gives the same model on any number of rayon's threads.
//!
//! Unoptimised, the numerical code is very slow. Cargo's profiles do not reach from a library to its users, so put
//! this in your own `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package.engagement-models]
//! opt-level = 3
//!
//! [profile.dev.package."*"]
//! opt-level = 1
//! ```

mod classes;
mod classifier;
mod dataset;
mod error;
mod exp;
mod gam;
mod learner;
mod linear;
mod logistic;
mod neighbours;
mod neural;
mod prepare;
mod regression;
mod resample;
mod saved;
mod sequences;
mod svr;
mod trees;
mod validation;

pub use classes::Labelled;
pub use classifier::{Classifier, ClassifierModel, Contest};
pub use dataset::{Dataset, Rows};
pub use engagement_stats::{Cancelled, Column, Factor, Progress, Step, Table, TableError};
pub use error::Error;
pub use gam::*;
pub use learner::{Dimension, Domain, Learner, Model, Tunable};
pub use linear::*;
pub use logistic::*;
pub use neighbours::*;
pub use neural::*;
pub use prepare::{BoxCox, Pipeline, PipelineModel, Screen, ScreenModel};
pub use regression::{Regression, RegressionModel};
pub use resample::*;
pub use saved::{load, save};
pub use sequences::{Features, Sequences};
pub use svr::*;
pub use trees::*;
pub use validation::{
    Accuracy, Fitness, Folds, GridSearch, GridSearchModel, HeldOut, Outcome, Search, Split, Strategy, Trial,
    class_auc, cross_validate,
};
