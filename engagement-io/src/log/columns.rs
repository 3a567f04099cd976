//! Which column of a log holds what.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::languages::{COLUMNS, Language};
use crate::Error;
use crate::read::Header;

/// What a column of a log holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    /// When it happened.
    Time,
    /// The day, for a time that is only a time of day.
    Date,
    /// Who did it.
    Student,
    /// Their id, which tells namesakes apart.
    StudentId,
    /// What they did it to.
    Item,
    /// Its id, which tells apart items of one name.
    ItemId,
    /// The kind of item.
    Component,
    /// What they did.
    Action,
    /// How many clicks the row stands for.
    Count,
    /// The course.
    Course,
    /// The run of the course, such as OULAD's `2013J`.
    Presentation,
    /// Moodle's "Affected user".
    Affected,
    /// Moodle's "Description", which holds the ids.
    Description,
    /// Moodle's "Origin".
    Origin,
    /// Moodle's `target`, which with `action` stands in for `eventname`.
    Target,
    /// Moodle's `realuserid`: who was logged in as the user.
    RealUser,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The kinds of log that can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LogFormat {
    /// Moodle's log report, in any language.
    Moodle,
    /// The log report from before Moodle 2.7.
    MoodleLegacy,
    /// A dump of Moodle's table `logstore_standard_log`.
    Logstore,
    /// xAPI statements.
    Xapi,
    /// `studentVle` of the Open University Learning Analytics Dataset.
    Oulad,
    /// Any table with a student and a time.
    #[default]
    Table,
}

impl LogFormat {
    /// Whether Moodle wrote it for people to read.
    pub(super) fn is_report(self) -> bool {
        matches!(self, Self::Moodle | Self::MoodleLegacy)
    }
}

impl fmt::Display for LogFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Moodle => "Moodle log",
            Self::MoodleLegacy => "Moodle log from before 2.7",
            Self::Logstore => "Moodle's logstore_standard_log",
            Self::Xapi => "xAPI statements",
            Self::Oulad => "OULAD's studentVle",
            Self::Table => "log table",
        })
    }
}

