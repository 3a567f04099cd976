//! The order in which students open things, the time they spend, and what both say of their grades.
//!
//! [`Paths`] describes one cohort. [`Sequences`] is Cunha and Figueira's whole study: a tree, a forest and nearest
//! neighbours predict grade bands, and are tested on students from whom nothing was learnt.
//!
//! ```
//! use engagement::core::{Progress, simulate::Simulation};
//! use engagement::sequences::{Options, Sequences};
//! use engagement::Cohort;
//!
//! let simulation = Simulation { students: 30, cohorts: 2, weeks: 3, chapters: 2, breaks: vec![], ..Simulation::default() };
//! let cohorts: Vec<Cohort> = simulation.run()?.into_iter().map(Cohort::from).collect();
//! let options = Options { week: Some(2), ..Options::default() };
//!
//! let last_year = Sequences::run(&cohorts[..1], &options, Progress::NONE)?;
//! let this_year = Sequences::score(&cohorts[1..], last_year.trained()?, &options)?;
//! assert!(!this_year.predictions.is_empty());
//! # Ok::<(), engagement::Error>(())
//! ```

mod class;
mod classifier;
mod compare;
mod design;
mod features;
mod findings;
mod grove;
mod page;
mod panel;
mod paths;
mod paths_page;
mod trained;
mod write;

pub use classifier::{Choice, Classifier, ClassifierModel};
pub use compare::{BandScore, Comparison, Method, Performance, Prediction};
pub use paths::{ActivityTime, Paths, StudentPath, TimeSpent};
pub use trained::Trained;

use std::path::{Path, PathBuf};

use engagement_core::Progress;
use engagement_core::sequences::{Bands, Rules};
use serde::Serialize;

use crate::{Cohort, Error};
use class::Class;
use design::Design;

/// How to run the study.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Options {
    /// Uses only the clicks up to the end of this week, and predicts for the students who were enrolled then.
    pub week: Option<u32>,
    /// Whatever is given here takes the place of that rule in every cohort's settings.
    pub rules: Rules,
    /// The seed of folds, resampling and forests.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { week: None, rules: Rules::default(), seed: 1 }
    }
}

/// The result of the study: the source of `result.json` and of the [page](Self::page).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sequences {
    /// The cohorts' names.
    pub cohorts: Vec<String>,
    /// Whether any came from the simulator.
    pub is_made_up: bool,
    /// How the study was run.
    pub options: Options,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Names that match nothing, and reasons to doubt a saved model.
    pub warnings: Vec<String>,
    /// Each cohort's sequences and times, as learnt from all of its students.
    pub paths: Vec<Paths>,
    /// The grade bands, if there is a model.
    pub bands: Option<Bands>,
    /// How well the bands were predicted, if there are grades to tell by.
    pub comparison: Option<Comparison>,
    /// Why there is no model, and what it would need.
    pub without_model: Option<String>,
    /// The classifier that was chosen on all the training students.
    pub choice: Option<Choice>,
    /// Whether the predictions are those of a saved model, rather than out of fold.
    pub is_scored: bool,
    /// Each student's predicted band.
    pub predictions: Vec<Prediction>,
    #[serde(skip)]
    trained: Option<Trained>,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

impl Sequences {
    /// Runs the study on one cohort or several. With too few grades, it only describes, and says so in
    /// [`without_model`](Self::without_model).
    ///
    /// Each of five folds learns the inferred paths, the thresholds and the imputation from its training students,
    /// and picks each classifier's settings by three inner folds.
    ///
    /// # Errors
    ///
    /// Those of [`Paths::of`], or if a log does not reach the week, or `progress` cancels.
    pub fn run(cohorts: &[Cohort], options: &Options, progress: Progress<'_>) -> Result<Self, Error> {
        let classes = Class::of_each(cohorts, options, &Rules::default())?;
        let mut study = Self::describe(&classes, options);
        match Design::new(&classes) {
            Ok(design) => {
                let (comparison, predictions) = compare::nested(&design, options.seed, progress)?;
                progress.report("Fitting the final model", 0, 1)?;
                let trained = Trained::fit(&design, options, study.inputs.clone())?;
                (study.comparison, study.predictions) = (Some(comparison), predictions);
                study.adopt(trained);
            }
            Err(need) => study.without_model = Some(need),
        }
        study.findings = findings::of(&study);
        Ok(study)
    }

