//! Principal components, from which ridge and PCR follow at any number of settings for one more product.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef, Par};

use super::algebra::{gram, product};
use super::problem::{Form, Path, Problem};
use crate::Error;

/// A component with less than this share of the first one's variance is rounding error.
const NEGLIGIBLE: f64 = 1e-12;

pub(super) struct Spectrum {
    /// A unit column for each component, from the largest variance down.
    axes: Mat<f64>,
    variances: Vec<f64>,
    /// With the target.
    covariances: Vec<f64>,
}

impl Spectrum {
    pub(super) fn new(problem: &Problem) -> Result<Self, Error> {
        // Constant features are left out, so that their coefficients are exactly 0.
        let varying: Vec<usize> = (0..problem.features()).filter(|&j| problem.scales[j].sd > 0.0).collect();
        let (variances, axes) = match problem.form {
            Form::Gram => {
                let (variances, vectors) = eigen(&problem.gram_of(&varying))?;
                let mut axes = Mat::zeros(problem.features(), variances.len());
                for (i, &feature) in varying.iter().enumerate() {
                    axes.row_mut(feature).copy_from(vectors.row(i));
                }
                (variances, axes)
            }
            // X Xᵀ is smaller than XᵀX but has its eigenvalues, and Xᵀ maps the eigenvectors across.
            Form::Rows => {
                let columns = problem.matrix.subcols(0, problem.features()).transpose();
                let (variances, vectors) = eigen(&gram(columns))?;
                let scaled = Mat::from_fn(vectors.nrows(), variances.len(), |i, j| {
                    vectors[(i, j)] / variances[j].sqrt()
                });
                (variances, product(columns, scaled.as_ref()))
            }
        };
        let correlations = problem.correlations();
        let covariances =
            product(axes.transpose(), MatRef::from_column_major_slice(&correlations, axes.nrows(), 1));
        Ok(Self { axes, variances, covariances: covariances.col_as_slice(0).to_vec() })
    }

    /// The number of components that have any variance.
    pub(super) fn rank(&self) -> usize {
        self.variances.len()
    }

    pub(super) fn ridge(&self, penalties: &[f64]) -> Path {
        self.path(penalties.len(), |i, setting| {
            self.covariances[i] / (self.variances[i] + penalties[setting])
        })
    }

    /// Least squares on each of these numbers of leading components.
    pub(super) fn truncated(&self, counts: &[usize]) -> Path {
        self.path(counts.len(), |i, setting| {
            if i < counts[setting] { self.covariances[i] / self.variances[i] } else { 0.0 }
        })
    }

    fn path(&self, settings: usize, of_component: impl Fn(usize, usize) -> f64) -> Path {
        let coefficients =
            product(self.axes.as_ref(), Mat::from_fn(self.rank(), settings, of_component).as_ref());
        Path { coefficients, converged: vec![true; settings] }
    }
}

/// The eigenvalues that are not negligible, largest first, and their vectors, from a symmetric matrix's lower triangle.
fn eigen(lower: &Mat<f64>) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let side = lower.nrows();
    if (0..side).all(|i| lower[(i, i)] == 0.0) {
        return Ok((Vec::new(), Mat::zeros(side, 0)));
    }
    let (mut values, mut vectors) = (Diag::zeros(side), Mat::zeros(side, side));
    let mut scratch = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        side,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    let stack = MemStack::new(&mut scratch);
    self_adjoint_evd(
        lower.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        Default::default(),
    )
    .map_err(|_| {
        Error::Data("the principal components could not be found; leave out redundant columns".into())
    })?;
    let floor = NEGLIGIBLE * values[side - 1];
    let values: Vec<f64> = (0..side).rev().map(|i| values[i]).take_while(|&value| value > floor).collect();
    let vectors = vectors.reverse_cols().subcols(0, values.len()).to_owned();
    Ok((values, vectors))
}
