//! Ridge, lasso and elastic net with the penalty and the mixing chosen by cross-validation.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::design::Design;
use super::elastic_net::{ElasticNet, MIXINGS, MOST_PENALTIES};
use super::model::LinearModel;
use super::problem::Problem;
use crate::error::require;
use crate::{Dataset, Error, Learner};

/// No penalty sets ridge's coefficients to 0, so a path starts no higher than it would at this mixing.
const LEAST_MIXING: f64 = 1e-3;

/// An [`ElasticNet`] at the mixing and penalty with the lowest cross-validated error, as glmnet's `lambda.min`.
///
/// Each mixing has a path of penalties, evenly spaced in their logarithms. As in glmnet, it starts at the smallest
/// that leaves every coefficient at 0, with mixings under 0.001 counted as 0.001. Each fold is standardised by its
/// own training rows. A tie goes to the earlier mixing, and then the larger penalty.
///
/// # Example
///
/// ```
/// use engagement_models::{Dataset, ElasticNetCv, Learner, Model, Table};
///
/// let hours: Vec<f64> = (0..40).map(f64::from).collect();
/// let fuel = hours.iter().map(|hours| 5.0 + 2.0 * hours + hours.sin()).collect();
/// let data = Dataset::new(Table::new().with("hours", hours)?, fuel)?;
///
/// let model = ElasticNetCv::lasso().fit(&data, 1)?;
/// assert_eq!(model.curve().len(), 100);
/// let predicted = model.predict(&Table::new().with("hours", vec![50.0])?)?;
/// assert!((predicted[0] - 105.0).abs() < 1.0);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElasticNetCv {
    /// The mixings to try, each from 0 for ridge to 1 for the lasso. The default is 0.1, 0.3, 0.5, 0.7 and 0.9.
    pub mixings: Vec<f64>,
    /// The number of penalties for each mixing: at least 2, and at most 10,000 over all of them. The default is 100.
    pub penalties: usize,
    /// A path's last penalty over its first, between 0 and 1: glmnet's `lambda.min.ratio`. The default, `None`, is
    /// glmnet's 0.0001, or 0.01 if there are more columns than rows. For ridge it is a thousandth of that, so that
    /// the path ends where the lasso's does: glmnet's stops too early for data with little noise.
    pub penalty_ratio: Option<f64>,
    /// The number of folds, at least 2. The default is 10.
    pub folds: usize,
    /// The [`tolerance`](ElasticNet::tolerance) in the folds, where the fits need only rank the penalties. The
    /// default is 1e-4, a little tighter than glmnet's. The final fit uses 1e-10, or this if it is smaller.
    pub tolerance: f64,
    /// The most sweeps at one penalty. The default is 10,000.
    pub max_iterations: usize,
}

impl Default for ElasticNetCv {
    fn default() -> Self {
        let max_iterations = ElasticNet::default().max_iterations;
        Self {
            mixings: MIXINGS.to_vec(),
            penalties: 100,
            penalty_ratio: None,
            folds: 10,
            tolerance: 1e-4,
            max_iterations,
        }
    }
}

impl ElasticNetCv {
    /// Ridge regression alone.
    pub fn ridge() -> Self {
        Self { mixings: vec![0.0], ..Self::default() }
    }

    /// The lasso alone.
    pub fn lasso() -> Self {
        Self { mixings: vec![1.0], ..Self::default() }
    }

    fn check(&self) -> Result<(), Error> {
        require(!self.mixings.is_empty(), "mixings", "must have at least one value")?;
        let allowed = 2..=MOST_PENALTIES / self.mixings.len();
        require(
            allowed.contains(&self.penalties),
            "penalties",
            "must be at least 2, and at most 10,000 over all mixings",
        )?;
        let is_usable = |ratio| ratio > 0.0 && ratio < 1.0;
        require(self.penalty_ratio.is_none_or(is_usable), "penalty_ratio", "must be between 0 and 1")?;
        self.mixings.iter().try_for_each(|&mixing| self.net(mixing).check("mixings"))
    }

    fn net(&self, mixing: f64) -> ElasticNet {
        ElasticNet { penalty: 0.0, mixing, tolerance: self.tolerance, max_iterations: self.max_iterations }
    }

    /// Each mixing's settings and penalties.
    fn grids(&self, design: &Design, whole: &Problem) -> Vec<(ElasticNet, Vec<f64>)> {
        let (rows, columns) = design.shape();
        let usual_ratio = if rows < columns { 1e-2 } else { 1e-4 };
        let lasso_start = whole.largest_correlation() * design.target_scale.sd;
        let grid = |&mixing: &f64| {
            let start = lasso_start / mixing.max(LEAST_MIXING);
            let ratio =
                self.penalty_ratio.unwrap_or(usual_ratio * if mixing == 0.0 { LEAST_MIXING } else { 1.0 });
            let penalty = |step| start * ratio.powf(step as f64 / (self.penalties - 1) as f64);
            (self.net(mixing), (0..self.penalties).map(penalty).collect())
        };
        self.mixings.iter().map(grid).collect()
    }
}

impl Learner for ElasticNetCv {
    type Input = Table;
    type Target = f64;
    type Model = LinearModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<LinearModel, Error> {
        self.check()?;
        let folds = data.folds(self.folds, seed)?;
        let design = Design::new(data)?;
        let whole = design.whole();
        let grids = self.grids(&design, &whole);
        let candidates =
            grids.iter().flat_map(|(net, penalties)| penalties.iter().map(|&penalty| net.at(penalty)));
        let solve = |fold: &Problem| {
            grids.iter().map(|(net, penalties)| net.solve(&design, fold, penalties)).collect()
        };
        design.tune(&folds, candidates.collect(), &solve, &|best| {
            let (net, penalties) = &grids[best / self.penalties];
            let penalty = penalties[best % self.penalties];
            let net = ElasticNet { tolerance: net.tolerance.min(ElasticNet::default().tolerance), ..*net };
            Ok(design.model(net.at(penalty), &net.solve(&design, &whole, &[penalty])?, 0))
        })
    }
}
