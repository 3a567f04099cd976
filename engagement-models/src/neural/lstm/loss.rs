//! The squared error that training lowers.

use engagement_stats::mean;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::inputs::Inputs;
use super::layer::BLOCK;
use super::passes::Passes;
use super::shape::Shape;
use crate::Split;
use crate::neural::kernels::Aligned;
use crate::neural::trainer::Network;

/// A batch is summed in at most this many parts, however many threads there are, so that its rounding is the same.
const MOST_PARTS: usize = 16;

/// The standardised rows.
pub(super) struct Sample {
    pub inputs: Inputs,
    pub target: Vec<f64>,
    /// They have a mean of 1 over the rows that train.
    pub weights: Vec<f64>,
    /// The rows that train, and those that validate.
    pub split: Split,
}

/// A network's weighted mean squared error on its rows.
pub(super) struct SquaredError {
    sample: Sample,
    dropout: f64,
    parts: Vec<Part>,
    /// One for each thread.
    passes: Vec<Passes>,
}

/// Some blocks of a batch.
struct Part {
    rows: Vec<usize>,
    random: Pcg64Mcg,
    loss: f64,
    gradient: Aligned,
}

impl SquaredError {
    /// `batch` is the most rows in a step.
    pub(super) fn new(
        shape: Shape,
        sample: Sample,
        dropout: f64,
        batch: usize,
        random: &mut Pcg64Mcg,
    ) -> Self {
        let count = batch.min(sample.split.train.len()).div_ceil(BLOCK).clamp(1, MOST_PARTS);
        let part = |_| Part {
            rows: Vec::new(),
            random: Pcg64Mcg::from_rng(random),
            loss: 0.0,
            gradient: shape.pad(&[]),
        };
        let passes = (0..count.min(rayon::current_num_threads())).map(|_| Passes::new(shape)).collect();
        Self { sample, dropout, parts: (0..count).map(part).collect(), passes }
    }
}

impl Part {
    /// Finds its share of the loss and of the gradient, in a batch of this `size`.
    fn measure(
        &mut self,
        passes: &mut Passes,
        parameters: &[f32],
        sample: &Sample,
        dropout: f64,
        size: usize,
    ) {
        self.loss = 0.0;
        self.gradient.fill(0.0);
        for block in self.rows.chunks(BLOCK) {
            let predicted =
                passes.forward(parameters, &sample.inputs, block, Some((dropout, &mut self.random)));
            let mut slopes = [0.0; BLOCK];
            for (lane, &row) in block.iter().enumerate() {
                let error = f64::from(predicted[lane]) - sample.target[row];
                let share = sample.weights[row] / size as f64;
                self.loss += share * error * error;
                slopes[lane] = (2.0 * share * error) as f32;
            }
            passes.backward(parameters, slopes, &mut self.gradient);
        }
    }
}

impl Network for SquaredError {
    fn rows(&self) -> usize {
        self.sample.split.train.len()
    }

    fn loss(&mut self, parameters: &[f32], rows: &[usize], gradient: &mut [f32]) -> f64 {
        let shares = rows.chunks(rows.len().div_ceil(self.parts.len()).next_multiple_of(BLOCK));
        let (parts, sample) = (&mut self.parts[..shares.len()], &self.sample);
        for (part, rows) in parts.iter_mut().zip(shares) {
            part.rows = rows.iter().map(|&row| sample.split.train[row]).collect();
        }
        let each = parts.len().div_ceil(self.passes.len());
        parts.par_chunks_mut(each).zip(&mut self.passes).for_each(|(parts, passes)| {
            parts
                .iter_mut()
                .for_each(|part| part.measure(passes, parameters, sample, self.dropout, rows.len()));
        });
        gradient.fill(0.0);
        for part in &*parts {
            gradient.iter_mut().zip(&*part.gradient).for_each(|(total, slope)| *total += slope);
        }
        parts.iter().map(|part| part.loss).sum()
    }

    fn validate(&mut self, parameters: &[f32]) -> Option<f64> {
        let Sample { inputs, target, weights, split: Split { test: rows, .. } } = &self.sample;
        let predicted = self.passes[0].predict(parameters, inputs, rows);
        let error = |(&row, &value): (&usize, &f32)| weights[row] * (f64::from(value) - target[row]).powi(2);
        (!rows.is_empty()).then(|| {
            mean(rows.iter().zip(&predicted).map(error)) / mean(rows.iter().map(|&row| weights[row]))
        })
    }
}
