//! Communities by removing, again and again, the edge on most shortest paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::Serialize;

use crate::centrality::{MOST_PATHS, PARTS, sum_in_parts};
use crate::error::ensure;
use crate::graph::{Link, components, members, walk_tree};
use crate::{Edge, Graph, Progress, Result};

/// Paths whose lengths differ by less than this share are equally short.
const SAME_LENGTH: f64 = 1e-10;

/// A removal that cut a community in two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Split {
    /// The last edge between the two halves.
    pub edge: Edge,
    /// Its betweenness then, which is the product of the halves' sizes.
    pub betweenness: f64,
}

/// The nested partitions that [`Graph::girvan_newman`] finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Dendrogram {
    /// The number of components before any split.
    roots: usize,
    splits: Vec<Split>,
    /// The partition after the last split.
    finest: Vec<usize>,
}

impl Dendrogram {
    /// The splits, in order. Each adds one community.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// Each node's community when there are `k`, numbered by their lowest nodes. There are never fewer than the
    /// graph's components, nor more than were found.
    pub fn cut(&self, k: usize) -> Vec<usize> {
        let undone = self.splits.iter().skip(k.saturating_sub(self.roots));
        let joined = undone.map(|split| (self.finest[split.edge.from], self.finest[split.edge.to]));
        let merged = components(self.roots + self.splits.len(), joined);
        self.finest.iter().map(|&community| merged[community]).collect()
    }
}

impl Graph {
    /// For each edge, the number of pairs of nodes whose shortest path uses it. A pair with several shortest paths is
    /// shared among them. Weights are lengths, and directions are ignored.
    ///
    /// # Errors
    /// If an edge has length 0 in a component that is not a tree.
    pub fn edge_betweenness(&self) -> Result<Vec<f64>> {
        let mut remaining = Remaining::new(self);
        let mut scores = vec![0.0; self.edges().len()];
        for group in members(&self.components()) {
            let nodes = remaining.reach(group[0]);
            remaining.betweenness(&nodes)?.into_iter().for_each(|(edge, score)| scores[edge] = score);
        }
        Ok(scores)
    }

    /// Girvan and Newman's whole dendrogram, down to single nodes.
    ///
    /// The edge of greatest [betweenness](Self::edge_betweenness), to six decimals, is removed, and of equal edges the
    /// earliest. Betweenness is then found again in that component: by subtree sizes if it is a tree, in linear time,
    /// and else by Brandes's method, in time that grows with its nodes times its edges.
    ///
    /// ```
    /// use engagement_graph::{Edge, Graph, Progress};
    ///
    /// // Two triangles, and the bridge that all 3 × 3 paths between them cross.
    /// let ends = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (2, 3)];
    /// let graph = Graph::new(6, ends.map(|(from, to)| Edge { from, to, weight: 1.0 }).into())?;
    /// let dendrogram = graph.girvan_newman(Progress::NONE)?;
    /// assert_eq!(dendrogram.cut(2), [0, 0, 0, 1, 1, 1]);
    /// assert_eq!(dendrogram.splits()[0].betweenness, 9.0);
    /// # Ok::<(), engagement_graph::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Graph::edge_betweenness`], or if the work is cancelled.
    pub fn girvan_newman(&self, progress: Progress) -> Result<Dendrogram> {
        self.girvan_newman_until(self.nodes(), progress)
    }

    /// [`Graph::girvan_newman`], stopped once there are `k` communities.
    ///
    /// # Errors
    /// As [`Graph::girvan_newman`].
    pub fn girvan_newman_until(&self, k: usize, progress: Progress) -> Result<Dendrogram> {
        let mut remaining = Remaining::new(self);
        let mut changed =
            members(&self.components()).iter().map(|group| remaining.reach(group[0])).collect::<Vec<_>>();
        let (roots, k) = (changed.len(), k.min(self.nodes()));
        let (mut splits, mut busiest) = (Vec::new(), BinaryHeap::new());
        while roots + splits.len() < k {
            progress.report("splitting communities", (roots + splits.len()) as u64, k as u64)?;
            for nodes in changed.drain(..) {
                let scores = remaining.betweenness(&nodes)?.into_iter();
                busiest.extend(
                    scores.map(|(edge, score)| ((score * 1e6).round().to_bits(), Reverse(edge))).max(),
                );
            }
            let Some((_, Reverse(index))) = busiest.pop() else { break };
            let edge = self.edges()[index];
            for end in [edge.from, edge.to] {
                remaining.links[end].retain(|link| link.edge != index);
            }
            changed.push(remaining.reach(edge.from));
            if !changed[0].contains(&edge.to) {
                changed.push(remaining.reach(edge.to));
                splits.push(Split { edge, betweenness: changed[0].len() as f64 * changed[1].len() as f64 });
            }
        }
        let left = remaining
            .links
            .iter()
            .enumerate()
            .flat_map(|(node, links)| links.iter().map(move |link| (node, link.node)));
        Ok(Dendrogram { roots, splits, finest: components(self.nodes(), left) })
    }
}

