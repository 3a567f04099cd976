//! What every linear learner makes.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::{ElasticNet, Pcr};
use crate::prepare::Encoder;
use crate::{Error, Model};

/// The settings of one linear fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinearSettings {
    /// Ridge, the lasso, or a mixture of the two.
    ElasticNet(ElasticNet),
    /// Principal component regression.
    Pcr(Pcr),
}

/// One candidate of a cross-validation, and how well it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearTrial {
    /// What was tried.
    pub settings: LinearSettings,
    /// The root of the weighted mean squared error over all held-out rows. Its square is glmnet's `cvm`.
    pub rmse: f64,
}

/// A model that predicts `intercept + Σ coefficient × column`, made by [`ElasticNet`], [`Pcr`],
/// [`ElasticNetCv`](crate::ElasticNetCv) or [`PcrCv`](crate::PcrCv).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    pub(super) encoder: Encoder,
    pub(super) intercept: f64,
    pub(super) coefficients: Vec<f64>,
    pub(super) settings: LinearSettings,
    pub(super) curve: Vec<LinearTrial>,
    pub(super) converged: bool,
}

impl LinearModel {
    /// The prediction where every number is 0 and every factor is at its first level.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// Each column's name and coefficient, in the table's order and on the column's original scale.
    ///
    /// A factor has one, named `factor=level`, for each level but its first. A constant column's is 0.
    pub fn coefficients(&self) -> Vec<(String, f64)> {
        self.encoder.names().into_iter().zip(self.coefficients.iter().copied()).collect()
    }

    /// The settings that were given, or that cross-validation chose. Fitting them gives these coefficients again.
    pub fn settings(&self) -> &LinearSettings {
        &self.settings
    }

    /// Every candidate that cross-validation tried, in order. It is empty if the settings were given.
    pub fn curve(&self) -> &[LinearTrial] {
        &self.curve
    }
}

impl Model for LinearModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        if self.coefficients.len() != self.encoder.width() {
            let problem =
                "the saved model is damaged: its coefficients do not match its columns; fit it again";
            return Err(Error::Saved(problem.into()));
        }
        let matrix = self.encoder.encode(input)?;
        let mut predictions = vec![self.intercept; input.rows()];
        for (column, coefficient) in self.coefficients.iter().enumerate() {
            let values = matrix.col_as_slice(column);
            predictions
                .iter_mut()
                .zip(values)
                .for_each(|(prediction, value)| *prediction += coefficient * value);
        }
        Ok(predictions)
    }

    /// After cross-validation, this covers the fits in the folds as well as the final one.
    fn converged(&self) -> bool {
        self.converged
    }
}
