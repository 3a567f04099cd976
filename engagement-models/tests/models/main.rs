//! Each learner against outside references and closed forms. `fixtures/` has the references and their scripts.

#![expect(clippy::unwrap_used)]

mod classification_trees;
mod classifier_contract;
mod contract;
mod gam;
mod linear;
mod logistic;
mod lstm;
mod neighbours;
mod neural;
mod screen;
mod search;
mod svr;
mod trees;
mod validation;

use std::path::{Path, PathBuf};

use engagement_models::{Factor, Table};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Reads a CSV file. A column that is not all numbers is a factor, with its levels in order of appearance.
fn read_table(path: impl AsRef<Path>) -> Table {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let (names, rows) =
        (reader.headers().unwrap().clone(), reader.records().map(Result::unwrap).collect::<Vec<_>>());
    names.iter().enumerate().fold(Table::new(), |table, (column, name)| {
        match rows.iter().map(|row| row[column].parse()).collect::<Result<Vec<f64>, _>>() {
            Ok(numbers) => table.with(name, numbers).unwrap(),
            Err(_) => {
                table.with(name, rows.iter().map(|row| Some(&row[column])).collect::<Factor>()).unwrap()
            }
        }
    })
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {i} is {found}, not {expected}");
    }
}
