//! Tail probabilities of weighted sums of chi-squared variables.

use std::f64::consts::PI;

use faer::c64;

/// The trapezoid rule's step, as a share of the path's bend. It gives about eight digits.
const STEP: f64 = 0.3;
/// The slowest integrand has fallen by `e⁻²⁰` this far along the path.
const LENGTH: f64 = 40.0;

/// `P(Σ wᵢ·χ²₁ > statistic · χ²_d / d)` for `d = freedom`. With one weight of 1, this is the two-sided t test of
/// `√statistic`.
///
/// For the difference `Q` of the two sides, `P(Q > 0) = ∫ E[exp(sQ)]/s ds / 2πi`. The path goes through the integrand's
/// saddle point, so that tiny probabilities keep their digits, and bends to the right, which damps the oscillation.
pub(super) fn tail(weights: &[f64], statistic: f64, freedom: f64) -> f64 {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    if !(largest > 0.0 && statistic > 1e-20 * largest) {
        return 1.0;
    }
    // Each variable as (w, d), for a factor (1 − w·s)^(−d/2) of the integrand. The first pole is then at s = 1.
    let noise = (-statistic / largest / freedom, freedom);
    let variables: Vec<(f64, f64)> =
        weights.iter().map(|weight| (weight / largest, 1.0)).chain([noise]).collect();
    // For orders 1 and 2, the derivatives of the integrand's logarithm.
    let derivative = |s: f64, order: i32| {
        (-s).powi(-order)
            + variables.iter().map(|(w, d)| d / 2.0 * (w / (1.0 - w * s)).powi(order)).sum::<f64>()
    };
    let saddle = (2..24).fold(0.5, |s, halvings| s - 0.5_f64.powi(halvings).copysign(derivative(s, 1)));
    let width = derivative(saddle, 2).sqrt().recip();

    // Each weight adds a pole on the right, so more weights call for a straighter path and shorter steps.
    let bend = (weights.len() as f64 + 3.0).sqrt().recip();
    let (spacing, mut total) = (STEP * bend, 0.0);
    for step in 0..(LENGTH / spacing) as u32 {
        let along = f64::from(step) * spacing;
        let (sinh, cosh) = (along.sinh(), along.cosh());
        let s = c64::new(saddle + width * bend * (cosh - 1.0), width * sinh);
        let direction = c64::new(width * bend * sinh, width * cosh);
        let log = variables.iter().fold(ln(direction / s), |log, &(w, d)| log - ln(1.0 - s * w) * (d / 2.0));
        let size = log.re.exp();
        total += size * log.im.sin() * if step == 0 { 0.5 } else { 1.0 };
        if size <= 1e-10 * total {
            break;
        }
    }
    (total * spacing / PI).clamp(0.0, 1.0)
}

fn ln(z: c64) -> c64 {
    c64::new(z.norm_sqr().ln() / 2.0, z.im.atan2(z.re))
}

#[cfg(test)]
mod tests {
    use statrs::function::beta::beta_reg;

    use super::*;

    #[test]
    fn equal_weights_give_the_f_distribution() {
        for count in [1, 2, 5, 99] {
            for freedom in [1.0, 2.5, 30.0, 7000.0] {
                for ratio in [1e-6, 0.1, 1.0, 1.3, 4.0, 60.0] {
                    let statistic = ratio * count as f64;
                    let expected =
                        beta_reg(freedom / 2.0, count as f64 / 2.0, freedom / (freedom + statistic));
                    let found = tail(&vec![3.0; count], 3.0 * statistic, freedom);
                    assert!(
                        (found - expected).abs() <= 1e-5 * expected,
                        "{count} {freedom} {ratio}: {found}"
                    );
                }
            }
        }
    }

    #[test]
    fn unequal_pairs_give_a_sum_of_exponentials() {
        let (a, b, statistic, freedom) = (2.0, 0.001, 9.0, 12.0);
        let part = |weight: f64| weight * (1.0 + statistic / weight / freedom).powf(-freedom / 2.0);
        assert!((tail(&[a, a, b, b], statistic, freedom) - (part(a) - part(b)) / (a - b)).abs() < 1e-7);
    }
}
