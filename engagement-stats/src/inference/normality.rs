//! Whether values could be from a normal distribution.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{mean, sd};

/// The result of [`lilliefors`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Lilliefors {
    /// The largest gap between the values' distribution function and the fitted normal one.
    pub distance: f64,
    /// The chance of so large a gap if the values are normal. A value of 0.1 stands for 0.1 or more.
    pub p_value: f64,
}

/// The Kolmogorov-Smirnov test of normality, corrected for a mean and an SD that come from the values themselves.
///
/// The p-value is Dallal and Wilkinson's approximation, which holds up to 0.1. Missing values are left out. Returns
/// `None` for fewer than five values, or if they are all the same or one is infinite.
pub fn lilliefors(values: &[f64]) -> Option<Lilliefors> {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    if values.len() < 5 || values.first() == values.last() {
        return None;
    }
    let (n, centre) = (values.len() as f64, mean(values.iter().copied()));
    let spread = sd(&values) * (n / (n - 1.0)).sqrt();
    let normal = Normal::new(centre, spread).ok().filter(|_| spread.is_finite())?;
    let gap = |(i, &value): (usize, &f64)| {
        let below = normal.cdf(value) - i as f64 / n;
        below.max(1.0 / n - below)
    };
    let distance = values.iter().enumerate().map(gap).fold(0.0, f64::max);

    // The approximation was fitted up to 100 values; a larger sample is scaled to that size.
    let (d, n) = if n > 100.0 { (distance * (n / 100.0).powf(0.49), 100.0) } else { (distance, n) };
    let z = d * (n + 2.78019).sqrt();
    let log_p = -7.01256 * z * z + 2.99587 * z - 0.122119 + 0.974598 / n.sqrt() + 1.67997 / n;
    Some(Lilliefors { distance, p_value: log_p.exp().min(0.1) })
}
