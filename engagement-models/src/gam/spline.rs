//! Natural cubic splines, given by their values at the knots.
//!
//! With `γ` the second derivatives at the inner knots and `d` the changes of slope there, `Bγ = d` and
//! `∫f″² = γᵀBγ`, where `B` is tridiagonal (Green and Silverman's form).

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::GamTransform;

/// Takes a column to the scale of its spline, on which the training values run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Axis {
    transform: GamTransform,
    low: f64,
    high: f64,
}

impl Axis {
    /// `None` if the range is empty but for rounding.
    pub(super) fn new(transform: GamTransform, low: f64, high: f64) -> Option<Self> {
        (high - low > (1e-12 * high.abs()).max(1e-60)).then_some(Self { transform, low, high })
    }

    fn transformed(self, x: f64) -> f64 {
        match self.transform {
            GamTransform::Raw => x,
            GamTransform::ClampedLog if self.low < 0.0 => x.max(self.low).min(self.high),
            GamTransform::ClampedLog => x.max(self.low).min(self.high).ln_1p(),
        }
    }

    /// The least transformed training value, and the distance from it to the greatest.
    pub(super) fn origin_and_span(self) -> (f64, f64) {
        let origin = self.transformed(self.low);
        (origin, self.transformed(self.high) - origin)
    }

    pub(super) fn positions(self, values: &[f64]) -> Vec<f64> {
        let (origin, span) = self.origin_and_span();
        values.iter().map(|&x| (self.transformed(x) - origin) / span).collect()
    }
}

/// Two or more knots in rising order. With two, a spline is a straight line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Knots(pub Vec<f64>);

impl Knots {
    fn gap(&self, i: usize) -> f64 {
        self.0[i + 1] - self.0[i]
    }

    /// The Cholesky factor of `B`: for each inner knot, the diagonal entry and the one below it.
    fn factor(&self) -> Vec<(f64, f64)> {
        let column = |left: &mut f64, i: usize| {
            let diagonal = ((self.gap(i) + self.gap(i + 1)) / 3.0 - left.powi(2)).sqrt();
            *left = self.gap(i + 1) / 6.0 / diagonal;
            Some((diagonal, *left))
        };
        (0..self.0.len() - 2).scan(0.0, column).collect()
    }

    /// Splines, one a column, whose second derivatives are orthonormal.
    pub(super) fn unit_bends(&self) -> Mat<f64> {
        let (knots, factor) = (&self.0, self.factor());
        Mat::from_fn(knots.len(), factor.len(), |row, i| {
            let hinge = |at: usize| (knots[row] - knots[at]).max(0.0);
            factor[i].0 * hinge(i + 1) + factor[i].1 * hinge(i + 2)
        })
    }

    /// The second derivative at each knot.
    fn curvatures(&self, values: &[f64]) -> Vec<f64> {
        let slope = |i: usize| (values[i + 1] - values[i]) / self.gap(i);
        let (factor, mut curvatures, mut carried) = (self.factor(), vec![0.0; values.len()], 0.0);
        for (i, (diagonal, below)) in factor.iter().enumerate() {
            curvatures[i + 1] = (slope(i + 1) - slope(i) - carried) / diagonal;
            carried = below * curvatures[i + 1];
        }
        for (i, (diagonal, below)) in factor.iter().enumerate().rev() {
            curvatures[i + 1] = (curvatures[i + 1] - below * curvatures[i + 2]) / diagonal;
        }
        curvatures
    }

    /// Prepares to evaluate any number of splines at these positions.
    pub(super) fn at(&self, positions: &[f64]) -> Points<'_> {
        let locate = |&position: &f64| {
            let i = self.0[1..self.0.len() - 1].partition_point(|&knot| knot <= position);
            let gap = self.gap(i);
            let along = (position - self.0[i]) / gap;
            // Outside the knots, the cubic gives way to its tangent.
            let bend = |t: f64| {
                let inside = t.clamp(0.0, 1.0);
                (inside.powi(3) - inside + (3.0 * inside.powi(2) - 1.0) * (t - inside)) * gap * gap / 6.0
            };
            (i, [1.0 - along, along, bend(1.0 - along), bend(along)])
        };
        Points { knots: self, weights: positions.iter().map(locate).collect() }
    }
}

/// For each position, the knot on its left, and the weights of the values and curvatures on either side.
pub(super) struct Points<'a> {
    knots: &'a Knots,
    weights: Vec<(usize, [f64; 4])>,
}

impl Points<'_> {
    /// Evaluates the spline that has these values at the knots.
    pub(super) fn evaluate(&self, values: &[f64]) -> Vec<f64> {
        let curvatures = self.knots.curvatures(values);
        let value = |&(i, [a, b, c, d]): &(usize, [f64; 4])| {
            a * values[i] + b * values[i + 1] + c * curvatures[i] + d * curvatures[i + 1]
        };
        self.weights.iter().map(value).collect()
    }
}
