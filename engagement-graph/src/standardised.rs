//! Products with the correlation matrix, which is never formed.
//!
//! With `Z` the rows centred and scaled to unit length, the correlations are `ZZᵀ`. Its non-zero eigenvalues are
//! also those of `ZᵀZ`, so the work is done on the smaller of the two. `Z` is dense, but is a sparse matrix `S` less
//! each row's mean, so products are taken with `S` and then corrected.

use faer::Mat;
use rayon::prelude::*;

use crate::eigen::Eigenpairs;
use crate::matrix::Row;
use crate::strands::{Line, Strand, Strands, add};
use crate::{BLOCK, Lanczos, Lanes, Matrix, Progress, Result, Wanted};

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
}

/// The rows of a matrix that vary, standardised.
pub(crate) struct Standardised {
    /// The matrix's row for each one here.
    pub(crate) placed: Vec<usize>,
    /// Each row that repeats an earlier one, with the first of its kind.
    pub(crate) copies: Vec<(usize, usize)>,
    columns: usize,
    offsets: Vec<f64>,
    /// The columns of `S` if it is wide, and else its rows.
    strands: Strands,
}

impl Standardised {
    pub(crate) fn new(matrix: &Matrix) -> Self {
        let columns = matrix.columns();
        let units = matrix.rows.par_iter().enumerate().with_min_len(64);
        let (placed, units): (_, Vec<_>) =
            units.filter_map(|(index, row)| Some((index, Unit::new(row, columns)?))).unzip();
        let rows: Vec<Strand> = units.iter().map(|unit| (unit.columns, &*unit.values)).collect();
        let gather = if rows.len() <= columns { Strands::of_columns } else { Strands::of_rows };
        let offsets = units.iter().map(|unit| unit.offset).collect();
        Self { placed, copies: copies(&rows), columns, offsets, strands: gather(&rows, columns) }
    }

    /// The order of the smaller of `ZZᵀ` and `ZᵀZ`.
    pub(crate) fn size(&self) -> usize {
        self.placed.len().min(self.columns)
    }

    fn is_wide(&self) -> bool {
        self.placed.len() <= self.columns
    }

    /// Multiplies by the smaller of `ZZᵀ` and `ZᵀZ`.
    pub(crate) fn multiply(&mut self, input: &[Lanes], output: &mut [Lanes]) {
        if self.is_wide() {
            // ZZᵀ = SSᵀ − m·ooᵀ, for m columns and offsets o.
            self.strands.multiply(&input.iter().copied().map(Line).collect::<Vec<_>>(), output);
            let terms = input.iter().zip(&self.offsets).map(|(lanes, &offset)| times(*lanes, offset));
            let total = times(terms.fold([0.0; BLOCK], add), -(self.columns as f64));
            for (lanes, &offset) in output.iter_mut().zip(&self.offsets) {
                *lanes = add(*lanes, times(total, offset));
            }
        } else {
            // Z = SP, where P centres a vector.
            self.strands.multiply(&centred(input), output);
            centred(output).into_iter().zip(output).for_each(|(line, lanes)| *lanes = line.0);
        }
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
    pub(crate) fn by_row(&self, mut pairs: Eigenpairs) -> Eigenpairs {
        if !self.is_wide() {
            for (vectors, values) in pairs.vectors.chunks_mut(BLOCK).zip(pairs.values.chunks(BLOCK)) {
                let lanes = |at: usize| {
                    std::array::from_fn(|lane| vectors.get(lane).map_or(0.0, |vector| vector[at]))
                };
                let product = self.strands.dots(&centred(&(0..self.size()).map(lanes).collect::<Vec<_>>()));
                for (lane, (vector, value)) in vectors.iter_mut().zip(values).enumerate() {
                    *vector = product.iter().map(|lanes| lanes[lane] / value.sqrt()).collect();
                }
            }
        }
        pairs
    }
}

fn times(lanes: Lanes, factor: f64) -> Lanes {
    lanes.map(|value| value * factor)
}

fn centred(vectors: &[Lanes]) -> Vec<Line> {
    let shift = times(vectors.iter().copied().fold([0.0; BLOCK], add), -1.0 / vectors.len() as f64);
    vectors.iter().map(|&lanes| Line(add(lanes, shift))).collect()
}

fn copies(rows: &[Strand]) -> Vec<(usize, usize)> {
    let compare = |&a: &usize, &b: &usize| {
        let bits = |row: usize| rows[row].1.iter().map(|value| value.to_bits());
        rows[a].0.cmp(rows[b].0).then_with(|| bits(a).cmp(bits(b)))
    };
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by(compare);
    let kinds = order.chunk_by(|a, b| compare(a, b).is_eq());
    kinds.flat_map(|kind| kind[1..].iter().map(|&copy| (copy, kind[0]))).collect()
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
