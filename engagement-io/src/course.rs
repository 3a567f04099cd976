//! From files to a course.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use engagement_core::{Course, Progress, Settings};
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::read::read_text;
use crate::{
    DateOrder, Error, Field, LogOptions, LogSummary, RosterFile, RosterSummary, course_file, read_logs,
};

const LARGEST_COURSE_FILE: u64 = 1 << 20;

/// A course's files and settings, before anything is read from the log. Change any field, then [`load`](Self::load).
#[derive(Clone, Debug)]
pub struct CourseSource {
    /// The log file, or several exports that may overlap.
    pub logs: Vec<PathBuf>,
    /// See [`LogOptions::course`].
    pub course: Option<String>,
    /// The forum export.
    pub forum: Option<PathBuf>,
    /// The roster.
    pub roster: Option<RosterFile>,
    /// The settings.
    pub settings: Settings,
    /// See [`LogOptions::date_order`].
    pub date_order: Option<DateOrder>,
    /// See [`LogOptions::time_zone`].
    pub time_zone: Option<TimeZone>,
    /// See [`LogOptions::columns`].
    pub columns: BTreeMap<Field, String>,
    /// The course file and its text, for the places of errors.
    pub(crate) course_file: Option<(PathBuf, String)>,
}

/// How a course's files were understood.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The name of the log file, without its folder.
    pub log_file: String,
    /// The log.
    pub log: LogSummary,
    /// The roster, if there is one.
    pub roster: Option<RosterSummary>,
}

impl CourseSource {
    /// Opens a `.toml` course file, or a folder that holds a `course.toml`. Any other file is taken as a log, and
    /// stands for a course with every default.
    ///
    /// # Errors
    ///
    /// If a course file cannot be read, has an unknown key or an impossible value, or names no log.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let path = if path.is_dir() { path.join("course.toml") } else { path.to_owned() };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return course_file::parse(&path, read_text(&path, LARGEST_COURSE_FILE)?);
        }
        let (settings, columns) = Default::default();
        Ok(Self {
            logs: vec![path],
            course: None,
            forum: None,
            roster: None,
            settings,
            date_order: None,
            time_zone: None,
            columns,
            course_file: None,
        })
    }

    /// Every file that the course is read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let others = [
            self.roster.as_ref().map(|roster| &roster.file),
            self.course_file.as_ref().map(|(path, _)| path),
        ];
        others.into_iter().flatten().chain(&self.logs).chain(&self.forum).map(PathBuf::as_path)
    }

    /// How the log is read.
    pub fn log_options(&self) -> LogOptions {
        let Self { date_order, time_zone, columns, course, .. } = self.clone();
        LogOptions { start: self.settings.start, date_order, time_zone, columns, course }
    }

    /// Reads the log and the roster.
    ///
    /// # Errors
    ///
    /// Those of [`read_log`], [`RosterFile::read`] and [`Course::new`].
    pub fn load(&self, progress: Progress<'_>) -> Result<(Course, Provenance), Error> {
        self.settings.check().map_err(|error| self.locate(error))?;
        let options = self.log_options();
        let (roster, roster_summary) =
            self.roster.as_ref().map(|roster| roster.read(&options)).transpose()?.unzip();
        let (log, log_summary) = read_logs(&self.logs, &options, progress)?;
        let course = Course::new(log, roster, self.settings.clone()).map_err(|error| self.locate(error))?;
        let log_file = self.logs[0].file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok((course, Provenance { log_file, log: log_summary, roster: roster_summary }))
    }

    /// Gives an error about this course the file and the line that caused it.
    pub fn locate(&self, error: engagement_core::Error) -> Error {
        match (&error, &self.roster, &self.course_file) {
            (engagement_core::Error::RosterMismatch { .. }, Some(roster), _) => {
                Error::invalid(&roster.file, error)
            }
            (engagement_core::Error::Setting { key, .. }, _, Some((path, text))) => {
                Error::invalid(path, &error).at(course_file::line_of_key(text, key))
            }
            _ => Error::invalid(&self.logs[0], error),
        }
    }
}
