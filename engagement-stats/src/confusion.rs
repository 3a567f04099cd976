//! Which classes are taken for which.

use std::collections::BTreeMap;

use serde::Serialize;

/// How often each class was predicted as each class.
///
/// ```
/// let table = engagement_stats::Confusion::new(&[0, 0, 1, 1], &[0, 1, 1, 1]);
/// assert_eq!((table.count(0, 1), table.accuracy(), table.recall(0)), (1, Some(0.75), Some(0.5)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// By the actual class, then the predicted one.
    counts: BTreeMap<usize, BTreeMap<usize, usize>>,
}

impl Confusion {
    /// Counts the pairs. If the lengths differ the table is empty, and all its rates are `None`.
    pub fn new(actual: &[usize], predicted: &[usize]) -> Self {
        let mut counts = BTreeMap::<_, BTreeMap<_, _>>::new();
        if actual.len() == predicted.len() {
            for (&actual, &predicted) in actual.iter().zip(predicted) {
                *counts.entry(actual).or_default().entry(predicted).or_default() += 1;
            }
        }
        Self { counts }
    }

    /// The number of rows of the class `actual` that were predicted as `predicted`.
    pub fn count(&self, actual: usize, predicted: usize) -> usize {
        self.counts.get(&actual).and_then(|row| row.get(&predicted)).copied().unwrap_or(0)
    }

    /// The share of all the rows that was predicted rightly, if there are any.
    pub fn accuracy(&self) -> Option<f64> {
        let right = self.counts.keys().map(|&class| self.count(class, class)).sum();
        share(right, self.counts.values().flat_map(BTreeMap::values).sum())
    }

    /// The share of the predictions of `class` that was right, if there are any.
    pub fn precision(&self, class: usize) -> Option<f64> {
        share(self.count(class, class), self.counts.values().filter_map(|row| row.get(&class)).sum())
    }

    /// The share of the rows of `class` that was found, if there are any.
    pub fn recall(&self, class: usize) -> Option<f64> {
        share(self.count(class, class), self.counts.get(&class)?.values().sum())
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
