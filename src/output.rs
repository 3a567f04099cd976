//! What every study's output has in common.

use std::path::{Path, PathBuf};

use engagement_io::{Error, Output};
use engagement_models::Model;
use engagement_report::Page;
use serde::Serialize;

const LARGEST_MODEL: u64 = 4 << 30;

/// The footer of a page that names students.
pub(crate) const CAUTION: &str = "Clicks show use of the course site, not learning or effort: a student may work from downloads, books or a \
    friend's screen. Take these numbers as a reason to ask how someone is, never as a verdict. This page names students, so \
    share it with care.";

/// An empty page, which owns up to a course that is made up.
pub(crate) fn page(title: String, is_made_up: bool) -> Page {
    let notice =
        "This course is made up. It shows what the report looks like, and says nothing about real students.";
    is_made_up.then_some(notice).into_iter().fold(Page::new(title), Page::notice)
}

/// Writes `result.json` and `index.html`.
pub(crate) fn write_result(output: &mut Output, result: &impl Serialize, page: &Page) -> Result<(), Error> {
    output.file("result.json", |file| Ok(serde_json::to_writer(file, result)?))?;
    output.file("index.html", |file| file.write_all(page.to_html().as_bytes()))
}

/// Writes a model to a hidden file, which committing moves to `path`.
pub(crate) fn stage_model(
    model: &impl Model,
    path: &Path,
    inputs: &[PathBuf],
) -> Result<Output, crate::Error> {
    let json = engagement_models::save(model)?;
    let mut output =
        Output::create(path.parent().unwrap_or(Path::new(".")), inputs.iter().map(PathBuf::as_path))?;
    output.file(path.file_name().unwrap_or_default(), |file| file.write_all(json.as_bytes()))?;
    Ok(output)
}

pub(crate) fn load_model<M: Model>(path: &Path) -> Result<M, Error> {
    engagement_models::load(&engagement_io::read_text(path, LARGEST_MODEL)?)
        .map_err(|error| Error::invalid(path, error))
}
