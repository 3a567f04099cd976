//! Every course of an institution, a few at a time, and one list of its students.
//!
//! ```
//! use engagement::core::Progress;
//! use engagement::institution::{Input, Institution, Options};
//! use engagement::io::CourseSource;
//!
//! # let folder = tempfile::tempdir()?;
//! # let (log, out) = (folder.path().join("site.csv"), folder.path().join("out"));
//! std::fs::write(&log, "course,student,time\nMaths,s1,2024-09-30 09:00\nArt,s1,2024-09-30 10:00\n")?;
//! if let Input::Site(site) = Input::load(CourseSource::open(&log)?, &out, Progress::NONE)? {
//!     let found = Institution::run(site, &Options::default(), &out, Progress::NONE)?;
//!     assert_eq!((found.failures().count(), found.students[0].courses.len()), (0, 2));
//! }
//! assert!(out.join("Maths/index.html").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alerts;
mod course;
mod page;
mod record;

pub use alerts::{Alert, Change, Student};
pub use course::Summary;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use engagement_core::{Date, Progress, Table, TableError};
use engagement_io::{CourseSource, Folder, Loaded, Output, Site, SiteCourse};
use rayon::prelude::*;
use serde::Serialize;

use crate::rows::Rows;
use crate::{Cohort, Error, output};
use alerts::Previous;
use record::Record;

/// The version of `result.json`, which a later run reads for [`Options::previous`].
const FORMAT: u32 = 1;

/// What a log or a course file turned out to hold.
#[derive(Debug)]
pub enum Input {
    /// One course.
    Course(Box<Cohort>),
    /// Several, for [`Institution::run`].
    Site(Site),
}

impl Input {
    /// Reads a course or, if its log has several, splits that on the disk that has, or will have, the folder `out`.
    ///
    /// # Errors
    ///
    /// Those of [`CourseSource::load_or_split`].
    pub fn load(source: CourseSource, out: &Path, progress: Progress<'_>) -> Result<Self, Error> {
        // The system's temporary folder is often in memory.
        let scratch = out.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        Ok(match source.load_or_split(scratch, progress)? {
            Loaded::One(loaded) => Self::Course(Cohort::of_files(source, *loaded).into()),
            Loaded::Many(site) => Self::Site(site),
        })
    }
}

/// What is written for each course.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Its [tables](crate::metrics::Scoring::write_tables) alone.
    Tables {
        /// Whether to write [all of them](crate::metrics::Scoring::write_all_tables).
        all: bool,
    },
    /// Its [`Overview`](crate::overview::Overview). The institution then gets a page and a list of students too.
    Report {
        /// Whether to fit models too.
        full: bool,
    },
}

/// How to run the courses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// What to write.
    pub product: Product,
    /// Sees each course as it stood at the end of its own week of this number.
    pub week: Option<u32>,
    /// The seed of all that is random.
    pub seed: u64,
    /// The folder of an earlier report, against which alerts are new, continuing or cleared. It may be the one that
    /// is being written.
    pub previous: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { product: Product::Report { full: false }, week: None, seed: 1, previous: None }
    }
}

/// What became of one course.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Its name.
    pub course: String,
    /// Its subfolder.
    pub folder: String,
    /// Its figures, unless it failed.
    pub summary: Option<Summary>,
    /// Why it failed.
    pub error: Option<String>,
    /// Whether it was active within four weeks of the latest course. Only then does it raise alerts.
    pub is_running: bool,
    /// Whether it was skipped, as the folder already had its results.
    #[serde(skip)]
    pub is_unchanged: bool,
}

/// The result: the source of `courses.csv`, `students.csv`, `result.json` and the [page](Self::page).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Institution {
    format: u32,
    /// The site's name.
    pub name: String,
    /// The last day that any course covers.
    pub last_day: Option<Date>,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Each course, by name.
    pub courses: Vec<Outcome>,
    /// Each student, those with most alerts first. It is empty for [`Product::Tables`].
    pub students: Vec<Student>,
    /// The files at the top of the folder.
    #[serde(skip)]
    pub written: Vec<PathBuf>,
}

