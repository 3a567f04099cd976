//! How well the lists would have done on past cohorts.

mod audit;
mod page;

pub use audit::Audit;

use std::path::{Path, PathBuf};

use engagement_core::{Progress, Student, View};
use engagement_io::{Folder, Output};

use engagement_stats::{AtTop, CalibrationBin, at_top, auc, auc_interval, brier, calibration};
use serde::Serialize;

use super::label::Snapshot;
use super::{Assessment, Label, RiskModel, rank};
use crate::rows::Rows;
use crate::{Cohort, Error, output};

const USUAL_WEEKS: [u32; 4] = [2, 4, 8, 12];

/// A way of ordering a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The trained model.
    Model,
    /// The ranking that needs no training.
    Ranking,
    /// The rule that most tools use.
    DaysSinceLastClick,
}

impl Method {
    const ALL: [Self; 3] = [Self::Model, Self::Ranking, Self::DaysSinceLastClick];

    fn name(self) -> &'static str {
        ["model", "ranking", "days-since-last-click"][self as usize]
    }
}

/// How one method did on one cohort in one week.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MethodResult {
    /// The method.
    pub method: Method,
    /// The chance that it puts a student who was at risk above one who was not.
    pub auc: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<(f64, f64)>,
    /// Precision and recall of the top tenth.
    pub top_tenth: Option<AtTop>,
    /// The Brier score, for the one method that gives probabilities.
    pub brier: Option<f64>,
    /// The share who were at risk in each fifth of its order, beside their mean score.
    pub calibration: Vec<CalibrationBin>,
}

/// One cohort in one week.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// The cohort's name.
    pub course: String,
    /// The week.
    pub week: u32,
    /// The students who were enrolled and have a label.
    pub students: usize,
    /// How many of them turned out to be at risk.
    pub at_risk: usize,
    /// Each method's result.
    pub methods: Vec<MethodResult>,
}

/// The result of a backtest: the source of `backtest.csv`, `result.json` and the page.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Backtest {
    /// The cohorts' names, oldest first.
    pub cohorts: Vec<String>,
    /// Whether any came from the simulator.
    pub is_made_up: bool,
    /// What counts as at risk.
    pub label: Label,
    /// Whether each cohort was predicted from its own other students, as none started later than another.
    pub is_cross_validated: bool,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Each scored cohort in each week.
    pub rounds: Vec<Round>,
    /// Who is flagged and who is missed, by the roster's attributes.
    pub audits: Vec<Audit>,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

/// The labelled students of one round, and each method's scores for them.
struct Scored<'a> {
    students: Vec<Student<'a>>,
    labels: Vec<bool>,
    scores: [Vec<f64>; 3],
}

impl Backtest {
    /// Scores each cohort with a model of those that started earlier, at each of `weeks`: by default those of 2, 4, 8
    /// and 12 that can be labelled. A cohort on its own is cross-validated.
    ///
    /// # Errors
    ///
    /// Those of [`Trained::train`](super::Trained::train), or if `progress` cancels.
    pub fn run(
        cohorts: &[Cohort],
        weeks: Option<&[u32]>,
        label: Option<Label>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let label = label.unwrap_or_else(|| Label::suiting(cohorts));
        let (sorted, start) = (oldest_first(cohorts)?, |cohort: &Cohort| cohort.course().calendar().start());
        let is_cross_validated = start(sorted[0]) == start(sorted[sorted.len() - 1]);
        let (mut rounds, mut audits) = (Vec::new(), Vec::new());
        let wanted = weeks.unwrap_or(&USUAL_WEEKS);
        for (done, &week) in (0..).zip(wanted) {
            progress.report("Backtesting", done, wanted.len() as u64)?;
            let snapshots =
                match sorted.iter().map(|cohort| label.snapshot(cohort, week)).collect::<Result<Vec<_>, _>>()
                {
                    Err(_) if weeks.is_none() && done > 0 => break,
                    snapshots => snapshots?,
                };
            let mut scored = Vec::new();
            for (cohort, snapshot) in sorted.iter().zip(&snapshots) {
                let risks = match &snapshots[..sorted.partition_point(|other| start(other) < start(cohort))] {
                    _ if is_cross_validated => RiskModel::cross_validated(snapshot, seed)?,
                    [] => continue,
                    earlier => risks(&snapshot.0, RiskModel::train(earlier)?.assess(&snapshot.0)?),
                };
                let found = Scored::new(snapshot, risks);
                rounds.push(found.round(cohort.name(), week));
                scored.push(found);
            }
            audits.extend(audit::of(&scored, week));
        }
        let mut backtest = Self {
            cohorts: sorted.iter().map(|cohort| cohort.name().to_owned()).collect(),
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            label,
            is_cross_validated,
            findings: Vec::new(),
            rounds,
            audits,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        };
        backtest.findings = page::findings(&backtest);
        Ok(backtest)
    }

