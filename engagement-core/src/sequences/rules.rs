//! What a teacher may say about sequences.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Bands, OptimalPath};
use crate::Error;
use crate::error::require;

/// What a teacher may say about sequences. The default infers everything.
///
/// An item is named as in the log, with or without its kind (`Quiz: Chapter 1` or `Chapter 1`) and in any letter
/// case, or by its module id, or as `Name (id)`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Items in the order in which the teacher means them to be opened. An item may come again later.
    pub optimal_path: Vec<String>,
    /// Items, or kinds of item such as `Forum`, to leave out. What is no course material always is.
    pub blocklist: Vec<String>,
    /// For an item or a kind, the minutes beyond which a duration is doubtful. The data do not refine these.
    pub thresholds: BTreeMap<String, f64>,
    /// How doubtful durations are replaced: by default, [`Imputation::Nearest`].
    pub imputation: Option<Imputation>,
    /// The grade at which each band but the lowest begins. The paper's are `[9, 12]`, out of 20.
    pub bands: Vec<f64>,
    /// What the catalogue's ids begin with. By default it is made of the course's name and start.
    pub code: Option<String>,
}

/// What takes the place of a doubtful duration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Imputation {
    /// The mean of the item's trusted durations.
    Mean,
    /// The mean for that item of the five students whose durations are most alike.
    #[default]
    Nearest,
}

impl Rules {
    /// Refuses rules that no log could satisfy.
    ///
    /// # Errors
    ///
    /// If the path has over [`OptimalPath::MAX`] steps, a threshold is not over 0 and at most a day, or the bands do
    /// not rise or are more than [`Bands::MAX`].
    pub fn check(&self) -> Result<(), Error> {
        let (steps, most) = (self.optimal_path.len(), OptimalPath::MAX);
        require(steps <= most, "optimal_path", || format!("has {steps} items, but the limit is {most}"))?;
        for (name, &minutes) in &self.thresholds {
            require(minutes > 0.0 && minutes <= 1440.0, "thresholds", || {
                format!("gives “{name}” {minutes} minutes, but they must be over 0 and at most 1440 (a day)")
            })?;
        }
        let rises = self.bands.iter().all(|cut| cut.is_finite()) && self.bands.is_sorted_by(|a, b| a < b);
        require(rises, "bands", || {
            "must be the rising grades at which a new band begins, such as [9, 12]".into()
        })?;
        require(self.bands.len() < Bands::MAX, "bands", || {
            format!("makes {} bands, but the limit is {}", self.bands.len() + 1, Bands::MAX)
        })
    }
}
