//! The training data, and cross-validation within them.

use faer::Mat;
use rayon::prelude::*;

use super::algebra::{add_gram, product};
use super::model::{LinearModel, LinearSettings, LinearTrial};
use super::problem::{Path, Problem};
use crate::prepare::{Encoder, Scale, Standardiser};
use crate::{Dataset, Error, Folds, Split};

/// The side of the largest square matrix that is stored or factorised: 200 MB.
pub(super) const LARGEST_SIDE: usize = 5_000;
/// Rows are multiplied this many at a time, to stay in the cache.
const BLOCK: usize = 256;

pub(super) struct Design {
    encoder: Encoder,
    /// Standardised, as is the target, so that sums of products lose few digits to centring.
    features: Mat<f64>,
    target: Vec<f64>,
    feature_scales: Vec<Scale>,
    pub target_scale: Scale,
    weights: Vec<f64>,
    /// The products of the features, the target and ones over all rows, unless the rows themselves are smaller.
    moments: Option<Mat<f64>>,
}

impl Design {
    pub(super) fn new(data: &Dataset) -> Result<Self, Error> {
        let (encoder, mut features) = Encoder::fit(data)?;
        let (rows, columns) = features.shape();
        if rows.min(columns) > LARGEST_SIDE {
            return Err(Error::Data(format!(
                "there are {rows} rows and {columns} columns, but a linear model needs one of the two to be at most \
                 {LARGEST_SIDE}; leave some out"
            )));
        }
        let Standardiser(feature_scales) = Standardiser::fit(&mut features, data.weights());
        let mut target = data.target().to_vec();
        let target_scale = Scale::fit(&target, data.weights());
        target_scale.apply(&mut target);
        let weights = data.weights().map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
        let design = Self { encoder, features, target, feature_scales, target_scale, weights, moments: None };
        Ok(Self { moments: (rows > columns).then(|| design.total_moments()), ..design })
    }

    /// The rows and the columns.
    pub(super) fn shape(&self) -> (usize, usize) {
        self.features.shape()
    }

    /// The problem of all the rows.
    pub(super) fn whole(&self) -> Problem {
        self.problem(&Split { train: (0..self.target.len()).collect(), test: Vec::new() })
    }

    /// The model with these coefficients, which solve the whole problem.
    pub(super) fn model(&self, settings: LinearSettings, path: &Path, index: usize) -> LinearModel {
        let standardised = path.coefficients.col_as_slice(index);
        let (intercept, coefficients) = unstandardise(standardised, &self.feature_scales, self.target_scale);
        let (encoder, converged) = (self.encoder.clone(), path.converged[index]);
        LinearModel { encoder, intercept, coefficients, settings, curve: Vec::new(), converged }
    }

    /// Scores the `candidates`, and returns the model that `refit` makes of the best one's index, the first in a tie.
    /// `solve` gives a fold's solutions for all the candidates, in order, in one path or several.
    pub(super) fn tune(
        &self,
        folds: &Folds,
        candidates: Vec<LinearSettings>,
        solve: &(dyn Fn(&Problem) -> Result<Vec<Path>, Error> + Sync),
        refit: &dyn Fn(usize) -> Result<LinearModel, Error>,
    ) -> Result<LinearModel, Error> {
        let score = |fold| {
            let split = folds.split(fold);
            let problem = self.problem(&split);
            let paths = solve(&problem)?;
            let converged = paths.iter().all(|path| !path.converged.contains(&false));
            Ok((self.squared_errors(&problem, &paths, &split.test), converged))
        };
        let scores: Vec<(Vec<f64>, bool)> =
            (0..folds.count()).into_par_iter().with_max_len(1).map(score).collect::<Result<_, Error>>()?;
        let point = |(index, settings): (usize, LinearSettings)| {
            let mean = scores.iter().map(|(errors, _)| errors[index]).sum::<f64>() / self.target.len() as f64;
            LinearTrial { settings, rmse: (mean.sqrt() * self.target_scale.sd).min(f64::MAX) }
        };
        let curve: Vec<LinearTrial> = candidates.into_iter().enumerate().map(point).collect();
        let model =
            refit((0..curve.len()).min_by(|&a, &b| curve[a].rmse.total_cmp(&curve[b].rmse)).unwrap_or(0))?;
        let converged = model.converged && scores.iter().all(|&(_, converged)| converged);
        Ok(LinearModel { curve, converged, ..model })
    }

