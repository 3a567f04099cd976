//! Time in teaching days, which stand still during a break.

use engagement_core::View;

/// Preparation counts from this many days before the start. Older events are mostly from an earlier run.
const LEAD_DAYS: i32 = 28;

/// A day of the course, seen from the end of a view.
#[derive(Clone, Copy)]
pub(super) struct Day {
    /// The number of teaching days after it.
    pub age: usize,
    pub is_break: bool,
}

pub(super) struct Clock {
    /// The day of the course with which `days` begins.
    first: i32,
    days: Vec<Day>,
    /// The number of teaching days since the start.
    pub taught: usize,
    /// The same, with the days of preparation.
    pub span: usize,
}

impl Clock {
    pub(super) fn of(view: &View) -> Self {
        let class = view.students().iter().filter(|student| student.is_enrolled);
        let earliest = class.filter_map(|student| student.events.first()).min();
        let first = earliest.map_or(0, |time| view.calendar().day(time)).clamp(-LEAD_DAYS, 0);
        let (breaks, mut span) = (view.breaks(), 0);
        let look_back = |day: i32| {
            let day = Day { age: span, is_break: day >= 0 && breaks.contains(&(day as u32 / 7 + 1)) };
            span += usize::from(!day.is_break);
            day
        };
        let mut days: Vec<Day> = (first..view.days() as i32).rev().map(look_back).collect();
        days.reverse();
        Self { first, days, taught: span - first.unsigned_abs() as usize, span }
    }

    /// A day of the course, unless it is too early to count.
    pub(super) fn day(&self, day: i32) -> Option<Day> {
        self.days.get(usize::try_from(day - self.first).ok()?).copied()
    }
}

/// What something of this age is worth, if its worth halves every `half_life`.
pub(super) fn fade(age: usize, half_life: f64) -> f64 {
    (-(age as f64) / half_life).exp2()
}

/// Weights by age that fade and sum to 1.
pub(super) fn fading_weights(ages: usize, half_life: f64) -> Vec<f64> {
    let total: f64 = (0..ages).map(|age| fade(age, half_life)).sum();
    (0..ages).map(|age| fade(age, half_life) / total).collect()
}
