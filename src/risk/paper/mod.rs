//! The dropout paper's own system: classifiers of raw counts, tuned by a genetic search, by a grid, or not at all.

mod describe;
mod page;

use std::path::{Path, PathBuf};

use engagement_core::{Progress, Table};
use engagement_io::{Folder, Output};
use engagement_models::{Classifier, Contest, Folds, Labelled, Learner, Model, Search, Strategy};
use engagement_stats::{Anova, Bootstrap, Tukey, anova, auc, paired_bootstrap, tukey};
use serde::Serialize;

use super::Label;
use super::backtest::oldest_first;
use super::label::Snapshot;
use super::model::check_kinds;
use crate::rows::Rows;
use crate::{Cohort, Error, output, tune};
use describe::Description;

/// The searches, and then each family with its default settings.
const METHODS: [&str; 8] = ["genetic", "grid", "random", "tree", "forest", "logistic", "adaboost", "mlp"];
const RESAMPLES: usize = 1000;

/// The budget and the weeks of a [`PaperStudy`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PaperOptions {
    /// The weeks. The default is every second one from week 4.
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

/// One method in one week.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Entry {
    method: &'static str,
    /// On students whom no search saw.
    auc: f64,
    /// The winner's fitness, which is what the paper reports.
    auc_in_search: Option<f64>,
    candidates: usize,
    winner: Classifier,
    settings: String,
    #[serde(skip)]
    scores: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct WeekResult {
    week: u32,
    entries: Vec<Entry>,
    /// Each tested student's place in the whole course, and their label.
    #[serde(skip)]
    tested: Vec<(usize, bool)>,
}

/// The genetic search against another method.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Comparison {
    method: &'static str,
    /// Of the difference in mean AUC, over students.
    bootstrap: Option<Bootstrap>,
    /// The paper's test, which takes the weeks for independent.
    tukey: Option<Tukey>,
}