type Headings = &'static [(Field, &'static [&'static str])];

const TABLE: Headings = &[
    (Field::Time, &["time", "timestamp", "date"]),
    (Field::Date, &["date"]),
    (Field::Student, &["student"]),
    (Field::StudentId, &["student_id"]),
    (Field::Item, &["item"]),
    (Field::ItemId, &["item_id"]),
    (Field::Component, &["component"]),
    (Field::Action, &["action"]),
    (Field::Count, &["count"]),
    (Field::Course, &["course"]),
];

/// The formats whose headings are never translated. Each is known by its first two.
const FIXED: [(LogFormat, Headings); 3] = [
    (
        LogFormat::Logstore,
        &[
            (Field::Time, &["timecreated"]),
            (Field::StudentId, &["userid"]),
            (Field::Item, &["contextlevel"]),
            (Field::ItemId, &["contextinstanceid", "contextid"]),
            (Field::Component, &["component"]),
            (Field::Action, &["eventname", "action"]),
            (Field::Target, &["target"]),
            (Field::Course, &["courseid"]),
            (Field::Affected, &["relateduserid"]),
            (Field::Origin, &["origin"]),
            (Field::RealUser, &["realuserid"]),
        ],
    ),
    (
        LogFormat::Oulad,
        &[
            (Field::Student, &["id_student"]),
            (Field::Item, &["id_site"]),
            (Field::Time, &["date"]),
            (Field::Count, &["sum_click"]),
            (Field::Component, &["activity_type"]),
            (Field::Course, &["code_module"]),
            (Field::Presentation, &["code_presentation"]),
        ],
    ),
    (
        LogFormat::Xapi,
        &[
            (Field::StudentId, &["actor"]),
            (Field::Action, &["verb"]),
            (Field::Time, &["timestamp"]),
            (Field::Student, &["actor.name"]),
            (Field::Item, &["object.name"]),
            (Field::ItemId, &["object"]),
            (Field::Component, &["object.type"]),
            (Field::Course, &["course"]),
            (Field::Origin, &["origin"]),
        ],
    ),
];

/// The columns of Moodle's report in their order, but for the IP address, which is never read.
const REPORT: [Field; COLUMNS - 1] = [
    Field::Time,
    Field::Student,
    Field::Affected,
    Field::Item,
    Field::Component,
    Field::Action,
    Field::Description,
    Field::Origin,
];

#[derive(Clone, Debug)]
pub(super) struct Columns {
    pub format: LogFormat,
    /// Moodle's report has none if its columns were found by their places alone.
    pub language: Option<&'static Language>,
    pub found: BTreeMap<Field, usize>,
}

impl Columns {
    /// The columns of the format that fits best, with those that the user has named.
    pub(super) fn find(header: &Header, named: &BTreeMap<Field, String>) -> Self {
        let own = |format, headings: Headings| {
            let found = headings.iter().filter_map(|&(field, names)| Some((field, header.find(names)?)));
            Self { format, language: None, found: found.collect() }
        };
        let is_it = |(_, headings): &(LogFormat, Headings)| {
            headings[..2].iter().all(|(_, names)| header.find(names).is_some())
        };
        let mut columns = match FIXED.into_iter().find(is_it) {
            Some((format, headings)) => own(format, headings),
            None => own(LogFormat::Table, TABLE).or_report(header, named.is_empty()),
        };
        // An id that happens to be there must not overrule the column that the user chose.
        for (name, id) in [(Field::Student, Field::StudentId), (Field::Item, Field::ItemId)] {
            if named.contains_key(&name) && columns.format == LogFormat::Table {
                columns.found.remove(&id);
            }
        }
        for (&field, name) in named {
            columns.found.remove(&field);
            columns.found.extend(header.find(&[name]).map(|column| (field, column)));
        }
        if columns.get(Field::Date) == columns.get(Field::Time) {
            columns.found.remove(&Field::Date);
        }
        columns
    }

    /// Moodle's report, if that is what the table is.
    fn or_report(mut self, header: &Header, may_guess: bool) -> Self {
        let (language, mut places) = Language::of(&header.names);
        let has_student = self.get(Field::Student).or(self.get(Field::StudentId)).is_some();
        // Headings that a site has changed, or that we do not know, are known by their places.
        let first = header.names.iter().position(|name| !name.is_empty()).unwrap_or(0);
        let names = &header.names
            [first..header.names.iter().rposition(|name| !name.is_empty()).map_or(first, |last| last + 1)];
        let known = places.iter().flatten().count();
        let ends_with_address = places[COLUMNS - 1].is_some()
            || names.last().is_some_and(|name| name.to_ascii_lowercase().contains("ip") || !name.is_ascii());
        // A row of data can end like that too, but has a time.
        let is_whole = names.len() == COLUMNS
            && ends_with_address
            && (known >= 2 || !names.iter().any(|name| name.contains(|c: char| c.is_ascii_digit())))
            && places.iter().zip(first..).all(|(place, usual)| place.is_none_or(|place| place == usual));
        if is_whole && !has_student && (may_guess || known >= 4) {
            places = std::array::from_fn(|column| Some(first + column));
        }
        let [time, student, affected, item, _, action, description, _, address] = places;
        // "Description" and "Origin" are common words, and make no table of students a Moodle log.
        if student
            .or(affected)
            .or(item)
            .or(action)
            .or(time.and(description).filter(|_| !has_student))
            .is_none()
        {
            return self;
        }
        self.found.extend(REPORT.into_iter().zip(places).filter_map(|(field, place)| Some((field, place?))));
        (self.format, self.language) = (LogFormat::Moodle, language.filter(|_| known >= 2));

        let is_whole_legacy =
            names.len() == 6 && [time, address, student] == [1, 2, 3].map(|at| Some(first + at));
        let information = header.find(&["Information"]).or(is_whole_legacy.then_some(first + 5));
        if let (None, Some(information)) = (item.or(action), information) {
            self.format = LogFormat::MoodleLegacy;
            self.found.insert(Field::Item, information);
            if is_whole_legacy {
                self.found.extend([(Field::Course, first), (Field::Action, first + 4)]);
            }
        }
        self
    }

    pub(super) fn get(&self, field: Field) -> Option<usize> {
        self.found.get(&field).copied()
    }

    pub(super) fn headings(&self, header: &Header) -> BTreeMap<Field, String> {
        self.found.iter().map(|(&field, &at)| (field, header.names[at].clone())).collect()
    }

    pub(super) fn check(
        &self,
        header: &Header,
        named: &BTreeMap<Field, String>,
        path: &Path,
    ) -> Result<(), Error> {
        if let Some((_, name)) = named.iter().find(|(_, name)| header.find(&[name]).is_none()) {
            return Err(header.lacks(name, "correct the name under `[columns]` in the course file", path));
        }
        if self.get(Field::Time).is_none() {
            return Err(no_log(header, "time", path));
        }
        if [Field::Student, Field::StudentId, Field::Description]
            .iter()
            .all(|&field| self.get(field).is_none())
        {
            return Err(no_log(
                header,
                if self.format.is_report() { "User full name" } else { "student" },
                path,
            ));
        }
        self.found.values().try_for_each(|&column| header.check_unique(column, path))
    }
}

/// The error for a table that lacks what every log has.
pub(super) fn no_log(header: &Header, wanted: &str, path: &Path) -> Error {
    let remedy = "a log is a download from Moodle, xAPI statements, or a table with the columns `student` and `time` \
                  (a `[columns]` table in a course file maps other names to these)";
    header.lacks(wanted, remedy, path)
}
