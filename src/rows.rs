//! Turns a list of results into a table, a column at a time.

use engagement_core::{Column, Factor, Table, TableError, Time};

/// A table in the making. The first error is kept in `table`.
pub(crate) struct Rows<T> {
    rows: Vec<T>,
    pub table: Result<Table, TableError>,
}

impl<T> Rows<T> {
    pub(crate) fn new(rows: impl IntoIterator<Item = T>) -> Self {
        Self { rows: rows.into_iter().collect(), table: Ok(Table::new()) }
    }

    /// Adds a column that was made elsewhere, unless making it failed.
    pub(crate) fn try_with<C: Into<Column>>(self, name: &str, column: Result<C, TableError>) -> Self {
        Self { table: self.table.and_then(|table| table.with(name, column?)), ..self }
    }

    pub(crate) fn with<C: Into<Column>>(self, name: &str, column: impl FnOnce(&[T]) -> C) -> Self {
        let column = column(&self.rows);
        self.try_with(name, Ok(column))
    }

    pub(crate) fn number(self, name: &str, value: impl Fn(&T) -> f64) -> Self {
        self.with(name, |rows| rows.iter().map(value).collect::<Vec<_>>())
    }

    pub(crate) fn optional<N: Into<f64>>(self, name: &str, value: impl Fn(&T) -> Option<N>) -> Self {
        self.number(name, |row| value(row).map_or(f64::NAN, Into::into))
    }

    pub(crate) fn time(self, name: &str, value: impl Fn(&T) -> Option<Time>) -> Self {
        self.with(name, |rows| Column::Time(rows.iter().map(|row| value(row).map(Time::seconds)).collect()))
    }

    pub(crate) fn text<S: AsRef<str>>(self, name: &str, value: impl Fn(&T) -> S) -> Self {
        let texts: Vec<S> = self.rows.iter().map(value).collect();
        self.with(name, |_| texts.iter().map(|text| Some(text.as_ref())).collect::<Factor>())
    }
}
