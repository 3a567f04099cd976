//! Named columns of equal length.

use std::collections::{BTreeMap, HashMap};

/// Why a table could not be built or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The table already has a column of this name.
    #[error("there are two columns named `{0}`; rename one")]
    Duplicate(String),
    /// A new column is longer or shorter than the others.
    #[error("column `{name}` has {found} rows, but the table has {expected}")]
    Length {
        /// The new column.
        name: String,
        /// Its length.
        found: usize,
        /// The length of the others.
        expected: usize,
    },
    /// No numeric column has this name.
    #[error("there is no numeric column named `{0}`")]
    NotNumeric(String),
    /// A factor's code points past its levels.
    #[error("the factor code {0} has no level")]
    Code(u32),
}

/// Text with few distinct values, each stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Factor {
    levels: Vec<String>,
    codes: Vec<Option<u32>>,
}

impl Factor {
    /// A factor whose row `i` is `levels[codes[i]]`, or missing where the code is `None`.
    ///
    /// # Errors
    ///
    /// If a code is past the last level.
    pub fn new(levels: Vec<String>, codes: Vec<Option<u32>>) -> Result<Self, TableError> {
        match codes.iter().flatten().find(|&&code| code as usize >= levels.len()) {
            Some(&code) => Err(TableError::Code(code)),
            None => Ok(Self { levels, codes }),
        }
    }

    /// The values that a row can take.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's index into [`levels`](Self::levels).
    pub fn codes(&self) -> &[Option<u32>] {
        &self.codes
    }
}

/// Levels are in order of first appearance.
impl<'a> FromIterator<Option<&'a str>> for Factor {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(labels: I) -> Self {
        let (mut levels, mut known) = (Vec::new(), HashMap::new());
        let mut code = |label: &'a str| {
            *known.entry(label).or_insert_with(|| {
                levels.push(label.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = labels.into_iter().map(|label| label.map(&mut code)).collect();
        Self { levels, codes }
    }
}

/// One column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Numbers, with `NaN` for a missing one.
    Numeric(Vec<f64>),
    /// Text.
    Factor(Factor),
    /// Calendar days, counted from 1970-01-01.
    Date(Vec<Option<i32>>),
    /// Wall-clock times, in seconds from 1970-01-01T00:00:00.
    Time(Vec<Option<i64>>),
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Factor(factor) => factor.codes.len(),
            Self::Date(days) => days.len(),
            Self::Time(seconds) => seconds.len(),
        }
    }

    /// The given rows, in the given order. A factor keeps all its levels.
    fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        match self {
            Self::Numeric(values) => Self::Numeric(pick(values, rows)),
            Self::Factor(Factor { levels, codes }) => {
                Factor { levels: levels.clone(), codes: pick(codes, rows) }.into()
            }
            Self::Date(days) => Self::Date(pick(days, rows)),
            Self::Time(seconds) => Self::Time(pick(seconds, rows)),
        }
    }
}

impl From<Vec<f64>> for Column {
    fn from(values: Vec<f64>) -> Self {
        Self::Numeric(values)
    }
}

impl From<Factor> for Column {
    fn from(factor: Factor) -> Self {
        Self::Factor(factor)
    }
}

/// What a numeric column holds, for the files that tell these apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numbers {
    /// Any numbers.
    #[default]
    Real,
    /// Whole numbers, such as counts.
    Whole,
    /// 0 for no and 1 for yes.
    Flags,
}

/// Named columns of equal length, any of which may have missing values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<(String, Column)>,
    rows: usize,
    declared: BTreeMap<String, Numbers>,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table with no columns yet, which has this many rows until it gets one.
    pub fn with_rows(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    /// Adds a column on the right.
    ///
    /// # Errors
    ///
    /// If its name is taken, or its length is not that of the others.
    pub fn with(mut self, name: impl Into<String>, column: impl Into<Column>) -> Result<Self, TableError> {
        let (name, column) = (name.into(), column.into());
        if self.column(&name).is_some() {
            return Err(TableError::Duplicate(name));
        }
        if !self.columns.is_empty() && column.len() != self.rows() {
            return Err(TableError::Length { name, found: column.len(), expected: self.rows() });
        }
        self.rows = column.len();
        self.columns.push((name, column));
        Ok(self)
    }

    /// Says what the numeric column of this name holds.
    pub fn declare(mut self, name: impl Into<String>, numbers: Numbers) -> Self {
        self.declared.insert(name.into(), numbers);
        self
    }

    /// What a numeric column was [declared](Self::declare) to hold, or else any numbers.
    pub fn numbers(&self, name: &str) -> Numbers {
        self.declared.get(name).copied().unwrap_or_default()
    }

    /// The given rows, in the given order. Factors keep all their levels.
    ///
    /// # Panics
    ///
    /// If a row is past the end.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|(name, column)| (name.clone(), column.select(rows))).collect(),
            rows: rows.len(),
            declared: self.declared.clone(),
        }
    }

    /// Keeps the columns that `keep` accepts, and the number of rows even if it accepts none.
    pub fn retain(mut self, mut keep: impl FnMut(&str, &Column) -> bool) -> Self {
        self.columns.retain(|(name, column)| keep(name, column));
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns and their names, from left to right.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> {
        self.columns.iter().map(|(name, column)| (name.as_str(), column))
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns().find_map(|(found, column)| (found == name).then_some(column))
    }

    /// The numbers in the column of this name.
    ///
    /// # Errors
    ///
    /// If there is no such column, or it is not numeric.
    pub fn numeric(&self, name: &str) -> Result<&[f64], TableError> {
        match self.column(name) {
            Some(Column::Numeric(values)) => Ok(values),
            _ => Err(TableError::NotNumeric(name.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_ragged_and_repeated_columns() {
        let table = Table::new().with("a", vec![1.0]).unwrap();
        assert_eq!(table.clone().with("a", vec![2.0]), Err(TableError::Duplicate("a".into())));
        assert!(matches!(table.with("b", vec![]), Err(TableError::Length { found: 0, expected: 1, .. })));
    }

    #[test]
    fn factors_store_each_label_once() {
        let factor: Factor = [Some("b"), None, Some("a"), Some("b")].into_iter().collect();
        assert_eq!(factor.levels(), ["b", "a"]);
        assert_eq!(factor.codes(), [Some(0), None, Some(1), Some(0)]);
        assert_eq!(Factor::new(vec![], vec![Some(0)]), Err(TableError::Code(0)));
    }
}
