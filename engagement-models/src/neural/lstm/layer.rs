//! A fully connected layer, and its three products for a block of rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::neural::kernels::{LANES, TILE, add_product};

/// The rows that pass through at once.
pub(super) const BLOCK: usize = 2 * LANES;
/// The outputs, and the most inputs, whose weights' gradient is summed at once.
const PATCH: usize = 4;

/// One input's or unit's value in each row of a block.
pub(super) type Line = [f32; BLOCK];

/// A layer's size, and its place among the parameters: each output's weights, and then the biases.
///
/// Every count is padded for the kernels. A unit that is only padding has weights of 0 on both sides, and so gets no
/// gradient and keeps them.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub start: usize,
    /// The first inputs, which are other units' values.
    pub carried: usize,
    /// The other inputs, which are features.
    pub features: usize,
    pub units: usize,
    /// The outputs for each unit. They lie gate by gate.
    pub gates: usize,
}

impl Layer {
    /// Where the features start among the padded inputs.
    pub(super) fn first_feature(self) -> usize {
        self.carried.next_multiple_of(TILE)
    }

    pub(super) fn inputs(self) -> usize {
        self.first_feature() + self.features.next_multiple_of(PATCH)
    }

    pub(super) fn outputs(self) -> usize {
        self.gates * self.units.next_multiple_of(TILE)
    }

    fn first_bias(self) -> usize {
        self.start + self.outputs() * self.inputs()
    }

    pub(super) fn end(self) -> usize {
        self.first_bias() + self.outputs()
    }

    /// The position of each parameter that is not padding.
    pub(super) fn positions(self) -> impl Iterator<Item = usize> {
        let of_gate = move |gate| (gate * self.outputs() / self.gates..).take(self.units);
        let outputs = (0..self.gates).flat_map(of_gate);
        let inputs = (0..self.carried).chain((self.first_feature()..).take(self.features));
        let weights =
            move |output| inputs.clone().map(move |input| self.start + output * self.inputs() + input);
        outputs.clone().flat_map(weights).chain(outputs.map(move |output| self.first_bias() + output))
    }

    /// Writes each output's weighted sum of the inputs.
    pub(super) fn forward(self, parameters: &[f32], inputs: &[Line], sums: &mut [Line]) {
        let (depth, biases) =
            (self.inputs(), parameters[self.first_bias()..self.end()].as_chunks::<TILE>().0);
        dispatch!(Level::new(), simd => for (tile, biases) in biases.iter().enumerate() {
            let sums = &mut sums[tile * TILE..][..TILE];
            let mut weights = [&parameters[..depth]; TILE];
            for output in 0..TILE {
                weights[output] = &parameters[self.start + (tile * TILE + output) * depth..][..depth];
                sums[output] = [biases[output]; BLOCK];
            }
            add_product(
                simd,
                sums.as_flattened_mut(),
                depth,
                #[inline(always)]
                move |output, input| weights[output][input],
                inputs[..depth].as_flattened(),
            );
        });
    }

    /// Writes the loss's slopes in the carried inputs, given its `slopes` in the sums.
    pub(super) fn backward(self, parameters: &[f32], slopes: &[Line], carried: &mut [Line]) {
        let (depth, slopes) = (self.inputs(), &slopes[..self.outputs()]);
        dispatch!(Level::new(), simd => for (tile, totals) in carried.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            let weights = &parameters[self.start + tile * TILE..];
            *totals = [[0.0; BLOCK]; TILE];
            add_product(
                simd,
                totals.as_flattened_mut(),
                slopes.len(),
                #[inline(always)]
                move |input, output| weights[output * depth..][..TILE][input],
                slopes.as_flattened(),
            );
        });
    }

    /// Adds the gradient of the layer's parameters. `inputs` and `slopes` hold those of each of its `uses` in turn.
    pub(super) fn add_gradient(self, uses: usize, inputs: &[Line], slopes: &[Line], gradient: &mut [f32]) {
        dispatch!(Level::new(), simd => self.blame_weights(simd, uses, inputs, slopes, gradient));
        dispatch!(Level::new(), simd => self.blame_biases(simd, uses, slopes, gradient));
    }

    #[inline(always)]
    fn blame_weights<S: Simd>(
        self,
        simd: S,
        uses: usize,
        inputs: &[Line],
        slopes: &[Line],
        gradient: &mut [f32],
    ) {
        // A patch has as many weights as a vector has lanes, which also suits the number of registers.
        let (lanes, depth, outputs) = (S::f32s::LEN, self.inputs(), self.outputs());
        let across = lanes / PATCH;
        for input in (0..depth).step_by(across) {
            for output in (0..outputs).step_by(PATCH) {
                let mut sums = [S::f32s::splat(simd, 0.0); LANES];
                for turn in 0..uses {
                    let slopes = &slopes[turn * outputs + output..][..PATCH];
                    let inputs = &inputs[turn * depth + input..][..across];
                    for part in 0..BLOCK / lanes {
                        for (at, sum) in sums[..lanes].iter_mut().enumerate() {
                            let slope =
                                S::f32s::from_slice(simd, &slopes[at / across][part * lanes..][..lanes]);
                            let input =
                                S::f32s::from_slice(simd, &inputs[at % across][part * lanes..][..lanes]);
                            *sum = slope.mul_add(input, *sum);
                        }
                    }
                }
                for (row, totals) in totals::<S>(sums).as_slice().chunks_exact(across).enumerate() {
                    let gradient = &mut gradient[self.start + (output + row) * depth + input..][..across];
                    gradient.iter_mut().zip(totals).for_each(|(slope, total)| *slope += total);
                }
            }
        }
    }

    #[inline(always)]
    fn blame_biases<S: Simd>(self, simd: S, uses: usize, slopes: &[Line], gradient: &mut [f32]) {
        for (output, total) in gradient[self.first_bias()..self.end()].iter_mut().enumerate() {
            let mut sum = S::f32s::splat(simd, 0.0);
            for turn in 0..uses {
                for part in slopes[turn * self.outputs() + output].chunks_exact(S::f32s::LEN) {
                    sum += S::f32s::from_slice(simd, part);
                }
            }
            *total += sum.reduce_sum();
        }
    }
}

/// A vector whose every lane is the sum of one of the first `vectors`. It is far quicker than summing each alone.
#[inline(always)]
fn totals<S: Simd>(mut vectors: [S::f32s; LANES]) -> S::f32s {
    for round in 1..=S::f32s::LEN.ilog2() {
        for pair in 0..S::f32s::LEN >> round {
            let (even, odd) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
            vectors[pair] = even + odd;
        }
    }
    vectors[0]
}
