//! Dense products on one thread, so that their rounding never depends on the number of threads.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatRef, Par};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

pub(super) fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    matmul(product.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

/// The lower triangle of `matrixᵀ matrix`.
pub(super) fn gram(matrix: MatRef<f64>) -> Mat<f64> {
    let mut gram = Mat::zeros(matrix.ncols(), matrix.ncols());
    add_gram(&mut gram, matrix, 1.0);
    gram
}

/// Adds `factor * matrixᵀ matrix` to the lower triangle of `total`.
pub(super) fn add_gram(total: &mut Mat<f64>, matrix: MatRef<f64>, factor: f64) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(
        total.as_mut(),
        lower,
        Accum::Add,
        matrix.transpose(),
        full,
        matrix,
        full,
        factor,
        Par::Seq,
    );
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let (mut sum, mut other_sum) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for (left, right) in left.iter().zip(right) {
        // The sums take turns, so that an addition need not wait for the one before.
        (sum, other_sum) =
            (other_sum, f64x8::from_slice(simd, left).mul_add(f64x8::from_slice(simd, right), sum));
    }
    (sum + other_sum).reduce_sum()
        + left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum::<f64>()
}

/// Adds `factor * values` to `totals`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, totals: &mut [f64], values: &[f64], factor: f64) {
    let ((totals, totals_rest), (values, values_rest)) =
        (totals.as_chunks_mut::<8>(), values.as_chunks::<8>());
    for (total, value) in totals.iter_mut().zip(values) {
        f64x8::from_slice(simd, value).mul_add(factor, f64x8::from_slice(simd, total)).store_slice(total);
    }
    totals_rest.iter_mut().zip(values_rest).for_each(|(total, value)| *total += factor * value);
}
