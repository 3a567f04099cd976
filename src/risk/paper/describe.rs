//! The paper's description of a cohort: when students drop out, and how much each kind clicks.

use engagement_core::View;
use serde::Serialize;

use super::features::daily_clicks;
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
