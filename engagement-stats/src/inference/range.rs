//! The studentized range: the range of some standard normal values, over an independent estimate of their spread.
//!
//! Both of its integrands are smooth and die away at each end, where the trapezoid rule converges geometrically.

use std::f64::consts::SQRT_2;

use statrs::function::erf::erfc;

/// Densities below `exp(-NEGLIGIBLE)` of their peak are left out.
const NEGLIGIBLE: f64 = 36.0;

pub(super) struct StudentizedRange {
    others: i32,
    /// Nodes for the largest value: the value, its normal probability, and its weight.
    largest: Vec<(f64, f64, f64)>,
    /// Nodes for the estimate of the spread: the estimate and its weight.
    spreads: Vec<(f64, f64)>,
}

impl StudentizedRange {
    pub(super) fn new(values: usize, df: usize) -> Self {
        let df = df as f64;
        let largest = nodes(-8.5, 8.5, 0.2, |z| -z * z / 2.0).map(|(z, weight)| (z, normal(z), weight));
        // In its logarithm, the estimate's density has no edge at zero.
        let reach = (NEGLIGIBLE / df).sqrt();
        let step = (0.4 / df.sqrt()).min(0.08);
        let spreads = nodes(-reach - reach * reach, reach, step, |t| df * (t - (2.0 * t).exp_m1() / 2.0));
        Self {
            others: values as i32 - 1,
            largest: largest.collect(),
            spreads: spreads.map(|(t, weight)| (t.exp(), weight)).collect(),
        }
    }

    /// The chance of exceeding `q`.
    pub(super) fn tail(&self, q: f64) -> f64 {
        self.spreads.iter().map(|(spread, weight)| weight * self.range_tail(q * spread)).sum::<f64>().min(1.0)
    }

    /// The value that is exceeded with the chance `tail`, by bisection in its logarithm.
    pub(super) fn critical(&self, tail: f64) -> f64 {
        let (mut low, mut high) = (1e-2_f64, 1e4_f64);
        while high > low * (1.0 + 1e-11) {
            let middle = (low * high).sqrt();
            *(if self.tail(middle) > tail { &mut low } else { &mut high }) = middle;
        }
        high
    }

    /// The chance that the other values are all below the largest, but not all within `width` of it.
    fn range_tail(&self, width: f64) -> f64 {
        let term = |&(z, below, weight): &(f64, f64, f64)| {
            weight * (below.powi(self.others) - (below - normal(z - width)).powi(self.others))
        };
        f64::from(self.others + 1) * self.largest.iter().map(term).sum::<f64>()
    }
}

/// Evenly spaced points, with weights that follow a density and add up to 1.
fn nodes(
    from: f64,
    to: f64,
    step: f64,
    log_density: impl Fn(f64) -> f64,
) -> impl Iterator<Item = (f64, f64)> {
    let points = (0..=((to - from) / step).ceil() as u32).map(move |i| from + step * f64::from(i));
    let total: f64 = points.clone().map(|x| log_density(x).exp()).sum();
    points.map(move |x| (x, log_density(x).exp() / total))
}

fn normal(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}
