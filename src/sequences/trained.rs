//! A classifier of grade bands, with all that it needs to measure a new cohort.

use std::fmt;
use std::path::{Path, PathBuf};

use engagement_core::sequences::{Bands, Imputation, Rules, Yardstick};
use engagement_core::{Date, Table};
use engagement_models::{self as models, Model};
use serde::{Deserialize, Serialize};

use super::class::Class;
use super::compare::likeliest;
use super::design::Design;
use super::features::{Features, Timed, is_common};
use super::{Choice, ClassifierModel, Options, Prediction, panel};
use crate::words::{count, count_verb, list};
use crate::{Error, output};

/// A model of grade bands, which [`Sequences::score`](super::Sequences::score) applies to a new cohort.
///
/// It has the latest training cohort's path, thresholds, usual durations and blocklist, and knows items by their
/// names, so module ids may differ. It holds no student's name or id. It does hold items' titles, and unnamed rows
/// of durations and, if the classifier is nearest neighbours, of features and bands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trained {
    week: Option<u32>,
    /// The days of clicks that the latest cohort had.
    days: u32,
    students: usize,
    /// Each cohort's start and number of events, by which it is recognised if it is scored again.
    cohorts: Vec<(Date, usize)>,
    bands: Bands,
    scale: Option<f64>,
    largest_band: usize,
    blocklist: Vec<String>,
    imputation: Option<Imputation>,
    steps: usize,
    yardstick: Yardstick,
    items: Vec<Timed>,
    choice: Choice,
    classifier: ClassifierModel,
    /// The files that must not be overwritten.
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

fn fingerprint(class: &Class<'_>) -> (Date, usize) {
    (class.view.calendar().start(), class.cohort.course().log().len())
}

impl Trained {
    pub(super) fn fit(design: &Design<'_>, options: &Options, inputs: Vec<PathBuf>) -> Result<Self, Error> {
        let mut prepared = design.prepare(&[]);
        let data = design.data(&prepared, &(0..design.rows.len()).collect::<Vec<_>>())?;
        let (choice, classifier) = panel::fit_best(&data, options.seed)?;
        let graded = || design.rows.chunk_by(|a, b| a.cohort == b.cohort).map(|rows| rows[0].cohort);
        let latest =
            graded().max_by_key(|&cohort| design.classes[cohort].view.calendar().start()).unwrap_or(0);
        let (class, yardstick) = (&design.classes[latest], prepared.yardsticks.swap_remove(latest));
        Ok(Self {
            week: options.week,
            days: class.view.days(),
            students: design.rows.len(),
            cohorts: graded().map(|cohort| fingerprint(&design.classes[cohort])).collect(),
            bands: design.bands.clone(),
            scale: Bands::scale(&class.grades()),
            largest_band: design.largest_band(),
            blocklist: class.rules.blocklist.clone(),
            imputation: class.rules.imputation,
            steps: yardstick.path(&class.trails).len(),
            yardstick,
            items: prepared.items,
            choice,
            classifier,
            inputs,
        })
    }

