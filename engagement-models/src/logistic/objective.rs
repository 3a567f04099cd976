//! The penalised mean log loss, and its derivatives.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use fearless_simd::{Level, dispatch};

/// The rows that are added to the Hessian at once, so that their copies stay in the cache.
const BLOCK: usize = 120;

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
pub(super) fn softmax(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = if *score == top { 1.0 } else { (*score - top).exp() });
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}

/// The parameters are, for each scored class in turn, a coefficient for each column, and then an intercept.
pub(super) struct Objective {
    /// The standardised columns.
    pub design: Mat<f64>,
    /// Every class has rows.
    pub labels: Vec<usize>,
    pub classes: usize,
    /// They sum to 1.
    pub weights: Vec<f64>,
    pub l1: f64,
    pub l2: f64,
}

/// Some parameters, and how well they fit.
pub(super) struct Point {
    pub parameters: Vec<f64>,
    pub value: f64,
    /// Row by row.
    probabilities: Vec<f64>,
}

impl Objective {
    /// How many of the last classes have parameters. Of two classes, the first has a score of 0.
    pub(super) fn scored(&self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    /// The parameters of one class.
    fn width(&self) -> usize {
        self.design.ncols() + 1
    }

    /// The class and the column of a parameter.
    fn locate(&self, parameter: usize) -> (usize, usize) {
        let width = self.width();
        (self.classes - self.scored() + parameter / width, parameter % width)
    }

    /// The L1 and L2 penalties on a parameter. Intercepts have none.
    pub(super) fn penalties(&self, parameter: usize) -> (f64, f64) {
        if (parameter + 1).is_multiple_of(self.width()) { (0.0, 0.0) } else { (self.l1, self.l2) }
    }

    /// The best fit with intercepts alone.
    pub(super) fn start(&self) -> Point {
        let mut shares = vec![f64::MIN_POSITIVE; self.classes];
        self.labels.iter().zip(&self.weights).for_each(|(&label, weight)| shares[label] += weight);
        let width = self.width();
        let parameter = |index| match self.locate(index) {
            (class, column) if column + 1 == width => shares[class].ln() - shares[0].ln(),
            _ => 0.0,
        };
        self.at((0..self.scored() * width).map(parameter).collect())
    }

    pub(super) fn at(&self, parameters: Vec<f64>) -> Point {
        let (rows, width) = (self.design.nrows(), self.width());
        let (coefficients, intercepts) =
            MatRef::from_column_major_slice(&parameters, width, self.scored()).split_at_row(width - 1);
        let mut scores = Mat::from_fn(rows, self.scored(), |_, class| intercepts[(0, class)]);
        matmul(scores.as_mut(), Accum::Add, self.design.as_ref(), coefficients, 1.0, Par::Seq);
        let mut probabilities = vec![0.0; rows * self.classes];
        let mut value = 0.0;
        for (row, own) in probabilities.chunks_exact_mut(self.classes).enumerate() {
            let scored = own[self.classes - self.scored()..].iter_mut();
            scored.enumerate().for_each(|(class, score)| *score = scores[(row, class)]);
            let right = own[self.labels[row]];
            value += self.weights[row] * (softmax(own) - right);
        }
        for (index, parameter) in parameters.iter().enumerate() {
            let (l1, l2) = self.penalties(index);
            value += l1 * parameter.abs() + l2 * parameter * parameter / 2.0;
        }
        Point { parameters, value, probabilities }
    }

    /// The gradient of all but the L1 penalty.
    pub(super) fn gradient(&self, point: &Point) -> Vec<f64> {
        let (rows, width) = (self.design.nrows(), self.width());
        let residuals = Mat::from_fn(rows, self.scored(), |row, scored| {
            let class = self.classes - self.scored() + scored;
            let probability = point.probabilities[row * self.classes + class];
            self.weights[row] * (probability - f64::from(self.labels[row] == class))
        });
        let ridge = |(index, parameter)| self.penalties(index).1 * parameter;
        let mut gradient: Vec<f64> = point.parameters.iter().copied().enumerate().map(ridge).collect();
        let (sums, mut intercepts) = MatMut::from_column_major_slice_mut(&mut gradient, width, self.scored())
            .split_at_row_mut(width - 1);
        (0..self.scored())
            .for_each(|class| intercepts[(0, class)] = residuals.col_as_slice(class).iter().sum());
        matmul(sums, Accum::Add, self.design.transpose(), residuals.as_ref(), 1.0, Par::Seq);
        gradient
    }

    /// The Hessian among some parameters, which are in rising order.
    pub(super) fn hessian(&self, point: &Point, chosen: &[usize]) -> Mat<f64> {
        let located: Vec<_> = chosen.iter().map(|&parameter| self.locate(parameter)).collect();
        let spans = || {
            located.chunk_by(|a, b| a.0 == b.0).scan(0, |end, own| {
                *end += own.len();
                Some((own[0].0, *end - own.len(), own.len()))
            })
        };
        let mut hessian = Mat::zeros(chosen.len(), chosen.len());
        let [mut plain, mut weighted] = [(); 2].map(|()| Mat::zeros(BLOCK, chosen.len()));
        for (start, weights) in (0..).step_by(BLOCK).zip(self.weights.chunks(BLOCK)) {
            let rows = weights.len();
            for (index, &(_, column)) in located.iter().enumerate() {
                let is_intercept = column == self.design.ncols();
                let values =
                    if is_intercept { &[1.0; BLOCK] } else { &self.design.col_as_slice(column)[start..] };
                plain.col_as_slice_mut(index)[..rows].copy_from_slice(&values[..rows]);
            }
            let probabilities = point.probabilities[start * self.classes..].chunks_exact(self.classes);
            for (class, top, height) in spans() {
                for (other, left, width) in spans().take_while(|&(other, ..)| other <= class) {
                    let curvatures: Vec<f64> = (probabilities.clone().zip(weights))
                        .map(|(own, weight)| weight * own[class] * (f64::from(class == other) - own[other]))
                        .collect();
                    dispatch!(Level::new(), _ => for index in 0..width {
                        let terms = plain.col_as_slice(left + index).iter().zip(&curvatures);
                        for (product, (value, curvature)) in weighted.col_as_slice_mut(index).iter_mut().zip(terms) {
                            *product = value * curvature;
                        }
                    });
                    let whole = BlockStructure::Rectangular;
                    triangular::matmul(
                        hessian.submatrix_mut(top, left, height, width),
                        if class == other { BlockStructure::TriangularLower } else { whole },
                        Accum::Add,
                        plain.submatrix(0, top, rows, height).transpose(),
                        whole,
                        weighted.submatrix(0, 0, rows, width),
                        whole,
                        1.0,
                        Par::Seq,
                    );
                }
            }
        }
        for (column, &parameter) in chosen.iter().enumerate() {
            hessian[(column, column)] += self.penalties(parameter).1;
            (0..column).for_each(|row| hessian[(row, column)] = hessian[(column, row)]);
        }
        hessian
    }
}
