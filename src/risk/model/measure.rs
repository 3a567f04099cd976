//! From a class's events to each student's signals.

use std::array;

use engagement_core::{Calendar, Events, Item, View};
use engagement_stats::{median, ranks};
use rayon::prelude::*;

use super::clock::{Clock, fade, fading_weights};
use super::signal::{BySignal, Signal};

// Half-lives in teaching days, and for weeks in teaching weeks.
const DAYS_HALF_LIFE: f64 = 7.0;
const CLICKS_HALF_LIFE: f64 = 14.0;
const ITEMS_HALF_LIFE: f64 = 14.0;
const WEEKS_HALF_LIFE: f64 = 4.0;

/// One enrolled student's signals.
#[derive(Clone)]
pub(super) struct Measured {
    /// Their index in the view.
    pub student: usize,
    pub has_clicked: bool,
    pub values: BySignal,
    /// `1 − √p`, where `p` is the share of the class that did worse, with ties counted as half. The root spreads out
    /// the bottom of the class, where risk changes fastest.
    pub concerns: BySignal,
}

/// The students who are enrolled when a view ends.
pub(super) struct Class {
    pub students: Vec<Measured>,
    /// The median student's values and concerns. They are 0 for an empty class.
    pub median_values: BySignal,
    pub median_concerns: BySignal,
}

impl Class {
    pub(super) fn of(view: &View) -> Self {
        let meter = Meter::new(view);
        let enrolled = view.students().par_iter().enumerate().filter(|(_, student)| student.is_enrolled);
        let (mut students, openings): (Vec<_>, Vec<_>) = enrolled
            .map_init(
                || vec![false; view.items().len()],
                |seen, (student, own)| {
                    let (values, has_clicked) = (meter.habits(own.events), !own.events.is_empty());
                    let measured = Measured { student, has_clicked, values, concerns: BySignal::default() };
                    (measured, meter.openings(own.events, seen))
                },
            )
            .unzip();
        measure_material(&mut students, &openings, view.items().len());
        for signal in Signal::ALL {
            let merits: Vec<f64> =
                students.iter().map(|own| signal.merit(own.values[signal as usize])).collect();
            for (own, rank) in students.iter_mut().zip(ranks(&merits)) {
                own.concerns[signal as usize] = 1.0 - ((rank - 0.5) / merits.len() as f64).sqrt();
            }
        }
        let medians = |of: fn(&Measured) -> &BySignal| {
            array::from_fn(|signal| median(students.iter().map(|own| of(own)[signal])).unwrap_or(0.0))
        };
        let (median_values, median_concerns) = (medians(|own| &own.values), medians(|own| &own.concerns));
        Self { students, median_values, median_concerns }
    }
}

/// The first time that a student opened an item.
struct Opening {
    item: usize,
    age: usize,
}

/// Measures what needs only one student's events.
struct Meter {
    calendar: Calendar,
    clock: Clock,
    /// Each activity's item, if that is course material.
    material: Vec<Option<usize>>,
    day_weights: Vec<f64>,
    click_weights: Vec<f64>,
    /// These two leave out the days before the start.
    week_weights: Vec<f64>,
    trend_weights: Vec<f64>,
}

impl Meter {
    fn new(view: &View) -> Self {
        let clock = Clock::of(view);
        let is_material = |&item: &usize| Item::names_material(&view.items()[item].name);
        let over_average = |weight: &f64| weight - 1.0 / clock.taught as f64;
        Self {
            calendar: view.calendar(),
            material: view.activities().iter().map(|what| Some(what.item).filter(is_material)).collect(),
            day_weights: fading_weights(clock.span, DAYS_HALF_LIFE),
            click_weights: fading_weights(clock.span, CLICKS_HALF_LIFE),
            week_weights: fading_weights(clock.taught.div_ceil(7), WEEKS_HALF_LIFE),
            trend_weights: fading_weights(clock.taught, DAYS_HALF_LIFE).iter().map(over_average).collect(),
            clock,
        }
    }

    /// Every signal but coverage and promptness.
    fn habits(&self, events: Events<'_>) -> BySignal {
        let (mut values, mut last_week, mut silence) = (BySignal::default(), None, self.clock.taught);
        let (mut trend, mut days_taught) = (0.0, 0);
        for (day, events) in self.calendar.by_day(events) {
            let Some(day) = self.clock.day(day) else { continue };
            silence = silence.min(day.age);
            // To credit work in a break would be to mark down those who rest.
            if day.is_break {
                continue;
            }
            values[Signal::ActiveDays as usize] += 7.0 * self.day_weights[day.age];
            values[Signal::Clicks as usize] += 7.0 * self.click_weights[day.age] * events.clicks() as f64;
            if day.age < self.clock.taught {
                trend += 7.0 * self.trend_weights[day.age];
                days_taught += 1;
                if last_week.replace(day.age / 7) != Some(day.age / 7) {
                    values[Signal::ActiveWeeks as usize] += self.week_weights[day.age / 7];
                }
            }
        }
        values[Signal::Silence as usize] = silence as f64;
        // Over every day the weights cancel, but for rounding, which would break a tie.
        values[Signal::Trend as usize] = if days_taught == self.clock.taught { 0.0 } else { trend };
        values
    }

    /// `seen` has a flag for each item, which is false before and after.
    fn openings(&self, events: Events<'_>, seen: &mut [bool]) -> Vec<Opening> {
        let mut openings = Vec::new();
        for (day, events) in self.calendar.by_day(events) {
            let Some(day) = self.clock.day(day) else { continue };
            for item in events.activities().iter().filter_map(|what| self.material[what.index()]) {
                if !std::mem::replace(&mut seen[item], true) {
                    openings.push(Opening { item, age: day.age });
                }
            }
        }
        openings.iter().for_each(|opening| seen[opening.item] = false);
        openings
    }
}

/// Fills in coverage and promptness. An item weighs the share of the class that opened it, faded by the age of their
/// median first opening.
fn measure_material(students: &mut [Measured], openings: &[Vec<Opening>], items: usize) {
    let mut openers = vec![Vec::new(); items];
    for (student, own) in openings.iter().enumerate() {
        own.iter().for_each(|opening| openers[opening.item].push((opening.age, student)));
    }
    openers.retain(|openers| !openers.is_empty());
    openers.par_iter_mut().for_each(|openers| openers.sort_unstable_by_key(|&(age, _)| age));

    let size = students.len() as f64;
    let weight = |openers: &Vec<(usize, usize)>| {
        openers.len() as f64 / size * fade(openers[openers.len() / 2].0, ITEMS_HALF_LIFE)
    };
    let total: f64 = openers.iter().map(weight).sum();
    for openers in &openers {
        let (share, mut behind) = (weight(openers) / total, size - openers.len() as f64);
        for same_day in openers.chunk_by(|a, b| a.0 == b.0) {
            let ahead_of = (behind + same_day.len() as f64 / 2.0) / size;
            for &(_, student) in same_day {
                students[student].values[Signal::Coverage as usize] += share;
                students[student].values[Signal::Promptness as usize] += share * ahead_of;
            }
            behind += same_day.len() as f64;
        }
    }
}
