//! Ridge, lasso and elastic net at given penalties.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::descent;
use super::design::Design;
use super::model::{LinearModel, LinearSettings};
use super::problem::{Path, Problem};
use super::spectrum::Spectrum;
use crate::error::require;
use crate::{Dataset, Dimension, Domain, Error, Learner, Tunable};

/// The mixings that are searched by default.
pub(super) const MIXINGS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
/// The most penalties in one path, or in all the paths of one cross-validation.
pub(super) const MOST_PENALTIES: usize = 10_000;

/// Least squares with a ridge penalty, a lasso penalty, or a mixture. [`ElasticNetCv`](crate::ElasticNetCv) chooses
/// the penalty for you.
///
/// With each feature standardised by its weighted mean and population standard deviation, it minimises
///
/// ```text
/// Σ wᵢ (yᵢ − b₀ − xᵢ·b)² / 2n  +  λ α Σ |bⱼ|  +  λ (1 − α) Σ bⱼ² / 2s
/// ```
///
/// where λ is the `penalty`, α is the `mixing`, the weights w have a mean of 1, and s is the target's weighted
/// population standard deviation.
///
/// # The penalty's scale
///
/// This is glmnet's scale. glmnet standardises the target and divides λ by s before it fits, which is where the s
/// above comes from. So λ is in the target's units, and a mixing means the same whatever those are. scikit-learn has
/// no such s, and needs its features standardised first.
///
/// | For the same fit with | Set |
/// |---|---|
/// | `glmnet` | `lambda = λ`, `alpha = α` |
/// | scikit-learn's `Lasso` | `alpha = λ` |
/// | scikit-learn's `Ridge` | `alpha = n λ / s` |
/// | scikit-learn's `ElasticNet` | `alpha = λ m`, `l1_ratio = α / m`, where `m = α + (1 − α) / s` |
///
/// # Edge cases
///
/// A constant column's coefficient is 0, and so is every one if the target is constant. Where columns are collinear
/// the lasso has many solutions with the same fitted values, and gives one. Ridge with no penalty gives the shortest
/// least-squares solution. There may be more columns than rows, but not over 5,000 of both.
///
/// # Example
///
/// ```
/// use engagement_models::{Dataset, ElasticNet, Learner, Table};
///
/// let houses = Table::new()
///     .with("area", vec![50.0, 70.0, 80.0, 100.0, 120.0])?
///     .with("door number", vec![7.0, 2.0, 9.0, 4.0, 6.0])?;
/// let data = Dataset::new(houses, vec![152.0, 209.0, 243.0, 298.0, 361.0])?;
///
/// let coefficients = ElasticNet::lasso(5.0).fit(&data, 0)?.coefficients();
/// assert!(coefficients[0].1 > 2.5);
/// assert_eq!(coefficients[1], ("door number".into(), 0.0));
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElasticNet {
    /// λ, which is finite and at least 0. The default is 1.
    pub penalty: f64,
    /// α, from 0 for ridge to 1 for the lasso. The default is 0.5.
    pub mixing: f64,
    /// The fit ends when a sweep over the features changes no coefficient by more than this, with the features and
    /// the target standardised. It is about the root of glmnet's `thresh`. The default is 1e-10. Ridge is solved
    /// directly, and uses neither this nor `max_iterations`.
    pub tolerance: f64,
    /// The most sweeps at one penalty. The default is 10,000.
    pub max_iterations: usize,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { penalty: 1.0, mixing: 0.5, tolerance: 1e-10, max_iterations: 10_000 }
    }
}

impl ElasticNet {
    /// Ridge regression, which shrinks every coefficient.
    pub fn ridge(penalty: f64) -> Self {
        Self { penalty, mixing: 0.0, ..Self::default() }
    }

    /// The lasso, which sets some coefficients to exactly 0.
    pub fn lasso(penalty: f64) -> Self {
        Self { penalty, mixing: 1.0, ..Self::default() }
    }

    /// Fits a model at each of `penalties` in place of [`penalty`](Self::penalty), and returns them in that order.
    /// Each fit starts from the one at the next larger penalty, so a path costs little more than its last fit.
    ///
    /// # Errors
    ///
    /// As [`fit`](Learner::fit), and if there are over 10,000 penalties.
    pub fn path(&self, data: &Dataset, penalties: &[f64]) -> Result<Vec<LinearModel>, Error> {
        require(penalties.len() <= MOST_PENALTIES, "penalties", "must number at most 10,000")?;
        let is_usable = |penalty| (0.0..f64::INFINITY).contains(penalty);
        require(penalties.iter().all(is_usable), "penalty", "must be finite and at least 0")?;
        self.check("mixing")?;
        let design = Design::new(data)?;
        let path = self.solve(&design, &design.whole(), penalties)?;
        Ok(penalties
            .iter()
            .enumerate()
            .map(|(index, &penalty)| design.model(self.at(penalty), &path, index))
            .collect())
    }

    /// Checks all but the penalty. `mixing` is the field from which the mixing came.
    pub(super) fn check(&self, mixing: &'static str) -> Result<(), Error> {
        require((0.0..=1.0).contains(&self.mixing), mixing, "must be from 0 (ridge) to 1 (the lasso)")?;
        require(
            self.tolerance > 0.0 && self.tolerance.is_finite(),
            "tolerance",
            "must be finite and above 0",
        )?;
        require(self.max_iterations > 0, "max_iterations", "must be at least 1")
    }

    pub(super) fn at(&self, penalty: f64) -> LinearSettings {
        LinearSettings::ElasticNet(Self { penalty, ..*self })
    }

    /// Solves one of the design's problems at `penalties`, which are in the target's units.
    pub(super) fn solve(&self, design: &Design, problem: &Problem, penalties: &[f64]) -> Result<Path, Error> {
        let factor = design.target_scale.factor() * problem.target_scale().factor();
        let penalties: Vec<f64> = penalties.iter().map(|penalty| penalty * factor).collect();
        if self.mixing == 0.0 {
            return Ok(Spectrum::new(problem)?.ridge(&penalties));
        }
        Ok(descent::path(problem, self, &penalties))
    }
}

impl Learner for ElasticNet {
    type Input = Table;
    type Target = f64;
    type Model = LinearModel;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<LinearModel, Error> {
        Ok(self.path(data, &[self.penalty])?.remove(0))
    }
}

/// Penalties from 1,000 down to 0.0001, and mixings from 0.1 to 0.9 unless this is ridge or the lasso.
/// [`ElasticNetCv`](crate::ElasticNetCv) is much faster, and suits its penalties to the target's units.
impl Tunable for ElasticNet {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let penalties =
            (-8..=6).rev().map(|half_decades| 10_f64.powf(f64::from(half_decades) / 2.0)).collect();
        let mut space: Vec<Dimension<Self>> = vec![Dimension {
            name: "penalty",
            domain: Domain::Log(1e-4, 1e3),
            values: penalties,
            set: |net, value| net.penalty = value,
        }];
        if self.mixing > 0.0 && self.mixing < 1.0 {
            space.push(Dimension {
                name: "mixing",
                domain: Domain::Uniform(0.05, 0.95),
                values: MIXINGS.to_vec(),
                set: |net, value| net.mixing = value,
            });
        }
        space
    }
}
