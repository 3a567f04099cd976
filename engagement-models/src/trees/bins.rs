//! Replaces values with small ranks, once, so that no node of any tree has to sort.

use faer::Mat;
use rayon::prelude::*;

/// A column with no more distinct values than this has a bin for each, and so loses nothing.
pub(super) const MOST_BINS: usize = 4096;

/// One column of a matrix, as bins in rising order.
pub(super) struct BinnedColumn {
    /// Its place in the matrix.
    pub index: usize,
    /// Each row's bin.
    pub of_row: Vec<u16>,
    /// Each bin's least and greatest value.
    bounds: Vec<(f64, f64)>,
}

/// Bins the columns of `matrix`, and leaves out the constant ones, which no tree can use.
pub(super) fn bin_columns(matrix: &Mat<f64>) -> Vec<BinnedColumn> {
    let bin_column = |index| {
        let values = matrix.col_as_slice(index);
        let bounds = bounds(values);
        let bin = |&value: &f64| bounds.partition_point(|&(_, greatest)| greatest < value) as u16;
        (bounds.len() > 1).then_some(BinnedColumn { index, of_row: values.iter().map(bin).collect(), bounds })
    };
    (0..matrix.ncols()).into_par_iter().filter_map(bin_column).collect()
}

impl BinnedColumn {
    pub(super) fn bins(&self) -> usize {
        self.bounds.len()
    }

    /// Midway between two bins: no value of `below` is over it, and every value of `above` is.
    pub(super) fn threshold(&self, below: usize, above: usize) -> f64 {
        let (low, high) = (self.bounds[below].1, self.bounds[above].0);
        // The middle of two neighbouring floats may round up.
        low.midpoint(high).min(high.next_down())
    }
}

fn bounds(values: &[f64]) -> Vec<(f64, f64)> {
    let mut distinct = values.to_vec();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    if distinct.len() <= MOST_BINS {
        return distinct.into_iter().map(|value| (value, value)).collect();
    }
    // A bin ends when it is full, which resolves the bulk, or wide, which resolves long tails. Each rule may spend
    // just under half of the bins.
    let budget = MOST_BINS / 2 - 1;
    let fullest = distinct.len().div_ceil(budget);
    let widest = (distinct[distinct.len() - 1] - distinct[0]) / budget as f64;
    let (mut bounds, mut rest) = (Vec::new(), distinct.as_slice());
    while let Some(&least) = rest.first() {
        let count = rest.iter().take(fullest).take_while(|&&value| value - least <= widest).count();
        bounds.push((least, rest[count - 1]));
        rest = &rest[count..];
    }
    bounds
}
