//! The dropout paper's own system: classifiers of raw counts, tuned by a genetic search, by a grid, or not at all.

mod compete;
mod describe;
mod features;
mod page;

pub use compete::PaperEntry;

use std::path::{Path, PathBuf};

use engagement_core::Progress;
use engagement_io::{Folder, Output};
use engagement_models::Folds;
use engagement_stats::{Anova, Bootstrap, Tukey, anova, auc, paired_bootstrap, tukey};
use serde::Serialize;

use super::Label;
use super::model::check_kinds;
use super::schedule::{check_tested, each_week, oldest_first, start};
use crate::rows::Rows;
use crate::{Cohort, Error, output};
use compete::METHODS;
use describe::Description;

const RESAMPLES: usize = 1000;

/// The budget and the weeks of a [`PaperStudy`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PaperOptions {
    /// The weeks. The default is every second one from week 4 that the data allow.
    pub weeks: Option<Vec<u32>>,
    /// What counts as at risk. The default is the outcome if there is one, and otherwise silence.
    pub label: Option<Label>,
    /// The candidates of each family in a generation.
    pub population: usize,
    /// The number of generations.
    pub generations: usize,
    /// The seed of the folds, the searches and the fits.
    pub seed: u64,
}

impl Default for PaperOptions {
    fn default() -> Self {
        Self { weeks: None, label: None, population: 100, generations: 50, seed: 1 }
    }
}

/// One week of a [`PaperStudy`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PaperWeek {
    /// The week.
    pub week: u32,
    /// The genetic, grid and random searches, and then the five untuned families.
    pub entries: Vec<PaperEntry>,
    /// Each tested student's place in the whole course, and their label.
    #[serde(skip)]
    tested: Vec<(usize, bool)>,
}

/// The genetic search against another method.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PaperComparison {
    /// The other [method](PaperEntry::method).
    pub method: &'static str,
    /// The genetic search's lead in mean AUC, over resamples of the students.
    pub bootstrap: Option<Bootstrap>,
    /// The paper's test, which takes the weeks for independent, and needs at least two.
    pub tukey: Option<Tukey>,
}

