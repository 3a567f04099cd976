//! From sequences to standardised numbers.

use engagement_stats::Table;
use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::prepare::{Encoder, Standardiser};
use crate::{Error, Rows, Sequences};

/// Standardised values are cut off here, since a network's guess grows without limit with its inputs.
const FARTHEST: f64 = 5.0;

/// How one table's columns are found and scaled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Columns {
    encoder: Encoder,
    scales: Standardiser,
}

impl Columns {
    fn fit(table: &Table, weights: &[f64]) -> Result<Self, Error> {
        let (encoder, mut matrix) = Encoder::fit_input(table)?;
        Ok(Self { encoder, scales: Standardiser::fit(&mut matrix, Some(weights)) })
    }

    pub(super) fn width(&self) -> usize {
        self.encoder.width()
    }

    fn apply(&self, table: &Table) -> Result<Mat<f64>, Error> {
        if self.scales.0.len() != self.width() {
            return Err(Error::damaged("its scales do not match its columns"));
        }
        let mut matrix = self.encoder.encode(table)?;
        self.scales.apply(&mut matrix);
        Ok(matrix)
    }
}

/// What is learnt of the input before training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Preparation {
    pub weeks: usize,
    pub weekly: Columns,
    pub global: Columns,
}

/// Row by row: each week's features in turn, and then the global ones.
pub(super) struct Inputs {
    values: Vec<f32>,
    width: usize,
}

impl Preparation {
    pub(super) fn fit(input: &Sequences, weights: &[f64]) -> Result<Self, Error> {
        let (global, weeks) = (Columns::fit(input.global(), weights)?, input.weeks());
        let weekly = match weeks {
            0 => Columns::default(),
            _ => {
                Columns::fit(input.stacked(), &weights.repeat(weeks)).map_err(|error| input.locate(error))?
            }
        };
        Ok(Self { weeks, weekly, global })
    }

    pub(super) fn apply(&self, input: &Sequences) -> Result<Inputs, Error> {
        let (rows, weeks) = (input.rows(), input.weeks());
        if weeks != self.weeks && self.weekly.width() > 0 {
            return Err(Error::Data(format!(
                "the number of weeks is {weeks}, but the model was fitted on {}; give it as many, or fit it again",
                self.weeks
            )));
        }
        let global = self.global.apply(input.global())?;
        let weekly = self.weekly.apply(input.stacked()).map_err(|error| input.locate(error))?;
        let width = weeks * weekly.ncols() + global.ncols();
        let mut values = Vec::with_capacity(rows * width);
        for row in 0..rows {
            for features in (0..weeks).map(|week| weekly.row(week * rows + row)).chain([global.row(row)]) {
                values.extend(features.iter().map(|value| value.clamp(-FARTHEST, FARTHEST) as f32));
            }
        }
        Ok(Inputs { values, width })
    }
}

impl Inputs {
    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }
}
