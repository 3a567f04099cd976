//! One thread's pass over its chunks of a log. Each row becomes three small numbers; what they mean is settled
//! later, once for each distinct value, when the whole file is known.

use std::ops::RangeInclusive;

use engagement_core::{Fact, Time};
use jiff::tz::TimeZone;

use super::columns::{Columns, Field};
use super::description::{self, Id, Subject};
use super::interner::Interner;
use crate::dates::{Spelling, Stamp, whole_number};
use crate::error::quote;
use crate::number::Number;
use crate::read::{Chunk, Record, Records};

/// A row's time is the number of its date, above this many bits of seconds since midnight.
const SECOND_BITS: u32 = 17;
/// The most distinct dates that a log can have: those of 89 years.
pub(super) const MOST_DATES: usize = 1 << (32 - SECOND_BITS);
/// The most unreadable rows that are listed.
pub(super) const MOST_LISTED: usize = 20;

/// A row, as numbers in one scanner's interners. It has the size of the finished row, which reuses its memory.
#[derive(Clone, Copy)]
pub(super) struct RawRow {
    pub who: u32,
    pub what: u32,
    when: u32,
}

impl RawRow {
    #[inline]
    pub(super) fn date(self) -> usize {
        (self.when >> SECOND_BITS) as usize
    }

    #[inline]
    pub(super) fn seconds(self) -> u32 {
        self.when & ((1 << SECOND_BITS) - 1)
    }
}

/// A name, and the first user id of a row that has it.
pub(super) struct Who {
    pub id: Id,
    /// This kind of event names its actor first.
    pub names_actor: bool,
    /// The row affects somebody else, whose id this may be.
    pub affects_other: bool,
    pub rows: u64,
}

pub(super) struct What {
    /// The item, the component, the action and the course.
    pub cells: [Box<[u8]>; 4],
    pub module: Id,
    /// It came from a script or a restore, not from a person at a screen.
    pub is_automatic: bool,
    pub fact: Option<Fact>,
    subject: Subject,
}

#[derive(Clone, Copy)]
pub(super) enum Day {
    /// Its parts, and the chunk and line where it was first seen.
    Written(Spelling, (usize, u64)),
    Exact(Time),
}

/// Somebody was enrolled or unenrolled.
pub(super) struct Enrolment {
    /// Its chunk and line.
    pub place: (usize, u64),
    pub row: RawRow,
    pub fact: Fact,
    pub name: Box<[u8]>,
    pub id: Id,
}

/// What one chunk held.
#[derive(Default)]
pub(super) struct Scanned {
    pub number: usize,
    pub rows: Vec<RawRow>,
    pub counts: Vec<u32>,
    /// The number of line ends.
    pub lines: u64,
    /// The index and the line of each row that is not on the line after the row before it.
    pub jumps: Vec<(usize, u64)>,
    /// Whether its last row, if it has one, stops short.
    pub is_cut: Option<bool>,
    pub unreadable_rows: u64,
    /// The line and the cause of the first few.
    pub unreadable: Vec<(u64, String)>,
}

impl Scanned {
    /// The number of line ends before a row in this chunk.
    pub(super) fn line_of(jumps: &[(usize, u64)], row: usize) -> u64 {
        let (since, line) =
            jumps[..jumps.partition_point(|jump| jump.0 <= row)].last().copied().unwrap_or((0, 0));
        line + (row - since) as u64
    }

    pub(super) fn reject(&mut self, line: u64, cause: impl FnOnce() -> String) {
        self.unreadable_rows += 1;
        if self.unreadable.len() < MOST_LISTED {
            self.unreadable.push((line, cause()));
        }
    }
}

