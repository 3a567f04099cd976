//! A forest that chooses its own settings out of bag.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bagging::check_count;
use super::forest::{FEATURE_SHARES, Forest, ForestModel, MIN_SPLITS, Training};
use super::grower::is_share;
use crate::error::require;
use crate::{Dataset, Error, Learner, Table};

const MOST_TRIALS: usize = 1000;
/// With fewer, hardly any row is left out by two trees.
const FEWEST_TRIAL_TREES: usize = 10;

/// A [`Forest`] whose `feature_share` and `min_split` are those with the lowest out-of-bag error.
///
/// Each pair of values, of at most 1,000, gets a small trial forest, and all trials draw the same rows. A small
/// forest errs partly because it is small, so each row's squared error is corrected to that of the full forest by
/// adding s² (1/T − 1/k), where k trial trees left the row out, s² is the variance of their predictions, and the full
/// forest has T trees. Of equal pairs, the first wins. [`ForestModel::settings`] gives the choice.
///
/// The winner's out-of-bag error is slightly optimistic, since the same rows chose it. Groups of rows are ignored.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, ForestOob, Learner, Table};
///
/// // One column of six decides the target, so nodes do best to look at many.
/// let column = |step: u32| (0..150).map(|i| f64::from(i * i * step % 151)).collect::<Vec<_>>();
/// let mut table = Table::new();
/// for step in [3, 17, 29, 53, 71, 97] {
///     table = table.with(&format!("x{step}"), column(step))?;
/// }
/// let model = ForestOob::default().fit(&Dataset::new(table, column(29))?, 1)?;
/// assert!(model.settings().feature_share > 0.5);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestOob {
    /// The other settings of the full forest. It must have `bootstrap`.
    pub forest: Forest,
    /// The values of [`Forest::feature_share`] to try. The default is 0.1, a third and two thirds.
    pub feature_shares: Vec<f64>,
    /// The values of [`Forest::min_split`] to try. The default is 3, 6 and 20.
    pub min_splits: Vec<usize>,
    /// The number of trees in each trial, at least 10. The default is 60.
    pub trial_trees: usize,
}

impl Default for ForestOob {
    fn default() -> Self {
        Self {
            forest: Forest::default(),
            feature_shares: FEATURE_SHARES.to_vec(),
            min_splits: MIN_SPLITS.to_vec(),
            trial_trees: 60,
        }
    }
}

impl ForestOob {
    fn check(&self, rows: usize) -> Result<(), Error> {
        let Self { forest, feature_shares, min_splits, trial_trees } = self;
        forest.check(rows)?;
        require(forest.bootstrap, "bootstrap", "must be on, or no row is out of bag to choose settings by")?;
        require(
            !feature_shares.is_empty() && feature_shares.iter().copied().all(is_share),
            "feature_shares",
            "must have one or more values, each over 0 and at most 1",
        )?;
        require(
            min_splits.iter().min().is_some_and(|&least| least >= 2),
            "min_splits",
            "must have one or more values, each at least 2",
        )?;
        require(
            feature_shares.len().saturating_mul(min_splits.len()) <= MOST_TRIALS,
            "feature_shares",
            &format!("makes over {MOST_TRIALS} pairs with `min_splits`; try fewer"),
        )?;
        check_count("trial_trees", *trial_trees, FEWEST_TRIAL_TREES, rows)
    }

    fn candidates(&self) -> Vec<Forest> {
        let with_share = |&feature_share| {
            self.min_splits.iter().map(move |&min_split| Forest { feature_share, min_split, ..self.forest })
        };
        self.feature_shares.iter().flat_map(with_share).collect()
    }
}

impl Learner for ForestOob {
    type Input = Table;
    type Target = f64;
    type Model = ForestModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<ForestModel, Error> {
        self.check(data.target().len())?;
        let (training, mut candidates) = (Training::new(data)?, self.candidates());
        let error = |candidate: &Forest| {
            let trial = Forest { trees: self.trial_trees, importance: false, ..*candidate };
            training.grow(&trial, seed).1.squared_error_of(candidate.trees).unwrap_or(f64::INFINITY)
        };
        let errors: Vec<f64> = candidates.par_iter().map(error).collect();
        let best = (0..errors.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        Ok(training.fit(candidates.swap_remove(best), seed))
    }
}
