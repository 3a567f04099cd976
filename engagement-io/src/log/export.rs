//! One file of a log, scanned by all threads.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use engagement_core::{Progress, Time};
use rayon::prelude::*;

use super::columns::{Columns, no_log};
use super::identity::Names;
use super::labels::{self, Label};
use super::layout::Layout;
use super::scan::{MOST_DATES, RawRow, Scanned, Scanner};
use super::times::{self, Midnights, Part};
use super::{Field, Format, LogOptions};
use crate::read::{Chunk, Decoder, Header, Records, Sheet};
use crate::{Error, ErrorKind};

/// The most rows that one log can have. They take 20 bytes each while it is read.
const MOST_ROWS: usize = 250_000_000;

pub(super) struct Export<'a> {
    pub path: &'a Path,
    pub header: Header,
    pub columns: Columns,
    pub names: Names,
    pub scanners: Vec<Scanner>,
    /// What each scanner's numbers for what was done stand for.
    pub labels: Vec<Vec<Label>>,
    /// In the order of the file.
    pub parts: Vec<Part>,
    /// Empty until the dates are settled.
    pub midnights: Midnights,
}

impl<'a> Export<'a> {
    /// `rows` counts the rows of all the files of the log.
    pub(super) fn scan(
        path: &'a Path,
        options: &LogOptions,
        rows: &AtomicUsize,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let sheet = Sheet::open(path, |header| Columns::find(header, &options.columns).found.len())?;
        let header = sheet.header.clone();
        let columns = Columns::find(&header, &options.columns);
        columns.check(&header, &options.columns, path)?;
        let format = columns.format;
        if format == Format::Oulad && options.start.is_none() && columns.get(Field::Presentation).is_none() {
            let problem = "counts days from the course's start; give that with `--start YYYY-MM-DD`, or `start` in \
                           the course file";
            return Err(Error::new(ErrorKind::YearMissing, path, problem));
        }

        let (scanners, parts) = scan(path, sheet, &Layout::new(&columns, &header, options), rows, progress)?;
        // Nine columns under headings that we do not know are Moodle's only if its ids are where they should be.
        let has_ids = scanners.iter().flat_map(|scanner| scanner.who.iter()).any(|(_, who)| who.id != 0);
        if format == Format::Moodle && columns.language.is_none() && options.columns.is_empty() && !has_ids {
            return Err(no_log(&header, "student", path));
        }
        let names = Names { decoder: Decoder::of(scanners.iter().flat_map(Scanner::cells)), format };
        let mut labels = Label::all(&scanners, names);
        if format == Format::Oulad && columns.get(Field::Component).is_none() {
            labels::add_kinds(&mut labels, path, names)?;
        }
        Ok(Self { path, header, columns, names, scanners, labels, parts, midnights: Midnights::default() })
    }

    pub(super) fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.scanned.rows.len()).sum()
    }

    /// Each row whose date exists: its part, its index there, the row and its time.
    pub(super) fn timed(&self) -> impl DoubleEndedIterator<Item = (usize, usize, RawRow, Time)> {
        self.parts.iter().enumerate().flat_map(|(number, part)| {
            let midnights = &self.midnights.by_scanner[part.scanner];
            let rows = part.scanned.rows.iter().enumerate();
            rows.filter_map(move |(index, &row)| Some((number, index, row, times::time(midnights, row)?)))
        })
    }

    /// The earliest and the latest time.
    pub(super) fn span(&self) -> Option<(Time, Time)> {
        self.timed().map(|(.., time)| (time, time)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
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
    rows: &AtomicUsize,
    progress: Progress<'_>,
) -> Result<(Vec<Scanner>, Vec<Part>), Error> {
    let chunks = Mutex::new(sheet.chunks);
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
        found.into_iter().map(move |scanned| Part { scanner, scanned, ..Part::default() })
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
