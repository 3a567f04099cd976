//! Weighted graphs, as lists of edges.

use petgraph::EdgeType;
use petgraph::graph::NodeIndex;
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;
use serde::Serialize;

use crate::Result;
use crate::error::ensure;

/// The most nodes, and the most edges, of a graph.
const MOST: usize = 1 << 30;
/// The greatest weight. Sums of weights stay finite.
const HEAVIEST: f64 = 1e100;

/// A link between two nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Edge {
    /// The node where it starts.
    pub from: usize,
    /// The node where it ends.
    pub to: usize,
    /// A strength for PageRank, degrees and modularity; a length for Girvan-Newman and spanning trees.
    pub weight: f64,
}

/// A directed or undirected graph on the nodes `0..nodes`. Loops and parallel edges are allowed.
///
/// ```
/// use engagement_graph::{Edge, Graph};
///
/// let path = Graph::new(3, vec![Edge { from: 0, to: 1, weight: 1.0 }, Edge { from: 1, to: 2, weight: 1.0 }])?;
/// assert_eq!(path.betweenness(), [0.0, 1.0, 0.0]);
/// # Ok::<(), engagement_graph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Graph {
    nodes: usize,
    edges: Vec<Edge>,
    directed: bool,
}

impl Graph {
    /// An undirected graph.
    ///
    /// # Errors
    /// If an edge names a missing node, a weight is not from 0 to 10¹⁰⁰, or there are over 2³⁰ nodes or edges.
    pub fn new(nodes: usize, edges: Vec<Edge>) -> Result<Self> {
        ensure!(nodes.max(edges.len()) <= MOST, "a graph can have at most {MOST} nodes and as many edges");
        for (index, &Edge { from, to, weight }) in edges.iter().enumerate() {
            ensure!(
                from.max(to) < nodes,
                "edge {index} joins {from} and {to}, but nodes must be below {nodes}"
            );
            ensure!(
                (0.0..=HEAVIEST).contains(&weight),
                "edge {index} has weight {weight:?}; weights must be from 0 to {HEAVIEST:e}"
            );
        }
        Ok(Self { nodes, edges, directed: false })
    }

    /// A directed graph.
    ///
    /// # Errors
    /// As [`Graph::new`].
    pub fn directed(nodes: usize, edges: Vec<Edge>) -> Result<Self> {
        Ok(Self { directed: true, ..Self::new(nodes, edges)? })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.nodes
    }

