//! The mean and the spread.

/// The arithmetic mean. It is `NaN` if there are no values, or if one is missing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut count = 0_u64;
    values.into_iter().inspect(|_| count += 1).sum::<f64>() / count as f64
}

/// The population standard deviation. It is `NaN` where [`mean`] is.
///
/// ```
/// assert_eq!(engagement_stats::sd(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]), 2.0);
/// ```
pub fn sd(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2))).sqrt()
}
