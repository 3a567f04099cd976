//! What the charts of graphs share: nodes, edges and the key to their groups.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    canvas::{Canvas, Point},
    legend::{Key, legend},
};
use crate::{format::count, text::tip};

const MOST_KEYS: usize = 24;

/// A link, as the indices of the nodes it runs from and to, and its weight.
///
/// Repeated links add up. One that names no node, joins a node to itself, or has a weight that is missing or
/// negative is left out.
pub type Edge = (usize, usize, f64);

/// A node of a [`Network`](crate::Network) or of [`Bundles`](crate::Bundles).
#[derive(Clone, Debug)]
#[must_use]
pub struct Node {
    pub(super) label: String,
    pub(super) group: usize,
    pub(super) place: Point,
    pub(super) size: f64,
}

impl Node {
    /// A node in the group with this index, of size 1, in the centre.
    pub fn new(label: impl Into<String>, group: usize) -> Self {
        Self { label: label.into(), group, place: (0.5, 0.5), size: 1.0 }
    }

    /// Places it in a network's unit square, with y upwards. With a missing coordinate it is left out.
    pub fn at(mut self, x: f64, y: f64) -> Self {
        self.place = (x, y);
        self
    }

    /// Sets its size in a network, in any unit. A larger size has a larger mark, and a missing one a faint
    /// dot.
    pub fn size(mut self, size: f64) -> Self {
        self.size = size;
        self
    }
}

/// Gives a builder with a `groups` field its `groups` method.
macro_rules! groups_method {
    () => {
        /// Names the groups, by index, for the legend. The first twelve have a colour each; later ones share
        /// them.
        pub fn groups(mut self, names: Vec<String>) -> Self {
            self.groups = names;
            self
        }
    };
}
pub(super) use groups_method;

/// The usable edges between nodes that are `shown`, each pair once, strongest first.
pub(super) fn strongest(edges: &[Edge], directed: bool, shown: impl Fn(usize) -> bool) -> Vec<Edge> {
    let mut sums = BTreeMap::new();
    for &(from, to, weight) in edges {
        if from != to && shown(from) && shown(to) && (0.0..=f64::MAX).contains(&weight) {
            let sum = sums.entry(if directed || from < to { (from, to) } else { (to, from) }).or_insert(0.0);
            *sum = (*sum + weight).min(f64::MAX);
        }
    }
    let mut edges: Vec<_> = sums.into_iter().map(|((from, to), weight)| (from, to, weight)).collect();
    // Ties are scattered, so that a cut does not fall on the last nodes alone.
    let scatter = |edge: &Edge| ((edge.0 + edge.1) as u32).wrapping_mul(0x9e37_79b9);
    edges.sort_by(|a, b| b.2.total_cmp(&a.2).then_with(|| scatter(a).cmp(&scatter(b))));
    edges
}

/// The square root of `value` as a share of `most`, from 0 to 1.
pub(super) fn strength(value: f64, most: f64) -> f64 {
    if most > 0.0 { (value / most).clamp(0.0, 1.0).sqrt() } else { 0.0 }
}

/// Draws the key to the named groups among those `used`. A single group needs none.
pub(super) fn group_legend<'a>(
    canvas: &mut Canvas,
    names: &'a [String],
    used: impl Iterator<Item = usize>,
    key: impl Fn(usize, &'a str) -> Key<'a>,
) {
    let used: BTreeSet<_> = used.filter(|&group| group < names.len()).collect();
    if used.len() < 2 {
        return;
    }
    legend(canvas, used.iter().take(MOST_KEYS).map(|&group| key(group, &names[group])));
    if used.len() > MOST_KEYS {
        canvas.caption(&format!("The key shows {MOST_KEYS} of {} groups.", count(used.len())));
    }
}

/// What hovering over something in a group says.
pub(super) fn hover(label: &str, group: usize, names: &[String]) -> String {
    match names.get(group).filter(|name| !name.is_empty()) {
        Some(name) => format!("{} ({})", tip(label), tip(name)),
        None => tip(label),
    }
}