    /// The problem of the training rows. Their products are the total less the held-out rows', which are far fewer.
    fn problem(&self, Split { train, test }: &Split) -> Problem {
        let by_subtraction = self.moments.as_ref().and_then(|total| {
            let mut moments = total.clone();
            self.add_moments(&mut moments, test, -1.0);
            Problem::from_moments(&moments, total)
        });
        by_subtraction.unwrap_or_else(|| {
            let mean_weight = train.iter().map(|&row| self.weights[row]).sum::<f64>() / train.len() as f64;
            let weights: Vec<f64> = train.iter().map(|&row| self.weights[row] / mean_weight).collect();
            let mut rows = self.gather(train, |_| 1.0);
            rows.truncate(train.len(), self.features.ncols() + 1);
            Problem::from_rows(rows, &weights)
        })
    }

    fn total_moments(&self) -> Mat<f64> {
        let (rows, side): (Vec<usize>, _) = ((0..self.target.len()).collect(), self.features.ncols() + 2);
        let moments = |rows: &[usize]| {
            let mut moments = Mat::zeros(side, side);
            self.add_moments(&mut moments, rows, 1.0);
            moments
        };
        let (first, second) = rows.split_at(rows.len() / 2);
        let (first, second) = rayon::join(|| moments(first), || moments(second));
        first + second
    }

    fn add_moments(&self, moments: &mut Mat<f64>, rows: &[usize], sign: f64) {
        rows.chunks(BLOCK).for_each(|rows| add_gram(moments, self.gather(rows, f64::sqrt).as_ref(), sign));
    }

    /// The weighted sum of squared errors on `rows` for each solution of `problem`.
    fn squared_errors(&self, problem: &Problem, paths: &[Path], rows: &[usize]) -> Vec<f64> {
        let solutions = paths.iter().flat_map(|Path { coefficients, .. }| {
            (0..coefficients.ncols()).map(|index| coefficients.col_as_slice(index))
        });
        // Each column turns a row's features, target and one into its error.
        let mut contrasts = Vec::new();
        for solution in solutions {
            let (intercept, coefficients) = unstandardise(solution, &problem.scales, problem.target_scale());
            contrasts.extend(coefficients.into_iter().chain([-1.0, intercept]));
        }
        let height = problem.features() + 2;
        let contrasts = faer::MatRef::from_column_major_slice(&contrasts, height, contrasts.len() / height);
        let mut totals = vec![0.0; contrasts.ncols()];
        for rows in rows.chunks(BLOCK) {
            let errors = product(self.gather(rows, f64::sqrt).as_ref(), contrasts);
            totals
                .iter_mut()
                .zip(errors.col_iter())
                .for_each(|(total, errors)| *total += errors.squared_norm_l2());
        }
        totals
    }

    /// The features, the target and a one for each of `rows`, all times a function of the row's weight.
    fn gather(&self, rows: &[usize], factor: fn(f64) -> f64) -> Mat<f64> {
        let factors: Vec<f64> = rows.iter().map(|&row| factor(self.weights[row])).collect();
        let features = self.features.ncols();
        let mut gathered = Mat::from_fn(rows.len(), features + 2, |row, _| factors[row]);
        let columns =
            (0..features).map(|column| self.features.col_as_slice(column)).chain([&self.target[..]]);
        for (column, values) in columns.enumerate() {
            gathered
                .col_as_slice_mut(column)
                .iter_mut()
                .zip(rows)
                .for_each(|(cell, &row)| *cell *= values[row]);
        }
        gathered
    }
}

/// The intercept and coefficients for the columns as they were before these scales were applied.
fn unstandardise(standardised: &[f64], features: &[Scale], target: Scale) -> (f64, Vec<f64>) {
    let coefficients: Vec<f64> =
        standardised.iter().zip(features).map(|(value, scale)| value * scale.factor() * target.sd).collect();
    let at_means: f64 = coefficients.iter().zip(features).map(|(value, scale)| value * scale.mean).sum();
    (target.mean - at_means, coefficients)
}
