//! Rows that are measured again each week.

use std::collections::HashMap;

use engagement_stats::{Column, Factor, Table};

use crate::{Error, Rows};

const MOST_WEEKS: usize = 1_000;

/// The input of an [`Lstm`](crate::Lstm): each row's global features, and its features in each week.
///
/// A week stands for any step in time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequences {
    global: Table,
    /// Every row's first week, then every row's second, and so on. Whatever is learnt from a column of it is thus
    /// the same for all weeks.
    stacked: Table,
    weeks: usize,
}

impl Sequences {
    /// Joins the global features to a table for each week, earliest first. All have the same rows in the same order.
    /// There may be no weeks, and for no global features give [`Table::with_rows`].
    ///
    /// # Errors
    ///
    /// If the numbers of rows differ, the weeks differ in their columns' names or kinds, a weekly column holds dates,
    /// or there are over 1,000 weeks.
    pub fn new(global: Table, weeks: Vec<Table>) -> Result<Self, Error> {
        let (rows, count) = (global.rows(), weeks.len());
        if count > MOST_WEEKS {
            let problem = format!("there are {count} weeks, but the limit is {MOST_WEEKS}; merge some");
            return Err(Error::Data(problem));
        }
        if let Some((week, table)) = (1..).zip(&weeks).find(|(_, table)| table.rows() != rows) {
            return Err(Error::Data(format!(
                "week {week} has {} rows but the global table has {rows}; give every table the same rows",
                table.rows()
            )));
        }
        let by_name: Vec<HashMap<_, _>> = weeks.iter().map(|week| week.columns().collect()).collect();
        let mut stacked = Table::with_rows(rows * count);
        // If any week lacks a column, then some week lacks one of the widest's.
        let widest = weeks.iter().rev().max_by_key(|week| week.columns().len());
        for (name, first) in widest.iter().flat_map(|week| week.columns()) {
            stacked = stacked.with(name, stack(name, first, &by_name)?)?;
        }
        Ok(Self { global, stacked, weeks: count })
    }

    /// The global features.
    pub fn global(&self) -> &Table {
        &self.global
    }

    /// The number of weeks.
    pub fn weeks(&self) -> usize {
        self.weeks
    }

    pub(crate) fn stacked(&self) -> &Table {
        &self.stacked
    }

    /// Gives an error about the stacked weeks its row and its week.
    pub(crate) fn locate(&self, error: Error) -> Error {
        match error {
            Error::Value { row, column, found } => {
                let (week, row) = (row / self.rows() + 1, row % self.rows());
                Error::Value { row, column, found: format!("{found} in week {week}") }
            }
            Error::Column { name, problem } => {
                Error::Column { name, problem: format!("of the weekly tables {problem}") }
            }
            other => other,
        }
    }
}

/// The column `name` of every week, end to end. Each must be of the kind of `model`.
fn stack(name: &str, model: &Column, weeks: &[HashMap<&str, &Column>]) -> Result<Column, Error> {
    let (mut numbers, mut levels) = (Vec::new(), Vec::new());
    for (week, columns) in (1..).zip(weeks) {
        let refuse = |fault: &str, remedy: &str| {
            Err(Error::Column { name: name.to_owned(), problem: format!("{fault} week {week}; {remedy}") })
        };
        match (columns.get(name), model) {
            (Some(Column::Numeric(values)), Column::Numeric(_)) => numbers.extend(values),
            (Some(Column::Factor(factor)), Column::Factor(_)) => {
                let level = |code: &Option<u32>| code.map(|code| factor.levels()[code as usize].as_str());
                levels.extend(factor.codes().iter().map(level));
            }
            (Some(Column::Numeric(_) | Column::Factor(_)), _) => {
                return refuse(
                    "is of another kind in",
                    "give it numbers in every week, or levels in every week",
                );
            }
            (Some(_), _) => return refuse("holds dates in", "turn them into numbers, or leave it out"),
            (None, _) => return refuse("is missing from", "give every week the same columns"),
        }
    }
    Ok(if levels.is_empty() {
        Column::Numeric(numbers)
    } else {
        levels.into_iter().collect::<Factor>().into()
    })
}

impl Rows for Sequences {
    fn rows(&self) -> usize {
        self.global.rows()
    }

    fn select(&self, rows: &[usize]) -> Self {
        let in_week = |week: usize| rows.iter().map(move |row| week * self.rows() + row);
        let stacked = self.stacked.select(&(0..self.weeks).flat_map(in_week).collect::<Vec<_>>());
        Self { global: self.global.select(rows), stacked, weeks: self.weeks }
    }
}

/// An input that is made of named columns: a [`Table`] or [`Sequences`]. A [`Search`](crate::Search) and a
/// [`Screen`](crate::Screen) take either. It cannot be implemented outside this crate.
pub trait Features: Rows + Sync + sealed::Tables {}

impl Features for Table {}
impl Features for Sequences {}

mod sealed {
    use super::{Error, Sequences, Table};

    pub trait Tables: Sized {
        /// Each holds the input's rows, once or many times over.
        fn tables(&self) -> Vec<&Table>;
        /// The same with each table changed, in the order of [`Self::tables`].
        fn map_tables(&self, change: impl FnMut(&Table) -> Result<Table, Error>) -> Result<Self, Error>;
    }

    impl Tables for Table {
        fn tables(&self) -> Vec<&Table> {
            vec![self]
        }

        fn map_tables(&self, mut change: impl FnMut(&Table) -> Result<Table, Error>) -> Result<Self, Error> {
            change(self)
        }
    }

    impl Tables for Sequences {
        fn tables(&self) -> Vec<&Table> {
            vec![&self.global, &self.stacked]
        }

        fn map_tables(&self, mut change: impl FnMut(&Table) -> Result<Table, Error>) -> Result<Self, Error> {
            let global = change(&self.global)?;
            let stacked = change(&self.stacked).map_err(|error| self.locate(error))?;
            Ok(Self { global, stacked, weeks: self.weeks })
        }
    }
}