/// The columns, in the form that is quickest to use. A missing one is past the end of every row, and so empty.
pub(super) struct Layout {
    time: usize,
    student: usize,
    affected: usize,
    description: usize,
    origin: usize,
    count: Option<usize>,
    what: [usize; 4],
    /// The columns of `what`, with neighbours joined, so that they usually make one key with no copying.
    what_spans: Vec<RangeInclusive<usize>>,
    /// A row may lack its last cells, but none of those that say who did what, and when.
    widths: RangeInclusive<usize>,
    zone: TimeZone,
}

impl Layout {
    pub(super) fn new(columns: &Columns, width: usize, zone: TimeZone) -> Self {
        const MISSING: usize = u32::MAX as usize >> 1;
        let column = |field| columns.get(field).unwrap_or(MISSING);
        let what = [Field::Item, Field::Component, Field::Action, Field::Course].map(column);
        let mut present: Vec<usize> = what.into_iter().filter(|&column| column != MISSING).collect();
        present.sort_unstable();
        let needed = columns.found.iter().filter(|(field, _)| **field != Field::Affected);
        Self {
            time: column(Field::Time),
            student: column(Field::Student),
            affected: column(Field::Affected),
            description: column(Field::Description),
            origin: column(Field::Origin),
            count: columns.get(Field::Count),
            what,
            what_spans: present.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect(),
            widths: needed.map(|(_, column)| column + 1).max().unwrap_or(0)..=width,
            zone,
        }
    }
}

/// Why a row cannot be read.
enum Fault {
    Quote,
    Width,
    Time,
    Count,
}

#[derive(Default)]
pub(super) struct Scanner {
    pub who: Interner<Who>,
    pub what: Interner<What>,
    pub days: Interner<Day>,
    pub enrolments: Vec<Enrolment>,
    /// The date of the row before, which is nearly always that of the next, and its number.
    last_date: (Vec<u8>, Option<u32>),
    key: Vec<u8>,
    rows: Vec<RawRow>,
}

impl Scanner {
    pub(super) fn scan(
        &mut self,
        layout: &Layout,
        records: &mut Records,
        chunk: &Chunk,
        number: usize,
    ) -> Scanned {
        let (mut scanned, mut next_line) = (Scanned { number, ..Scanned::default() }, 0);
        self.rows.clear();
        while let Some(record) = records.next(chunk) {
            match self.row(layout, record, &mut scanned) {
                Ok(row) => {
                    if record.line != next_line {
                        scanned.jumps.push((self.rows.len(), record.line));
                    }
                    (next_line, scanned.is_cut) = (record.line + 1, Some(false));
                    self.rows.push(row);
                }
                Err(_) if record.filled() == 0 && !record.is_broken => {}
                Err(fault) => {
                    scanned.is_cut = Some(record.len() < *layout.widths.start());
                    scanned.reject(record.line, || fault.describe(layout, record));
                }
            }
        }
        Scanned { rows: self.rows.clone(), lines: records.rewind(), ..scanned }
    }

