//! Replaces values with small ranks, once, so that no node of any tree has to sort.

use faer::Mat;
use rayon::prelude::*;

/// A column with no more distinct values than this has a bin for each, and so loses nothing.
pub(super) const MOST_BINS: usize = 4096;

/// Each bin's least and greatest value.
type Bounds = Vec<(f64, f64)>;

/// One column of a matrix, as bins in rising order.
pub(super) struct BinnedColumn {
    /// Its place in the matrix.
    pub index: usize,
    /// Each row's bin.
    pub of_row: Vec<u16>,
    bounds: Bounds,
}

/// Bins the columns of `matrix`, and leaves out the constant ones, which no tree can use.
pub(super) fn bin_columns(matrix: &Mat<f64>) -> Vec<BinnedColumn> {
    let bin_column = |index| {
        let values = matrix.col_as_slice(index);
        let (bounds, of_row) = by_counting(values).unwrap_or_else(|| by_sorting(values));
        (bounds.len() > 1).then_some(BinnedColumn { index, of_row, bounds })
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

/// A shortcut for small counts and indicators, which can be their own places in a table.
fn by_counting(values: &[f64]) -> Option<(Bounds, Vec<u16>)> {
    let (mut occurs, mut highest) = ([false; MOST_BINS], 0);
    let mut of_row = Vec::with_capacity(values.len());
    for &value in values {
        let count = value as u16;
        *occurs.get_mut(usize::from(count)).filter(|_| f64::from(count) == value)? = true;
        highest = highest.max(count);
        of_row.push(count);
    }
    let (mut bounds, mut bins) = (Vec::new(), [0; MOST_BINS]);
    for count in (0..=highest).filter(|&count| occurs[usize::from(count)]) {
        bins[usize::from(count)] = bounds.len() as u16;
        bounds.push((count.into(), count.into()));
    }
    of_row.iter_mut().for_each(|count| *count = bins[usize::from(*count)]);
    Some((bounds, of_row))
}

fn by_sorting(values: &[f64]) -> (Bounds, Vec<u16>) {
    let bounds = bounds(values);
    let bin = |&value: &f64| bounds.partition_point(|&(_, greatest)| greatest < value) as u16;
    let of_row = values.iter().map(bin).collect();
    (bounds, of_row)
}

fn bounds(values: &[f64]) -> Bounds {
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
