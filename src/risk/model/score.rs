//! A score that adds up the signals, and the reasons for it.

use engagement_core::View;
use serde::Serialize;

use super::measure::{Class, Measured};
use super::signal::{BySignal, Signal};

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
    /// Of active days, active weeks and silence only the strongest is named, and likewise of coverage and promptness.
    /// A value that reads the same as the median is not named. Someone who has never clicked has one reason.
    pub reasons: Vec<Reason>,
}

/// A signal on which a student does worse than the median of the class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// The signal's name, as [`rank`] lists them.
    pub signal: &'static str,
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
    Class::of(view).assess(&Signal::ALL.map(Signal::untrained_weight), |score| score)
}

pub(super) fn score(weights: &BySignal, concerns: &BySignal) -> f64 {
    weights.iter().zip(concerns).map(|(weight, concern)| weight * concern).sum()
}

impl Class {
    /// No weight is negative, and `risk` rises with the score.
    pub(super) fn assess(&self, weights: &BySignal, risk: impl Fn(f64) -> f64) -> Vec<Assessment> {
        let assess = |own: &Measured| Assessment {
            student: own.student,
            risk: risk(score(weights, &own.concerns)),
            reasons: self.reasons(own, weights),
        };
        self.students.iter().map(assess).collect()
    }

    fn reasons(&self, own: &Measured, weights: &BySignal) -> Vec<Reason> {
        let added = |signal: Signal| {
            weights[signal as usize] * (own.concerns[signal as usize] - self.median_concerns[signal as usize])
        };
        let values = |signal: Signal| (own.values[signal as usize], self.median_values[signal as usize]);
        let mut signals = Signal::ALL;
        signals.sort_by(|&a, &b| added(b).total_cmp(&added(a)));

        let mut named: Vec<Signal> = Vec::new();
        for signal in signals.into_iter().take_while(|&signal| added(signal) > 0.0) {
            let (value, median) = values(signal);
            let is_new = named.iter().all(|earlier| earlier.topic() != signal.topic());
            if is_new && signal.show(value) != signal.show(median) {
                named.push(signal);
            }
        }
        let (most, preface) = if own.has_clicked { (MOST_REASONS, "") } else { (1, "Has never clicked. ") };
        let reason = |signal: Signal| {
            let (value, class_median) = values(signal);
            let text = format!("{preface}{} (class median {})", signal.say(value), signal.show(class_median));
            Reason { signal: signal.name(), value, class_median, text }
        };
        named.into_iter().take(most).map(reason).collect()
    }
}

#[cfg(test)]
mod tests {
    use engagement_core::simulate::Simulation;

    use super::*;

    #[test]
    fn the_first_reason_is_the_signal_whose_median_would_lower_the_risk_most() {
        let course = Simulation::default().run().unwrap().remove(0);
        let class = Class::of(&course.at_week(6));
        for weights in [Signal::ALL.map(Signal::untrained_weight), [0.0, 0.3, 1.0, 0.2, 2.0, 0.0, 0.7]] {
            let mut checked = 0;
            for (own, found) in class.students.iter().zip(class.assess(&weights, |score| score)) {
                let relief = |signal: usize| {
                    let mut concerns = own.concerns;
                    concerns[signal] = class.median_concerns[signal];
                    found.risk - score(&weights, &concerns)
                };
                let place = |reason: &Reason| Signal::ALL.iter().position(|s| s.name() == reason.signal);
                let named: Vec<f64> = found.reasons.iter().filter_map(place).map(relief).collect();
                assert!(
                    named.is_sorted_by(|a, b| a + 1e-12 >= *b) && named.iter().all(|&relief| relief > 0.0)
                );
                for (i, signal) in Signal::ALL.into_iter().enumerate() {
                    if signal.show(own.values[i]) != signal.show(class.median_values[i]) {
                        assert!(relief(i) <= named.first().unwrap_or(&0.0) + 1e-12);
                    }
                }
                checked += named.len();
            }
            assert!(checked > 100);
        }
    }
}
