//! A table from a file, split into features and a target.

use std::path::Path;

use engagement_io::{Key, TableFile, read_table};
use engagement_models::{self as models, Column, Table};
use engagement_stats::nearest;

use crate::Error;
use crate::words::list;

/// A column of text with more levels than this, or with no level twice, names rows rather than describes them.
const MOST_LEVELS: usize = 100;

pub(crate) struct Training<'a> {
    pub input: Table,
    pub target: Column,
    /// The columns that look like names or ids.
    pub ignored: Vec<String>,
    path: &'a Path,
    target_name: &'a str,
    lines: Vec<u64>,
}

impl<'a> Training<'a> {
    pub(crate) fn read(path: &'a Path, target_name: &'a str, key: Option<&Key>) -> Result<Self, Error> {
        let TableFile { table, lines, .. } = read(path, &[target_name], key)?;
        let names = || table.columns().map(|(name, _)| name);
        let target = table.column(target_name).cloned().ok_or_else(|| {
            let remedy = match nearest(target_name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("there are {}", list(names())),
            };
            engagement_io::Error::invalid(
                path,
                format!("the target `{target_name}` is not a column; {remedy}"),
            )
        })?;
        let mut ignored = Vec::new();
        let input = table.retain(|name, _| name != target_name).retain(|name, column| {
            let Column::Factor(factor) = column else { return true };
            let names_rows = factor.levels().len() > MOST_LEVELS || factor.levels().len() == lines.len();
            ignored.extend(names_rows.then(|| name.to_owned()));
            !names_rows
        });
        Ok(Self { input, target, ignored, path, target_name, lines })
    }

    /// Gives a learner's error its file and line.
    pub(crate) fn locate(&self, error: models::Error) -> Error {
        match error {
            models::Error::Value { row, column, found } if column == "target" => {
                let problem = format!("`{}` is {found}; correct it, or remove the row", self.target_name);
                engagement_io::Error::invalid(self.path, problem).at(self.lines.get(row).copied()).into()
            }
            error => locate(error, self.path, &self.lines),
        }
    }
}

/// Reads a table, under pseudonyms if there is a key.
pub(crate) fn read(path: &Path, expected: &[&str], key: Option<&Key>) -> Result<TableFile, Error> {
    Ok(key.map_or_else(|| read_table(path, expected), |key| key.read_table(path, expected))?)
}

/// Gives an error about features its file and line.
pub(crate) fn locate(error: models::Error, path: &Path, lines: &[u64]) -> Error {
    let models::Error::Value { row, column, found } = &error else {
        return engagement_io::Error::invalid(path, error).into();
    };
    let or_impute = if found.starts_with("missing") { " (`fit --impute` fills such gaps)" } else { "" };
    let problem = format!("`{column}` is {found}; correct it, or remove the row{or_impute}");
    engagement_io::Error::invalid(path, problem).at(lines.get(*row).copied()).into()
}
