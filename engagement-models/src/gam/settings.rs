//! The GAM's settings.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::GamModel;
use super::design::Design;
use super::fit::Fit;
use crate::error::require;
use crate::{Dataset, Dimension, Domain, Error, Learner, Tunable};

/// A Gaussian generalised additive model: `y = α + Σ fⱼ(xⱼ) + noise`.
///
/// Each `fⱼ` is a natural cubic spline that sums to zero over the training rows. The fit minimises
/// `Σ wᵢ(yᵢ − ŷᵢ)² + Σ λⱼ ∫ fⱼ″²`, and restricted maximum likelihood (REML) chooses each `λⱼ`. There may be more
/// coefficients than rows. With many smooths REML has several optima; the fit keeps the best of four searches, each of
/// which ends where no change to a single `λⱼ`, large or small, helps.
///
/// With ten or more smooths and under three rows for each, such a search fits the noise, and predicts worse than the
/// mean. So by default the smooths then share one `λ`, also by REML: see [`pool`](Self::pool).
///
/// Factors and columns with two values are unpenalised linear terms. Constant columns are left out, and so is an
/// unpenalised term that is a combination of earlier ones.
///
/// A fit is refused if the unpenalised terms, with the intercept, are as many as the rows, or if there are over 4,000
/// coefficients. For `p` coefficients, time grows as `rows·p² + p³`.
///
/// ```
/// use engagement_models::{Dataset, Gam, GamTransform, Learner, Model, Table};
///
/// let hour: Vec<f64> = (0..96).map(|i| f64::from(i) / 4.0).collect();
/// let warmth = hour.iter().map(|h| 15.0 + 6.0 * (h / 4.0).sin() + 0.3 * (7.0 * h).sin()).collect();
/// let data = Dataset::new(Table::new().with("hour", hour)?, warmth)?;
///
/// let model = Gam { knots: 10, transform: GamTransform::Raw, ..Gam::default() }.fit(&data, 0)?;
/// assert!(model.smooths()[0].edf > 3.0 && model.smooths()[0].p_value < 0.001);
/// assert!(model.curve("hour", &[6.0])?[0].low > 5.0);
/// let predicted = model.predict(&Table::new().with("hour", vec![6.0])?)?;
/// assert!((predicted[0] - 21.0).abs() < 0.2);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gam {
    /// The knots of each spline, from 3 to 100, at evenly spaced quantiles of the column's distinct values. A column
    /// with fewer distinct values has a knot at each. The default is 5.
    pub knots: usize,
    /// Whether straight lines are lightly penalised too, so that a useless smooth vanishes. `true`, the default, is
    /// mgcv's basis `cs`, and `false` is its `cr`.
    ///
    /// The penalty's two zero eigenvalues become 0.1 and 0.01 of its smallest other one. The 0.1 goes to the line that
    /// is zero at the first knot. In mgcv, rounding decides which of the two that line gets.
    pub shrink: bool,
    /// Whether shrunk smooths share a smoothing parameter when the rows are too few for one each. Of `m` smooths, one
    /// then gets its own only if that lowers −2 × the restricted log-likelihood by over `2·ln(m) + 2`. The default is
    /// `true`; with `false` the fit is mgcv's at any size.
    pub pool: bool,
    /// What is done to each numeric column first.
    pub transform: GamTransform,
    /// Columns to enter as unpenalised straight lines, after the transform. The default is none.
    pub linear: Vec<String>,
    /// The most iterations of a search, each of which visits every smooth up to 8 times. The default is 200.
    pub max_iterations: usize,
}

/// What a [`Gam`] does to each numeric column before it fits a curve to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GamTransform {
    /// Clamps values to the training range, then takes `ln(1 + x)` if no training value is negative. Curves are flat
    /// outside that range, which keeps predictions from heavy-tailed counts sane. This is the default.
    #[default]
    ClampedLog,
    /// Nothing. Curves go on as straight lines outside the training range.
    Raw,
}

impl Default for Gam {
    fn default() -> Self {
        Self {
            knots: 5,
            shrink: true,
            pool: true,
            transform: GamTransform::default(),
            linear: vec![],
            max_iterations: 200,
        }
    }
}

impl Gam {
    pub(super) fn check(&self, input: &Table) -> Result<(), Error> {
        require((3..=100).contains(&self.knots), "knots", "must be from 3 to 100")?;
        require(self.max_iterations > 0, "max_iterations", "must be at least 1")?;
        self.linear.iter().try_for_each(|name| {
            let problem = format!("names `{name}`, but there is no such column; correct it or leave it out");
            require(input.column(name).is_some(), "linear", &problem)
        })
    }
}

impl Learner for Gam {
    type Input = Table;
    type Target = f64;
    type Model = GamModel;

    /// Nothing is random, so the seed has no effect.
    fn fit(&self, data: &Dataset, _seed: u64) -> Result<GamModel, Error> {
        let design = Design::new(self, data)?;
        let products = design.all_products();
        GamModel::new(self, &design, &Fit::new(self, &design, &products)?)
    }
}

impl Tunable for Gam {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let set = |gam: &mut Self, knots| gam.knots = knots as usize;
        vec![Dimension { name: "knots", domain: Domain::Whole(3, 10), values: vec![3.0, 5.0, 8.0], set }]
    }
}
