//! The rules that turn a gradient into a step.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::kernels::Aligned;

const MOMENTUM: f32 = 0.9;
/// The share of Adam's mean squared gradient that lasts a step.
const MEMORY: f64 = 0.999;
const EPSILON: f32 = 1e-8;
const NEGLIGIBLE: f32 = 1e-15;

/// How a network's parameters follow the gradient of its loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Stochastic gradient descent at a constant rate, with a Nesterov momentum of 0.9.
    Sgd,
    /// Adam, with `β₁ = 0.9`, `β₂ = 0.999` and `ε = 1e-8`.
    Adam,
}

/// An optimiser, and what it remembers of earlier gradients.
pub(super) struct Descent {
    optimiser: Optimiser,
    rate: f64,
    steps: f64,
    momenta: Aligned,
    squares: Aligned,
}

impl Descent {
    pub(super) fn new(optimiser: Optimiser, rate: f64, parameters: usize) -> Self {
        Self {
            optimiser,
            rate,
            steps: 0.0,
            momenta: Aligned::zeros(parameters),
            squares: Aligned::zeros(parameters),
        }
    }

    pub(super) fn step(&mut self, parameters: &mut [f32], gradient: &[f32]) {
        self.steps += 1.0;
        let each = parameters.iter_mut().zip(gradient).zip(self.momenta.iter_mut());
        match self.optimiser {
            Optimiser::Sgd => {
                let rate = self.rate as f32;
                dispatch!(Level::new(), _ => for ((parameter, &slope), momentum) in each {
                    *momentum = flush(MOMENTUM * *momentum + slope);
                    *parameter = flush(*parameter - rate * (MOMENTUM * *momentum + slope));
                });
            }
            Optimiser::Adam => {
                let warmth = |decay: f64| 1.0 - decay.powf(self.steps);
                let rate = (self.rate * warmth(MEMORY).sqrt() / warmth(MOMENTUM.into())) as f32;
                let each = each.zip(self.squares.iter_mut());
                dispatch!(Level::new(), _ => for (((parameter, &slope), momentum), square) in each {
                    *momentum = flush(MOMENTUM * *momentum + (1.0 - MOMENTUM) * slope);
                    let size = slope.abs() + NEGLIGIBLE;
                    *square += (1.0 - MEMORY) as f32 * (size * size - *square);
                    *parameter = flush(*parameter - rate * *momentum / (square.sqrt() + EPSILON));
                });
            }
        }
    }
}

/// The weights of an idle unit decay for ever, and many processors are very slow on subnormal numbers.
#[inline(always)]
fn flush(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
