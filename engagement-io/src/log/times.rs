//! Settles the dates that the scanners have found.

use std::path::Path;

use engagement_core::Time;
use foldhash::HashMap;

use super::LogOptions;
use super::export::Export;
use super::scan::{Day, Scanner};
use super::scanned::{MOST_DATES, RawRow, Scanned};
use crate::dates::{Clues, Reading, Spelling};
use crate::{DateOrder, Error, ErrorKind};

/// A scanned chunk, with the scanner that numbered it and the line on which it begins.
#[derive(Default)]
pub(super) struct Part {
    pub scanner: usize,
    pub first_line: u64,
    pub scanned: Scanned,
    /// Whether an earlier export has each row. It is empty if none has any.
    pub repeats: Vec<bool>,
}

/// The midnight of each date of each scanner, or `None` for a date that does not exist.
#[derive(Default)]
pub(super) struct Midnights {
    pub reading: Reading,
    pub by_scanner: Vec<Vec<Option<Time>>>,
}

/// The time of a row, given its scanner's midnights.
#[inline]
pub(super) fn time(midnights: &[Option<Time>], row: RawRow) -> Option<Time> {
    Time::from_seconds(midnights[row.date()]?.seconds() + i64::from(row.seconds())).ok()
}

pub(super) fn too_many_dates(path: &Path) -> Error {
    Error::invalid(
        path,
        format!("has over {MOST_DATES} different dates, which is the limit; check its time column"),
    )
}

/// Settles the dates of each export. One that is too short to show their order takes it from the others, if they agree.
pub(super) fn settle(exports: &mut [Export<'_>], options: &LogOptions) -> Result<(), Error> {
    let alone: Vec<_> =
        exports.iter().map(|export| Midnights::settle(export, options.date_order, options)).collect();
    let mut orders: Vec<_> = alone.iter().flatten().filter_map(|found| found.reading.shown_order()).collect();
    orders.dedup();
    for (export, alone) in exports.iter_mut().zip(alone) {
        export.midnights = match (alone, &orders[..]) {
            (Err(error), &[order]) if error.kind() == ErrorKind::AmbiguousDates => {
                let mut midnights = Midnights::settle(export, Some(order), options)?;
                midnights.reading.order =
                    midnights.reading.order.map(|(order, _)| (order, "the other exports"));
                midnights
            }
            (alone, _) => alone?,
        };
    }
    Ok(())
}

impl Midnights {
    fn settle(export: &Export<'_>, order: Option<DateOrder>, options: &LogOptions) -> Result<Self, Error> {
        let &Export { path, ref scanners, ref parts, ref columns, .. } = export;
        let mut dates: Vec<(&[u8], Spelling, u64)> = Vec::new();
        for (text, day) in scanners.iter().flat_map(|scanner| scanner.days.iter()) {
            if let Day::Written(spelling, (chunk, line)) = *day {
                dates.push((text, spelling, parts[chunk].first_line + line));
            }
        }
        dates.sort_unstable_by_key(|&(.., line)| line);
        let mut index_of = HashMap::<&[u8], usize>::default();
        dates.retain(|&(text, ..)| {
            let next = index_of.len();
            *index_of.entry(text).or_insert(next) == next
        });
        if dates.len() > MOST_DATES {
            return Err(too_many_dates(path));
        }

        let sequence = || {
            let indices = |scanner: &Scanner| {
                scanner.days.iter().map(|(text, _)| index_of.get(text).copied()).collect()
            };
            let indices: Vec<Vec<Option<usize>>> = scanners.iter().map(indices).collect();
            let mut sequence = Vec::new();
            for Part { scanner, scanned, .. } in parts {
                sequence.extend(
                    scanned
                        .rows
                        .chunk_by(|a, b| a.date() == b.date())
                        .filter_map(|rows| indices[*scanner][rows[0].date()]),
                );
            }
            sequence
        };
        let is_moodle = columns.format.is_report();
        let clues =
            Clues { path, dates: &dates, sequence: &sequence, is_moodle, order, start: options.start };
        let reading =
            Reading::settle_in_language(&clues, columns.language.and_then(|found| found.date_order))?;
        let midnight = |(_, day): (&[u8], &Day)| match *day {
            Day::Written(spelling, _) => reading.midnight(spelling),
            Day::Exact(time) => Some(time),
        };
        let midnights = Self {
            reading,
            by_scanner: scanners.iter().map(|scanner| scanner.days.iter().map(midnight).collect()).collect(),
        };
        if let Some(line) = reading.lacks_years().then(|| midnights.second_year(scanners, parts)).flatten() {
            let problem = "the dates have no year, and here they go round again, so the log seems to cover more than \
                           twelve months; delete the rows of the other years (or, if it is one year, sort it by name)";
            return Err(Error::invalid(path, problem).at(line));
        }
        Ok(midnights)
    }

    /// The line at which a log in time order jumps back by over a month, as it does when its year has changed.
    fn second_year(&self, scanners: &[Scanner], parts: &[Part]) -> Option<u64> {
        let names: Vec<Vec<&[u8]>> =
            scanners.iter().map(|scanner| scanner.who.iter().map(|(key, _)| key).collect()).collect();
        // For each direction: the steps, and the line of the first long one.
        let (mut steps, mut jumps) = ([0_u64; 2], [None; 2]);
        let (mut previous, mut seen, mut is_grouped) = (None, foldhash::HashSet::default(), true);
        for Part { scanner, scanned, first_line, .. } in parts {
            for (index, row) in scanned.rows.iter().enumerate() {
                let Some(day) = self.by_scanner[*scanner][row.date()].map(Time::seconds) else { continue };
                let name = names[*scanner][row.who as usize];
                let (last_day, last_name) = previous.replace((day, name)).unwrap_or((day, &[]));
                is_grouped = is_grouped && (name == last_name || seen.insert(name));
                let direction = usize::from(day > last_day);
                steps[direction] += u64::from(day != last_day);
                if (day - last_day).abs() > 31 * 86_400 {
                    jumps[direction].get_or_insert(first_line + Scanned::line_of(&scanned.jumps, index));
                }
            }
        }
        let against = usize::from(steps[1] < steps[0]);
        jumps[against]
            .filter(|_| !is_grouped && steps[against] <= 10 && steps[1 - against] >= 10 * steps[against])
    }
}
