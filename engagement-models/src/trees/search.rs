//! Finds the best cut of a node, in time that depends on its rows and not on the number of bins.

use std::array::from_fn;

use super::bins::{BinnedColumn, MOST_BINS};
use super::criterion::Criterion;

/// Columns are tallied this many at a time. In one alone, each addition to a popular bin would wait for the last.
const BATCH: usize = 4;

/// The rows of a node.
pub(super) struct NodeRows<'a, C: Criterion> {
    pub rows: &'a [u32],
    /// One for each of `rows`.
    pub samples: &'a [C::Sample],
    pub parent: C::Parent,
}

/// A cut between two bins, with none of the node's rows between them.
pub(super) struct Cut<'a> {
    pub column: &'a BinnedColumn,
    pub below: usize,
    pub above: usize,
}

/// The best cut so far.
struct Best<'a> {
    gain: f64,
    cut: Option<Cut<'a>>,
}

/// Room for searching. Its histograms are empty between searches.
pub(super) struct Search<C: Criterion> {
    criterion: C,
    histograms: Vec<Histogram<C::Tally>>,
}

struct Histogram<T> {
    tallies: [T; MOST_BINS],
    /// A bit for each bin that holds a row.
    occupied: [u64; MOST_BINS / 64],
}

impl<C: Criterion> Search<C> {
    pub(super) fn new(criterion: C) -> Self {
        let histogram = |_| Histogram { tallies: from_fn(|_| C::Tally::default()), occupied: [0; _] };
        Self { criterion, histograms: (0..BATCH).map(histogram).collect() }
    }

    /// The best cut in any of `columns`, if there is one. Of equals, the first wins.
    pub(super) fn best<'b>(&mut self, columns: &[&'b BinnedColumn], node: &NodeRows<C>) -> Option<Cut<'b>> {
        let mut best = Best { gain: f64::NEG_INFINITY, cut: None };
        let (batches, rest) = columns.as_chunks::<BATCH>();
        batches.iter().for_each(|&batch| self.improve(&mut best, batch, node));
        rest.iter().for_each(|&column| self.improve(&mut best, [column], node));
        best.cut
    }

    fn improve<'b, const N: usize>(
        &mut self,
        best: &mut Best<'b>,
        columns: [&'b BinnedColumn; N],
        node: &NodeRows<C>,
    ) {
        let histograms = &mut self.histograms[..N];
        // Which bins are occupied is noted row by row, or found bin by bin if that is less work.
        let words = if columns.iter().map(|column| column.bins()).sum::<usize>() > N * node.rows.len() {
            fill::<C, N, true>(histograms, columns, node)
        } else {
            fill::<C, N, false>(histograms, columns, node);
            from_fn(|i| survey::<C>(&mut histograms[i], columns[i].bins()))
        };
        for i in 0..N {
            drain(&self.criterion, &mut self.histograms[i], words[i], columns[i], &node.parent, best);
        }
    }
}

/// Tallies the node's rows by bin. With `MARK`, it also sets `occupied`, and returns, for each column, a bit for each
/// word of it that is not zero.
#[inline]
fn fill<C: Criterion, const N: usize, const MARK: bool>(
    histograms: &mut [Histogram<C::Tally>],
    columns: [&BinnedColumn; N],
    node: &NodeRows<C>,
) -> [u64; N] {
    // Slices of one length share one bounds check.
    let mut bins: [&[u16]; N] = [&[]; N];
    for (bins, column) in bins.iter_mut().zip(columns) {
        *bins = &column.of_row[..columns[0].of_row.len()];
    }
    let mut words = [0; N];
    for (&row, &sample) in node.rows.iter().zip(node.samples) {
        for i in 0..N {
            // The remainder changes nothing, but shows the compiler that the bin is in bounds.
            let bin = usize::from(bins[i][row as usize]) % MOST_BINS;
            C::add(&mut histograms[i].tallies[bin], sample);
            if MARK {
                histograms[i].occupied[bin / 64] |= 1 << (bin % 64);
                words[i] |= 1 << (bin / 64);
            }
        }
    }
    words
}

/// Marks the occupied bins among the first `bins`, and returns a bit for each word that it wrote.
#[inline]
fn survey<C: Criterion>(histogram: &mut Histogram<C::Tally>, bins: usize) -> u64 {
    for (word, tallies) in histogram.occupied.iter_mut().zip(histogram.tallies[..bins].chunks(64)) {
        *word = tallies.iter().rfold(0, |word, tally| word << 1 | u64::from(!C::is_empty(tally)));
    }
    u64::MAX >> (64 - bins.div_ceil(64))
}

/// Scores the cut before each occupied bin but the first, and empties the histogram on the way.
#[inline]
fn drain<'b, C: Criterion>(
    criterion: &C,
    histogram: &mut Histogram<C::Tally>,
    words: u64,
    column: &'b BinnedColumn,
    parent: &C::Parent,
    best: &mut Best<'b>,
) {
    let (mut left, mut previous) = (C::Tally::default(), None);
    for word in set_bits(words) {
        for bit in set_bits(std::mem::take(&mut histogram.occupied[word])) {
            let above = 64 * word + bit;
            if let Some(below) = previous.replace(above) {
                let gain = criterion.gain(&left, parent, best.gain);
                if gain > best.gain {
                    *best = Best { gain, cut: Some(Cut { column, below, above }) };
                }
            }
            C::absorb(&mut left, &mut histogram.tallies[above]);
        }
    }
}

/// The places of a word's ones, in rising order.
#[inline]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(place as usize)
    })
}
