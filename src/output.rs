//! What every study's output has in common.

use engagement_io::{Error, Output};
use engagement_report::Page;
use serde::Serialize;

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
