//! Lays JSON records out as a table.

use std::io;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::value::Value;
use super::xapi;
use crate::read::limits::{MOST_COLUMNS, refuse, too_wide};
use crate::read::rows::{Row, Rows};

/// A record may leave out its empty members, so the columns are the keys in this many bytes of rows.
const SAMPLE: usize = 4 << 20;
/// Before 4.0, Moodle's log is lists of these with no header.
const MOODLE: [&str; 9] = [
    "Time",
    "User full name",
    "Affected user",
    "Event context",
    "Component",
    "Event name",
    "Description",
    "Origin",
    "IP address",
];

#[derive(Default)]
pub(super) struct Table {
    /// A member of a member is `outer.inner`.
    columns: IndexSet<String, RandomState>,
    is_xapi: bool,
    statements: xapi::Statements,
    /// The rows that wait for the header, and their size.
    held: Vec<Row>,
    held_bytes: usize,
    has_header: bool,
    row: Row,
    key: String,
}

impl Table {
    pub(super) fn add(&mut self, record: &Value<'_>, rows: &mut Rows) -> io::Result<()> {
        if self.held.is_empty() && !self.has_header {
            self.begin(record)?;
        }
        self.row.clear();
        match record {
            _ if self.is_xapi => {
                self.statements.cells(xapi::statement(record).unwrap_or(record), &mut self.row)?;
            }
            Value::List(cells) => cells.iter().try_for_each(|cell| self.row.push(cell.text().as_bytes()))?,
            _ => {
                let mut cells = vec![""; self.columns.len()];
                self.place(record, &mut cells, &mut 0)?;
                cells.iter().try_for_each(|cell| self.row.push(cell.as_bytes()))?;
            }
        }
        if self.has_header {
            return rows.write(&self.row);
        }
        self.held.push(self.row.clone());
        self.held_bytes += size_of::<Row>() + self.row.bytes();
        if self.held_bytes > SAMPLE { self.flush(rows) } else { Ok(()) }
    }

    fn begin(&mut self, first: &Value<'_>) -> io::Result<()> {
        self.is_xapi = xapi::statement(first).is_some();
        let has_time = |cells: &[Value<'_>]| cells[0].text().contains(':');
        match first {
            _ if self.is_xapi => self.columns.extend(xapi::HEADINGS.map(Into::into)),
            Value::List(cells) if cells.len() == MOODLE.len() && has_time(cells) => {
                self.columns.extend(MOODLE.map(Into::into));
            }
            Value::Object(members) if members.len() < 5 && members.iter().any(|(key, _)| key.is_empty()) => {
                return Err(refuse(
                    "has lost most of its columns, as Moodle's JSON does in a language without Latin letters; \
                     download it as CSV",
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// Puts an object's members into their columns. `next` is the column after the last that was filled.
    fn place<'a>(
        &mut self,
        object: &'a Value<'_>,
        cells: &mut Vec<&'a str>,
        next: &mut usize,
    ) -> io::Result<()> {
        let outer = self.key.len();
        for (key, value) in object.members() {
            self.key.push_str(key);
            if let Value::Object(_) = value {
                self.key.push('.');
                self.place(value, cells, next)?;
            } else if let Some(column) = self.column(*next)? {
                cells.resize(self.columns.len(), "");
                (cells[column], *next) = (value.text(), column + 1);
            }
            self.key.truncate(outer);
        }
        Ok(())
    }

    /// The column of `self.key`, which is most likely `expected`.
    fn column(&mut self, expected: usize) -> io::Result<Option<usize>> {
        match self.columns.get_index(expected) {
            Some(key) if *key == self.key => Ok(Some(expected)),
            // Nobody names a column by so long a key, and each would be kept.
            _ if self.has_header || self.key.len() > 200 => Ok(self.columns.get_index_of(&self.key)),
            _ if self.columns.len() > MOST_COLUMNS => Err(too_wide()),
            _ => Ok(Some(self.columns.insert_full(self.key.clone()).0)),
        }
    }

    /// Writes the header, and the rows that have waited for it.
    pub(super) fn flush(&mut self, rows: &mut Rows) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_header, true) && !self.columns.is_empty() {
            self.row.clear();
            self.columns.iter().try_for_each(|name| self.row.push(name.as_bytes()))?;
            rows.write(&self.row)?;
        }
        self.held
            .drain(..)
            .try_for_each(|mut row| row.pad(self.columns.len()).and_then(|()| rows.write(&row)))
    }
}
