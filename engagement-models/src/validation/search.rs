//! The one search for settings: genetic, random, or over a grid.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use engagement_stats::{Cancelled, Progress};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::genes::{Breeder, Genes};
use super::{Fitness, Folds, Split, cross_validate};
use crate::error::require;
use crate::{Dataset, Dimension, Error, Features, Model, Tunable};

const MOST_CANDIDATES: usize = 100_000;
/// Each fold has its own copy of the table, so this is 8 GB.
const MOST_VALUES: usize = 1_000_000_000;
const TASK: &str = "Trying settings";

/// How a [`Search`] picks its candidates. None may ask for more than 100,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strategy {
    /// Evolution, from a random first generation. The default has 50 generations of 100.
    ///
    /// Each later one keeps the best quarter. A second quarter takes each gene from either of two of those, a third
    /// copies each of them with one gene redrawn, and the rest are random.
    Genetic {
        /// The candidates in a generation: at least 4.
        population: usize,
        /// The number of generations, the first included.
        generations: usize,
    },
    /// Independent draws from each dimension's [`domain`](Dimension::domain).
    Random {
        /// How many different candidates to score. A small space may give fewer.
        candidates: usize,
    },
    /// Every combination of the dimensions' [`values`](Dimension::values).
    Grid,
}

/// Seeks the settings of any [`Tunable`] learner that cross-validate best, by its target's [`Fitness`]: the RMSE for a
/// regressor, and the AUC for a classifier.
///
/// All candidates meet the same folds and seeds, and none is scored twice. They are scored in parallel, and a search
/// that runs to its end has the same outcome on any number of threads.
///
/// ```
/// use engagement_models::{Dataset, ElasticNet, Learner, Progress, Search, Strategy, Table};
///
/// let x: Vec<f64> = (0..40).map(f64::from).collect();
/// let y = x.iter().map(|x| 3.0 * x + x.sin()).collect();
/// let data = Dataset::new(Table::new().with("x", x)?, y)?;
///
/// let search = Search { strategy: Strategy::Genetic { population: 12, generations: 4 }, folds: 5 };
/// let outcome = search.run(&ElasticNet::default(), &data, 1, Progress::NONE)?;
/// assert!(outcome.best.penalty < 1.0 && outcome.winner.score < 1.0);
/// let model = outcome.best.fit(&data, 1)?;
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    /// How candidates are picked.
    pub strategy: Strategy,
    /// The number of folds: 10 by default.
    pub folds: usize,
}

/// One candidate, and how it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The generation in which it first came up, from 1. Only a genetic search has more than one.
    pub generation: usize,
    /// Each searched setting's name and value, in the order of the space. A named option is given by its name.
    pub settings: Vec<(String, String)>,
    /// Its cross-validated [`Fitness`].
    pub score: f64,
}

/// What a [`Search`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome<L> {
    /// The learner with the best settings, not yet fitted. Of equals, the earliest wins.
    pub best: L,
    /// Its trial. The score is optimistic, for having won: judge it on rows that the search never saw.
    pub winner: Trial,
    /// Every candidate that was scored, in the order in which they were taken up.
    pub trials: Vec<Trial>,
    /// How many more were skipped, since they could not be fitted or scored.
    pub failed: usize,
    /// Whether it was cancelled with candidates still to score.
    pub stopped_early: bool,
}

impl Default for Strategy {
    fn default() -> Self {
        Self::Genetic { population: 100, generations: 50 }
    }
}

impl Default for Search {
    fn default() -> Self {
        Self { strategy: Strategy::default(), folds: 10 }
    }
}

impl Strategy {
    /// The size of a generation and their number, if they and the space are usable.
    fn budget<L>(self, space: &[Dimension<L>]) -> Result<(usize, usize), Error> {
        let within = |count, name, problem| require((1..=MOST_CANDIDATES).contains(&count), name, problem);
        let budget = match self {
            Self::Genetic { population, generations } => {
                require(
                    (4..=MOST_CANDIDATES).contains(&population),
                    "population",
                    "must be from 4 to 100,000",
                )?;
                let problem = "must be at least 1, and at most 100,000 when multiplied by the population";
                within(population.saturating_mul(generations), "generations", problem)?;
                (population, generations)
            }
            Self::Random { candidates } => {
                within(candidates, "candidates", "must be from 1 to 100,000")?;
                (candidates, 1)
            }
            Self::Grid => {
                let count =
                    space.iter().map(|dimension| dimension.values.len()).fold(1, usize::saturating_mul);
                within(count, "space", "must have from 1 to 100,000 combinations")?;
                return Ok((count, 1));
            }
        };
        space.iter().try_for_each(Dimension::check_domain)?;
        Ok(budget)
    }
}

impl Trial {
    pub(super) fn best_first<Y: Fitness>(&self, other: &Self) -> Ordering {
        let rising = self.score.total_cmp(&other.score);
        if Y::HIGHER_IS_BETTER { rising.reverse() } else { rising }
    }
}

