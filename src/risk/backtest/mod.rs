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
use super::schedule::{check_tested, each_week, oldest_first, start};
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

/// A cohort that could not be tested in a week in which another could.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The cohort's name.
    pub course: String,
    /// The week.
    pub week: u32,
    /// Why not.
    pub cause: String,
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
    /// Those that had too few students to learn from, or only one kind to test on.
    pub skipped: Vec<Skipped>,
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
    /// and 12 that the data allow. A cohort on its own is cross-validated.
    ///
    /// # Errors
    ///
    /// Those of [`Trained::train`](super::Trained::train) if no cohort can be tested in a week that was asked for, or
    /// in any of the default ones; the same if the tested students are all of one kind; or if `progress` cancels.
    pub fn run(
        cohorts: &[Cohort],
        weeks: Option<&[u32]>,
        label: Option<Label>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let label = label.unwrap_or_else(|| Label::suiting(cohorts));
        let sorted = oldest_first(cohorts)?;
        let is_cross_validated = start(sorted[0]) == start(sorted[sorted.len() - 1]);
        let (mut rounds, mut audits, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        each_week(weeks, USUAL_WEEKS, progress, |week, _| {
            let snapshots: Vec<_> =
                sorted.iter().map(|cohort| label.snapshot(cohort, week)).collect::<Result<_, _>>()?;
            let (mut scored, mut refusals) = (Vec::new(), Vec::new());
            for (cohort, snapshot) in sorted.iter().zip(&snapshots) {
                let earlier = &snapshots[..sorted.partition_point(|other| start(other) < start(cohort))];
                if earlier.is_empty() && !is_cross_validated {
                    continue;
                }
                let found = Scored::new(snapshot, earlier, seed);
                match found.and_then(|found| check_tested(&found.labels, cohort, week).map(|()| found)) {
                    Ok(found) => {
                        rounds.push(found.round(cohort.name(), week));
                        scored.push(found);
                    }
                    // One small cohort must not cost the others their test.
                    Err(Error::TooLittle(cause)) => {
                        refusals.push(Skipped { course: cohort.name().to_owned(), week, cause });
                    }
                    Err(error) => return Err(error),
                }
            }
            if let Some(last) = refusals.last().filter(|_| scored.is_empty()) {
                return Err(Error::TooLittle(last.cause.clone()));
            }
            audits.extend(audit::of(&scored, week));
            skipped.extend(refusals);
            Ok(())
        })?;
        let mut backtest = Self {
            cohorts: sorted.iter().map(|cohort| cohort.name().to_owned()).collect(),
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            label,
            is_cross_validated,
            findings: Vec::new(),
            rounds,
            skipped,
            audits,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        };
        backtest.findings = page::findings(&backtest);
        Ok(backtest)
    }

    /// Writes `backtest.csv`, `result.json` and `index.html` into `folder`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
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

/// A risk for each of the view's students.
fn risks(view: &View<'_>, assessments: Vec<Assessment>) -> Vec<f64> {
    let mut risks = vec![f64::NAN; view.students().len()];
    assessments.into_iter().for_each(|found| risks[found.student] = found.risk);
    risks
}

/// The days since each student's last click. Those who never clicked have been away a day longer than anyone.
fn idle_days(view: &View<'_>) -> Vec<f64> {
    let last_day = |student: &Student| student.events.last().map(|time| view.calendar().day(time));
    let never = view.students().iter().filter_map(last_day).min().unwrap_or(0) - 1;
    let idle = |student| f64::from(view.days()) - 1.0 - f64::from(last_day(student).unwrap_or(never));
    view.students().iter().map(idle).collect()
}

impl<'a> Scored<'a> {
    /// With no `earlier` cohorts, the model is cross-validated.
    fn new(snapshot: &Snapshot<'a>, earlier: &[Snapshot<'_>], seed: u64) -> Result<Self, Error> {
        let (view, labels) = snapshot;
        let modelled = match earlier {
            [] => RiskModel::cross_validated(snapshot, seed)?,
            _ => risks(view, RiskModel::train(earlier)?.assess(view)?),
        };
        let all = [modelled, risks(view, rank(view)), idle_days(view)];
        let labelled = || labels.iter().enumerate().filter_map(|(student, label)| label.and(Some(student)));
        Ok(Self {
            students: labelled().map(|student| view.students()[student].clone()).collect(),
            labels: labels.iter().flatten().copied().collect(),
            scores: all.map(|scores| labelled().map(|student| scores[student]).collect()),
        })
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
