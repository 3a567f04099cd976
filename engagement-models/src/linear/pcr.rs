//! Principal component regression.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::design::Design;
use super::model::{LinearModel, LinearSettings};
use super::problem::Problem;
use super::spectrum::Spectrum;
use crate::error::require;
use crate::{Dataset, Dimension, Domain, Error, Learner, Tunable};

/// Least squares on the leading principal components of the standardised features. [`PcrCv`] chooses how many.
///
/// The standardised coefficients are `Σ vₖ (vₖ·c) / dₖ`, over the largest eigenvalues d of the features' correlation
/// matrix and their vectors v, where c holds the features' covariances with the target. Row weights count in all of
/// these. Without weights it equals scikit-learn's `StandardScaler`, `PCA` and `LinearRegression` in a row.
///
/// A component with under 1e-12 of the first one's variance is never used, so collinear and constant columns do no
/// harm. There may be more columns than rows, but not over 5,000 of both.
///
/// # Example
///
/// ```
/// use engagement_models::{Dataset, Learner, Pcr, Table};
///
/// // Two thermometers that nearly agree share the credit.
/// let readings = Table::new()
///     .with("left", vec![10.0, 15.1, 19.9, 25.0, 30.1])?
///     .with("right", vec![10.1, 14.9, 20.0, 25.1, 29.9])?;
/// let data = Dataset::new(readings, vec![20.0, 31.0, 39.0, 50.0, 60.0])?;
///
/// let model = Pcr { components: 1 }.fit(&data, 0)?;
/// assert!(model.coefficients().iter().all(|(_, value)| (value - 1.0).abs() < 0.05));
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pcr {
    /// The number of components, at least 1. If the data have fewer, all are used. The default is 5.
    pub components: usize,
}

impl Default for Pcr {
    fn default() -> Self {
        Self { components: 5 }
    }
}

impl Pcr {
    fn model(self, design: &Design, spectrum: &Spectrum) -> LinearModel {
        let path = spectrum.truncated(&[self.components]);
        design.model(LinearSettings::Pcr(self), &path, 0)
    }
}

impl Learner for Pcr {
    type Input = Table;
    type Target = f64;
    type Model = LinearModel;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<LinearModel, Error> {
        require(self.components > 0, "components", "must be at least 1")?;
        let design = Design::new(data)?;
        Ok(self.clone().model(&design, &Spectrum::new(&design.whole())?))
    }
}

/// From one component to as many as there are features. [`PcrCv`] searches these much faster.
impl Tunable for Pcr {
    fn space(&self, features: usize) -> Vec<Dimension<Self>> {
        let values = (1..=features.max(1)).map(|count| count as f64).collect();
        vec![Dimension {
            name: "components",
            domain: Domain::Whole(1, features.max(1) as u32),
            values,
            set: |pcr, value| pcr.components = value as usize,
        }]
    }
}

/// A [`Pcr`] with the number of components that has the lowest cross-validated error, or the fewest in a tie.
///
/// It tries from one to all that the data have, which is the number of columns unless they are collinear or
/// outnumber the rows. Each fold is standardised and decomposed once, on its own training rows.
///
/// # Example
///
/// ```
/// use engagement_models::{Dataset, Learner, LinearSettings, Pcr, PcrCv, Table};
///
/// let wave = |rate: f64| (0..30).map(|time| (rate * f64::from(time)).sin()).collect::<Vec<_>>();
/// let signal = wave(1.0).iter().zip(wave(2.0)).map(|(slow, fast)| 3.0 * slow - fast).collect();
/// let data = Dataset::new(Table::new().with("slow", wave(1.0))?.with("fast", wave(2.0))?, signal)?;
///
/// let model = PcrCv::default().fit(&data, 1)?;
/// assert_eq!(model.settings(), &LinearSettings::Pcr(Pcr { components: 2 }));
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PcrCv {
    /// The number of folds, at least 2. The default is 10.
    pub folds: usize,
}

impl Default for PcrCv {
    fn default() -> Self {
        Self { folds: 10 }
    }
}

impl Learner for PcrCv {
    type Input = Table;
    type Target = f64;
    type Model = LinearModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<LinearModel, Error> {
        let folds = data.folds(self.folds, seed)?;
        let design = Design::new(data)?;
        let whole = Spectrum::new(&design.whole())?;
        let counts: Vec<usize> = (1..=whole.rank().max(1)).collect();
        let candidates = counts.iter().map(|&components| LinearSettings::Pcr(Pcr { components })).collect();
        let solve = |fold: &Problem| Ok(vec![Spectrum::new(fold)?.truncated(&counts)]);
        design.tune(&folds, candidates, &solve, &|best| {
            Ok(Pcr { components: counts[best] }.model(&design, &whole))
        })
    }
}
