//! The minimum spanning tree of correlations of low rank, by Borůvka's method.
//!
//! One pass over all pairs gives each node a short list of its nearest. Components then merge along those lists for as
//! long as the lists prove that no other edge is shorter, and only the nodes in doubt are compared again.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use faer::Mat;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::{Edge, Graph, Lanes, Progress, Result};

/// The length of a node's list.
const NEAREST: usize = 12;
/// The comparisons of `HEIGHT` nodes with `WIDTH` others stay in registers.
const HEIGHT: usize = 4;
const WIDTH: usize = 16;
/// The nodes of one task, which share each panel while it is in the cache.
const TASK: usize = 64;

/// A number for each of [`WIDTH`] nodes.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Strip([Lanes; 2]);

impl Strip {
    fn new(panel: usize, value: impl Fn(usize) -> f64) -> Self {
        Self([0, 8].map(|half| std::array::from_fn(|lane| value(panel * WIDTH + half + lane))))
    }
}

pub(crate) fn distance(correlation: f64) -> f64 {
    ((1.0 - correlation) / 2.0).clamp(0.0, 1.0).sqrt()
}

/// Correlations off the diagonal, as sums of products.
#[derive(Clone, Debug)]
pub(crate) struct Factors {
    /// A column for each node.
    pub(crate) loadings: Mat<f64>,
    /// The products of this many factors are added, and the rest subtracted.
    pub(crate) added: usize,
}

/// A possible edge. The greater is the better: more correlated, then between lower nodes.
#[derive(Clone, Copy, PartialEq)]
struct Pair {
    correlation: f64,
    from: usize,
    to: usize,
}

impl Eq for Pair {}

impl Ord for Pair {
    fn cmp(&self, other: &Self) -> Ordering {
        let ends = |pair: &Self| Reverse((pair.from.min(pair.to), pair.from.max(pair.to)));
        self.correlation.total_cmp(&other.correlation).then_with(|| ends(self).cmp(&ends(other)))
    }
}

impl PartialOrd for Pair {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A node's nearest in other components, best first.
#[derive(Clone)]
struct Nearest {
    others: Vec<(f64, usize)>,
    /// No node that is not listed is more correlated than this.
    ceiling: f64,
}

impl Nearest {
    /// Others must be offered in rising order, so that the lower wins a tie.
    fn offer(&mut self, correlation: f64, other: usize) {
        if correlation > self.ceiling {
            self.others.truncate(NEAREST - 1);
            let place = self.others.iter().filter(|listed| listed.0 >= correlation).count();
            self.others.insert(place, (correlation, other));
            self.ceiling = self.others.get(NEAREST - 1).map_or(f64::NEG_INFINITY, |last| last.0);
        }
    }
}

impl Factors {
    fn signed(&self, factor: usize, node: usize) -> f64 {
        self.loadings[(factor, node)] * if factor < self.added { 1.0 } else { -1.0 }
    }

    pub(crate) fn correlation(&self, first: usize, second: usize) -> f64 {
        let own = self.loadings.col_as_slice(first).iter().enumerate();
        own.fold(0.0, |sum, (factor, loading)| sum + loading * self.signed(factor, second))
    }

    pub(crate) fn spanning_tree(&self, progress: Progress) -> Result<Graph> {
        let (rank, nodes) = self.loadings.shape();
        // A last panel that is not full is padded with NaN, which is never greater than a ceiling.
        let padded = |factor, node| if node < nodes { self.signed(factor, node) } else { f64::NAN };
        let strips = |panel| (0..rank).map(move |factor| Strip::new(panel, |node| padded(factor, node)));
        let panels: Vec<Strip> = (0..nodes.div_ceil(WIDTH)).flat_map(strips).collect();
        let mut lists = vec![Nearest { others: Vec::new(), ceiling: f64::INFINITY }; nodes];
        let (mut sets, mut tree) = (UnionFind::new(nodes), Vec::new());
        while tree.len() + 1 < nodes {
            let labels: Vec<usize> = (0..nodes).map(|node| sets.find_mut(node)).collect();
            let mut best: Vec<Option<Pair>> = vec![None; nodes];
            for (from, (list, &label)) in lists.iter_mut().zip(&labels).enumerate() {
                list.others.retain(|&(_, to)| labels[to] != label);
                best[label] = best[label].max(list.others.first().map(|&(correlation, to)| Pair {
                    correlation,
                    from,
                    to,
                }));
            }
            let may_do_better = |&node: &usize| {
                lists[node].others.is_empty()
                    && best[labels[node]].is_none_or(|pair| lists[node].ceiling >= pair.correlation)
            };
            let mut doubtful: Vec<usize> = (0..nodes).filter(may_do_better).collect();
            let mut doubts = vec![0; nodes];
            doubtful.iter().for_each(|&node| doubts[labels[node]] += 1);
            let before = tree.len();
            let proven = best.iter().zip(&doubts).filter_map(|(pair, &doubts)| pair.filter(|_| doubts == 0));
            tree.extend(proven.filter(|pair| sets.union(pair.from, pair.to)));
            if tree.len() == before {
                // The costliest component can wait for the others to reach it.
                let costliest = (0..nodes).max_by_key(|&label| doubts[label]);
                doubtful.retain(|&node| Some(labels[node]) != costliest);
                let marks: Vec<Strip> = (0..nodes.div_ceil(WIDTH))
                    .map(|panel| Strip::new(panel, |node| labels[node.min(nodes - 1)] as f64))
                    .collect();
                let found = doubtful.par_chunks(TASK).map(|task| {
                    progress.report("building the tree", before as u64, nodes as u64 - 1)?;
                    Ok(dispatch!(Level::new(), simd => self.nearest(simd, task, &labels, &panels, &marks)))
                });
                for (&node, list) in
                    doubtful.iter().zip(found.collect::<Result<Vec<_>>>()?.into_iter().flatten())
                {
                    lists[node] = list;
                }
            }
        }
        Graph::new(nodes, in_prim_order(nodes, &tree))
    }

