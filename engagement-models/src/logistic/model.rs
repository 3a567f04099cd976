//! A fitted logistic regression.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::Logistic;
use super::objective::softmax;
use crate::prepare::Encoder;
use crate::{Error, Model};

/// One class's log-odds against the first that has rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LogOdds {
    pub intercept: f64,
    pub coefficients: Vec<f64>,
}

/// A fitted [`Logistic`] regression: `ln(P(class) / P(class 0)) = intercept + Σ coefficient × column`.
///
/// If class 0 had no rows, the lowest class that had any takes its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogisticModel {
    pub(super) encoder: Encoder,
    /// A class with no rows has none.
    pub(super) log_odds: Vec<Option<LogOdds>>,
    pub(super) settings: Logistic,
    pub(super) converged: bool,
}

impl LogisticModel {
    /// The log-odds of `class` against class 0, where every number is 0 and every factor is at its first level. It is
    /// `−∞` for a class that had no rows.
    pub fn intercept(&self, class: usize) -> f64 {
        self.of(class).map_or(f64::NEG_INFINITY, |own| own.intercept)
    }

    /// Each column's name, and what one unit of it adds to the log-odds of `class` against class 0.
    ///
    /// A factor has one, named `factor=level`, for each level but its first. A constant column's is 0, and so are all
    /// those of a class that had no rows.
    pub fn coefficients(&self, class: usize) -> Vec<(String, f64)> {
        let values = self.of(class).map_or(&[][..], |own| &own.coefficients);
        self.encoder.names().into_iter().zip(values.iter().copied().chain(std::iter::repeat(0.0))).collect()
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Logistic {
        &self.settings
    }

    fn of(&self, class: usize) -> Option<&LogOdds> {
        self.log_odds.get(class)?.as_ref()
    }
}

impl Model for LogisticModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        let (present, width) = (self.log_odds.iter().flatten(), self.encoder.width());
        if present.clone().count() < 2 || present.clone().any(|own| own.coefficients.len() != width) {
            let problem = "the saved model is damaged: it lacks a class or a coefficient; fit it again";
            return Err(Error::Saved(problem.into()));
        }
        let matrix = self.encoder.encode(input)?;
        let score = |row: usize, class: usize| {
            let coefficients = self.of(class).into_iter().flat_map(|own| &own.coefficients).enumerate();
            coefficients
                .fold(self.intercept(class), |sum, (column, slope)| sum + slope * matrix[(row, column)])
        };
        let probabilities = |row| {
            let mut scores: Vec<f64> = (0..self.log_odds.len()).map(|class| score(row, class)).collect();
            softmax(&mut scores);
            scores
        };
        Ok((0..input.rows()).map(probabilities).collect())
    }

    fn converged(&self) -> bool {
        self.converged
    }
}
