//! Transitions between items, and how varied they are.

use std::iter;

use foldhash::{HashMap, HashMapExt};

use crate::{ActivityId, Events, View};

/// With more items than this, a table of all pairs would not stay in the cache.
const MOST_DENSE_ITEMS: usize = 512;

/// How often a student went from one item straight to another, or to the same one again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The earlier item's index in [`View::items`].
    pub from: usize,
    /// The later item's index.
    pub to: usize,
    /// How many times.
    pub count: usize,
}

impl Transition {
    /// Each student's transitions, sorted by their items. `None` if the log has dates only, and so no order.
    pub fn of(view: &View<'_>) -> Option<Vec<Vec<Self>>> {
        let items = item_numbers(view);
        let item = |activity: ActivityId| items[activity.index()] as usize;
        let count = |pairs: &mut Pairs, events: Events| {
            pairs.number(events, &items, view.items().len());
            let Pairs { slots, counts } = pairs;
            slots.iter().for_each(|&slot| counts[slot as usize] += 1);
            // Taking a count leaves its slot at zero, so each pair is listed once.
            let first = |(&slot, pair): (&u32, &[ActivityId])| {
                let count = std::mem::take(&mut counts[slot as usize]) as usize;
                (count > 0).then(|| Self { from: item(pair[0]), to: item(pair[1]), count })
            };
            let mut found: Vec<Self> =
                slots.iter().zip(events.activities.windows(2)).filter_map(first).collect();
            found.sort_unstable_by_key(|step| (step.from, step.to));
            found.shrink_to_fit();
            found
        };
        (!view.has_dates_only()).then(|| view.measure(Pairs::default, count))
    }
}

/// The Shannon entropy, in bits, of one student's transitions: `−Σ p·log₂ p`, where `p` is a pair of items' share of
/// them. It is 0 where there are none, and also where one is repeated throughout.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Entropy {
    /// Over the whole view.
    pub overall: f64,
    /// Each active day from day 0 on, with the entropy of the transitions that have both events on it.
    pub daily: Vec<(u32, f64)>,
}

impl Entropy {
    /// One for each of the view's students. `None` if the log has dates only, and so no order.
    pub fn of(view: &View<'_>) -> Option<Vec<Self>> {
        Self::map(view, Self::clone)
    }

    /// Like [`of`](Self::of), but keeps only what `keep` makes of each.
    pub(super) fn map<T: Send>(view: &View<'_>, keep: impl Fn(&Self) -> T + Sync) -> Option<Vec<T>> {
        if view.has_dates_only() {
            return None;
        }
        let items = item_numbers(view);
        let logs =
            Logarithms::up_to(view.students().iter().map(|student| student.events.len()).max().unwrap_or(0));
        let measure = |(pairs, entropy): &mut (Pairs, Self), events: Events| {
            pairs.number(events, &items, view.items().len());
            entropy.overall = logs.entropy(&pairs.slots, &mut pairs.counts);
            entropy.daily.clear();
            let mut first = 0;
            for (day, events) in view.calendar().by_day(events) {
                if let Ok(day) = u32::try_from(day) {
                    entropy.daily.push((
                        day,
                        logs.entropy(&pairs.slots[first..][..events.len() - 1], &mut pairs.counts),
                    ));
                }
                first += events.len();
            }
            keep(entropy)
        };
        Some(view.measure(Default::default, measure))
    }

    /// The coefficient of variation of daily entropy over the first `days` days, with idle days as 0: the
    /// population standard deviation over the mean. `None` where the mean is 0.
    pub fn cov(&self, days: u32) -> Option<f64> {
        let active = &self.daily[..self.daily.partition_point(|&(day, _)| day < days)];
        let mean = active.iter().map(|&(_, entropy)| entropy).sum::<f64>() / f64::from(days);
        let idle = (days as usize - active.len()) as f64;
        let squares =
            active.iter().map(|&(_, entropy)| (entropy - mean).powi(2)).sum::<f64>() + idle * mean * mean;
        (mean > 0.0).then(|| (squares / f64::from(days)).sqrt() / mean)
    }

    /// [`cov`](Self::cov) at the end of each of the first `days` days.
    pub fn running_cov(&self, days: u32) -> impl Iterator<Item = Option<f64>> {
        // Welford's method: a difference of sums of squares would lose a steady student's small variance.
        let (mut mean, mut squares) = (0.0, 0.0);
        self.by_day(days).zip(1..).map(move |(entropy, n)| {
            let step = entropy - mean;
            mean += step / f64::from(n);
            squares += step * (entropy - mean);
            (mean > 0.0).then(|| (squares / f64::from(n)).sqrt() / mean)
        })
    }

    /// The entropy of each of the first `days` days, with idle days as 0.
    pub fn by_day(&self, days: u32) -> impl Iterator<Item = f64> {
        let mut active = self.daily.iter().peekable();
        (0..days).map(move |day| active.next_if(|found| found.0 == day).map_or(0.0, |found| found.1))
    }
}

/// Each activity's item.
fn item_numbers(view: &View<'_>) -> Vec<u32> {
    view.activities().iter().map(|activity| activity.item as u32).collect()
}

/// One student's transitions, each as a small number that stands for its pair of items.
#[derive(Default)]
struct Pairs {
    slots: Vec<u32>,
    /// A counter for each slot. All are zero between uses.
    counts: Vec<u32>,
}

impl Pairs {
    fn number(&mut self, events: Events<'_>, item_of: &[u32], items: usize) {
        let mut visited = events.activities.iter().map(|activity| item_of[activity.index()]);
        let mut from = visited.next().unwrap_or(0);
        let pairs = visited.map(move |to| (std::mem::replace(&mut from, to), to));
        self.slots.clear();
        let slots = if items <= MOST_DENSE_ITEMS {
            self.slots.extend(pairs.map(|(from, to)| from * items as u32 + to));
            items * items
        } else {
            let mut known = HashMap::with_capacity(events.len().min(1 << 12));
            self.slots.extend(pairs.map(|pair| {
                let next = known.len() as u32;
                *known.entry(pair).or_insert(next)
            }));
            known.len()
        };
        self.counts.resize(slots.max(self.counts.len()), 0);
    }
}

/// With `f(c) = c·log2(c)`, the entropy of `n` transitions is `(f(n) - Σ f(count)) / n`. Tables of `f` leave no
/// logarithm to take per event.
struct Logarithms {
    /// `f(c + 1) - f(c)`.
    gains: Vec<f64>,
    /// `f(c)`, as the sum of the gains, so that one repeated transition gives exactly 0.
    totals: Vec<f64>,
}

impl Logarithms {
    fn up_to(n: usize) -> Self {
        let f = |count: usize| count as f64 * (count.max(1) as f64).log2();
        let gains: Vec<f64> = (0..n).map(|count| f(count + 1) - f(count)).collect();
        let running = gains.iter().scan(0.0, |total, gain| {
            *total += gain;
            Some(*total)
        });
        Self { totals: iter::once(0.0).chain(running).collect(), gains }
    }

    fn entropy(&self, slots: &[u32], counts: &mut [u32]) -> f64 {
        let mut sum = 0.0;
        for &slot in slots {
            let count = &mut counts[slot as usize];
            sum += self.gains[*count as usize];
            *count += 1;
        }
        slots.iter().for_each(|&slot| counts[slot as usize] = 0);
        (self.totals[slots.len()] - sum) / slots.len().max(1) as f64
    }
}
