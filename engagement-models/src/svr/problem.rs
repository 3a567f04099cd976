//! The standardised problem, its solutions, and the choice of a solver.

use faer::Mat;

use super::newton::Newton;
use super::smo::Smo;
use super::{Kernel, Svr};
use crate::prepare::{Encoder, Scale, Standardiser};
use crate::{Dataset, Error};

/// Beyond this, factorising a matrix at each step costs more than the steps that it saves.
const MOST_NEWTON_COLUMNS: usize = 1000;
const MOST_SMO_ROWS: usize = 200_000;

/// The standardised data, and how they were made.
pub(super) struct Problem {
    pub encoder: Encoder,
    pub standardiser: Standardiser,
    pub target_scale: Scale,
    pub features: Mat<f64>,
    pub target: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Problem {
    pub(super) fn new(data: &Dataset) -> Result<Self, Error> {
        let (encoder, mut features) = Encoder::fit(data)?;
        let standardiser = Standardiser::fit(&mut features, data.weights());
        let mut target = data.target().to_vec();
        let target_scale = Scale::fit(&target, data.weights());
        target_scale.apply(&mut target);
        let weights = data.weights().map_or_else(|| vec![1.0; target.len()], <[f64]>::to_vec);
        Ok(Self { encoder, standardiser, target_scale, features, target, weights })
    }

    /// The price of each row's error.
    pub(super) fn costs(&self, cost: f64) -> Vec<f64> {
        self.weights.iter().map(|weight| weight * cost).collect()
    }

    /// The function that is zero everywhere.
    pub(super) fn start(&self) -> Solution {
        let duals = vec![0.0; self.target.len()];
        Solution { duals, residuals: self.target.clone(), slopes: None, converged: false }
    }
}

/// The function `f(x) = Σ duals[i] · kernel(xᵢ, x)`.
#[derive(Clone)]
pub(super) struct Solution {
    /// They sum to 0, and none exceeds its row's cost in size. The rows where they are not 0 are the support vectors.
    pub duals: Vec<f64>,
    /// `yᵢ − f(xᵢ)`, which leaves out the intercept.
    pub residuals: Vec<f64>,
    /// The slopes of a linear `f`, if the solver found them directly, which is more exact than from the duals.
    pub slopes: Option<Vec<f64>>,
    pub converged: bool,
}

impl Solution {
    /// The middle of the best intercepts. Up to a constant, a row's loss is half the sum of the intercept's distances
    /// from `residual ± epsilon`, so this is the weighted median of those points.
    pub(super) fn intercept(&self, costs: &[f64], epsilon: f64) -> f64 {
        let rows = self.residuals.iter().zip(costs).filter(|&(_, &cost)| cost > 0.0);
        let mut points: Vec<(f64, f64)> = rows
            .flat_map(|(residual, &cost)| [(residual - epsilon, cost), (residual + epsilon, cost)])
            .collect();
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Just under half, so that rounding cannot hide a tie.
        let half = costs.iter().sum::<f64>() * (1.0 - 1e-10);
        let reaches_half = || {
            let mut total = 0.0;
            move |&&(_, cost): &&(f64, f64)| {
                total += cost;
                total >= half
            }
        };
        let ends = points.iter().find(reaches_half()).zip(points.iter().rfind(reaches_half()));
        ends.map_or(0.0, |(low, high)| low.0.midpoint(high.0))
    }
}

/// What all the fits with one kernel share.
pub(super) enum Solver {
    Newton(Newton),
    Smo(Smo),
}

impl Solver {
    pub(super) fn new(problem: &Problem, kernel: Kernel, cache_megabytes: usize) -> Result<Self, Error> {
        let (rows, columns) = problem.features.shape();
        if kernel == Kernel::Linear && columns < rows && columns <= MOST_NEWTON_COLUMNS {
            Ok(Self::Newton(Newton::new(&problem.features)))
        } else if rows <= MOST_SMO_ROWS {
            Ok(Self::Smo(Smo::new(&problem.features, kernel, cache_megabytes)))
        } else {
            Err(Error::Data(format!(
                "there are {rows} rows, but this SVR's limit is {MOST_SMO_ROWS}; fit a sample, or use the linear \
                 kernel on at most {MOST_NEWTON_COLUMNS} columns"
            )))
        }
    }

    /// Improves `start`, which may solve the same problem with more rows: those that now have a cost of 0.
    pub(super) fn solve(&self, start: Solution, costs: &[f64], settings: &Svr) -> Solution {
        match self {
            Self::Newton(newton) => newton.solve(start, costs, settings),
            Self::Smo(smo) => smo.solve(start, costs, settings),
        }
    }
}
