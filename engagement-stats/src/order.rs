//! Statistics of sorted values.

/// The `p`-quantile of the values that are not missing, or `None` if there are none.
///
/// It interpolates between neighbouring values, as R and numpy do by default. `p` is clamped to 0..=1.
///
/// ```
/// assert_eq!(engagement_stats::quantile([40.0, 10.0, 20.0], 0.75), Some(30.0));
/// ```
pub fn quantile(values: impl IntoIterator<Item = f64>, p: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    quantile_by_rank(values.len(), p, |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The middle of the values that are not missing, or `None` if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// [`quantile`] of `len` values held in another form, such as a histogram.
///
/// `value_at(0)` is the smallest value and `value_at(len - 1)` the largest.
pub fn quantile_by_rank(len: usize, p: f64, mut value_at: impl FnMut(usize) -> f64) -> Option<f64> {
    let position = len.checked_sub(1)? as f64 * p.clamp(0.0, 1.0);
    let (below, above) = (value_at(position.floor() as usize), value_at(position.ceil() as usize));
    Some(if below == above { below } else { below + position.fract() * (above - below) })
}

/// Ranks from 1, smallest first. Ties share their mean rank, and a missing value has a missing rank.
///
/// ```
/// assert_eq!(engagement_stats::ranks(&[7.0, 3.0, 7.0]), [2.5, 1.0, 2.5]);
/// ```
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&i| !values[i].is_nan()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![f64::NAN; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|&i| ranks[i] = rank);
        below += tied.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_and_skip_missing_values() {
        // For 0..=100 the p-quantile is 100p.
        let values = || (0..=100).rev().map(f64::from).chain([f64::NAN]);
        for p in [0.0, 0.055, 0.5, 0.951, 1.0] {
            assert!((quantile(values(), p).unwrap() - 100.0 * p).abs() < 1e-12);
        }
        assert_eq!(median([f64::NAN]), None);
    }

    #[test]
    fn missing_values_take_no_rank() {
        let found = ranks(&[2.0, f64::NAN, 1.0]);
        assert_eq!((found[0], found[2]), (2.0, 1.0));
        assert!(found[1].is_nan());
    }
}
