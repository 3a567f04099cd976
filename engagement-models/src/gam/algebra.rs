//! The matrix routines that the GAM needs, each on one thread.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

use crate::Error;

/// The error for a factorisation that fails, which the bounds on the smoothing parameters should rule out.
pub(super) fn breakdown<E>(_: E) -> Error {
    Error::Data(
        "the GAM's equations are too near singular; use fewer knots, or drop near-duplicate columns".into(),
    )
}

/// Adds `left · rightᵀ` to the lower triangle of `sum`.
pub(super) fn add_lower(sum: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, left, whole, right.transpose(), whole, 1.0, Par::Seq);
}

/// An entry of a symmetric matrix of which only the lower triangle is kept.
pub(super) fn symmetric(lower: &Mat<f64>, row: usize, column: usize) -> f64 {
    lower[(row.max(column), row.min(column))]
}

/// The eigenvalues of a positive semi-definite matrix, in rising order, and its eigenvectors as columns.
pub(super) struct Spectrum {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

impl Spectrum {
    /// Reads the lower triangle. Eigenvalues that are lost in rounding are raised to stay positive.
    pub(super) fn new(matrix: MatRef<'_, f64>) -> Result<Self, Error> {
        let eigen = matrix.self_adjoint_eigen(Side::Lower).map_err(breakdown)?;
        let values = eigen.S().column_vector();
        let floor = values.iter().fold(1e-100, |floor: f64, value| floor.max(value * f64::EPSILON));
        Ok(Self {
            values: values.iter().map(|value| value.max(floor)).collect(),
            vectors: eigen.U().to_owned(),
        })
    }

    /// The eigenvectors, each multiplied by a function of its eigenvalue.
    pub(super) fn scaled(&self, factor: impl Fn(f64) -> f64) -> Mat<f64> {
        let size = self.values.len();
        Mat::from_fn(size, size, |row, column| self.vectors[(row, column)] * factor(self.values[column]))
    }
}
