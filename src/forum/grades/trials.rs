//! Fits and tests the grade models. Test students choose nothing.

use std::sync::atomic::{AtomicU64, Ordering};

use engagement_core::Progress;
use engagement_models::{Accuracy, Dataset, ElasticNetCv, Folds, Learner, Lstm, Model, Screen, Sequences};
use engagement_stats::{mean, paired_bootstrap};
use rayon::prelude::*;

use super::design::Design;
use super::{GradeModel, GradePrediction, ModelOptions, Part, Score, SizeScore, Transfer};
use crate::Error;

/// What each ablation leaves out.
const ABLATIONS: [&[Part]; 6] = [
    &[Part::WeeklyClicks, Part::WeeklyForum],
    &[Part::WeeklyClicks],
    &[Part::WeeklyForum],
    &[Part::Network],
    &[Part::Writing],
    &[Part::Longitudinal],
];
/// One in this many training students validates the sizes.
const VALIDATION_FOLDS: usize = 5;

/// LSTM cells and hidden units.
type Size = (usize, usize);
type Data = Dataset<Sequences>;

pub(super) struct Trials<'a> {
    options: &'a ModelOptions,
    sizes: Vec<Size>,
    cap: f64,
    seed: u64,
    progress: Progress<'a>,
    /// The networks fitted so far, and the most that there will be.
    fits: (AtomicU64, u64),
}

/// How each size did, and which was best.
struct Choice {
    validation_rmse: Vec<f64>,
    on_test: Vec<Vec<f64>>,
    best: usize,
}

