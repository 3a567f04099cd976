//! The exact minimum of a quadratic plus an L1 penalty, by an active-set method.

use faer::Mat;

use super::cholesky::Cholesky;

/// The share by which each diagonal entry is raised, so that collinear columns can be factorised. It shortens a
/// step, but does not move the point where the steps end.
const DAMPING: f64 = 1e-10;
const LEAST_CURVATURE: f64 = 1e-30;

/// A Hessian, and the L1 penalty on each of its variables.
pub(super) struct Quadratic {
    hessian: Mat<f64>,
    penalties: Vec<f64>,
    /// The variables that are free to move, in the factor's order. The others are 0.
    active: Vec<usize>,
    factor: Cholesky,
}

impl Quadratic {
    pub(super) fn new(hessian: Mat<f64>, penalties: Vec<f64>) -> Self {
        Self { factor: Cholesky::new(penalties.len()), hessian, penalties, active: Vec::new() }
    }

    /// The `x` that minimises `gradient·d + dᵀHd/2 + Σ penalty·|x|`, where `d = x − start`. A variable stays at 0 if
    /// its slope is within `slack` of its penalty.
    pub(super) fn minimise(&mut self, start: &[f64], gradient: &[f64], slack: f64) -> Vec<f64> {
        let (mut point, mut slopes) = (start.to_vec(), gradient.to_vec());
        let mut signs: Vec<f64> = start.iter().map(|value| value.signum()).collect();
        self.release(|variable| start[variable] == 0.0);
        self.admit(|variable, penalty| start[variable] != 0.0 || penalty == 0.0);
        // Every round lowers the objective, so the limit only guards against rounding.
        for _ in 0..start.len() + 10 {
            let before = point.clone();
            self.descend(&mut point, &slopes, &signs);
            if self.active.len() == point.len() {
                break;
            }
            for variable in (0..point.len()).filter(|&i| point[i] != before[i]) {
                let change = point[variable] - before[variable];
                let column = self.hessian.col_as_slice(variable);
                slopes.iter_mut().zip(column).for_each(|(slope, entry)| *slope += change * entry);
            }
            let settled = self.active.len();
            self.admit(|variable, penalty| slopes[variable].abs() > penalty + slack);
            if self.active.len() == settled {
                break;
            }
            self.active[settled..].iter().for_each(|&variable| signs[variable] = -slopes[variable].signum());
        }
        point
    }

    /// Moves the active variables to their minimum. One that would change its sign stops at 0, and is released.
    fn descend(&mut self, point: &mut [f64], slopes: &[f64], signs: &[f64]) {
        let mut remaining = 1.0;
        loop {
            let pull = |&i: &usize| -remaining * (slopes[i] + self.penalties[i] * signs[i]);
            let mut step: Vec<f64> = self.active.iter().map(pull).collect();
            self.factor.solve(&mut step);
            let mut reaches = vec![f64::INFINITY; point.len()];
            for (&i, step) in self.active.iter().zip(&step) {
                if self.penalties[i] > 0.0 && step * signs[i] < 0.0 {
                    reaches[i] = (point[i] / step).abs();
                }
            }
            let share = reaches.iter().copied().fold(1.0, f64::min);
            for (&i, step) in self.active.iter().zip(&step) {
                point[i] = if reaches[i] <= share { 0.0 } else { point[i] + share * step };
            }
            self.release(|variable| reaches[variable] <= share);
            if share == 1.0 {
                return;
            }
            // Part of a Newton step takes the same part off every active slope.
            remaining *= 1.0 - share;
        }
    }

    /// Activates the variables that are `wanted`, given their index and penalty.
    fn admit(&mut self, wanted: impl Fn(usize, f64) -> bool) {
        let mut is_active = vec![false; self.penalties.len()];
        self.active.iter().for_each(|&variable| is_active[variable] = true);
        for (variable, &penalty) in self.penalties.iter().enumerate() {
            if !is_active[variable] && wanted(variable, penalty) {
                let column = self.hessian.col_as_slice(variable);
                let damping = DAMPING * column[variable] + LEAST_CURVATURE;
                let entries = self.active.iter().map(|&other| column[other]).collect();
                self.factor.push(entries, column[variable] + damping, damping);
                self.active.push(variable);
            }
        }
    }

    fn release(&mut self, unwanted: impl Fn(usize) -> bool) {
        for position in (0..self.active.len()).rev() {
            if unwanted(self.active[position]) {
                self.active.remove(position);
                self.factor.remove(position);
            }
        }
    }
}
