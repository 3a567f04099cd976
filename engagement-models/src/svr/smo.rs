//! Sequential minimal optimisation, for any kernel.
//!
//! It minimises `½ βᵀKβ − yᵀβ + ε‖β‖₁` over the duals `β`, subject to `Σ βᵢ = 0` and `|βᵢ| ≤ costᵢ`. Each step
//! raises the dual with the steepest slope, and lowers the one that then gains most, given the curvature. A row has one
//! signed dual rather than the usual two, which halves each pass.

use std::sync::Arc;

use faer::Mat;
use fearless_simd::{Level, Simd, dispatch};

use super::cache::Cache;
use super::kernel::{BLOCK, Points};
use super::problem::Solution;
use super::scan::{self, LEAST_CURVATURE};
use super::{Kernel, Svr};

/// Gives a row of the kernel matrix, with its padding.
type KernelRows<'a> = &'a dyn Fn(usize) -> Arc<[f32]>;

pub(super) struct Smo {
    points: Points,
    diagonal: Vec<f64>,
    cache: Cache,
    /// The cache that each thread may have for a subproblem.
    private_bytes: usize,
}

impl Smo {
    pub(super) fn new(features: &Mat<f64>, kernel: Kernel, cache_megabytes: usize) -> Self {
        let points = Points::new(kernel, features.shape(), |row, column| features[(row, column)]);
        let eighth = cache_megabytes.saturating_mul(1 << 20) / 8;
        Self {
            diagonal: points.diagonal(),
            points,
            cache: Cache::new(features.nrows(), 7 * eighth).reserved(),
            private_bytes: eighth / rayon::current_num_threads(),
        }
    }

    fn row(&self, row: usize) -> Arc<[f32]> {
        self.cache.get(row, |values| self.points.compare(&self.points, row, values))
    }

    pub(super) fn solve(&self, start: Solution, costs: &[f64], settings: &Svr) -> Solution {
        let rows = costs.len();
        let describe = |row| [start.duals[row], start.residuals[row], costs[row], self.diagonal[row]];
        let mut state = State::new((0..rows).map(describe), settings.epsilon);
        self.drop_held_out(&mut state);
        let mut budget = settings.max_iterations;
        // A spell on all the rows, then one on the few that are still in play, and so on.
        let converged = loop {
            let mut spell = budget.min(rows.div_ceil(4));
            budget -= spell;
            let gap = state.descend(&|row| self.row(row), settings.tolerance, &mut spell);
            if gap <= settings.tolerance || budget == 0 {
                break gap <= settings.tolerance;
            }
            let unsettled = state.unsettled();
            if unsettled.len() <= rows / 2 {
                // The other rows may come back into play, so it does not pay to go all the way without them.
                self.descend_among(&unsettled, &mut state, settings.tolerance.max(gap / 30.0), &mut budget);
            }
        };
        state.residuals.truncate(rows);
        Solution { duals: state.duals, residuals: state.residuals, slopes: None, converged }
    }

    /// Zeroes the duals of rows with no cost, and shrinks others until the sum is 0 again.
    fn drop_held_out(&self, state: &mut State) {
        let (held_out, kept): (Vec<usize>, _) =
            (0..state.duals.len()).partition(|&row| state.costs[row] == 0.0);
        let mut owed: f64 = held_out.iter().map(|&row| state.duals[row]).sum();
        held_out.into_iter().for_each(|row| self.shift(state, row, 0.0));
        for row in kept {
            let dual = state.duals[row];
            if dual * owed < 0.0 {
                let change = owed.clamp(-dual.abs(), dual.abs());
                self.shift(state, row, dual + change);
                owed -= change;
            }
        }
    }

    /// Descends with only the duals of `rows` free to move, on a compact copy of their part of the problem.
    fn descend_among(&self, rows: &[usize], state: &mut State, tolerance: f64, budget: &mut usize) {
        let describe =
            |&row: &usize| [state.duals[row], state.residuals[row], state.costs[row], state.diagonal[row]];
        let mut part = State::new(rows.iter().map(describe), state.epsilon);
        let cache = Cache::new(rows.len(), self.private_bytes);
        let gather = |index: usize, values: &mut [f32]| {
            let whole = self.row(rows[index]);
            values.iter_mut().zip(rows).for_each(|(value, &row)| *value = whole[row]);
        };
        part.descend(&|index| cache.get(index, |values| gather(index, values)), tolerance, budget);
        rows.iter().zip(part.duals).for_each(|(&row, dual)| self.shift(state, row, dual));
    }

