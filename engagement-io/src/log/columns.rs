//! Which column of a log holds what.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::read::Header;

/// What a column of a log holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    /// When it happened.
    Time,
    /// Who did it.
    Student,
    /// What they did it to.
    Item,
    /// The kind of item.
    Component,
    /// What they did.
    Action,
    /// How many clicks the row stands for.
    Count,
    /// The course.
    Course,
    /// Moodle's "Affected user".
    Affected,
    /// Moodle's "Description", which holds the ids.
    Description,
    /// Moodle's "Origin".
    Origin,
}

/// The kinds of log that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Moodle's log report, in English.
    Moodle,
    /// Any table with a student and a time.
    Table,
}

/// The headings of each format. Another language is another row.
const HEADINGS: [(Format, &[(Field, &str)]); 2] = [
    (
        Format::Table,
        &[
            (Field::Time, "time"),
            (Field::Student, "student"),
            (Field::Item, "item"),
            (Field::Component, "component"),
            (Field::Action, "action"),
            (Field::Count, "count"),
            (Field::Course, "course"),
        ],
    ),
    (
        Format::Moodle,
        &[
            (Field::Time, "Time"),
            (Field::Student, "User full name"),
            (Field::Affected, "Affected user"),
            (Field::Item, "Event context"),
            (Field::Component, "Component"),
            (Field::Action, "Event name"),
            (Field::Description, "Description"),
            (Field::Origin, "Origin"),
        ],
    ),
];

#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub format: Format,
    pub found: BTreeMap<Field, usize>,
}

impl Columns {
    /// The columns of the format that fits best, with those that the user has named.
    pub(super) fn find(header: &Header, named: &BTreeMap<Field, String>) -> Self {
        let own = |headings: &[(Field, &str)]| -> BTreeMap<Field, usize> {
            headings.iter().filter_map(|&(field, name)| Some((field, header.find(&[name])?))).collect()
        };
        let mut columns = Self { format: Format::Table, found: own(HEADINGS[0].1) };
        for (format, headings) in &HEADINGS[1..] {
            // "Description" and "Origin" are common words, and make no table a Moodle log.
            let found = own(headings);
            if [Field::Student, Field::Item, Field::Action].iter().any(|field| found.contains_key(field)) {
                columns.format = *format;
                columns.found.extend(found);
            }
        }
        for (&field, name) in named {
            columns.found.remove(&field);
            columns.found.extend(header.find(&[name]).map(|column| (field, column)));
        }
        columns
    }

    pub(super) fn get(&self, field: Field) -> Option<usize> {
        self.found.get(&field).copied()
    }

    pub(super) fn check(
        &self,
        header: &Header,
        named: &BTreeMap<Field, String>,
        path: &Path,
    ) -> Result<(), Error> {
        if let Some((_, name)) = named.iter().find(|(field, _)| self.get(**field).is_none()) {
            return Err(header.lacks(name, "correct the name under `[columns]` in the course file", path));
        }
        let remedy = "a log is Moodle's CSV download in English, or a table with the columns `student` and `time` \
                      (a `[columns]` table in a course file maps other names to these)";
        if self.get(Field::Time).is_none() {
            return Err(header.lacks("time", remedy, path));
        }
        if self.get(Field::Student).or(self.get(Field::Description)).is_none() {
            return Err(header.lacks(
                if self.format == Format::Moodle { "User full name" } else { "student" },
                remedy,
                path,
            ));
        }
        if self.format == Format::Moodle
            && self.get(Field::Item).is_none()
            && header.find(&["Information"]).is_some()
        {
            let problem =
                "is a log from before Moodle 2.7; name its `item` column under `[columns]` in a course file";
            return Err(Error::invalid(path, problem).at(header.line));
        }
        self.found.values().try_for_each(|&column| header.check_unique(column, path))
    }
}
