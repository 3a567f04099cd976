//! Activation functions, in vector instructions.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use serde::{Deserialize, Serialize};

/// What a hidden unit does to the weighted sum of its inputs, `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// `max(x, 0)`.
    Relu,
    /// `tanh(x)`.
    Tanh,
    /// `1 / (1 + exp(−x))`.
    Logistic,
}

impl Activation {
    #[inline(always)]
    pub(super) fn apply<S: Simd>(self, simd: S, x: f32x16<S>) -> f32x16<S> {
        match self {
            Self::Relu => x.max(0.0),
            Self::Tanh => f32x16::splat(simd, 2.0) / (exp(simd, x * -2.0) + 1.0) - 1.0,
            Self::Logistic => f32x16::splat(simd, 1.0) / (exp(simd, -x) + 1.0),
        }
    }

    /// The derivative, at the point where the function's value is `y`.
    #[inline(always)]
    pub(super) fn slope<S: Simd>(self, simd: S, y: f32x16<S>) -> f32x16<S> {
        let one = f32x16::splat(simd, 1.0);
        match self {
            Self::Relu => y.simd_gt(0.0).select(one, f32x16::splat(simd, 0.0)),
            Self::Tanh => one - y * y,
            Self::Logistic => y * (one - y),
        }
    }
}

/// `exp(x)`, kept within `2^±50` so that products of it do not become subnormal, and hence slow.
#[inline(always)]
pub(super) fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    /// The series of `2^x`, highest power first.
    const SERIES: [f32; 7] =
        [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 0.055_504_11, 0.240_226_5, LOG2_E.recip(), 1.0];
    let power = (x * LOG2_E).max(-50.0).min(50.0);
    let whole = power.round_ties_even();
    let mut sum = f32x16::splat(simd, SERIES[0]);
    for &term in &SERIES[1..] {
        sum = sum.mul_add(power - whole, term);
    }
    sum * f32x16::from_bits((whole + 127.0).to_int::<u32x16<S>>() << 23)
}
