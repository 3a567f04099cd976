//! The contract between learners, models and the code that validates them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Dataset, Error};

/// Settings from which a model can be fitted.
pub trait Learner: Sync {
    /// What it learns from, such as a [`Table`](crate::Table).
    type Input;
    /// What it learns for each row, such as a number.
    type Target;
    /// What it makes.
    type Model: Model<Input = Self::Input>;

    /// Fits a model. The same data and seed give the same model, on any number of threads.
    ///
    /// # Errors
    ///
    /// If a setting is impossible, a value is missing or infinite, or there are too few rows.
    fn fit(&self, data: &Dataset<Self::Input, Self::Target>, seed: u64) -> Result<Self::Model, Error>;
}

/// A fitted model. It owns its preprocessing and its settings, and finds its columns by name.
pub trait Model: Send + Sync + Serialize + DeserializeOwned {
    /// What it predicts from.
    type Input;
    /// What it predicts for each row.
    type Output: Send;

    /// Predicts each row. Columns that it was not fitted on are ignored.
    ///
    /// # Errors
    ///
    /// If a column is absent, or a value is missing, infinite or an unknown level of a factor.
    fn predict(&self, input: &Self::Input) -> Result<Vec<Self::Output>, Error>;

    /// Whether the fit reached its tolerance. If not, it stopped at its iteration limit, and is only approximate.
    fn converged(&self) -> bool;
}

/// A learner that declares which of its settings are worth searching.
pub trait Tunable: Learner + Clone + Send {
    /// The settings to search, for data with this many features.
    fn space(&self, features: usize) -> Vec<Dimension<Self>>;
}

/// One setting of a learner `L`, and the values to try. Every search uses the same dimensions.
#[derive(Clone, Debug)]
pub struct Dimension<L> {
    /// The setting's name.
    pub name: &'static str,
    /// What a random or genetic search draws from.
    pub domain: Domain,
    /// The values that a grid search tries.
    pub values: Vec<f64>,
    /// Gives the setting a value.
    pub set: fn(&mut L, f64),
}

/// The values that a setting can take in a search. Both ends of a range are included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Domain {
    /// Only those of the grid.
    Listed,
    /// One of these options, as its index.
    Named(&'static [&'static str]),
    /// A whole number.
    Whole(u32, u32),
    /// Any number, evenly.
    Uniform(f64, f64),
    /// Any positive number, evenly in its logarithm.
    Log(f64, f64),
}
