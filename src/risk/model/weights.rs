//! Learns each signal's weight from a table of concerns.

use engagement_core::Table;
use engagement_models::{Error, Labelled, Learner, Logistic, Model, Penalty};
use engagement_stats::mean;

use super::signal::Signal;
use super::trained::RiskModel;

/// The signals are much alike, so their weights need a strong penalty: that of 400 students whose concerns are
/// unrelated, each with the variance of `1 − √p`.
const PENALTY: f64 = 400.0 / 18.0;
const MOST_SWEEPS: usize = 10_000;

/// The learner of a [`RiskModel`]. Class 1 is at risk.
pub(super) struct Weigh;

impl Learner for Weigh {
    type Input = Table;
    type Target = usize;
    type Model = RiskModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<RiskModel, Error> {
        let (table, outcomes) = (data.input(), data.target());
        let signals: Vec<Signal> = table.columns().filter_map(|(name, _)| Signal::named(name)).collect();
        let columns: Vec<&[f64]> =
            signals.iter().map(|signal| table.numeric(&signal.name())).collect::<Result<_, _>>()?;
        let at_risk: Vec<f64> = outcomes.iter().map(|&class| class as f64).collect();
        let (weights, converged) = regress(&signals, &columns, &at_risk);

        let score =
            |row: usize| weights.iter().zip(&columns).map(|(weight, column)| weight * column[row]).sum();
        let scores = Table::new().with("score", (0..table.rows()).map(score).collect::<Vec<f64>>())?;
        let calibrate = Logistic { penalty: Penalty::L2, c: 1.0, balance: false, ..Logistic::default() };
        let calibration = calibrate.fit(&Labelled::new(scores, outcomes.to_vec())?, seed)?;
        let (intercept, slope) = match calibration.coefficients(1)[..] {
            [(_, slope)] if slope > 0.0 => (calibration.intercept(1), slope),
            // The signals say nothing here, so everyone gets the share at risk.
            _ => (-(1.0 / mean(at_risk) - 1.0).ln(), 0.0),
        };
        Ok(RiskModel {
            intercept,
            weights: signals
                .iter()
                .zip(weights)
                .map(|(signal, weight)| (signal.name(), slope * weight))
                .collect(),
            converged: converged && calibration.converged(),
            cohorts: Vec::new(),
        })
    }
}

/// Least squares with a ridge penalty that pulls towards the untrained weights rather than zero, and with no weight
/// under its signal's lowest. Also says whether it converged.
fn regress(signals: &[Signal], columns: &[&[f64]], target: &[f64]) -> (Vec<f64>, bool) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let centre = |column: &&[f64]| {
        let middle = mean(column.iter().copied());
        column.iter().map(|concern| concern - middle).collect()
    };
    let columns: Vec<Vec<f64>> = columns.iter().map(centre).collect();
    let with_each = |other: &[f64]| columns.iter().map(|column| dot(column, other)).collect::<Vec<_>>();
    let (gram, gains): (Vec<_>, _) =
        (columns.iter().map(|column| with_each(column)).collect(), with_each(target));

    // The untrained weights, at the size that fits best.
    let untrained: Vec<f64> = signals.iter().map(Signal::untrained_weight).collect();
    let variance: f64 = gram.iter().zip(&untrained).map(|(row, weight)| weight * dot(row, &untrained)).sum();
    let size = dot(&untrained, &gains) / variance;
    if !(size > 0.0 && variance > 1e-9) {
        return (vec![0.0; signals.len()], true);
    }
    let mut weights = vec![0.0; signals.len()];
    let sweep = |_| {
        let mut largest_step = 0.0f64;
        for (i, signal) in signals.iter().enumerate() {
            let slope = gains[i] - dot(&gram[i], &weights) + PENALTY * (size * untrained[i] - weights[i]);
            let better = (weights[i] + slope / (gram[i][i] + PENALTY)).max(signal.lowest_weight());
            largest_step = largest_step.max((better - weights[i]).abs());
            weights[i] = better;
        }
        largest_step < 1e-10
    };
    let converged = (0..MOST_SWEEPS).any(sweep);
    (weights, converged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unrelated_signals_get_their_closed_form_weights() {
        // Each column has a sum of squares of 4, and they are orthogonal.
        let columns: [&[f64]; 3] =
            [&[1.0, 1.0, -1.0, -1.0], &[1.0, -1.0, 1.0, -1.0], &[1.0, -1.0, -1.0, 1.0]];
        let target: Vec<f64> =
            (0..4).map(|row| 3.0 * columns[0][row] - columns[1][row] - columns[2][row]).collect();
        let signals = [Signal::Clicks, Signal::Cramming, Signal::Share("Quiz".into())];
        let (weights, converged) = regress(&signals, &columns, &target);
        let expected = [3.0, 0.0, -4.0 / (4.0 + PENALTY)];
        assert!(
            converged
                && weights.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-9)
        );
    }
}
