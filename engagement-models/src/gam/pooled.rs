//! Smoothing parameters for few rows. With a parameter for each of many smooths, REML finds some that fit the noise.

use std::ops::Range;

use rayon::prelude::*;

use super::Gam;
use super::design::{Design, Products};
use super::fit::Fit;
use super::profile::RANGE;
use crate::Error;

const FEWEST_SMOOTHS: usize = 10;
const ROWS_PER_SMOOTH: usize = 3;
/// The shared `ln(λ/n)` is tried at this many points, from the top of its range down in steps of `SPACING`.
const POINTS: u32 = 17;
const SPACING: f64 = 1.5;

/// Whether the smooths are too many for the rows to choose a parameter for each.
pub(super) fn is_needed(gam: &Gam, smooths: usize, rows: usize) -> bool {
    gam.pool && gam.shrink && smooths >= FEWEST_SMOOTHS && rows < ROWS_PER_SMOOTH * smooths
}

impl<'a> Fit<'a> {
    /// The smooths share one parameter, except those that gain more from their own than the best of so many useless
    /// ones would be likely to.
    pub(super) fn pooled(
        design: &Design,
        products: &'a Products,
        smooths: &[Range<usize>],
        limit: usize,
    ) -> Result<Self, Error> {
        let threshold = 2.0 * (smooths.len() as f64).ln() + 2.0;
        let (mut sharing, mut penalties) = (smooths.to_vec(), vec![0.0; design.width]);
        let mut iterations = 0;
        loop {
            let shared = |point: u32| {
                let (mut penalties, lambda) =
                    (penalties.clone(), products.rows as f64 * (RANGE.1 - f64::from(point) * SPACING).exp());
                sharing.iter().for_each(|smooth| penalties[smooth.clone()].fill(lambda));
                penalties
            };
            let scores: Vec<f64> = (0..POINTS)
                .into_par_iter()
                .map(|point| Self::score_at(design, products, shared(point)).unwrap_or(f64::MAX))
                .collect();
            let best = (0..).zip(scores).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(point, _)| point);
            let mut fit = Self::at(design, products, shared(best))?;

            let mut moved = Vec::new();
            for smooth in smooths {
                if fit.improve(smooth.clone(), threshold)? {
                    moved.push(smooth);
                }
            }
            sharing.retain(|smooth| !moved.contains(&smooth));
            iterations += 1;
            if moved.is_empty() || iterations == limit {
                fit.solve()?;
                (fit.iterations, fit.converged) = (iterations, moved.is_empty());
                return Ok(fit);
            }
            penalties = fit.penalties;
        }
    }
}
