//! Newton's method on the slopes, for the linear kernel.
//!
//! SMO can need millions of steps here, since the kernel matrix has a low rank. This is the method of multipliers
//! instead. Each round replaces the corners of the loss by parabolas, placed according to the last round's duals, and
//! minimises that exactly. The parabolas narrow from round to round, and only the few rows on them enter the Hessian.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::cholesky::llt::solve::solve_in_place;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use fearless_simd::{Level, dispatch};

use super::Svr;
use super::problem::Solution;
use super::scan::{add_multiple, dot};

/// The parabolas' width at a row of mean weight, in standard deviations of the target: in the first round from
/// nothing, in the first from another solution, and at the least.
const COLD_WIDTH: f64 = 1.0;
const WARM_WIDTH: f64 = 0.1;
const LEAST_WIDTH: f64 = 1e-8;
/// Narrowing faster saves rounds, but costs more steps in each.
const NARROWING: f64 = 2.5;
/// These are several times what a fit needs, and end one that rounding keeps from its tolerance.
const MOST_ROUNDS: usize = 100;
const MOST_STEPS_A_ROUND: usize = 1000;
/// A relative change as small as this is rounding.
const NEGLIGIBLE: f64 = 1e-12;
/// The rows that are added to the Gram matrix at once.
const BATCH: usize = 256;

pub(super) struct Newton {
    /// A column for each row of the data: its features, and then a 1 for the intercept.
    design: Mat<f64>,
}

impl Newton {
    pub(super) fn new(features: &Mat<f64>) -> Self {
        let (rows, width) = features.shape();
        let value = |column, row| if column < width { features[(row, column)] } else { 1.0 };
        Self { design: Mat::from_fn(width + 1, rows, value) }
    }

    pub(super) fn solve(&self, start: Solution, costs: &[f64], settings: &Svr) -> Solution {
        let intercept = start.intercept(costs, settings.epsilon);
        let mut width = if start.slopes.is_some() { WARM_WIDTH } else { COLD_WIDTH };
        let mut fit = Fit {
            slopes: start.slopes.unwrap_or_else(|| vec![0.0; self.design.nrows() - 1]),
            residuals: start.residuals.iter().map(|residual| residual - intercept).collect(),
            intercept,
        };
        let mut duals: Vec<f64> =
            start.duals.iter().zip(costs).map(|(dual, &cost)| dual.clamp(-cost, cost)).collect();
        let (mut budget, mut converged) = (settings.max_iterations, false);
        for _ in 0..MOST_ROUNDS {
            let loss =
                Loss { centres: &duals, costs, epsilon: settings.epsilon, stiffness: settings.cost / width };
            let is_minimum = self.minimise(&loss, &mut fit, &mut budget);
            let next: Vec<f64> = loss.duals(fit.residuals.iter().copied()).collect();
            // The new duals would be optimal if each residual moved by its dual's change over the stiffness.
            let is_near =
                |(new, old): (&f64, &f64)| (new - old).abs() <= loss.stiffness * settings.tolerance / 2.0;
            converged = is_minimum && next.iter().zip(&duals).all(is_near);
            duals = next;
            if converged || !is_minimum {
                break;
            }
            width = LEAST_WIDTH.max(width / NARROWING);
        }
        let residuals = fit.residuals.iter().map(|residual| residual + fit.intercept).collect();
        Solution { duals, residuals, slopes: Some(fit.slopes), converged }
    }

    /// Minimises `½‖slopes‖² + loss`, and says whether it got there.
    fn minimise(&self, loss: &Loss, fit: &mut Fit, budget: &mut usize) -> bool {
        let (size, rows) = self.design.shape();
        let (mut gram, mut pieces) = (Mat::zeros(size, size), vec![Piece::Flat; rows]);
        let (mut pull, mut last_duals) = (vec![0.0; size], vec![0.0; rows]);
        let mut could_go_no_further = false;
        for _ in 0..MOST_STEPS_A_ROUND {
            let duals: Vec<f64> = loss.duals(fit.residuals.iter().copied()).collect();
            let now: Vec<Piece> =
                duals.iter().zip(loss.costs).map(|(&dual, &cost)| loss.piece(dual, cost)).collect();
            // A step that stayed within one quadratic piece has landed on its minimum.
            if could_go_no_further && now == pieces {
                return true;
            }
            if *budget == 0 {
                return false;
            }
            *budget -= 1;
            self.update_gram(&mut gram, &pieces, &now);
            self.update_pull(&mut pull, &last_duals, &duals);
            (pieces, last_duals) = (now, duals);
            let mut direction = pull.clone();
            direction[size - 1] = imbalance(&last_duals);
            direction.iter_mut().zip(&fit.slopes).for_each(|(pull, slope)| *pull -= slope);
            if !divide_by_hessian(&mut direction, &gram, loss.stiffness) {
                return false;
            }
            let changes = self.evaluate(&direction);
            let is_negligible =
                |length: f64| changes.iter().all(|change| length * change.abs() <= NEGLIGIBLE);
            if is_negligible(1.0) {
                return true;
            }
            let length = fit.line_search(loss, &direction, &changes);
            fit.slopes.iter_mut().zip(&direction).for_each(|(slope, change)| *slope += length * change);
            fit.intercept += length * direction[size - 1];
            fit.residuals
                .iter_mut()
                .zip(&changes)
                .for_each(|(residual, change)| *residual -= length * change);
            could_go_no_further = length == 1.0 || is_negligible(length);
        }
        false
    }

