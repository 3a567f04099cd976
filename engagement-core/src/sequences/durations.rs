//! How long each click lasted, and which of those times to believe.

use engagement_stats::quantile_by_rank;
use serde::Serialize;

use super::trails::Trail;
use super::{Token, Trails};

/// Durations are counted by the second up to here, and then by the minute.
const FINE: u32 = 120;
/// Enough for two hours, with one more for whatever is not counted.
const BINS: usize = 240;
/// An item with fewer durations keeps its first threshold.
const FEWEST: u32 = 20;
const LOWEST_MINUTES: f64 = 5.0;

/// One student's time on one item.
///
/// A click lasts until the student's next, on anything. That is doubtful if it is over the item's
/// [threshold](super::Yardstick::thresholds), or if there is no next click.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spent {
    /// The item.
    pub item: Token,
    /// The number of events whose duration is believed.
    pub trusted: u32,
    /// The number of the others.
    pub doubtful: u32,
    /// The minutes that the trusted ones lasted.
    pub measured: f64,
    /// The minutes that are put in place of the doubtful ones.
    pub imputed: f64,
}

impl Spent {
    /// The mean trusted duration in minutes, if there is one.
    pub(super) fn usual(&self) -> Option<f32> {
        (self.trusted > 0).then(|| (self.measured / f64::from(self.trusted)) as f32)
    }
}

/// The durations of one item.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub seconds: u64,
    pub trusted: u32,
    events: u32,
}

/// Each event's token, and the seconds to the next. The last lasts for ever.
fn for_each_duration(trails: &Trails<'_>, trail: &Trail<'_>, mut visit: impl FnMut(usize, u32)) {
    let token = |activity: &crate::ActivityId| trails.catalogue.tokens[activity.index()] as usize;
    for (activity, [time, next]) in trail.events.activities().iter().zip(trail.events.times().array_windows()) {
        visit(token(activity), next.0 - time.0);
    }
    trail.events.activities().last().into_iter().for_each(|last| visit(token(last), u32::MAX));
}

/// Sorts durations into trusted and doubtful.
#[derive(Clone, Debug)]
pub(super) struct Stopwatch<'t, 'a> {
    trails: &'t Trails<'a>,
    /// These two go by token, with one more for clicks on anything else.
    thresholds: Vec<u32>,
    pub tallies: Vec<Tally>,
}

impl<'t, 'a> Stopwatch<'t, 'a> {
    pub(super) fn new(trails: &'t Trails<'a>, thresholds: &[u32]) -> Self {
        let thresholds = [thresholds, &[0]].concat();
        Self { trails, tallies: vec![Tally::default(); thresholds.len()], thresholds }
    }

    /// Adds a student's durations to the tallies.
    pub(super) fn add(&mut self, trail: &Trail<'_>) {
        let Self { trails, thresholds, tallies } = self;
        for_each_duration(trails, trail, |token, seconds| {
            let (tally, is_trusted) = (&mut tallies[token], u32::from(seconds <= thresholds[token]));
            tally.seconds += u64::from(seconds * is_trusted);
            tally.trusted += is_trusted;
            tally.events += 1;
        });
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        for (tally, more) in self.tallies.iter_mut().zip(other.tallies) {
            tally.seconds += more.seconds;
            tally.trusted += more.trusted;
        }
        self
    }

    /// One student's times, in the order of the tokens, with nothing imputed yet. It leaves the tallies empty.
    pub(super) fn time(&mut self, trail: &Trail<'_>) -> Vec<Spent> {
        self.add(trail);
        let mut opened: Vec<Token> = trail.opened().collect();
        opened.sort_unstable();
        let spent = |item: Token| {
            let Tally { seconds, trusted, events } = std::mem::take(&mut self.tallies[item as usize]);
            Spent { item, trusted, doubtful: events - trusted, measured: seconds as f64 / 60.0, imputed: 0.0 }
        };
        opened.into_iter().map(spent).collect()
    }
}

/// Each item's threshold in seconds, from these students' durations.
pub(super) fn thresholds(trails: &Trails<'_>, students: &[usize]) -> Vec<u32> {
    let entries = trails.catalogue();
    let add = |counts: &mut Vec<[u32; BINS]>, trail: &Trail<'_>| {
        for_each_duration(trails, trail, |token, seconds| counts[token][bin(seconds)] += 1);
    };
    let merge = |mut all: Vec<[u32; BINS]>, more: Vec<[u32; BINS]>| {
        all.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(all, more)| *all += more);
        all
    };
    let counts = trails.total(students, || vec![[0; BINS]; entries.len() + 1], add, merge);
    let threshold = |(entry, counts): (&super::Entry, &[u32; BINS])| {
        let first = entry.first_threshold();
        entry.given_threshold.or_else(|| Some(fence(&counts[..=bin(first)])?.min(first))).unwrap_or(first)
    };
    entries.iter().zip(&counts).map(threshold).collect()
}

fn bin(seconds: u32) -> usize {
    (seconds.min(seconds.div_ceil(60) + FINE - FINE / 60) as usize).min(BINS - 1)
}

/// Tukey's upper fence of the logarithms, in seconds. Zeros have none, and say only that the log's clock is coarse.
fn fence(counts: &[u32]) -> Option<u32> {
    let running = counts[1..].iter().scan(0, |total, count| {
        *total += count;
        Some(*total)
    });
    let running: Vec<u32> = running.collect();
    let total = running.last().filter(|&&total| total >= FEWEST)?;
    let seconds = |rank: usize| {
        let bin = running.partition_point(|&below| below as usize <= rank) as u32 + 1;
        f64::from(if bin <= FINE { bin } else { FINE + 60 * (bin - FINE) })
    };
    let quartile = |p| quantile_by_rank(*total as usize, p, seconds);
    let (lower, upper) = (quartile(0.25)?, quartile(0.75)?);
    let minutes = upper * (upper / lower).powf(1.5) / 60.0;
    Some((60.0 * minutes.round().max(LOWEST_MINUTES)) as u32)
}
