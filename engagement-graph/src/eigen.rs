//! The largest eigenpairs of a symmetric operator, by block Lanczos.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::ensure;
use crate::{Error, Progress, Result};

/// How many vectors an operator multiplies at once.
pub const BLOCK: usize = 8;

/// One coordinate of each of [`BLOCK`] vectors.
pub type Lanes = [f64; BLOCK];

/// Which eigenpairs to find.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    /// This many of the largest, or all if there are fewer.
    Top(usize),
    /// All whose values are above this bound.
    Above(f64),
}

/// Eigenvalues, largest first, with their vectors.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Eigenpairs {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// A unit vector for each. Its sign is arbitrary, but repeats.
    pub vectors: Vec<Vec<f64>>,
}

/// A truncated eigensolver for a symmetric matrix that is known only by its products.
///
/// It is block Lanczos with full reorthogonalisation, and keeps about five vectors for each pair found.
///
/// ```
/// use engagement_graph::{Lanczos, Progress, Wanted};
///
/// // The diagonal matrix of 0, 1, ..., 99.
/// let found = Lanczos::default().solve(100, Wanted::Top(2), Progress::NONE, |input, output| {
///     for (index, (input, output)) in input.iter().zip(output).enumerate() {
///         *output = input.map(|value| value * index as f64);
///     }
/// })?;
/// assert!((found.values[1] - 98.0).abs() < 1e-9);
/// # Ok::<(), engagement_graph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lanczos {
    /// A pair is accepted when `‖Av − λv‖ ≤ tolerance·|λ|`. The value's error is about the square of that.
    /// The default is 10⁻⁹.
    pub tolerance: f64,
}

impl Default for Lanczos {
    fn default() -> Self {
        Self { tolerance: 1e-9 }
    }
}

/// What is this small beside the operator's norm is rounding error.
const ROUNDING: f64 = 1e-13;

impl Lanczos {
    /// Finds eigenpairs of a `size` by `size` matrix. `multiply(input, output)` writes the matrix's product with
    /// [`BLOCK`] vectors, given coordinate by coordinate, to an `output` that starts as zeros.
    ///
    /// # Errors
    /// If a product is not finite, the tolerance is not between 0 and 1, or the work is cancelled.
    pub fn solve(
        &self,
        size: usize,
        wanted: Wanted,
        progress: Progress,
        mut multiply: impl FnMut(&[Lanes], &mut [Lanes]),
    ) -> Result<Eigenpairs> {
        ensure!((0.0..1.0).contains(&self.tolerance), "the tolerance must be between 0 and 1");
        let mut random = Pcg64::seed_from_u64(0);
        let (mut found, mut asked) = (Eigenpairs::default(), wanted);
        // A pass sees at most BLOCK copies of one eigenvalue. If it sees that many, look again beside them.
        while found.values.len() < size && asked != Wanted::Top(0) {
            let fresh = self.pass(size, asked, &found.vectors, &mut random, progress, &mut multiply)?;
            let close = 1e-8 * fresh.values.iter().chain(&found.values).fold(0.0, |a, b| b.abs().max(a));
            let repeated =
                fresh.values.windows(BLOCK).find(|run| run[0] - run[BLOCK - 1] <= close).map(|run| run[0]);
            let values = found.values.into_iter().chain(fresh.values);
            let mut pairs: Vec<_> = values.zip(found.vectors.into_iter().chain(fresh.vectors)).collect();
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            if let Wanted::Top(count) = wanted {
                pairs.truncate(count);
            }
            (found.values, found.vectors) = pairs.into_iter().unzip();
            let Some(repeated) = repeated else { break };
            if let Wanted::Top(_) = wanted {
                asked = Wanted::Top(found.values.iter().filter(|&&value| value < repeated - close).count());
            }
        }
        Ok(found)
    }

