//! How a log file was understood.

use std::collections::BTreeMap;
use std::fmt;

use engagement_core::Time;
use serde::Serialize;

use super::columns::{Field, LogFormat};
use crate::{Container, DateOrder};

/// Why a readable row is no student's activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    /// Its user is `-` or blank.
    NoUser,
    /// Its user is Moodle's guest.
    Guest,
    /// Someone was logged in as someone else.
    LoggedInAs,
    /// Its origin is `cli` or `restore`.
    Automatic,
    /// Its name belongs to several people, and it has no id to tell which.
    UnknownNamesake,
    /// Its count is 0.
    NoClicks,
    /// It is of the site's own pages, such as that for logging in.
    NoCourse,
    /// It is an xAPI statement that the file has had already, with the same id.
    SentAgain,
}

impl Skip {
    pub(super) const ALL: [Self; 8] = [
        Self::NoUser,
        Self::Guest,
        Self::LoggedInAs,
        Self::Automatic,
        Self::UnknownNamesake,
        Self::NoClicks,
        Self::NoCourse,
        Self::SentAgain,
    ];
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoUser => "By no user",
            Self::Guest => "By guests",
            Self::LoggedInAs => "By someone logged in as someone else",
            Self::Automatic => "Made by a script or a restore",
            Self::UnknownNamesake => "By one of several namesakes, with no id to tell which",
            Self::NoClicks => "With a count of 0",
            Self::NoCourse => "Outside any course",
            Self::SentAgain => "The same statement again",
        })
    }
}

/// A row that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Unreadable {
    /// Its line, counted from 1.
    pub line: u64,
    /// What is wrong with it.
    pub cause: String,
}

/// How a log file was understood. Its figures are from before anything is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LogSummary {
    /// The rows that were read: those of the chosen course, and each once where exports overlap.
    pub events: u64,
    /// The people who have a row, staff too.
    pub users: usize,
    /// The earliest time.
    pub first: Option<Time>,
    /// The latest time.
    pub last: Option<Time>,
    /// The kind of log.
    pub format: LogFormat,
    /// Moodle's code for the language of the header, such as `es`.
    pub language: Option<&'static str>,
    /// The kind of file.
    pub container: Container,
    /// The character between cells, in a text file.
    pub separator: char,
    /// The encoding that names were read in. UTF-16 has become UTF-8 by then.
    pub encoding: &'static str,
    /// The heading of each column that was used.
    pub columns: BTreeMap<Field, String>,
    /// The rows of each course that a course column names, chosen or not.
    pub courses: BTreeMap<String, u64>,
    /// The order of dates that are three numbers, if there are any.
    pub date_order: Option<DateOrder>,
    /// What showed that order.
    pub date_order_from: Option<&'static str>,
    /// Whether the dates had no year, and took it from the start date.
    pub year_from_start: bool,
    /// Whether a spreadsheet or pandas had swapped day and month in the dates up to the 12th, and they were swapped back.
    pub dates_swapped_back: bool,
    /// Whether most rows run from newest to oldest, so that ties were reversed too.
    pub newest_first: bool,
    /// How many of `events` are not in the log, by reason.
    pub skipped: BTreeMap<Skip, u64>,
    /// How many more rows were in another export too.
    pub repeated_rows: u64,
    /// How many rows had a cell that was split in two, as at the semicolon of `&amp;`, and was joined again.
    pub mended_rows: u64,
    /// How many more rows could not be read.
    pub unreadable_rows: u64,
    /// The first twenty of those.
    pub unreadable: Vec<Unreadable>,
    /// Whether the last row stops short, as it does when a download is broken off.
    pub is_cut_short: bool,
}

/// One line a fact.
impl fmt::Display for LogSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: &dyn fmt::Display| writeln!(f, "{label:<11} {value}");
        line("events", &self.events)?;
        line("users", &self.users)?;
        self.first.iter().try_for_each(|time| line("first", time))?;
        self.last.iter().try_for_each(|time| line("last", time))?;
        let form = match self.container {
            Container::Text => format!("{}, separated by {:?}", self.encoding, self.separator),
            Container::Workbook => "a workbook".into(),
            Container::Json => "JSON".into(),
            Container::Parquet => "Parquet".into(),
        };
        line("format", &format_args!("{} in {form}", self.format))?;
        self.language.iter().try_for_each(|language| line("language", language))?;
        for (field, heading) in &self.columns {
            line("column", &format_args!("{field} from “{heading}”"))?;
        }
        for (course, rows) in &self.courses {
            line("course", &format_args!("{}: {rows} rows", course.escape_debug()))?;
        }
        if let Some((order, clue)) = self.date_order.zip(self.date_order_from) {
            line("dates", &format_args!("{order}, going by {clue}"))?;
        }
        if self.year_from_start {
            line("years", &"from the start date")?;
        }
        if self.dates_swapped_back {
            line("dates", &"day and month swapped back, where another program had swapped them")?;
        }
        line("ties", &if self.newest_first { "newest first, like most rows" } else { "oldest first" })?;
        self.skipped
            .iter()
            .try_for_each(|(skip, rows)| line("no activity", &format_args!("{skip}: {rows}")))?;
        for (label, rows) in [("repeated", self.repeated_rows), ("mended", self.mended_rows)] {
            (rows > 0).then(|| line(label, &rows)).transpose()?;
        }
        line("unreadable", &self.unreadable_rows)?;
        self.unreadable.iter().try_for_each(|row| line("", &format_args!("line {}: {}", row.line, row.cause)))
    }
}
