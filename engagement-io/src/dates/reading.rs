//! Settles one reading for all the dates of a file.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use engagement_core::{Date, Time};
use serde::{Deserialize, Serialize};

use super::Spelling;
use super::spelling::Number;
use crate::error::quote;
use crate::{Error, ErrorKind};

/// How long before the start a date without a year may lie, rather than ten months after it.
const EARLIEST_DAYS: i32 = 56;

/// Fewer dates than this could be in order by chance once their days and months are swapped.
const FEWEST_TO_SWAP: usize = 10;

const SAME_BOTH_WAYS: &str = "dates that read the same both ways";

/// Which number is which in a date such as `3/04/21`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 3 April 2021.
    DayFirst,
    /// 4 March 2021.
    MonthFirst,
    /// 21 April 2003.
    YearFirst,
}

impl FromStr for DateOrder {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

impl fmt::Display for DateOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl DateOrder {
    fn date(self, [a, b, c]: [Number; 3]) -> Option<Date> {
        match self {
            Self::DayFirst => date(c.year()?, b.value, a.value),
            Self::MonthFirst => date(c.year()?, a.value, b.value),
            Self::YearFirst => date(a.year()?, b.value, c.value),
        }
    }
}

fn date(year: i16, month: u16, day: u16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// What a file and its user say about its dates.
pub(crate) struct Clues<'a> {
    pub path: &'a Path,
    /// Each distinct date: its text, its parts, and the first line that has it. They are in the order of those lines.
    pub dates: &'a [(&'a [u8], Spelling, u64)],
    /// The dates of the rows from top to bottom, without immediate repeats, as indices into `dates`.
    pub sequence: &'a dyn Fn() -> Vec<usize>,
    /// Moodle pads the month with a zero but not the day.
    pub is_moodle: bool,
    pub order: Option<DateOrder>,
    pub start: Option<Date>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    /// The order of dates that are three numbers, if there are any, and what showed it.
    pub order: Option<(DateOrder, &'static str)>,
    /// For dates without a year: the start, and the place in the year after it from which dates lie before it.
    years: Option<(Date, i32)>,
    /// A program has swapped day and month in the dates up to the 12th, and they are swapped back.
    pub is_swapped: bool,
}

impl Reading {
    pub(crate) fn settle(clues: &Clues<'_>) -> Result<Self, Error> {
        Self::settle_in_language(clues, None)
    }

    /// `usual` is the order that the language of the file's header uses, if it has only one.
    pub(crate) fn settle_in_language(clues: &Clues<'_>, usual: Option<DateOrder>) -> Result<Self, Error> {
        let reading = Self { order: clues.order(usual)?, years: clues.years()?, is_swapped: false };
        Ok(Self { is_swapped: clues.is_swapped(reading)?, ..reading })
    }

    /// The order, if it makes a difference.
    pub(crate) fn shown_order(self) -> Option<DateOrder> {
        self.order.filter(|&(_, clue)| clue != SAME_BOTH_WAYS).map(|(order, _)| order)
    }

    pub(crate) fn lacks_years(self) -> bool {
        self.years.is_some()
    }

    /// The midnight that begins a date, unless there is no such date.
    pub(crate) fn midnight(self, spelling: Spelling) -> Option<Time> {
        let found = match spelling {
            Spelling::Numbers { parts, .. } => self.order?.0.date(parts),
            Spelling::Clear { year: Some(year), month, day } if self.is_swapped && day <= 12 => {
                date(year, day, month)
            }
            Spelling::Clear { year: Some(year), month, day } => date(year, month, day),
            Spelling::Clear { year: None, month, day } => {
                let (start, cut) = self.years?;
                let is_next_year = (month, day) < (start.month() as u16, start.day() as u16);
                let is_before_start = place_in_year(start, month, day)? >= cut;
                date(start.year() + i16::from(is_next_year) - i16::from(is_before_start), month, day)
            }
        };
        found?.try_into().ok()
    }
}

/// Days from the anniversary of `start` to the next such day and month, counting 29 February always.
fn place_in_year(start: Date, month: u16, day: u16) -> Option<i32> {
    let ordinal = |month, day| date(2000, month, day).map(|date| i32::from(date.day_of_year()));
    Some((ordinal(month, day)? - ordinal(start.month() as u16, start.day() as u16)?).rem_euclid(366))
}

