//! One thread's pass over its chunks of a log. Each row becomes three small numbers; what they mean is settled
//! later, once for each distinct value, when the whole file is known.

use engagement_core::{Fact, Time};
use foldhash::HashMap;

use super::courses::{Course, Faults};
use super::description::{self, Id, Subject};
use super::interner::Interner;
use super::layout::{Fault, Layout, WHAT};
use super::mend::mend;
use super::scanned::{MOST_LISTED, RawRow, SECOND_BITS, Scanned};
use super::{LogFormat, Skip, labels};
use crate::dates::{Spelling, Stamp, whole_number};
use crate::number::Number;
use crate::read::{Chunk, Record, Records, Rejoined};

/// A name, and the first user id of a row that has it.
#[derive(Clone, Default)]
pub(super) struct Who {
    pub name: Box<[u8]>,
    /// What a column of ids has.
    pub stated_id: Box<[u8]>,
    /// Somebody else was logged in as them.
    pub is_borrowed: bool,
    pub id: Id,
    /// This kind of event names its actor first.
    pub names_actor: bool,
    /// The row affects somebody else, whose id this may be.
    pub affects_other: bool,
    pub rows: u64,
}

#[derive(Clone)]
pub(super) struct What {
    /// Those of [`WHAT`].
    pub cells: [Box<[u8]>; WHAT.len()],
    pub module: Id,
    /// Its number among the scanner's courses.
    pub course: Option<u32>,
    /// Why it is nobody's activity in the course.
    pub skip: Option<Skip>,
    /// The event's name, if the log does not have it in English.
    pub english: Option<String>,
    pub rows: u64,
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
#[derive(Clone)]
pub(super) struct Enrolment {
    /// Its chunk, and its row's index there.
    pub place: (usize, usize),
    pub row: RawRow,
    pub fact: Fact,
    pub name: Box<[u8]>,
    pub id: Id,
}

#[derive(Default)]
pub(super) struct Scanner {
    pub who: Interner<Who>,
    pub what: Interner<What>,
    pub days: Interner<Day>,
    pub courses: Interner<Course>,
    pub enrolments: Vec<Enrolment>,
    /// In a log with a course column, the unreadable rows of each course, and of none.
    pub faults: HashMap<Option<u32>, Faults>,
    /// The course of the latest row.
    pub course: Option<u32>,
    /// The latest exact midnight, and its number.
    last_midnight: Option<(i64, u32)>,
    /// The date of the row before, which is nearly always that of the next, and its number.
    last_date: (Vec<u8>, Option<u32>),
    key: Vec<u8>,
    rows: Vec<RawRow>,
}

impl Scanner {
    /// The distinct cells that will become text.
    pub(super) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        let who = self.who.iter().flat_map(|(_, who)| [&who.name, &who.stated_id]);
        let what = self.what.iter().flat_map(|(_, what)| &what.cells);
        who.chain(what).chain(self.enrolments.iter().map(|found| &found.name)).map(|cell| &**cell)
    }

    pub(super) fn scan(
        &mut self,
        layout: &Layout,
        records: &mut Records,
        chunk: &Chunk,
        number: usize,
    ) -> Scanned {
        let mut scanned = Scanned { number, rows: std::mem::take(&mut self.rows), ..Scanned::default() };
        scanned.rows.clear();
        let mut rejoined = Rejoined::default();
        while let Some(mut record) = records.next(chunk) {
            if record.len() > layout.headed
                && let Some(mended) = mend(layout, record, &mut rejoined)
            {
                record = mended;
                scanned.mended_rows += 1;
            }
            self.take(layout, record, &mut scanned);
        }
        self.count(&scanned.rows);
        // The copy has no spare room, and the original is used again.
        let rows = scanned.rows.clone();
        self.rows = std::mem::replace(&mut scanned.rows, rows);
        Scanned { lines: records.rewind(), ..scanned }
    }

    /// Adds a record to `scanned`. If it can be read, this returns its row, or none if it is of another course.
    #[inline(always)]
    pub(super) fn take(
        &mut self,
        layout: &Layout,
        record: Record<'_>,
        scanned: &mut Scanned,
    ) -> Option<Option<RawRow>> {
        self.course = None;
        match self.row(layout, record, scanned) {
            Ok(row) => {
                scanned.is_cut = Some(record.len() < layout.whole);
                row.iter().for_each(|&row| scanned.keep(row, record.line));
                return Some(row);
            }
            Err(_) if record.filled() == 0 && !record.is_broken => {}
            Err(fault) => self.reject(fault, layout, record, scanned),
        }
        None
    }