    /// Sets one dual, and updates the residuals.
    fn shift(&self, state: &mut State, row: usize, dual: f64) {
        let change = dual - state.duals[row];
        if change != 0.0 {
            state.set(row, dual);
            scan::add_multiple(&mut state.residuals, -change, &self.row(row));
        }
    }
}

/// A point on the way to the optimum. What the passes read is padded with rows that cannot move.
struct State {
    epsilon: f64,
    duals: Vec<f64>,
    costs: Vec<f64>,
    residuals: Vec<f64>,
    diagonal: Vec<f64>,
    /// Raising a dual gains `residual + rise` for each unit. It is −∞ at the upper bound.
    rises: Vec<f64>,
    /// Lowering a dual loses `residual + fall` for each unit. It is +∞ at the lower bound.
    falls: Vec<f64>,
}

impl State {
    /// From each row's dual, residual, cost and kernel with itself.
    fn new(rows: impl ExactSizeIterator<Item = [f64; 4]>, epsilon: f64) -> Self {
        let padded = rows.len().next_multiple_of(BLOCK);
        let mut state = Self {
            epsilon,
            duals: vec![0.0; rows.len()],
            costs: vec![0.0; rows.len()],
            residuals: vec![0.0; padded],
            diagonal: vec![0.0; padded],
            rises: vec![f64::NEG_INFINITY; padded],
            falls: vec![f64::INFINITY; padded],
        };
        for (row, [dual, residual, cost, own]) in rows.enumerate() {
            (state.residuals[row], state.costs[row], state.diagonal[row]) = (residual, cost, own);
            state.set(row, dual);
        }
        state
    }

    #[inline(always)]
    fn set(&mut self, row: usize, dual: f64) {
        let rise = |dual: f64| match dual {
            _ if dual >= self.costs[row] => f64::NEG_INFINITY,
            0.0.. => -self.epsilon,
            _ => self.epsilon,
        };
        (self.duals[row], self.rises[row], self.falls[row]) = (dual, rise(dual), -rise(-dual));
    }

    /// The rows that belong to some pair which would gain from a step.
    fn unsettled(&self) -> Vec<usize> {
        let rows = 0..self.duals.len();
        let gain = |row: usize| self.residuals[row] + self.rises[row];
        let loss = |row: usize| self.residuals[row] + self.falls[row];
        let top = rows.clone().map(gain).fold(f64::NEG_INFINITY, f64::max);
        let bottom = rows.clone().map(loss).fold(f64::INFINITY, f64::min);
        rows.filter(|&row| gain(row) >= bottom || loss(row) <= top).collect()
    }

    /// Steps until no pair's slope exceeds `tolerance`, or the budget is spent. Returns the steepest slope.
    fn descend(&mut self, kernel: KernelRows, tolerance: f64, budget: &mut usize) -> f64 {
        dispatch!(Level::new(), simd => self.descend_with(simd, kernel, tolerance, budget))
    }

    #[inline(always)]
    fn descend_with<S: Simd>(
        &mut self,
        simd: S,
        kernel: KernelRows,
        tolerance: f64,
        budget: &mut usize,
    ) -> f64 {
        let nothing = vec![0.0; self.residuals.len()];
        let (mut up, mut top) = scan::update(simd, &mut self.residuals, &self.rises, 0.0, [&nothing; 2]);
        loop {
            let (raised, own) = (kernel(up), self.diagonal[up]);
            let (down, gap) =
                scan::partner(simd, [&self.residuals, &self.falls, &self.diagonal], top, own, &raised);
            if gap <= tolerance || *budget == 0 {
                return gap;
            }
            *budget -= 1;
            let curvature = own + self.diagonal[down] - 2.0 * f64::from(raised[down]);
            let slope = top - (self.residuals[down] + self.falls[down]);
            let step = self.transfer(up, down, slope / curvature.max(LEAST_CURVATURE));
            (up, top) = scan::update(simd, &mut self.residuals, &self.rises, step, [&raised, &kernel(down)]);
        }
    }

    /// Moves up to `wanted` from one dual to another, but neither past 0 or its bound. Returns the amount.
    #[inline(always)]
    fn transfer(&mut self, up: usize, down: usize, wanted: f64) -> f64 {
        // Lowering a dual is raising its negative.
        let moves = [(up, 1.0), (down, -1.0)].map(|(row, sign)| {
            let from = sign * self.duals[row];
            (row, sign, from, if from < 0.0 { 0.0 } else { self.costs[row] })
        });
        let step = moves.iter().fold(wanted, |step, (_, _, from, stop)| step.min(stop - from));
        for (row, sign, from, stop) in moves {
            self.set(row, sign * if step < stop - from { from + step } else { stop });
        }
        step
    }
}