    /// Loads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, or holds another kind of model.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Ok(Self { inputs: vec![path.to_owned()], ..output::load_model(path)? })
    }

    /// Saves it as JSON, all or nothing.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or is one that the model was learnt from.
    pub fn save(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(output::stage_model(self, path, &self.inputs)?.commit()?)
    }

    /// The week that it is for, unless it learnt from whole courses.
    pub fn week(&self) -> Option<u32> {
        self.week
    }

    /// The bands that it predicts.
    pub fn bands(&self) -> &Bands {
        &self.bands
    }

    /// Its classifier and settings.
    pub fn choice(&self) -> Choice {
        self.choice
    }

    pub(super) fn largest_band(&self) -> usize {
        self.largest_band
    }

    pub(super) fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// What holds for a cohort that does not say otherwise.
    pub(super) fn rules(&self) -> Rules {
        Rules { blocklist: self.blocklist.clone(), imputation: self.imputation, ..Rules::default() }
    }

    fn weeks(&self) -> u32 {
        self.days.div_ceil(7)
    }

    /// Lengths and times add up as a course goes on, so a shorter log would put everyone in the lowest band.
    fn check_span(&self, class: &Class<'_>) -> Result<(), Error> {
        let (days, name) = (class.view.days(), class.cohort.name());
        if days.abs_diff(self.days) <= self.days / 4 {
            return Ok(());
        }
        let remedy = if days > self.days {
            format!("score with `--week {}`, or train a model with `--week {}`", self.weeks(), days / 7)
        } else if days < 7 {
            "wait until the first week has ended".into()
        } else {
            format!("train a model with `--week {}`", days / 7)
        };
        Err(Error::TooLittle(format!(
            "the model learnt from {} of clicks, but {name} has {days}, so its bands would be wrong; {remedy}",
            count(self.days, "day")
        )))
    }

    /// Why its predictions may be off for this cohort, or an error if they would mean nothing.
    pub(super) fn warnings(&self, class: &Class<'_>) -> Result<Vec<String>, Error> {
        self.check_span(class)?;
        let Class { view, trails, .. } = class;
        let is_opened =
            |key| trails.find(key).is_some_and(|token| trails.catalogue()[token as usize].students > 0);
        let missing: Vec<_> =
            self.items.iter().filter(|item| !is_opened(&item.key)).map(|item| &item.name).collect();
        if missing.len() == self.items.len() && !missing.is_empty() {
            return Err(Error::TooLittle(format!(
                "{} has none of the model's items, such as “{}”; use a model of this course, whose items have the same names",
                class.cohort.name(),
                missing[0]
            )));
        }
        let new = trails.catalogue().iter().filter(|entry| {
            is_common(entry.students, view.students().len())
                && !self.yardstick.knows(&entry.key)
                && self.items.iter().all(|item| item.key != entry.key)
        });
        let new: Vec<_> = new.map(|entry| &entry.name).collect();
        let quoted = |names: &[&String]| list(names.iter().map(|name| format!("“{name}”")));
        let (grades, steps) = (class.grades(), self.yardstick.path(trails).len());

        let warnings = [
            (view.days().abs_diff(self.days) > self.days / 10).then(|| {
                format!(
                    "The model learnt from {} of clicks, but there are {} here, so its bands may be off.",
                    count(self.days, "day"),
                    view.days()
                )
            }),
            (!missing.is_empty()).then(|| {
                format!(
                    "Nobody here has opened {} of the model's {}, so every student seems to have skipped {}.",
                    missing.len(),
                    count(self.items.len(), "item"),
                    quoted(&missing)
                )
            }),
            (!new.is_empty()).then(|| {
                format!(
                    "{} new to the model, which ignores the time spent there: {}.",
                    count_verb(new.len(), "item", "is", "are"),
                    quoted(&new)
                )
            }),
            (steps != self.steps).then(|| {
                format!("The optimal path has {}, but the model's had {}, so distances differ in scale.", count(steps, "step"), self.steps)
            }),
            (!grades.is_empty() && Bands::scale(&grades) != self.scale).then(|| {
                "The grades seem to be on another scale than the model's, so its bands may not suit them.".into()
            }),
            (!class.rules.bands.is_empty() && class.rules.bands != self.bands.cuts)
                .then(|| format!("The model keeps the bands that it learnt: {}.", list(self.bands.names()))),
            self.cohorts.contains(&fingerprint(class)).then(|| {
                "The model seems to have learnt from this very cohort, so it will look far better here than on a new one.".into()
            }),
        ];
        Ok(warnings.into_iter().flatten().collect())
    }

    pub(super) fn score(&self, cohort: usize, class: &Class<'_>) -> Result<Vec<Prediction>, Error> {
        let mut features = Features::new(&self.items);
        let students: Vec<usize> = class.members.iter().map(|&(student, _)| student).collect();
        features.add(&self.yardstick, &class.trails, &students);
        let prediction = |(&(student, grade), scores): (&(usize, Option<f64>), Vec<f64>)| Prediction {
            student: class.view.students()[student].name.clone(),
            cohort,
            fold: None,
            actual: grade.map(|grade| self.bands.of(grade)),
            predicted: likeliest(&scores),
            scores,
        };
        Ok(class.members.iter().zip(self.predict(&features.table()?)?).map(prediction).collect())
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let students = count(self.students, "student");
        write!(f, "{}, trained on {students} up to week {}", self.choice(), self.weeks())
    }
}

impl Model for Trained {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, models::Error> {
        let (found, bands) = (self.classifier.predict(input)?, self.bands.cuts.len() + 1);
        if found.iter().any(|scores| scores.len() != bands) {
            let problem = "the saved model is damaged: its classifier does not match its bands; fit it again";
            return Err(models::Error::Saved(problem.into()));
        }
        Ok(found)
    }

    fn converged(&self) -> bool {
        true
    }
}