impl Institution {
    /// Writes each course into its own subfolder, and then the files for the whole.
    ///
    /// No more courses are in memory than there are threads. A course whose inputs and settings are as they were in the
    /// last run into this folder is skipped. One that fails is among the [`failures`](Self::failures), and the others go on.
    /// The earlier results of a course that failed, or is no longer on the site, are moved to the subfolder `_earlier`.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written or is in use, the previous report is not of these students, or `progress` cancels.
    pub fn run(
        site: Site,
        options: &Options,
        folder: impl Into<Folder>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let (folder, previous) =
            (folder.into(), options.previous.as_deref().map(Previous::read).transpose()?);
        let sources = || site.courses.iter().flat_map(|course| &course.source);
        let inputs: BTreeSet<&Path> = sources().flat_map(CourseSource::files).collect();
        folder.check_outside(inputs.iter().copied())?;
        let _lock = folder.lock()?;
        let records = run_each(&site.courses, options, &folder, progress)?;

        let last_day = records.iter().flatten().filter_map(|(record, _)| record.summary.last_day).max();
        let outcome = |(course, result): (&SiteCourse, &Ran)| {
            let summary = result.as_ref().ok().map(|(record, _)| record.summary.clone());
            Outcome {
                course: course.name.clone(),
                folder: Folder::name_for(&course.name),
                is_running: summary.as_ref().is_some_and(|summary| summary.runs_until(last_day)),
                summary,
                error: result.as_ref().err().map(ToString::to_string),
                is_unchanged: matches!(result, Ok((_, true))),
            }
        };
        let courses: Vec<Outcome> = site.courses.iter().zip(&records).map(outcome).collect();
        let members: Vec<_> = records
            .into_iter()
            .map(|result| result.map(|(record, _)| record.members).unwrap_or_default())
            .collect();
        let previous = previous.map(|previous| previous.before(last_day, folder.path()));
        let (students, lost) = alerts::list(&courses, &members, previous.as_ref())?;
        let mut found = Self {
            format: FORMAT,
            name: site.name.clone(),
            last_day,
            findings: Vec::new(),
            courses,
            students,
            written: Vec::new(),
        };
        let hides_names = sources().any(|source| source.privacy.hides_names());
        let ran =
            found.courses.iter().filter(|course| course.error.is_none()).map(|course| course.course.as_str());
        let retired = record::retire(&folder, ran, hides_names)?;
        found.findings = found.describe(&site, previous.map(|_| lost));
        found.findings.extend(page::retired(retired, hides_names));

        let mut output = Output::create(folder, inputs)?;
        output.table("courses.csv", &found.courses_table()?)?;
        if let Product::Report { .. } = options.product {
            output.table("students.csv", &alerts::table(&found.students)?)?;
            output::write_result(&mut output, &found, &found.page())?;
        }
        Ok(Self { written: output.commit()?, ..found })
    }

    /// The courses that failed, each with its error.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.courses.iter().filter_map(|outcome| Some((outcome.course.as_str(), outcome.error.as_deref()?)))
    }

    fn courses_table(&self) -> Result<Table, TableError> {
        Rows::new(self.courses.iter().map(|outcome| (outcome, outcome.summary.as_ref())))
            .text("course", |row| &row.0.course)
            .text("folder", |row| &row.0.folder)
            .date("start", |row| Some(row.1?.start))
            .date("last_day", |row| row.1?.last_day)
            .optional("students", |row| Some(row.1?.students))
            .optional("silent", |row| Some(row.1?.silent))
            .optional("rows", |row| Some(row.1?.rows))
            .optional("rows_scored", |row| Some(row.1?.rows_scored))
            .text("warnings", |row| row.1.map(|summary| summary.warnings.join(" ")).unwrap_or_default())
            .text("error", |row| row.0.error.as_deref().unwrap_or_default())
            .table
    }
}

/// A course's record, and whether it was unchanged.
type Ran = Result<(Record, bool), Error>;

fn run_each(
    courses: &[SiteCourse],
    options: &Options,
    folder: &Folder,
    progress: Progress<'_>,
) -> Result<Vec<Ran>, Error> {
    // With the largest first, the threads finish together.
    let mut queue: Vec<usize> = (0..courses.len()).collect();
    queue.sort_by_key(|&course| Reverse(courses[course].size));
    let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
    // A thread that waits inside a course takes up other work. With one job a thread, that is never one more course.
    let work = |_| {
        let mut results = Vec::new();
        while let Some(&course) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            results.push((course, course::run(&courses[course], options, folder)));
            let report = progress.report(
                "Running the courses",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                courses.len() as u64,
            );
            report.inspect_err(|_| next.store(queue.len(), Ordering::Relaxed))?;
        }
        Ok(results)
    };
    let results: Result<Vec<_>, Error> =
        (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).map(work).collect();
    let mut results: Vec<_> = results?.into_iter().flatten().collect();
    results.sort_by_key(|&(course, _)| course);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
