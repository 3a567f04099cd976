//! What a learner is given.

use engagement_stats::Table;

use crate::error::check_values;
use crate::{Error, Folds};

/// An input from which rows can be picked.
pub trait Rows {
    /// The number of rows.
    fn rows(&self) -> usize;
    /// The given rows, in the given order.
    fn select(&self, rows: &[usize]) -> Self;
}

impl Rows for Table {
    fn rows(&self) -> usize {
        self.rows()
    }

    fn select(&self, rows: &[usize]) -> Self {
        self.select(rows)
    }
}

impl<T: Clone> Rows for Vec<T> {
    fn rows(&self) -> usize {
        self.len()
    }

    fn select(&self, rows: &[usize]) -> Self {
        rows.iter().map(|&row| self[row].clone()).collect()
    }
}

/// An input and a target of equal length, and perhaps a weight and a group for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<X = Table, Y = f64> {
    input: X,
    target: Vec<Y>,
    weights: Option<Vec<f64>>,
    /// The mean that the weights had, so that those of different folds can be pooled.
    weight_unit: f64,
    groups: Option<Vec<usize>>,
}

impl<X: Rows, Y> Dataset<X, Y> {
    /// Pairs each row of `input` with its target.
    ///
    /// # Errors
    ///
    /// If their lengths differ.
    pub fn new(input: X, target: Vec<Y>) -> Result<Self, Error> {
        let data = Self { input, target, weights: None, weight_unit: 1.0, groups: None };
        data.check_length("target values", data.target.len())?;
        Ok(data)
    }

    /// Gives each row a positive weight. Only their ratios matter: they are scaled to a mean of 1.
    ///
    /// # Errors
    ///
    /// If there is not one for each row, or one is not a positive, finite number.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self, Error> {
        self.check_length("weights", weights.len())?;
        check_values("weights", &weights)?;
        if let Some(row) = weights.iter().position(|&weight| weight <= 0.0) {
            return Err(Error::Value { row, column: "weights".into(), found: "not positive".into() });
        }
        Ok(Self { weights: Some(weights), weight_unit: 1.0, ..self }.with_mean_weight_one())
    }

    /// Gives each row a group, such as its person. Learners that tune themselves keep a group in one fold.
    ///
    /// # Errors
    ///
    /// If there is not one for each row.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self, Error> {
        self.check_length("groups", groups.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    fn check_length(&self, what: &str, found: usize) -> Result<(), Error> {
        match self.input.rows() {
            rows if rows == found => Ok(()),
            rows => {
                Err(Error::Data(format!("there are {rows} rows but {found} {what}; give one for each row")))
            }
        }
    }

    /// The given rows, in the given order.
    ///
    /// # Panics
    ///
    /// If a row is past the end.
    pub fn select(&self, rows: &[usize]) -> Self
    where
        Y: Clone,
    {
        Self {
            input: self.input.select(rows),
            target: self.target.select(rows),
            weights: self.weights.as_ref().map(|weights| weights.select(rows)),
            weight_unit: self.weight_unit,
            groups: self.groups.as_ref().map(|groups| groups.select(rows)),
        }
        .with_mean_weight_one()
    }

    fn with_mean_weight_one(mut self) -> Self {
        if let Some(weights) = &mut self.weights {
            let mean = weights.iter().sum::<f64>() / weights.len() as f64;
            weights.iter_mut().for_each(|weight| *weight /= mean);
            self.weight_unit *= mean;
        }
        self
    }

    /// Random folds of the rows, or of the groups if there are any. There are fewer than `count` only if there are
    /// fewer rows or groups.
    ///
    /// # Errors
    ///
    /// If `count` is under 2, or there are fewer than 2 rows or groups.
    pub fn folds(&self, count: usize, seed: u64) -> Result<Folds, Error> {
        match &self.groups {
            Some(groups) => Folds::grouped(groups, count, seed),
            None => Folds::shuffled(self.target.len(), count, seed),
        }
    }

    /// The same weights and groups with another input and target, which must have as many rows.
    pub(crate) fn replace<Z>(&self, input: X, target: Vec<Z>) -> Dataset<X, Z> {
        Dataset {
            input,
            target,
            weights: self.weights.clone(),
            weight_unit: self.weight_unit,
            groups: self.groups.clone(),
        }
    }
}

impl<X, Y> Dataset<X, Y> {
    /// The input.
    pub fn input(&self) -> &X {
        &self.input
    }

    /// The target.
    pub fn target(&self) -> &[Y] {
        &self.target
    }

    /// The weights, with a mean of 1, if the rows have any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Each row's group, if the rows have any.
    pub fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    pub(crate) fn weights_or_ones(&self) -> Vec<f64> {
        self.weights.clone().unwrap_or_else(|| vec![1.0; self.target.len()])
    }

    pub(crate) fn given_weights(&self) -> Option<Vec<f64>> {
        Some(self.weights()?.iter().map(|weight| weight * self.weight_unit).collect())
    }
}

impl Dataset {
    /// Takes the numeric column `target` out of a table, and leaves the rest as the input.
    ///
    /// # Errors
    ///
    /// If the table has no numeric column of that name.
    pub fn from_table(table: Table, target: &str) -> Result<Self, Error> {
        let values = table.numeric(target)?.to_vec();
        Self::new(table.retain(|name, _| name != target), values)
    }
}