    #[cold]
    fn reject(&mut self, fault: Fault, layout: &Layout, record: Record<'_>, scanned: &mut Scanned) {
        scanned.is_cut = Some(record.len() < *layout.widths.start());
        scanned.reject(record.line, || fault.describe(layout, record));
        if layout.course.is_some() {
            let faults = self.faults.entry(self.course).or_default();
            faults.rows += 1;
            if faults.first.len() < MOST_LISTED {
                faults.first.push(((scanned.number, record.line), fault.describe(layout, record)));
            }
        }
    }

    /// Counts each person's and each activity's rows afresh, for a scanner that was copied from others.
    pub(super) fn recount(&mut self, rows: &[RawRow]) {
        let (people, deeds) = (self.who.iter().len() as u32, self.what.iter().len() as u32);
        (0..people).for_each(|who| self.who.at_mut(who).rows = 0);
        (0..deeds).for_each(|what| self.what.at_mut(what).rows = 0);
        self.count(rows);
    }

    /// Counts rows for their people and activities. In a loop this short, many counts wait for memory at once.
    pub(super) fn count(&mut self, rows: &[RawRow]) {
        for row in rows {
            self.who.at_mut(row.who).rows += 1;
            self.what.at_mut(row.what).rows += 1;
        }
    }

    /// The row, unless it is of another course.
    #[inline(always)]
    fn row(
        &mut self,
        layout: &Layout,
        record: Record<'_>,
        scanned: &mut Scanned,
    ) -> Result<Option<RawRow>, Fault> {
        if record.is_broken {
            return Err(Fault::Quote);
        }
        if record.len() < *layout.widths.start()
            || record.len() > *layout.widths.end() && record.filled() > *layout.widths.end()
        {
            return Err(Fault::Width);
        }
        let course = layout.course.map(|columns| {
            let cells = columns.map(|column| record.cell(column));
            self.courses.intern(joined(&mut self.key, cells), 0, || Course::new(cells, layout)).0
        });
        self.course = course;
        let when = self.when(
            layout,
            [record.cell(layout.time), record.cell(layout.date)],
            course,
            (scanned.number, record.line),
        );
        let mut skip = match record.cell(layout.origin).trim_ascii() {
            b"cli" | b"restore" => Some(Skip::Automatic),
            b"repeat" if layout.format == LogFormat::Xapi => Some(Skip::SentAgain),
            _ => None,
        };
        if let Some(course) = course.map(|course| self.courses.at_mut(course)) {
            course.rows += u64::from(when.is_some());
            if !course.is_wanted {
                return Ok(None);
            }
            skip = course.is_site.then_some(Skip::NoCourse).or(skip);
        }
        let when = when.ok_or(Fault::Time)?;
        let count = layout.count.map(|column| clicks(record.cell(column)).ok_or(Fault::Count)).transpose()?;
        scanned.counts.extend(count);

        let description = record.cell(layout.description);
        let (what, subject, fact) = self.what(layout, record, description, skip);
        let row = RawRow { who: self.who(layout, record, description, subject), what, when };
        if let Some(fact @ (Fact::Joined | Fact::Left)) = fact {
            self.enrolments.push(Enrolment {
                place: (scanned.number, scanned.rows.len()),
                row,
                fact,
                name: record.cell(layout.affected).into(),
                id: description::enrolled_user(description),
            });
        }
        Ok(Some(row))
    }

    #[inline(always)]
    fn what(
        &mut self,
        layout: &Layout,
        record: Record<'_>,
        description: &[u8],
        skip: Option<Skip>,
    ) -> (u32, Subject, Option<Fact>) {
        let module = description::module(description);
        let key = match &layout.what_spans[..] {
            [span] => record.span(span.clone()),
            spans => joined(&mut self.key, spans.iter().map(|span| record.span(span.clone()))),
        };
        let tag =
            module << 5 | skip.map_or(0, |skip| 1 + skip as u64) << 1 | u64::from(description.is_empty());
        let (number, what) = self.what.intern(key, tag, || {
            let cells = layout.what.map(|column| Box::from(record.cell(column)));
            let english = labels::english(layout.format, &cells, description);
            let action = english.clone().unwrap_or_else(|| String::from_utf8_lossy(&cells[3]).into());
            let (fact, subject) = (Fact::of_action(&action), Subject::of(&action));
            What {
                cells,
                module,
                course: self.course,
                skip,
                english,
                rows: 0,
                fact: fact.filter(|_| skip != Some(Skip::NoCourse)),
                subject,
            }
        });
        (number, what.subject, what.fact)
    }

