//! The passes forwards and backwards through one hidden layer.

use faer::Mat;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::activation::{Activation, exp};
use super::kernels::{Aligned, LANES, TILE, add_product};
use super::layout::Layout;
use super::trainer::Network;

/// The most rows that pass through at once, so that a large batch stays in the cache.
pub(super) const BLOCK: usize = 208;
/// Standardised values are cut off here, so that their sums fit in single precision.
const FARTHEST: f64 = 1e15;

/// Rows of inputs, and room for a block of them to pass through the layers.
pub(super) struct Perceptron {
    layout: Layout,
    activation: Activation,
    /// Row by row.
    inputs: Aligned,
    /// Row by row: the hidden units' values going forwards, and the loss's slopes in their sums going backwards.
    units: Aligned,
    /// Class by class: the probabilities going forwards, and the loss's slopes in the scores going backwards.
    pub scores: Vec<[f32; BLOCK]>,
}

impl Perceptron {
    pub(super) fn new(layout: Layout, activation: Activation, standardised: &Mat<f64>) -> Self {
        let mut inputs = Aligned::zeros(standardised.nrows() * layout.depth());
        for column in 0..layout.inputs {
            for (row, value) in inputs.chunks_exact_mut(layout.depth()).zip(standardised.col_as_slice(column))
            {
                row[column] = value.clamp(-FARTHEST, FARTHEST) as f32;
            }
        }
        let (units, scores) = (Aligned::zeros(BLOCK * layout.width()), vec![[0.0; BLOCK]; layout.classes]);
        Self { layout, activation, inputs, units, scores }
    }

    /// Finds the probabilities for a block of rows.
    pub(super) fn forward(&mut self, parameters: &[f32], rows: &[usize]) {
        dispatch!(Level::new(), simd => self.sum_inputs(simd, parameters, rows));
        dispatch!(Level::new(), simd => self.score(simd, parameters, rows.len()));
        dispatch!(Level::new(), simd => self.normalise(simd, rows.len()));
    }

    /// Adds a block's gradient, once `scores` holds the loss's slopes.
    fn backward(&mut self, parameters: &[f32], rows: &[usize], gradient: &mut [f32]) {
        dispatch!(Level::new(), simd => self.blame_units(simd, parameters, rows.len(), gradient));
        dispatch!(Level::new(), simd => self.blame_inputs(simd, rows, gradient));
    }

    #[inline(always)]
    fn sum_inputs<S: Simd>(&mut self, simd: S, parameters: &[f32], rows: &[usize]) {
        let (depth, width, inputs) = (self.layout.depth(), self.layout.width(), &*self.inputs);
        for (rows, sums) in rows.chunks(TILE).zip(self.units.chunks_exact_mut(TILE * width)) {
            // A short tile repeats its last row.
            let mut tile = [&inputs[..depth]; TILE];
            for (index, row) in tile.iter_mut().enumerate() {
                *row = &inputs[rows[index.min(rows.len() - 1)] * depth..][..depth];
            }
            sums.fill(0.0);
            add_product(
                simd,
                sums,
                depth,
                #[inline(always)]
                move |row, input| tile[row][input],
                parameters,
            );
        }
    }

    #[inline(always)]
    fn score<S: Simd>(&mut self, simd: S, parameters: &[f32], rows: usize) {
        let ([outgoing, biases, offsets], width) = (self.layout.parts(), self.layout.width());
        let units = &mut self.units[..rows * width];
        for row in units.chunks_exact_mut(width) {
            for (unit, bias) in row.as_chunks_mut().0.iter_mut().zip(parameters[biases..].as_chunks().0) {
                let sum = f32x16::load_array_ref(simd, unit) + f32x16::load_array_ref(simd, bias);
                self.activation.apply(simd, sum).store_array(unit);
            }
        }
        let (unscored, scored) = self.scores.split_at_mut(self.layout.classes - self.layout.outputs());
        unscored.fill([0.0; BLOCK]);
        let outputs = parameters[outgoing..].chunks_exact(width).zip(&parameters[offsets..]);
        for (scores, (weights, offset)) in scored.iter_mut().zip(outputs) {
            for (score, row) in scores.iter_mut().zip(units.chunks_exact(width)) {
                let mut sum = f32x16::splat(simd, 0.0);
                for (unit, weight) in row.as_chunks().0.iter().zip(weights.as_chunks().0) {
                    sum =
                        f32x16::load_array_ref(simd, unit).mul_add(f32x16::load_array_ref(simd, weight), sum);
                }
                *score = sum.reduce_sum() + offset;
            }
        }
    }

    /// The softmax, for a vector of rows at a time.
    #[inline(always)]
    fn normalise<S: Simd>(&mut self, simd: S, rows: usize) {
        for start in (0..rows).step_by(LANES) {
            let (mut top, mut total) = (f32x16::splat(simd, f32::MIN), f32x16::splat(simd, 0.0));
            for scores in &self.scores {
                top = top.max(f32x16::from_slice(simd, &scores[start..][..LANES]));
            }
            for scores in self.scores.iter_mut().map(|scores| &mut scores[start..][..LANES]) {
                let odds = exp(simd, f32x16::from_slice(simd, scores) - top);
                odds.store_slice(scores);
                total += odds;
            }
            for scores in self.scores.iter_mut().map(|scores| &mut scores[start..][..LANES]) {
                (f32x16::from_slice(simd, scores) / total).store_slice(scores);
            }
        }
    }

