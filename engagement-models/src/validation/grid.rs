//! Tries every combination of settings.

use std::collections::BTreeMap;

use engagement_stats::{Progress, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Accuracy, cross_validate};
use crate::error::require;
use crate::{Dataset, Dimension, Error, Learner, Model, Tunable};

const MOST_CANDIDATES: usize = 100_000;

/// Picks the settings with the lowest cross-validated RMSE, and fits them on all the rows.
///
/// It works for any regression learner, yours too. This crate's own tuned learners, such as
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

/// One combination of settings, and how it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// Each searched setting's value.
    pub settings: BTreeMap<String, f64>,
    /// Its cross-validated error. The winner's is optimistic, for having won.
    pub rmse: f64,
}

/// A fitted [`GridSearch`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuned<M> {
    model: M,
    trials: Vec<Trial>,
}

impl<L> GridSearch<L> {
    /// Searches the learner's own space, with ten folds.
    pub fn new(learner: L) -> Self {
        Self { learner, space: None, folds: 10 }
    }
}

impl<L: Tunable<Input = Table, Target = f64, Model: Model<Output = f64>>> Learner for GridSearch<L> {
    type Input = Table;
    type Target = f64;
    type Model = Tuned<L::Model>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model, Error> {
        let space = self.space.clone().unwrap_or_else(|| self.learner.space(data.input().columns().len()));
        let candidates =
            space.iter().fold(1, |count, dimension| dimension.values.len().saturating_mul(count));
        require(
            (1..=MOST_CANDIDATES).contains(&candidates),
            "space",
            "must have from 1 to 100,000 combinations",
        )?;
        let folds = data.folds(self.folds, seed)?;
        let attempt = |mut number: usize| {
            let (mut learner, mut settings) = (self.learner.clone(), BTreeMap::new());
            for Dimension { name, values, set, .. } in &space {
                set(&mut learner, values[number % values.len()]);
                settings.insert((*name).to_owned(), values[number % values.len()]);
                number /= values.len();
            }
            let held_out =
                cross_validate(&learner, &folds, seed, Progress::NONE, |rows| Ok(data.split(rows)))?;
            Ok((learner, Trial { settings, rmse: Accuracy::pooled(&held_out).rmse }))
        };
        let tried: Vec<Result<_, Error>> = (0..candidates).into_par_iter().map(attempt).collect();
        let mut tried = tried.into_iter().collect::<Result<Vec<_>, _>>()?;
        tried.sort_by(|a, b| a.1.rmse.total_cmp(&b.1.rmse));
        let model = tried[0].0.fit(data, seed)?;
        Ok(Tuned { model, trials: tried.into_iter().map(|(_, trial)| trial).collect() })
    }
}

impl<M> Tuned<M> {
    /// The model with the best settings.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// Every combination, best first.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }
}

impl<M: Model> Model for Tuned<M> {
    type Input = M::Input;
    type Output = M::Output;

    fn predict(&self, input: &M::Input) -> Result<Vec<M::Output>, Error> {
        self.model.predict(input)
    }

    fn converged(&self) -> bool {
        self.model.converged()
    }
}
