//! Unit vectors of texts, and their cosines.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;

use crate::error::{Result, ensure};

/// A vector for each of some texts. Each has length 1, or 0 if the space knows nothing of its text.
///
/// ```
/// use engagement_text::Vectors;
///
/// let vectors = Vectors::dense(2, vec![3.0, 4.0, 10.0, 0.0, 0.0, 0.0])?;
/// assert_eq!((vectors.len(), vectors.cosine(0, 1), vectors.cosine(0, 2)), (3, 0.6, 0.0));
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Vectors {
    dimensions: usize,
    /// Where each vector's values begin, and where the last one's end.
    starts: Vec<usize>,
    values: Vec<f32>,
    /// For sparse vectors, the dimension of each value. Within a vector they are distinct, and in no order.
    features: Option<Vec<u32>>,
}

thread_local! {
    static SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// Lends a zero for each dimension, which `work` must put back. Such a table spares sorting sparse vectors.
pub(crate) fn with_slots<T>(dimensions: usize, work: impl FnOnce(&mut [u32]) -> T) -> T {
    // It is taken out, so that a panic loses the table instead of leaving it dirty.
    let mut slots = SLOTS.take();
    slots.resize(slots.len().max(dimensions), 0);
    let result = work(&mut slots[..dimensions]);
    SLOTS.set(slots);
    result
}

impl Vectors {
    /// Vectors from their coordinates, one vector after another. Each is scaled to length 1.
    ///
    /// # Errors
    /// If a value is not finite, or the values do not fill whole vectors.
    pub fn dense(dimensions: usize, values: Vec<f32>) -> Result<Self> {
        let count = values.len();
        ensure!(
            dimensions > 0 && count.is_multiple_of(dimensions),
            "{count} values do not make whole vectors of {dimensions} dimensions"
        );
        let starts = (0..=count).step_by(dimensions).collect();
        Self { dimensions, starts, values, features: None }.scaled()
    }

    /// Vectors from their values by dimension. Values of one dimension are added, and each vector is scaled to
    /// length 1.
    ///
    /// # Errors
    /// If a value is not finite.
    pub fn sparse<Row: IntoIterator<Item = (u32, f32)>>(rows: impl IntoIterator<Item = Row>) -> Result<Self> {
        let (mut starts, mut values, mut features) = (vec![0], Vec::new(), Vec::new());
        let mut numbers = HashMap::default();
        for row in rows {
            let mut row: Vec<_> = row.into_iter().collect();
            row.sort_by_key(|entry| entry.0);
            for same in row.chunk_by(|a, b| a.0 == b.0) {
                let next = numbers.len() as u32;
                features.push(*numbers.entry(same[0].0).or_insert(next));
                values.push(same.iter().map(|entry| entry.1).sum());
            }
            starts.push(values.len());
        }
        Self::from_parts(numbers.len(), starts, features, values)
    }

    pub(crate) fn from_parts(
        dimensions: usize,
        starts: Vec<usize>,
        features: Vec<u32>,
        values: Vec<f32>,
    ) -> Result<Self> {
        Self { dimensions, starts, values, features: Some(features) }.scaled()
    }

    fn scaled(mut self) -> Result<Self> {
        for row in 0..self.len() {
            let span = self.span(row);
            let values = &mut self.values[span];
            let length = values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
            ensure!(length.is_finite(), "vector {row} holds a value that is not a finite number");
            let scale = if length > 0.0 { length.recip() } else { 0.0 };
            values.iter_mut().for_each(|value| *value = (f64::from(*value) * scale) as f32);
        }
        Ok(self)
    }

    /// The number of vectors.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the space knew nothing of this text, so that all its cosines are 0.
    ///
    /// # Panics
    /// If there is no such vector.
    pub fn is_zero(&self, row: usize) -> bool {
        self.values[self.span(row)].iter().all(|&value| value == 0.0)
    }

    /// The coordinates of a dense vector. It is `None` for sparse vectors, and past the last.
    pub fn row(&self, row: usize) -> Option<&[f32]> {
        (self.features.is_none() && row < self.len()).then(|| &self.values[self.span(row)])
    }

    /// The cosine of two vectors, from −1 to 1. It is 0 if either is zero.
    ///
    /// # Panics
    /// If there is no such vector.
    pub fn cosine(&self, first: usize, second: usize) -> f32 {
        self.cosines(first, second..second + 1)[0]
    }

    /// The cosines of one vector with a run of them, which is faster than one by one.
    ///
    /// # Panics
    /// If there is no such vector.
    pub fn cosines(&self, row: usize, others: Range<usize>) -> Vec<f32> {
        let mut found = self.products(self.span(row), others);
        found.iter_mut().for_each(|cosine| *cosine = cosine.clamp(-1.0, 1.0));
        found
    }

    /// The cosine of each of a run of vectors with the sum of them all.
    pub(crate) fn cosines_with_sum(&self, rows: Range<usize>) -> Vec<f32> {
        let mut found = self.products(self.starts[rows.start]..self.starts[rows.end], rows);
        // The products with the sum add up to the square of its length.
        let length = found.iter().map(|&product| f64::from(product)).sum::<f64>().sqrt() as f32;
        found.iter_mut().for_each(|product| *product = if length > 0.0 { *product / length } else { 0.0 });
        found
    }

    /// The inner products of `rows` with the sum of the vectors whose values lie in `span`.
    fn products(&self, span: Range<usize>, rows: Range<usize>) -> Vec<f32> {
        let Some(features) = &self.features else {
            let mut sum = vec![0.0; self.dimensions];
            for vector in self.values[span].chunks(self.dimensions) {
                sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
            }
            let mut found = vec![0.0; rows.len()];
            self.dense_products(&sum, rows.start, &mut found);
            return found;
        };
        let entries = |span: Range<usize>| features[span.clone()].iter().zip(&self.values[span]);
        with_slots(self.dimensions, |sum| {
            for (&feature, value) in entries(span.clone()) {
                sum[feature as usize] = (f32::from_bits(sum[feature as usize]) + value).to_bits();
            }
            let term = |(&feature, value): (&u32, &f32)| f32::from_bits(sum[feature as usize]) * value;
            let found = rows.map(|row| entries(self.span(row)).map(term).fold(0.0, |a, b| a + b)).collect();
            features[span].iter().for_each(|&feature| sum[feature as usize] = 0);
            found
        })
    }

    fn dense_products(&self, vector: &[f32], first: usize, found: &mut [f32]) {
        let rows = self.values[first * self.dimensions..].chunks_exact(self.dimensions);
        assert!(found.len() <= rows.len(), "there are only {} vectors", self.len());
        dispatch!(Level::new(), _ => for (product, row) in found.iter_mut().zip(rows) {
            *product = dot(vector, row);
        });
    }

    /// For each of `rows` in turn, its cosines with the `window` before it in that run, oldest first.
    pub(crate) fn band(&self, rows: Range<usize>, window: usize) -> Vec<f32> {
        let mut found = vec![0.0; (0..rows.len()).map(|place| place.min(window)).sum()];
        let mut rest = &mut found[..];
        let strips =
            (0..rows.len()).map_while(|place| Some((place, rest.split_off_mut(..place.min(window))?)));
        let Some(features) = &self.features else {
            for (place, strip) in strips {
                let row = rows.start + place;
                self.dense_products(&self.values[self.span(row)], row - strip.len(), strip);
            }
            return found;
        };
        // Each value is chained to the last one of its dimension, so only shared dimensions cost anything.
        let all = self.starts[rows.start]..self.starts[rows.end];
        let mut chain = Vec::with_capacity(all.len() + 1);
        chain.push(Chained { place: u32::MAX, value: 0.0, previous: 0 });
        with_slots(self.dimensions, |latest| {
            for (place, strip) in strips {
                let (span, oldest) = (self.span(rows.start + place), place - strip.len());
                for (&feature, &value) in features[span.clone()].iter().zip(&self.values[span]) {
                    let previous = std::mem::replace(&mut latest[feature as usize], chain.len() as u32);
                    let mut other = chain[previous as usize];
                    while let Some(sum) = strip.get_mut((other.place as usize).wrapping_sub(oldest)) {
                        *sum += value * other.value;
                        other = chain[other.previous as usize];
                    }
                    chain.push(Chained { place: place as u32, value, previous });
                }
            }
            features[all].iter().for_each(|&feature| latest[feature as usize] = 0);
        });
        found
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }
}

#[derive(Clone, Copy)]
struct Chained {
    place: u32,
    value: f32,
    previous: u32,
}

/// Sixteen separate sums, which the compiler keeps in vector registers.
#[inline(always)]
fn dot(first: &[f32], second: &[f32]) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<16>(), second.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..16 {
            sums[lane] += first[lane] * second[lane];
        }
    }
    let rest = first_rest.iter().zip(second_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).fold(0.0, |a, b| a + b)
}