    /// The edges, in the order given.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether edges run one way.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The summed weight of the edges that leave each node. An undirected edge leaves both its ends, and a loop
    /// counts once.
    pub fn out_degrees(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.nodes];
        self.for_each_arc(|from, _, weight| sums[from] += weight);
        sums
    }

    /// The summed weight of the edges that reach each node. An undirected edge reaches both its ends, and a loop
    /// counts once.
    pub fn in_degrees(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.nodes];
        self.for_each_arc(|_, to, weight| sums[to] += weight);
        sums
    }

    /// Each node's connected component, ignoring directions. They are numbered by their lowest nodes.
    pub fn components(&self) -> Vec<usize> {
        components(self.nodes, self.edges.iter().map(|edge| (edge.from, edge.to)))
    }

    /// The undirected minimum spanning forest, by Kruskal's method. Of equal edges the earlier is taken.
    pub fn spanning_tree(&self) -> Self {
        let mut edges = self.edges.clone();
        edges.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        let mut sets = UnionFind::new(self.nodes);
        edges.retain(|edge| sets.union(edge.from, edge.to));
        Self { nodes: self.nodes, edges, directed: false }
    }

    /// Newman's modularity of a partition: `Σ_c inside(c)/W − out(c)·in(c)/W²`, where `W` is the summed weight
    /// and an undirected edge counts in both directions. It is 0 if `W` is. Almost any tree has a partition of
    /// high modularity, so on a tree it is no evidence of structure.
    ///
    /// # Errors
    /// Unless there is one label for each node.
    pub fn modularity(&self, labels: &[usize]) -> Result<f64> {
        ensure!(labels.len() == self.nodes, "{} labels were given for {} nodes", labels.len(), self.nodes);
        let labels = renumber(labels.iter().copied());
        let (mut inside, mut total, mut ends) = (0.0, 0.0, vec![[0.0; 2]; self.nodes]);
        for edge in &self.edges {
            let (from, to) = (labels[edge.from], labels[edge.to]);
            total += edge.weight;
            inside += if from == to { edge.weight } else { 0.0 };
            ends[from][0] += edge.weight;
            ends[to][1] += edge.weight;
        }
        let expected = ends.iter().map(|&[leaving, reaching]| match self.directed {
            true => (leaving / total) * (reaching / total),
            false => ((leaving + reaching) / (2.0 * total)).powi(2),
        });
        Ok(if total > 0.0 { inside / total - expected.sum::<f64>() } else { 0.0 })
    }

    /// Copies a petgraph graph, keeping its indices and its kind.
    ///
    /// # Errors
    /// As [`Graph::new`].
    pub fn from_petgraph<N, E, Kind: EdgeType>(
        graph: &petgraph::Graph<N, E, Kind>,
        weight: impl Fn(&E) -> f64,
    ) -> Result<Self> {
        let edges = graph.edge_references().map(|edge| Edge {
            from: edge.source().index(),
            to: edge.target().index(),
            weight: weight(edge.weight()),
        });
        Ok(Self { directed: graph.is_directed(), ..Self::new(graph.node_count(), edges.collect())? })
    }

    /// A petgraph graph of the kind asked for, with the same indices and one edge for each edge here.
    pub fn to_petgraph<Kind: EdgeType>(&self) -> petgraph::Graph<(), f64, Kind> {
        let mut graph = petgraph::Graph::with_capacity(self.nodes, self.edges.len());
        for _ in 0..self.nodes {
            graph.add_node(());
        }
        for edge in &self.edges {
            graph.add_edge(NodeIndex::new(edge.from), NodeIndex::new(edge.to), edge.weight);
        }
        graph
    }

    /// Visits each way in which an edge can be followed. A loop has one.
    pub(crate) fn for_each_arc(&self, mut visit: impl FnMut(usize, usize, f64)) {
        for &Edge { from, to, weight } in &self.edges {
            visit(from, to, weight);
            if !self.directed && from != to {
                visit(to, from, weight);
            }
        }
    }

    /// Each node's neighbours and the edges to them, ignoring directions and loops.
    pub(crate) fn links(&self) -> Vec<Vec<Link>> {
        let mut links = vec![Vec::new(); self.nodes];
        for (edge, ends) in self.edges.iter().enumerate().filter(|(_, ends)| ends.from != ends.to) {
            links[ends.from].push(Link { node: ends.to, edge });
            links[ends.to].push(Link { node: ends.from, edge });
        }
        links
    }
}

/// A neighbour, and the edge that leads to it.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) node: usize,
    pub(crate) edge: usize,
}

/// The nodes of a tree, breadth first from `root`, each with the position of its parent in the list and the
/// size of its subtree.
pub(crate) fn walk_tree(links: &[Vec<Link>], root: usize) -> Vec<Branch> {
    let mut order = vec![Branch { node: root, edge: usize::MAX, parent: 0, size: 1 }];
    let mut parent = 0;
    while let Some(&Branch { node, edge, .. }) = order.get(parent) {
        let below = links[node].iter().filter(|link| link.edge != edge);
        order.extend(below.map(|link| Branch { node: link.node, edge: link.edge, parent, size: 1 }));
        parent += 1;
    }
    for index in (1..order.len()).rev() {
        let Branch { parent, size, .. } = order[index];
        order[parent].size += size;
    }
    order
}

/// One step of [`walk_tree`].
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    pub(crate) node: usize,
    pub(crate) edge: usize,
    pub(crate) parent: usize,
    pub(crate) size: usize,
}

pub(crate) fn components(nodes: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut sets = UnionFind::new(nodes);
    for (from, to) in pairs {
        sets.union(from, to);
    }
    renumber(sets.into_labeling())
}

/// Numbers labels from 0, in the order of their first appearance.
fn renumber(labels: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut numbers = std::collections::HashMap::new();
    let number = |label| {
        let next = numbers.len();
        *numbers.entry(label).or_insert(next)
    };
    labels.into_iter().map(number).collect()
}

/// The members of each group, given labels that count from 0.
pub(crate) fn members(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().enumerate().for_each(|(node, &label)| groups[label].push(node));
    groups
}
