//! Chooses the smoothing parameters by coordinate descent on the REML score.
//!
//! Given `A = (XᵀWX + S)⁻¹`, the score is known in closed form along any one smoothing parameter, so each in turn jumps
//! to its best value, and a low-rank update keeps `A` current. Smooths that have settled cost next to nothing. Each
//! iteration begins with a fresh inverse, which sheds the updates' rounding.

use std::ops::Range;

use rayon::prelude::*;

use super::design::{Design, Products, Term};
use super::fit::Fit;
use super::profile::RANGE;
use super::{Gam, pooled};
use crate::Error;

/// A smoothing parameter moves only if that lowers −2 × the restricted log-likelihood by more than this.
const FINE: f64 = 1e-5;
/// The same, while the searches compete.
const ROUGH: f64 = 2e-3;
/// The passes over the smooths in one iteration.
const PASSES: usize = 8;
/// For each search, the first `λ/n` of every smooth, and whether it takes the smooths from last to first.
const STARTS: [(f64, bool); 4] = [(1e5, false), (0.1, true), (1e5, true), (1e-3, false)];

impl<'a> Fit<'a> {
    /// Correlated columns give REML several optima, so this makes several rough searches and finishes the best.
    pub(super) fn new(gam: &Gam, design: &Design, products: &'a Products) -> Result<Self, Error> {
        let (smooths, limit) = (penalised(design), gam.max_iterations);
        if pooled::is_needed(gam, smooths.len(), products.rows) {
            return Self::pooled(design, products, &smooths, limit);
        }
        let search = |&(start, is_backward): &(f64, bool)| {
            let (mut order, mut penalties) = (smooths.clone(), vec![0.0; design.width]);
            if is_backward {
                order.reverse();
            }
            order.iter().for_each(|smooth| penalties[smooth.clone()].fill(start * products.rows as f64));
            Self::at(design, products, penalties)?.descend(&order, ROUGH, limit)
        };
        let mut searches: Vec<_> = STARTS.par_iter().map(search).collect();
        let first = searches.remove(0);
        let best = searches.into_iter().flatten().fold(first, |best, other| match best {
            Ok(best) if best.score <= other.score + FINE => Ok(best),
            _ => Ok(other),
        });
        best?.descend(&smooths, FINE, limit)
    }

    /// One search, from the smoothing parameters of a fit to similar rows. Pooled ones are kept as they are.
    pub(super) fn near(
        other: &Fit,
        gam: &Gam,
        design: &Design,
        products: &'a Products,
    ) -> Result<Self, Error> {
        let (smooths, fit) = (penalised(design), Self::at(design, products, other.penalties.clone())?);
        if pooled::is_needed(gam, smooths.len(), other.products.rows) {
            return Ok(fit.settled());
        }
        fit.descend(&smooths, FINE, gam.max_iterations)
    }

    fn settled(mut self) -> Self {
        self.converged = true;
        self
    }

    fn descend(mut self, smooths: &[Range<usize>], tolerance: f64, limit: usize) -> Result<Self, Error> {
        self.converged = false;
        while !self.converged && self.iterations < limit {
            self.iterations += 1;
            let (before, origin, mut passes) = (self.score, self.penalties.clone(), 0);
            while passes < PASSES && self.pass(smooths, tolerance)? {
                passes += 1;
            }
            if passes > 0 {
                self.solve()?;
            }
            if passes == PASSES && self.iterations > 1 {
                self.stride(&origin);
            }
            // Gains that a fresh inverse does not confirm were only rounding.
            self.converged = self.score > before - tolerance;
        }
        Ok(self)
    }

    /// Goes on in the direction from `origin`, in doubling steps, while that helps. One parameter at a time is slow
    /// when all must fall together, as they do when the fit nearly interpolates.
    fn stride(&mut self, origin: &[f64]) {
        let rows = self.products.rows as f64;
        loop {
            let mut next = self.clone();
            for (penalty, origin) in
                next.penalties.iter_mut().zip(origin).filter(|(_, origin)| **origin > 0.0)
            {
                *penalty = (*penalty * *penalty / origin).clamp(rows * RANGE.0.exp(), rows * RANGE.1.exp());
            }
            match next.solve() {
                Ok(()) if next.score < self.score - FINE => *self = next,
                _ => return,
            }
        }
    }

    /// Improves each smooth in turn, and says whether any moved.
    fn pass(&mut self, smooths: &[Range<usize>], tolerance: f64) -> Result<bool, Error> {
        smooths.iter().try_fold(false, |moved, smooth| Ok(moved | self.improve(smooth.clone(), tolerance)?))
    }
}

/// The penalised columns of each smooth.
fn penalised(design: &Design) -> Vec<Range<usize>> {
    design.terms.iter().map(Term::penalised).filter(|columns| !columns.is_empty()).collect()
}
