//! The squared error that training lowers.

use engagement_stats::mean;
use rand_pcg::Pcg64Mcg;

use super::inputs::Inputs;
use super::layer::BLOCK;
use super::passes::Passes;
use crate::Split;
use crate::neural::trainer::Network;

/// A network's weighted mean squared error on its rows.
pub(super) struct SquaredError {
    pub passes: Passes,
    pub inputs: Inputs,
    pub target: Vec<f64>,
    /// They have a mean of 1 over the rows that train.
    pub weights: Vec<f64>,
    /// The rows that train, and those that validate.
    pub split: Split,
    pub dropout: f64,
    pub random: Pcg64Mcg,
}

impl Network for SquaredError {
    fn rows(&self) -> usize {
        self.split.train.len()
    }

    fn loss(&mut self, parameters: &[f32], rows: &[usize], gradient: &mut [f32]) -> f64 {
        let (rows, mut loss): (Vec<usize>, _) =
            (rows.iter().map(|&row| self.split.train[row]).collect(), 0.0);
        gradient.fill(0.0);
        for block in rows.chunks(BLOCK) {
            let predicted =
                self.passes.forward(parameters, &self.inputs, block, Some((self.dropout, &mut self.random)));
            let mut slopes = [0.0; BLOCK];
            for (lane, &row) in block.iter().enumerate() {
                let error = f64::from(predicted[lane]) - self.target[row];
                let share = self.weights[row] / rows.len() as f64;
                loss += share * error * error;
                slopes[lane] = (2.0 * share * error) as f32;
            }
            self.passes.backward(parameters, slopes, gradient);
        }
        loss
    }

    fn validate(&mut self, parameters: &[f32]) -> Option<f64> {
        let rows = &self.split.test;
        let predicted = self.passes.predict(parameters, &self.inputs, rows);
        let error = |(&row, &value): (&usize, &f32)| {
            self.weights[row] * (f64::from(value) - self.target[row]).powi(2)
        };
        (!rows.is_empty()).then(|| {
            mean(rows.iter().zip(&predicted).map(error)) / mean(rows.iter().map(|&row| self.weights[row]))
        })
    }
}
