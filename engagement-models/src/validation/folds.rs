//! Divisions of rows into folds.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::Error;
use crate::error::require;

/// A division of rows into two or more folds, none of them empty.
///
/// Each way of making one gives fewer folds than were asked for if there are fewer rows, or groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    of_row: Vec<usize>,
    count: usize,
}

/// One fold's rows, and all the others, each in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows that are held out.
    pub test: Vec<usize>,
}

impl Folds {
    /// Random folds whose sizes differ by at most one.
    ///
    /// # Errors
    ///
    /// If `count` is under 2, or there are fewer than 2 rows.
    pub fn shuffled(rows: usize, count: usize, seed: u64) -> Result<Self, Error> {
        Self::stratified(&vec![(); rows], count, seed)
    }

    /// Random folds that also share out the rows of each stratum, such as a class or a cohort, evenly.
    ///
    /// # Errors
    ///
    /// If `count` is under 2, or there are fewer than 2 rows.
    pub fn stratified<S: Ord>(strata: &[S], count: usize, seed: u64) -> Result<Self, Error> {
        let count = usable_count(count, strata.len(), "rows")?;
        let mut rows: Vec<usize> = (0..strata.len()).collect();
        rows.shuffle(&mut Pcg64::seed_from_u64(seed));
        rows.sort_by_key(|&row| &strata[row]);
        let mut of_row = vec![0; rows.len()];
        rows.into_iter().zip((0..count).cycle()).for_each(|(row, fold)| of_row[row] = fold);
        Ok(Self { of_row, count })
    }

    /// Random folds of about equal size that keep each group, such as one person's rows, together.
    ///
    /// # Errors
    ///
    /// If `count` is under 2, or there are fewer than 2 groups.
    pub fn grouped<G: Ord>(groups: &[G], count: usize, seed: u64) -> Result<Self, Error> {
        let mut members = BTreeMap::<&G, Vec<usize>>::new();
        groups.iter().enumerate().for_each(|(row, group)| members.entry(group).or_default().push(row));
        let count = usable_count(count, members.len(), "groups")?;
        let mut members: Vec<Vec<usize>> = members.into_values().collect();
        members.shuffle(&mut Pcg64::seed_from_u64(seed));
        members.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        let (mut of_row, mut sizes) = (vec![0; groups.len()], vec![0; count]);
        for rows in members {
            let smallest = (0..count).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
            sizes[smallest] += rows.len();
            rows.into_iter().for_each(|row| of_row[row] = smallest);
        }
        Ok(Self { of_row, count })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Each row's fold, from 0.
    pub fn of_rows(&self) -> &[usize] {
        &self.of_row
    }

    /// The rows outside and inside one fold.
    pub fn split(&self, fold: usize) -> Split {
        let (test, train) = (0..self.of_row.len()).partition(|&row| self.of_row[row] == fold);
        Split { train, test }
    }
}

fn usable_count(count: usize, available: usize, unit: &str) -> Result<usize, Error> {
    require(count >= 2, "folds", "must be at least 2")?;
    if available < 2 {
        return Err(Error::Data(format!(
            "cross-validation needs at least 2 {unit}, but there are {available}; add more"
        )));
    }
    Ok(count.min(available))
}