/// A graph from which edges are removed.
struct Remaining<'a> {
    edges: &'a [Edge],
    links: Vec<Vec<Link>>,
    /// Where each node stands in the last list of its component.
    places: Vec<usize>,
}

impl<'a> Remaining<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self { edges: graph.edges(), links: graph.links(), places: vec![0; graph.nodes()] }
    }

    /// Lists the component of `start`.
    fn reach(&mut self, start: usize) -> Vec<usize> {
        let (mut nodes, mut done) = (vec![start], 0);
        self.places[start] = 0;
        while let Some(&node) = nodes.get(done) {
            for link in &self.links[node] {
                if nodes.get(self.places[link.node]) != Some(&link.node) {
                    self.places[link.node] = nodes.len();
                    nodes.push(link.node);
                }
            }
            done += 1;
        }
        nodes
    }

    /// The edges of a component that [`Self::reach`] has listed, with their betweenness.
    fn betweenness(&self, nodes: &[usize]) -> Result<Vec<(usize, f64)>> {
        let links = || nodes.iter().flat_map(|&node| &self.links[node]);
        if links().count() == 2 * (nodes.len() - 1) {
            let branches = walk_tree(&self.links, nodes[0]).into_iter().skip(1);
            return Ok(branches
                .map(|branch| (branch.edge, branch.size as f64 * (nodes.len() - branch.size) as f64))
                .collect());
        }
        let mut edges: Vec<usize> = links().map(|link| link.edge).collect();
        edges.sort_unstable();
        edges.dedup();
        let lengths: Vec<f64> = edges.iter().map(|&edge| self.edges[edge].weight).collect();
        for (edge, &length) in edges.iter().zip(&lengths) {
            ensure!(
                length > 0.0,
                "edge {edge} has length 0, which only a tree may have; merge its two nodes"
            );
        }
        let local = |link: &Link| Link {
            node: self.places[link.node],
            edge: edges.partition_point(|&edge| edge < link.edge),
        };
        let links: Vec<Vec<Link>> =
            nodes.iter().map(|&node| self.links[node].iter().map(local).collect()).collect();
        let scores = sum_in_parts(edges.len(), |part, sums| {
            (part..nodes.len())
                .step_by(PARTS)
                .for_each(|source| add_paths_from(source, &links, &lengths, sums));
        });
        Ok(edges.into_iter().zip(scores).collect())
    }
}

/// Brandes's accumulation over Dijkstra's search. Each pair is met from both ends, so it adds halves.
fn add_paths_from(source: usize, links: &[Vec<Link>], lengths: &[f64], sums: &mut [f64]) {
    let mut distances = vec![f64::INFINITY; links.len()];
    let (mut paths, mut through) = (vec![0.0_f64; links.len()], vec![0.0; links.len()]);
    // The last edge of each shortest path, with the node that it reaches, nearest first.
    let mut steps = Vec::new();
    // Non-negative floats are in the order of their bits.
    let mut queue = BinaryHeap::from([Reverse((0, source))]);
    (distances[source], paths[source]) = (0.0, 1.0);
    while let Some(Reverse((bits, node))) = queue.pop() {
        let distance = distances[node];
        if bits != distance.to_bits() {
            continue;
        }
        for &link in &links[node] {
            let (other, length) = (distances[link.node], lengths[link.edge]);
            if distance + length < other {
                distances[link.node] = distance + length;
                queue.push(Reverse(((distance + length).to_bits(), link.node)));
            } else if node != source
                && paths[link.node] > 0.0
                && other + length <= distance * (1.0 + SAME_LENGTH)
            {
                paths[node] = (paths[node] + paths[link.node]).min(MOST_PATHS);
                steps.push((link, node));
            }
        }
    }
    for (Link { node: before, edge }, node) in steps.into_iter().rev() {
        let share = paths[before] / paths[node] * (1.0 + through[node]);
        through[before] += share;
        sums[edge] += share / 2.0;
    }
}
