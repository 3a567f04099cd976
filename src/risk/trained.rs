//! A risk model, with the week and the label that it is for.

use std::path::{Path, PathBuf};

use engagement_core::View;
use engagement_models::Model;
use serde::{Deserialize, Serialize};

use super::{Label, RiskModel};
use crate::{Cohort, Error, output};

/// A [`RiskModel`] for one week. It holds no student's name or id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trained {
    week: u32,
    label: Label,
    students: usize,
    model: RiskModel,
    /// The files that must not be overwritten.
    #[serde(skip)]
    pub(super) inputs: Vec<PathBuf>,
}

impl Trained {
    /// Learns from past cohorts as they were when `week` ended. Without a `label`, it is the outcome if the rosters
    /// have one, and otherwise silence.
    ///
    /// # Errors
    ///
    /// If a log does not reach the week, a cohort has no labels or is given twice, or under 10 students are of either
    /// kind.
    pub fn train(cohorts: &[Cohort], week: u32, label: Option<Label>) -> Result<Self, Error> {
        Cohort::check_distinct(cohorts)?;
        let label = label.unwrap_or_else(|| Label::suiting(cohorts));
        let examples =
            cohorts.iter().map(|cohort| label.snapshot(cohort, week)).collect::<Result<Vec<_>, _>>()?;
        let students = examples.iter().flat_map(|(_, labels)| labels).flatten().count();
        let inputs = cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect();
        Ok(Self { week, label, students, model: RiskModel::train(&examples)?, inputs })
    }

    /// Loads what [`save`](Self::save) wrote.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, holds another kind of model, or is from a newer version.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let loaded = Self { inputs: vec![path.to_owned()], ..output::load_model(path)? };
        loaded.model.check().map_err(|error| engagement_io::Error::invalid(path, error))?;
        Ok(loaded)
    }

    /// Saves it as JSON, all or nothing.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn save(&self, path: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(output::stage_model(self, path, &self.inputs)?.commit()?)
    }

    /// What it predicts.
    pub fn label(&self) -> Label {
        self.label
    }

    /// The model itself.
    pub fn model(&self) -> &RiskModel {
        &self.model
    }

    /// Why its probabilities may be off for this cohort and week.
    pub(super) fn warnings(&self, view: &View<'_>, week: u32) -> Vec<String> {
        let trained = self.week;
        let other_week = format!(
            "The model was trained for week {trained}, not week {week}, so its probabilities may be off. Train one for week {week}."
        );
        (trained != week).then_some(other_week).into_iter().chain(self.model.warnings(view)).collect()
    }
}

impl std::fmt::Display for Trained {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let students = crate::words::count(self.students, "student");
        write!(
            f,
            "trained on {students} at week {}, for the risk of {} (label: {})",
            self.week,
            self.label.words(),
            self.label
        )
    }
}

impl Model for Trained {
    type Input = <RiskModel as Model>::Input;
    type Output = <RiskModel as Model>::Output;

    fn predict(&self, input: &Self::Input) -> Result<Vec<Self::Output>, engagement_models::Error> {
        self.model.predict(input)
    }

    fn converged(&self) -> bool {
        self.model.converged()
    }
}