/// The paper's comparison, on students whom no search saw: the source of `backtest.csv`, `result.json` and the page.
#[derive(Clone, Debug, Serialize)]
pub struct PaperStudy {
    /// The cohort that was tested.
    pub course: String,
    /// Whether any cohort came from the simulator.
    pub is_made_up: bool,
    /// Whether a third of the tested cohort was held out, as there is no earlier one.
    pub is_split: bool,
    /// What counts as at risk.
    pub label: Label,
    /// How the study was run.
    pub options: PaperOptions,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Each week that was tested.
    pub weeks: Vec<PaperWeek>,
    /// The paper's test of whether the methods' weekly AUCs have one mean. It needs at least two weeks.
    pub anova: Option<Anova>,
    /// The genetic search against each other method.
    pub comparisons: Vec<PaperComparison>,
    description: Description,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

impl PaperStudy {
    /// Learns from the earlier cohorts and tests on the latest or, if there is only one, on a third of it.
    ///
    /// The random search gets as many candidates as the genetic one scored.
    ///
    /// # Errors
    ///
    /// If a log does not reach a week, the students have no labels or too few of a kind, the two latest cohorts
    /// start on one day, or `progress` cancels.
    pub fn run(cohorts: &[Cohort], options: &PaperOptions, progress: Progress<'_>) -> Result<Self, Error> {
        let label = options.label.unwrap_or_else(|| Label::suiting(cohorts));
        let sorted = oldest_first(cohorts)?;
        let (earlier, latest) = (&sorted[..sorted.len() - 1], sorted[sorted.len() - 1]);
        if let Some(rival) = earlier.last().filter(|other| start(other) == start(latest)) {
            return Err(Error::TooLittle(format!(
                "{} and {} start on the same day, so neither is the later one to test on; leave one out",
                rival.name(),
                latest.name()
            )));
        }
        let whole = latest.course().view();
        let strata: Vec<_> = whole.students().iter().map(|student| student.at_risk).collect();
        let usual = (4..=whole.weeks().max(4)).step_by(2);
        let weeks = each_week(options.weeks.as_deref(), usual, progress, |week, progress| {
            let snapshots: Vec<_> =
                sorted.iter().map(|cohort| label.snapshot(cohort, week)).collect::<Result<_, _>>()?;
            let (all, searcher) = (features::table(&snapshots, week)?, format!("the search in week {week}"));
            check_kinds(all.target(), &searcher)?;

            // The same students are held out in every week.
            let thirds =
                earlier.is_empty().then(|| Folds::stratified(&strata, 3, options.seed)).transpose()?;
            let is_tested = |place: usize| thirds.as_ref().is_none_or(|thirds| thirds.of_rows()[place] == 0);
            let (view, labels) = &snapshots[earlier.len()];
            let places = view.places_in(&whole).into_iter().zip(labels);
            let latest_rows: Vec<_> = places.filter_map(|(place, label)| place.zip(*label)).collect();
            let (test, tested): (Vec<usize>, Vec<(usize, bool)>) = (all.target().len() - latest_rows.len()..)
                .zip(latest_rows)
                .filter(|&(_, (place, _))| is_tested(place))
                .unzip();
            let train: Vec<usize> =
                (0..all.target().len()).filter(|row| test.binary_search(row).is_err()).collect();
            let (train, test) = (all.select(&train), all.select(&test));
            check_kinds(train.target(), &searcher)?;
            check_tested(&tested.iter().map(|&(_, label)| label).collect::<Vec<_>>(), latest, week)?;
            Ok(PaperWeek { week, entries: compete::run(&train, &test, options, progress)?, tested })
        })?;

        let aucs: Vec<Vec<f64>> = (0..METHODS.len())
            .map(|method| weeks.iter().map(|week| week.entries[method].auc).collect())
            .collect();
        let tukey = tukey(&aucs);
        let compare = |other: usize| PaperComparison {
            method: METHODS[other],
            bootstrap: paired_bootstrap(whole.students().len(), RESAMPLES, options.seed, |students| {
                lead(&weeks, other, students)
            }),
            tukey: tukey.iter().find(|pair| (pair.first, pair.second) == (0, other)).cloned(),
        };
        let mut study = Self {
            course: latest.name().to_owned(),
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            is_split: earlier.is_empty(),
            label,
            options: options.clone(),
            findings: Vec::new(),
            anova: anova(&aucs),
            comparisons: (1..METHODS.len()).map(compare).collect(),
            weeks,
            description: Description::of(&whole, label),
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        };
        study.findings = study.findings();
        Ok(study)
    }

    /// Writes `backtest.csv`, `result.json` and `index.html` into `folder`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let rows = self.weeks.iter().flat_map(|week| week.entries.iter().map(|entry| (week.week, entry)));
        let table = Rows::new(rows)
            .text("course", |_| &self.course)
            .number("week", |&(week, _)| week)
            .text("method", |(_, entry)| entry.method)
            .number("auc", |(_, entry)| entry.auc)
            .optional("auc_in_search", |(_, entry)| entry.auc_in_search)
            .number("candidates", |(_, entry)| entry.candidates)
            .text("family", |(_, entry)| entry.winner.family())
            .text("label", |_| self.label.to_string())
            .table?;
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.table("backtest.csv", &table)?;
        output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}

/// The genetic search's mean AUC less another method's, on a resample of the cohort's students.
fn lead(weeks: &[PaperWeek], other: usize, students: &[usize]) -> Option<f64> {
    let mut copies = vec![0; students.len()];
    students.iter().for_each(|&student| copies[student] += 1);
    let of_week = |week: &PaperWeek| {
        let rows: Vec<usize> = week
            .tested
            .iter()
            .enumerate()
            .flat_map(|(row, &(place, _))| std::iter::repeat_n(row, copies[place]))
            .collect();
        let labels: Vec<bool> = rows.iter().map(|&row| week.tested[row].1).collect();
        let auc = |method: usize| {
            auc(&rows.iter().map(|&row| week.entries[method].scores[row]).collect::<Vec<_>>(), &labels)
        };
        Some(auc(0)? - auc(other)?)
    };
    Some(weeks.iter().map(of_week).sum::<Option<f64>>()? / weeks.len() as f64)
}
