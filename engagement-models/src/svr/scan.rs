//! The solvers' inner loops, in vector instructions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, u64x8};

const LANES: usize = 8;
/// Stands in for the curvature between two rows that are the same.
pub(super) const LEAST_CURVATURE: f64 = 1e-12;

/// The greatest of a stream of vectors' values, and its position.
struct Greatest<S: Simd> {
    values: f64x8<S>,
    positions: u64x8<S>,
    next: u64x8<S>,
}

impl<S: Simd> Greatest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let next = u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        Self { values: f64x8::splat(simd, f64::NEG_INFINITY), positions: next, next }
    }

    #[inline(always)]
    fn offer(&mut self, values: f64x8<S>) {
        self.positions = values.simd_gt(self.values).select(self.next, self.positions);
        self.values = self.values.max(values);
        self.next += LANES as u64;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        let value = self.values.reduce_max();
        let lane = self.values.simd_eq(value).to_bitmask().trailing_zeros() as usize % LANES;
        (self.positions[lane] as usize, value)
    }
}

#[inline(always)]
fn lanes<T>(values: &[T]) -> std::slice::Iter<'_, [T; LANES]> {
    values.as_chunks().0.iter()
}

#[inline(always)]
fn widen<S: Simd>(simd: S, values: &[f32; LANES]) -> f64x8<S> {
    f64x8::from_fn(simd, |lane| f64::from(values[lane]))
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let mut sums = f64x8::splat(simd, 0.0);
    for (left, right) in lanes(left).zip(lanes(right)) {
        sums = f64x8::load_array_ref(simd, left).mul_add(f64x8::load_array_ref(simd, right), sums);
    }
    let rest = left.len() / LANES * LANES..left.len();
    rest.fold(sums.reduce_sum(), |sum, index| sum + left[index] * right[index])
}

pub(super) fn add_multiple<T: Copy + Into<f64>>(totals: &mut [f64], factor: f64, values: &[T]) {
    dispatch!(Level::new(), _ => for (total, &value) in totals.iter_mut().zip(values) {
        *total += factor * value.into();
    });
}

/// Takes `step · (raised − lowered)` from the residuals, and finds the greatest `residual + rise` and its row.
#[inline(always)]
pub(super) fn update<S: Simd>(
    simd: S,
    residuals: &mut [f64],
    rises: &[f64],
    step: f64,
    [raised, lowered]: [&[f32]; 2],
) -> (usize, f64) {
    let mut greatest = Greatest::new(simd);
    let rows =
        residuals.as_chunks_mut().0.iter_mut().zip(lanes(rises)).zip(lanes(raised)).zip(lanes(lowered));
    for (((residuals, rises), raised), lowered) in rows {
        let change = widen(simd, lowered) - widen(simd, raised);
        let updated = change.mul_add(step, f64x8::load_array_ref(simd, residuals));
        updated.store_array(residuals);
        greatest.offer(updated + f64x8::load_array_ref(simd, rises));
    }
    greatest.finish()
}

/// Finds the row to lower that gains most together with the row to raise, whose `residual + rise` is `top`, whose
/// kernel with itself is `own`, and with the others, `raised`. Also returns the steepest slope of any such pair.
#[inline(always)]
pub(super) fn partner<S: Simd>(
    simd: S,
    [residuals, falls, diagonal]: [&[f64]; 3],
    top: f64,
    own: f64,
    raised: &[f32],
) -> (usize, f64) {
    let (mut gains, mut steepest) = (Greatest::new(simd), f64x8::splat(simd, f64::NEG_INFINITY));
    let rows = lanes(residuals).zip(lanes(falls)).zip(lanes(diagonal)).zip(lanes(raised));
    for (((residuals, falls), diagonal), raised) in rows {
        let bottom = f64x8::load_array_ref(simd, residuals) + f64x8::load_array_ref(simd, falls);
        let slope = f64x8::splat(simd, top) - bottom;
        let curvature = widen(simd, raised).mul_add(-2.0, f64x8::load_array_ref(simd, diagonal) + own);
        gains.offer(slope * slope.abs() / curvature.max(LEAST_CURVATURE));
        steepest = steepest.max(slope);
    }
    (gains.finish().0, steepest.reduce_max())
}
