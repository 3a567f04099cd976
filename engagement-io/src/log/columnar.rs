//! Scans Parquet without turning it into text.
//!
//! The first row with a new person or activity goes through the scanner like a row of CSV. What came of it is
//! remembered under the cells' codes, so that later rows cost two lookups.

use std::io;

use engagement_core::{Fact, Time};
use foldhash::HashMap;
use jiff::Timestamp;

use super::LogFormat;
use super::interner::Interner;
use super::layout::Layout;
use super::scan::Scanner;
use super::scanned::{RawRow, Scanned};
use crate::dates::wall_clock;
use crate::read::Rejoined;
use crate::read::parquet::{Batch, Cells, Slice, Words};

/// A whole number below this is its own code.
const FIRST_TEXT: u32 = 1 << 31;

/// What one thread remembers.
#[derive(Default)]
pub(super) struct Memo {
    texts: Interner<()>,
    /// Each column's latest dictionary, and the codes of its words.
    dictionaries: HashMap<usize, (Words, Vec<u32>)>,
    who: HashMap<[u32; 3], u32>,
    what: HashMap<[u32; 8], Deed>,
    buffers: [Vec<u8>; 2],
}

#[derive(Clone, Copy)]
struct Deed {
    /// Its number, unless it is of a course that is not wanted.
    what: Option<u32>,
    course: Option<u32>,
}

impl Memo {
    pub(super) fn scan(
        &mut self,
        scanner: &mut Scanner,
        layout: &Layout,
        slice: &Slice,
        number: usize,
    ) -> io::Result<Scanned> {
        let who = [layout.student, layout.student_id.unwrap_or(usize::MAX), layout.real_user];
        let [item, id, component, action, target, course] = layout.what;
        let what = [
            item,
            id,
            component,
            action,
            target,
            course,
            layout.course.map_or(usize::MAX, |[_, run]| run),
            layout.origin,
        ];
        // Moodle's report tells who did what in sentences, which codes cannot stand for.
        let can_recall = !layout.format.is_report() && !layout.used.contains(&layout.description);
        let (mut scanned, mut room) = (
            Scanned { number, rows: Vec::with_capacity(slice.len()), ..Scanned::default() },
            Rejoined::default(),
        );
        slice.read(
            |column| layout.used.contains(&column),
            |batch| {
                let (who, what) = (self.keys(&batch, who, can_recall), self.keys(&batch, what, can_recall));
                let mut texts = vec![Vec::new(); batch.columns.len()];
                // A site has too many activities for the cache. In a loop this short, many lookups wait for memory at once.
                let deeds: Vec<Option<Deed>> = what.iter().map(|key| self.what.get(key).copied()).collect();
                for (at, (who, what)) in who.iter().zip(&what).enumerate() {
                    let line = scanned.lines;
                    scanned.lines += 1;
                    let deed = deeds[at].or_else(|| self.what.get(what).copied());
                    if deed
                        .and_then(|deed| {
                            self.recall(scanner, layout, (&batch, at), (who, deed), &mut scanned)
                        })
                        .is_some()
                    {
                        continue;
                    }
                    let cells =
                        batch.columns.iter().zip(&mut texts).map(|(column, text)| column.text(at, text));
                    let Some(row) = scanner.take(layout, room.of_cells(cells, line), &mut scanned) else {
                        continue;
                    };
                    let is_enrolment = row.is_some_and(|row| {
                        matches!(scanner.what.at(row.what).fact, Some(Fact::Joined | Fact::Left))
                    });
                    if can_recall && !is_enrolment {
                        self.who.extend(row.map(|row| (*who, row.who)));
                        self.what
                            .insert(*what, Deed { what: row.map(|row| row.what), course: scanner.course });
                    }
                }
                Ok(())
            },
        )?;
        scanner.count(&scanned.rows);
        Ok(scanned)
    }

    /// Takes a row of a known activity if its person is known too, and nothing is wrong with it.
    #[inline(always)]
    fn recall(
        &mut self,
        scanner: &mut Scanner,
        layout: &Layout,
        (batch, at): (&Batch, usize),
        (who, Deed { what, course }): (&[u32; 3], Deed),
        scanned: &mut Scanned,
    ) -> Option<()> {
        let line = scanned.lines - 1;
        let known = match what {
            Some(what) => Some((*self.who.get(who)?, what)),
            None => None,
        };
        let count = match layout.count.map(|column| &batch.columns[column]) {
            None => None,
            Some(Cells::Whole(counts)) => Some(u32::try_from(counts[at]).ok()?),
            Some(other) => Some(super::scan::clicks(other.text(at, &mut self.buffers[0]))?),
        };
        let when = match (&batch.columns[layout.time], batch.columns.get(layout.date)) {
            (Cells::Clock { seconds, is_instant }, None) if layout.format != LogFormat::Oulad => scanner
                .exact(match is_instant {
                    true => wall_clock(Timestamp::from_second(seconds[at]).ok()?, &layout.zone)?,
                    false => Time::from_seconds(seconds[at]).ok()?,
                }),
            (time, date) => {
                let [first, second] = &mut self.buffers;
                let cells = [time.text(at, first), date.map_or(&[], |date| date.text(at, second))];
                scanner.when(layout, cells, course, (scanned.number, line))
            }
        }?;
        course.iter().for_each(|&course| scanner.courses.at_mut(course).rows += 1);
        if let Some((who, what)) = known {
            scanned.counts.extend(count);
            scanned.keep(RawRow { who, what, when }, line);
        }
        Some(())
    }

    /// Each row's codes in these columns. Equal codes mean equal cells, in any file.
    fn keys<const N: usize>(
        &mut self,
        batch: &Batch,
        columns: [usize; N],
        are_needed: bool,
    ) -> Vec<[u32; N]> {
        let mut keys = vec![[0; N]; batch.rows];
        let mut code = |text: &[u8]| FIRST_TEXT + self.texts.intern(text, 0, || ()).0;
        for (place, column) in columns.into_iter().enumerate().filter(|_| are_needed) {
            let (Some(cells), keys) = (batch.columns.get(column), keys.iter_mut().map(|key| &mut key[place]))
            else {
                continue;
            };
            match cells {
                Cells::Same(_) => {
                    let same = code(cells.text(0, &mut self.buffers[0]));
                    keys.for_each(|key| *key = same);
                }
                Cells::Text(places, words) => {
                    if !self.dictionaries.get(&column).is_some_and(|(known, _)| known.is(words)) {
                        self.dictionaries.insert(
                            column,
                            (words.clone(), (0..words.len()).map(|at| code(words.get(at))).collect()),
                        );
                    }
                    let codes = &self.dictionaries[&column].1;
                    keys.zip(places).for_each(|(key, &at)| *key = codes[at as usize]);
                }
                _ => keys.enumerate().for_each(|(at, key)| {
                    *key = match cells {
                        Cells::Whole(numbers) if (0..FIRST_TEXT.into()).contains(&numbers[at]) => {
                            numbers[at] as u32
                        }
                        _ => code(cells.text(at, &mut self.buffers[0])),
                    };
                }),
            }
        }
        keys
    }
}
