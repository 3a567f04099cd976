//! Reads a log: threads scan chunks into numbers, then dates and identities are settled for the whole file.

mod columns;
mod description;
mod identity;
mod interner;
mod resolve;
mod scan;
mod summary;
mod times;

pub use columns::{Field, Format};
pub use summary::{LogSummary, Skip, Unreadable};

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use engagement_core::{Date, Log, Progress};
use jiff::tz::TimeZone;
use rayon::prelude::*;

use crate::error::quote;
use crate::read::{Chunk, Decoder, Records, Sheet};
use crate::{DateOrder, Error, ErrorKind};
use columns::Columns;
use identity::Names;
use resolve::Account;
use scan::{Layout, MOST_DATES, Scanned, Scanner};
use times::{Midnights, Part};

/// The most rows that one log can have. They take 20 bytes each while it is read.
const MOST_ROWS: usize = 250_000_000;

/// What a log file may be unable to say about itself.
#[derive(Clone, Debug, Default)]
pub struct LogOptions {
    /// The course's first day, which gives the year to dates without one.
    pub start: Option<Date>,
    /// The order of dates such as `3/4/21`. It is needed only where the file cannot settle it.
    pub date_order: Option<DateOrder>,
    /// The zone whose wall clock is used for instants, such as Unix times. The default is UTC.
    pub time_zone: Option<TimeZone>,
    /// The headings of columns that are called something else.
    pub columns: BTreeMap<Field, String>,
    /// The course to read, where the file holds several.
    pub course: Option<String>,
}

/// Reads several exports of one course as one log.
pub fn read_logs(
    paths: &[impl AsRef<Path>],
    options: &LogOptions,
    progress: Progress<'_>,
) -> Result<(Log, LogSummary), Error> {
    match paths {
        [path] => read_log(path, options, progress),
        _ => Err(Error::invalid(Path::new("log"), "lists several files, but only one can be read")),
    }
}

/// Reads Moodle's CSV log in English, or any table with a student and a time. It may be gzipped.
///
/// Rows that are no student's activity, and a few unreadable ones, are left out and accounted for in the summary.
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
    let path = path.as_ref();
    let sheet = Sheet::open(path, |header| Columns::find(header, &options.columns).found.len())?;
    let header = sheet.header.clone();
    let columns = Columns::find(&header, &options.columns);
    columns.check(&header, &options.columns, path)?;

    let layout =
        Layout::new(&columns, header.names.len(), options.time_zone.clone().unwrap_or(TimeZone::UTC));
    let (scanners, parts) = scan(path, sheet, &layout, progress)?;
    check_one_course(path, &scanners)?;
    let is_cut_short = parts.iter().rev().find_map(|part| part.scanned.is_cut).unwrap_or(false);
    let midnights = Midnights::settle(path, &scanners, &parts, columns.format == Format::Moodle, options)?;
    let cells = scanners.iter().flat_map(|scanner| {
        let what = scanner.what.iter().flat_map(|(_, what)| &what.cells).map(|cell| &**cell);
        scanner
            .who
            .iter()
            .map(|(name, _)| name)
            .chain(what)
            .chain(scanner.enrolments.iter().map(|found| &*found.name))
    });
    let decoder = Decoder::of(cells);
    let (log, account, users) =
        resolve::resolve(&scanners, parts, &midnights, Names { decoder, format: columns.format });
    check_readable(path, &account, users)?;

    let summary = LogSummary {
        events: account.events,
        users,
        first: account.span.map(|(first, _)| first),
        last: account.span.map(|(_, last)| last),
        format: columns.format,
        separator: header.separator.into(),
        encoding: decoder.0.name(),
        columns: columns
            .found
            .iter()
            .map(|(&field, &column)| (field, header.names[column].clone()))
            .collect(),
        date_order: midnights.reading.order.map(|(order, _)| order),
        date_order_from: midnights.reading.order.map(|(_, clue)| clue),
        year_from_start: midnights.reading.lacks_years(),
        newest_first: account.is_newest_first(),
        skipped: Skip::ALL.into_iter().zip(account.skipped).filter(|&(_, rows)| rows > 0).collect(),
        unreadable_rows: account.unreadable_rows,
        unreadable: account.unreadable,
        is_cut_short,
    };
    Ok((log.build(), summary))
}