    /// Writes `backtest.csv`, `result.json` and `index.html` into `folder`.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let rows = self.rounds.iter().flat_map(|round| round.methods.iter().map(move |found| (round, found)));
        let table = Rows::new(rows)
            .text("course", |(round, _)| &round.course)
            .number("week", |(round, _)| round.week)
            .text("method", |(_, found)| found.method.name())
            .optional("auc", |(_, found)| found.auc)
            .optional("auc_low", |(_, found)| Some(found.interval?.0))
            .optional("auc_high", |(_, found)| Some(found.interval?.1))
            .optional("precision", |(_, found)| Some(found.top_tenth.as_ref()?.precision))
            .optional("recall", |(_, found)| Some(found.top_tenth.as_ref()?.recall))
            .optional("brier", |(_, found)| found.brier)
            .number("students", |(round, _)| round.students)
            .number("at_risk", |(round, _)| round.at_risk)
            .text("label", |_| self.label.to_string())
            .table?;
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.table("backtest.csv", &table)?;
        output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}

pub(super) fn oldest_first(cohorts: &[Cohort]) -> Result<Vec<&Cohort>, Error> {
    let mut sorted: Vec<&Cohort> = cohorts.iter().collect();
    sorted.sort_by_key(|cohort| cohort.course().calendar().start());
    if sorted.is_empty() {
        Err(Error::TooLittle("a backtest needs a cohort; give one or more".into()))
    } else {
        Ok(sorted)
    }
}

/// A risk for each of the view's students.
fn risks(view: &View<'_>, assessments: Vec<Assessment>) -> Vec<f64> {
    let mut risks = vec![f64::NAN; view.students().len()];
    assessments.into_iter().for_each(|found| risks[found.student] = found.risk);
    risks
}

impl<'a> Scored<'a> {
    fn new((view, labels): &Snapshot<'a>, modelled: Vec<f64>) -> Self {
        // Those who never clicked have been away longest.
        let idle = |student: &Student| {
            student
                .events
                .last()
                .map_or(1e6, |time| f64::from(view.days()) - f64::from(view.calendar().day(time)))
        };
        let all = [modelled, risks(view, rank(view)), view.students().iter().map(idle).collect()];
        let labelled = || labels.iter().enumerate().filter_map(|(student, label)| label.and(Some(student)));
        Self {
            students: labelled().map(|student| view.students()[student].clone()).collect(),
            labels: labels.iter().flatten().copied().collect(),
            scores: all.map(|scores| labelled().map(|student| scores[student]).collect()),
        }
    }

    fn top_tenth(&self) -> usize {
        self.labels.len().div_ceil(10)
    }

    fn round(&self, course: &str, week: u32) -> Round {
        let labels = &self.labels;
        let result = |(method, scores): (Method, &Vec<f64>)| MethodResult {
            method,
            auc: auc(scores, labels),
            interval: auc_interval(scores, labels),
            top_tenth: at_top(scores, labels, self.top_tenth()),
            brier: brier(scores, labels).filter(|_| method == Method::Model),
            calibration: calibration(scores, labels, 5),
        };
        let (at_risk, methods) = (
            labels.iter().filter(|&&label| label).count(),
            Method::ALL.into_iter().zip(&self.scores).map(result).collect(),
        );
        Round { course: course.to_owned(), week, students: labels.len(), at_risk, methods }
    }
}
