//! Predicts grades from the forum and the clicks.

mod design;
mod page;
mod tables;
mod trials;

use engagement_core::{Progress, View};
use engagement_models::{Accuracy, Lstm};
use engagement_stats::Bootstrap;
use serde::Serialize;

use super::{Discussion, Options, require};
use crate::{Cohort, Error};
use design::Design;
use trials::Trials;

/// With fewer grades than this, a test set has too few students to mean anything.
const FEWEST: usize = 30;

/// How to predict grades.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelOptions {
    /// Higher grades are cut to this, and all are divided by it. The default is the highest grade of any cohort.
    pub grade_cap: Option<f64>,
    /// How often the experiment is repeated, from 2 to 30. Each repeat tests on its own share of the students.
    pub repeats: usize,
    /// The numbers to try, both of LSTM cells and of hidden units. The default is 8, 16 and 24.
    pub sizes: Vec<usize>,
    /// The network's other settings.
    pub network: Lstm,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self { grade_cap: None, repeats: 10, sizes: vec![8, 16, 24], network: Lstm::default() }
    }
}

impl ModelOptions {
    pub(super) fn check(&self) -> Result<(), Error> {
        require(
            self.grade_cap.is_none_or(|cap| cap.is_finite() && cap > 0.0),
            "grade_cap",
            "must be a number above 0",
        )?;
        require((2..=FEWEST).contains(&self.repeats), "repeats", "must be from 2 to 30")?;
        require(!self.sizes.is_empty(), "sizes", "must have at least one number")
    }
}

/// One of the five kinds of feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Participation and initiation over the whole course.
    Network,
    /// Textual complexity.
    Writing,
    /// The longitudinal indices.
    Longitudinal,
    /// Each week's clicks.
    WeeklyClicks,
    /// Each week's participation and initiation.
    WeeklyForum,
}

impl Part {
    fn is_weekly(self) -> bool {
        matches!(self, Self::WeeklyClicks | Self::WeeklyForum)
    }

    fn label(self) -> &'static str {
        ["network indices", "writing", "longitudinal indices", "weekly clicks", "weekly forum indices"]
            [self as usize]
    }
}

/// How well grades are predicted. Errors are on the scale of the capped grade, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Grades {
    /// What the grades were cut to, and divided by.
    pub cap: f64,
    /// Each cohort with at least thirty grades that vary.
    pub cohorts: Vec<GradeModel>,
    /// Each of those, predicted from the one before it.
    pub transfers: Vec<Transfer>,
}

/// The models of one cohort, on students whom they had not seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GradeModel {
    /// The cohort's name.
    pub cohort: String,
    /// The LSTM, at the size that each repeat's validation chose.
    pub lstm: Score,
    /// Ridge regression on the same numbers.
    pub ridge: Score,
    /// The training students' mean.
    pub mean: Score,
    /// Ridge's RMSE less the LSTM's, with an interval from resampling the students.
    pub lstm_gain: Option<Bootstrap>,
    /// Each size of network.
    pub sizes: Vec<SizeScore>,
    /// The LSTM without some kinds of feature, at the sizes that were chosen with all.
    pub ablations: Vec<(Vec<Part>, Score)>,
    /// Each student's predictions.
    pub predictions: Vec<GradePrediction>,
}

/// How one model did on the test students.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Over them all.
    pub pooled: Accuracy,
    /// In each repeat.
    pub repeats: Vec<Accuracy>,
}

/// One size of network, fitted without the validation students.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SizeScore {
    /// The number of LSTM cells.
    pub cells: usize,
    /// The number of hidden units.
    pub hidden: usize,
    /// Its mean RMSE on the validation students.
    pub validation_rmse: f64,
    /// The number of repeats in which that was the lowest.
    pub chosen: usize,
    /// How it did on the test students, which plays no part in the choice.
    pub test: Score,
}

/// What the models that had not seen a student predicted for them, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GradePrediction {
    /// Their name.
    pub student: String,
    /// The repeat that tested on them, from 1.
    pub repeat: usize,
    /// Their grade as it was given.
    pub grade: f64,
    /// That grade, capped and scaled.
    pub actual: f64,
    /// The LSTM's prediction.
    pub lstm: f64,
    /// Ridge's.
    pub ridge: f64,
}

/// Models that were fitted on all of one cohort, and tested on all of another.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Transfer {
    /// The cohort that they learnt from.
    pub from: String,
    /// The cohort that they were tested on.
    pub to: String,
    /// The LSTM, at the size that validation in the first cohort chose.
    pub lstm: Accuracy,
    /// Ridge regression.
    pub ridge: Accuracy,
    /// The first cohort's mean.
    pub mean: Accuracy,
}

impl Grades {
    /// Also returns the findings, which say why a cohort with grades has no model.
    pub(super) fn run(
        cohorts: &[Cohort],
        views: &[View<'_>],
        forums: &[Discussion],
        options: &Options<'_>,
        progress: Progress<'_>,
    ) -> Result<(Option<Self>, Vec<String>), Error> {
        let Some(model) = &options.model else { return Ok((None, Vec::new())) };
        let mut designs = Vec::new();
        for ((cohort, view), forum) in
            cohorts.iter().zip(views).zip(forums).filter(|((_, view), _)| view.has_roster())
        {
            designs.push(Design::of(cohort, view, forum, options.week.is_some())?);
        }
        designs.retain(|design| !design.grades.is_empty());
        let highest = designs.iter().flat_map(|design| &design.grades).copied().fold(0.0, f64::max);
        let cap = model.grade_cap.unwrap_or(if highest > 0.0 { highest } else { 1.0 });
        let varies = |grades: &[f64]| grades.iter().any(|grade| grade.min(cap) != grades[0].min(cap));
        let (designs, unfit): (Vec<_>, Vec<_>) =
            designs.into_iter().partition(|design| design.grades.len() >= FEWEST && varies(&design.grades));
        let excuses = unfit.iter().map(|design| {
            let why = match design.grades.len() {
                FEWEST.. => "they are all the same once capped".into(),
                few => format!("that needs {FEWEST} students with a grade, and it has {few}"),
            };
            format!("The grades of {} are not predicted: {why}.", design.cohort)
        });

        let trials = Trials::new(model, cap, options.seed, designs.len(), progress);
        let grades = Self {
            cap,
            cohorts: designs.iter().map(|design| trials.within(design)).collect::<Result<_, _>>()?,
            transfers: designs
                .windows(2)
                .map(|pair| trials.transfer(&pair[0], &pair[1]))
                .collect::<Result<_, _>>()?,
        };
        let findings = grades.findings().into_iter().chain(excuses).collect();
        Ok(((!designs.is_empty()).then_some(grades), findings))
    }
}
