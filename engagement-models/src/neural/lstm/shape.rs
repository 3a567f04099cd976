//! The network's layers, and its parameters.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::layer::Layer;
use crate::neural::kernels::Aligned;

/// A cell's input, forget, candidate and output gates, in PyTorch's order.
pub(super) const GATES: usize = 4;

/// The layers. A model lists their parameters in this order, without padding.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub weeks: usize,
    /// From the cells' last outputs and a week's features to the gates.
    pub recurrent: Layer,
    /// From the cells' final outputs and the global features.
    pub hidden: Layer,
    pub output: Layer,
}

impl Shape {
    /// With no weekly features there are no cells.
    pub(super) fn new(weeks: usize, weekly: usize, global: usize, cells: usize, hidden: usize) -> Self {
        let (weeks, cells) = if weekly == 0 { (0, 0) } else { (weeks, cells) };
        let recurrent = Layer { start: 0, carried: cells, features: weekly, units: cells, gates: GATES };
        let hidden =
            Layer { start: recurrent.end(), carried: cells, features: global, units: hidden, gates: 1 };
        let output = Layer { start: hidden.end(), carried: hidden.units, features: 0, units: 1, gates: 1 };
        Self { weeks, recurrent, hidden, output }
    }

    pub(super) fn positions(self) -> impl Iterator<Item = usize> {
        [self.recurrent, self.hidden, self.output].into_iter().flat_map(Layer::positions)
    }

    pub(super) fn pad(self, listed: &[f32]) -> Aligned {
        Aligned::scatter(self.output.end(), self.positions(), listed)
    }

    /// Starting values, as a list: uniform within `±1/√inputs`, but with the forget gates leaning open, so that the
    /// first weeks are heard.
    pub(super) fn draw(self, random: &mut Pcg64Mcg) -> Vec<f32> {
        let mut draw = |layer: Layer| -> Vec<f32> {
            let bound = ((layer.carried + layer.features).max(1) as f32).sqrt().recip();
            layer.positions().map(|_| random.random_range(-bound..bound)).collect()
        };
        let (mut recurrent, cells) = (draw(self.recurrent), self.recurrent.units);
        let first_bias = recurrent.len() - GATES * cells;
        recurrent[first_bias + cells..][..cells].fill(1.0);
        [recurrent, draw(self.hidden), draw(self.output)].concat()
    }
}
