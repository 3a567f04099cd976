//! From a data matrix to communities, in one call.

use serde::Serialize;

use crate::error::ensure;
use crate::{Cleaned, Cleaning, Graph, Matrix, Progress, Result};

/// Cleans the correlations between rows, spans them with a tree, and cuts it by Girvan and Newman's method.
///
/// A tree can always be cut, so communities are no evidence of structure: see
/// [`StructureTest`](crate::StructureTest) and [`Stability`](crate::Stability).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Communities {
    /// How many to find, 8 by default. It is lowered to the number of placed rows, with copies counted once.
    pub k: usize,
    /// How the correlations are cleaned.
    pub cleaning: Cleaning,
}

impl Default for Communities {
    fn default() -> Self {
        Self { k: 8, cleaning: Cleaning::default() }
    }
}

/// What [`Communities::run`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Partition {
    /// Each row's community, numbered by their lowest rows; `None` for a constant or empty row.
    pub labels: Vec<Option<usize>>,
    /// The number of communities.
    pub count: usize,
    /// The spanning tree. Its node `i` is row `cleaned.placed()[i]`.
    pub tree: Graph,
    /// The cleaned correlations.
    pub cleaned: Cleaned,
}

impl Communities {
    /// Finds the communities among the rows of `matrix`.
    ///
    /// # Errors
    /// If `k` is 0, and as [`Cleaning::run`] and [`Cleaned::spanning_tree`].
    pub fn run(&self, matrix: &Matrix, progress: Progress) -> Result<Partition> {
        ensure!(self.k > 0, "the number of communities must be at least 1");
        let cleaned = self.cleaning.run(matrix, progress)?;
        let tree = cleaned.spanning_tree(progress)?;
        let (count, mut labels) = (self.k.min(cleaned.distinct), vec![None; matrix.rows()]);
        for (&row, label) in
            cleaned.placed().iter().zip(tree.girvan_newman_until(count, progress)?.cut(count))
        {
            labels[row] = Some(label);
        }
        Ok(Partition { labels, count, tree, cleaned })
    }
}
