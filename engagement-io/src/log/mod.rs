//! Reads a log: threads scan chunks into numbers, then dates and identities are settled for the whole of it.

#[cfg(feature = "parquet")]
mod columnar;
mod columns;
mod courses;
mod description;
mod events;
mod export;
mod feed;
mod identity;
mod interner;
mod labels;
mod languages;
mod layout;
mod mend;
mod overlap;
mod resolve;
mod scan;
mod scanned;
mod spill;
mod summary;
mod times;

pub use columns::{Field, LogFormat};
pub use summary::{LogSummary, Skip, Unreadable};

pub(crate) use spill::Spill;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use engagement_core::{Date, Log, Progress};
use jiff::tz::TimeZone;

use crate::{DateOrder, Error};
use export::Export;
use resolve::Account;

/// The most rows that one course can have. They take 20 bytes each while it is read.
const MOST_ROWS: usize = 250_000_000;

/// What a log file may be unable to say about itself.
#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    /// The course's first day, which gives the year to dates without one, and is day 0 of OULAD's day numbers.
    pub start: Option<Date>,
    /// The order of dates such as `3/4/21`. It is needed only where the file cannot settle it.
    pub date_order: Option<DateOrder>,
    /// The zone whose wall clock is used for instants, such as Unix times. The default is UTC.
    pub time_zone: Option<TimeZone>,
    /// The headings of columns that are called something else.
    pub columns: BTreeMap<Field, String>,
    /// The course to read, where the file holds several: one of [`LogSummary::courses`], or
    /// [`ALL_COURSES`](Self::ALL_COURSES). The rows of other courses take no memory.
    pub course: Option<String>,
}

impl LogOptions {
    /// The value of [`course`](Self::course) that reads all of a file's courses as one.
    pub const ALL_COURSES: &str = "*";
}

/// Reads a log in any [`LogFormat`] and any [`Container`](crate::Container). It may be gzipped.
///
/// Rows that are no student's activity, and a few unreadable ones, are left out and accounted for in the summary.
/// IP addresses are never read. An event of Moodle's that is not in English keeps its name, and gains the English
/// one where that bears on roles or enrolment: `Curso visto (Course viewed)`.
///
/// # Errors
///
/// If the file cannot be read, lacks a needed column, holds several courses, has dates that `options` do not
/// settle, or is largely unreadable: over half of its rows, or over a hundred and over a tenth.
pub fn read_log(
    path: impl AsRef<Path>,
    options: &LogOptions,
    progress: Progress<'_>,
) -> Result<(Log, LogSummary), Error> {
    read_logs(&[path], options, progress)
}

/// Reads several exports of one course, in any order, as if they were one full export.
///
/// An event counts as often as the export that has it most often, so two clicks in one minute both stay. The summary
/// gives the figures of the whole, and the form of the export that begins earliest.
///
/// ```
/// use engagement_core::Progress;
/// use engagement_io::{LogOptions, read_logs};
///
/// # let folder = tempfile::tempdir()?;
/// # let paths = ["week1.csv", "week2.csv"].map(|name| folder.path().join(name));
/// std::fs::write(&paths[0], "student,time\ns1,2024-09-30 09:00\ns1,2024-10-06 09:00\n")?;
/// std::fs::write(&paths[1], "student,time\ns1,2024-10-06 09:00\ns1,2024-10-06 09:00\n")?;
/// let (log, summary) = read_logs(&paths, &LogOptions::default(), Progress::NONE)?;
/// assert_eq!((log.len(), summary.repeated_rows), (3, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Those of [`read_log`]; and if there is no path, the exports differ in format or language, or they cover the same
/// days and yet have few rows in common, as when their time zones differ.
pub fn read_logs(
    paths: &[impl AsRef<Path>],
    options: &LogOptions,
    progress: Progress<'_>,
) -> Result<(Log, LogSummary), Error> {
    match read_or_split(paths, options, None, progress)? {
        Split::One(log) => Ok(*log),
        Split::Many(_) => unreachable!("there is nowhere to split it"),
    }
}

/// A log of one course, or of several.
pub(crate) enum Split {
    One(Box<(Log, LogSummary)>),
    Many(Arc<Spill>),
}