    #[inline(always)]
    fn who(&mut self, layout: &Layout, record: Record<'_>, description: &[u8], subject: Subject) -> u32 {
        let name = record.cell(layout.student);
        let (number, _) = match layout.student_id.map(|column| record.cell(column)) {
            Some(stated_id) => {
                let is_borrowed = matches!(record.cell(layout.real_user).trim_ascii(), [b'1'..=b'9', ..]);
                let who =
                    || Who { name: name.into(), stated_id: stated_id.into(), is_borrowed, ..Who::default() };
                self.who.intern(joined(&mut self.key, [name, stated_id]), is_borrowed.into(), who)
            }
            None => {
                let (id, affected) = (description::first_user(description), record.cell(layout.affected));
                let affects_other = affected != b"-" && names_other(affected, name);
                let names_actor =
                    subject == Subject::Actor || subject == Subject::Attempter && !affects_other;
                let tag = id << 2 | u64::from(names_actor) << 1 | u64::from(affects_other);
                self.who.intern(name, tag, || Who {
                    name: name.into(),
                    id,
                    names_actor,
                    affects_other,
                    ..Who::default()
                })
            }
        };
        number
    }

    /// A row's time, from its cells for the time and the date. `place` is its chunk and line.
    #[inline(always)]
    pub(super) fn when(
        &mut self,
        layout: &Layout,
        [time, date]: [&[u8]; 2],
        course: Option<u32>,
        place: (usize, u64),
    ) -> Option<u32> {
        if layout.format == LogFormat::Oulad {
            let day_0 =
                course.map_or_else(|| layout.start?.try_into().ok(), |course| self.courses.at(course).day_0);
            return self.numbered_day(time, day_0);
        }
        let (date, seconds) = match Stamp::parse(time, &layout.zone)? {
            Stamp::Written([], seconds) => match Stamp::parse(date, &layout.zone)? {
                Stamp::Written(date, _) => (date, seconds),
                Stamp::Exact(day) => return Some(self.exact(day)? >> SECOND_BITS << SECOND_BITS | seconds),
            },
            Stamp::Written(date, seconds) => (date, seconds),
            Stamp::Exact(time) => return self.exact(time),
        };
        let date = match self.last_date {
            (ref last, Some(number)) if last == date => number,
            _ => self.another_date(date, place)?,
        };
        // Past MOST_DATES this wraps, and the whole file is refused.
        Some(date << SECOND_BITS | seconds)
    }

    #[inline]
    pub(super) fn exact(&mut self, time: Time) -> Option<u32> {
        let (day, seconds) = (time.seconds() / 86_400, time.seconds() % 86_400);
        let date = match self.last_midnight {
            Some((last, date)) if last == day => date,
            _ => {
                let midnight = Time::from_seconds(86_400 * day).ok()?;
                let (date, _) = self.days.intern(&[], 1 + day as u64, || Day::Exact(midnight));
                self.last_midnight.insert((day, date)).1
            }
        };
        Some(date << SECOND_BITS | seconds as u32)
    }

    fn numbered_day(&mut self, cell: &[u8], day_0: Option<Time>) -> Option<u32> {
        let days: i32 = str::from_utf8(cell).ok()?.trim().trim_end_matches(".0").parse().ok()?;
        self.exact(Time::from_seconds(day_0?.seconds() + 86_400 * i64::from(days)).ok()?)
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

/// One key for several cells.
#[inline]
fn joined<'a, 'b>(key: &'a mut Vec<u8>, cells: impl IntoIterator<Item = &'b [u8]>) -> &'a [u8] {
    key.clear();
    for cell in cells {
        key.extend_from_slice(cell);
        key.push(0);
    }
    key
}

fn names_other(affected: &[u8], name: &[u8]) -> bool {
    ![&b"-"[..], b"", name.trim_ascii()].contains(&affected.trim_ascii())
}

/// A count of clicks, which a spreadsheet may have given decimals, an exponent or groups of thousands.
#[inline]
pub(super) fn clicks(cell: &[u8]) -> Option<u32> {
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
