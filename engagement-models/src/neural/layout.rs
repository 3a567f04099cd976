//! Where a perceptron's parameters lie in memory.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::Activation;
use super::kernels::{Aligned, LANES, TILE};

/// The size of each layer.
///
/// A model lists its parameters as scikit-learn does: each input's weights, the hidden biases, each hidden unit's
/// weights, and the output biases. For the kernels they are padded with zeros, and put in the order of [`Self::parts`].
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub inputs: usize,
    pub hidden: usize,
    pub classes: usize,
}

impl Layout {
    /// Of two classes, the first has a score of 0 and needs no output.
    pub(super) fn outputs(self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    /// The padded number of inputs.
    pub(super) fn depth(self) -> usize {
        self.inputs.max(1).next_multiple_of(TILE)
    }

    /// The padded number of hidden units.
    pub(super) fn width(self) -> usize {
        self.hidden.next_multiple_of(LANES)
    }

    /// The number of parameters, without padding.
    pub(super) fn count(self) -> usize {
        (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs()
    }

    /// Where these start: each output's weights, the hidden biases and the output biases. Each input's weights come
    /// before them.
    pub(super) fn parts(self) -> [usize; 3] {
        [0, self.outputs(), self.outputs() + 1].map(|rows| (self.depth() + rows) * self.width())
    }

    /// The padded position of each listed parameter.
    fn positions(self) -> impl Iterator<Item = usize> {
        let ([outgoing, biases, offsets], width) = (self.parts(), self.width());
        let first = (0..self.inputs).map(move |input| input * width).chain([biases]);
        let second = move |unit| (0..self.outputs()).map(move |output| outgoing + output * width + unit);
        (first.flat_map(move |start| start..start + self.hidden))
            .chain((0..self.hidden).flat_map(second))
            .chain(offsets..offsets + self.outputs())
    }

    pub(super) fn pad(self, listed: &[f32]) -> Aligned {
        Aligned::scatter(self.parts()[2] + self.outputs(), self.positions(), listed)
    }

    pub(super) fn list(self, padded: &[f32]) -> Vec<f32> {
        self.positions().map(|position| padded[position]).collect()
    }

    /// Glorot's uniform starting values, as a list.
    pub(super) fn draw(self, activation: Activation, random: &mut Pcg64Mcg) -> Vec<f32> {
        let gain = if activation == Activation::Logistic { 2.0 } else { 6.0 };
        let mut listed = Vec::with_capacity(self.count());
        for (from, to) in [(self.inputs, self.hidden), (self.hidden, self.outputs())] {
            let bound = (gain / (from + to) as f32).sqrt();
            listed.extend((0..(from + 1) * to).map(|_| random.random_range(-bound..bound)));
        }
        listed
    }
}