    /// Grows one Krylov space, orthogonal to the `known` eigenvectors, until the wanted pairs have converged.
    fn pass(
        &self,
        size: usize,
        wanted: Wanted,
        known: &[Vec<f64>],
        random: &mut Pcg64,
        progress: Progress,
        multiply: &mut dyn FnMut(&[Lanes], &mut [Lanes]),
    ) -> Result<Eigenpairs> {
        let mut basis = Basis { size, values: known.concat() };
        let first = known.len();
        basis.extend(Mat::zeros(size, BLOCK), 0.0, random);
        let (mut input, mut output) = (vec![[0.0; BLOCK]; size], vec![[0.0; BLOCK]; size]);
        // Column by column, the projected matrix from its diagonal down.
        let mut band: Vec<Vec<f64>> = Vec::new();
        let mut norm = 0.0_f64;
        let mut next_check =
            if let Wanted::Top(count) = wanted { count.saturating_mul(3) } else { 0 }.max(2 * BLOCK);
        loop {
            progress.report("finding eigenvectors", band.len() as u64, 0)?;
            let start = first + band.len();
            let width = basis.len() - start;
            lanes_mut(&mut input).get_mut(.., ..width).copy_from(basis.view().get(.., start..));
            output.fill([0.0; BLOCK]);
            multiply(&input, &mut output);
            let mut product = lanes_mut(&mut output).get(.., ..width).to_owned();
            let length = product.norm_l2();
            ensure!(length.is_finite(), "the matrix's products are not finite; scale its values down");
            norm = norm.max(length);
            let local = basis.project_out(start.saturating_sub(BLOCK).max(first), &mut product);
            let below = basis.extend(product, ROUNDING * norm, random);
            let own = local.get(local.nrows() - width.., ..);
            band.extend(
                (0..width).map(|j| own.col(j).iter().skip(j).chain(below.col(j).iter()).copied().collect()),
            );

            let order = band.len();
            let is_whole = below.nrows() == 0;
            if order < next_check && !is_whole {
                continue;
            }
            let entry = |i: usize, j: usize| *band[i.min(j)].get(i.abs_diff(j)).unwrap_or(&0.0);
            let (values, vectors) = dense_eigen(Mat::from_fn(order, order, entry).as_ref())?;
            let count = match wanted {
                Wanted::Top(count) => count.min(order),
                Wanted::Above(bound) => values.partition_point(|&value| value > bound),
            };
            let residual = |pair: usize| (&below * vectors.get(order - width.., pair)).norm_l2();
            let allowed = |pair: usize| (self.tolerance * values[pair].abs()).max(ROUNDING * norm);
            // The first value left out must be settled well enough to stay under the bound.
            let is_complete = match wanted {
                Wanted::Top(_) => true,
                Wanted::Above(bound) => {
                    count < order && residual(count) <= allowed(count).max(0.01 * (bound - values[count]))
                }
            };
            if is_whole || is_complete && (0..count).all(|pair| residual(pair) <= allowed(pair)) {
                let vectors = basis.view().get(.., first..first + order) * vectors.get(.., ..count);
                let vectors = vectors.col_iter().map(|vector| vector.iter().copied().collect()).collect();
                return Ok(Eigenpairs { values: values[..count].to_vec(), vectors });
            }
            next_check = (order + order / 4).max(4 * count);
        }
    }
}

pub(crate) fn lanes_mut(lanes: &mut [Lanes]) -> MatMut<'_, f64> {
    let rows = lanes.len();
    MatMut::from_row_major_slice_mut(lanes.as_flattened_mut(), rows, BLOCK)
}

/// All eigenpairs of a dense symmetric matrix, largest first.
pub(crate) fn dense_eigen(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let found = matrix.self_adjoint_eigen(Side::Lower).map_err(not_converged)?;
    Ok((found.S().column_vector().iter().rev().copied().collect(), found.U().reverse_cols().to_owned()))
}

pub(crate) fn not_converged(cause: impl std::fmt::Debug) -> Error {
    Error::Data(format!("the eigenvalues did not converge ({cause:?})"))
}

/// Orthonormal vectors, one after another.
struct Basis {
    size: usize,
    values: Vec<f64>,
}

impl Basis {
    fn len(&self) -> usize {
        self.values.len() / self.size
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.size, self.len())
    }

    /// Removes from `block` its parts along the vectors from `start` on, and returns those parts.
    fn project_out(&self, start: usize, block: &mut Mat<f64>) -> Mat<f64> {
        let vectors = self.view().get(.., start..);
        // The slabs depend on the shape alone, so sums repeat on any number of threads.
        let slabs = (self.size * vectors.ncols() / 50_000).next_power_of_two().min(16);
        let height = self.size.div_ceil(slabs);
        let mut slabs: Vec<_> = Vec::new();
        let (mut rest, mut top) = (block.as_mut(), 0);
        while top < self.size {
            let rows = height.min(self.size - top);
            let (slab, after) = rest.split_at_row_mut(rows);
            slabs.push((vectors.subrows(top, rows), slab));
            (rest, top) = (after, top + rows);
        }
        let parts: Vec<_> = slabs.par_iter().map(|(vectors, slab)| vectors.transpose() * slab).collect();
        let parts = parts.into_iter().reduce(|sum, part| sum + part).unwrap_or_else(Mat::new);
        slabs
            .into_par_iter()
            .for_each(|(vectors, slab)| matmul(slab, Accum::Add, vectors, &parts, -1.0, Par::Seq));
        parts
    }

    /// Adds vectors that span `block`, and returns its coordinates in them. A column with nothing new above
    /// `negligible` is replaced by a random one, so that the space keeps growing until it is whole.
    fn extend(&mut self, mut block: Mat<f64>, negligible: f64, random: &mut Pcg64) -> Mat<f64> {
        let start = self.len();
        let mut coordinates = Mat::zeros(block.ncols().min(self.size - start), block.ncols());
        let before: Vec<f64> = block.col_iter().map(|column| column.norm_l2()).collect();
        self.project_out(0, &mut block);
        for (index, before) in before.into_iter().enumerate() {
            let mut column = block.get(.., index..index + 1).to_owned();
            let added = self.len() - start;
            coordinates.get_mut(..added, index..index + 1).copy_from(self.project_out(start, &mut column));
            if self.len() == self.size {
                continue;
            }
            // Cancellation leaves rounding errors along the older vectors.
            if column.norm_l2() < 0.1 * before {
                self.project_out(0, &mut column);
            }
            if column.norm_l2() > negligible {
                coordinates[(added, index)] = column.norm_l2();
            } else {
                column = Mat::from_fn(self.size, 1, |_, _| random.random_range(-1.0..1.0));
                self.project_out(0, &mut column);
                self.project_out(0, &mut column);
            }
            let length = column.norm_l2();
            self.values.extend(column.col_as_slice(0).iter().map(|value| value / length));
        }
        coordinates
    }
}
