//! The Box-Cox transformation of a target.

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::Error;
use crate::error::check_values;

/// The powers that are searched. A target with a long left tail needs one above 1.
const POWERS: (f64, f64) = (-3.0, 5.0);

/// A power transformation that makes a target more symmetric.
///
/// With `g` the geometric mean, `y` becomes `g·((y/g)^λ - 1)/λ`, or `g·ln(y/g)` for `λ = 0`. Its slope at `g` is 1,
/// so effects keep roughly the target's units. If any value is 0 or less, all are first shifted so that the least is
/// a twentieth of their range.
///
/// ```
/// use engagement_models::BoxCox;
///
/// let skewed: Vec<f64> = (-20..=20).map(|i| (f64::from(i) / 10.0).exp()).collect();
/// let fitted = BoxCox::fit(&skewed)?;
/// assert!(fitted.power().abs() < 1e-6); // Their logarithms are symmetric.
/// assert!((fitted.invert(fitted.apply(2.0)) - 2.0).abs() < 1e-9);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoxCox {
    power: f64,
    shift: f64,
    centre: f64,
    /// The least and the greatest training value.
    range: (f64, f64),
}

impl BoxCox {
    /// Chooses the power from -3 to 5 under which the values are most likely to be normal. Constant values get 1.
    ///
    /// # Errors
    ///
    /// If a value is missing, infinite or beyond ±10⁶⁰.
    pub fn fit(values: &[f64]) -> Result<Self, Error> {
        check_values("target", values)?;
        let ends = values.iter().copied().reduce(f64::min).zip(values.iter().copied().reduce(f64::max));
        let range @ (least, greatest) = ends.unwrap_or_default();
        if least == greatest {
            return Ok(Self { power: 1.0, shift: 1.0 - least, centre: 1.0, range });
        }
        let shift = if least > 0.0 { 0.0 } else { (greatest - least) / 20.0 - least };
        let centre =
            (values.iter().map(|value| (value + shift).ln()).sum::<f64>() / values.len() as f64).exp();
        // Dividing by the geometric mean cancels the likelihood's Jacobian, which leaves the spread to minimise.
        let spread = |power: f64| {
            let transformed: Vec<f64> =
                values.iter().map(|&value| Self { power, shift, centre, range }.apply(value)).collect();
            if check_values("", &transformed).is_ok() { Scale::fit(&transformed, None).sd } else { f64::MAX }
        };
        // The spread is convex in the power, so each comparison rules out a third of what is left.
        let (mut low, mut high) = POWERS;
        while high - low > 1e-7 {
            let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            let (at_left, at_right) = (spread(left), spread(right));
            if at_left < at_right || at_left == at_right && left > 1.0 { high = right } else { low = left }
        }
        Ok(Self { power: low.midpoint(high), shift, centre, range })
    }

    /// The power, λ.
    pub fn power(&self) -> f64 {
        self.power
    }

    /// Transforms a value. One that is too low to transform gives `NaN`.
    pub fn apply(&self, value: f64) -> f64 {
        let log = ((value + self.shift) / self.centre).ln();
        self.centre * if self.power == 0.0 { log } else { (self.power * log).exp_m1() / self.power }
    }

    /// Undoes [`apply`](Self::apply), within the range of the training values: beyond it the inverse can be
    /// infinite or not exist.
    pub fn invert(&self, transformed: f64) -> f64 {
        let scaled = transformed.max(self.apply(self.range.0)).min(self.apply(self.range.1)) / self.centre;
        let log = if self.power == 0.0 { scaled } else { (self.power * scaled).ln_1p() / self.power };
        (self.centre * log.exp() - self.shift).max(self.range.0).min(self.range.1)
    }
}
