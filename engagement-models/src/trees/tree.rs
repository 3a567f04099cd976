//! A grown tree, and its saved form.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

/// Rows are predicted this many at a time, so that they stay in the cache while the trees pass by.
pub(super) const BLOCK: usize = 256;

/// A binary tree with leaves of type `L`. Each node is followed by its left subtree, and then by its right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Saved<L>", try_from = "Saved<L>", bound(serialize = "L: Clone + Serialize"))]
pub(super) struct Tree<L> {
    nodes: Vec<Node<L>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node<L> {
    Leaf(L),
    /// Values over the threshold go to the node `right`, and others to the next node.
    Split {
        column: u16,
        right: u32,
        threshold: f64,
    },
}

impl<L> Node<L> {
    /// A split that [`Tree::link`] has yet to give its right child. The encoder keeps `column` within 16 bits.
    pub(super) fn split(column: usize, threshold: f64) -> Self {
        Self::Split { column: column as u16, right: 0, threshold }
    }
}

impl<L> Tree<L> {
    /// Joins up the nodes of a whole tree. The node after a leaf is the right child of the last split that lacks one.
    pub(super) fn link(mut nodes: Vec<Node<L>>) -> Self {
        let mut lacking = Vec::new();
        for (node, next) in nodes.iter_mut().zip(1..) {
            match node {
                Node::Split { right, .. } => lacking.push(right),
                Node::Leaf(_) => lacking.pop().into_iter().for_each(|right| *right = next),
            }
        }
        nodes.shrink_to_fit();
        Self { nodes }
    }

    /// The leaf of a row whose value in each column is given by `value`.
    pub(super) fn predict(&self, value: impl Fn(usize) -> f64) -> &L {
        self.descend(0, value, |_, _, _| {})
    }

    /// Follows a row down from the node `from`. At each split, `visit` is given the column, the threshold, and the
    /// child that was not taken.
    #[inline]
    pub(super) fn descend(
        &self,
        from: usize,
        value: impl Fn(usize) -> f64,
        mut visit: impl FnMut(usize, f64, usize),
    ) -> &L {
        let mut at = from;
        loop {
            match self.nodes[at] {
                Node::Leaf(ref leaf) => return leaf,
                Node::Split { column, right, threshold } => {
                    let (column, left, right) = (usize::from(column), at + 1, right as usize);
                    at = select_unpredictable(value(column) > threshold, right, left);
                    visit(column, threshold, left + right - at);
                }
            }
        }
    }

    /// Whether it asks only for columns that a matrix of this width has, and all its leaves are sound.
    pub(super) fn fits(&self, width: usize, is_sound: impl Fn(&L) -> bool) -> bool {
        self.nodes.iter().all(|node| match *node {
            Node::Leaf(ref leaf) => is_sound(leaf),
            Node::Split { column, .. } => usize::from(column) < width,
        })
    }

    /// The same splits with other leaves.
    pub(super) fn map<M>(self, change: impl Fn(L) -> M) -> Tree<M> {
        let node = |node| match node {
            Node::Leaf(leaf) => Node::Leaf(change(leaf)),
            Node::Split { column, right, threshold } => Node::Split { column, right, threshold },
        };
        Tree { nodes: self.nodes.into_iter().map(node).collect() }
    }
}

/// Flat lists, in the order of the nodes. That order implies the links, so they take no room and cannot form a loop.
#[derive(Serialize, Deserialize)]
struct Saved<L> {
    /// For each node, its column counted from 1, or 0 for a leaf.
    columns: Vec<u16>,
    thresholds: Vec<f64>,
    leaves: Vec<L>,
}

impl<L> From<Tree<L>> for Saved<L> {
    fn from(tree: Tree<L>) -> Self {
        let (mut columns, mut thresholds, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        for node in tree.nodes {
            match node {
                Node::Leaf(leaf) => {
                    columns.push(0);
                    leaves.push(leaf);
                }
                Node::Split { column, threshold, .. } => {
                    columns.push(column + 1);
                    thresholds.push(threshold);
                }
            }
        }
        Self { columns, thresholds, leaves }
    }
}

impl<L> TryFrom<Saved<L>> for Tree<L> {
    type Error = &'static str;

    fn try_from(saved: Saved<L>) -> Result<Self, Self::Error> {
        const DAMAGED: &str = "a tree's nodes do not fit together";
        let (mut thresholds, mut leaves) = (saved.thresholds.into_iter(), saved.leaves.into_iter());
        let mut vacancies = 1_usize;
        let node = |&column: &u16| {
            vacancies = vacancies.checked_sub(1)?;
            if column == 0 {
                return leaves.next().map(Node::Leaf);
            }
            vacancies += 2;
            Some(Node::split(usize::from(column - 1), thresholds.next()?))
        };
        let nodes = saved.columns.iter().map(node).collect::<Option<_>>().ok_or(DAMAGED)?;
        if vacancies + thresholds.len() + leaves.len() == 0 { Ok(Self::link(nodes)) } else { Err(DAMAGED) }
    }
}
