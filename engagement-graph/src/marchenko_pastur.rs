//! The eigenvalues of pure noise.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::error::ensure;

/// The bandwidth of the kernel estimate to which the variance is fitted.
const BANDWIDTH: f64 = 0.01;

/// The Marchenko-Pastur law: how the eigenvalues of the correlations between rows of independent noise lie.
///
/// ```
/// use engagement_graph::MarchenkoPastur;
///
/// assert_eq!(MarchenkoPastur::new(4.0, 1.0)?.bounds(), [0.25, 2.25]);
/// # Ok::<(), engagement_graph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MarchenkoPastur {
    ratio: f64,
    variance: f64,
}

impl MarchenkoPastur {
    /// The law for `Q = ratio` columns a row, and noise of variance `σ²`.
    ///
    /// # Errors
    /// Unless both are from 10⁻¹⁰⁰ to 10¹⁰⁰.
    pub fn new(ratio: f64, variance: f64) -> Result<Self> {
        let allowed = 1e-100..=1e100;
        ensure!(
            allowed.contains(&ratio) && allowed.contains(&variance),
            "the ratio ({ratio:?}) and variance ({variance:?}) must be positive and finite"
        );
        Ok(Self { ratio, variance })
    }

    /// The law whose variance, from 0.001 to 1, brings its density nearest to a Gaussian kernel estimate (bandwidth
    /// 0.01) of all the `eigenvalues`, by least squares at 1,000 points between its bounds.
    ///
    /// # Errors
    /// If there are no eigenvalues or one is not finite, and as [`MarchenkoPastur::new`].
    pub fn fit(ratio: f64, eigenvalues: &[f64]) -> Result<Self> {
        Self::new(ratio, 1.0)?;
        let is_sound = !eigenvalues.is_empty() && eigenvalues.iter().all(|value| value.is_finite());
        ensure!(is_sound, "fitting the noise needs eigenvalues, all of them finite");
        let mut sorted = eigenvalues.to_vec();
        sorted.sort_by(f64::total_cmp);
        let estimate = |at: f64| {
            let [from, to] =
                [-6.0, 6.0].map(|reach| sorted.partition_point(|&value| value < at + reach * BANDWIDTH));
            let kernels =
                sorted[from..to].iter().map(|value| (-0.5 * ((value - at) / BANDWIDTH).powi(2)).exp());
            kernels.sum::<f64>() / (sorted.len() as f64 * BANDWIDTH * TAU.sqrt())
        };
        let error = |variance: f64| {
            let law = Self { ratio, variance };
            let [low, high] = law.bounds();
            let points = (0..1000).map(|index| low + (high - low) * f64::from(index) / 999.0);
            points.map(|at| (law.density(at) - estimate(at)).powi(2)).sum::<f64>()
        };
        // The error has local minima, so search a grid, then finer ones round the best point.
        let (mut best, mut step) = (0.5, 0.025);
        for reach in [20, 5, 5, 5] {
            let grid: Vec<f64> =
                (-reach..=reach).map(|at| (best + f64::from(at) * step).clamp(0.001, 1.0)).collect();
            let scored = grid.into_par_iter().map(|variance| (error(variance), variance));
            best = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |found| found.1);
            step /= 5.0;
        }
        Ok(Self { ratio, variance: best })
    }

    /// `Q`, the number of columns for each row.
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// `σ²`.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// The least and greatest non-zero eigenvalue, `σ²(1 ∓ √(1/Q))²`.
    pub fn bounds(&self) -> [f64; 2] {
        [-1.0, 1.0].map(|sign| self.variance * (1.0 + sign / self.ratio.sqrt()).powi(2))
    }

    /// `Q·√((λ₊ − λ)(λ − λ₋)) / (2πσ²λ)` between the bounds, and 0 elsewhere. If `Q < 1` its area is `Q`, and the
    /// other eigenvalues are 0.
    pub fn density(&self, eigenvalue: f64) -> f64 {
        let [low, high] = self.bounds();
        if low < eigenvalue && eigenvalue < high {
            self.ratio * (high - eigenvalue).sqrt() * (eigenvalue - low).sqrt()
                / (2.0 * PI * self.variance * eigenvalue)
        } else {
            0.0
        }
    }
}
