//! Minimises a quadratic without letting any coefficient change its sign.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, MatMut, Par};

/// Added to the curvature, so that collinear features can be factorised. It shortens a step but moves no optimum.
const DAMPING: f64 = 1e-10;

/// Moves `coefficients`, none of them 0, towards the minimum of a quadratic with Hessian `gram + ridge I` that falls
/// at `slopes`. One that reaches 0 on the way stays there, and the rest go on.
pub(super) fn minimise(mut gram: Mat<f64>, ridge: f64, slopes: Vec<f64>, coefficients: &mut [f64]) {
    let count = coefficients.len();
    (0..count).for_each(|i| gram[(i, i)] += ridge + DAMPING);
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(count, Par::Seq, Default::default()));
    let stack = MemStack::new(&mut scratch);
    if cholesky_in_place(gram.as_mut(), Default::default(), Par::Seq, stack, Default::default()).is_err() {
        return;
    }
    let solve = |mut values: Vec<f64>| {
        let mut column = MatMut::from_column_major_slice_mut(&mut values, count, 1);
        solve_lower_triangular_in_place(gram.as_ref(), column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(gram.transpose(), column, Par::Seq);
        values
    };
    let mut step = solve(slopes);
    // Each coefficient held at 0, and how the best step responds to a push on it. This spares a new factorisation.
    let mut held: Vec<(usize, Vec<f64>)> = Vec::new();
    loop {
        let crossings = (0..count).filter(|&i| coefficients[i] * (coefficients[i] + step[i]) < 0.0);
        let first = crossings.map(|i| (i, -coefficients[i] / step[i])).min_by(|a, b| a.1.total_cmp(&b.1));
        let share = first.map_or(1.0, |(_, share)| share);
        for (coefficient, step) in coefficients.iter_mut().zip(&mut step) {
            *coefficient += share * *step;
            *step *= 1.0 - share;
        }
        let Some((index, _)) = first else { return };
        coefficients[index] = 0.0;
        let mut response = solve((0..count).map(|i| f64::from(i == index)).collect());
        held.iter().for_each(|(index, earlier)| cancel(&mut response, *index, earlier));
        if response[index] <= 0.0 {
            return;
        }
        cancel(&mut step, index, &response);
        held.push((index, response));
    }
}

/// Takes from `values` the multiple of `direction` that leaves 0 at `index`.
fn cancel(values: &mut [f64], index: usize, direction: &[f64]) {
    let multiple = values[index] / direction[index];
    values.iter_mut().zip(direction).for_each(|(value, direction)| *value -= multiple * direction);
    values[index] = 0.0;
}
