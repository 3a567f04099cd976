//! One fit at given settings.

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::{Kernel, SvrModel};
use crate::error::require;
use crate::{Dataset, Dimension, Domain, Error, Learner, Table, Tunable};

pub(super) const LINEAR_COSTS: [f64; 4] = [0.001, 0.01, 0.1, 1.0];
pub(super) const RBF_COSTS: [f64; 4] = [0.25, 1.0, 4.0, 16.0];
pub(super) const GAMMAS: [f64; 3] = [0.25, 1.0, 4.0];

/// Support vector regression (ε-SVR) at given settings. [`SvrCv`](crate::SvrCv) chooses them for you.
///
/// The features and the target are standardised with their weighted means and population standard deviations.
/// With `φ` the kernel's feature map and `vᵢ` the rows' weights, the fit then minimises
///
/// ```text
/// ½‖w‖² + cost · Σ vᵢ · max(0, |yᵢ − w·φ(xᵢ) − b| − epsilon)
/// ```
///
/// as libsvm does. The intercept `b` is not penalised; where a range of them is best, it is the middle one.
/// Constant columns have no effect, and with no other columns, or a constant target, the model is a constant.
///
/// A linear fit with fewer columns than rows, and at most 1,000, takes Newton steps on `w`, whose number hardly
/// depends on the cost. Any other takes steps of sequential minimal optimisation (SMO) on a kernel matrix in single
/// precision. Its time grows at least with the square of the rows, and it refuses more than 200,000.
///
/// ```
/// use engagement_models::{Dataset, Kernel, Learner, Model, Svr, Table};
///
/// let angles: Vec<f64> = (0..60).map(|step| f64::from(step) / 10.0).collect();
/// let sines = angles.iter().map(|angle| angle.sin()).collect();
/// let data = Dataset::new(Table::new().with("angle", angles)?, sines)?;
///
/// let svr = Svr { kernel: Kernel::Rbf { gamma: 1.0 }, cost: 10.0, epsilon: 0.01, ..Svr::default() };
/// let model = svr.fit(&data, 0)?;
/// let predicted = model.predict(&Table::new().with("angle", vec![1.25])?)?;
/// assert!(model.converged() && (predicted[0] - 1.25_f64.sin()).abs() < 0.02);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Svr {
    /// How rows are compared. The default is RBF with a `gamma` of 1.
    pub kernel: Kernel,
    /// The price of an error, `C`, from 1e-12 to 1e6. Higher costs follow the data more closely. The default is 1.
    pub cost: f64,
    /// Errors up to this size are free, in standard deviations of the target. The default is 0.1.
    pub epsilon: f64,
    /// The fit stops once no residual breaks the conditions of optimality by more than this, in standard deviations
    /// of the target. It is at least 1e-10, and the default is 1e-5.
    pub tolerance: f64,
    /// The most steps to take, after which the model says that it has not converged. The default is 10 million.
    pub max_iterations: usize,
    /// The most memory for cached rows of the kernel matrix, in MiB, on all threads together. It changes the time
    /// but never the result. The default is 256, which holds the whole matrix of 7,600 rows.
    pub cache_megabytes: usize,
}

impl Default for Svr {
    fn default() -> Self {
        Self {
            kernel: Kernel::Rbf { gamma: 1.0 },
            cost: 1.0,
            epsilon: 0.1,
            tolerance: 1e-5,
            max_iterations: 10_000_000,
            cache_megabytes: 256,
        }
    }
}

impl Svr {
    pub(super) fn check(&self) -> Result<(), Error> {
        if let Kernel::Rbf { gamma } = self.kernel {
            require(gamma > 0.0 && gamma.is_finite(), "gamma", "must be positive and finite")?;
        }
        require((1e-12..=1e6).contains(&self.cost), "cost", "must be from 1e-12 to 1e6")?;
        require((0.0..=1e6).contains(&self.epsilon), "epsilon", "must be from 0 to 1e6")?;
        check_tolerance("tolerance", self.tolerance)?;
        require(self.max_iterations > 0, "max_iterations", "must be at least 1")?;
        require(self.cache_megabytes > 0, "cache_megabytes", "must be at least 1")
    }
}

pub(super) fn check_tolerance(name: &'static str, tolerance: f64) -> Result<(), Error> {
    require((1e-10..=1.0).contains(&tolerance), name, "must be from 1e-10 to 1")
}

impl Learner for Svr {
    type Input = Table;
    type Target = f64;
    type Model = SvrModel;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<SvrModel, Error> {
        self.check()?;
        SvrModel::fit(Problem::new(data)?, self.clone(), Vec::new())
    }
}

/// The grids of [`SvrCv::linear`](crate::SvrCv::linear) and [`SvrCv::rbf`](crate::SvrCv::rbf).
impl Tunable for Svr {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let cost = |domain, values| Dimension {
            name: "cost",
            domain,
            values,
            set: |svr: &mut Self, cost| svr.cost = cost,
        };
        let set = |svr: &mut Self, gamma| svr.kernel = Kernel::Rbf { gamma };
        match self.kernel {
            Kernel::Linear => vec![cost(Domain::Log(1e-4, 1.0), LINEAR_COSTS.into())],
            Kernel::Rbf { .. } => {
                vec![
                    cost(Domain::Log(0.1, 50.0), RBF_COSTS.into()),
                    Dimension { name: "gamma", domain: Domain::Log(0.05, 10.0), values: GAMMAS.into(), set },
                ]
            }
        }
    }
}
