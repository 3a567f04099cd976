//! Turns scanned rows into events, and accounts for every row that is not one.

use engagement_core::{ActivityId, Batch, Fact, LogBuilder, PersonId, Row, Time};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::description::Id;
use super::identity::{Debuts, Items, Meaning, Names, People};
use super::scan::{MOST_LISTED, RawRow, Scanned, Scanner};
use super::times::{Midnights, Part, time};
use super::{Skip, Unreadable};
use crate::error::quote;

/// What one scanner's numbers stand for.
struct Meanings<'a> {
    who: Vec<Meaning<Result<PersonId, Skip>>>,
    /// The activity or, for an automatic row, whether it shows its user to be staff.
    what: Vec<Meaning<Result<ActivityId, bool>>>,
    midnights: &'a [Option<Time>],
    dates: Vec<&'a [u8]>,
}

/// What became of some rows.
#[derive(Default)]
pub(super) struct Account {
    pub events: u64,
    pub span: Option<(Time, Time)>,
    pub skipped: [u64; Skip::ALL.len()],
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
    fn then(mut self, next: Self) -> Self {
        self.events += next.events;
        self.span = self.span.into_iter().chain(next.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.skipped.iter_mut().zip(next.skipped).for_each(|(total, more)| *total += more);
        self.unreadable_rows += next.unreadable_rows;
        self.unreadable.extend(next.unreadable);
        self.unreadable.truncate(MOST_LISTED);
        self.backwards += next.backwards + self.ends.zip(next.ends).map_or(0, |(a, b)| a.1.cmp(&b.0) as i64);
        self.ends = self.ends.into_iter().chain(next.ends).reduce(|a, b| (a.0, b.1));
        self.taught.extend(next.taught);
        self
    }
}

/// Fills a builder with the events. Also returns the number of people who have a row.
pub(super) fn resolve(
    scanners: &[Scanner],
    parts: Vec<Part>,
    midnights: &Midnights,
    names: Names,
) -> (LogBuilder, Account, usize) {
    let mut log = LogBuilder::new();
    let (people, items) = (People::new(scanners, names), Items::new(scanners, names));
    let (mut meanings, mut enrolments) = (Vec::new(), Vec::new());
    {
        let first_rows =
            |ids, number| Debuts::new(Box::new(debuts(scanners, &parts, midnights, ids, number)));
        let users = first_rows(|scanner| scanner.who.iter().map(|(_, who)| who.id).collect(), |row| row.who);
        let modules =
            first_rows(|scanner| scanner.what.iter().map(|(_, what)| what.module).collect(), |row| row.what);
        for (scanner, midnights) in scanners.iter().zip(&midnights.by_scanner) {
            let who =
                scanner.who.iter().map(|(name, who)| people.actor(&mut log, name, who, &users)).collect();
            let what = scanner.what.iter().map(|(_, what)| match what.is_automatic {
                true => Meaning::always(Err(what.fact == Some(Fact::Taught))),
                false => items.activity(&mut log, what, &modules).map(Ok),
            });
            meanings.push(Meanings {
                who,
                what: what.collect(),
                midnights,
                dates: scanner.days.iter().map(|(text, _)| text).collect(),
            });
            enrolments.extend(scanner.enrolments.iter().filter_map(|found| {
                Some((
                    found.place,
                    people.enrolled(&mut log, found, &users)?,
                    time(midnights, found.row)?,
                    found.fact,
                ))
            }));
        }
    }
    enrolments.sort_unstable_by_key(|&(place, ..)| place);
    let users = meanings
        .iter()
        .flat_map(|meanings| &meanings.who)
        .filter_map(|who| who.late.ok())
        .collect::<HashSet<_>>()
        .len();

    let (mut batches, accounts): (Vec<Batch>, Vec<Account>) =
        parts.into_par_iter().map(|part| meanings[part.scanner].resolve(part)).unzip();
    let account = accounts.into_iter().fold(Account::default(), Account::then);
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
    (log, account, users)
}

/// A way to find the time of each id's first row. `ids` gives the id for each number that `number` takes from a row.
fn debuts<'a>(
    scanners: &'a [Scanner],
    parts: &'a [Part],
    midnights: &'a Midnights,
    ids: fn(&Scanner) -> Vec<Id>,
    number: fn(&RawRow) -> u32,
) -> impl FnOnce() -> HashMap<Id, Time> + 'a {
    move || {
        let mut first: Vec<Vec<(Id, Time)>> = scanners
            .iter()
            .map(|scanner| ids(scanner).into_iter().map(|id| (id, Time::MAX)).collect())
            .collect();
        for Part { scanner, scanned, .. } in parts {
            for row in &scanned.rows {
                let (_, first) = &mut first[*scanner][number(row) as usize];
                *first = time(&midnights.by_scanner[*scanner], *row).map_or(*first, |time| time.min(*first));
            }
        }
        // Of several entries for one id, the last stays.
        let mut first = first.concat();
        first.sort_unstable_by_key(|&(_, time)| std::cmp::Reverse(time));
        first.into_iter().collect()
    }
}

impl Meanings<'_> {
    fn resolve(&self, Part { first_line, mut scanned, .. }: Part) -> (Batch, Account) {
        let (raw, mut counts) = (std::mem::take(&mut scanned.rows), Vec::with_capacity(scanned.counts.len()));
        let (mut account, mut impossible) = (Account::default(), Scanned::default());
        let top = raw.iter().find_map(|&row| time(self.midnights, row));
        let (mut previous, mut earliest, mut latest) = (top.unwrap_or(Time::MIN), Time::MAX, Time::MIN);
        let rows_scanned = raw.len() as u64;
        let event = |(index, row): (usize, RawRow)| {
            let Some(time) = time(self.midnights, row) else {
                let date = self.dates[row.date()].trim_ascii();
                let cause = || format!("there is no date {}", quote(date.strip_suffix(b",").unwrap_or(date)));
                impossible.reject(Scanned::line_of(&scanned.jumps, index), cause);
                return None;
            };
            account.backwards += previous.cmp(&time) as i64;
            (previous, earliest, latest) = (time, earliest.min(time), latest.max(time));
            let skip = match (
                self.who[row.who as usize].at(time),
                self.what[row.what as usize].at(time),
                scanned.counts.get(index),
            ) {
                (Err(skip), ..) => skip,
                (Ok(person), Err(shows_staff), _) => {
                    account.taught.extend(shows_staff.then_some((person, time)));
                    Skip::Automatic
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
        account.events = rows_scanned - impossible.unreadable_rows;
        (account.span, account.ends) = (top.map(|_| (earliest, latest)), top.map(|top| (top, previous)));
        (Batch { rows, counts }, account)
    }
}
