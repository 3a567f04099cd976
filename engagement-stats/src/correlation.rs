//! Rank correlation.

use serde::{Deserialize, Serialize};

use crate::{NORMAL_975, ranks};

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
    if x.len() != y.len() {
        return None;
    }
    let (x, y): (Vec<f64>, Vec<f64>) = x.iter().zip(y).filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip();
    let n = x.len();
    let middle = (n + 1) as f64 / 2.0;
    let (x, y) = (ranks(&x), ranks(&y));
    let product =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - middle) * (b - middle)).sum::<f64>();
    let spread = (product(&x, &x) * product(&y, &y)).sqrt();
    if spread == 0.0 {
        return None;
    }
    let rho = (product(&x, &y) / spread).clamp(-1.0, 1.0);
    let interval = (n > 3 && rho.abs() < 1.0).then(|| {
        let margin = NORMAL_975 * ((1.0 + rho * rho / 2.0) / (n - 3) as f64).sqrt();
        ((rho.atanh() - margin).tanh(), (rho.atanh() + margin).tanh())
    });
    Some(Correlation { rho, n, interval })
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
