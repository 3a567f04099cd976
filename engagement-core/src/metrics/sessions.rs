//! Study sessions: stretches of events with no long gap.

use std::iter;

use engagement_stats::quantile_by_rank;
use rayon::prelude::*;

use super::add_up;
use crate::course::names::fold;
use crate::{Activity, ActivityId, Chapters, Events, Student, Time, Unmatched, View};

/// The gaps between each student's consecutive events, up to two hours, to the second.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gaps {
    /// The number of gaps of each length.
    by_second: Vec<u64>,
}

impl Gaps {
    /// Longer gaps than this many minutes are surely absences, and say nothing about the threshold.
    pub const LONGEST_MINUTES: usize = 120;

    /// All the gaps of one or several cohorts.
    pub fn of(cohorts: &[View<'_>]) -> Self {
        Self::after(cohorts, |_| true)
    }

    /// The gaps that follow some activities, such as those of one component.
    pub fn after(cohorts: &[View<'_>], wanted: impl Fn(&Activity) -> bool) -> Self {
        // Unwanted and long gaps go to one more bin, which saves a branch.
        const REST: u32 = 60 * Gaps::LONGEST_MINUTES as u32 + 1;
        let none = || vec![0; REST as usize + 1];
        let of_cohort = |view: &View| {
            let floor: Vec<u32> =
                view.activities().iter().map(|what| if wanted(what) { 0 } else { REST }).collect();
            let count = |group: &[Student]| {
                let mut bins = none();
                for Student { events, .. } in group {
                    for (pair, activity) in events.times.windows(2).zip(events.activities) {
                        bins[(pair[1].0 - pair[0].0).max(floor[activity.index()]).min(REST) as usize] += 1;
                    }
                }
                bins
            };
            view.groups().map(count).reduce(none, add_up)
        };
        let mut by_second = cohorts.iter().map(of_cohort).fold(none(), add_up);
        by_second.pop();
        Self { by_second }
    }

    /// The number of gaps in each whole minute from 0 to 119. The last takes gaps of just two hours too.
    pub fn by_minute(&self) -> Vec<u64> {
        let mut minutes = vec![0; Self::LONGEST_MINUTES];
        for (second, count) in self.by_second.iter().enumerate() {
            minutes[(second / 60).min(Self::LONGEST_MINUTES - 1)] += count;
        }
        minutes
    }

    /// The session threshold in minutes: the gaps' 95th percentile, to the nearest 5 minutes, and at least 15.
    pub fn threshold(&self) -> f64 {
        let gap_at = |rank: usize| {
            let mut passed = 0;
            let reaches = |count: &u64| {
                passed += count;
                passed > rank as u64
            };
            self.by_second.iter().position(reaches).unwrap_or(0) as f64
        };
        let seconds =
            quantile_by_rank(self.by_second.iter().sum::<u64>() as usize, 0.95, gap_at).unwrap_or(0.0);
        (5.0 * (seconds / 300.0).round()).max(15.0)
    }
}

/// Cuts events into study sessions: a gap over the threshold opens a new one.
///
/// If the log has dates only, a session is an active day.
#[derive(Clone, Debug, PartialEq)]
pub struct Sessionizer {
    minutes: Option<f64>,
    /// The threshold in seconds after each activity.
    seconds_after: Vec<u32>,
    unmatched: Vec<Unmatched>,
}

impl Sessionizer {
    /// Uses the threshold in the view's settings, or else [`Gaps::threshold`].
    pub fn of(view: &View<'_>) -> Self {
        Self::with_gap(view, Self::shared_gap(std::slice::from_ref(view)))
    }

    /// The threshold in minutes for cohorts that are compared: the first that their settings give, or else
    /// [`Gaps::threshold`] of them all.
    pub fn shared_gap(cohorts: &[View<'_>]) -> f64 {
        let given = cohorts.iter().find_map(|view| view.settings().session_gap_minutes);
        given.unwrap_or_else(|| {
            let timed: Vec<View> = cohorts.iter().filter(|view| !view.has_dates_only()).cloned().collect();
            Gaps::of(&timed).threshold()
        })
    }

    /// Uses a threshold of `minutes`, or 0 if that is not positive, except after the components in the settings'
    /// `session_gaps`.
    pub fn with_gap(view: &View<'_>, minutes: f64) -> Self {
        let minutes = (!view.has_dates_only()).then_some(minutes);
        let mut seconds_after = vec![minutes.map_or(0, whole_seconds); view.activities().len()];
        let mut unmatched = Vec::new();
        let components = || view.activities().iter().map(|activity| activity.component.as_str());
        for (name, &gap) in view.settings().session_gaps.iter().filter(|_| minutes.is_some()) {
            let (folded, mut is_used) = (fold(name), false);
            for (seconds, _) in
                iter::zip(&mut seconds_after, components()).filter(|(_, found)| fold(found) == folded)
            {
                (*seconds, is_used) = (whole_seconds(gap), true);
            }
            unmatched.extend((!is_used).then(|| Unmatched::new("session_gaps", name, components())));
        }
        Self { minutes, seconds_after, unmatched }
    }

    /// The general threshold in minutes, or `None` if the log has dates only.
    pub fn minutes(&self) -> Option<f64> {
        self.minutes
    }

    /// Components in the settings' `session_gaps` that the log does not have.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }

    /// The last second at which another event would still share a session with this one.
    #[inline]
    pub(super) fn open_until(&self, time: Time, activity: ActivityId) -> i64 {
        time.seconds() + i64::from(self.seconds_after[activity.index()])
    }

    /// The study sessions in one student's events.
    ///
    /// # Panics
    ///
    /// It may, if the events are from another course than this was made for.
    pub fn sessions<'e>(&self, events: Events<'e>) -> impl Iterator<Item = Events<'e>> {
        events.stretches(|rest| {
            let goes_on = |&i: &usize| {
                rest.times[i].seconds() <= self.open_until(rest.times[i - 1], rest.activities[i - 1])
            };
            1 + (1..rest.len()).take_while(goes_on).count()
        })
    }
}

/// Logs count whole seconds. The margin keeps 4.1 minutes from becoming 245.99 of them.
fn whole_seconds(minutes: f64) -> u32 {
    (minutes * 60.0 + 1e-6) as u32
}

/// The part of a study session that was spent on one chapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChapterSession {
    /// The chapter, or `None` for the events that have none.
    pub chapter: Option<u32>,
    /// The time of its first event in the session.
    pub start: Time,
    /// The time of its last event in the session.
    pub end: Time,
    /// The clicks on it in the session.
    pub clicks: u64,
}

impl Chapters {
    /// Splits a study session by chapter, in the order in which they were first touched.
    pub fn split(&self, session: Events<'_>) -> Vec<ChapterSession> {
        let mut parts: Vec<ChapterSession> = Vec::new();
        for (time, activity, count) in session.iter() {
            let (chapter, clicks) = (self.of_activity(activity), u64::from(count));
            match parts.iter_mut().find(|part| part.chapter == chapter) {
                Some(part) => (part.end, part.clicks) = (time, part.clicks + clicks),
                None => parts.push(ChapterSession { chapter, start: time, end: time, clicks }),
            }
        }
        parts
    }
}
