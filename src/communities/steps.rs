//! Each student's transitions, or steps, as a matrix.

use engagement_core::{Transition, View};
use engagement_graph::Matrix;
use foldhash::{HashMap, HashSet};

use crate::Error;

/// How often each of the view's students, a row each, went from one item to another. There is a column for each pair
/// of items that someone went between, in the order of the items.
///
/// # Errors
///
/// [`Error::TooLittle`] if the log has dates only, and so no order.
pub fn transition_counts(view: &View<'_>) -> Result<Matrix, Error> {
    Ok(Columns::count(view)?.1)
}

/// The column of each pair of items.
pub(super) struct Columns(HashMap<(usize, usize), usize>);

impl Columns {
    pub(super) fn count(view: &View<'_>) -> Result<(Self, Matrix), Error> {
        let no_order = "communities need the order of each student's clicks, but this log has dates only; use an export with times of day";
        let counts = Transition::of(view).ok_or_else(|| Error::TooLittle(no_order.into()))?;
        let mut seen = HashSet::default();
        counts.iter().flatten().for_each(|step| _ = seen.insert((step.from, step.to)));
        let mut pairs: Vec<_> = seen.into_iter().collect();
        pairs.sort_unstable();
        let columns = Self(pairs.into_iter().zip(0..).collect());
        let cell = |step: Transition| (columns.of(step.from, step.to), step.count as f64);
        let matrix =
            Matrix::from_sparse(columns.len(), counts.into_iter().map(|own| own.into_iter().map(cell)))?;
        Ok((columns, matrix))
    }

    /// The column of a step that someone took.
    pub(super) fn of(&self, from: usize, to: usize) -> usize {
        self.0[&(from, to)]
    }

    /// The column of any step, if it has one.
    pub(super) fn find(&self, from: usize, to: usize) -> Option<usize> {
        self.0.get(&(from, to)).copied()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}