impl Clues<'_> {
    fn order(&self, usual: Option<DateOrder>) -> Result<Option<(DateOrder, &'static str)>, Error> {
        use DateOrder::{DayFirst, MonthFirst, YearFirst};
        let numbers = |(index, date): (usize, &(&[u8], Spelling, u64))| match date.1 {
            Spelling::Numbers { parts, has_dots } => Some((index, parts, has_dots)),
            Spelling::Clear { .. } => None,
        };
        let all: Vec<(usize, [Number; 3], bool)> =
            self.dates.iter().enumerate().filter_map(numbers).collect();
        let Some(&(first, ..)) = all.first() else { return Ok(None) };
        let dates = |order: DateOrder| all.iter().filter_map(move |&(_, parts, _)| order.date(parts));
        let only = |order: DateOrder, other: DateOrder| -> Vec<usize> {
            let fits = |parts| order.date(parts).is_some() && other.date(parts).is_none();
            all.iter().filter(|&&(_, parts, _)| fits(parts)).map(|found| found.0).collect()
        };
        let (only_day, only_month) = (only(DayFirst, MonthFirst), only(MonthFirst, DayFirst));

        match self.order {
            // One key serves the log and the roster, so a file that can only be read the other way overrules it.
            Some(DayFirst) if only_day.is_empty() && !only_month.is_empty() => {
                return Ok(Some((MonthFirst, "values above 12")));
            }
            Some(MonthFirst) if only_month.is_empty() && !only_day.is_empty() => {
                return Ok(Some((DayFirst, "values above 12")));
            }
            Some(given) => return Ok(Some((given, "the date_order setting"))),
            None => {}
        }
        if usual == Some(YearFirst) && 2 * dates(YearFirst).count() > all.len() {
            return Ok(Some((YearFirst, "the language of the header")));
        }
        // Read the wrong way round, the days of one term turn into decades, or into no dates at all.
        let span = |order| Some(dates(order).max()?.duration_since(dates(order).min()?));
        let lacks_last_year = all.iter().filter(|(_, [.., last], _)| last.year().is_none()).count();
        let is_year_first_likelier =
            span(YearFirst).map(|span| 2 * span) < span(DayFirst) || 2 * lacks_last_year > all.len();
        if dates(YearFirst).count() == all.len() && is_year_first_likelier {
            return match lacks_last_year {
                0 => Err(self.ambiguous(first, "may have its year first or last", "year-first")),
                _ => Ok(Some((YearFirst, "last numbers that can be no year"))),
            };
        }
        if let (Some(&day), Some(&month)) = (only_day.first(), only_month.first()) {
            // A lone odd one out is a slip, and is reported as unreadable.
            if only_day.len().min(only_month.len()) * 10 > only_day.len().max(only_month.len()) {
                let (other, line) = (quote(self.text(day)), self.dates[day].2);
                let problem = format!("has the month first, but {other} on line {line} has the day first");
                return Err(self.ambiguous(month, &problem, "month-first"));
            }
        }
        if only_day.len() != only_month.len() {
            return Ok(Some((
                if only_day.len() > only_month.len() { DayFirst } else { MonthFirst },
                "values above 12",
            )));
        }
        let Some(&(doubtful, ..)) =
            all.iter().find(|&&(_, parts, _)| DayFirst.date(parts) != MonthFirst.date(parts))
        else {
            return Ok(Some((DayFirst, SAME_BOTH_WAYS)));
        };
        if all.iter().all(|&(.., has_dots)| has_dots) {
            return Ok(Some((DayFirst, "the dots between the numbers")));
        }

        let is_padded_like = |day: usize, month: usize| {
            let any = |test: &dyn Fn(&[Number; 3]) -> bool| all.iter().any(|(_, parts, _)| test(parts));
            let has_zero = |number: Number| number.digits == 2 && number.value < 10;
            self.is_moodle
                && any(&|parts| parts[day].digits == 1)
                && any(&|parts| has_zero(parts[month]))
                && !any(&|parts| parts[month].digits == 1)
        };
        let sequence = (self.sequence)();
        let is_sorted =
            |order| self.is_sorted(&sequence, Reading { order: Some((order, "")), ..Reading::default() });
        let mut found = (usual == Some(DayFirst)).then_some((DayFirst, "the language of the header"));
        for (fits_day, fits_month, clue) in [
            (is_padded_like(0, 1), is_padded_like(1, 0), "the leading zeros"),
            (is_sorted(DayFirst), is_sorted(MonthFirst), "the order of the rows"),
        ] {
            if fits_day != fits_month {
                // A file that goes against its language has been rewritten, and there is no telling how.
                found = (fits_day || found.is_none())
                    .then_some((if fits_day { DayFirst } else { MonthFirst }, clue));
                break;
            }
        }
        let problem = "may have its day or its month first, and nothing in the file tells which";
        found.map(Some).ok_or_else(|| self.ambiguous(doubtful, problem, "month-first"))
    }

    fn is_sorted(&self, sequence: &[usize], reading: Reading) -> bool {
        let times = || sequence.iter().filter_map(|&index| reading.midnight(self.dates[index].1));
        times().is_sorted() || times().rev().is_sorted()
    }

    /// A spreadsheet that expects the other order turns the days up to the 12th into wrong dates, and leaves the
    /// later ones as text. pandas before 2.0 does the same, but writes them all alike.
    fn is_swapped(&self, reading: Reading) -> Result<bool, Error> {
        let is_as_left = |&(_, spelling, _): &(&[u8], Spelling, u64)| match spelling {
            Spelling::Clear { day, .. } => day <= 12,
            Spelling::Numbers { parts: [a, b, _], .. } => a.value.max(b.value) > 12,
        };
        let swapped = Reading { is_swapped: true, ..reading };
        let differs = |date: &(&[u8], Spelling, u64)| reading.midnight(date.1) != swapped.midnight(date.1);
        if reading.order.is_none() {
            // Only the order of the rows can show it. That of the distinct dates is quick to look at.
            let distinct: Vec<usize> = (0..self.dates.len()).collect();
            let is_proved =
                |sequence: &[usize]| self.is_sorted(sequence, swapped) && !self.is_sorted(sequence, reading);
            return Ok(distinct.len() >= FEWEST_TO_SWAP
                && is_proved(&distinct)
                && is_proved(&(self.sequence)()));
        }
        let is_mixed = self.dates.iter().all(is_as_left);
        let Some(doubtful) = self.dates.iter().position(differs).filter(|_| is_mixed) else {
            return Ok(false);
        };

        let sequence = (self.sequence)();
        let [is_sorted, is_sorted_if_swapped] = [reading, swapped].map(|way| self.is_sorted(&sequence, way));
        if is_sorted != is_sorted_if_swapped {
            return Ok(is_sorted_if_swapped);
        }
        let span = |way: Reading| {
            let times = || self.dates.iter().filter_map(|date| way.midnight(date.1)).map(Time::seconds);
            times().max().zip(times().min()).map(|(last, first)| last - first)
        };
        if span(reading) <= span(swapped) {
            return Ok(false);
        }
        let problem = "may have had its day and month swapped by a spreadsheet, which left the dates after the 12th as \
                       text; use the file as it was downloaded, or write every date like 2024-09-30";
        Err(self.error(ErrorKind::Invalid, doubtful, problem))
    }

    fn years(&self) -> Result<Option<(Date, i32)>, Error> {
        let yearless = |(index, date): (usize, &(&[u8], Spelling, u64))| match date.1 {
            Spelling::Clear { year: None, month, day } => Some((index, month, day)),
            _ => None,
        };
        let all: Vec<(usize, u16, u16)> = self.dates.iter().enumerate().filter_map(yearless).collect();
        // A few among full dates have been cut short, and are reported as unreadable.
        if 2 * all.len() <= self.dates.len() {
            return Ok(None);
        }
        let start = self.start.ok_or_else(|| {
            let remedy =
                "give the course's first day with `--start YYYY-MM-DD`, or `start` in the course file";
            self.error(ErrorKind::YearMissing, all[0].0, &format!("has no year; {remedy}"))
        })?;
        // The year turns over in the longest silence that reaches into the weeks before the start.
        let mut places: Vec<i32> =
            all.iter().filter_map(|&(_, month, day)| place_in_year(start, month, day)).collect();
        places.sort_unstable();
        places.extend(places.first().map(|first| first + 366));
        let silences = places.windows(2).filter(|pair| pair[1] >= 366 - EARLIEST_DAYS);
        Ok(Some((start, silences.max_by_key(|pair| pair[1] - pair[0]).map_or(366, |pair| pair[1]))))
    }

    fn text(&self, date: usize) -> &[u8] {
        let text = self.dates[date].0.trim_ascii();
        text.strip_suffix(b",").unwrap_or(text)
    }

    fn ambiguous(&self, date: usize, problem: &str, other_order: &str) -> Error {
        let remedy = format!(
            "set `date_order = \"day-first\"` or `\"{other_order}\"` in the course file, or use `--date-order`"
        );
        self.error(ErrorKind::AmbiguousDates, date, &format!("{problem}; {remedy}"))
    }

    fn error(&self, kind: ErrorKind, date: usize, problem: &str) -> Error {
        Error::new(kind, self.path, format!("the date {} {problem}", quote(self.text(date))))
            .at(self.dates[date].2)
    }
}
