//! The lasso and elastic net by coordinate descent along falling penalties, with Newton steps where that is slow.

use faer::Mat;
use fearless_simd::{Level, Simd, dispatch};

use super::algebra::add_scaled;
use super::design::LARGEST_SIDE;
use super::problem::{Path, Problem};
use super::{ElasticNet, newton};

/// The tolerance at penalties that are only visited for a warm start.
const ROUGH: f64 = 1e-3;
/// Below this standardised penalty, warm starts are no longer worth making.
const FAINT: f64 = 1e-6;

/// Solves `problem` at each of the standardised `penalties`, which may be in any order.
pub(super) fn path(problem: &Problem, settings: &ElasticNet, penalties: &[f64]) -> Path {
    let mut order: Vec<usize> = (0..penalties.len()).collect();
    order.sort_by(|&a, &b| penalties[b].total_cmp(&penalties[a]));
    let mut coefficients = Mat::zeros(problem.features(), penalties.len());
    let mut converged = vec![true; penalties.len()];
    let mut descent = Descent::new(problem, settings);
    for index in order {
        while descent.penalty / 2.0 > penalties[index].max(FAINT) {
            descent.solve(descent.penalty / 2.0, ROUGH);
        }
        if penalties[index] < descent.penalty {
            descent.solve(penalties[index], settings.tolerance);
        }
        coefficients.col_as_slice_mut(index).copy_from_slice(&descent.coefficients);
        converged[index] = descent.converged;
    }
    Path { coefficients, converged }
}

struct Descent<'a> {
    problem: &'a Problem,
    settings: &'a ElasticNet,
    penalty: f64,
    coefficients: Vec<f64>,
    converged: bool,
    /// The penalty before this one, and its coefficients.
    earlier: (f64, Vec<f64>),
    /// One column, since a matrix is aligned for vector instructions.
    residual: Mat<f64>,
    /// Each feature's slope when it was last looked at.
    slopes: Vec<f64>,
}

impl<'a> Descent<'a> {
    /// Starts at the penalty where the first coefficient is about to leave 0.
    fn new(problem: &'a Problem, settings: &'a ElasticNet) -> Self {
        let penalty = (problem.largest_correlation() / settings.mixing).min(f64::MAX);
        let coefficients = vec![0.0; problem.features()];
        let (earlier, residual) = ((penalty, coefficients.clone()), Mat::zeros(problem.matrix.nrows(), 1));
        let slopes = problem.correlations();
        Self { problem, settings, penalty, coefficients, converged: true, earlier, residual, slopes }
    }

    /// The weights of the absolute values and of the halved squares.
    fn penalties(&self) -> (f64, f64) {
        (self.penalty * self.settings.mixing, self.penalty * (1.0 - self.settings.mixing))
    }

    /// Moves on to a lower penalty.
    fn solve(&mut self, penalty: f64, tolerance: f64) {
        // The strong rule: a slope seldom changes faster than the penalty, so the rest need only be checked at the end.
        let bar = (penalty - (self.penalty - penalty)) * self.settings.mixing;
        let (likely, rest) = (0..self.coefficients.len())
            .partition(|&feature| self.coefficients[feature] != 0.0 || self.slopes[feature].abs() >= bar);
        self.extrapolate(penalty);
        self.converged = dispatch!(Level::new(), simd => self.iterate(simd, likely, rest, tolerance));
    }

    /// Continues the path in a straight line, which for the lasso is exact until a feature enters or leaves.
    fn extrapolate(&mut self, penalty: f64) {
        let (earlier_penalty, earlier) = &mut self.earlier;
        let reach = ((self.penalty - penalty) / (*earlier_penalty - self.penalty)).min(1.0);
        for (coefficient, earlier) in self.coefficients.iter_mut().zip(earlier) {
            let guess = *coefficient + reach * (*coefficient - *earlier);
            *earlier = *coefficient;
            *coefficient = if guess * *coefficient > 0.0 { guess } else { 0.0 };
        }
        (*earlier_penalty, self.penalty) = (self.penalty, penalty);
    }

    /// Sweeps the `working` features until they settle and none of the `rest` would leave 0. Says if they did.
    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        simd: S,
        mut working: Vec<usize>,
        mut rest: Vec<usize>,
        tolerance: f64,
    ) -> bool {
        self.refresh_residual(simd);
        // A Newton step is taken once the sweeps have cost about as much as it will.
        let patience = 8 + working.len() / 8;
        for sweep in 1..=self.settings.max_iterations {
            if self.sweep(simd, &working) <= tolerance {
                if self.sweep(simd, &rest) <= tolerance {
                    return true;
                }
                working.extend(rest.extract_if(.., |feature| self.coefficients[*feature] != 0.0));
            } else if sweep % patience == 0 {
                self.newton_step(simd);
            }
        }
        false
    }

    /// Gives each feature in turn its best coefficient, and returns the largest change.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, features: &[usize]) -> f64 {
        let (lasso, ridge) = self.penalties();
        let (shrinkage, residual) = ((1.0 + ridge).recip(), self.residual.col_as_slice_mut(0));
        let mut largest = 0.0;
        for &feature in features {
            let (old, slope) = (self.coefficients[feature], self.problem.slope(simd, feature, residual));
            let free = old + slope;
            let new = if free.abs() > lasso { (free - lasso.copysign(free)) * shrinkage } else { 0.0 };
            self.slopes[feature] = slope;
            if new != old {
                self.coefficients[feature] = new;
                add_scaled(simd, residual, self.problem.matrix.col_as_slice(feature), old - new);
                largest = f64::max(largest, (new - old).abs());
            }
        }
        largest
    }

    /// While no sign changes the objective is quadratic, so one linear solve replaces any number of sweeps.
    #[inline(always)]
    fn newton_step<S: Simd>(&mut self, simd: S) {
        let active: Vec<usize> =
            (0..self.coefficients.len()).filter(|&j| self.coefficients[j] != 0.0).collect();
        if active.len() > LARGEST_SIDE {
            return;
        }
        let (lasso, ridge) = self.penalties();
        let (mut values, mut slopes) = (Vec::new(), Vec::new());
        for &feature in &active {
            let value = self.coefficients[feature];
            let slope = self.problem.slope(simd, feature, self.residual.col_as_slice(0));
            values.push(value);
            slopes.push(slope - ridge * value - lasso.copysign(value));
        }
        newton::minimise(self.problem.gram_of(&active), ridge, slopes, &mut values);
        active.into_iter().zip(values).for_each(|(feature, value)| self.coefficients[feature] = value);
        self.refresh_residual(simd);
    }

    #[inline(always)]
    fn refresh_residual<S: Simd>(&mut self, simd: S) {
        let residual = self.residual.col_as_slice_mut(0);
        residual.copy_from_slice(self.problem.target());
        for (feature, &coefficient) in self.coefficients.iter().enumerate() {
            if coefficient != 0.0 {
                add_scaled(simd, residual, self.problem.matrix.col_as_slice(feature), -coefficient);
            }
        }
    }
}
