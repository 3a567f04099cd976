//! Filters for rare and collinear features, which are learnt with the model.

use engagement_stats::{Column, Table};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::Scale;
use super::encoder::{check_rows, check_width};
use super::pipeline::{Kept, prepare};
use crate::error::{check_values, require};
use crate::linear::dot;
use crate::{Dataset, Error, Features, Learner, Model, Pipeline};

/// A regression learner that sees only the features which are common and distinct enough. Its training rows alone
/// choose them, with their weights, so inside [`cross_validate`](crate::cross_validate) nothing leaks.
///
/// 1. A numeric feature is dropped if it is constant, or if too few rows have a value that is neither 0 nor missing.
/// 2. A missing number becomes the training median, and a missing level the commonest.
/// 3. Numeric features are taken in the order of their absolute correlation with the target, and each is dropped if
///    it is too closely correlated with one that was kept. Factors are not filtered.
///
/// The input is a [`Table`] or [`Sequences`](crate::Sequences). A weekly feature is kept or dropped for all weeks. It
/// covers a row that has it in any week, is ranked by each row's mean, and is compared only with other weekly features,
/// over all rows and weeks.
///
/// ```
/// use engagement_models::{Dataset, ElasticNet, Learner, Screen, Table};
///
/// let table = Table::new()
///     .with("words", vec![10.0, 25.0, 30.0, 45.0, 50.0, 65.0])?
///     .with("posts", vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?
///     .with("links", vec![0.0, 0.0, 7.0, 0.0, 0.0, 0.0])?;
/// let data = Dataset::new(table, vec![2.0, 4.0, 6.0, 8.0, 10.0, 12.0])?;
/// let model = Screen::new(ElasticNet::ridge(0.1)).fit(&data, 0)?;
/// assert!(model.columns().eq(["posts"]));
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen<L> {
    /// What is fitted on the features that pass.
    pub learner: L,
    /// The least share of the rows that a feature must cover, from 0 to 1. The default is 0.2.
    pub min_coverage: f64,
    /// The highest absolute Pearson correlation that two features may have, from 0 to 1. The default is 0.9.
    pub max_correlation: f64,
}

/// A fitted [`Screen`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenModel<M> {
    /// The columns of each of the input's tables.
    tables: Vec<Vec<Kept>>,
    model: M,
}

/// A numeric column that is common enough.
struct Candidate {
    place: usize,
    /// Its absolute correlation with the target.
    relevance: f64,
    direction: Vec<f64>,
}

impl<L> Screen<L> {
    /// A screen with the default limits.
    pub fn new(learner: L) -> Self {
        Self { learner, min_coverage: 0.2, max_correlation: 0.9 }
    }

    /// The columns that pass, in their order. The table holds the rows of `target` and `weights` any number of times.
    fn choose(&self, table: &Table, target: &[f64], weights: &[f64]) -> Result<Vec<Kept>, Error> {
        check_width(table.columns().len())?;
        let (rows, imputer) = (target.len(), Pipeline { impute: true, ..Pipeline::new(()) });
        let (target, repeated) = (direction(target, weights), weights.repeat(table.rows() / rows));
        let (mut kept, mut candidates) = (Vec::new(), Vec::new());
        for (name, column) in table.columns() {
            let Some(filler) = imputer.keep(name, column, None)? else { continue };
            let (Column::Numeric(given), Column::Numeric(filled)) = (column, filler.apply(column)?) else {
                kept.push(Some(filler));
                continue;
            };
            let is_covered = |row: &usize| given[*row..].iter().step_by(rows).any(|value| value.abs() > 0.0);
            let coverage = (0..rows).filter(is_covered).map(|row| weights[row]).sum::<f64>() / rows as f64;
            if coverage + ROUNDING >= self.min_coverage && Scale::fit(&filled, Some(&repeated)).sd > 0.0 {
                let sums: Vec<f64> = (0..rows).map(|row| filled[row..].iter().step_by(rows).sum()).collect();
                let relevance = closeness(&direction(&sums, weights), &target);
                candidates.push(Candidate {
                    place: kept.len(),
                    relevance,
                    direction: direction(&filled, &repeated),
                });
                kept.push(Some(filler));
            }
        }
        candidates.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
        let mut distinct: Vec<Vec<f64>> = Vec::new();
        for Candidate { place, direction, .. } in candidates {
            if distinct.iter().any(|other| closeness(other, &direction) > self.max_correlation + ROUNDING) {
                kept[place] = None;
            } else {
                distinct.push(direction);
            }
        }
        Ok(kept.into_iter().flatten().collect())
    }
}

/// A feature that is exactly at a limit passes, however its sums were rounded.
const ROUNDING: f64 = 1e-12;

/// The values as a vector whose product with another such is their weighted correlation. A constant gives zeros.
fn direction(values: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut direction = values.to_vec();
    Scale::fit(values, Some(weights)).apply(&mut direction);
    let count = values.len() as f64;
    direction.iter_mut().zip(weights).for_each(|(value, weight)| *value *= (weight / count).sqrt());
    direction
}

/// The absolute correlation of two directions.
fn closeness(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot(simd, a, b)).abs()
}

impl<X: Features, L: Learner<Input = X, Target = f64>> Learner for Screen<L> {
    type Input = X;
    type Target = f64;
    type Model = ScreenModel<L::Model>;

    fn fit(&self, data: &Dataset<X>, seed: u64) -> Result<Self::Model, Error> {
        require((0.0..=1.0).contains(&self.min_coverage), "min_coverage", "must be a share from 0 to 1")?;
        require((0.0..=1.0).contains(&self.max_correlation), "max_correlation", "must be from 0 to 1")?;
        check_rows(data.target().len())?;
        check_values("target", data.target())?;
        let (weights, mut tables) = (data.weights_or_ones(), Vec::new());
        let input = data.input().map_tables(|table| {
            let columns = self.choose(table, data.target(), &weights)?;
            let screened = prepare(&columns, table);
            tables.push(columns);
            screened
        })?;
        let model = self.learner.fit(&data.replace(input, data.target().to_vec()), seed)?;
        Ok(ScreenModel { tables, model })
    }
}

impl<M> ScreenModel<M> {
    /// The model of the features that passed.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// The features that passed, with the global ones before the weekly.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().flatten().map(|kept| kept.name.as_str())
    }
}

impl<X: Features, M: Model<Input = X>> Model for ScreenModel<M> {
    type Input = X;
    type Output = M::Output;

    fn predict(&self, input: &X) -> Result<Vec<M::Output>, Error> {
        let mut tables = self.tables.iter();
        self.model
            .predict(&input.map_tables(|table| prepare(tables.next().map_or(&[], Vec::as_slice), table))?)
    }

    fn converged(&self) -> bool {
        self.model.converged()
    }
}
