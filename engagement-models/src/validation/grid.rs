//! A learner that tunes itself over a grid.

use engagement_stats::Progress;
use serde::{Deserialize, Serialize};

use super::{Fitness, Search, Strategy, Trial};
use crate::{Dataset, Dimension, Error, Features, Learner, Model, Tunable};

/// Picks settings by a [`Search`] of their grid, and fits them on all the rows.
///
/// It works for any learner, yours too. This crate's own tuned learners, such as
/// [`SvrCv`](crate::SvrCv), are faster, since they share work between candidates.
#[derive(Clone, Debug)]
pub struct GridSearch<L> {
    /// The learner, with the settings that are not searched.
    pub learner: L,
    /// The settings to search. Without any, the learner's own [`space`](Tunable::space) is used.
    pub space: Option<Vec<Dimension<L>>>,
    /// The number of folds.
    pub folds: usize,
}

/// A fitted [`GridSearch`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridSearchModel<M> {
    model: M,
    trials: Vec<Trial>,
}

impl<L> GridSearch<L> {
    /// Searches the learner's own space, with ten folds.
    pub fn new(learner: L) -> Self {
        Self { learner, space: None, folds: 10 }
    }
}

impl<L, Y> Learner for GridSearch<L>
where
    L: Tunable<Input: Features, Target = Y, Model: Model<Output = Y::Prediction>>,
    Y: Fitness,
{
    type Input = L::Input;
    type Target = Y;
    type Model = GridSearchModel<L::Model>;

    fn fit(&self, data: &Dataset<L::Input, Y>, seed: u64) -> Result<Self::Model, Error> {
        let search = Search { strategy: Strategy::Grid, folds: self.folds };
        let mut outcome = match &self.space {
            Some(space) => search.run_over(space, &self.learner, data, seed, Progress::NONE),
            None => search.run(&self.learner, data, seed, Progress::NONE),
        }?;
        outcome.trials.sort_by(Trial::best_first::<Y>);
        Ok(GridSearchModel { model: outcome.best.fit(data, seed)?, trials: outcome.trials })
    }
}

impl<M> GridSearchModel<M> {
    /// The model with the best settings.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// Every combination that could be fitted, best first.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }
}

impl<M: Model> Model for GridSearchModel<M> {
    type Input = M::Input;
    type Output = M::Output;

    fn predict(&self, input: &M::Input) -> Result<Vec<M::Output>, Error> {
        self.model.predict(input)
    }

    fn converged(&self) -> bool {
        self.model.converged()
    }
}
