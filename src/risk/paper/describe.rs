//! The paper's description of a cohort: when students drop out, and how much each kind clicks.

use engagement_core::{Student, View};
use engagement_stats::{mean, sd};
use serde::Serialize;

use crate::risk::Label;
use crate::risk::label::{active_weeks, first_silence, teaching_weeks};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Description {
    pub students: usize,
    /// How many began their first six silent weeks in each week, from week 1.
    pub dropouts: Vec<usize>,
    /// For those who were not at risk and those who were: each one's clicks by week, until they drop out.
    #[serde(skip)]
    pub clicks: [Vec<Vec<f64>>; 2],
}

impl Description {
    pub(super) fn of(view: &View<'_>, label: Label) -> Self {
        let (teaching, weeks) = (teaching_weeks(view), view.weeks());
        let mut found = Self {
            students: view.students().len(),
            dropouts: vec![0; weeks as usize],
            clicks: Default::default(),
        };
        for student in view.students() {
            let dropped = first_silence(&teaching, &active_weeks(view, student));
            dropped.iter().for_each(|&week| found.dropouts[week as usize - 1] += 1);
            if let Some(at_risk) =
                if label == Label::Outcome { student.at_risk } else { Some(dropped.is_some()) }
            {
                let days = daily_clicks(view, student, dropped.map_or(weeks, |week| week - 1));
                found.clicks[usize::from(at_risk)]
                    .push(days.chunks(7).map(|week| week.iter().sum()).collect());
            }
        }
        found
    }

    /// One kind's clicks in one week.
    pub(super) fn in_week(&self, kind: usize, week: usize) -> Vec<f64> {
        self.clicks[kind].iter().filter_map(|weeks| weeks.get(week - 1).copied()).collect()
    }
}

/// A student's clicks on each day of the first `weeks`.
pub(super) fn daily_clicks(view: &View<'_>, student: &Student<'_>, weeks: u32) -> Vec<f64> {
    let mut clicks = vec![0.0; 7 * weeks as usize];
    for (day, events) in view.calendar().by_day(student.events) {
        if let Some(slot) = usize::try_from(day).ok().and_then(|day| clicks.get_mut(day)) {
            *slot = events.clicks() as f64;
        }
    }
    clicks
}

/// The total, the mean and the population standard deviation.
pub(super) fn summary(values: &[f64]) -> [f64; 3] {
    [values.iter().sum(), mean(values.iter().copied()), sd(values)]
}
