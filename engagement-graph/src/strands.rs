//! Sums of the outer products of sparse vectors, as an operator.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use rayon::prelude::*;

use crate::{BLOCK, Lanes};

/// Lanes that fill one cache line, so that a random access touches no second one.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Line(pub(crate) Lanes);

/// A sparse vector: its places, and the values there.
pub(crate) type Strand<'a> = (&'a [u32], &'a [f64]);

/// Sparse vectors of one length. They lie end to end, as reading them from memory is most of a product's cost.
pub(crate) struct Strands {
    /// Where each one starts, and where the last ends.
    starts: Vec<usize>,
    places: Vec<u32>,
    values: Vec<f64>,
    /// A sum for each part of the strands. Their number depends on the data alone, so results repeat.
    parts: Vec<Vec<Line>>,
}

impl Strands {
    fn new(length: usize, starts: Vec<usize>, places: Vec<u32>, values: Vec<f64>) -> Self {
        let parts = (values.len() / (100 * length).max(50_000)).next_power_of_two().min(16);
        Self { starts, places, values, parts: vec![vec![Line::default(); length]; parts] }
    }

    /// The rows of a matrix, in order.
    pub(crate) fn of_rows(rows: &[Strand], columns: usize) -> Self {
        let (places, values): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
        Self::new(columns, starts(rows.iter().map(|row| row.0.len())), places.concat(), values.concat())
    }

    /// The columns of a matrix, shortest first, so that the processor can predict where each loop ends.
    pub(crate) fn of_columns(rows: &[Strand], columns: usize) -> Self {
        let mut lengths = vec![0; columns];
        rows.iter().flat_map(|row| row.0).for_each(|&column| lengths[column as usize] += 1);
        let mut order: Vec<usize> = (0..columns).filter(|&column| lengths[column] > 0).collect();
        order.sort_by_key(|&column| lengths[column]);
        let starts = starts(order.iter().map(|&column| lengths[column]));
        let mut free = lengths;
        order.iter().zip(&starts).for_each(|(&column, &start)| free[column] = start);
        let (mut places, mut values) = (vec![0; starts[order.len()]], vec![0.0; starts[order.len()]]);
        for (index, row) in rows.iter().enumerate() {
            for (&column, &value) in row.0.iter().zip(row.1) {
                let at = &mut free[column as usize];
                (places[*at], values[*at]) = (index as u32, value);
                *at += 1;
            }
        }
        Self::new(rows.len(), starts, places, values)
    }

    /// Each strand's product with `input`.
    pub(crate) fn dots(&self, input: &[Line]) -> Vec<Lanes> {
        let product = |&[start, end]: &[usize; 2]| -> Lanes {
            let strand = (&self.places[start..end], &self.values[start..end]);
            dispatch!(Level::new(), simd => dot(simd, strand, input).into())
        };
        self.starts.par_array_windows().with_min_len(64).map(product).collect()
    }

    /// Sets `output` to the sum of `s·sᵀ·input` over the strands `s`, reading each from memory once.
    pub(crate) fn multiply(&mut self, input: &[Line], output: &mut [Lanes]) {
        let Self { starts, places, values, parts } = self;
        let share = values.len().div_ceil(parts.len());
        let first = |part: usize| starts[..starts.len() - 1].partition_point(|&start| start < part * share);
        parts.par_iter_mut().enumerate().for_each(|(part, sums)| {
            sums.fill(Line::default());
            let own = &starts[first(part)..=first(part + 1)];
            dispatch!(Level::new(), simd => for &[start, end] in own.array_windows() {
                let strand = (&places[start..end], &values[start..end]);
                spread(simd, strand, dot(simd, strand, input), sums);
            });
        });
        output.par_iter_mut().enumerate().with_min_len(2048).for_each(|(place, lanes)| {
            *lanes = parts.iter().map(|part| part[place].0).fold([0.0; BLOCK], add);
        });
    }
}

fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0];
    lengths.enumerate().for_each(|(index, length)| starts.push(starts[index] + length));
    starts
}

pub(crate) fn add(left: Lanes, right: Lanes) -> Lanes {
    std::array::from_fn(|lane| left[lane] + right[lane])
}

#[inline(always)]
fn dot<S: Simd>(simd: S, (places, values): Strand, lines: &[Line]) -> f64x8<S> {
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    let ((places, last_places), (values, last_values)) = (places.as_chunks::<4>(), values.as_chunks::<4>());
    for (places, values) in places.iter().zip(values) {
        for index in 0..4 {
            let line = f64x8::load_array_ref(simd, &lines[places[index] as usize].0);
            sums[index] = line.mul_add(values[index], sums[index]);
        }
    }
    for (&place, &value) in last_places.iter().zip(last_values) {
        sums[0] = f64x8::load_array_ref(simd, &lines[place as usize].0).mul_add(value, sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Adds the strand, times each factor, to `lines`.
#[inline(always)]
fn spread<S: Simd>(simd: S, (places, values): Strand, factors: f64x8<S>, lines: &mut [Line]) {
    for (&place, &value) in places.iter().zip(values) {
        let line = &mut lines[place as usize].0;
        factors.mul_add(value, f64x8::load_array_ref(simd, line)).store_array(line);
    }
}
