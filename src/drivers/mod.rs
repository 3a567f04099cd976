//! Which weeks and resources go with engagement, or with grades.
//!
//! Nine regression models predict the target from each student's weekly clicks, and are compared by nested
//! cross-validation. The reduced GAM and the random forest are then fitted on everyone, and read for what matters.
//!
//! ```
//! use engagement::core::{Progress, simulate::Simulation};
//! use engagement::drivers::{Drivers, Options, Target};
//! use engagement::Cohort;
//!
//! // A made-up course in which week 2 decides the grade.
//! let simulation = Simulation { students: 80, weeks: 3, chapters: 3, breaks: vec![], grade_weeks: vec![2], ..Simulation::default() };
//! let cohorts = [Cohort::from(simulation.run()?.remove(0))];
//! let options = Options { target: Target::Grade, folds: 3, ..Options::default() };
//! assert_eq!(Drivers::run(&cohorts, &options, Progress::NONE)?.weeks[0].week, 2);
//! # Ok::<(), engagement::Error>(())
//! ```

mod compare;
mod design;
mod explain;
mod findings;
mod page;

pub use compare::{ModelResult, Prediction};
pub use explain::{Contrast, Group, PredictorResult, WeekResult};

use std::path::{Path, PathBuf};

use engagement_core::{Progress, Table};
use engagement_io::{Folder, Output};
use engagement_models::{Accuracy, Pipeline, Regression};
use serde::Serialize;

use crate::rows::Rows;
use crate::{Cohort, Error};
use design::Design;

/// What the models predict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The IDF score of the whole course. It is made from the same clicks as the predictors.
    #[default]
    Idf,
    /// The roster's grade.
    Grade,
}

/// How to run the study.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Options {
    /// What to predict.
    pub target: Target,
    /// Uses only the clicks up to the end of this week, and the students who were enrolled then.
    pub week: Option<u32>,
    /// The number of outer folds.
    pub folds: usize,
    /// The seed of folds and forests.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { target: Target::Idf, week: None, folds: 10, seed: 1 }
    }
}

/// The result of the study: the source of `result.json` and of the [page](Self::page).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drivers {
    /// The cohorts' names.
    pub cohorts: Vec<String>,
    /// Whether any came from the simulator.
    pub is_made_up: bool,
    /// How the study was run.
    pub options: Options,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// The nine models' accuracy on students whom they had not seen.
    pub models: Vec<ModelResult>,
    /// The same for predicting the training students' mean.
    pub baseline: Accuracy,
    /// The weeks, from the most important to the least.
    pub weeks: Vec<WeekResult>,
    /// Each resource in each week.
    pub predictors: Vec<PredictorResult>,
    /// The power of the target's Box-Cox transformation, on whose scale effects are given.
    pub box_cox_power: Option<f64>,
    /// Whether the two models that are explained converged.
    pub converged: bool,
    /// Whether `groups` are ways of delivery. If some cohort names none, they are the cohorts.
    pub has_delivery: bool,
    /// Whether the cohorts have the same chapters, without which their IDF scores cannot be compared.
    pub has_same_chapters: bool,
    /// Each way of delivery, the baseline first.
    pub groups: Vec<Group>,
    /// Each other group against the baseline, for students with the same clicks.
    pub contrasts: Vec<Contrast>,
    /// Each student's out-of-fold predictions.
    pub predictions: Vec<Prediction>,
    /// The predictors, for the figures.
    #[serde(skip)]
    table: Table,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

/// The paper's preprocessing, which each fold learns for itself.
fn prepared<L>(learner: L) -> Pipeline<L> {
    Pipeline { min_nonzero: 0.01, box_cox: true, ..Pipeline::new(learner) }
}

impl Drivers {
    /// Runs the study on one cohort or several.
    ///
    /// # Errors
    ///
    /// If there are under twenty students with the target, the target does not vary, a log does not reach the
    /// week, a cohort is given twice, the cohorts cannot be scored on one scale, or `progress` cancels.
    pub fn run(cohorts: &[Cohort], options: &Options, progress: Progress<'_>) -> Result<Self, Error> {
        let design = Design::new(cohorts, options)?;
        let everyone: Vec<usize> = (0..design.rows.len()).collect();
        let data = design.data(&everyone)?;
        if data.target().iter().all(|&value| value == data.target()[0]) {
            let problem = "every student has the same target, so there is nothing to explain; check the grades, or the chapters";
            return Err(Error::TooLittle(problem.into()));
        }
        let (models, baseline, predictions) = compare::run(&design, options, progress)?;
        let explained = explain::run(&design, &data, options.seed)?;
        let idf = if options.target == Target::Idf { data.target() } else { &design.idf(&everyone)? };
        let mut study = Self {
            cohorts: cohorts.iter().map(|cohort| cohort.name().to_owned()).collect(),
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            options: options.clone(),
            findings: Vec::new(),
            models,
            baseline,
            weeks: explained.weeks,
            predictors: explained.predictors,
            box_cox_power: explained.box_cox_power,
            converged: explained.converged,
            has_delivery: design.has_delivery,
            has_same_chapters: design.has_same_chapters,
            groups: explain::groups(&design, idf),
            contrasts: explained.contrasts,
            predictions,
            table: design.table,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        };
        study.findings = findings::of(&study);
        Ok(study)
    }

    /// The predictors: a row for each of [`predictions`](Self::predictions).
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Writes `models.csv`, `predictors.csv`, `predictions.csv`, `result.json` and `index.html` into `folder`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let folds = self
            .models
            .iter()
            .flat_map(|model| (1_u32..).zip(&model.folds).map(|(fold, found)| (model.model, fold, found)));
        let models = Rows::new(folds)
            .text("model", |row| row.0)
            .number("fold", |row| row.1)
            .number("rmse", |row| row.2.rmse)
            .number("r2", |row| row.2.r2)
            .table?;
        let predictors = Rows::new(&self.predictors)
            .text("resource", |row| &row.resource)
            .number("week", |row| row.week)
            .optional("importance", |row| row.importance)
            .optional("p_value", |row| row.p_value)
            .optional("edf", |row| row.edf)
            .table?;
        let mut predictions = Rows::new(&self.predictions)
            .text("student", |row| &row.student)
            .text("cohort", |row| &self.cohorts[row.cohort])
            .number("fold", |row| row.fold)
            .number("actual", |row| row.actual);
        for (model, name) in Regression::NAMES.into_iter().enumerate() {
            predictions = predictions.number(name, |row| row.predicted[model]);
        }

        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.table("models.csv", &models)?;
        output.table("predictors.csv", &predictors)?;
        output.table("predictions.csv", &predictions.table?)?;
        crate::output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }

    fn best(&self) -> Option<&ModelResult> {
        self.models.iter().min_by(|a, b| a.pooled.rmse.total_cmp(&b.pooled.rmse))
    }
}
