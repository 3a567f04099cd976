//! Turns a list of results into a table, a column at a time.

use engagement_core::{Column, Date, Factor, Numbers, Table, TableError, Time};

/// A type whose values make a numeric column.
pub(crate) trait Number {
    const KIND: Numbers;

    fn value(self) -> f64;
}

macro_rules! numbers {
    ($kind:ident: $($type:ty),+ => $value:expr) => {$(
        impl Number for $type {
            const KIND: Numbers = Numbers::$kind;

            fn value(self) -> f64 {
                $value(self)
            }
        }
    )+};
}

numbers!(Real: f64 => f64::from);
numbers!(Whole: i32, u32, u64, usize => |whole| whole as f64);
numbers!(Flags: bool => f64::from);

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

    pub(crate) fn number<N: Number>(self, name: &str, value: impl Fn(&T) -> N) -> Self {
        self.optional(name, |row| Some(value(row)))
    }

    pub(crate) fn optional<N: Number>(self, name: &str, value: impl Fn(&T) -> Option<N>) -> Self {
        let rows = self.with(name, |rows| {
            rows.iter().map(|row| value(row).map_or(f64::NAN, N::value)).collect::<Vec<_>>()
        });
        Self { table: rows.table.map(|table| table.declare(name, N::KIND)), ..rows }
    }

    pub(crate) fn date(self, name: &str, value: impl Fn(&T) -> Option<Date>) -> Self {
        let day = |row| Some((Time::try_from(value(row)?).ok()?.seconds() / 86_400) as i32);
        let column = Column::Date(self.rows.iter().map(day).collect());
        self.try_with(name, Ok(column))
    }

    pub(crate) fn time(self, name: &str, value: impl Fn(&T) -> Option<Time>) -> Self {
        self.with(name, |rows| Column::Time(rows.iter().map(|row| value(row).map(Time::seconds)).collect()))
    }

    pub(crate) fn text<S: AsRef<str>>(self, name: &str, value: impl Fn(&T) -> S) -> Self {
        let texts: Vec<S> = self.rows.iter().map(value).collect();
        self.with(name, |_| texts.iter().map(|text| Some(text.as_ref())).collect::<Factor>())
    }
}
