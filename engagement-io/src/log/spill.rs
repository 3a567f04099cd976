//! A log of many courses, with its rows put aside by course so that one course at a time is in memory.
//!
//! The rows go to a temporary file as the scanners' numbers. Only what those stand for stays in memory.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use engagement_core::{Fact, Log};
use indexmap::IndexMap;
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::columns::Columns;
use super::courses::Faults;
use super::export::Export;
use super::interner::Interner;
use super::scan::{Day, Enrolment, Scanner};
use super::scanned::{MOST_LISTED, RawRow, Scanned};
use super::times::{Midnights, Part};
use super::{Field, LogSummary, MOST_ROWS, Unreadable, conclude, too_many_rows};
use crate::Error;
use crate::read::Header;

/// A site of up to this many bytes of rows is never written to disk.
const IN_MEMORY: usize = 32 << 20;
/// About how many rows a thread sorts by course at a time.
pub(super) const RUN: usize = 1 << 20;
/// The most courses in a log. Many more would mean that its course column holds something else.
const MOST_COURSES: usize = 100_000;

/// A log's courses. They are numbered in the order in which they were found.
pub(crate) struct Spill {
    file: Mutex<SpooledTempFile>,
    folder: PathBuf,
    /// By name in lower case. The empty name has the rows outside any course.
    courses: IndexMap<String, Piles>,
    /// For each export and scanner, the course of each number for what was done.
    course_of: Vec<Vec<Vec<u32>>>,
    exports: Vec<Kept>,
    /// The unreadable rows that are of no course.
    strays: (u64, Vec<Unreadable>),
}

/// What is known of one course.
#[derive(Default)]
struct Piles {
    name: String,
    by_export: BTreeMap<usize, Pile>,
}

/// One course's share of one export.
#[derive(Default)]
struct Pile {
    /// The offset and the length in words of each stretch of its rows, in the order of the export.
    stretches: Vec<(u64, usize)>,
    rows: usize,
    enrolments: Vec<Enrolment>,
    faults: Faults,
}

/// An export without its rows.
struct Kept {
    path: PathBuf,
    header: Header,
    columns: Columns,
    scanners: Vec<Scanner>,
    midnights: Midnights,
    first_lines: Vec<u64>,
    is_cut: Option<bool>,
}

impl Spill {
    pub(super) fn new(folder: &Path) -> Self {
        let file = Mutex::new(tempfile::spooled_tempfile_in(IN_MEMORY, folder));
        let (courses, course_of, exports, strays) = Default::default();
        Self { file, folder: folder.to_owned(), courses, course_of, exports, strays }
    }

