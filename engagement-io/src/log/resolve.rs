//! Turns scanned rows into events, and accounts for every row that is not one.

use engagement_core::{ActivityId, Batch, Fact, LogBuilder, PersonId, Row, Time};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::description::Id;
use super::export::Export;
use super::identity::{Debuts, Items, Meaning, People};
use super::scanned::{MOST_LISTED, RawRow, Scanned};
use super::times::{Part, time};
use super::{Skip, Unreadable};
use crate::error::quote;

/// What one scanner's numbers stand for.
struct Meanings {
    who: Vec<Meaning<Result<PersonId, Skip>>>,
    /// The activity; or why it is none, and whether it shows its user to be staff.
    what: Vec<Meaning<Result<ActivityId, (Skip, bool)>>>,
    midnights: Vec<Option<Time>>,
    dates: Vec<Box<[u8]>>,
}

/// What became of some rows.
#[derive(Default)]
pub(super) struct Account {
    pub events: u64,
    pub span: Option<(Time, Time)>,
    pub skipped: [u64; Skip::ALL.len()],
    pub repeated_rows: u64,
    pub mended_rows: u64,
    pub unreadable_rows: u64,
    pub unreadable: Vec<Unreadable>,
    /// Steps between neighbouring rows that go back in time, less those that go forward.
    backwards: i64,
    /// The times of the top and the bottom row.
    ends: Option<(Time, Time)>,
    taught: Vec<(PersonId, Time)>,
}

impl Account {
    pub(super) fn is_newest_first(&self) -> bool {
        self.backwards > 0
    }

    /// Adds the rows that come next in the file.
    pub(super) fn then(mut self, next: Self) -> Self {
        self.events += next.events;
        self.span = self.span.into_iter().chain(next.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.skipped.iter_mut().zip(next.skipped).for_each(|(total, more)| *total += more);
        self.repeated_rows += next.repeated_rows;
        self.mended_rows += next.mended_rows;
        self.unreadable_rows += next.unreadable_rows;
        self.unreadable.extend(next.unreadable);
        self.unreadable.truncate(MOST_LISTED);
        self.backwards += next.backwards + self.ends.zip(next.ends).map_or(0, |(a, b)| a.1.cmp(&b.0) as i64);
        self.ends = self.ends.into_iter().chain(next.ends).reduce(|a, b| (a.0, b.1));
        self.taught.extend(next.taught);
        self
    }
}

/// Somebody's enrolment or unenrolment, and the place of its row.
type Change = ((usize, usize), PersonId, Time, Fact);

/// Takes the exports' rows into a builder. Also returns each export's account, and the number of people with a row.
pub(super) fn resolve(exports: &mut [Export<'_>]) -> (LogBuilder, Vec<Account>, usize) {
    let mut log = LogBuilder::new();
    let understood = understand(exports, &mut log);
    let people = understood.iter().flat_map(|(meanings, _)| meanings).flat_map(|meanings| &meanings.who);
    let users = people.filter_map(|who| who.late.ok()).collect::<HashSet<_>>().len();

    let add = |(export, (meanings, mut enrolments)): (&mut Export<'_>, (Vec<Meanings>, Vec<Change>))| {
        let parts = std::mem::take(&mut export.parts).into_par_iter();
        let (mut batches, accounts): (Vec<Batch>, Vec<Account>) =
            parts.map(|part| meanings[part.scanner].resolve(part)).unzip();
        let account = accounts.into_iter().fold(Account::default(), Account::then);
        enrolments.sort_unstable_by_key(|&(place, ..)| place);
        // The builder keeps ties in the order that it is given, which must be the order in which they happened.
        if account.is_newest_first() {
            enrolments.reverse();
            batches.reverse();
            batches.par_iter_mut().for_each(|batch| {
                batch.rows.reverse();
                batch.counts.reverse();
            });
        }
        batches.into_iter().for_each(|batch| log.append(batch));
        enrolments.into_iter().for_each(|(_, person, time, fact)| log.fact(person, time, fact));
        account.taught.iter().for_each(|&(person, time)| log.fact(person, time, Fact::Taught));
        account
    };
    let accounts = exports.iter_mut().zip(understood).map(add).collect();
    (log, accounts, users)
}

/// For each export, what its scanners' numbers stand for, and its enrolments.
fn understand(exports: &[Export<'_>], log: &mut LogBuilder) -> Vec<(Vec<Meanings>, Vec<Change>)> {
    let (people, items) = (People::new(exports), Items::new(exports));
    let users = debuts(exports, |export, scanner, row| export.scanners[scanner].who.at(row.who).id);
    let modules = debuts(exports, |export, scanner, row| export.labels[scanner][row.what as usize].module);
    let of_export = |export: &Export<'_>| {
        let (mut meanings, mut enrolments) = (Vec::new(), Vec::new());
        let scanners = export.scanners.iter().zip(&export.labels).zip(&export.midnights.by_scanner);
        for ((scanner, labels), midnights) in scanners {
            let who =
                scanner.who.iter().map(|(_, who)| people.actor(log, who, export.names, &users)).collect();
            let what = scanner.what.iter().zip(labels).map(|((_, what), label)| match what.skip {
                Some(skip) => Meaning::always(Err((skip, what.fact == Some(Fact::Taught)))),
                None => items.activity(log, label, &modules).map(Ok),
            });
            let dates = scanner.days.iter().map(|(text, _)| text.into()).collect();
            meanings.push(Meanings { who, what: what.collect(), midnights: midnights.clone(), dates });
            let is_new = |(part, row): (usize, usize)| export.parts[part].repeats.get(row) != Some(&true);
            enrolments.extend(scanner.enrolments.iter().filter(|found| is_new(found.place)).filter_map(
                |found| {
                    let person = people.enrolled(log, found, export.names, &users)?;
                    Some((found.place, person, time(midnights, found.row)?, found.fact))
                },
            ));
        }
        (meanings, enrolments)
    };
    exports.iter().map(of_export).collect()
}

/// The time of each id's first row, where `id` gives the id of a scanner's row.
fn debuts<'a>(exports: &'a [Export<'_>], id: fn(&Export<'_>, usize, RawRow) -> Id) -> Debuts<'a> {
    Debuts::new(Box::new(move || {
        let mut first = HashMap::default();
        for export in exports {
            for (part, _, row, time) in export.timed() {
                let first = first.entry(id(export, export.parts[part].scanner, row)).or_insert(time);
                *first = time.min(*first);
            }
        }
        first
    }))
}