/// The paper's comparison, on students whom no search saw: the source of `backtest.csv`, `result.json` and the page.
#[derive(Clone, Debug, Serialize)]
pub struct PaperStudy {
    /// The cohort that was tested.
    course: String,
    is_made_up: bool,
    /// Whether a third of that cohort was held out, as there is no earlier one.
    is_split: bool,
    label: Label,
    options: PaperOptions,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    weeks: Vec<WeekResult>,
    anova: Option<Anova>,
    comparisons: Vec<Comparison>,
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
    /// If a log does not reach a week, the students have no labels or too few of a kind, or `progress` cancels.
    pub fn run(cohorts: &[Cohort], options: &PaperOptions, progress: Progress<'_>) -> Result<Self, Error> {
        let label = options.label.unwrap_or_else(|| Label::suiting(cohorts));
        let sorted = oldest_first(cohorts)?;
        let (earlier, latest) = (&sorted[..sorted.len() - 1], sorted[sorted.len() - 1]);
        let whole = latest.course().view();
        // The same students are held out in every week.
        let strata: Vec<_> = whole.students().iter().map(|student| student.at_risk).collect();
        let thirds = Folds::stratified(&strata, 3, options.seed)?;

        let mut weeks = Vec::new();
        for week in options.weeks.clone().unwrap_or_else(|| (4..=whole.weeks().max(4)).step_by(2).collect()) {
            let snapshots =
                match sorted.iter().map(|cohort| label.snapshot(cohort, week)).collect::<Result<Vec<_>, _>>()
                {
                    Err(_) if options.weeks.is_none() && !weeks.is_empty() => break,
                    snapshots => snapshots?,
                };
            let (view, labels) = &snapshots[earlier.len()];
            let places =
                view.places_in(&whole).into_iter().zip(labels).filter_map(|(place, label)| place.zip(*label));
            let all = features(&snapshots, week)?;
            let first_latest = all.target().len() - places.clone().count();
            let is_tested = |&(_, (place, _)): &(usize, (usize, bool))| {
                !earlier.is_empty() || thirds.of_rows()[place] == 0
            };
            let (test, tested): (Vec<usize>, Vec<_>) = (first_latest..).zip(places).filter(is_tested).unzip();
            let train: Vec<usize> =
                (0..all.target().len()).filter(|row| test.binary_search(row).is_err()).collect();
            let (train, test) = (all.select(&train), all.select(&test));
            match check_kinds(train.target(), &format!("the search in week {week}")) {
                Err(_) if options.weeks.is_none() && !weeks.is_empty() => break,
                checked => checked?,
            }
            weeks.push(WeekResult { week, entries: compete(&train, &test, options, progress)?, tested });
        }

        let aucs: Vec<Vec<f64>> = (0..METHODS.len())
            .map(|method| weeks.iter().map(|week| week.entries[method].auc).collect())
            .collect();
        let tukey = tukey(&aucs);
        let compare = |other: usize| Comparison {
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

/// A row for each labelled student: their clicks on each day, and each week's total, mean and SD.
fn features(snapshots: &[Snapshot<'_>], week: u32) -> Result<Labelled, Error> {
    let (mut daily, mut target) = (Vec::new(), Vec::new());
    for (view, labels) in snapshots {
        for (student, &label) in
            view.students().iter().zip(labels).filter_map(|(student, label)| Some((student, label.as_ref()?)))
        {
            daily.push(describe::daily_clicks(view, student, week));
            target.push(usize::from(label));
        }
    }
    let mut table = Table::new();
    for day in 0..7 * week as usize {
        table = table.with(format!("day_{day}"), daily.iter().map(|days| days[day]).collect::<Vec<_>>())?;
    }
    for week in 1..=week as usize {
        let summaries: Vec<[f64; 3]> =
            daily.iter().map(|days| describe::summary(&days[7 * week - 7..7 * week])).collect();
        for (i, name) in ["week", "mean", "sd"].into_iter().enumerate() {
            table = table.with(
                format!("{name}_{week}"),
                summaries.iter().map(|summary| summary[i]).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(Labelled::new(table, target)?)
}

/// Each of [`METHODS`] on one week's data.
fn compete(
    train: &Labelled,
    test: &Labelled,
    options: &PaperOptions,
    progress: Progress<'_>,
) -> Result<Vec<Entry>, Error> {
    let (families, labels) =
        (Classifier::defaults(), test.target().iter().map(|&class| class == 1).collect::<Vec<_>>());
    let measure = |method, winner: Classifier, contests: &[Contest]| {
        let scores: Vec<f64> = winner
            .fit(train, options.seed)?
            .predict(test.input())?
            .into_iter()
            .map(|classes| classes[1])
            .collect();
        let one_class = || {
            Error::TooLittle(
                "the tested students are all of one kind, so there is no AUC; add more cohorts".into(),
            )
        };
        let winning =
            contests.iter().find(|contest| contest.winner == winner).map(|contest| &contest.winning);
        Ok::<_, Error>(Entry {
            method,
            auc: auc(&scores, &labels).ok_or_else(one_class)?,
            auc_in_search: winning.map(|trial| trial.score),
            candidates: contests.iter().map(|contest| contest.trials.len()).sum::<usize>().max(1),
            settings: winning.map(tune::short_settings).unwrap_or_default(),
            winner,
            scores,
        })
    };
    let search = |strategy: &dyn Fn(usize) -> Strategy| {
        let run = |family: usize| {
            let search = Search { strategy: strategy(family), ..Search::default() };
            let contest = Contest::run(&families[family..=family], &search, train, options.seed, progress)?;
            if contest.stopped_early { Err(engagement_core::Cancelled.into()) } else { Ok(contest) }
        };
        (0..families.len()).map(run).collect::<Result<Vec<Contest>, Error>>()
    };
    let genetic =
        search(&|_| Strategy::Genetic { population: options.population, generations: options.generations })?;
    let random = search(&|family| Strategy::Random { candidates: genetic[family].trials.len() })?;
    let mut entries = Vec::new();
    for (method, contests) in METHODS.into_iter().zip([genetic, search(&|_| Strategy::Grid)?, random]) {
        let best = contests.iter().rev().max_by(|a, b| a.winning.score.total_cmp(&b.winning.score));
        entries.extend(best.map(|best| measure(method, best.winner.clone(), &contests)).transpose()?);
    }
    for family in families {
        entries.push(measure(family.family(), family, &[])?);
    }
    Ok(entries)
}

/// The genetic search's mean AUC less another method's, on a resample of the cohort's students.
fn lead(weeks: &[WeekResult], other: usize, students: &[usize]) -> Option<f64> {
    let mut copies = vec![0; students.len()];
    students.iter().for_each(|&student| copies[student] += 1);
    let of_week = |week: &WeekResult| {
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