impl Search {
    /// Searches the learner's own [`space`](Tunable::space). Its other settings stay as they are.
    ///
    /// `progress` is told of each candidate as it begins. If it cancels, those under way are finished, and the best
    /// so far is returned.
    ///
    /// # Errors
    ///
    /// If the budget or a domain is impossible, there is only one class or a class has fewer rows than there are
    /// folds, or the folds would hold over 10⁹ values. If no candidate was scored, it is the cancellation or else the
    /// first candidate's error.
    pub fn run<L, X, Y>(
        &self,
        learner: &L,
        data: &Dataset<X, Y>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Outcome<L>, Error>
    where
        L: Tunable<Input = X, Target = Y, Model: Model<Output = Y::Prediction>>,
        X: Features,
        Y: Fitness,
    {
        let features = data.input().tables().iter().map(|table| table.columns().len()).sum();
        self.run_over(&learner.space(features), learner, data, seed, progress)
    }

    /// Does as [`run`](Self::run) does, over a space of your own.
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run).
    pub fn run_over<L, X, Y>(
        &self,
        space: &[Dimension<L>],
        learner: &L,
        data: &Dataset<X, Y>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Outcome<L>, Error>
    where
        L: Tunable<Input = X, Target = Y, Model: Model<Output = Y::Prediction>>,
        X: Features,
        Y: Fitness,
    {
        let (size, generations) = self.strategy.budget(space)?;
        let judge = Judge::new(data, self.folds, seed)?;
        let configure = |genes: &Genes| {
            let mut learner = learner.clone();
            space.iter().zip(genes).for_each(|(dimension, &gene)| (dimension.set)(&mut learner, gene));
            learner
        };
        let meter = Meter::new(progress, size * generations);
        let mut breeder = Breeder::new(space, seed);
        // The best are always kept, so a generation's best quarter is also that of all so far.
        let mut leaders: Vec<(Genes, Trial)> = Vec::new();
        let (mut trials, mut failures) = (Vec::new(), Vec::new());
        for generation in (1..=generations).take_while(|_| !meter.stopped()) {
            let candidates = match self.strategy {
                Strategy::Grid => breeder.grid(size),
                _ if leaders.is_empty() => breeder.sample(size),
                _ => breeder.breed(&leaders.iter().map(|(genes, _)| genes).collect::<Vec<_>>(), size),
            };
            meter.advance(size - candidates.len());
            let attempt = |genes: &Genes| meter.unless_stopped(|| judge.score(&configure(genes)));
            let scores: Vec<_> = candidates.par_iter().with_max_len(1).map(attempt).collect();
            for (genes, score) in candidates.into_iter().zip(scores) {
                match score {
                    Some(Ok(score)) => {
                        let settings =
                            space.iter().zip(&genes).map(|(of, &gene)| of.describe(gene)).collect();
                        let trial = Trial { generation, settings, score };
                        trials.push(trial.clone());
                        leaders.push((genes, trial));
                    }
                    Some(Err(error)) => failures.push(error),
                    None => {}
                }
            }
            leaders.sort_by(|a, b| a.1.best_first::<Y>(&b.1));
            leaders.truncate((size / 4).max(1));
        }
        let (failed, stopped_early) = (failures.len(), meter.finish());
        let Some((genes, winner)) = leaders.into_iter().next() else {
            return Err(failures.into_iter().next().filter(|_| !stopped_early).unwrap_or(Cancelled.into()));
        };
        Ok(Outcome { best: configure(&genes), winner, trials, failed, stopped_early })
    }
}

/// Scores candidates on folds whose data are made once.
struct Judge<X, Y> {
    folds: Folds,
    parts: Vec<(Dataset<X, Y>, Dataset<X, Y>)>,
    seed: u64,
}

impl<X: Features, Y: Fitness> Judge<X, Y> {
    fn new(data: &Dataset<X, Y>, count: usize, seed: u64) -> Result<Self, Error> {
        let folds = Y::folds(data, count, seed)?;
        let sizes = data.input().tables().into_iter().map(|table| table.rows() * table.columns().len());
        let values = data.target().len() + sizes.sum::<usize>();
        let problem = "is too high for a table of this size: folds times values must be at most a billion";
        require(values.saturating_mul(folds.count()) <= MOST_VALUES, "folds", problem)?;
        let parts = (0..folds.count()).map(|fold| data.split(&folds.split(fold))).collect();
        Ok(Self { folds, parts, seed })
    }

    fn score<L>(&self, learner: &L) -> Result<f64, Error>
    where
        L: Tunable<Input = X, Target = Y, Model: Model<Output = Y::Prediction>>,
    {
        let lend = |split: &Split| {
            let (train, test) = &self.parts[self.folds.of_rows()[split.test[0]]];
            Ok((train, test))
        };
        let held_out = cross_validate(learner, &self.folds, self.seed, Progress::NONE, lend)?;
        Y::score(&held_out).filter(|score| score.is_finite()).ok_or_else(|| {
            Error::Data(format!(
                "the predictions give no finite {}; check the data and the settings",
                Y::MEASURE
            ))
        })
    }
}

/// Counts candidates for a [`Progress`], and remembers if it has cancelled.
struct Meter<'a> {
    progress: Progress<'a>,
    done: AtomicU64,
    total: u64,
    stopped: AtomicBool,
}

impl<'a> Meter<'a> {
    fn new(progress: Progress<'a>, total: usize) -> Self {
        Self { progress, done: AtomicU64::new(0), total: total as u64, stopped: AtomicBool::new(false) }
    }

    fn advance(&self, candidates: usize) {
        self.done.fetch_add(candidates as u64, Relaxed);
    }

    fn stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    fn may_go_on(&self) -> bool {
        !self.stopped() && self.progress.report(TASK, self.done.load(Relaxed), self.total).is_ok()
    }

    fn unless_stopped<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if !self.may_go_on() {
            self.stopped.store(true, Relaxed);
            return None;
        }
        let result = work();
        self.advance(1);
        Some(result)
    }

    /// Makes the last report, which is too late to cancel, and says whether an earlier one did.
    fn finish(self) -> bool {
        self.may_go_on();
        self.stopped()
    }
}
