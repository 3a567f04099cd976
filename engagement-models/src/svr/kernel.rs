//! Kernels, and rows of their matrices.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use serde::{Deserialize, Serialize};

/// The points that are compared at once. Rows of a kernel matrix are padded to a multiple of it.
pub(super) const BLOCK: usize = 64;
/// Coordinates are cut off here, so that their squares can be summed in single precision.
const FARTHEST: f64 = 1e16;

/// How an [`Svr`](crate::Svr) measures the similarity of two standardised rows, `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    /// `a·b`, which gives a linear model.
    Linear,
    /// `exp(−gamma · ‖a − b‖² / p)` for `p` columns, counting a factor's indicators. This gives a smooth model, which
    /// tends to a constant far from the data.
    Rbf {
        /// A positive multiple of `1/p`, so libsvm's `gamma` times `p`. Higher values give a more local fit.
        gamma: f64,
    },
}

/// Points in blocks, each of which holds one coordinate of all its points after another.
pub(super) struct Points {
    kernel: Kernel,
    count: usize,
    width: usize,
    blocks: Vec<[f32; BLOCK]>,
}

impl Points {
    pub(super) fn new(
        kernel: Kernel,
        (count, width): (usize, usize),
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let stretch = match kernel {
            Kernel::Linear => 1.0,
            Kernel::Rbf { gamma } => gamma.sqrt() / (width as f64).sqrt(),
        };
        let mut blocks = vec![[0.0; BLOCK]; count.div_ceil(BLOCK) * width];
        for column in 0..width {
            for row in 0..count {
                blocks[row / BLOCK * width + column][row % BLOCK] =
                    (stretch * value(row, column)).clamp(-FARTHEST, FARTHEST) as f32;
            }
        }
        Self { kernel, count, width, blocks }
    }

    fn block(&self, index: usize) -> &[[f32; BLOCK]] {
        &self.blocks[index * self.width..][..self.width]
    }

    fn point(&self, row: usize) -> impl Iterator<Item = f32> {
        self.block(row / BLOCK).iter().map(move |coordinate| coordinate[row % BLOCK])
    }

    /// The kernel of each point with itself.
    pub(super) fn diagonal(&self) -> Vec<f64> {
        let own = |row| match self.kernel {
            Kernel::Linear => self.point(row).map(|value| f64::from(value).powi(2)).sum(),
            Kernel::Rbf { .. } => 1.0,
        };
        (0..self.count).map(own).collect()
    }

    /// Writes the kernel of each point with one of `others`. `values` has room for whole blocks.
    pub(super) fn compare(&self, others: &Self, row: usize, values: &mut [f32]) {
        let point: Vec<f32> = others.point(row).collect();
        dispatch!(Level::new(), simd => self.fill(simd, &point, values.as_chunks_mut().0));
    }

    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, point: &[f32], values: &mut [[f32; BLOCK]]) {
        let is_linear = self.kernel == Kernel::Linear;
        for (index, values) in values.iter_mut().enumerate() {
            let mut sums = [f32x16::splat(simd, 0.0); BLOCK / 16];
            for (coordinates, &own) in self.block(index).iter().zip(point) {
                for (sum, theirs) in sums.iter_mut().zip(coordinates.as_chunks().0) {
                    let theirs = f32x16::load_array_ref(simd, theirs);
                    *sum = if is_linear {
                        theirs.mul_add(own, *sum)
                    } else {
                        (theirs - own).mul_add(theirs - own, *sum)
                    };
                }
            }
            for (sum, values) in sums.into_iter().zip(values.as_chunks_mut().0) {
                if is_linear { sum } else { decay(simd, sum) }.store_array(values);
            }
        }
    }
}

/// `exp(−x)` for `x ≥ 0`, to within 2e-7.
#[inline(always)]
fn decay<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    crate::exp::exp(simd, -x.min(80.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rbf_kernel_is_exact_to_single_precision() {
        let position = |row| row as f64 / 64.0;
        let points = Points::new(Kernel::Rbf { gamma: 1.0 }, (1000, 1), |row, _| position(row));
        let mut values = [0.0; 1024];
        points.compare(&points, 0, &mut values);
        for (row, &found) in values[..1000].iter().enumerate() {
            assert!((f64::from(found) - (-position(row).powi(2)).exp()).abs() < 2e-7);
        }
    }
}
