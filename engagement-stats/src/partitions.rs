//! How alike two groupings of the same things are.

use std::collections::BTreeMap;

/// The adjusted Rand index of two lists of group numbers: 1 if they group alike, whatever the numbers, and about 0 if
/// they agree only by chance. Returns `None` if the lengths differ.
///
/// ```
/// assert_eq!(engagement_stats::adjusted_rand(&[0, 0, 1, 1], &[7, 7, 2, 2]), Some(1.0));
/// ```
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> Option<f64> {
    if first.len() != second.len() {
        return None;
    }
    let (both, all) = (pairs_together(first.iter().zip(second)), pairs_together(first.iter().map(|_| ())));
    let (first, second) = (pairs_together(first.iter()), pairs_together(second.iter()));
    if both == first && both == second {
        return Some(1.0);
    }
    let by_chance = first * second / all;
    Some((both - by_chance) / ((first + second) / 2.0 - by_chance))
}

fn pairs_together(groups: impl Iterator<Item = impl Ord>) -> f64 {
    let mut sizes = BTreeMap::new();
    groups.for_each(|group| *sizes.entry(group).or_insert(0.0) += 1.0);
    sizes.values().map(|size| size * (size - 1.0) / 2.0).sum()
}
