//! Days and weeks of a course, and how they are found in a log.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::civil::Date;
use serde::Serialize;

use crate::error::require;
use crate::time::{date_of, day_of, midnight};
use crate::{Error, Events, Settings, Time};

/// More quiet weeks than this separate two runs of a course.
const LONGEST_LULL: i32 = 6;
/// A course runs to the last student event if that is within this many days of its last busy week.
const TAIL_DAYS: i32 = 14;

/// A start that is followed by more weeks than this with no student event has the wrong year or month.
const LONGEST_WAIT: u32 = 12;

/// When a course runs. `start` is day 0 and opens week 1; everything earlier is week 0.
///
/// What the [`Settings`] leave out is inferred. A week from Monday is busy if its active students are at least two,
/// and a third of the peak week's. More than six quiet weeks separate runs, and the course is the latest run. It is
/// extended to the last student event if that comes within two weeks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Calendar {
    start: Date,
    weeks: u32,
    /// `start`, in days since 1970.
    #[serde(skip)]
    first_day: i32,
}

impl Calendar {
    /// The most weeks that a course can have: ten years.
    pub const MAX_WEEKS: u32 = 520;

    /// Day 0.
    pub fn start(self) -> Date {
        self.start
    }

    /// The number of weeks. It is 0 only for an empty log whose settings give none.
    pub fn weeks(self) -> u32 {
        self.weeks
    }

    /// The day of the course on which `time` falls. It is negative before the start.
    #[inline]
    pub fn day(self, time: Time) -> i32 {
        time.day() - self.first_day
    }

    /// The week in which `time` falls, from 1. It is 0 before the start.
    #[inline]
    pub fn week(self, time: Time) -> u32 {
        (self.day(time) + 7).max(0) as u32 / 7
    }

    /// The date of a day of the course.
    pub fn date(self, day: i32) -> Date {
        date_of(self.first_day.saturating_add(day))
    }

    /// The events of each active day, with its number.
    pub fn by_day(self, events: Events<'_>) -> impl Iterator<Item = (i32, Events<'_>)> {
        events.periods(|day| day + 1).map(move |events| (self.day(events.times[0]), events))
    }

    /// The events of each active week, with its number.
    pub fn by_week(self, events: Events<'_>) -> impl Iterator<Item = (u32, Events<'_>)> {
        let next_week = move |day: i32| self.first_day + (day - self.first_day + 7).max(0) / 7 * 7;
        events.periods(next_week).map(move |events| (self.week(events.times[0]), events))
    }

    /// The second at which the week after `week` begins.
    pub(crate) fn end_of_week(self, week: u32) -> i64 {
        midnight(self.first_day) + i64::from(week) * midnight(7)
    }

    /// Completes what `settings` say from the students' events or, if they have none, from the log's `latest` time.
    pub(crate) fn resolve(
        settings: &Settings,
        students: &[Events<'_>],
        latest: Option<Time>,
    ) -> Result<Self, Error> {
        let new = |first_day, weeks| Self { start: date_of(first_day), weeks, first_day };
        let given = settings.start.map(day_of);
        let first = students.iter().filter_map(|events| events.first()).min();
        let Some((first, last)) = first.zip(students.iter().filter_map(|events| events.last()).max()) else {
            let start = given.or(latest.map(|time| monday(time.day())));
            return Ok(new(start.unwrap_or(0), settings.weeks.unwrap_or(start.is_some().into())));
        };
        let calendar = if let (Some(start), Some(weeks)) = (given, settings.weeks) {
            new(start, weeks)
        } else {
            let run = given.map_or_else(|| runs(students).pop(), |start| run_from(start, students));
            let run = run.unwrap_or(monday(first.day())..last.day() + 1);
            let start = given.unwrap_or(run.start);
            let end = if last.day() < run.end + TAIL_DAYS { run.end.max(last.day() + 1) } else { run.end };
            new(start, settings.weeks.unwrap_or(((end - start).max(1) as u32).div_ceil(7)))
        };
        require(calendar.weeks <= Self::MAX_WEEKS, "start", || {
            let (start, most) = (calendar.start, Self::MAX_WEEKS);
            format!(
                "and `weeks` are needed: from {start} to {} is over the limit of {most} weeks",
                last.date()
            )
        })?;
        require(first.seconds() < calendar.end_of_week(calendar.weeks), "start", || {
            let (start, first) = (calendar.start, first.date());
            format!(
                "is {start}, so the course ends before the first student event, on {first}; check the date"
            )
        })?;
        let first_since = students
            .iter()
            .filter_map(|events| events.split_at_second(calendar.end_of_week(0)).1.first())
            .min();
        if let Some(first) =
            first_since.filter(|&time| (LONGEST_WAIT + 1..=calendar.weeks).contains(&calendar.week(time)))
        {
            let problem = format!(
                "is {}, but no student clicks from then until {}; check the date",
                calendar.start,
                first.date()
            );
            return Err(Error::setting("start", problem));
        }
        Ok(calendar)
    }

    /// The runs of the course that lie well before its start, in days since 1970.
    pub(super) fn earlier_runs(self, students: &[Events<'_>]) -> Vec<Range<i32>> {
        let is_earlier = |run: &Range<i32>| self.first_day - run.end > 7 * LONGEST_LULL;
        if !students.iter().filter_map(|events| events.first()).any(|time| -self.day(time) > 7 * LONGEST_LULL)
        {
            return Vec::new();
        }
        let found: Vec<_> = runs(students).into_iter().filter(is_earlier).collect();
        if !found.is_empty() {
            return found;
        }
        // A much smaller cohort is never busy beside this one, but unlike stray visitors it lasts.
        let before: Vec<_> =
            students.iter().map(|events| events.split_at_second(self.end_of_week(0)).0).collect();
        runs(&before).into_iter().filter(|run| is_earlier(run) && run.len() >= 28).collect()
    }
}

/// The Monday on or before a day since 1970, which began on a Thursday.
fn monday(day: i32) -> i32 {
    day - (day + 3).rem_euclid(7)
}

/// The run that a given start belongs to.
fn run_from(start: i32, students: &[Events<'_>]) -> Option<Range<i32>> {
    let next = |students: &[Events]| runs(students).into_iter().find(|run| run.end > start);
    match next(students) {
        Some(run) if run.start - start <= 7 * LONGEST_LULL => Some(run),
        // A much smaller cohort is never busy beside another, so it is looked at on its own.
        later => {
            let until = later.as_ref().map_or(i64::MAX, |run| midnight(run.start - 7 * LONGEST_LULL));
            let own = students
                .iter()
                .map(|events| events.split_at_second(until).0.split_at_second(midnight(start)).1);
            next(&own.collect::<Vec<_>>()).or(later)
        }
    }
}

/// The runs of a course, oldest first, in days since 1970: from a busy week's Monday to the end of a busy week.
fn runs(students: &[Events<'_>]) -> Vec<Range<i32>> {
    let mut active = BTreeMap::<i32, usize>::new();
    for week in students.iter().flat_map(|events| events.periods(|day| monday(day) + 7)) {
        *active.entry(monday(week.times[0].day())).or_default() += 1;
    }
    let peak = active.values().copied().max().unwrap_or(0);
    let busy = active.into_iter().filter(|&(_, students)| students >= 2 && 3 * students >= peak);
    let mut runs: Vec<Range<i32>> = Vec::new();
    for (monday, _) in busy {
        match runs.last_mut() {
            Some(run) if monday - run.end <= 7 * LONGEST_LULL => run.end = monday + 7,
            _ => runs.push(monday..monday + 7),
        }
    }
    runs
}