    /// A linear function's value at each row.
    fn evaluate(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.design.ncols()];
        dispatch!(Level::new(), simd => for (row, value) in values.iter_mut().enumerate() {
            *value = dot(simd, self.design.col_as_slice(row), coefficients);
        });
        values
    }

    /// Keeps `pull` at `Σ dual · x`. Most duals stay at 0 or at a bound from one step to the next.
    fn update_pull(&self, pull: &mut [f64], before: &[f64], now: &[f64]) {
        for row in (0..now.len()).filter(|&row| now[row] != before[row]) {
            add_multiple(pull, now[row] - before[row], self.design.col_as_slice(row));
        }
    }

    /// Keeps the lower half of `gram` at `Σ xxᵀ` over the rows on a parabola, by adding those that came and went.
    fn update_gram(&self, gram: &mut Mat<f64>, before: &[Piece], now: &[Piece]) {
        let sign = |row: usize| f64::from(now[row].is_curved()) - f64::from(before[row].is_curved());
        for wanted in [1.0, -1.0] {
            let rows: Vec<usize> = (0..now.len()).filter(|&row| sign(row) == wanted).collect();
            for rows in rows.chunks(BATCH) {
                let values =
                    rows.iter().map(|&row| self.design.col_as_slice(row)).collect::<Vec<_>>().concat();
                let batch = MatRef::from_column_major_slice(&values, gram.nrows(), rows.len());
                let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                triangular::matmul(
                    gram.as_mut(),
                    lower,
                    Accum::Add,
                    batch,
                    whole,
                    batch.transpose(),
                    whole,
                    wanted,
                    Par::Seq,
                );
            }
        }
    }
}

/// The duals' sum, or 0 if that is rounding, which would send the intercept wandering where the loss is level.
fn imbalance(duals: &[f64]) -> f64 {
    let (sum, size) = duals.iter().fold((0.0, 0.0), |(sum, size), dual| (sum + dual, size + dual.abs()));
    if sum.abs() > NEGLIGIBLE * size { sum } else { 0.0 }
}

/// Solves with `stiffness · gram` plus the slopes' penalty, and says whether it could.
fn divide_by_hessian(vector: &mut [f64], gram: &Mat<f64>, stiffness: f64) -> bool {
    let size = vector.len();
    let mut hessian = gram.clone();
    // A stiff loss would drown the penalty in the Gram matrix's rounding.
    let largest = (0..size).map(|index| gram[(index, index)]).fold(1.0, f64::max);
    (0..size - 1).for_each(|index| hessian[(index, index)] += stiffness.recip().max(1e-13 * largest));
    // With no row on a parabola, the intercept has no curvature. It then takes a long step, to be cut short.
    hessian[(size - 1, size - 1)] = hessian[(size - 1, size - 1)].max(1e-6);
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut memory);
    if cholesky_in_place(hessian.as_mut(), Default::default(), Par::Seq, stack, Default::default()).is_err() {
        return false;
    }
    vector.iter_mut().for_each(|value| *value /= stiffness);
    solve_in_place(hessian.as_ref(), MatMut::from_column_major_slice_mut(vector, size, 1), Par::Seq, stack);
    vector.iter().all(|value| value.is_finite())
}

/// A linear function, and its residuals with the intercept taken off.
struct Fit {
    slopes: Vec<f64>,
    intercept: f64,
    residuals: Vec<f64>,
}

impl Fit {
    /// The share of a step, up to all of it, after which the objective is about level.
    fn line_search(&self, loss: &Loss, direction: &[f64], changes: &[f64]) -> f64 {
        let derivative = |length: f64| {
            let penalty: f64 =
                self.slopes.iter().zip(direction).map(|(slope, step)| (slope + length * step) * step).sum();
            let residuals =
                self.residuals.iter().zip(changes).map(|(residual, change)| residual - length * change);
            penalty - loss.duals(residuals).zip(changes).map(|(dual, change)| dual * change).sum::<f64>()
        };
        let level = 0.01 * derivative(0.0).abs();
        let (mut short, mut long, mut length) = (0.0, 1.0, 1.0);
        for _ in 0..f64::MANTISSA_DIGITS {
            match derivative(length) {
                found if found > level => long = length,
                found if found < -level && length < 1.0 => short = length,
                _ => break,
            }
            length = short.midpoint(long);
        }
        length
    }
}

/// The ε-insensitive loss with its corners rounded.
struct Loss<'a> {
    /// The last round's duals.
    centres: &'a [f64],
    costs: &'a [f64],
    epsilon: f64,
    /// The parabolas' curvature.
    stiffness: f64,
}

impl Loss<'_> {
    /// Each row's dual, which is the derivative of its loss.
    fn duals(&self, residuals: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
        residuals.zip(self.centres).zip(self.costs).map(|((residual, centre), &cost)| {
            let pull = centre + self.stiffness * residual;
            (pull.abs() - self.stiffness * self.epsilon).max(0.0).min(cost).copysign(pull)
        })
    }

    fn piece(&self, dual: f64, cost: f64) -> Piece {
        let has_tube = self.epsilon > 0.0;
        match dual.abs() {
            size if size >= cost => Piece::Straight(dual > 0.0),
            0.0 if has_tube => Piece::Flat,
            // With no tube between them, the two parabolas are one.
            _ => Piece::Curved(has_tube && dual > 0.0),
        }
    }
}

/// The part of its loss that a row is on, and whether it lies above the fit.
#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Flat,
    Curved(bool),
    Straight(bool),
}

impl Piece {
    fn is_curved(self) -> bool {
        matches!(self, Self::Curved(_))
    }
}
