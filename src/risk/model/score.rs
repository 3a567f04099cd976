//! A score that adds up the signals, and the reasons for it.

use engagement_core::View;
use rayon::prelude::*;
use serde::Serialize;

use super::measure::{Class, Measure, USUAL_CONCERN};
use super::signal::Signal;

const MOST_REASONS: usize = 3;

/// How much one student seems to need help, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assessment {
    /// Their index in [`View::students`].
    pub student: usize,
    /// From 0 to 1. A [`RiskModel`](super::RiskModel) gives a probability, but [`rank`] only orders the class.
    pub risk: f64,
    /// Up to three signals that raise their risk above the median student's, the one that raises it most first.
    ///
    /// Of signals that say much the same, such as active days, active weeks and silence, only the strongest is named.
    /// A value that reads the same as the median is not named. Someone who has never clicked has one reason.
    pub reasons: Vec<Reason>,
}

/// A signal on which a student does worse than the median of the class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// The signal's name, as [`rank`] and [`RiskModel`](super::RiskModel) list them.
    pub signal: String,
    /// The student's value.
    pub value: f64,
    /// The median of the enrolled students' values.
    pub class_median: f64,
    /// Both in a sentence, such as `Opened 20% of what classmates opened lately (class median 75%)`.
    pub text: String,
}

/// Scores the enrolled students with no training, in the view's order. The score only orders the class.
///
/// | Signal | Value | Half-life | Weight |
/// |---|---|---|---|
/// | `active_days` | Days a week with a click | 7 days | 6 |
/// | `active_weeks` | Share of weeks with a click | 4 weeks | 4 |
/// | `silence` | Days since the last click, or since the start if that is later | | 1 |
/// | `clicks` | Clicks a week | 14 days | 4 |
/// | `coverage` | Share of the items opened, each weighted by how many of the class opened it | 14 days | 1 |
/// | `promptness` | Share of the class that opened those items on a later day or never; 0 for one not opened | 14 days | 6 |
/// | `trend` | Recent active days a week, less the student's own average | 7 days | 1 |
///
/// Each value becomes a concern, `1 − √p`, where `p` is the share of the class that did worse. Ties count as half.
/// The score is the weighted mean of the concerns.
///
/// Days are teaching days, with up to four weeks before the start. A click in a break ends a silence and opens an
/// item, but counts for nothing else.
///
/// ```
/// use engagement::{core::simulate::Simulation, risk::rank};
///
/// let course = Simulation::default().run()?.remove(0);
/// let mut class = rank(&course.at_week(4));
/// class.sort_by(|a, b| b.risk.total_cmp(&a.risk));
/// assert!(class[0].reasons[0].text.contains("class median"));
/// # Ok::<(), engagement::Error>(())
/// ```
pub fn rank(view: &View) -> Vec<Assessment> {
    let weights = Signal::FIXED.map(|signal| (signal.untrained_weight(), signal));
    Class::for_ranking(view).assess(&weights, |score| score)
}

impl Class<'_> {
    /// The score is the weighted sum of the concerns, and `risk` rises with it.
    pub(super) fn assess(
        &self,
        weights: &[(f64, Signal)],
        risk: impl Fn(f64) -> f64 + Sync,
    ) -> Vec<Assessment> {
        let (mut terms, mut lacking) = (Vec::new(), 0.0);
        for &(weight, ref signal) in weights {
            match self.measure(signal) {
                Some(measure) => terms.push((weight, measure)),
                None => lacking += weight * USUAL_CONCERN,
            }
        }
        let assess = |(row, &student): (usize, &usize)| Assessment {
            student,
            risk: risk(
                terms.iter().fold(lacking, |sum, (weight, measure)| sum + weight * measure.concerns[row]),
            ),
            reasons: self.reasons(row, &terms),
        };
        self.students.par_iter().enumerate().map(assess).collect()
    }

    fn reasons(&self, row: usize, terms: &[(f64, &Measure)]) -> Vec<Reason> {
        let added =
            |&(weight, measure): &(f64, &Measure)| weight * (measure.concerns[row] - measure.median_concern);
        let mut terms: Vec<_> = terms.iter().filter(|term| added(term) > 0.0).collect();
        terms.sort_by(|a, b| added(b).total_cmp(&added(a)));

        let (most, preface) =
            if self.events[row].is_empty() { (1, "Has never clicked. ") } else { (MOST_REASONS, "") };
        let (mut reasons, mut topics) = (Vec::new(), Vec::new());
        for (_, Measure { signal, values, median_value, .. }) in terms {
            let (value, median) = (values[row], signal.show(*median_value));
            if reasons.len() < most && !topics.contains(&signal.topic()) && signal.show(value) != median {
                topics.push(signal.topic());
                let text = format!("{preface}{} (class median {median})", signal.say(value));
                reasons.push(Reason { signal: signal.name(), value, class_median: *median_value, text });
            }
        }
        reasons
    }
}

#[cfg(test)]
mod tests {
    use engagement_core::simulate::Simulation;

    use super::*;

    #[test]
    fn the_first_reason_is_the_signal_whose_median_would_lower_the_risk_most() {
        let course = Simulation::default().run().unwrap().remove(0);
        let view = course.at_week(6);
        let class = Class::for_model(&view);
        let uneven = |(i, measure): (usize, &Measure)| {
            (((i * 7 % 5) as f64 - 1.0).max(measure.signal.lowest_weight()), measure.signal.clone())
        };
        let weights: Vec<_> = class.measures.iter().enumerate().map(uneven).collect();
        assert!(weights.iter().any(|&(weight, _)| weight < 0.0));
        let at_median = |i: usize| {
            let mut class = Class::for_model(&view);
            let Measure { concerns, median_concern, .. } = &mut class.measures[i];
            concerns.fill(*median_concern);
            class.assess(&weights, |score| score)
        };
        let changed: Vec<_> = (0..weights.len()).map(at_median).collect();
        let mut checked = 0;
        for (row, found) in class.assess(&weights, |score| score).into_iter().enumerate() {
            let relief = |i: usize| found.risk - changed[i][row].risk;
            let place =
                |reason: &Reason| weights.iter().position(|(_, signal)| signal.name() == reason.signal);
            let named: Vec<f64> = found.reasons.iter().filter_map(place).map(relief).collect();
            assert!(named.is_sorted_by(|a, b| a + 1e-12 >= *b) && named.iter().all(|&relief| relief > 0.0));
            for (i, Measure { signal, values, median_value, .. }) in class.measures.iter().enumerate() {
                if signal.show(values[row]) != signal.show(*median_value) {
                    assert!(relief(i) <= named.first().unwrap_or(&0.0) + 1e-12);
                }
            }
            checked += named.len();
        }
        assert!(checked > 100);
    }
}
