//! PageRank, and centralities by hops.

use rayon::prelude::*;

use crate::Graph;

const DAMPING: f64 = 0.85;
/// Parallel sums have this many parts on any number of threads, so that results repeat.
pub(crate) const PARTS: usize = 16;
/// Counts of paths can double at every hop, and stop here to stay finite.
pub(crate) const MOST_PATHS: f64 = 1e300;
const UNSEEN: u32 = u32::MAX;

impl Graph {
    /// Weighted PageRank with damping 0.85, summing to 1: `p(v) = 0.15/n + 0.85·Σ p(u)·w(u,v)/W(u)`, where
    /// `W(u)` is the weight that leaves `u`. A node with none spreads its rank evenly over all nodes. The
    /// iteration runs until the ranks change by less than 10⁻¹¹ in all.
    pub fn pagerank(&self) -> Vec<f64> {
        let nodes = self.nodes();
        let leaving = self.out_degrees();
        let mut starts = vec![0; nodes + 1];
        self.for_each_arc(|_, to, _| starts[to + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let (mut sources, mut shares) = (vec![0_u32; starts[nodes]], vec![0.0; starts[nodes]]);
        let mut free = starts.clone();
        self.for_each_arc(|from, to, weight| {
            sources[free[to]] = from as u32;
            shares[free[to]] = if weight > 0.0 { weight / leaving[from] } else { 0.0 };
            free[to] += 1;
        });
        let mut ranks = vec![1.0 / nodes as f64; nodes];
        let mut next = ranks.clone();
        // The error shrinks by the damping at each step, so this many always suffice.
        for _ in 0..200 {
            let dangling: f64 = (0..nodes).filter(|&node| leaving[node] == 0.0).map(|node| ranks[node]).sum();
            let base = (1.0 - DAMPING + DAMPING * dangling) / nodes as f64;
            next.par_iter_mut().enumerate().with_min_len(1024).for_each(|(node, rank)| {
                let arcs = starts[node]..starts[node + 1];
                let arcs = sources[arcs.clone()].iter().zip(&shares[arcs]);
                *rank = base + DAMPING * arcs.map(|(&from, share)| ranks[from as usize] * share).sum::<f64>();
            });
            std::mem::swap(&mut ranks, &mut next);
            if change(&ranks, &next) < 1e-11 {
                break;
            }
        }
        ranks
    }

    /// Closeness by hops, ignoring weights: `(r/(n−1))·(r/Σ d(u,v))` over the `r` other nodes that can reach
    /// `v`, and 0 if none can.
    pub fn closeness(&self) -> Vec<f64> {
        let (nodes, sources) = (self.nodes(), self.neighbours(|from, to| (to, from)));
        let closeness = |search: &mut Search, node| {
            search.run(&sources, node);
            let others = (search.order.len() - 1) as f64;
            let hops: f64 = search.order.iter().map(|&other| f64::from(search.hops[other])).sum();
            if others > 0.0 { others / (nodes - 1) as f64 * others / hops } else { 0.0 }
        };
        (0..nodes).into_par_iter().map_init(|| Search::new(nodes), closeness).collect()
    }

    /// Betweenness by hops, ignoring weights: the share of the shortest paths from `s` to `t` that pass through
    /// the node, averaged over the `(n−1)(n−2)` ordered pairs of other nodes. It is 0 with fewer than three nodes.
    pub fn betweenness(&self) -> Vec<f64> {
        let (nodes, targets) = (self.nodes(), self.neighbours(|from, to| (from, to)));
        let pairs = (nodes.saturating_sub(1) * nodes.saturating_sub(2)).max(1) as f64;
        sum_in_parts(nodes, |part, sums| {
            let (mut search, mut onward) = (Search::new(nodes), vec![0.0; nodes]);
            for source in (part..nodes).step_by(PARTS) {
                search.run(&targets, source);
                for &node in search.order[1..].iter().rev() {
                    let further = targets[node].iter().map(|&next| next as usize);
                    let further = further.filter(|&next| search.hops[next] == search.hops[node] + 1);
                    let through = search.paths[node] * further.map(|next| onward[next]).sum::<f64>();
                    onward[node] = (1.0 + through) / search.paths[node];
                    sums[node] += through / pairs;
                }
            }
        })
    }

    /// Eigenvector centrality, ignoring weights: a node is central if central nodes point to it.
    ///
    /// From equal values, `x ← (I + Aᵀ)x` is scaled to unit length until it changes by less than `n·10⁻⁵` in
    /// all, or for 1,000 steps. This rule is the definition, so disconnected and acyclic graphs have a result:
    /// it gathers in the best connected component, or at the ends of the longest chains. With no edge between two
    /// nodes, every value is 0.
    pub fn eigenvector(&self) -> Vec<f64> {
        let (nodes, sources) = (self.nodes(), self.neighbours(|from, to| (to, from)));
        if self.edges().iter().all(|edge| edge.from == edge.to) {
            return vec![0.0; nodes];
        }
        let mut values = vec![1.0 / nodes as f64; nodes];
        for _ in 0..1000 {
            let gathered = |node: usize| sources[node].iter().map(|&from| values[from as usize]).sum::<f64>();
            let mut next: Vec<f64> = (0..nodes).map(|node| values[node] + gathered(node)).collect();
            let length = next.iter().map(|value| value * value).sum::<f64>().sqrt();
            next.iter_mut().for_each(|value| *value /= length);
            let moved = change(&values, &next);
            values = next;
            if moved < nodes as f64 * 1e-5 {
                break;
            }
        }
        values
    }

    /// Each node's distinct neighbours. `orient` turns an arc into the node and its neighbour.
    fn neighbours(&self, orient: impl Fn(usize, usize) -> (usize, usize)) -> Vec<Vec<u32>> {
        let mut lists = vec![Vec::new(); self.nodes()];
        self.for_each_arc(|from, to, _| {
            let (node, neighbour) = orient(from, to);
            lists[node].push(neighbour as u32);
        });
        for list in &mut lists {
            list.sort_unstable();
            list.dedup();
        }
        lists
    }
}

fn change(before: &[f64], after: &[f64]) -> f64 {
    before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum()
}

/// Adds up the vectors that `fill` writes for each of the [`PARTS`].
pub(crate) fn sum_in_parts(length: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Vec<f64> {
    let mut parts = vec![vec![0.0; length]; PARTS];
    parts.par_iter_mut().enumerate().for_each(|(part, sums)| fill(part, sums));
    (0..length).map(|index| parts.iter().map(|part| part[index]).sum()).collect()
}

/// A breadth-first search that counts shortest paths, and can be run again at the cost of what it reaches.
struct Search {
    order: Vec<usize>,
    hops: Vec<u32>,
    paths: Vec<f64>,
}

impl Search {
    fn new(nodes: usize) -> Self {
        Self { order: Vec::new(), hops: vec![UNSEEN; nodes], paths: vec![0.0; nodes] }
    }

    fn run(&mut self, neighbours: &[Vec<u32>], source: usize) {
        self.order.drain(..).for_each(|node| self.hops[node] = UNSEEN);
        self.order.push(source);
        (self.hops[source], self.paths[source]) = (0, 1.0);
        let mut done = 0;
        while let Some(&node) = self.order.get(done) {
            let (hops, paths) = (self.hops[node] + 1, self.paths[node]);
            for next in neighbours[node].iter().map(|&next| next as usize) {
                if self.hops[next] == UNSEEN {
                    (self.hops[next], self.paths[next]) = (hops, paths);
                    self.order.push(next);
                } else if self.hops[next] == hops {
                    self.paths[next] = (self.paths[next] + paths).min(MOST_PATHS);
                }
            }
            done += 1;
        }
    }
}
