//! Grows a tree for any criterion.

use std::ops::Range;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::bins::BinnedColumn;
use super::criterion::{Criterion, weight};
use super::search::{Cut, NodeRows, Search};
use super::tree::{Node, Tree};
use crate::Error;
use crate::error::require;

/// How widely a node searches, and when it becomes a leaf.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The share of the columns that a node draws, rounded down, but at least one.
    pub feature_share: f64,
    /// The fewest draws of rows that a node needs in order to be split.
    pub min_split: usize,
    pub max_depth: Option<usize>,
}

pub(super) fn is_share(share: f64) -> bool {
    share > 0.0 && share <= 1.0
}

impl Limits {
    pub(super) fn check(&self) -> Result<(), Error> {
        require(is_share(self.feature_share), "feature_share", "must be over 0 and at most 1")?;
        require(self.min_split >= 2, "min_split", "must be at least 2")?;
        require(self.max_depth != Some(0), "max_depth", "must be at least 1, or `None` for no limit")
    }
}

/// Grows one tree after another in the same memory. No tree depends on those before it.
pub(super) struct Grower<'a, C: Criterion> {
    columns: &'a [BinnedColumn],
    criterion: C,
    limits: Limits,
    search: Search<C>,
    /// The columns, with those that the current node drew at the front.
    shuffled: Vec<&'a BinnedColumn>,
    /// The tree's rows. Each node's lie together, in rising order.
    rows: Vec<u32>,
    /// The current node's samples.
    samples: Vec<C::Sample>,
    spare_rows: Vec<u32>,
}

impl<'a, C: Criterion> Grower<'a, C> {
    pub(super) fn new(columns: &'a [BinnedColumn], criterion: C, limits: Limits) -> Self {
        let (shuffled, rows, samples, spare_rows) = Default::default();
        Self {
            columns,
            criterion,
            limits,
            search: Search::new(criterion),
            shuffled,
            rows,
            samples,
            spare_rows,
        }
    }

    /// Grows a tree in which row `i` counts `draws[i]` times. At least one row must count.
    pub(super) fn grow(
        &mut self,
        draws: &[u32],
        weights: Option<&[f64]>,
        random: &mut Pcg64Mcg,
    ) -> Tree<C::Leaf> {
        self.shuffled.clear();
        self.shuffled.extend(self.columns);
        self.rows.clear();
        self.rows.extend((0..draws.len() as u32).filter(|&row| draws[row as usize] > 0));
        self.spare_rows.resize(self.rows.len(), 0);

        let mut nodes = Vec::new();
        // Not recursion, since a lopsided tree is as deep as it has rows.
        let mut waiting = vec![(0..self.rows.len(), 0)];
        while let Some((span, depth)) = waiting.pop() {
            let total = self.gather(span.clone(), draws, weights);
            let may_split = self.may_split(&self.rows[span.clone()], draws, depth);
            match may_split.then(|| self.choose(span.clone(), &total, random)).flatten() {
                Some(cut) => {
                    nodes.push(Node::split(cut.column.index, cut.column.threshold(cut.below, cut.above)));
                    let middle = self.partition(span.clone(), &cut);
                    waiting.extend([(middle..span.end, depth + 1), (span.start..middle, depth + 1)]);
                }
                None => nodes.push(Node::Leaf(self.criterion.leaf(&total))),
            }
        }
        Tree::link(nodes)
    }

    /// Lays a node's samples side by side for the search, and returns their tally.
    fn gather(&mut self, span: Range<usize>, draws: &[u32], weights: Option<&[f64]>) -> C::Tally {
        let sample = |&row: &u32| {
            let row = row as usize;
            self.criterion.sample(row, f64::from(draws[row]) * weight(weights, row))
        };
        self.samples.clear();
        self.samples.extend(self.rows[span].iter().map(sample));
        let mut total = C::Tally::default();
        self.samples.iter().for_each(|&sample| C::add(&mut total, sample));
        total
    }

    fn may_split(&self, rows: &[u32], draws: &[u32], depth: usize) -> bool {
        self.limits.max_depth.is_none_or(|deepest| depth < deepest)
            && rows.iter().map(|&row| draws[row as usize] as usize).sum::<usize>() >= self.limits.min_split
            && self.criterion.may_split(rows)
    }

    /// The best cut in a random share of the columns. If none of them has a cut, more are drawn until one has.
    fn choose(&mut self, span: Range<usize>, total: &C::Tally, random: &mut Pcg64Mcg) -> Option<Cut<'a>> {
        let node =
            NodeRows { rows: &self.rows[span], samples: &self.samples, parent: self.criterion.parent(total) };
        let count = self.shuffled.len();
        // The nudge keeps 0.29 of 100 from being rounded down to 28.
        let share = (self.limits.feature_share * count as f64 + 1e-9) as usize;
        let mut drawn = 0..share.max(1);
        while drawn.end <= count {
            for place in drawn.clone() {
                self.shuffled.swap(place, random.random_range(place as u32..count as u32) as usize);
            }
            if let Some(cut) = self.search.best(&self.shuffled[drawn.clone()], &node) {
                return Some(cut);
            }
            drawn = drawn.end..drawn.end + 1;
        }
        None
    }

    /// Moves the rows below the cut to the front of `span`, and returns where the others begin.
    fn partition(&mut self, span: Range<usize>, cut: &Cut) -> usize {
        let (mut middle, mut spared) = (span.start, 0);
        for place in span.clone() {
            // Writing the row to both sides saves a branch that cannot be predicted.
            let row = self.rows[place];
            (self.rows[middle], self.spare_rows[spared]) = (row, row);
            let is_below = usize::from(cut.column.of_row[row as usize]) <= cut.below;
            middle += usize::from(is_below);
            spared += usize::from(!is_below);
        }
        self.rows[middle..span.end].copy_from_slice(&self.spare_rows[..spared]);
        middle
    }
}
