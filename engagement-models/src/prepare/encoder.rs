//! Finds a model's columns by name, checks them, and turns factors into indicators.

use std::collections::HashMap;
use std::ops::Range;

use engagement_stats::{Column, Factor, Table, nearest};
use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::error::check_values;
use crate::{Dataset, Error};

/// The most columns that a model can have once its factors are spelt out.
const MOST_COLUMNS: usize = 10_000;

/// One column of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Feature {
    pub name: String,
    /// A factor's levels. The first is the baseline, and each other has an indicator column.
    pub levels: Option<Vec<String>>,
}

impl Feature {
    fn width(&self) -> usize {
        self.levels.as_ref().map_or(1, |levels| levels.len().saturating_sub(1))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Encoder {
    features: Vec<Feature>,
}

impl Encoder {
    /// How every regression learner begins: checks the data, and returns them as a matrix, which may have no columns.
    pub(crate) fn fit(data: &Dataset) -> Result<(Self, Mat<f64>), Error> {
        check_values("target", data.target())?;
        Self::fit_input(data.input())
    }

    /// The same for the input alone.
    pub(crate) fn fit_input(input: &Table) -> Result<(Self, Mat<f64>), Error> {
        check_rows(input.rows())?;
        let feature = |(name, column): (&str, &Column)| match column {
            Column::Numeric(_) => Ok(Feature { name: name.to_owned(), levels: None }),
            // All the levels, so that one which a fold happens to lack is no stranger to its model.
            Column::Factor(factor) => {
                Ok(Feature { name: name.to_owned(), levels: Some(factor.levels().to_vec()) })
            }
            _ => Err(refuse(name, "holds dates; turn them into numbers, or leave it out")),
        };
        let encoder = Self { features: input.columns().map(feature).collect::<Result<_, _>>()? };
        check_width(encoder.width())?;
        let matrix = encoder.encode(input)?;
        Ok((encoder, matrix))
    }

    /// The number of columns in the matrix.
    pub(crate) fn width(&self) -> usize {
        self.features.iter().map(Feature::width).sum()
    }

    /// Each column of the table, with its columns in the matrix.
    pub(crate) fn features(&self) -> impl Iterator<Item = (&Feature, Range<usize>)> {
        self.features.iter().scan(0, |end, feature| {
            *end += feature.width();
            Some((feature, *end - feature.width()..*end))
        })
    }

    /// The name of each column of the matrix: `name`, or `name=level` for an indicator.
    pub(crate) fn names(&self) -> Vec<String> {
        let names = |Feature { name, levels }: &Feature| match levels {
            Some(levels) => levels.iter().skip(1).map(|level| format!("{name}={level}")).collect(),
            None => vec![name.clone()],
        };
        self.features.iter().flat_map(names).collect()
    }

    pub(crate) fn encode(&self, table: &Table) -> Result<Mat<f64>, Error> {
        let by_name: HashMap<&str, &Column> = table.columns().collect();
        let mut matrix = Mat::zeros(table.rows(), self.width());
        for (Feature { name, levels }, columns) in self.features() {
            match (by_name.get(name.as_str()), levels) {
                (Some(Column::Numeric(values)), None) => {
                    check_values(name, values)?;
                    matrix.col_as_slice_mut(columns.start).copy_from_slice(values);
                }
                (Some(Column::Factor(factor)), Some(levels)) => {
                    for (row, level) in
                        recode(name, factor, levels)?.into_iter().enumerate().filter(|&(_, level)| level > 0)
                    {
                        matrix[(row, columns.start + level - 1)] = 1.0;
                    }
                }
                (Some(_), None) => return Err(refuse(name, "must hold numbers, as it did in training")),
                (Some(_), Some(_)) => return Err(refuse(name, "must be a factor, as it was in training")),
                (None, _) => return Err(absent(name, table)),
            }
        }
        Ok(matrix)
    }
}

pub(super) fn check_rows(rows: usize) -> Result<(), Error> {
    if rows < 2 {
        return Err(Error::Data(format!("a fit needs at least 2 rows, but there are {rows}; add more")));
    }
    Ok(())
}

pub(super) fn check_width(width: usize) -> Result<(), Error> {
    if width > MOST_COLUMNS {
        return Err(Error::Data(format!(
            "there are {width} columns, counting each level of a factor, but the limit is {MOST_COLUMNS}; leave some out"
        )));
    }
    Ok(())
}

/// Each row's index among the levels that the model knows.
fn recode(name: &str, factor: &Factor, known: &[String]) -> Result<Vec<usize>, Error> {
    let known: HashMap<&String, usize> = known.iter().zip(0..).collect();
    let level = |(row, code): (usize, &Option<u32>)| {
        let level = code.map(|code| &factor.levels()[code as usize]);
        level.and_then(|level| known.get(level).copied()).ok_or_else(|| {
            let found = level
                .map_or("missing".into(), |level| format!("“{level}”, a level that the model has not seen"));
            Error::Value { row, column: name.to_owned(), found }
        })
    };
    factor.codes().iter().enumerate().map(level).collect()
}

fn refuse(name: &str, problem: &str) -> Error {
    Error::Column { name: name.to_owned(), problem: problem.to_owned() }
}

pub(super) fn absent(name: &str, table: &Table) -> Error {
    let hint = nearest(name, table.columns().map(|(name, _)| name))
        .map(|near| format!(" (the nearest is `{near}`)"));
    refuse(name, &format!("is missing{}; the model was fitted with it, so add it", hint.unwrap_or_default()))
}
