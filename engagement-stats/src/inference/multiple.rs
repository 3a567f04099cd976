//! Allowing for many tests.

/// Holm's adjusted p-values, in the same order: the chance that any true null hypothesis is rejected at a level stays
/// under that level, however the tests depend on each other. A missing p-value stays missing, and is not counted.
///
/// ```
/// assert_eq!(engagement_stats::holm(&[0.03, 0.01, 0.04]), [0.06, 0.03, 0.06]);
/// ```
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).filter(|&i| !p_values[i].is_nan()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut highest) = (p_values.to_vec(), 0.0f64);
    for (rank, &i) in order.iter().enumerate() {
        highest = highest.max((order.len() - rank) as f64 * p_values[i]);
        adjusted[i] = highest.min(1.0);
    }
    adjusted
}
