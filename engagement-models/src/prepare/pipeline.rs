//! Preprocessing that is learnt with the model, so that it never sees a held-out row.

use std::collections::HashMap;

use engagement_stats::{Column, Factor, Table, median};
use serde::{Deserialize, Serialize};

use super::encoder::absent;
use super::{BoxCox, Scale};
use crate::error::{check_values, require};
use crate::{Dataset, Error, Learner, Model};

/// A regression learner with steps before it. Each step is off unless it is turned on.
///
/// ```
/// use engagement_models::{Dataset, ElasticNet, Learner, Model, Pipeline, Table};
///
/// let x = Table::new().with("x", vec![1.0, f64::NAN, 3.0])?;
/// let pipeline = Pipeline { impute: true, ..Pipeline::new(ElasticNet::ridge(1e-9)) };
/// let model = pipeline.fit(&Dataset::new(x.clone(), vec![10.0, 20.0, 30.0])?, 0)?;
/// assert!((model.predict(&x)?[1] - 20.0).abs() < 1e-6);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline<L> {
    /// What is fitted after the steps.
    pub learner: L,
    /// Fills a missing number with the training median, and a missing level with the commonest. A column with no
    /// values is dropped.
    pub impute: bool,
    /// Drops a numeric column if a smaller share than this of its training values is not 0.
    pub min_nonzero: f64,
    /// Centres numeric columns and divides them by their standard deviation. This crate's learners do not need it.
    pub standardise: bool,
    /// Fits the target after a [`BoxCox`] transformation, and turns predictions back.
    pub box_cox: bool,
}

/// A fitted [`Pipeline`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineModel<M> {
    columns: Vec<Kept>,
    box_cox: Option<BoxCox>,
    model: M,
}

/// A column that reaches the learner, and what is done to it first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    pub name: String,
    fill: Option<Fill>,
    scale: Option<Scale>,
    /// The least and the greatest training value.
    range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Fill {
    Number(f64),
    Level(String),
}

impl<L> Pipeline<L> {
    /// A pipeline with no steps.
    pub fn new(learner: L) -> Self {
        Self { learner, impute: false, min_nonzero: 0.0, standardise: false, box_cox: false }
    }

    pub(super) fn keep(
        &self,
        name: &str,
        column: &Column,
        weights: Option<&[f64]>,
    ) -> Result<Option<Kept>, Error> {
        let fill = match column {
            Column::Numeric(values) if self.impute => median(values.iter().copied()).map(Fill::Number),
            Column::Factor(factor) if self.impute => commonest(factor).map(Fill::Level),
            _ => None,
        };
        if self.impute && fill.is_none() && matches!(column, Column::Numeric(_) | Column::Factor(_)) {
            return Ok(None);
        }
        let mut kept = Kept { name: name.to_owned(), fill, scale: None, range: None };
        if let Column::Numeric(values) = kept.apply(column)? {
            check_values(name, &values)?;
            if (values.iter().filter(|&&value| value != 0.0).count() as f64)
                < self.min_nonzero * values.len() as f64
            {
                return Ok(None);
            }
            kept.range =
                values.iter().map(|&value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            kept.scale = self.standardise.then(|| Scale::fit(&values, weights));
        }
        Ok(Some(kept))
    }
}

fn commonest(factor: &Factor) -> Option<String> {
    let mut counts = vec![0; factor.levels().len()];
    factor.codes().iter().flatten().for_each(|&code| counts[code as usize] += 1);
    let (level, _) = factor
        .levels()
        .iter()
        .zip(counts)
        .filter(|&(_, count)| count > 0)
        .rev()
        .max_by_key(|&(_, count)| count)?;
    Some(level.clone())
}

impl Kept {
    pub(super) fn apply(&self, column: &Column) -> Result<Column, Error> {
        let mut column = column.clone();
        match (&mut column, &self.fill) {
            (Column::Numeric(values), Some(Fill::Number(fill))) => {
                values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = *fill);
            }
            (Column::Factor(factor), Some(Fill::Level(fill))) => {
                let mut levels = factor.levels().to_vec();
                let code = levels.iter().position(|level| level == fill).unwrap_or(levels.len());
                levels.extend((code == levels.len()).then(|| fill.clone()));
                *factor = Factor::new(
                    levels,
                    factor.codes().iter().map(|found| found.or(Some(code as u32))).collect(),
                )?;
            }
            _ => {}
        }
        if let (Column::Numeric(values), Some(scale)) = (&mut column, self.scale) {
            scale.apply(values);
        }
        Ok(column)
    }
}

pub(super) fn prepare(columns: &[Kept], table: &Table) -> Result<Table, Error> {
    let by_name: HashMap<&str, &Column> = table.columns().collect();
    columns.iter().try_fold(Table::with_rows(table.rows()), |prepared, kept| {
        let column = by_name.get(kept.name.as_str()).ok_or_else(|| absent(&kept.name, table))?;
        Ok(prepared.with(&kept.name, kept.apply(column)?)?)
    })
}

impl<L: Learner<Input = Table, Target = f64, Model: Model<Output = f64>>> Learner for Pipeline<L> {
    type Input = Table;
    type Target = f64;
    type Model = PipelineModel<L::Model>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model, Error> {
        require((0.0..=1.0).contains(&self.min_nonzero), "min_nonzero", "must be a share from 0 to 1")?;
        let columns = data
            .input()
            .columns()
            .filter_map(|(name, column)| self.keep(name, column, data.weights()).transpose());
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let box_cox = self.box_cox.then(|| BoxCox::fit(data.target())).transpose()?;
        let target = data
            .target()
            .iter()
            .map(|&value| box_cox.map_or(value, |box_cox| box_cox.apply(value)))
            .collect();
        let model = self.learner.fit(&data.replace(prepare(&columns, data.input())?, target), seed)?;
        Ok(PipelineModel { columns, box_cox, model })
    }
}

impl<M> PipelineModel<M> {
    /// The model after the steps.
    pub fn inner(&self) -> &M {
        &self.model
    }

    /// The columns that were kept.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|kept| kept.name.as_str())
    }

    /// The number of rows with a value that lies beyond its column's training range by over half of that range.
    pub fn rows_beyond_range(&self, input: &Table) -> usize {
        let mut is_beyond = vec![false; input.rows()];
        for (values, (low, high)) in
            self.columns.iter().filter_map(|kept| input.numeric(&kept.name).ok().zip(kept.range))
        {
            is_beyond
                .iter_mut()
                .zip(values)
                .for_each(|(beyond, value)| *beyond |= (value - low.midpoint(high)).abs() > high - low);
        }
        is_beyond.into_iter().filter(|&beyond| beyond).count()
    }

    /// The target's transformation, if it has one.
    pub fn box_cox(&self) -> Option<&BoxCox> {
        self.box_cox.as_ref()
    }
}

impl<M: Model<Input = Table, Output = f64>> Model for PipelineModel<M> {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        let predictions = self.model.predict(&prepare(&self.columns, input)?)?;
        Ok(predictions
            .into_iter()
            .map(|value| self.box_cox.map_or(value, |box_cox| box_cox.invert(value)))
            .collect())
    }

    fn converged(&self) -> bool {
        self.model.converged()
    }
}
