//! Models as JSON, with a format version.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::{Error, Model};

const FORMAT: &str = "engagement-model";
/// It rises whenever a saved field changes, and [`load`] then migrates the older forms.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<M> {
    format: String,
    version: u32,
    model: M,
}

/// A model as JSON. Loading it gives exactly the same predictions.
///
/// # Errors
///
/// If JSON cannot hold the model, as with a map whose keys are not text. It can hold all those of this crate.
pub fn save(model: &impl Model) -> Result<String, Error> {
    let saved = Saved { format: FORMAT.to_owned(), version: VERSION, model };
    serde_json::to_string(&saved).map_err(|cause| Error::Saved(format!("the model cannot be saved: {cause}")))
}

/// Reads what [`save`] wrote.
///
/// # Errors
///
/// If the text is damaged, holds another type of model, or is from a newer version.
pub fn load<M: Model>(json: &str) -> Result<M, Error> {
    let refuse = |problem: String| Error::Saved(format!("{problem}; fit and save it again"));
    match serde_json::from_str::<Saved<IgnoredAny>>(json) {
        Ok(Saved { format, version: VERSION, .. }) if format == FORMAT => {
            let saved = serde_json::from_str::<Saved<M>>(json).map(|saved| saved.model);
            saved.map_err(|cause| refuse(format!("the model is damaged, or of another type ({cause})")))
        }
        Ok(Saved { format, version, .. }) if format == FORMAT => Err(Error::Saved(format!(
            "the model is in format {version}, but this version reads format {VERSION}; upgrade to the version that saved it"
        ))),
        Ok(_) => Err(refuse("this is not a saved model".into())),
        Err(cause) => Err(refuse(format!("this is not a whole saved model ({cause})"))),
    }
}
