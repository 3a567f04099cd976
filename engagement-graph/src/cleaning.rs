//! Correlations with the noise clipped and the common trend removed.

use faer::{Mat, MatRef};
use serde::Serialize;

use crate::eigen::{Eigenpairs, lanes_mut};
use crate::error::ensure;
use crate::standardised::Standardised;
use crate::tree::{Factors, distance};
use crate::{
    BLOCK, Error, Graph, Lanczos, MarchenkoPastur, Matrix, Progress, Result, Solver, Spectrum, Wanted,
};

/// The most rows. The tree's time grows with their square.
const MOST_ROWS: usize = 500_000;
/// A row with less variance than this left has only rounding errors to correlate.
const LEAST_VARIANCE: f64 = 1e-9;

/// The standard deviation of the noise, which sets the bound on its eigenvalues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Sigma {
    /// 1, as if all the variance were noise. This gives the highest bound.
    #[default]
    One,
    /// By [`MarchenkoPastur::fit`].
    Fitted,
}

/// Random-matrix cleaning of the correlations between a matrix's rows.
///
/// 1. Eigenvalues that are not above the Marchenko-Pastur bound are replaced by their mean, zeros included, and the
///    matrix is rescaled to a unit diagonal.
/// 2. The largest eigenpair of that matrix, the trend, is subtracted, and it is rescaled again.
///
/// The result is of low rank but for its diagonal, and is stored so. Constant and empty rows have no correlation,
/// and are left unplaced.
///
/// Step 2 assumes that the rows have much in common. Where they do not, the largest eigenpair is itself a difference
/// between groups, and [`remove_trend`](Self::remove_trend) should be off.
///
/// ```
/// use engagement_graph::{Cleaning, Matrix, Progress};
///
/// // Two rows rise and one falls, so a single eigenvalue holds all the variance.
/// let rows = [1.0, 2.0, -1.0].map(|slope| (0..50).map(|at| slope * f64::from(at)).collect::<Vec<_>>());
/// let cleaning = Cleaning { remove_trend: false, ..Cleaning::default() };
/// let cleaned = cleaning.run(&Matrix::from_dense(rows)?, Progress::NONE)?;
/// assert!((cleaned.eigenvalues()[0] - 3.0).abs() < 1e-9);
/// assert!(cleaned.correlation(0, 2) < Some(-0.999));
/// # Ok::<(), engagement_graph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Cleaning {
    /// The noise's standard deviation. The default is 1.
    pub sigma: Sigma,
    /// Whether to take step 2. The default is to.
    pub remove_trend: bool,
    /// Whether to find [`Cleaned::spectrum`] too, which takes about as long again. The default is not to.
    pub spectrum: bool,
    /// The eigensolver.
    pub solver: Solver,
}

impl Default for Cleaning {
    fn default() -> Self {
        Self { sigma: Sigma::One, remove_trend: true, spectrum: false, solver: Solver::default() }
    }
}

impl Cleaning {
    /// Cleans the correlations between the rows of `matrix`.
    ///
    /// # Errors
    /// If fewer than two rows vary, there are over 500,000 rows, the matrix is too large for the solver, or the
    /// work is cancelled.
    pub fn run(&self, matrix: &Matrix, progress: Progress) -> Result<Cleaned> {
        ensure!(
            matrix.rows() <= MOST_ROWS,
            "the matrix has {} rows; the limit is {MOST_ROWS}",
            matrix.rows()
        );
        let mut rows = Standardised::new(matrix);
        let count = rows.placed.len();
        if count < 2 {
            return Err(Error::TooFewRows { varying: count });
        }
        let mut law = MarchenkoPastur::new(matrix.columns() as f64 / count as f64, 1.0)?;
        let mut signal = self.solver.above(&mut rows, law.bounds()[1], progress)?;
        let spectrum = (self.spectrum || self.sigma == Sigma::Fitted)
            .then(|| Spectrum::new(&mut rows, &signal, law.bounds()[1], progress))
            .transpose()?;
        if let (Sigma::Fitted, Some(Spectrum { values, .. })) = (self.sigma, &spectrum) {
            law = MarchenkoPastur::fit(law.ratio(), values)?;
            let bound = law.bounds()[1];
            let solver =
                self.solver.for_count(values.partition_point(|&value| value > bound), rows.size())?;
            signal = solver.above(&mut rows, bound, progress)?;
        }
        let signal = rows.by_row(signal);
        let rest = count as f64 - signal.values.iter().sum::<f64>();
        let noise = rest.max(0.0) / (count - signal.values.len()).max(1) as f64;
        let mut factors = self.factors(&signal, noise, count, progress)?;
        let distinct = count - rows.copies.len();
        // Copies must tie exactly, or rounding errors would string them out into branches that can be cut.
        for (copy, first) in rows.copies {
            let loadings = factors.loadings.col(first).to_owned();
            factors.loadings.col_mut(copy).copy_from(loadings);
        }
        Ok(Cleaned {
            placed: rows.placed,
            distinct,
            eigenvalues: signal.values,
            law,
            noise,
            spectrum,
            factors,
        })
    }

