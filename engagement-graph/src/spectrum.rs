//! All the eigenvalues of a correlation matrix, computed or estimated.

use std::f64::consts::PI;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par, Side};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::eigen::{Eigenpairs, lanes_mut, not_converged};
use crate::standardised::Standardised;
use crate::{BLOCK, Lanes, Progress, Result};

/// The largest matrix whose eigenvalues are all computed.
const MOST_EXACT: usize = 1000;
/// Each product gives two Chebyshev moments.
const PRODUCTS: usize = 40;
/// The points at which the estimated distribution is inverted.
const GRID: usize = 2000;

/// The eigenvalues of the correlations between the placed rows, before cleaning.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// One for each placed row, largest first. With more rows than columns, the surplus are 0.
    pub values: Vec<f64>,
    /// Whether all were computed, as they are with up to 1,000 rows or up to 1,000 columns. Otherwise those under the
    /// bound for `σ = 1` are quantiles of an estimate of their distribution (the kernel polynomial method), which is
    /// good for a histogram.
    pub exact: bool,
}

impl Spectrum {
    /// `signal` holds all the pairs above `bound`.
    pub(crate) fn new(
        rows: &mut Standardised,
        signal: &Eigenpairs,
        bound: f64,
        progress: Progress,
    ) -> Result<Self> {
        let exact = rows.size() <= MOST_EXACT;
        let mut values = if exact {
            rows.gram(progress)?.self_adjoint_eigenvalues(Side::Lower).map_err(not_converged)?
        } else {
            let mut values =
                quantiles(&moments(rows, signal, bound, progress)?, rows.size() - signal.values.len());
            values.iter_mut().for_each(|value| *value *= bound);
            values.extend(signal.values.iter().rev());
            values
        };
        values.reverse();
        values.iter_mut().for_each(|value| *value = value.max(0.0));
        values.resize(rows.placed.len(), 0.0);
        Ok(Self { values, exact })
    }
}

/// Random estimates, up to one factor, of the sums of `Tₖ(2λ/bound − 1)` over the eigenvalues under the bound.
fn moments(rows: &mut Standardised, signal: &Eigenpairs, bound: f64, progress: Progress) -> Result<Vec<f64>> {
    let size = rows.size();
    let known = Mat::from_fn(size, signal.values.len(), |row, pair| signal.vectors[pair][row]);
    // The polynomials explode above the bound, so every step must leave those directions out.
    let deflate = |lanes: &mut [Lanes]| {
        let parts = known.transpose() * lanes_mut(lanes);
        matmul(
            lanes_mut(lanes).transpose_mut(),
            Accum::Add,
            parts.transpose(),
            known.transpose(),
            -1.0,
            Par::Seq,
        );
    };
    let dot = |a: &[Lanes], b: &[Lanes]| {
        a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a * b).sum::<f64>()
    };
    let mut random = Pcg64::seed_from_u64(0);
    let mut now: Vec<Lanes> =
        (0..size).map(|_| [(); BLOCK].map(|()| if random.random() { 1.0 } else { -1.0 })).collect();
    deflate(&mut now);
    let (mut before, mut product) = (vec![[0.0; BLOCK]; size], vec![[0.0; BLOCK]; size]);
    let mut moments: Vec<f64> = Vec::new();
    for step in 0..PRODUCTS {
        progress.report("estimating the spectrum", step as u64, PRODUCTS as u64)?;
        rows.multiply(&now, &mut product);
        let factor = if step == 0 { 1.0 } else { 2.0 };
        let terms = product.as_flattened().iter().zip(now.as_flattened());
        for (before, (product, now)) in before.as_flattened_mut().iter_mut().zip(terms) {
            *before = factor * (2.0 * product / bound - now) - *before;
        }
        deflate(&mut before);
        let [even, odd] = [0, 1].map(|index| moments.get(index).copied().unwrap_or(0.0));
        moments.extend([factor * dot(&now, &now) - even, factor * dot(&now, &before) - odd]);
        std::mem::swap(&mut now, &mut before);
    }
    Ok(moments)
}

/// Evenly spaced quantiles, from 0 to 1, of the distribution with these moments, smoothed by Jackson's kernel.
fn quantiles(moments: &[f64], count: usize) -> Vec<f64> {
    let turn = PI / (moments.len() + 1) as f64;
    let terms: Vec<(f64, f64)> = (1..moments.len())
        .map(|index| {
            let order = index as f64;
            let damping = (1.0 - order * turn / PI) * (order * turn).cos()
                + turn / PI * (order * turn).sin() / turn.tan();
            (order, 2.0 * damping * moments[index] / (moments[0] * order))
        })
        .collect();
    let angle = |point: f64| PI * (1.0 - point / GRID as f64);
    let share_below = |angle: f64| {
        1.0 - (angle + terms.iter().map(|(order, term)| term * (order * angle).sin()).sum::<f64>()) / PI
    };
    let shares: Vec<f64> = (0..GRID).map(|point| share_below(angle(point as f64))).collect();
    let quantile = |index: usize| {
        let after = shares.partition_point(|&share| share < (index as f64 + 0.5) / count as f64);
        (1.0 + angle(after as f64 - 0.5).cos()) / 2.0
    };
    (0..count).map(quantile).collect()
}
