//! Centres and scales columns.

use faer::Mat;
use serde::{Deserialize, Serialize};

/// The mean and the population standard deviation of one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub mean: f64,
    /// It is exactly 0 for a column that is constant but for rounding.
    pub sd: f64,
}

impl Scale {
    /// `weights` must have a mean of 1.
    pub(crate) fn fit(values: &[f64], weights: Option<&[f64]>) -> Self {
        let mean = average(values, weights, |value| value);
        let sd = average(values, weights, |value| (value - mean).powi(2)).sqrt();
        Self { mean, sd: if sd > 1e-12 * mean.abs() { sd } else { 0.0 } }
    }

    /// What a centred value is multiplied by. A constant column becomes all zeros.
    pub(crate) fn factor(self) -> f64 {
        if self.sd > 0.0 { self.sd.recip() } else { 0.0 }
    }

    pub(crate) fn apply(self, values: &mut [f64]) {
        let factor = self.factor();
        values.iter_mut().for_each(|value| *value = (*value - self.mean) * factor);
    }
}

/// The weighted mean of `term`, summed in several lanes so that the additions need not wait for each other.
fn average(values: &[f64], weights: Option<&[f64]>, term: impl Fn(f64) -> f64) -> f64 {
    let total: f64 = match weights {
        Some(weights) => values.iter().zip(weights).map(|(&value, weight)| weight * term(value)).sum(),
        None => {
            let (blocks, rest) = values.as_chunks::<8>();
            let lanes = blocks
                .iter()
                .fold([0.0; 8], |lanes, block| std::array::from_fn(|i| lanes[i] + term(block[i])));
            lanes.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
        }
    };
    total / values.len() as f64
}

/// The [`Scale`] of each column of a matrix.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Standardiser(pub Vec<Scale>);

impl Standardiser {
    /// Learns the scales of `matrix`, and applies them to it.
    pub(crate) fn fit(matrix: &mut Mat<f64>, weights: Option<&[f64]>) -> Self {
        let fitted = Self(
            (0..matrix.ncols()).map(|column| Scale::fit(matrix.col_as_slice(column), weights)).collect(),
        );
        fitted.apply(matrix);
        fitted
    }

    pub(crate) fn apply(&self, matrix: &mut Mat<f64>) {
        (0..matrix.ncols())
            .zip(&self.0)
            .for_each(|(column, scale)| scale.apply(matrix.col_as_slice_mut(column)));
    }
}
