//! The paper's features.

use engagement_core::{Student, Table, View};
use engagement_models::Labelled;
use engagement_stats::{mean, sd};

use crate::Error;
use crate::risk::label::Snapshot;

/// A row for each labelled student: their clicks on each day, and each week's total, mean and SD.
pub(super) fn table(snapshots: &[Snapshot<'_>], week: u32) -> Result<Labelled, Error> {
    let (mut daily, mut target) = (Vec::new(), Vec::new());
    for (view, labels) in snapshots {
        for (student, &label) in
            view.students().iter().zip(labels).filter_map(|(student, label)| Some((student, label.as_ref()?)))
        {
            daily.push(daily_clicks(view, student, week));
            target.push(usize::from(label));
        }
    }
    let mut table = Table::new();
    for day in 0..7 * week as usize {
        table = table.with(format!("day_{day}"), daily.iter().map(|days| days[day]).collect::<Vec<_>>())?;
    }
    for week in 1..=week as usize {
        let summaries: Vec<[f64; 3]> =
            daily.iter().map(|days| summary(&days[7 * week - 7..7 * week])).collect();
        for (i, name) in ["week", "mean", "sd"].into_iter().enumerate() {
            table = table.with(
                format!("{name}_{week}"),
                summaries.iter().map(|summary| summary[i]).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(Labelled::new(table, target)?)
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
