//! The choice of eigensolver for cleaning.

use faer::Mat;
use serde::Serialize;

use crate::eigen::{Eigenpairs, dense_eigen};
use crate::error::ensure;
use crate::standardised::Standardised;
use crate::{Lanczos, Progress, Result, Wanted};

/// The largest matrix that a dense solver takes. It needs about 3 GB.
const MOST_DENSE: usize = 10_000;

/// How the eigenpairs above the noise are found. All give the same result, to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Solver {
    /// [`Lanczos`], on the sparse matrix.
    #[default]
    Lanczos,
    /// faer's full decomposition, for matrices with up to 10,000 rows or up to 10,000 columns.
    Dense,
    /// The system LAPACK's full decomposition, with the same limit.
    #[cfg(feature = "lapack")]
    Lapack,
}

impl Solver {
    /// The solver to use once it is known that `count` of `size` pairs are wanted. Lanczos would span the whole space
    /// to find over a sixth of them.
    pub(crate) fn for_count(self, count: usize, size: usize) -> Result<Self> {
        ensure!(
            size <= MOST_DENSE || 6 * count <= MOST_DENSE,
            "the fitted noise leaves {count} eigenvalues as signal, too many for a matrix this large; use a sigma of 1"
        );
        Ok(if self == Self::Lanczos && 6 * count > size { Self::Dense } else { self })
    }

    pub(crate) fn above(self, rows: &mut Standardised, bound: f64, progress: Progress) -> Result<Eigenpairs> {
        let decompose: fn(Mat<f64>) -> Result<_> = match self {
            Self::Lanczos => return rows.eigenpairs(Lanczos::default(), Wanted::Above(bound), progress),
            Self::Dense => |gram| dense_eigen(gram.as_ref()),
            #[cfg(feature = "lapack")]
            Self::Lapack => lapack_eigen,
        };
        ensure!(
            rows.size() <= MOST_DENSE,
            "a dense solver takes up to {MOST_DENSE} rows or columns; use Lanczos"
        );
        let (mut values, vectors) = decompose(rows.gram(progress)?)?;
        values.retain(|&value| value > bound);
        let vectors = (0..values.len()).map(|pair| vectors.col_as_slice(pair).to_vec()).collect();
        Ok(Eigenpairs { values, vectors })
    }
}

#[cfg(feature = "lapack")]
fn lapack_eigen(gram: Mat<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    use ndarray_linalg::{EighInto, UPLO};

    let size = gram.nrows();
    let array = ndarray::Array2::from_shape_fn((size, size), |at| gram[at]);
    drop(gram);
    let (values, vectors) = array.eigh_into(UPLO::Lower).map_err(crate::eigen::not_converged)?;
    let vectors = Mat::from_fn(size, size, |row, pair| vectors[(row, size - 1 - pair)]);
    Ok((values.iter().rev().copied().collect(), vectors))
}
