//! The fitted model.

use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kernel::{BLOCK, Points};
use super::problem::{Problem, Solver};
use super::{Kernel, Svr, SvrTrial};
use crate::prepare::{Encoder, Scale, Standardiser};
use crate::{Error, Model, Table};

/// A fitted [`Svr`] or [`SvrCv`](crate::SvrCv).
///
/// With an RBF kernel it holds its support vectors, which are rows of the training data: share it with the same care.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvrModel {
    settings: Svr,
    encoder: Encoder,
    standardiser: Standardiser,
    target_scale: Scale,
    function: Function,
    intercept: f64,
    support_vectors: usize,
    trials: Vec<SvrTrial>,
    converged: bool,
}

/// From standardised features to the standardised target, less the intercept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Function {
    Slopes(Vec<f64>),
    /// Each support vector, after its dual coefficient.
    Expansion(Vec<(f64, Vec<f64>)>),
}

impl SvrModel {
    pub(super) fn fit(problem: Problem, settings: Svr, trials: Vec<SvrTrial>) -> Result<Self, Error> {
        let costs = problem.costs(settings.cost);
        let solution = Solver::new(&problem, settings.kernel, settings.cache_megabytes)?.solve(
            problem.start(),
            &costs,
            &settings,
        );
        let intercept = solution.intercept(&costs, settings.epsilon);
        let Problem { encoder, standardiser, target_scale, features, .. } = problem;
        // A dual on its way to 0 may stop a rounding error short.
        let least = 1e-11 * solution.duals.iter().fold(0.0, |largest, dual| dual.abs().max(largest));
        let support = || solution.duals.iter().copied().enumerate().filter(|&(_, dual)| dual.abs() > least);
        let slope = |column| support().map(|(row, dual)| dual * features[(row, column)]).sum();
        let function = match settings.kernel {
            Kernel::Linear => Function::Slopes(
                solution.slopes.unwrap_or_else(|| (0..features.ncols()).map(slope).collect()),
            ),
            Kernel::Rbf { .. } => Function::Expansion(
                support().map(|(row, dual)| (dual, features.row(row).iter().copied().collect())).collect(),
            ),
        };
        Ok(Self {
            settings,
            encoder,
            standardiser,
            target_scale,
            function,
            intercept,
            support_vectors: support().count(),
            converged: solution.converged && trials.iter().all(|trial| trial.converged),
            trials,
        })
    }

    /// The settings that it was fitted with, which after a search are the chosen ones.
    pub fn settings(&self) -> &Svr {
        &self.settings
    }

    /// The number of training rows that shape the fit. Each has an error of `epsilon` or more.
    pub fn support_vectors(&self) -> usize {
        self.support_vectors
    }

    /// The cross-validation error of each kernel and cost, in the grid's order. It is empty if there was no search.
    pub fn trials(&self) -> &[SvrTrial] {
        &self.trials
    }

    /// For the linear kernel, the change in the prediction for one unit of each column, on the original scales.
    /// A factor's indicator is named `name=level`, and a constant column's weight is 0.
    pub fn weights(&self) -> Option<Vec<(String, f64)>> {
        let Function::Slopes(slopes) = &self.function else { return None };
        let weight = |(slope, scale): (&f64, &Scale)| slope * scale.factor() * self.target_scale.sd;
        Some(
            self.encoder
                .names()
                .into_iter()
                .zip(slopes.iter().zip(&self.standardiser.0).map(weight))
                .collect(),
        )
    }

    /// For the linear kernel, the prediction where every column is 0.
    pub fn intercept(&self) -> Option<f64> {
        let at_means: f64 = self
            .weights()?
            .iter()
            .zip(&self.standardiser.0)
            .map(|((_, weight), scale)| weight * scale.mean)
            .sum();
        Some(self.in_target_units(0.0) - at_means)
    }

    fn in_target_units(&self, value: f64) -> f64 {
        self.target_scale.mean + self.target_scale.sd * (value + self.intercept)
    }

    fn is_consistent(&self) -> bool {
        let width = self.encoder.width();
        let fits_kernel = match (&self.function, self.settings.kernel) {
            (Function::Slopes(slopes), Kernel::Linear) => slopes.len() == width,
            (Function::Expansion(terms), Kernel::Rbf { .. }) => {
                terms.iter().all(|(_, vector)| vector.len() == width)
            }
            _ => false,
        };
        fits_kernel && self.standardiser.0.len() == width && self.settings.check().is_ok()
    }
}

impl Function {
    fn evaluate(&self, kernel: Kernel, features: &Mat<f64>) -> Vec<f64> {
        let (rows, width) = features.shape();
        match self {
            Self::Slopes(slopes) => (0..rows)
                .map(|row| features.row(row).iter().zip(slopes).map(|(x, slope)| x * slope).sum())
                .collect(),
            Self::Expansion(terms) => {
                let support = Points::new(kernel, (terms.len(), width), |row, column| terms[row].1[column]);
                let queries = Points::new(kernel, (rows, width), |row, column| features[(row, column)]);
                let value = |row| {
                    let mut similarities = vec![0.0; terms.len().next_multiple_of(BLOCK)];
                    support.compare(&queries, row, &mut similarities);
                    terms
                        .iter()
                        .zip(similarities)
                        .map(|((dual, _), similarity)| dual * f64::from(similarity))
                        .sum()
                };
                (0..rows).into_par_iter().map(value).collect()
            }
        }
    }
}

impl Model for SvrModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        if !self.is_consistent() {
            return Err(Error::Saved(
                "the saved SVR is damaged: its parts do not fit together; fit it again".into(),
            ));
        }
        let mut features = self.encoder.encode(input)?;
        self.standardiser.apply(&mut features);
        let values = self.function.evaluate(self.settings.kernel, &features);
        Ok(values.into_iter().map(|value| self.in_target_units(value)).collect())
    }

    /// Whether the final fit reached its tolerance, and so did every fit in the search.
    fn converged(&self) -> bool {
        self.converged
    }
}
