//! Products with the correlation matrix, which is never formed.
//!
//! With `Z` the rows centred and scaled to unit length, the correlations are `ZZᵀ`. Its non-zero eigenvalues are
//! also those of `ZᵀZ`, so the work is done on the smaller of the two.

use faer::Mat;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use crate::eigen::Eigenpairs;
use crate::matrix::Row;
use crate::{BLOCK, Lanczos, Lanes, Matrix, Progress, Result, Wanted};

/// Lanes that fill one cache line, so that a random access touches no second one.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line(Lanes);

/// A row of `Z`: the sparse values, less `offset` in every column.
struct Unit<'a> {
    columns: &'a [u32],
    values: Vec<f64>,
    offset: f64,
}

impl<'a> Unit<'a> {
    /// `None` for a constant row.
    fn new(row: &'a Row, columns: usize) -> Option<Self> {
        let zeros = (columns - row.values.len()) as f64;
        let first = *row.values.first()?;
        // A full row may vary little about a large mean, which would cancel in every product. Halves cannot overflow.
        let shift = if zeros == 0.0 { first / 2.0 } else { 0.0 };
        let mut values: Vec<f64> = row.values.iter().map(|value| value / 2.0 - shift).collect();
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        if largest == 0.0 {
            return None;
        }
        values.iter_mut().for_each(|value| *value /= largest);
        let mean = values.iter().sum::<f64>() / columns as f64;
        let length =
            values.iter().fold(zeros * mean * mean, |sum, value| sum + (value - mean).powi(2)).sqrt();
        values.iter_mut().for_each(|value| *value /= length);
        Some(Self { columns: &row.columns, values, offset: mean / length })
    }

    /// The product with vectors whose coordinates are `lines`, and sum to `total`.
    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, lines: &[Line], total: &Lanes) -> Lanes {
        let mut sums = [f64x8::splat(simd, 0.0); 4];
        let ((columns, last_columns), (values, last_values)) =
            (self.columns.as_chunks::<4>(), self.values.as_chunks::<4>());
        for (columns, values) in columns.iter().zip(values) {
            for index in 0..4 {
                let line = f64x8::load_array_ref(simd, &lines[columns[index] as usize].0);
                sums[index] = line.mul_add(values[index], sums[index]);
            }
        }
        for (&column, &value) in last_columns.iter().zip(last_values) {
            sums[0] = f64x8::load_array_ref(simd, &lines[column as usize].0).mul_add(value, sums[0]);
        }
        (sums[0] + sums[1] + sums[2] + sums[3] - f64x8::load_array_ref(simd, total) * self.offset).into()
    }

    /// Adds the sparse part of the row, times each factor, to `lines`.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, factors: &Lanes, lines: &mut [Line]) {
        let factors = f64x8::load_array_ref(simd, factors);
        for (&column, &value) in self.columns.iter().zip(&self.values) {
            let line = &mut lines[column as usize].0;
            factors.mul_add(value, f64x8::load_array_ref(simd, line)).store_array(line);
        }
    }
}

/// The rows of a matrix that vary, standardised.
pub(crate) struct Standardised<'a> {
    /// The matrix's row for each one here.
    pub(crate) placed: Vec<usize>,
    rows: Vec<Unit<'a>>,
    /// A product with `Zᵀ`, or the input of one with `Z`.
    by_column: Vec<Line>,
    /// A sum for each part of the rows. Their number depends on the data alone, so results repeat.
    parts: Vec<Vec<Line>>,
}

impl<'a> Standardised<'a> {
    pub(crate) fn new(matrix: &'a Matrix) -> Self {
        let columns = matrix.columns();
        let units = matrix.rows.par_iter().enumerate().with_min_len(64);
        let (placed, rows): (_, Vec<_>) =
            units.filter_map(|(index, row)| Some((index, Unit::new(row, columns)?))).unzip();
        let cells: usize = rows.iter().map(|row| row.values.len()).sum();
        let parts = (cells / (50 * columns).max(50_000)).next_power_of_two().min(16);
        let by_column = vec![Line::default(); columns];
        Self { placed, rows, parts: vec![by_column.clone(); parts], by_column }
    }

    /// The order of the smaller of `ZZᵀ` and `ZᵀZ`.
    pub(crate) fn size(&self) -> usize {
        self.rows.len().min(self.by_column.len())
    }

    /// Each row that repeats an earlier one, with the first of its kind.
    pub(crate) fn copies(&self) -> Vec<(usize, usize)> {
        let compare = |&a: &usize, &b: &usize| {
            let bits = |row: usize| self.rows[row].values.iter().map(|value| value.to_bits());
            self.rows[a].columns.cmp(self.rows[b].columns).then_with(|| bits(a).cmp(bits(b)))
        };
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        order.sort_by(compare);
        let kinds = order.chunk_by(|a, b| compare(a, b).is_eq());
        kinds.flat_map(|kind| kind[1..].iter().map(|&copy| (copy, kind[0]))).collect()
    }

    fn is_wide(&self) -> bool {
        self.rows.len() <= self.by_column.len()
    }

    /// Multiplies by the smaller of `ZZᵀ` and `ZᵀZ`.
    pub(crate) fn multiply(&mut self, input: &[Lanes], output: &mut [Lanes]) {
        if self.is_wide() {
            self.combine_rows(input);
            self.combine_columns(output);
        } else {
            let by_row = self.times(input);
            self.combine_rows(&by_row);
            output.iter_mut().zip(&self.by_column).for_each(|(lanes, line)| *lanes = line.0);
        }
    }

