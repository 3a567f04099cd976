//! The exponential of sixteen numbers at once.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

/// `exp(x)` for `x` from −80 to 80, to single precision: a power of 2 times a Taylor series in what remains.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let doublings = (x * LOG2_E).round_ties_even();
    let rest = doublings.mul_add(-LN_2, x);
    let mut series = f32x16::splat(simd, 1.0 / 5040.0);
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0_f32] {
        series = series.mul_add(rest, factorial.recip());
    }
    let exponent: u32x16<S> = (doublings + 127.0).to_int();
    series * f32x16::from_bits(exponent << 23)
}
