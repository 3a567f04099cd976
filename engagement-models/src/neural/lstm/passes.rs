//! The passes forwards and backwards through the weeks, for a block of rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::inputs::Inputs;
use super::layer::{BLOCK, Line};
use super::shape::{GATES, Shape};
use crate::neural::Activation::{Logistic, Relu, Tanh};
use crate::neural::kernels::{Aligned, LANES};

/// Lines of values that start on a cache line.
struct Lines(Aligned);

impl Lines {
    fn zeros(count: usize) -> Self {
        Self(Aligned::zeros(count * BLOCK))
    }

    /// Those from `first` on.
    fn from(&mut self, first: usize) -> &mut [Line] {
        &mut self.0.as_chunks_mut().0[first..]
    }
}

/// Room for a block of rows to pass through the network. In a short block, the other lanes hold earlier rows.
pub(super) struct Passes {
    shape: Shape,
    /// The recurrent layer's inputs in each week, and then the hidden layer's. Each begins with the cells' outputs.
    inputs: Lines,
    /// Week by week: the gates' values going forwards, and the loss's slopes in their sums going backwards.
    gates: Lines,
    /// The cells' states before each week, and after the last.
    states: Lines,
    /// The tanh of the states after each week.
    squashed: Lines,
    /// What dropout multiplied the hidden layer's inputs by.
    mask: Lines,
    units: Lines,
    output: Lines,
    /// The loss's slopes in the output, the hidden units, the cells' outputs and the cells' states.
    slopes: [Lines; 4],
}

impl Passes {
    pub(super) fn new(shape: Shape) -> Self {
        let (Shape { weeks, recurrent, hidden, output }, cells) = (shape, shape.recurrent.first_feature());
        Self {
            shape,
            inputs: Lines::zeros(weeks * recurrent.inputs() + hidden.inputs()),
            gates: Lines::zeros(weeks * recurrent.outputs()),
            states: Lines::zeros((weeks + 1) * cells),
            squashed: Lines::zeros(weeks * cells),
            mask: Lines::zeros(hidden.inputs()),
            units: Lines::zeros(hidden.outputs()),
            output: Lines::zeros(output.outputs()),
            slopes: [output.outputs(), hidden.outputs(), cells, cells].map(Lines::zeros),
        }
    }

    /// Predicts any number of rows, without dropout.
    pub(super) fn predict(&mut self, parameters: &[f32], inputs: &Inputs, rows: &[usize]) -> Vec<f32> {
        let block =
            |rows: &[usize]| self.forward(parameters, inputs, rows, None).into_iter().take(rows.len());
        rows.chunks(BLOCK).flat_map(block).collect()
    }

    /// Predicts a block of rows. In training, `dropout` gives the share to drop, and what chooses them.
    pub(super) fn forward(
        &mut self,
        parameters: &[f32],
        inputs: &Inputs,
        rows: &[usize],
        dropout: Option<(f64, &mut Pcg64Mcg)>,
    ) -> Line {
        let Shape { weeks, recurrent, hidden, output } = self.shape;
        self.load(inputs, rows);
        for week in 0..weeks {
            let sums = self.gates.from(week * recurrent.outputs());
            recurrent.forward(parameters, self.inputs.from(week * recurrent.inputs()), sums);
            dispatch!(Level::new(), simd => self.update_cells(simd, week));
        }
        let joined = self.inputs.from(weeks * recurrent.inputs());
        if let Some((share, random)) = dropout {
            draw_mask(&mut self.mask.0, share, random);
            multiply(joined.as_flattened_mut(), &self.mask.0);
        }
        hidden.forward(parameters, joined, self.units.from(0));
        dispatch!(Level::new(), simd => for unit in self.units.0.as_chunks_mut().0 {
            Relu.apply(simd, f32x16::load_array_ref(simd, unit)).store_array(unit);
        });
        output.forward(parameters, self.units.from(0), self.output.from(0));
        self.output.from(0)[0]
    }

    /// Adds the gradient of the block that last went forwards in training, given the loss's slopes in its predictions.
    pub(super) fn backward(&mut self, parameters: &[f32], errors: Line, gradient: &mut [f32]) {
        let Shape { weeks, recurrent, hidden, output } = self.shape;
        let [of_output, of_units, of_cells, of_states] = &mut self.slopes;
        of_output.from(0)[0] = errors;
        output.add_gradient(1, self.units.from(0), of_output.from(0), gradient);
        output.backward(parameters, of_output.from(0), of_units.from(0));
        dispatch!(Level::new(), simd => for (slope, unit) in of_units.0.as_chunks_mut().0.iter_mut().zip(self.units.0.as_chunks().0) {
            (f32x16::load_array_ref(simd, slope) * Relu.slope(simd, f32x16::load_array_ref(simd, unit))).store_array(slope);
        });
        hidden.add_gradient(1, self.inputs.from(weeks * recurrent.inputs()), of_units.from(0), gradient);
        hidden.backward(parameters, of_units.from(0), of_cells.from(0));
        multiply(&mut of_cells.0, &self.mask.0);
        of_states.0.fill(0.0);
        for week in (0..weeks).rev() {
            dispatch!(Level::new(), simd => self.blame_gates(simd, week));
            if week > 0 {
                let [.., of_cells, _] = &mut self.slopes;
                recurrent.backward(parameters, self.gates.from(week * recurrent.outputs()), of_cells.from(0));
            }
        }
        recurrent.add_gradient(weeks, self.inputs.from(0), self.gates.from(0), gradient);
    }

