//! Averaging and sampling, for data with more values than there are pixels.

use std::ops::Range;

/// Cuts `0..count` into at most `most` runs of one length; only the last can be shorter.
pub(crate) fn bands(count: usize, most: usize) -> Vec<Range<usize>> {
    let size = count.div_ceil(most).max(1);
    (0..count).step_by(size).map(|start| start..count.min(start + size)).collect()
}

/// At most `most` evenly spaced indices below `count`, with the first and the last among them.
pub(crate) fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let kept = count.min(most);
    (0..kept).map(move |place| place * (count - 1) / (kept - 1).max(1))
}

/// The mean of the values that are not missing, or `NaN` if there are none.
pub(crate) fn mean<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    let known = values.into_iter().filter(|value| value.is_finite());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
