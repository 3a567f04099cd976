//! A few numbers that tell whether a cohort is like those that a model learnt from.

use engagement_core::View;
use engagement_report::number;
use serde::{Deserialize, Serialize};

use super::measure::Class;
use super::signal::Signal;

/// A cohort is very different if it is this many times above, or below, all the training ones.
const FAR: f64 = 3.0;

/// A summary of one cohort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    students: usize,
    median_days_a_week: f64,
    median_clicks_a_week: f64,
    has_dates_only: bool,
}

impl Profile {
    pub(super) fn new(view: &View, class: &Class<'_>) -> Self {
        let median = |signal| class.measure(&signal).map_or(0.0, |measure| measure.median_value);
        Self {
            students: class.students.len(),
            median_days_a_week: median(Signal::ActiveDays),
            median_clicks_a_week: median(Signal::Clicks),
            has_dates_only: view.has_dates_only(),
        }
    }

    pub(super) fn warnings(&self, training: &[Self]) -> Vec<String> {
        let compare = |what: &str, decimals: usize, of: fn(&Self) -> f64| {
            let least = training.iter().map(of).reduce(f64::min)?;
            let most = training.iter().map(of).reduce(f64::max)?;
            (of(self) * FAR < least || of(self) > most * FAR).then(|| {
                let [own, least, most] = [of(self), least, most].map(|value| number(value, decimals));
                let range = if least == most { least } else { format!("{least} to {most}") };
                format!("{what}: {own} here, but {range} where the model was trained.")
            })
        };
        let times = training.iter().all(|cohort| cohort.has_dates_only != self.has_dates_only).then(|| {
            let (own, other) = ("dates only", "times of day");
            let (own, other) = if self.has_dates_only { (own, other) } else { (other, own) };
            format!("This log has {own}, but the model was trained on logs with {other}.")
        });
        let seen = "The model was trained on this very cohort, so the list looks better than it would for new students.";
        let found = [
            training.contains(self).then(|| seen.to_owned()),
            compare("Students in the class", 0, |cohort| cohort.students as f64),
            compare("The median student's active days a week", 1, |cohort| cohort.median_days_a_week),
            compare("The median student's clicks a week", 1, |cohort| cohort.median_clicks_a_week),
            times,
        ];
        found.into_iter().flatten().collect()
    }
}
