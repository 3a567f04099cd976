//! Whether one group's values tend to be larger than another's.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::ranks;

/// With no ties and a group this small, the p-value is exact.
const LARGEST_EXACT: usize = 8;

/// The result of [`mann_whitney`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MannWhitney {
    /// The number of pairs in which the first group's value is the larger. A tie counts as half.
    pub u: f64,
    /// That as a share of all pairs: 0.5 if neither group tends to be larger.
    pub effect: f64,
    /// The two-sided p-value.
    pub p_value: f64,
}

/// The Mann-Whitney U test of two independent groups, as in scipy.
///
/// The p-value is exact if there are no ties and a group has at most 8 values. Otherwise it is from the normal
/// approximation, corrected for ties and for continuity. Missing values are left out. Returns `None` if a group is empty.
///
/// ```
/// let found = engagement_stats::mann_whitney(&[5.0, 6.0, 7.0], &[1.0, 2.0, 3.0]).expect("neither is empty");
/// assert_eq!((found.u, found.p_value), (9.0, 0.1)); // 2 of the 20 ways to split six values are so uneven.
/// ```
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Option<MannWhitney> {
    let is_known = |value: &&f64| !value.is_nan();
    let mut pooled: Vec<f64> = first.iter().chain(second).filter(is_known).copied().collect();
    let m = first.iter().filter(is_known).count();
    let n = pooled.len() - m;
    if m == 0 || n == 0 {
        return None;
    }
    let (pairs, all) = (m as f64 * n as f64, pooled.len() as f64);
    let u = ranks(&pooled)[..m].iter().sum::<f64>() - m as f64 * (m + 1) as f64 / 2.0;
    let fewer = u.min(pairs - u);

    pooled.sort_unstable_by(f64::total_cmp);
    let ties: f64 =
        pooled.chunk_by(f64::eq).map(|tied| (tied.len() as f64).powi(3) - tied.len() as f64).sum();
    let variance = pairs / 12.0 * (all + 1.0 - ties / (all * (all - 1.0)));
    let tail = if ties == 0.0 && m.min(n) <= LARGEST_EXACT {
        exact_tail(fewer as usize, m.min(n), m.max(n))
    } else if variance > 0.0 {
        Normal::standard().cdf((fewer + 0.5 - pairs / 2.0) / variance.sqrt())
    } else {
        1.0
    };
    Some(MannWhitney { u, effect: u / pairs, p_value: (2.0 * tail).min(1.0) })
}

/// The chance of a U of at most `u`. The ways to get each U are the coefficients of `Π (1 − q^(large+i)) / (1 − q^i)`.
fn exact_tail(u: usize, small: usize, large: usize) -> f64 {
    let (mut ways, mut splits) = (vec![0.0; u + 1], 1.0);
    ways[0] = 1.0;
    for i in 1..=small {
        (large + i..=u).rev().for_each(|k| ways[k] -= ways[k - large - i]);
        (i..=u).for_each(|k| ways[k] += ways[k - i]);
        splits = splits * (large + i) as f64 / i as f64;
    }
    ways.iter().sum::<f64>() / splits
}
