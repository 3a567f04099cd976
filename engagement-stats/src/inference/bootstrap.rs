//! Differences between two methods on the same rows.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::quantile;

const MOST_RESAMPLES: usize = 10_000_000;

/// A difference, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bootstrap {
    /// The difference on the rows as they are.
    pub estimate: f64,
    /// The middle 95% of the resampled differences.
    pub interval: (f64, f64),
    /// Two-sided, against no difference: `2·(r + 1)/(n + 1)`, at most 1, where `r` of the `n` resampled differences
    /// lie on the rarer side of zero or on it.
    pub p_value: f64,
}

/// The percentile bootstrap of a `difference`, such as that of two models' AUCs, which it computes from row numbers.
///
/// Each resample draws `rows` of them with replacement. One whose difference is `None` or not finite, as when it
/// lacks a class, is left out. Returns `None` if that happens to the rows as they are or to more than half the
/// resamples, if there are no rows, or unless there are from 1 to ten million resamples.
///
/// ```
/// let gains = [0.3, 0.1, 0.4, -0.1, 0.5, 0.2, 0.6, 0.3];
/// let mean = |rows: &[usize]| Some(rows.iter().map(|&row| gains[row]).sum::<f64>() / 8.0);
/// let found = engagement_stats::paired_bootstrap(8, 1000, 1, mean).expect("there are rows");
/// assert!(found.interval.0 > 0.0 && found.p_value < 0.05);
/// ```
pub fn paired_bootstrap(
    rows: usize,
    resamples: usize,
    seed: u64,
    difference: impl Fn(&[usize]) -> Option<f64>,
) -> Option<Bootstrap> {
    if rows == 0 || resamples > MOST_RESAMPLES {
        return None;
    }
    let difference = |picked: &[usize]| difference(picked).filter(|value| value.is_finite());
    let mut picked: Vec<usize> = (0..rows).collect();
    let estimate = difference(&picked)?;
    let mut random = Pcg64::seed_from_u64(seed);
    let resample = |_| {
        picked.fill_with(|| random.random_range(0..rows));
        difference(&picked)
    };
    let found: Vec<f64> = (0..resamples).filter_map(resample).collect();
    if 2 * found.len() < resamples {
        return None;
    }
    let interval = (quantile(found.iter().copied(), 0.025)?, quantile(found.iter().copied(), 0.975)?);
    let side = |sign: f64| found.iter().filter(|&value| sign * value >= 0.0).count();
    let p_value = 2.0 * (side(1.0).min(side(-1.0)) + 1) as f64 / (found.len() + 1) as f64;
    Some(Bootstrap { estimate, interval, p_value: p_value.min(1.0) })
}
