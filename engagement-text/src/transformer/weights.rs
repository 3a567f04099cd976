//! A model's learnt parts, read from safetensors.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use safetensors::{Dtype, SafeTensors};

/// The tensors of a file. An error says what is wrong with it.
pub(super) struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Self, String> {
        SafeTensors::deserialize(bytes).map(Self).map_err(|cause| cause.to_string())
    }

    /// A tensor's values, row by row.
    pub(super) fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.0.tensor(name).map_err(|_| format!("it has no `{name}`"))?;
        let found = (tensor.dtype(), tensor.shape());
        if found != (Dtype::F32, shape) {
            return Err(format!("`{name}` is {found:?}, not (F32, {shape:?})"));
        }
        Ok(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    }

    pub(super) fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear, String> {
        let values = self.values(&format!("{name}.weight"), &[outputs, inputs])?;
        let matrix = MatRef::from_row_major_slice(&values, outputs, inputs).to_owned();
        Ok(Linear { matrix, bias: self.values(&format!("{name}.bias"), &[outputs])? })
    }

    pub(super) fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<Norm, String> {
        let part = |part| self.values(&format!("{name}.LayerNorm.{part}"), &[width]);
        Ok(Norm { scale: part("weight")?, shift: part("bias")?, epsilon })
    }
}

pub(super) struct Linear {
    matrix: Mat<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Maps each column of `inputs` to that of `outputs`.
    pub(super) fn apply(&self, inputs: &Mat<f32>, outputs: &mut Mat<f32>) {
        columns(outputs).for_each(|output| output.copy_from_slice(&self.bias));
        matmul(outputs, Accum::Add, &self.matrix, inputs, 1.0, Par::Seq);
    }
}

/// Layer normalisation.
pub(super) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub(super) fn apply(&self, states: &mut Mat<f32>) {
        for state in columns(states) {
            let count = state.len() as f32;
            let mean = state.iter().sum::<f32>() / count;
            let variance = state.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / count;
            let precision = (variance + self.epsilon).sqrt().recip();
            for (value, (scale, shift)) in state.iter_mut().zip(self.scale.iter().zip(&self.shift)) {
                *value = (*value - mean) * precision * scale + shift;
            }
        }
    }
}

pub(super) fn columns(matrix: &mut Mat<f32>) -> impl Iterator<Item = &mut [f32]> {
    // A `Mat` is stored by columns, so none is skipped.
    matrix.col_iter_mut().filter_map(|column| Some(column.try_as_col_major_mut()?.as_slice_mut()))
}
