//! The one fold loop, and the errors that come out of it.

use std::borrow::Borrow;
use std::sync::atomic::{AtomicU64, Ordering};

use engagement_stats::Progress;
use rayon::prelude::*;
use serde::Serialize;

use super::{Folds, Split};
use crate::{Dataset, Error, Learner, Model, Rows};

type HeldOutOf<L> = HeldOut<<L as Learner>::Target, <<L as Learner>::Model as Model>::Output>;
type Data<L> = Dataset<<L as Learner>::Input, <L as Learner>::Target>;

/// How a model that was fitted without one fold did on it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldOut<Y = f64, P = f64> {
    /// The fold's rows.
    pub rows: Vec<usize>,
    /// Their targets.
    pub actual: Vec<Y>,
    /// Their predictions.
    pub predicted: Vec<P>,
    /// Their weights as they were given, if they have any.
    pub weights: Option<Vec<f64>>,
    /// Whether the fit converged.
    pub converged: bool,
}

/// Fits `learner` once for each fold, in parallel, and predicts the fold. With a learner that tunes itself, such as
/// [`GridSearch`](crate::GridSearch), this is nested cross-validation.
///
/// `build` makes the training and the test data from their rows. Whatever is learnt in making them, such as the
/// scale of the target, it must learn from the training rows alone. For fixed data, [`Dataset::split`] does.
/// It may also lend data that it has made before.
///
/// ```
/// use engagement_models::{Accuracy, Dataset, ElasticNetCv, Progress, Table, cross_validate};
///
/// let x: Vec<f64> = (0..40).map(f64::from).collect();
/// let y = x.iter().map(|x| 3.0 * x + x.sin()).collect();
/// let data = Dataset::new(Table::new().with("x", x)?, y)?;
///
/// let folds = data.folds(10, 1)?;
/// let held_out = cross_validate(&ElasticNetCv::lasso(), &folds, 1, Progress::NONE, |rows| Ok(data.split(rows)))?;
/// assert!(Accuracy::pooled(&held_out).r2 > 0.99);
/// # Ok::<(), engagement_models::Error>(())
/// ```
///
/// # Errors
///
/// The first fold's error from `build` or the learner, or if `progress` cancels.
pub fn cross_validate<L: Learner<Target: Clone + Send>, D: Borrow<Data<L>>>(
    learner: &L,
    folds: &Folds,
    seed: u64,
    progress: Progress<'_>,
    build: impl Fn(&Split) -> Result<(D, D), Error> + Sync,
) -> Result<Vec<HeldOutOf<L>>, Error> {
    let done = AtomicU64::new(0);
    let report = |more| {
        progress.report(
            "Cross-validating",
            done.fetch_add(more, Ordering::Relaxed) + more,
            folds.count() as u64,
        )
    };
    let run = |fold: usize| {
        report(0)?;
        let split = folds.split(fold);
        let (train, test) = build(&split)?;
        let (train, test): (&Data<L>, &Data<L>) = (train.borrow(), test.borrow());
        let model = learner
            .fit(train, seed.wrapping_add(fold as u64))
            .map_err(|error| error.renumber(&split.train))?;
        let predicted = model.predict(test.input()).map_err(|error| error.renumber(&split.test))?;
        report(1)?;
        let (actual, weights) = (test.target().to_vec(), test.given_weights());
        Ok(HeldOut { rows: split.test, actual, predicted, weights, converged: model.converged() })
    };
    // Collected in two steps, so that the error does not depend on which thread came first.
    (0..folds.count()).into_par_iter().map(run).collect::<Vec<_>>().into_iter().collect()
}

impl<X: Rows, Y: Clone> Dataset<X, Y> {
    /// The training rows and the test rows.
    pub fn split(&self, rows: &Split) -> (Self, Self) {
        (self.select(&rows.train), self.select(&rows.test))
    }
}

/// How close predictions come to a numeric target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// One less the squared error as a share of the target's variance. It is `NaN` if the target is constant.
    pub r2: f64,
    /// The mean of target less prediction: positive if the predictions are too low.
    pub mean_residual: f64,
}

impl Accuracy {
    /// Of pairs of a target and its prediction. With no pairs, all is `NaN`.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64), IntoIter: Clone>) -> Self {
        Self::weighted(pairs.into_iter().map(|pair| (pair, 1.0)))
    }

    /// Of some folds taken together, with their rows' weights.
    pub fn pooled(folds: &[HeldOut]) -> Self {
        Self::weighted(folds.iter().flat_map(|fold| {
            let weights = fold.weights.iter().flatten().copied().chain(std::iter::repeat(1.0));
            fold.actual.iter().copied().zip(fold.predicted.iter().copied()).zip(weights)
        }))
    }

    fn weighted(rows: impl Iterator<Item = ((f64, f64), f64)> + Clone) -> Self {
        let total: f64 = rows.clone().map(|(_, weight)| weight).sum();
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            rows.clone().map(|((y, fit), weight)| weight * term(y, fit)).sum::<f64>() / total
        };
        let (centre, error) = (mean(&|y, _| y), mean(&|y, fit| (y - fit).powi(2)));
        let variance = mean(&|y, _| (y - centre).powi(2));
        let r2 = if variance.sqrt() > 1e-12 * centre.abs() { 1.0 - error / variance } else { f64::NAN };
        Self { rmse: error.sqrt(), r2, mean_residual: mean(&|y, fit| y - fit) }
    }
}
