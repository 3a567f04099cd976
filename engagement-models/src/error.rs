//! What can go wrong in fitting, predicting and loading.

use engagement_stats::{Cancelled, TableError};

/// Why a model could not be fitted, used or loaded. Each message gives the cause and the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is missing, infinite or too large to square.
    #[error("row {} of `{column}` is {found}; correct it, drop the row, or impute it with a `Pipeline`", row + 1)]
    Value {
        /// The row, counted from 0. The message counts from 1.
        row: usize,
        /// The column's name, or `target` or `weights`.
        column: String,
        /// What is there.
        found: String,
    },
    /// A column is absent, or not of the kind that is needed.
    #[error("the column `{name}` {problem}")]
    Column {
        /// Its name.
        name: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// A learner's setting is impossible.
    #[error("the setting `{name}` {problem}")]
    Setting {
        /// The field.
        name: &'static str,
        /// The cause and the remedy.
        problem: String,
    },
    /// The data as a whole do not allow the fit: too few rows, too many, or lengths that differ.
    #[error("{0}")]
    Data(String),
    /// A saved model cannot be loaded.
    #[error("{0}")]
    Saved(String),
    /// A table could not be built or read.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The progress callback asked for the work to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    /// A loaded model's parts do not fit together.
    pub(crate) fn damaged(cause: &str) -> Self {
        Self::Saved(format!("the saved model is damaged: {cause}; fit it again"))
    }

    /// Turns the row of an error about some picked `rows` into the row that it was picked from.
    pub(crate) fn renumber(mut self, rows: &[usize]) -> Self {
        if let Self::Value { row, .. } = &mut self {
            *row = rows.get(*row).copied().unwrap_or(*row);
        }
        self
    }
}

/// Passes if `holds`, or else blames the setting `name`. `problem` follows its name in the message.
pub(crate) fn require(holds: bool, name: &'static str, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting { name, problem: problem.to_owned() }) }
}

/// Larger values would overflow when their squares are summed and multiplied.
const LARGEST: f64 = 1e60;

/// Refuses the first value that is missing, infinite or absurdly large.
pub(crate) fn check_values(column: &str, values: &[f64]) -> Result<(), Error> {
    let is_usable = |value: &f64| value.abs() <= LARGEST;
    if values.iter().fold(true, |all, value| all & is_usable(value)) {
        return Ok(());
    }
    let row = values.iter().take_while(|value| is_usable(value)).count();
    let found = match values[row] {
        value if value.is_nan() => "missing (NaN)".into(),
        value if value.is_infinite() => "infinite".into(),
        value => format!("{value:e}, which is beyond the limit of {LARGEST:e}"),
    };
    Err(Error::Value { row, column: column.to_owned(), found })
}
