//! One file of a log, scanned by all threads.

use std::path::Path;

use engagement_core::Time;

use super::columns::{Columns, no_log};
use super::feed::Feed;
use super::identity::Names;
use super::labels::{self, Label};
use super::layout::Layout;
use super::scan::Scanner;
use super::scanned::RawRow;
use super::times::{self, Midnights, Part};
use super::{Field, LogFormat, LogOptions};
use crate::read::{Decoder, Header, Sheet};
use crate::{Error, ErrorKind};

pub(super) struct Export<'a> {
    pub path: &'a Path,
    pub header: Header,
    pub columns: Columns,
    pub names: Names,
    pub scanners: Vec<Scanner>,
    /// What each scanner's numbers for what was done stand for. Empty until it is [labelled](Self::label).
    pub labels: Vec<Vec<Label>>,
    /// In the order of the file.
    pub parts: Vec<Part>,
    /// Empty until the dates are settled.
    pub midnights: Midnights,
}

impl<'a> Export<'a> {
    pub(super) fn new(path: &'a Path, header: Header, columns: Columns, scanners: Vec<Scanner>) -> Self {
        let (names, (labels, parts, midnights)) =
            (Names { decoder: Decoder::of([]), format: columns.format }, Default::default());
        Self { path, header, columns, names, scanners, labels, parts, midnights }
    }

    /// An export with no rows yet, and what will give it them.
    pub(super) fn open(path: &'a Path, options: &LogOptions) -> Result<(Self, Feed), Error> {
        let sheet = Sheet::open(path, |header| Columns::find(header, &options.columns).found.len())?;
        let header = sheet.header.clone();
        let columns = Columns::find(&header, &options.columns);
        columns.check(&header, &options.columns, path)?;
        let format = columns.format;
        let needs_start = format == LogFormat::Oulad && columns.get(Field::Presentation).is_none();
        let start = options.start.or_else(|| super::courses::start_in_name(path).filter(|_| needs_start));
        let options = &LogOptions { start, ..options.clone() };
        if needs_start && start.is_none() {
            let problem = "counts days from the course's start; give that with `--start YYYY-MM-DD`, or `start` in \
                           the course file";
            return Err(Error::new(ErrorKind::YearMissing, path, problem));
        }

        let scanners: Vec<_> = (0..rayon::current_num_threads()).map(|_| Scanner::default()).collect();
        let feed = Feed::new(path, sheet, Layout::new(&columns, &header, options), scanners.len())?;
        Ok((Self::new(path, header, columns, scanners), feed))
    }

    /// Nine columns under headings that we do not know are Moodle's only if its ids are where they should be.
    pub(super) fn check_guess(&self, options: &LogOptions) -> Result<(), Error> {
        let is_guess = self.columns.format == LogFormat::Moodle
            && self.columns.language.is_none()
            && options.columns.is_empty();
        if is_guess && self.scanners.iter().flat_map(|scanner| scanner.who.iter()).all(|(_, who)| who.id == 0)
        {
            return Err(no_log(&self.header, "student", self.path));
        }
        Ok(())
    }

    /// Settles its encoding, and puts what was done into words.
    pub(super) fn label(&mut self) -> Result<(), Error> {
        self.names.decoder = Decoder::of(self.scanners.iter().flat_map(Scanner::cells));
        self.labels = Label::all(&self.scanners, self.names);
        if self.columns.format == LogFormat::Oulad && self.columns.get(Field::Component).is_none() {
            labels::add_kinds(&mut self.labels, self.path, self.names)?;
        }
        Ok(())
    }

    /// Its rows in memory, with the unreadable ones, so that a file of nothing else comes to the limit too.
    pub(super) fn rows_held(&self) -> usize {
        self.rows() + self.parts.iter().map(|part| part.scanned.unreadable_rows as usize).sum::<usize>()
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