    /// Adds the gradient of all but the inputs' weights.
    #[inline(always)]
    fn blame_units<S: Simd>(&mut self, simd: S, parameters: &[f32], rows: usize, gradient: &mut [f32]) {
        let ([outgoing, biases, offsets], width) = (self.layout.parts(), self.layout.width());
        let errors = &self.scores[self.layout.classes - self.layout.outputs()..];
        let units = &mut self.units[..rows * width];
        let zero = f32x16::splat(simd, 0.0);
        let mut blames = [zero; BLOCK];
        for start in (0..width).step_by(LANES) {
            for (output, errors) in errors.iter().enumerate() {
                let at = outgoing + output * width + start;
                let (weight, mut sum) = (f32x16::from_slice(simd, &parameters[at..][..LANES]), zero);
                for ((row, &error), blame) in units.chunks_exact(width).zip(errors).zip(&mut blames) {
                    sum += f32x16::from_slice(simd, &row[start..][..LANES]) * error;
                    *blame = weight.mul_add(error, *blame);
                }
                add(simd, &mut gradient[at..], sum);
            }
            let mut sum = zero;
            for (row, blame) in units.chunks_exact_mut(width).zip(&mut blames) {
                let unit = &mut row[start..][..LANES];
                let slope = *blame * self.activation.slope(simd, f32x16::from_slice(simd, unit));
                slope.store_slice(unit);
                (sum, *blame) = (sum + slope, zero);
            }
            add(simd, &mut gradient[biases + start..], sum);
        }
        for (output, errors) in errors.iter().enumerate() {
            gradient[offsets + output] += errors[..rows].iter().sum::<f32>();
            // The units that are only padding must never be heard.
            gradient[outgoing + output * width..][self.layout.hidden..width].fill(0.0);
        }
    }

    #[inline(always)]
    fn blame_inputs<S: Simd>(&self, simd: S, rows: &[usize], gradient: &mut [f32]) {
        let (tiles, inputs) = (self.layout.depth() / TILE, self.inputs.as_chunks::<TILE>().0);
        let starts: Vec<usize> = rows.iter().map(|row| row * tiles).collect();
        for (tile, totals) in gradient.chunks_exact_mut(TILE * self.layout.width()).take(tiles).enumerate() {
            let (inputs, starts) = (&inputs[tile..], &starts[..]);
            add_product(
                simd,
                totals,
                starts.len(),
                #[inline(always)]
                move |input, row| inputs[starts[row]][input],
                &self.units,
            );
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, totals: &mut [f32], values: f32x16<S>) {
    (f32x16::from_slice(simd, &totals[..LANES]) + values).store_slice(&mut totals[..LANES]);
}

/// A perceptron's log loss on its rows, with an L2 penalty on its weights.
pub(super) struct LogLoss {
    pub perceptron: Perceptron,
    pub labels: Vec<usize>,
    pub weights: Vec<f64>,
    pub alpha: f64,
}

impl Network for LogLoss {
    fn rows(&self) -> usize {
        self.labels.len()
    }

    fn loss(&mut self, parameters: &[f32], rows: &[usize], gradient: &mut [f32]) -> f64 {
        let per_weight = rows.iter().map(|&row| self.weights[row]).sum::<f64>().recip();
        let (penalised, strength) = (self.perceptron.layout.parts()[1], (self.alpha * per_weight) as f32);
        gradient[penalised..].fill(0.0);
        let mut loss =
            dispatch!(Level::new(), simd => penalise(simd, &parameters[..penalised], strength, gradient));
        for rows in rows.chunks(BLOCK) {
            self.perceptron.forward(parameters, rows);
            for (index, &row) in rows.iter().enumerate() {
                let (share, scores) = (self.weights[row] * per_weight, &mut self.perceptron.scores);
                let right = &mut scores[self.labels[row]][index];
                loss -= share * f64::from(right.ln());
                *right -= 1.0;
                scores.iter_mut().for_each(|errors| errors[index] *= share as f32);
            }
            self.perceptron.backward(parameters, rows, gradient);
        }
        loss
    }
}

/// Returns `strength · Σweight²/2`, and writes its gradient.
#[inline(always)]
fn penalise<S: Simd>(simd: S, weights: &[f32], strength: f32, gradient: &mut [f32]) -> f64 {
    let mut squares = f32x16::splat(simd, 0.0);
    for (weights, slopes) in weights.as_chunks().0.iter().zip(gradient.as_chunks_mut().0) {
        let weights = f32x16::load_array_ref(simd, weights);
        (weights * strength).store_array(slopes);
        squares += weights * weights;
    }
    f64::from(strength * squares.reduce_sum() / 2.0)
}