    /// Moves out the rows that the exports have.
    pub(super) fn take(&mut self, exports: &mut [Export<'_>]) -> Result<(), Error> {
        self.course_of.resize(exports.len(), Vec::new());
        for (number, export) in exports.iter_mut().enumerate() {
            self.course_of[number].resize(export.scanners.len(), Vec::new());
            for (place, scanner) in export.scanners.iter().enumerate() {
                for (_, what) in scanner.what.iter().skip(self.course_of[number][place].len()) {
                    let course =
                        self.course(what.course.map_or("", |course| &scanner.courses.at(course).name));
                    self.course_of[number][place].push(course as u32);
                }
            }
            if self.courses.len() > MOST_COURSES {
                let problem =
                    format!("has over {MOST_COURSES} courses, which is the limit; check its course column");
                return Err(Error::invalid(export.path, problem));
            }
            let (mut runs, mut rows) = (Vec::<Vec<&mut Part>>::new(), RUN);
            for part in export.parts.iter_mut().filter(|part| !part.scanned.rows.is_empty()) {
                if rows >= RUN {
                    rows = 0;
                    runs.push(Vec::new());
                }
                rows += part.scanned.rows.len();
                runs.last_mut().into_iter().zip([part]).for_each(|(run, part)| run.push(part));
            }
            let width = width(&export.columns);
            let written: io::Result<Vec<_>> =
                runs.into_par_iter().map(|run| self.write(run, &self.course_of[number], width)).collect();
            for (course, stretch) in
                written.map_err(|cause| Error::writing(&self.folder, &cause))?.into_iter().flatten()
            {
                let pile = self.courses[course].by_export.entry(number).or_default();
                pile.rows += stretch.1 / width;
                pile.stretches.push(stretch);
            }
        }
        Ok(())
    }

    /// The number of the course with this name. Of its spellings, the first in alphabetical order is kept.
    fn course(&mut self, name: &str) -> usize {
        let entry = self.courses.entry(name.to_lowercase());
        let (number, course) = (entry.index(), entry.or_default());
        if course.name.is_empty() || name < course.name.as_str() {
            name.clone_into(&mut course.name);
        }
        number
    }

    /// Sorts some parts' rows by course, writes them, and returns the stretch of each course.
    fn write(
        &self,
        run: Vec<&mut Part>,
        course_of: &[Vec<u32>],
        width: usize,
    ) -> io::Result<Vec<(usize, (u64, usize))>> {
        let mut starts = vec![0; self.courses.len() + 1];
        for part in &run {
            let course_of = &course_of[part.scanner];
            part.scanned
                .rows
                .iter()
                .for_each(|row| starts[course_of[row.what as usize] as usize + 1] += width);
        }
        (1..starts.len()).for_each(|course| starts[course] += starts[course - 1]);
        let (mut words, mut ends) = (vec![0_u32; starts[self.courses.len()]], starts.clone());
        for Part { scanner, scanned, .. } in run {
            let ((rows, counts), scanners, course_of) =
                (scanned.take_rows(), course_of.len(), &course_of[*scanner]);
            for (at, RawRow { who, what, when }) in rows.into_iter().enumerate() {
                let end = &mut ends[course_of[what as usize] as usize];
                words[*end..*end + 3].copy_from_slice(&[who * scanners as u32 + *scanner as u32, what, when]);
                counts.get(at).iter().for_each(|&&count| words[*end + 3] = count);
                *end += width;
            }
        }
        let mut file = self.file();
        let offset = file.stream_position()?;
        file.write_all(bytemuck::cast_slice(&words))?;
        let stretches = starts.windows(2).map(|ends| (offset + 4 * ends[0] as u64, ends[1] - ends[0]));
        Ok(stretches.enumerate().filter(|(_, (_, words))| *words > 0).collect())
    }

    /// Takes the rest of the exports, whose dates must be settled.
    pub(super) fn close(mut self, mut exports: Vec<Export<'_>>) -> Result<Self, Error> {
        self.take(&mut exports)?;
        for (number, Export { path, header, columns, mut scanners, parts, midnights, .. }) in
            exports.into_iter().enumerate()
        {
            let (first_lines, mut strays): (Vec<u64>, _) =
                (parts.iter().map(|part| part.first_line).collect(), Faults::default());
            for (place, scanner) in scanners.iter_mut().enumerate() {
                for enrolment in std::mem::take(&mut scanner.enrolments) {
                    let course = self.course_of[number][place][enrolment.row.what as usize];
                    self.courses[course as usize]
                        .by_export
                        .entry(number)
                        .or_default()
                        .enrolments
                        .push(enrolment);
                }
                for (course, faults) in std::mem::take(&mut scanner.faults) {
                    // Exports that were joined end to end repeat their header.
                    let is_heading = |name: &&String| {
                        columns.get(Field::Course).is_some_and(|at| name.starts_with(&header.names[at]))
                    };
                    let found = course.map(|course| scanner.courses.at(course));
                    match found.filter(|found| {
                        !found.name.is_empty() && (found.rows > 0 || !is_heading(&&found.name))
                    }) {
                        Some(found) => {
                            let course = self.course(&found.name);
                            self.courses[course].by_export.entry(number).or_default().faults.add(faults);
                        }
                        None => strays.add(faults),
                    }
                }
            }
            self.strays.0 += strays.rows;
            self.strays
                .1
                .extend(listed(&strays, &first_lines).map(|(line, cause)| Unreadable { line, cause }));
            let is_cut = parts.iter().rev().find_map(|part| part.scanned.is_cut);
            self.exports.push(Kept {
                path: path.to_owned(),
                header,
                columns,
                scanners,
                midnights,
                first_lines,
                is_cut,
            });
        }
        let piles = self.courses.values_mut().flat_map(|course| course.by_export.values_mut());
        piles.for_each(|pile| pile.enrolments.sort_unstable_by_key(|enrolment| enrolment.place));
        let readable = self.courses.values().map(Piles::rows).sum::<usize>() as u64;
        super::check_readable(&self.exports[0].path, self.strays.0, readable, &self.strays.1).map(|()| self)
    }

    /// Each course's number, name and rows. The empty name has the rows outside any course.
    pub(crate) fn courses(&self) -> impl Iterator<Item = (usize, &str, usize)> {
        self.courses
            .values()
            .enumerate()
            .map(|(number, course)| (number, course.name.as_str(), course.rows()))
    }

    /// How many unreadable rows are of no course, and the first of them.
    pub(crate) fn strays(&self) -> &(u64, Vec<Unreadable>) {
        &self.strays
    }

    /// The headings of the columns that were used.
    pub(crate) fn headings(&self) -> BTreeMap<Field, String> {
        self.exports[0].columns.headings(&self.exports[0].header)
    }

    /// One course's log, as reading that course alone gives it.
    pub(crate) fn read(&self, course: usize) -> Result<(Log, LogSummary), Error> {
        let course = &self.courses[course];
        if course.rows() > MOST_ROWS {
            return Err(too_many_rows(&self.exports[0].path));
        }
        let export = |(&number, pile): (&usize, &Pile)| {
            let kept = &self.exports[number];
            let (scanner, scanned, midnights) =
                self.gather(kept, pile).map_err(|cause| Error::reading(&self.folder, &cause))?;
            let mut export =
                Export::new(&kept.path, kept.header.clone(), kept.columns.clone(), vec![scanner]);
            (export.parts, export.midnights) = (vec![Part { scanned, ..Part::default() }], midnights);
            export.label().map(|()| export)
        };
        let (log, summary) = conclude(course.by_export.iter().map(export).collect::<Result<_, _>>()?)?;
        Ok((log, LogSummary { courses: [(course.name.clone(), course.rows() as u64)].into(), ..summary }))
    }

    /// What a scanner would have made of this course's rows alone.
    fn gather(&self, kept: &Kept, pile: &Pile) -> io::Result<(Scanner, Scanned, Midnights)> {
        let (mut own, mut midnights, mut enrolments) =
            (Scanner::default(), Vec::new(), pile.enrolments.iter());
        let mut scanned =
            Scanned { is_cut: kept.is_cut, unreadable_rows: pile.faults.rows, ..Scanned::default() };
        scanned.unreadable = listed(&pile.faults, &kept.first_lines).collect();
        scanned.rows.reserve(pile.rows);
        let unseen = |scanner: &Scanner| {
            [scanner.who.iter().len(), scanner.what.iter().len(), scanner.days.iter().len()]
                .map(Renumbering::new)
        };
        let (mut numbers, mut words): (Vec<_>, _) =
            (kept.scanners.iter().map(unseen).collect(), Vec::<u32>::new());
        for &(offset, len) in &pile.stretches {
            words.resize(len, 0);
            let mut file = self.file();
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
            drop(file);
            for words in words.chunks_exact(width(&kept.columns)) {
                let (place, who) =
                    ((words[0] % kept.scanners.len() as u32) as usize, words[0] / kept.scanners.len() as u32);
                let (from, [whos, whats, days], found) = (
                    &kept.scanners[place],
                    &mut numbers[place],
                    RawRow { who, what: words[1], when: words[2] },
                );
                let (who, what) = (
                    whos.of(found.who, &from.who, &mut own.who),
                    whats.of(found.what, &from.what, &mut own.what),
                );
                let date = days.of(found.date() as u32, &from.days, &mut own.days);
                if date as usize == midnights.len() {
                    midnights.push(kept.midnights.by_scanner[place][found.date()]);
                }
                // The row's own line is gone, so a date that does not exist is reported where it first stood.
                if let (None, Day::Written(_, (part, line))) = (midnights[date as usize], own.days.at(date)) {
                    scanned.jumps.push((scanned.rows.len(), kept.first_lines[*part] + line));
                }
                let row = RawRow { who, what, ..found.on(date) };
                if matches!(own.what.at(what).fact, Some(Fact::Joined | Fact::Left)) {
                    let place = (0, scanned.rows.len());
                    own.enrolments.extend(enrolments.next().map(|found| Enrolment {
                        place,
                        row,
                        ..found.clone()
                    }));
                }
                scanned.rows.push(row);
                scanned.counts.extend(words.get(3));
            }
        }
        own.recount(&scanned.rows);
        Ok((own, scanned, Midnights { reading: kept.midnights.reading, by_scanner: vec![midnights] }))
    }

    fn file(&self) -> MutexGuard<'_, SpooledTempFile> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Piles {
    fn rows(&self) -> usize {
        self.by_export.values().map(|pile| pile.rows).sum()
    }
}

/// From one interner's numbers to another's, plus one, so that 0 stands for a value that has not been met.
struct Renumbering(Vec<u32>);

impl Renumbering {
    fn new(len: usize) -> Self {
        Self(vec![0; len])
    }

    #[inline]
    fn of<V: Clone>(&mut self, number: u32, from: &Interner<V>, to: &mut Interner<V>) -> u32 {
        let known = &mut self.0[number as usize];
        if *known == 0 {
            *known = to.copy(from, number) + 1;
        }
        *known - 1
    }
}

/// The words of a row in the file: who, what, when, and perhaps a count.
fn width(columns: &Columns) -> usize {
    3 + usize::from(columns.get(Field::Count).is_some())
}

/// The lines and the causes of the first faults.
fn listed<'a>(faults: &'a Faults, first_lines: &'a [u64]) -> impl Iterator<Item = (u64, String)> {
    faults
        .first
        .iter()
        .take(MOST_LISTED)
        .map(|((part, line), cause)| (first_lines[*part] + line, cause.clone()))
}
