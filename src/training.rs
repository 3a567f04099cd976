//! A table from a file, split into features and a target.

use std::collections::HashSet;
use std::path::Path;

use engagement_io::{Key, TableFile, read_table};
use engagement_models::{self as models, Column, Table};
use engagement_stats::nearest;

use crate::Error;
use crate::words::list;

/// A column of text with more levels than this names rows rather than describes them.
const MOST_LEVELS: usize = 100;

pub(crate) struct Training {
    pub input: Table,
    /// It has no missing value.
    pub target: Column,
    /// The columns that look like names or ids.
    pub ignored: Vec<String>,
    pub lines: Vec<u64>,
}

impl Training {
    pub(crate) fn read(path: &Path, target_name: &str, key: Option<&Key>) -> Result<Self, Error> {
        let TableFile { table, lines, .. } = read(path, &[target_name], key)?;
        let invalid = |problem: String| engagement_io::Error::invalid(path, problem);
        let names = || table.columns().map(|(name, _)| name);
        let target = table.column(target_name).cloned().ok_or_else(|| {
            let remedy = match nearest(target_name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("there are {}", list(names())),
            };
            invalid(format!("the target `{target_name}` is not a column; {remedy}"))
        })?;
        let gap = match &target {
            Column::Numeric(values) => values.iter().position(|value| value.is_nan()),
            Column::Factor(factor) => factor.codes().iter().position(Option::is_none),
            _ => None,
        };
        if let Some(row) = gap {
            let problem = format!("`{target_name}` is missing; correct it, or remove the row");
            return Err(invalid(problem).at(lines[row]).into());
        }
        let mut ignored = Vec::new();
        let input = table.retain(|name, _| name != target_name).retain(|name, column| {
            let is_ignored = lines.len() > 1 && names_rows(name, column);
            ignored.extend(is_ignored.then(|| name.to_owned()));
            !is_ignored
        });
        if input.columns().len() == 0 {
            let aside = if ignored.is_empty() { "" } else { ", names and ids aside" };
            return Err(
                invalid(format!("has no column to predict `{target_name}` from{aside}; add some")).into()
            );
        }
        Ok(Self { input, target, ignored, lines })
    }
}

/// A model would learn the order of the file from such a column, which in a sorted file gives the target away.
fn names_rows(heading: &str, column: &Column) -> bool {
    match column {
        Column::Factor(factor) => {
            factor.levels().len() > MOST_LEVELS || factor.levels().len() == factor.codes().len()
        }
        Column::Numeric(values) => {
            let mut seen = HashSet::new();
            is_heading_of_ids(heading)
                && values.iter().all(|value| value.fract() == 0.0 && seen.insert(value.to_bits()))
        }
        _ => false,
    }
}

/// `id`, `Student ID`, `id_student`, `userid`, `student`; but not `paid`.
fn is_heading_of_ids(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    heading.split(|c: char| !c.is_alphanumeric()).any(|word| word == "id")
        || ["student", "studentid", "user", "userid"].contains(&heading.as_str())
}

/// Reads a table, under pseudonyms if there is a key.
pub(crate) fn read(path: &Path, expected: &[&str], key: Option<&Key>) -> Result<TableFile, Error> {
    Ok(key.map_or_else(|| read_table(path, expected), |key| key.read_table(path, expected))?)
}

/// Gives a learner's error its file and line, if the table is its cause.
pub(crate) fn locate(error: models::Error, path: &Path, lines: &[u64], can_impute: bool) -> Error {
    match error {
        models::Error::Value { row, column, found } => {
            let is_gap = can_impute && found.starts_with("missing");
            let or_impute = if is_gap { " (`fit --impute` fills such gaps)" } else { "" };
            let problem = format!("`{column}` is {found}; correct it, or remove the row{or_impute}");
            engagement_io::Error::invalid(path, problem).at(lines.get(row).copied()).into()
        }
        models::Error::Setting { .. } | models::Error::Saved(_) | models::Error::Cancelled(_) => error.into(),
        _ => engagement_io::Error::invalid(path, error).into(),
    }
}
