//! Aligned storage, and the matrix product in which a network spends most of its time.

use std::ops::{Deref, DerefMut};

use faer::Mat;
use fearless_simd::prelude::*;

/// The values in the widest vector. A layer is padded to a multiple of it.
pub(super) const LANES: usize = 16;
/// The rows of a product that are summed at once.
pub(super) const TILE: usize = 8;

/// Values that start on a cache line, as faer's do, since a vector that straddles two takes twice as long to load.
pub(super) struct Aligned(Mat<f32>);

impl Aligned {
    pub(super) fn zeros(length: usize) -> Self {
        Self(Mat::zeros(length, 1))
    }

    /// Zeros, but for `values` at their `positions`.
    pub(super) fn scatter(length: usize, positions: impl Iterator<Item = usize>, values: &[f32]) -> Self {
        let mut padded = Self::zeros(length);
        let slots = &mut *padded;
        positions.zip(values).for_each(|(position, &value)| slots[position] = value);
        padded
    }
}

impl Deref for Aligned {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.col_as_slice(0)
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f32] {
        self.0.col_as_slice_mut(0)
    }
}

/// Adds `left · right` to the [`TILE`] rows of `totals`. `left` gives the entry at a row and one of `depth` columns.
/// The others are stored row by row, with a width that is a multiple of [`LANES`].
#[inline(always)]
pub(super) fn add_product<S: Simd>(
    simd: S,
    totals: &mut [f32],
    depth: usize,
    left: impl Fn(usize, usize) -> f32 + Copy,
    right: &[f32],
) {
    let (width, lanes) = (totals.len() / TILE, S::f32s::LEN);
    let mut start = 0;
    // Only processors with the widest vectors have the registers for two sums a row.
    while lanes == LANES && start + 2 * lanes <= width {
        add_strip::<S, 2>(simd, totals, depth, left, right, start);
        start += 2 * lanes;
    }
    for start in (start..width).step_by(lanes) {
        add_strip::<S, 1>(simd, totals, depth, left, right, start);
    }
}

/// The part of [`add_product`] that lies in `VECTORS` vectors of columns from `start`. Its sums stay in registers.
#[inline(always)]
fn add_strip<S: Simd, const VECTORS: usize>(
    simd: S,
    totals: &mut [f32],
    depth: usize,
    left: impl Fn(usize, usize) -> f32,
    mut right: &[f32],
    start: usize,
) {
    let (width, lanes) = (totals.len() / TILE, S::f32s::LEN);
    let strip = start..start + VECTORS * lanes;
    assert!(strip.end <= width);
    let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; TILE];
    // Plain indices, since a zipped iterator is not always inlined, and a call here would spill every sum.
    for column in 0..depth {
        let values;
        (values, right) = right.split_at(width);
        let mut vectors = [S::f32s::splat(simd, 0.0); VECTORS];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = S::f32s::from_slice(simd, &values[strip.clone()][index * lanes..][..lanes]);
        }
        for (row, sums) in sums.iter_mut().enumerate() {
            let factor = S::f32s::splat(simd, left(row, column));
            for index in 0..VECTORS {
                sums[index] = vectors[index].mul_add(factor, sums[index]);
            }
        }
    }
    for (row, sums) in sums.into_iter().enumerate() {
        for (sum, totals) in
            sums.into_iter().zip(totals[row * width..][strip.clone()].chunks_exact_mut(lanes))
        {
            (sum + S::f32s::from_slice(simd, totals)).store_slice(totals);
        }
    }
}
