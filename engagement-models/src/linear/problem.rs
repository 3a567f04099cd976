//! A least-squares problem on standardised features and a standardised target.

use faer::Mat;
use fearless_simd::{Level, Simd, dispatch};

use super::algebra::{dot, gram};
use crate::prepare::{Scale, Standardiser};

/// A difference of sums keeps ten digits if it is at least this share of them.
const SAFE_SHARE: f64 = 1e-6;

/// Whichever of two equivalent matrices is the smaller.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The rows, weighted so that each column's length is 1, or 0 if it is constant.
    Rows,
    /// The products of those columns, which are their correlations.
    Gram,
}

pub(super) struct Problem {
    pub form: Form,
    /// A column for each feature, and then the target's.
    pub matrix: Mat<f64>,
    /// How each column was standardised.
    pub scales: Vec<Scale>,
}

impl Problem {
    /// From the features and the target, side by side, and weights with a mean of 1.
    pub(super) fn from_rows(mut matrix: Mat<f64>, weights: &[f64]) -> Self {
        let Standardiser(scales) = Standardiser::fit(&mut matrix, Some(weights));
        let roots: Vec<f64> = weights.iter().map(|weight| (weight / weights.len() as f64).sqrt()).collect();
        for column in 0..matrix.ncols() {
            matrix.col_as_slice_mut(column).iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
        }
        if matrix.nrows() < matrix.ncols() {
            return Self { form: Form::Rows, matrix, scales };
        }
        let lower = gram(matrix.as_ref());
        Self::from_correlations(scales, |i, j| lower[(i, j)])
    }

    /// From the lower triangle of the weighted products of the features, the target and a column of ones. They are
    /// what is left of `total` without some rows, and there is no result if too little is left to be accurate.
    pub(super) fn from_moments(moments: &Mat<f64>, total: &Mat<f64>) -> Option<Self> {
        let ones = moments.ncols() - 1;
        let weight = moments[(ones, ones)];
        let scale = |column: usize| {
            let mean = moments[(ones, column)] / weight;
            let squares = moments[(column, column)] - weight * mean * mean;
            (weight >= SAFE_SHARE * total[(ones, ones)] && squares >= SAFE_SHARE * total[(column, column)])
                .then(|| Scale { mean, sd: (squares / weight).sqrt() })
        };
        let scales: Vec<Scale> = (0..ones).map(scale).collect::<Option<_>>()?;
        let (means, factors): (Vec<f64>, Vec<f64>) =
            scales.iter().map(|scale| (scale.mean, scale.factor())).unzip();
        let correlation = |i, j| (moments[(i, j)] / weight - means[i] * means[j]) * factors[i] * factors[j];
        Some(Self::from_correlations(scales, correlation))
    }

    fn from_correlations(scales: Vec<Scale>, lower: impl Fn(usize, usize) -> f64) -> Self {
        let matrix = Mat::from_fn(scales.len(), scales.len(), |i, j| lower(i.max(j), i.min(j)));
        Self { form: Form::Gram, matrix, scales }
    }

    pub(super) fn features(&self) -> usize {
        self.scales.len() - 1
    }

    /// The residual when every coefficient is 0. In either form, a coefficient takes its multiple of its feature's
    /// column from this.
    pub(super) fn target(&self) -> &[f64] {
        self.matrix.col_as_slice(self.features())
    }

    pub(super) fn target_scale(&self) -> Scale {
        self.scales[self.features()]
    }

    /// The covariance of a feature with a residual: how fast the loss falls as the feature's coefficient grows.
    #[inline(always)]
    pub(super) fn slope<S: Simd>(&self, simd: S, feature: usize, residual: &[f64]) -> f64 {
        match self.form {
            Form::Rows => dot(simd, self.matrix.col_as_slice(feature), residual),
            Form::Gram => residual[feature],
        }
    }

    /// Each feature's correlation with the target.
    pub(super) fn correlations(&self) -> Vec<f64> {
        let correlation = |feature| dispatch!(Level::new(), simd => self.slope(simd, feature, self.target()));
        (0..self.features()).map(correlation).collect()
    }

    /// The smallest lasso penalty that leaves every coefficient at 0.
    pub(super) fn largest_correlation(&self) -> f64 {
        self.correlations().into_iter().map(f64::abs).fold(0.0, f64::max)
    }

    /// The lower triangle of the correlations among some features.
    pub(super) fn gram_of(&self, features: &[usize]) -> Mat<f64> {
        let mut picked = Mat::zeros(
            if self.form == Form::Rows { self.matrix.nrows() } else { features.len() },
            features.len(),
        );
        for (j, &feature) in features.iter().enumerate() {
            let (cells, column) = (picked.col_as_slice_mut(j), self.matrix.col_as_slice(feature));
            match self.form {
                Form::Rows => cells.copy_from_slice(column),
                Form::Gram => {
                    cells[j..].iter_mut().zip(&features[j..]).for_each(|(cell, &i)| *cell = column[i]);
                }
            }
        }
        if self.form == Form::Rows { gram(picked.as_ref()) } else { picked }
    }
}

/// The solutions of a problem at several settings.
pub(super) struct Path {
    /// A row for each feature, and a column for each setting.
    pub coefficients: Mat<f64>,
    /// For each setting.
    pub converged: Vec<bool>,
}
