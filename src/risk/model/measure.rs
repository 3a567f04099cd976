//! From a class's events to each student's signals.

use engagement_core::{Calendar, Events, Item, Table, TableError, View};
use engagement_stats::{median, ranks};
use rayon::prelude::*;

use super::clock::{Clock, fade, fading_weights};
use super::signal::Signal;
use super::style;

/// The mean of `1 − √p` over a class, which stands in for a signal that the class lacks.
pub(super) const USUAL_CONCERN: f64 = 1.0 / 3.0;

// Half-lives in teaching days, and for weeks in teaching weeks.
const DAYS_HALF_LIFE: f64 = 7.0;
const CLICKS_HALF_LIFE: f64 = 14.0;
const ITEMS_HALF_LIFE: f64 = 14.0;
const WEEKS_HALF_LIFE: f64 = 4.0;

/// One signal of a whole class.
pub(super) struct Measure {
    pub signal: Signal,
    pub values: Vec<f64>,
    /// `1 − √p`, where `p` is the share of the class that did worse, with ties counted as half. The root spreads out
    /// the bottom of the class, where risk changes fastest.
    pub concerns: Vec<f64>,
    /// The median student's value and concern. They are 0 for an empty class.
    pub median_value: f64,
    pub median_concern: f64,
}

impl Measure {
    fn new((signal, values): (Signal, Vec<f64>)) -> Self {
        let merits: Vec<f64> = values.iter().map(|&value| signal.merit(value)).collect();
        let concern = |rank: f64| 1.0 - ((rank - 0.5) / merits.len() as f64).sqrt();
        let concerns: Vec<f64> = ranks(&merits).into_iter().map(concern).collect();
        let [median_value, median_concern] =
            [&values, &concerns].map(|all| median(all.iter().copied()).unwrap_or(0.0));
        Self { signal, values, concerns, median_value, median_concern }
    }
}

/// The students who are enrolled when a view ends.
pub(super) struct Class<'a> {
    /// Each one's index in the view.
    pub students: Vec<usize>,
    pub events: Vec<Events<'a>>,
    pub measures: Vec<Measure>,
}

impl<'a> Class<'a> {
    /// With the signals that have a weight before any training.
    pub(super) fn for_ranking(view: &View<'a>) -> Self {
        let meter = Meter::new(view);
        let enrolled = view.students().iter().enumerate().filter(|(_, student)| student.is_enrolled);
        let (students, events): (_, Vec<_>) = enrolled.map(|(i, student)| (i, student.events)).unzip();
        let (habits, openings): (Vec<_>, Vec<_>) = events
            .par_iter()
            .map_init(
                || vec![false; view.items().len()],
                |seen, &own| (meter.habits(own), meter.openings(own, seen)),
            )
            .unzip();
        let of = |habit: fn(&Habits) -> f64| habits.iter().map(habit).collect();
        let (coverage, promptness) = measure_material(&openings, view.items().len());
        let values = [
            (Signal::ActiveDays, of(|own| own.active_days)),
            (Signal::ActiveWeeks, of(|own| own.active_weeks)),
            (Signal::Silence, of(|own| own.silence as f64)),
            (Signal::Clicks, of(|own| own.clicks)),
            (Signal::Coverage, coverage),
            (Signal::Promptness, promptness),
            (Signal::Trend, of(|own| own.trend)),
        ];
        Self { students, events, measures: values.into_par_iter().map(Measure::new).collect() }
    }

    /// With every signal.
    pub(super) fn for_model(view: &View<'a>) -> Self {
        let mut class = Self::for_ranking(view);
        class.measures.par_extend(style::measure(view, &class.events).into_par_iter().map(Measure::new));
        class
    }

    pub(super) fn measure(&self, signal: &Signal) -> Option<&Measure> {
        self.measures.iter().find(|measure| measure.signal == *signal)
    }
}

/// The concerns of some students, each a class and a row of it, with a column for each signal that any class has.
pub(super) fn concerns(classes: &[Class<'_>], students: &[(usize, usize)]) -> Result<Table, TableError> {
    let mut table = Table::with_rows(students.len());
    for Measure { signal, .. } in classes.iter().flat_map(|class| &class.measures) {
        if table.column(&signal.name()).is_none() {
            let measures: Vec<_> = classes.iter().map(|class| class.measure(signal)).collect();
            let concern = |&(class, row): &(usize, usize)| {
                measures[class].map_or(USUAL_CONCERN, |found| found.concerns[row])
            };
            table = table.with(signal.name(), students.iter().map(concern).collect::<Vec<_>>())?;
        }
    }
    Ok(table)
}

#[derive(Default)]
struct Habits {
    active_days: f64,
    active_weeks: f64,
    silence: usize,
    clicks: f64,
    trend: f64,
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

    fn habits(&self, events: Events<'_>) -> Habits {
        let mut habits = Habits { silence: self.clock.taught, ..Habits::default() };
        let (mut last_week, mut days_taught) = (None, 0);
        for (day, events) in self.calendar.by_day(events) {
            let Some(day) = self.clock.day(day) else { continue };
            habits.silence = habits.silence.min(day.age);
            // To credit work in a break would be to mark down those who rest.
            if day.is_break {
                continue;
            }
            habits.active_days += 7.0 * self.day_weights[day.age];
            habits.clicks += 7.0 * self.click_weights[day.age] * events.clicks() as f64;
            if day.age < self.clock.taught {
                habits.trend += 7.0 * self.trend_weights[day.age];
                days_taught += 1;
                if last_week.replace(day.age / 7) != Some(day.age / 7) {
                    habits.active_weeks += self.week_weights[day.age / 7];
                }
            }
        }
        // Over every day the weights cancel, but for rounding, which would break a tie.
        if days_taught == self.clock.taught {
            habits.trend = 0.0;
        }
        habits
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

/// Each student's coverage and promptness. An item weighs the share of the class that opened it, faded by the age of their
/// median first opening.
fn measure_material(openings: &[Vec<Opening>], items: usize) -> (Vec<f64>, Vec<f64>) {
    let mut openers = vec![Vec::new(); items];
    for (student, own) in openings.iter().enumerate() {
        own.iter().for_each(|opening| openers[opening.item].push((opening.age, student)));
    }
    openers.retain(|openers| !openers.is_empty());
    openers.par_iter_mut().for_each(|openers| openers.sort_unstable_by_key(|&(age, _)| age));

    let size = openings.len() as f64;
    let (mut coverage, mut promptness) = (vec![0.0; openings.len()], vec![0.0; openings.len()]);
    let weight = |openers: &Vec<(usize, usize)>| {
        openers.len() as f64 / size * fade(openers[openers.len() / 2].0, ITEMS_HALF_LIFE)
    };
    let total: f64 = openers.iter().map(weight).sum();
    for openers in &openers {
        let (share, mut behind) = (weight(openers) / total, size - openers.len() as f64);
        for same_day in openers.chunk_by(|a, b| a.0 == b.0) {
            let ahead_of = (behind + same_day.len() as f64 / 2.0) / size;
            for &(_, student) in same_day {
                coverage[student] += share;
                promptness[student] += share * ahead_of;
            }
            behind += same_day.len() as f64;
        }
    }
    (coverage, promptness)
}