/// Reads a log or, if it has several courses and there is a `scratch` folder, puts its rows aside there.
pub(crate) fn read_or_split(
    paths: &[impl AsRef<Path>],
    options: &LogOptions,
    scratch: Option<&Path>,
    progress: Progress<'_>,
) -> Result<Split, Error> {
    let (mut exports, mut spill) = (Vec::new(), None);
    let to_split = |spill: Option<Spill>, exports: &[Export<'_>]| {
        spill.or_else(|| scratch.filter(|_| courses::are_several(exports)).map(Spill::new))
    };
    for (number, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let (export, mut feed) = Export::open(path, options)?;
        exports.push(export);
        while feed.advance(&mut exports[number], 2 * spill::RUN * rayon::current_num_threads(), progress)? {
            spill = to_split(spill, &exports);
            spill.iter_mut().try_for_each(|spill| spill.take(&mut exports))?;
            if exports.iter().map(Export::rows_held).sum::<usize>() > MOST_ROWS {
                return Err(too_many_rows(path));
            }
        }
        exports[number].check_guess(options)?;
    }
    if exports.is_empty() {
        return Err(Error::invalid(Path::new("log"), "lists no file; name at least one"));
    }
    if let Some(spill) = to_split(spill, &exports) {
        times::settle(&mut exports, options)?;
        return spill.close(exports).map(|spill| Split::Many(spill.into()));
    }
    exports.iter_mut().try_for_each(Export::label)?;
    courses::check(&exports, options)?;
    times::settle(&mut exports, options)?;
    conclude(exports).map(|log| Split::One(log.into()))
}

fn too_many_rows(path: &Path) -> Error {
    Error::invalid(
        path,
        format!("has over {MOST_ROWS} rows, which is the limit for one course; export less at a time"),
    )
}

/// Makes one log of a course's exports, which have their labels and dates.
fn conclude(mut exports: Vec<Export<'_>>) -> Result<(Log, LogSummary), Error> {
    labels::unify(&mut exports);
    overlap::mark_repeats(&mut exports)?;

    let ends_short = |export: &Export<'_>| export.parts.iter().rev().find_map(|part| part.scanned.is_cut);
    let is_cut_short = exports.iter().any(|export| ends_short(export) == Some(true));
    let (log, accounts, users) = resolve::resolve(&mut exports);
    for (export, account) in exports.iter().zip(&accounts) {
        check_export(export, account, users)?;
    }
    let newest_first = accounts[0].is_newest_first();
    let of_export = |(export, mut account): (&Export<'_>, Account)| {
        let file = export.path.file_name().unwrap_or_default().display();
        for row in account.unreadable.iter_mut().filter(|_| exports.len() > 1) {
            row.cause = format!("in {file}, {}", row.cause);
        }
        account
    };
    let account = exports.iter().zip(accounts).map(of_export).fold(Account::default(), Account::then);

    let Export { header, columns, names, midnights, .. } = &exports[0];
    let summary = LogSummary {
        events: account.events,
        users,
        first: account.span.map(|(first, _)| first),
        last: account.span.map(|(_, last)| last),
        format: columns.format,
        language: columns.language.map(|language| language.code),
        container: header.container,
        separator: header.separator.into(),
        encoding: names.decoder.0.name(),
        columns: columns.headings(header),
        courses: courses::named(&exports),
        date_order: midnights.reading.order.map(|(order, _)| order),
        date_order_from: midnights.reading.order.map(|(_, clue)| clue),
        year_from_start: midnights.reading.lacks_years(),
        dates_swapped_back: exports.iter().any(|export| export.midnights.reading.is_swapped),
        newest_first,
        skipped: Skip::ALL.into_iter().zip(account.skipped).filter(|&(_, rows)| rows > 0).collect(),
        repeated_rows: account.repeated_rows,
        mended_rows: account.mended_rows,
        unreadable_rows: account.unreadable_rows,
        unreadable: account.unreadable,
        is_cut_short,
    };
    Ok((log.build(), summary))
}

/// A few unreadable rows are reported, but many mean that the file is not what it seems.
fn check_readable(path: &Path, bad: u64, good: u64, listed: &[Unreadable]) -> Result<(), Error> {
    let all = bad + good;
    let Some(first) = listed.first().filter(|_| 2 * bad > all || bad > 100 && 10 * bad > all) else {
        return Ok(());
    };
    let problem = format!(
        "{}. In all, {bad} of {all} rows cannot be read; mend them, or download the log again",
        first.cause
    );
    Err(Error::invalid(path, problem).at(first.line))
}

fn check_export(export: &Export<'_>, account: &Account, users: usize) -> Result<(), Error> {
    let courses = export.scanners.iter().flat_map(|scanner| scanner.courses.iter());
    let others: u64 = courses.filter(|(_, course)| !course.is_wanted).map(|(_, course)| course.rows).sum();
    let path = export.path;
    check_readable(
        path,
        account.unreadable_rows,
        account.events + account.repeated_rows + others,
        &account.unreadable,
    )?;
    if users == 0 && account.skipped[Skip::NoUser as usize] == account.events && account.events > 1 {
        return Err(Error::invalid(
            path,
            "no row has a name or a user id; use a log with its names, or pseudonyms, left in",
        ));
    }
    Ok(())
}