/// Each model's predictions for one repeat's test students.
struct Repeat {
    test: Vec<usize>,
    choice: Choice,
    /// With every feature, and then in each ablation.
    networks: Vec<Vec<f64>>,
    ridge: Vec<f64>,
    mean: Vec<f64>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        options: &'a ModelOptions,
        cap: f64,
        seed: u64,
        cohorts: usize,
        progress: Progress<'a>,
    ) -> Self {
        let pairs = |&cells: &usize| options.sizes.iter().map(move |&hidden| (cells, hidden));
        let sizes: Vec<Size> = options.sizes.iter().flat_map(pairs).collect();
        let within = options.repeats * (sizes.len() + 1 + ABLATIONS.len());
        let fits = cohorts * within + cohorts.saturating_sub(1) * (sizes.len() + 1);
        Self { options, sizes, cap, seed, progress, fits: (AtomicU64::new(0), fits as u64) }
    }

    pub(super) fn within(&self, design: &Design) -> Result<GradeModel, Error> {
        let ablations: Vec<&[Part]> =
            ABLATIONS.into_iter().filter(|parts| parts.iter().all(|&part| design.has(part))).collect();
        let data =
            [&[][..]].into_iter().chain(ablations.iter().copied()).map(|without| self.data(design, without));
        let (data, flat) = (data.collect::<Result<Vec<_>, _>>()?, self.flat(design)?);
        let (actual, folds) =
            (flat.target(), Folds::shuffled(design.grades.len(), self.options.repeats, self.seed)?);
        let repeat = |number: usize| {
            let (split, seed) = (folds.split(number), self.seed.wrapping_add(number as u64));
            let (train, test) = data[0].split(&split);
            let choice = self.choose(&train, &test, seed)?;
            let networks = in_order(data.par_iter().map(|data| {
                let (train, test) = data.split(&split);
                Ok(self.network(self.sizes[choice.best], &train, &[&test], seed)?.concat())
            }))?;
            let (train, test) = flat.split(&split);
            let (ridge, mean) = baselines(&train, &test, seed)?;
            Ok(Repeat { test: split.test, choice, networks, ridge, mean })
        };
        let repeats = in_order((0..folds.count()).into_par_iter().map(repeat))?;

        // Each student's prediction, from the repeat that tested on them.
        let gather = |of: &dyn Fn(&Repeat) -> &[f64]| {
            let mut predicted = vec![0.0; actual.len()];
            repeats
                .iter()
                .flat_map(|repeat| repeat.test.iter().zip(of(repeat)))
                .for_each(|(&row, &value)| predicted[row] = value);
            predicted
        };
        let on = |rows: &[usize], predicted: &[f64]| {
            Accuracy::of(rows.iter().map(|&row| (actual[row], predicted[row])))
        };
        let score = |predicted: &[f64]| Score {
            pooled: accuracy(actual, predicted),
            repeats: repeats.iter().map(|repeat| on(&repeat.test, predicted)).collect(),
        };
        let size_score = |(at, &(cells, hidden)): (usize, &Size)| SizeScore {
            cells,
            hidden,
            validation_rmse: mean(repeats.iter().map(|repeat| repeat.choice.validation_rmse[at])),
            chosen: repeats.iter().filter(|repeat| repeat.choice.best == at).count(),
            test: score(&gather(&|repeat| &repeat.choice.on_test[at])),
        };
        let ablation =
            |(at, parts): (usize, &&[Part])| (parts.to_vec(), score(&gather(&|repeat| &repeat.networks[at])));
        let (lstm, ridge) = (gather(&|repeat| &repeat.networks[0]), gather(&|repeat| &repeat.ridge));
        let prediction = |(row, student): (usize, &String)| GradePrediction {
            student: student.clone(),
            repeat: folds.of_rows()[row] + 1,
            grade: design.grades[row],
            actual: actual[row],
            lstm: lstm[row],
            ridge: ridge[row],
        };
        Ok(GradeModel {
            cohort: design.cohort.clone(),
            lstm: score(&lstm),
            ridge: score(&ridge),
            mean: score(&gather(&|repeat| &repeat.mean)),
            lstm_gain: paired_bootstrap(actual.len(), 2_000, self.seed, |rows| {
                Some(on(rows, &ridge).rmse - on(rows, &lstm).rmse)
            }),
            sizes: self.sizes.iter().enumerate().map(size_score).collect(),
            ablations: (1..).zip(&ablations).map(ablation).collect(),
            predictions: design.students.iter().enumerate().map(prediction).collect(),
        })
    }

    pub(super) fn transfer(&self, from: &Design, to: &Design) -> Result<Transfer, Error> {
        let (from, to) = (from.shared_with(to), to.shared_with(from));
        let (train, test) = (self.data(&from, &[])?, self.data(&to, &[])?);
        let best = self.choose(&train, &test, self.seed)?.best;
        let lstm = self.network(self.sizes[best], &train, &[&test], self.seed)?.concat();
        let (ridge, mean) = baselines(&self.flat(&from)?, &self.flat(&to)?, self.seed)?;
        let [lstm, ridge, mean] = [lstm, ridge, mean].map(|predicted| accuracy(test.target(), &predicted));
        Ok(Transfer { from: from.cohort, to: to.cohort, lstm, ridge, mean })
    }

    fn target(&self, design: &Design) -> Vec<f64> {
        design.grades.iter().map(|grade| grade.min(self.cap) / self.cap).collect()
    }

    fn data(&self, design: &Design, without: &[Part]) -> Result<Data, Error> {
        let (whole, weeks) = design.tables(without)?;
        Ok(Dataset::new(Sequences::new(whole, weeks)?, self.target(design))?)
    }

    fn flat(&self, design: &Design) -> Result<Dataset, Error> {
        Ok(Dataset::new(design.flat()?, self.target(design))?)
    }

    /// Fits each size on most of `train`, and picks the one that does best on the rest of it.
    fn choose(&self, train: &Data, test: &Data, seed: u64) -> Result<Choice, Error> {
        let (train, validation) =
            train.split(&Folds::shuffled(train.target().len(), VALIDATION_FOLDS, seed)?.split(0));
        let tried = in_order(
            self.sizes.par_iter().map(|&size| self.network(size, &train, &[&validation, test], seed)),
        )?;
        let validation_rmse: Vec<f64> =
            tried.iter().map(|predicted| accuracy(validation.target(), &predicted[0]).rmse).collect();
        let best =
            (0..tried.len()).min_by(|&a, &b| validation_rmse[a].total_cmp(&validation_rmse[b])).unwrap_or(0);
        Ok(Choice {
            validation_rmse,
            on_test: tried.into_iter().filter_map(|mut predicted| predicted.pop()).collect(),
            best,
        })
    }

    fn network(
        &self,
        (cells, hidden): Size,
        train: &Data,
        tests: &[&Data],
        seed: u64,
    ) -> Result<Vec<Vec<f64>>, Error> {
        self.progress.report(
            "Predicting grades",
            self.fits.0.fetch_add(1, Ordering::Relaxed),
            self.fits.1,
        )?;
        let model = Screen::new(Lstm { cells, hidden, ..self.options.network.clone() }).fit(train, seed)?;
        tests.iter().map(|test| Ok(within_range(model.predict(test.input())?, train.target()))).collect()
    }
}

/// The predictions of ridge regression, and of the mean.
fn baselines(train: &Dataset, test: &Dataset, seed: u64) -> Result<(Vec<f64>, Vec<f64>), Error> {
    let ridge = Screen::new(ElasticNetCv::ridge()).fit(train, seed)?.predict(test.input())?;
    Ok((within_range(ridge, train.target()), vec![mean(train.target().iter().copied()); test.target().len()]))
}

/// No model predicts a grade beyond those that it learnt from.
fn within_range(predicted: Vec<f64>, grades: &[f64]) -> Vec<f64> {
    let (low, high) =
        grades.iter().fold((f64::MAX, f64::MIN), |(low, high), &grade| (low.min(grade), high.max(grade)));
    predicted.into_iter().map(|value| value.clamp(low, high)).collect()
}

fn accuracy(actual: &[f64], predicted: &[f64]) -> Accuracy {
    Accuracy::of(actual.iter().copied().zip(predicted.iter().copied()))
}

/// Collects in two steps, so that the error does not depend on which thread came first.
fn in_order<T: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