    /// Puts each row's features in its lane.
    fn load(&mut self, inputs: &Inputs, rows: &[usize]) {
        let Shape { weeks, recurrent, hidden, .. } = self.shape;
        for week in 0..=weeks {
            let layer = if week < weeks { recurrent } else { hidden };
            let lines =
                &mut self.inputs.from(week * recurrent.inputs() + layer.first_feature())[..layer.features];
            for (lane, &row) in (0..BLOCK).zip(rows) {
                let values = &inputs.row(row)[week * recurrent.features..];
                lines.iter_mut().zip(values).for_each(|(line, &value)| line[lane] = value);
            }
            // Dropout would scale an idle lane up again and again.
            lines.iter_mut().for_each(|line| line[rows.len()..].fill(0.0));
        }
    }

    /// From a week's sums to its gates, the cells' states and their outputs.
    #[inline(always)]
    fn update_cells<S: Simd>(&mut self, simd: S, week: usize) {
        let (recurrent, cells) = (self.shape.recurrent, self.shape.recurrent.first_feature());
        let [admit, forget, candidate, emit] = vectors(self.gates.from(week * GATES * cells), cells);
        let [before, after] = vectors(self.states.from(week * cells), cells);
        let [squashed] = vectors(self.squashed.from(week * cells), cells);
        let [outputs] = vectors(self.inputs.from((week + 1) * recurrent.inputs()), cells);
        // Short loops, since the processor can then work on many exponentials at once.
        for gate in [&mut *admit, forget, emit] {
            for sum in gate {
                Logistic.apply(simd, f32x16::load_array_ref(simd, sum)).store_array(sum);
            }
        }
        for at in 0..outputs.len() {
            let offer = Tanh.apply(simd, read(simd, candidate, at));
            offer.store_array(&mut candidate[at]);
            let kept = read(simd, forget, at) * read(simd, before, at);
            offer.mul_add(read(simd, admit, at), kept).store_array(&mut after[at]);
        }
        for at in 0..outputs.len() {
            let state = Tanh.apply(simd, read(simd, after, at));
            state.store_array(&mut squashed[at]);
            (state * read(simd, emit, at)).store_array(&mut outputs[at]);
        }
    }

    /// From the slopes in a week's outputs and states to those in its sums, and in the states before it.
    #[inline(always)]
    fn blame_gates<S: Simd>(&mut self, simd: S, week: usize) {
        let cells = self.shape.recurrent.first_feature();
        let [admit, forget, candidate, emit] = vectors(self.gates.from(week * GATES * cells), cells);
        let [before] = vectors(self.states.from(week * cells), cells);
        let [squashed] = vectors(self.squashed.from(week * cells), cells);
        let [.., of_cells, of_states] = &mut self.slopes;
        let ([of_cells], [of_states]) = (vectors(of_cells.from(0), cells), vectors(of_states.from(0), cells));
        for at in 0..of_cells.len() {
            let (i, f) = (read(simd, admit, at), read(simd, forget, at));
            let (g, o) = (read(simd, candidate, at), read(simd, emit, at));
            let (state, of_cell) = (read(simd, squashed, at), read(simd, of_cells, at));
            let of_state = (of_cell * o).mul_add(Tanh.slope(simd, state), read(simd, of_states, at));
            (of_state * g * Logistic.slope(simd, i)).store_array(&mut admit[at]);
            (of_state * read(simd, before, at) * Logistic.slope(simd, f)).store_array(&mut forget[at]);
            (of_state * i * Tanh.slope(simd, g)).store_array(&mut candidate[at]);
            (of_cell * state * Logistic.slope(simd, o)).store_array(&mut emit[at]);
            (of_state * f).store_array(&mut of_states[at]);
        }
    }
}

/// The first `N` runs of `count` lines, as vectors.
#[inline(always)]
fn vectors<const N: usize>(mut lines: &mut [Line], count: usize) -> [&mut [[f32; LANES]]; N] {
    std::array::from_fn(|_| {
        let run;
        (run, lines) = std::mem::take(&mut lines).split_at_mut(count);
        run.as_flattened_mut().as_chunks_mut().0
    })
}

#[inline(always)]
fn read<S: Simd>(simd: S, vectors: &[[f32; LANES]], at: usize) -> f32x16<S> {
    f32x16::load_array_ref(simd, &vectors[at])
}

/// Zeros for a random `share` of the values, and for the others the factor that keeps their mean.
fn draw_mask(mask: &mut [f32], share: f64, random: &mut Pcg64Mcg) {
    let (limit, factor) = ((share * 65_536.0) as u16, (1.0 - share).recip() as f32);
    for line in mask.as_chunks_mut::<BLOCK>().0 {
        let mut draws = [0_u16; BLOCK];
        random.fill(&mut draws);
        *line = draws.map(|draw| if draw < limit { 0.0 } else { factor });
    }
}

fn multiply(values: &mut [f32], factors: &[f32]) {
    values.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
}
