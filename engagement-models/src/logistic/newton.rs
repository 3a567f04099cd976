//! Newton's method with a line search, which keeps a Hessian for as long as it serves.

use super::objective::{Objective, Point};
use super::quadratic::Quadratic;

/// A Hessian is kept while each step leaves less than this share of the steepest slope.
const GOOD_PROGRESS: f64 = 0.4;
const MOST_HALVINGS: i32 = 60;
/// A rise in the objective by this share is put down to rounding.
const ROUNDING: f64 = 1e-13;

/// The parameters at the minimum, and whether every slope there is within `tolerance` of 0.
pub(super) fn minimise(objective: &Objective, tolerance: f64, max_iterations: usize) -> (Vec<f64>, bool) {
    let mut point = objective.start();
    let mut kept: Option<(Vec<usize>, Quadratic)> = None;
    let mut previous = f64::INFINITY;
    for iteration in 0..=max_iterations {
        let gradient = objective.gradient(&point);
        let slope = |index: usize| match (point.parameters[index], objective.penalties(index).0) {
            (0.0, l1) => gradient[index].abs() - l1,
            (parameter, l1) => (gradient[index] + l1.copysign(parameter)).abs(),
        };
        let steepest = (0..gradient.len()).map(slope).fold(0.0, f64::max);
        if steepest <= tolerance || iteration == max_iterations {
            return (point.parameters, steepest <= tolerance);
        }
        kept.take_if(|_| steepest > GOOD_PROGRESS * previous);
        previous = steepest;
        let (chosen, quadratic) = kept.get_or_insert_with(|| {
            // A coefficient that the L1 penalty holds at 0 needs no curvature.
            let can_move = |&index: &usize| slope(index) >= 0.0;
            let chosen: Vec<usize> = (0..gradient.len()).filter(can_move).collect();
            let penalties = chosen.iter().map(|&index| objective.penalties(index).0).collect();
            let quadratic = Quadratic::new(objective.hessian(&point, &chosen), penalties);
            (chosen, quadratic)
        });
        let pick = |values: &[f64]| chosen.iter().map(|&index| values[index]).collect::<Vec<_>>();
        let target = quadratic.minimise(&pick(&point.parameters), &pick(&gradient), steepest / 20.0);
        match approach(objective, &point, chosen, &target) {
            Some(next) => point = next,
            None => break,
        }
    }
    (point.parameters, false)
}

/// Moves the `chosen` parameters to `target`, or half as far, and so on, until the objective does not rise.
fn approach(objective: &Objective, from: &Point, chosen: &[usize], target: &[f64]) -> Option<Point> {
    let attempt = |halvings: i32| {
        let mut parameters = from.parameters.clone();
        for (&index, target) in chosen.iter().zip(target) {
            parameters[index] += (target - parameters[index]) / 2_f64.powi(halvings);
        }
        objective.at(parameters)
    };
    (0..MOST_HALVINGS).map(attempt).find(|next| next.value <= from.value * (1.0 + ROUNDING))
}
