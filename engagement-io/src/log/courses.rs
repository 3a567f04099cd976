//! The courses of a log.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use engagement_core::{Date, Item, Time};

use super::export::Export;
use super::labels::{Label, code};
use super::layout::Layout;
use super::{LogFormat, LogOptions};
use crate::error::quote;
use crate::read::{Decoder, heading};
use crate::{Error, ErrorKind};

/// A value of the course column.
pub(super) struct Course {
    /// Empty for rows that name none.
    pub name: String,
    pub is_wanted: bool,
    /// Moodle's course 0: the site's own pages, such as that for logging in.
    pub is_site: bool,
    /// The day from which OULAD counts.
    pub day_0: Option<Time>,
    pub rows: u64,
}

impl Course {
    pub(super) fn new(cells: [&[u8]; 2], layout: &Layout) -> Self {
        let [course, run] = cells.map(|cell| code(&Decoder::of([cell]).text(cell)).to_owned());
        let is_site = layout.format == LogFormat::Logstore && course == "0";
        let name = match is_site {
            true => String::new(),
            false if course.is_empty() || run.is_empty() => course + &run,
            false => format!("{course}-{run}"),
        };
        let is_it = |only: &String| match run.is_empty() {
            true => only.trim().to_lowercase() == name.to_lowercase(),
            false => heading(only) == heading(&name),
        };
        let day_0 = layout.start.or_else(|| first_of_month(&run)).and_then(|day| day.try_into().ok());
        Self { is_wanted: layout.only.as_ref().is_none_or(is_it), name, is_site, day_0, rows: 0 }
    }
}

/// The unreadable rows of one course, or of none.
#[derive(Default)]
pub(super) struct Faults {
    pub rows: u64,
    /// The part, the line in it and the cause of the first few, in order.
    pub first: Vec<((usize, u64), String)>,
}

impl Faults {
    pub(super) fn add(&mut self, mut more: Self) {
        self.rows += more.rows;
        self.first.append(&mut more.first);
        self.first.sort_unstable();
    }
}

/// Whether the course column has two values, in any letter case.
pub(super) fn are_several(exports: &[Export<'_>]) -> bool {
    let mut names = named(exports).into_keys().map(|name| name.to_lowercase());
    names.next().is_some_and(|first| names.any(|other| other != first))
}

/// The letter in OULAD's `2013J` is the month in which the presentation starts.
fn first_of_month(presentation: &str) -> Option<Date> {
    let (year, month) = presentation.split_at_checked(4)?;
    let month = "ABCDEFGHIJKL".find(&month.to_ascii_uppercase()).filter(|_| month.len() == 1)?;
    Date::new(year.parse().ok()?, month as i8 + 1, 1).ok()
}

/// The start of the presentation in a name such as `studentVle-AAA-2014J.parquet`.
pub(super) fn start_in_name(path: &Path) -> Option<Date> {
    path.file_name()?.to_str()?.split(|c: char| !c.is_ascii_alphanumeric()).find_map(first_of_month)
}

/// The rows of each course that the course column names.
pub(super) fn named(exports: &[Export<'_>]) -> BTreeMap<String, u64> {
    let mut courses = BTreeMap::new();
    for (_, course) in
        exports.iter().flat_map(|export| &export.scanners).flat_map(|found| found.courses.iter())
    {
        if course.rows > 0 && !course.name.is_empty() {
            *courses.entry(course.name.clone()).or_default() += course.rows;
        }
    }
    courses
}

/// Scoring several courses as one would rank students by how many they take.
pub(super) fn check(exports: &[Export<'_>], options: &LogOptions) -> Result<(), Error> {
    let (courses, path) = (named(exports), exports[0].path);
    match options.course.as_deref() {
        Some(LogOptions::ALL_COURSES) => Ok(()),
        None if are_several(exports) => Err(several(
            path,
            &courses,
            "choose one with `--course`, or run them all with `report` or `metrics`",
        )),
        Some(wanted) if !courses.is_empty() && exports.iter().all(|export| export.rows() == 0) => {
            let nearest = engagement_core::nearest(wanted, courses.keys().map(String::as_str));
            let hint = nearest.map(|name| format!(" (is it {}?)", quote(name))).unwrap_or_default();
            let problem = format!(
                "has no course {}{hint}; set `course` to one such as {}",
                quote(wanted),
                largest(&courses)
            );
            Err(Error::invalid(path, problem))
        }
        _ => exports
            .iter()
            .filter(|export| export.columns.format == LogFormat::Moodle)
            .try_for_each(check_report),
    }
}

/// Moodle's report of a whole site has no course column, and most of its rows do not tell their course.
fn check_report(export: &Export<'_>) -> Result<(), Error> {
    let mut pages = BTreeMap::<String, u64>::new();
    for (scanner, labels) in export.scanners.iter().zip(&export.labels) {
        for ((_, what), Label { item, .. }) in scanner.what.iter().zip(labels) {
            if Item::names_course(item) && scanner.courses.iter().len() == 0 {
                *pages.entry(item.clone()).or_default() += what.rows;
            }
        }
    }
    // A few rows of another course's page come with an import from it.
    if pages.values().max().is_none_or(|most| 10 * most >= 9 * pages.values().sum::<u64>()) {
        return Ok(());
    }
    let remedy = "Moodle's report does not say which course most rows are of, so download the log of one course (or, \
                  if these are all one, set `course = \"*\"` in the course file)";
    Err(several(export.path, &pages, remedy))
}

fn several(path: &Path, courses: &BTreeMap<String, u64>, remedy: &str) -> Error {
    let problem = format!("holds {} courses, such as {}; {remedy}", courses.len(), largest(courses));
    Error::new(ErrorKind::SeveralCourses, path, problem)
}

fn largest(courses: &BTreeMap<String, u64>) -> String {
    let mut courses: Vec<_> = courses.iter().collect();
    courses.sort_by_key(|&(_, rows)| Reverse(rows));
    courses.iter().take(3).map(|(name, _)| quote(name)).collect::<Vec<_>>().join(", ")
}
