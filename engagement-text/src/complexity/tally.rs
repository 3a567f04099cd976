//! Running means, and entropy.

use std::iter::Sum;
use std::ops::AddAssign;

/// A mean that can be gathered in parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    pub sum: f64,
    pub count: f64,
}

impl Mean {
    /// The mean of `count` things that add up to `sum`.
    pub(super) fn new(sum: usize, count: usize) -> Self {
        Self { sum: sum as f64, count: count as f64 }
    }

    pub(super) fn add(&mut self, value: f64) {
        *self += Self { sum: value, count: 1.0 };
    }

    pub(super) fn extend(&mut self, values: impl IntoIterator<Item = f64>) {
        values.into_iter().for_each(|value| self.add(value));
    }

    pub(super) fn get(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

impl AddAssign for Mean {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }
}

impl Sum for Mean {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total += part);
        total
    }
}

/// The mean of some values, if there are any.
pub(super) fn mean_of(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut mean = Mean::default();
    mean.extend(values);
    mean.get()
}

/// −Σ p ln p over the distinct items, if there are any.
pub(super) fn entropy<T: Ord>(items: impl Iterator<Item = T>) -> Option<f64> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    let shares = items.chunk_by(T::eq).map(|same| same.len() as f64 / items.len() as f64);
    (!items.is_empty()).then(|| shares.map(|share| share * share.recip().ln()).sum())
}