impl Meanings {
    fn resolve(&self, Part { first_line, mut scanned, repeats, .. }: Part) -> (Batch, Account) {
        let (raw, mut counts) = (std::mem::take(&mut scanned.rows), Vec::with_capacity(scanned.counts.len()));
        let (mut account, mut impossible) = (Account::default(), Scanned::default());
        let top = raw.iter().find_map(|&row| time(&self.midnights, row));
        let (mut previous, mut earliest, mut latest) = (top.unwrap_or(Time::MIN), Time::MAX, Time::MIN);
        let rows_scanned = raw.len() as u64;
        let event = |(index, row): (usize, RawRow)| {
            let Some(time) = time(&self.midnights, row) else {
                let date = self.dates[row.date()].trim_ascii();
                let cause = || format!("there is no date {}", quote(date.strip_suffix(b",").unwrap_or(date)));
                impossible.reject(Scanned::line_of(&scanned.jumps, index), cause);
                return None;
            };
            account.backwards += previous.cmp(&time) as i64;
            (previous, earliest, latest) = (time, earliest.min(time), latest.max(time));
            if repeats.get(index) == Some(&true) {
                account.repeated_rows += 1;
                return None;
            }
            let skip = match (
                self.who[row.who as usize].at(time),
                self.what[row.what as usize].at(time),
                scanned.counts.get(index),
            ) {
                (Err(skip), ..) => skip,
                (Ok(person), Err((skip, shows_staff)), _) => {
                    account.taught.extend(shows_staff.then_some((person, time)));
                    skip
                }
                (_, _, Some(0)) => Skip::NoClicks,
                (Ok(person), Ok(activity), count) => {
                    counts.extend(count);
                    return Some(Row { person, time, activity });
                }
            };
            account.skipped[skip as usize] += 1;
            None
        };
        let rows = raw.into_iter().enumerate().filter_map(event).collect();

        let listed = scanned.unreadable.into_iter().chain(impossible.unreadable);
        account.unreadable =
            listed.map(|(line, cause)| Unreadable { line: first_line + line, cause }).collect();
        account.unreadable.sort();
        account.unreadable_rows = scanned.unreadable_rows + impossible.unreadable_rows;
        account.events = rows_scanned - impossible.unreadable_rows - account.repeated_rows;
        account.mended_rows = scanned.mended_rows;
        (account.span, account.ends) = (top.map(|_| (earliest, latest)), top.map(|top| (top, previous)));
        (Batch { rows, counts }, account)
    }
}
