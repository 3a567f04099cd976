//! Averaging neighbours, for data with more values than there are pixels.

use std::ops::Range;

/// Cuts `0..count` into at most `most` runs of one length; only the last can be shorter.
pub(crate) fn bands(count: usize, most: usize) -> Vec<Range<usize>> {
    let size = count.div_ceil(most).max(1);
    (0..count).step_by(size).map(|start| start..count.min(start + size)).collect()
}

/// The mean of the values that are not missing, or `NaN` if there are none.
pub(crate) fn mean<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let known = values.into_iter().filter(|value| value.is_finite());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
