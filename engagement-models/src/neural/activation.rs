//! Activation functions, in vector instructions.

use std::f32::consts::LN_2;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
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
    crate::exp::exp(simd, x.max(-50.0 * LN_2).min(50.0 * LN_2))
}