    /// Compares some nodes with all those of other components. `marks` holds the `labels`, panel by panel.
    #[inline(always)]
    fn nearest<S: Simd>(
        &self,
        simd: S,
        task: &[usize],
        labels: &[usize],
        panels: &[Strip],
        marks: &[Strip],
    ) -> Vec<Nearest> {
        let rank = self.loadings.nrows();
        let loadings = |group: &[usize], factor| {
            std::array::from_fn(|at| self.loadings[(factor, group[at % group.len()])])
        };
        let own: Vec<[f64; HEIGHT]> = task
            .chunks(HEIGHT)
            .flat_map(|group| (0..rank).map(move |factor| loadings(group, factor)))
            .collect();
        let empty = |_| Nearest { others: Vec::with_capacity(NEAREST), ceiling: f64::NEG_INFINITY };
        let mut lists: Vec<Nearest> = task.iter().map(empty).collect();
        for (index, (panel, marks)) in panels.chunks(rank).zip(marks).enumerate() {
            for ((own, group), lists) in
                own.chunks(rank).zip(task.chunks(HEIGHT)).zip(lists.chunks_mut(HEIGHT))
            {
                for ((sums, &node), list) in products(simd, own, panel).iter().zip(group).zip(lists) {
                    for (half, (sums, marks)) in sums.iter().zip(&marks.0).enumerate() {
                        let inside = f64x8::load_array_ref(simd, marks).simd_eq(labels[node] as f64);
                        let mut nearer = sums.simd_gt(list.ceiling).to_bitmask() & !inside.to_bitmask();
                        while nearer != 0 {
                            let lane = nearer.trailing_zeros() as usize;
                            list.offer(sums[lane], index * WIDTH + half * 8 + lane);
                            nearer &= nearer - 1;
                        }
                    }
                }
            }
        }
        lists
    }
}

/// Every sum runs over the factors in order, so a pair has the same bits from either end.
#[inline(always)]
fn products<S: Simd>(simd: S, own: &[[f64; HEIGHT]], panel: &[Strip]) -> [[f64x8<S>; 2]; HEIGHT] {
    let mut sums = [[f64x8::splat(simd, 0.0); 2]; HEIGHT];
    for (own, Strip([left, right])) in own.iter().zip(panel) {
        let (left, right) = (f64x8::load_array_ref(simd, left), f64x8::load_array_ref(simd, right));
        for (sums, &loading) in sums.iter_mut().zip(own) {
            *sums = [left.mul_add(loading, sums[0]), right.mul_add(loading, sums[1])];
        }
    }
    sums
}

fn in_prim_order(nodes: usize, tree: &[Pair]) -> Vec<Edge> {
    let mut leaving = vec![Vec::new(); nodes];
    for &pair in tree {
        leaving[pair.from].push(pair);
        leaving[pair.to].push(Pair { from: pair.to, to: pair.from, ..pair });
    }
    let mut frontier: BinaryHeap<Pair> = leaving[0].iter().copied().collect();
    let mut edges = Vec::with_capacity(tree.len());
    while let Some(Pair { correlation, from, to }) = frontier.pop() {
        edges.push(Edge { from, to, weight: distance(correlation) });
        frontier.extend(leaving[to].iter().filter(|pair| pair.to != from));
    }
    edges
}