    /// `Z·input`.
    fn times(&mut self, input: &[Lanes]) -> Vec<Lanes> {
        self.by_column.iter_mut().zip(input).for_each(|(line, lanes)| line.0 = *lanes);
        let mut by_row = vec![[0.0; BLOCK]; self.rows.len()];
        self.combine_columns(&mut by_row);
        by_row
    }

    /// Sets `by_column` to `Zᵀ·input`.
    fn combine_rows(&mut self, input: &[Lanes]) {
        let height = self.rows.len().div_ceil(self.parts.len()).max(1);
        let parts = self.parts.par_iter_mut().zip(self.rows.par_chunks(height).zip(input.par_chunks(height)));
        parts.for_each(|(sums, (rows, input))| {
            sums.fill(Line::default());
            dispatch!(Level::new(), simd => for (row, factors) in rows.iter().zip(input) {
                row.spread(simd, factors, sums);
            });
        });
        let offsets =
            self.rows.iter().zip(input).map(|(row, lanes)| lanes.map(|factor| -factor * row.offset));
        let offset = offsets.fold([0.0; BLOCK], add);
        self.by_column.par_iter_mut().enumerate().with_min_len(2048).for_each(|(column, line)| {
            line.0 = self.parts.iter().map(|part| part[column].0).fold(offset, add);
        });
    }

    /// Sets `output` to `Z·by_column`.
    fn combine_columns(&self, output: &mut [Lanes]) {
        let total = self.by_column.iter().map(|line| line.0).fold([0.0; BLOCK], add);
        output.par_chunks_mut(64).zip(self.rows.par_chunks(64)).for_each(|(output, rows)| {
            dispatch!(Level::new(), simd => for (lanes, row) in output.iter_mut().zip(rows) {
                *lanes = row.dot(simd, &self.by_column, &total);
            });
        });
    }

    /// Eigenpairs of the smaller of `ZZᵀ` and `ZᵀZ`.
    pub(crate) fn eigenpairs(
        &mut self,
        solver: Lanczos,
        wanted: Wanted,
        progress: Progress,
    ) -> Result<Eigenpairs> {
        solver.solve(self.size(), wanted, progress, |input, output| self.multiply(input, output))
    }

    /// The smaller of `ZZᵀ` and `ZᵀZ`, in full.
    pub(crate) fn gram(&mut self, progress: Progress) -> Result<Mat<f64>> {
        let size = self.size();
        let (mut gram, mut output) = (Mat::zeros(size, size), vec![[0.0; BLOCK]; size]);
        for left in (0..size).step_by(BLOCK) {
            progress.report("correlating rows", left as u64, size as u64)?;
            let unit = |row| std::array::from_fn(|lane| f64::from(row == left + lane));
            self.multiply(&(0..size).map(unit).collect::<Vec<_>>(), &mut output);
            for column in left..size.min(left + BLOCK) {
                let entries = gram.col_as_slice_mut(column).iter_mut().zip(&output);
                entries.for_each(|(entry, lanes)| *entry = lanes[column - left]);
            }
        }
        Ok(gram)
    }

    /// Turns [`Self::eigenpairs`] with positive values into those of the correlation matrix.
    pub(crate) fn by_row(&mut self, mut pairs: Eigenpairs) -> Eigenpairs {
        if !self.is_wide() {
            for (vectors, values) in pairs.vectors.chunks_mut(BLOCK).zip(pairs.values.chunks(BLOCK)) {
                let lanes = |at: usize| {
                    std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |vector| vector[at]))
                };
                let product = self.times(&(0..self.size()).map(lanes).collect::<Vec<_>>());
                for (lane, (vector, value)) in vectors.iter_mut().zip(values).enumerate() {
                    *vector = product.iter().map(|lanes| lanes[lane] / value.sqrt()).collect();
                }
            }
        }
        pairs
    }
}

fn add(left: Lanes, right: Lanes) -> Lanes {
    std::array::from_fn(|lane| left[lane] + right[lane])
}

impl Matrix {
    /// Pearson's correlation between two rows, with no cleaning. `None` if either is constant or out of range.
    pub fn correlation(&self, first: usize, second: usize) -> Option<f64> {
        let unit = |row: usize| Unit::new(self.rows.get(row)?, self.columns());
        let (first, second) = (unit(first)?, unit(second)?);
        let shared = first.columns.iter().zip(&first.values);
        let shared = shared.filter_map(|(column, value)| {
            Some(value * second.values[second.columns.binary_search(column).ok()?])
        });
        Some((shared.sum::<f64>() - self.columns() as f64 * first.offset * second.offset).clamp(-1.0, 1.0))
    }

    /// The second largest eigenvalue of the correlations between the rows that vary, to about five digits; 0 if
    /// there is none. The largest measures what all rows share, and this the strongest difference among them.
    ///
    /// # Errors
    /// If the eigensolver fails.
    pub fn second_eigenvalue(&self) -> Result<f64> {
        let pairs = Standardised::new(self).eigenpairs(
            Lanczos { tolerance: 1e-3 },
            Wanted::Top(2),
            Progress::NONE,
        )?;
        // Identical rows leave only rounding errors, which must not be compared as if they were structure.
        Ok(pairs.values.get(1).copied().filter(|&second| second > 1e-12 * pairs.values[0]).unwrap_or(0.0))
    }
}
