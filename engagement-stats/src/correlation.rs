//! Linear and rank correlation.

use serde::{Deserialize, Serialize};

use crate::{NORMAL_975, mean, ranks};

/// A rank correlation and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlation {
    /// The coefficient, from -1 to 1.
    pub rho: f64,
    /// The number of complete pairs behind it.
    pub n: usize,
    /// The 95% confidence interval. There is none below four pairs, or for a perfect correlation.
    pub interval: Option<(f64, f64)>,
}

/// Spearman's correlation over the pairs in which neither value is missing.
///
/// The interval is `tanh(atanh(rho) ± 1.96·sqrt((1 + rho²/2) / (n - 3)))`: Fisher's transformation with
/// Bonett and Wright's variance for ranks.
///
/// Returns `None` if the lengths differ or either side is constant.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<Correlation> {
    let (x, y) = complete_pairs(x, y)?;
    let (n, rho) = (x.len(), pearson(&ranks(&x), &ranks(&y))?);
    let interval = (n > 3 && rho.abs() < 1.0).then(|| {
        let margin = NORMAL_975 * ((1.0 + rho * rho / 2.0) / (n - 3) as f64).sqrt();
        ((rho.atanh() - margin).tanh(), (rho.atanh() + margin).tanh())
    });
    Some(Correlation { rho, n, interval })
}

/// Pearson's correlation over the pairs in which neither value is missing.
///
/// Returns `None` if the lengths differ, either side is constant, or a value is infinite.
pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    // Measured from the first value, a constant side is exactly zero.
    let centred = |values: Vec<f64>| {
        let from_first = values.iter().map(|value| value - values[0]);
        let middle = mean(from_first.clone());
        from_first.map(|value| value - middle).collect::<Vec<_>>()
    };
    let (x, y) = complete_pairs(x, y)?;
    let (x, y) = (centred(x), centred(y));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let spread = (product(&x, &x) * product(&y, &y)).sqrt();
    spread.is_normal().then(|| (product(&x, &y) / spread).clamp(-1.0, 1.0))
}

fn complete_pairs(x: &[f64], y: &[f64]) -> Option<(Vec<f64>, Vec<f64>)> {
    (x.len() == y.len()).then(|| x.iter().zip(y).filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_scipy_with_ties() {
        // rho is from scipy.stats.spearmanr; the interval is the documented formula, in numpy.
        let x = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 3.0, 5.0, 8.0];
        let y = [2.0, 7.0, 1.0, 0.0, 8.0, 8.0, 1.0, 8.0, 2.0, 4.0, 4.0, 5.0];
        let found = spearman(&x, &y).unwrap();
        let (low, high) = found.interval.unwrap();
        for (found, expected) in
            [(found.rho, 0.6153856000622316), (low, 0.00504912886468607), (high, 0.891674493360839)]
        {
            assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
        }
    }

    #[test]
    fn is_undefined_without_variation() {
        assert_eq!(spearman(&[1.0, 1.0, 1.0], &[1.0, 2.0, 3.0]), None);
        assert_eq!(spearman(&[], &[]), None);
        assert_eq!(spearman(&[1.0, 2.0], &[1.0, 2.0, 3.0]), None);
    }
}