    #[inline]
    fn row(&mut self, layout: &Layout, record: Record<'_>, scanned: &mut Scanned) -> Result<RawRow, Fault> {
        if record.is_broken {
            return Err(Fault::Quote);
        }
        if record.len() < *layout.widths.start()
            || record.len() > *layout.widths.end() && record.filled() > *layout.widths.end()
        {
            return Err(Fault::Width);
        }
        let count = layout.count.map(|column| clicks(record.cell(column)).ok_or(Fault::Count)).transpose()?;
        let when = self
            .when(record.cell(layout.time), &layout.zone, (scanned.number, record.line))
            .ok_or(Fault::Time)?;
        scanned.counts.extend(count);

        let description = record.cell(layout.description);
        let module = description::module(description);
        let is_automatic = matches!(record.cell(layout.origin).trim_ascii(), b"cli" | b"restore");
        let key = if let [span] = &layout.what_spans[..] {
            record.span(span.clone())
        } else {
            self.key.clear();
            for span in &layout.what_spans {
                self.key.extend_from_slice(record.span(span.clone()));
                self.key.push(0);
            }
            &self.key
        };
        let (what, &mut What { subject, fact, .. }) =
            self.what.intern(key, module << 1 | u64::from(is_automatic), || {
                let cells = layout.what.map(|column| Box::from(record.cell(column)));
                let action = String::from_utf8_lossy(record.cell(layout.what[2]));
                What {
                    cells,
                    module,
                    is_automatic,
                    fact: Fact::of_action(&action),
                    subject: Subject::of(&action),
                }
            });

        let (name, affected) = (record.cell(layout.student), record.cell(layout.affected));
        let id = description::first_user(description);
        let affects_other = affected != b"-" && names_other(affected, name);
        let names_actor = subject == Subject::Actor || subject == Subject::Attempter && !affects_other;
        let tag = id << 2 | u64::from(names_actor) << 1 | u64::from(affects_other);
        let (who, seen) = self.who.intern(name, tag, || Who { id, names_actor, affects_other, rows: 0 });
        seen.rows += 1;

        let row = RawRow { who, what, when };
        if let Some(fact @ (Fact::Joined | Fact::Left)) = fact {
            self.enrolments.push(Enrolment {
                place: (scanned.number, record.line),
                row,
                fact,
                name: affected.into(),
                id: description::enrolled_user(description),
            });
        }
        Ok(row)
    }

    #[inline]
    fn when(&mut self, cell: &[u8], zone: &TimeZone, place: (usize, u64)) -> Option<u32> {
        let (date, seconds) = match Stamp::parse(cell, zone)? {
            Stamp::Written(date, seconds) => match self.last_date {
                (ref last, Some(number)) if last == date => (number, seconds),
                _ => (self.another_date(date, place)?, seconds),
            },
            Stamp::Exact(time) => {
                let seconds = time.seconds() % 86_400;
                let midnight = Time::from_seconds(time.seconds() - seconds).ok()?;
                (self.days.intern(&[], midnight.seconds() as u64, || Day::Exact(midnight)).0, seconds as u32)
            }
        };
        // Past MOST_DATES this wraps, and the whole file is refused.
        Some(date << SECOND_BITS | seconds)
    }

    fn another_date(&mut self, date: &[u8], place: (usize, u64)) -> Option<u32> {
        let number = match self.days.find(date, 0) {
            Some(number) => number,
            None => {
                let day = Day::Written(Spelling::parse(date)?, place);
                self.days.intern(date, 0, || day).0
            }
        };
        date.clone_into(&mut self.last_date.0);
        self.last_date.1 = Some(number);
        Some(number)
    }
}

fn names_other(affected: &[u8], name: &[u8]) -> bool {
    ![&b"-"[..], b"", name.trim_ascii()].contains(&affected.trim_ascii())
}

/// A count of clicks, which a spreadsheet may have given decimals, an exponent or groups of thousands.
#[inline]
fn clicks(cell: &[u8]) -> Option<u32> {
    let formatted = || {
        let number = match Number::parse(str::from_utf8(cell).ok()?)? {
            Number::Clear(number) => number,
            // `1.200` is no whole number unless it is thousands, but `1.000` is either.
            Number::Either { decimal, grouped, .. } => (decimal.fract() != 0.0).then_some(grouped)?,
        };
        (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
    };
    whole_number(cell).or_else(formatted)?.try_into().ok()
}

impl Fault {
    fn describe(self, layout: &Layout, record: Record<'_>) -> String {
        match self {
            Self::Quote => "a quote is opened and never closed".into(),
            Self::Width => {
                format!("the header has {} cells, but this row has {}", layout.widths.end(), record.len())
            }
            Self::Time => format!(
                "{} is not a date and time, such as 2024-09-30 14:05",
                quote(record.cell(layout.time))
            ),
            Self::Count => format!(
                "the count {} is not a whole number",
                quote(layout.count.map_or(&[][..], |column| record.cell(column)))
            ),
        }
    }
}