/// Why a thread stopped scanning early.
enum Stop {
    Failed(io::Error),
    Refused(Error),
}

/// Has every thread take chunks until there are none. The parts come back in the order of the file.
fn scan(
    path: &Path,
    sheet: Sheet,
    layout: &Layout,
    progress: Progress<'_>,
) -> Result<(Vec<Scanner>, Vec<Part>), Error> {
    let (chunks, rows) = (Mutex::new(sheet.chunks), AtomicUsize::new(0));
    let lock = || chunks.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |scanner: &mut Scanner, found: &mut Vec<Scanned>| {
        let (mut chunk, mut records) = (Chunk::default(), Records::new(sheet.header.separator));
        loop {
            let mut chunks = lock();
            let Some(number) = chunks.next(&mut chunk).map_err(Stop::Failed)? else { return Ok(()) };
            let (done, total) = chunks.progress();
            let cancelled = |cancelled| Stop::Refused(Error::new(ErrorKind::Cancelled, path, cancelled));
            progress.report("Reading the log", done, total).map_err(cancelled)?;
            drop(chunks);

            let scanned = scanner.scan(layout, &mut records, &chunk, number);
            let more = scanned.rows.len() + scanned.unreadable_rows as usize;
            found.push(scanned);
            if rows.fetch_add(more, Ordering::Relaxed) + more > MOST_ROWS {
                let problem =
                    format!("has over {MOST_ROWS} rows, which is the limit; export one course at a time");
                return Err(Stop::Refused(Error::invalid(path, problem)));
            }
            if scanner.days.iter().len() > MOST_DATES {
                return Err(Stop::Refused(times::too_many_dates(path)));
            }
        }
    };
    let run = |_| {
        let (mut scanner, mut found) = (Scanner::default(), Vec::new());
        let stop = work(&mut scanner, &mut found).inspect_err(|_| lock().stop()).err();
        (scanner, (found, stop))
    };
    let (scanners, (found, stops)): (Vec<_>, (Vec<_>, Vec<_>)) =
        (0..rayon::current_num_threads()).into_par_iter().map(run).unzip();

    let of_scanner = |(scanner, found): (usize, Vec<Scanned>)| {
        found.into_iter().map(move |scanned| Part { scanner, first_line: 0, scanned })
    };
    let mut parts: Vec<Part> = found.into_iter().enumerate().flat_map(of_scanner).collect();
    parts.sort_unstable_by_key(|part| part.scanned.number);
    let mut line = sheet.first_line;
    for part in &mut parts {
        part.first_line = line;
        line += part.scanned.lines;
    }
    match stops.into_iter().flatten().next() {
        Some(Stop::Failed(cause)) => Err(Sheet::failure(path, &cause, line)),
        Some(Stop::Refused(error)) => Err(error),
        None => Ok((scanners, parts)),
    }
}

/// Scoring several courses as one would rank students by how many they take.
fn check_one_course(path: &Path, scanners: &[Scanner]) -> Result<(), Error> {
    let courses =
        scanners.iter().flat_map(|scanner| scanner.what.iter()).map(|(_, what)| what.cells[3].trim_ascii());
    let courses: BTreeSet<&[u8]> = courses.filter(|course| !course.is_empty()).collect();
    if courses.len() <= 1 {
        return Ok(());
    }
    let some: Vec<String> = courses.iter().take(2).map(quote).collect();
    let problem = format!(
        "holds {} courses, such as {}; save each course's rows as a file of its own",
        courses.len(),
        some.join(" and ")
    );
    Err(Error::invalid(path, problem))
}

fn check_readable(path: &Path, account: &Account, users: usize) -> Result<(), Error> {
    let (bad, all) = (account.unreadable_rows, account.unreadable_rows + account.events);
    if let Some(first) = account.unreadable.first().filter(|_| 2 * bad > all || bad > 100 && 10 * bad > all) {
        let problem = format!(
            "{}. In all, {bad} of {all} rows cannot be read; mend them, or download the log again",
            first.cause
        );
        return Err(Error::invalid(path, problem).at(first.line));
    }
    if users == 0 && account.skipped[Skip::NoUser as usize] == account.events && account.events > 1 {
        return Err(Error::invalid(
            path,
            "no row has a name or a user id; use a log with its names, or pseudonyms, left in",
        ));
    }
    Ok(())
}
