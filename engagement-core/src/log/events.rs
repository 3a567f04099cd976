//! A stretch of one person's events.

use std::iter;
use std::ops::Range;

use crate::time::midnight;
use crate::{ActivityId, Time};

/// One person's events in the order in which they happened, as parallel slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events<'a> {
    pub(crate) times: &'a [Time],
    pub(crate) activities: &'a [ActivityId],
    /// `None` if every event is one click.
    pub(crate) counts: Option<&'a [u32]>,
}

impl<'a> Events<'a> {
    /// The number of events, however many clicks each stands for.
    pub fn len(self) -> usize {
        self.times.len()
    }

    /// Whether there are no events.
    pub fn is_empty(self) -> bool {
        self.times.is_empty()
    }

    /// When each event happened.
    pub fn times(self) -> &'a [Time] {
        self.times
    }

    /// What each event was.
    pub fn activities(self) -> &'a [ActivityId] {
        self.activities
    }

    /// The time of the first event.
    pub fn first(self) -> Option<Time> {
        self.times.first().copied()
    }

    /// The time of the last event.
    pub fn last(self) -> Option<Time> {
        self.times.last().copied()
    }

    /// The number of clicks: the sum of the events' counts.
    pub fn clicks(self) -> u64 {
        self.counts.map_or(self.len() as u64, |counts| counts.iter().copied().map(u64::from).sum())
    }

    /// The number of calendar days with an event.
    pub fn active_days(self) -> usize {
        let later = self.times.get(1..).unwrap_or_default();
        let new_days: u32 = iter::zip(self.times, later).map(|(a, b)| u32::from(a.day() != b.day())).sum();
        new_days as usize + usize::from(!self.is_empty())
    }

    /// Each event's time, activity and number of clicks.
    pub fn iter(self) -> impl Iterator<Item = (Time, ActivityId, u32)> + 'a {
        let count = move |event: usize| self.counts.map_or(1, |counts| counts[event]);
        iter::zip(self.times, self.activities)
            .enumerate()
            .map(move |(i, (&time, &what))| (time, what, count(i)))
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self {
            times: &self.times[range.clone()],
            activities: &self.activities[range.clone()],
            counts: self.counts.map(|counts| &counts[range]),
        }
    }

    /// The events before `second`, and the rest.
    pub(crate) fn split_at_second(self, second: i64) -> (Self, Self) {
        let is_before = |time: &Time| time.seconds() < second;
        // The cut is usually at an end, and a search would miss the cache at every step.
        let cut = match self.times {
            [.., last] if is_before(last) => self.len(),
            [first, ..] if !is_before(first) => 0,
            times => times.partition_point(is_before),
        };
        (self.slice(0..cut), self.slice(cut..self.len()))
    }

    /// Cuts the events into stretches. `length` gives the length of the first stretch of what remains.
    pub(crate) fn stretches(self, mut length: impl FnMut(Self) -> usize) -> impl Iterator<Item = Self> {
        let mut rest = self;
        iter::from_fn(move || {
            let cut = (!rest.is_empty()).then(|| length(rest))?;
            let stretch = rest.slice(0..cut);
            rest = rest.slice(cut..rest.len());
            Some(stretch)
        })
    }

    /// Cuts the events at midnights. `next` gives, for a day since 1970, the day that opens the next period.
    pub(crate) fn periods(self, next: impl Fn(i32) -> i32) -> impl Iterator<Item = Self> {
        // Whole blocks are compared at once, since a branch on every event would mostly be mispredicted.
        const BLOCK: usize = 16;
        self.stretches(move |rest| {
            let end = midnight(next(rest.times[0].day())).min(u32::MAX.into()) as u32;
            let (blocks, _) = rest.times.as_chunks::<BLOCK>();
            let whole = BLOCK * blocks.iter().take_while(|block| block[BLOCK - 1].0 < end).count();
            let last = &rest.times[whole..rest.len().min(whole + BLOCK)];
            whole + last.iter().map(|time| u32::from(time.0 < end)).sum::<u32>() as usize
        })
    }
}
