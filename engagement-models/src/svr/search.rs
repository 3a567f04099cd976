//! The choice of kernel and cost by cross-validation.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::problem::{Problem, Solver};
use super::settings::{GAMMAS, LINEAR_COSTS, RBF_COSTS, check_tolerance};
use super::{Kernel, Svr, SvrModel};
use crate::error::require;
use crate::{Dataset, Error, Folds, Learner, Table};

const MOST_TRIALS: usize = 10_000;

/// An [`Svr`] whose kernel and cost are chosen by cross-validation. The default is [`SvrCv::rbf`].
///
/// It tries every kernel with every cost, and refits the pair with the least held-out squared error, or the first
/// of equals. The folds share the scaling and the kernel cache, and each starts from the solution for all the rows.
///
/// ```
/// use engagement_models::{Dataset, Learner, SvrCv, Table};
///
/// let kilometres: Vec<f64> = (0..40).map(f64::from).collect();
/// let mut fares: Vec<f64> = kilometres.iter().map(|distance| 3.0 + 2.0 * distance).collect();
/// fares[5] = 90.0; // A slip, which would pull least squares down to a slope of 1.8.
/// let data = Dataset::new(Table::new().with("kilometres", kilometres)?, fares)?;
///
/// let model = SvrCv { epsilon: 0.01, ..SvrCv::linear() }.fit(&data, 0)?;
/// let weights = model.weights().unwrap_or_default();
/// assert!(weights[0].0 == "kilometres" && (weights[0].1 - 2.0).abs() < 0.02);
/// assert_eq!(model.trials().len(), 4);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvrCv {
    /// The kernels to try.
    pub kernels: Vec<Kernel>,
    /// The costs to try with each kernel. There may be up to 10,000 pairs.
    pub costs: Vec<f64>,
    /// The number of folds. The default is 10.
    pub folds: usize,
    /// As [`Svr::epsilon`].
    pub epsilon: f64,
    /// As [`Svr::tolerance`], for the final fit.
    pub tolerance: f64,
    /// The tolerance in the folds, which need only rank the settings. The default is 1e-3, as in libsvm.
    pub search_tolerance: f64,
    /// As [`Svr::max_iterations`], for each fit.
    pub max_iterations: usize,
    /// As [`Svr::cache_megabytes`], for the whole search.
    pub cache_megabytes: usize,
}

/// How one kernel and cost fared in cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvrTrial {
    /// The kernel.
    pub kernel: Kernel,
    /// The cost.
    pub cost: f64,
    /// The root of the weighted mean of all the held-out squared errors, in the target's units.
    pub rmse: f64,
    /// Whether the fit converged in every fold.
    pub converged: bool,
}

impl SvrCv {
    /// The linear kernel, with costs of 0.001, 0.01, 0.1 and 1.
    pub fn linear() -> Self {
        Self { kernels: vec![Kernel::Linear], costs: LINEAR_COSTS.into(), ..Self::rbf() }
    }

    /// RBF kernels with a `gamma` of 0.25, 1 and 4, and costs of 0.25, 1, 4 and 16.
    pub fn rbf() -> Self {
        let Svr { epsilon, tolerance, max_iterations, cache_megabytes, .. } = Svr::default();
        Self {
            kernels: GAMMAS.map(|gamma| Kernel::Rbf { gamma }).into(),
            costs: RBF_COSTS.into(),
            folds: 10,
            epsilon,
            tolerance,
            search_tolerance: 1e-3,
            max_iterations,
            cache_megabytes,
        }
    }

    fn settings(&self, kernel: Kernel, cost: f64) -> Svr {
        let Self { epsilon, tolerance, max_iterations, cache_megabytes, .. } = *self;
        Svr { kernel, cost, epsilon, tolerance, max_iterations, cache_megabytes }
    }

    fn check(&self) -> Result<(), Error> {
        require(!self.kernels.is_empty(), "kernels", "must hold at least one kernel")?;
        require(!self.costs.is_empty(), "costs", "must hold at least one cost")?;
        let trials = self.kernels.len().saturating_mul(self.costs.len());
        require(
            trials <= MOST_TRIALS,
            "costs",
            &format!("must make at most {MOST_TRIALS} pairs with the kernels"),
        )?;
        check_tolerance("search_tolerance", self.search_tolerance)?;
        let check_costs =
            |&kernel| self.costs.iter().try_for_each(|&cost| self.settings(kernel, cost).check());
        self.kernels.iter().try_for_each(check_costs)
    }
}

impl Default for SvrCv {
    fn default() -> Self {
        Self::rbf()
    }
}

impl Learner for SvrCv {
    type Input = Table;
    type Target = f64;
    type Model = SvrModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<SvrModel, Error> {
        self.check()?;
        let problem = Problem::new(data)?;
        let folds = data.folds(self.folds, seed)?;
        let mut trials = Vec::new();
        // One kernel at a time, so that there is only ever one cache.
        for &kernel in &self.kernels {
            let solver = Solver::new(&problem, kernel, self.cache_megabytes)?;
            trials.par_extend(self.costs.par_iter().with_max_len(1).map(|&cost| {
                let settings = Svr { tolerance: self.search_tolerance, ..self.settings(kernel, cost) };
                cross_validate(&problem, &solver, &settings, &folds)
            }));
        }
        let best =
            trials.iter().fold(&trials[0], |best, trial| if trial.rmse < best.rmse { trial } else { best });
        SvrModel::fit(problem, self.settings(best.kernel, best.cost), trials)
    }
}

/// A held-out row is one whose errors cost nothing. It has no say in the optimum, but the solver tracks its residual.
fn cross_validate(problem: &Problem, solver: &Solver, settings: &Svr, folds: &Folds) -> SvrTrial {
    let costs = problem.costs(settings.cost);
    let whole = solver.solve(problem.start(), &costs, settings);
    let validate = |fold| {
        let (held_out, mut costs) = (folds.split(fold).test, costs.clone());
        held_out.iter().for_each(|&row| costs[row] = 0.0);
        let solution = solver.solve(whole.clone(), &costs, settings);
        let intercept = solution.intercept(&costs, settings.epsilon);
        let error = |&row: &usize| problem.weights[row] * (solution.residuals[row] - intercept).powi(2);
        (held_out.iter().map(error).sum::<f64>(), solution.converged)
    };
    let (errors, converged): (Vec<f64>, Vec<bool>) =
        (0..folds.count()).into_par_iter().with_max_len(1).map(validate).unzip();
    SvrTrial {
        kernel: settings.kernel,
        cost: settings.cost,
        rmse: problem.target_scale.sd * (errors.iter().sum::<f64>() / costs.len() as f64).sqrt(),
        converged: !converged.contains(&false),
    }
}