    fn factors(&self, signal: &Eigenpairs, noise: f64, rows: usize, progress: Progress) -> Result<Factors> {
        let rank = signal.values.len();
        let has_trend = self.remove_trend && rank > 0;
        let weights: Vec<f64> = signal.values.iter().map(|value| (value - noise).max(0.0).sqrt()).collect();
        // A column for each row, with room for its part in the trend.
        let loading = |factor: usize, row: usize| {
            weights.get(factor).map_or(0.0, |weight| weight * signal.vectors[factor][row])
        };
        let mut loadings = Mat::from_fn(rank + usize::from(has_trend), rows, loading);
        let diagonal: Vec<f64> = (0..rows)
            .map(|row| {
                let variance = loadings.col(row).squared_norm_l2() + noise;
                noise * rescale(loadings.col_as_slice_mut(row), variance).powi(2)
            })
            .collect();
        if has_trend {
            let trend =
                Lanczos { tolerance: 1e-12 }.solve(rows, Wanted::Top(1), progress, |input, output| {
                    let block = MatRef::from_row_major_slice(input.as_flattened(), rows, BLOCK);
                    lanes_mut(output).copy_from(loadings.transpose() * (&loadings * block));
                    for ((output, input), own) in output.iter_mut().zip(input).zip(&diagonal) {
                        output.iter_mut().zip(input).for_each(|(output, input)| *output += own * input);
                    }
                })?;
            for (row, part) in trend.vectors[0].iter().map(|part| part * trend.values[0].sqrt()).enumerate() {
                loadings[(rank, row)] = part;
                rescale(loadings.col_as_slice_mut(row), 1.0 - part * part);
            }
        }
        Ok(Factors { loadings, added: rank })
    }
}

/// Scales a row to unit variance, or to 0 if it has none, and returns the factor.
fn rescale(loadings: &mut [f64], variance: f64) -> f64 {
    let scale = if variance > LEAST_VARIANCE { variance.sqrt().recip() } else { 0.0 };
    loadings.iter_mut().for_each(|loading| *loading *= scale);
    scale
}

/// Cleaned correlations, from [`Cleaning::run`].
#[derive(Clone, Debug, Serialize)]
pub struct Cleaned {
    placed: Vec<usize>,
    /// The placed rows that repeat no earlier one.
    #[serde(skip)]
    pub(crate) distinct: usize,
    eigenvalues: Vec<f64>,
    law: MarchenkoPastur,
    noise: f64,
    spectrum: Option<Spectrum>,
    #[serde(skip)]
    factors: Factors,
}

impl Cleaned {
    /// The rows that vary, in order. Node `i` of the spanning tree is row `placed()[i]`.
    pub fn placed(&self) -> &[usize] {
        &self.placed
    }

    /// The eigenvalues above the bound, largest first. The trend's is among them.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The law of the noise, with its bounds and density.
    pub fn law(&self) -> MarchenkoPastur {
        self.law
    }

    /// The mean of the other eigenvalues, which replaced them.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// All the eigenvalues, if [`Cleaning::spectrum`] was set or sigma was fitted.
    pub fn spectrum(&self) -> Option<&Spectrum> {
        self.spectrum.as_ref()
    }

    /// The cleaned correlation of two rows of the matrix; `None` if either is unplaced. A row that is all trend, as
    /// when all rows are the same, has 0 with every other.
    pub fn correlation(&self, first: usize, second: usize) -> Option<f64> {
        let (first, second) =
            (self.placed.binary_search(&first).ok()?, self.placed.binary_search(&second).ok()?);
        Some(if first == second { 1.0 } else { self.factors.correlation(first, second).clamp(-1.0, 1.0) })
    }

    /// `√((1 − correlation)/2)`, from 0 to 1; `None` if either row is unplaced.
    pub fn distance(&self, first: usize, second: usize) -> Option<f64> {
        self.correlation(first, second).map(distance)
    }

    /// The exact minimum spanning tree of the distances, on the [placed](Self::placed) rows. Of equal distances, that
    /// between the lowest nodes is taken. The edges are in the order in which Prim's method finds them from node 0,
    /// and point away from it. Time grows with the square of the rows, and memory with the rows.
    ///
    /// # Errors
    /// [`Error::NoSignal`] if no eigenvalue is above the bound, [`Error::AllAlike`] if nothing but the trend is left,
    /// or if the work is cancelled.
    pub fn spanning_tree(&self, progress: Progress) -> Result<Graph> {
        if self.eigenvalues.is_empty() {
            return Err(Error::NoSignal);
        }
        if self.factors.loadings.norm_max() == 0.0 {
            return Err(Error::AllAlike);
        }
        self.factors.spanning_tree(progress)
    }
}