    /// Describes new cohorts, and predicts their students' bands with a saved model. If they have grades, it also
    /// says how well that went.
    ///
    /// Without a week in `options` it uses the model's, if the logs reach it. The bands are always the model's.
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run), or if a cohort has none of the model's items, or its days of clicks differ
    /// from the model's by more than a quarter.
    pub fn score(cohorts: &[Cohort], model: &Trained, options: &Options) -> Result<Self, Error> {
        let is_reached = |&week: &u32| cohorts.iter().all(|cohort| cohort.course().view().weeks() >= week);
        let options = Options { week: options.week.or(model.week().filter(is_reached)), ..options.clone() };
        let classes = Class::of_each(cohorts, &options, &model.rules())?;
        let mut study = Self { is_scored: true, ..Self::describe(&classes, &options) };
        for (cohort, class) in classes.iter().enumerate() {
            study.warnings.extend(model.warnings(class)?.iter().map(|text| named(&classes, class, text)));
            study.predictions.extend(model.score(cohort, class)?);
        }
        study.comparison = compare::scored(&study.predictions, model, options.seed);
        study.inputs.extend_from_slice(model.inputs());
        study.adopt(model.clone());
        study.findings = findings::of(&study);
        Ok(study)
    }

    fn describe(classes: &[Class<'_>], options: &Options) -> Self {
        let cohorts = || classes.iter().map(|class| class.cohort);
        let paths: Vec<Paths> =
            classes.iter().map(|class| Paths::new(&class.view, &class.trails, &class.rules)).collect();
        let warnings = classes
            .iter()
            .zip(&paths)
            .flat_map(|(class, paths)| paths.warnings.iter().map(|warning| named(classes, class, warning)));
        Self {
            cohorts: cohorts().map(|cohort| cohort.name().to_owned()).collect(),
            is_made_up: cohorts().any(Cohort::is_made_up),
            options: options.clone(),
            findings: Vec::new(),
            warnings: warnings.collect(),
            paths,
            bands: None,
            comparison: None,
            without_model: None,
            choice: None,
            is_scored: false,
            predictions: Vec::new(),
            trained: None,
            inputs: cohorts().flat_map(Cohort::files).map(Path::to_owned).collect(),
        }
    }

    fn adopt(&mut self, trained: Trained) {
        (self.bands, self.choice) = (Some(trained.bands().clone()), Some(trained.choice()));
        self.trained = Some(trained);
    }

    /// The model that was fitted on all the graded students, for scoring a new cohort.
    ///
    /// # Errors
    ///
    /// If there is none, with the reason.
    pub fn trained(&self) -> Result<&Trained, Error> {
        let need = self.without_model.as_deref().unwrap_or_default();
        self.trained.as_ref().ok_or_else(|| Error::TooLittle(format!("there is no model to save. {need}")))
    }

    /// The [`findings`](Self::findings) about grade bands, without those of each cohort's [`Paths`].
    pub fn model_findings(&self) -> Vec<String> {
        findings::of_model(self)
    }

    fn band_names(&self) -> Vec<String> {
        self.bands.iter().flat_map(Bands::names).collect()
    }
}

/// A sentence about one cohort, with its name if there are several.
fn named(classes: &[Class<'_>], class: &Class<'_>, text: &str) -> String {
    if classes.len() > 1 { format!("{}: {text}", class.cohort.name()) } else { text.to_owned() }
}
