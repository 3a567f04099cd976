//! A fitted LSTM.

use serde::{Deserialize, Serialize};

use super::Lstm;
use super::inputs::Preparation;
use super::passes::Passes;
use crate::prepare::Scale;
use crate::{Error, Model, Rows, Sequences};

/// A fitted [`Lstm`]. It predicts from as many weeks as it was fitted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LstmModel {
    pub(super) preparation: Preparation,
    pub(super) target: Scale,
    pub(super) parameters: Vec<f32>,
    pub(super) losses: Vec<f64>,
    pub(super) validation_losses: Vec<f64>,
    pub(super) settings: Lstm,
    pub(super) converged: bool,
}

impl LstmModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Lstm {
        &self.settings
    }

    /// The mean squared error of the batches in each epoch that was run, with dropout, as a share of the target's
    /// variance.
    pub fn losses(&self) -> &[f64] {
        &self.losses
    }

    /// The same for the validation rows after each epoch, without dropout, or nothing if there were none. The model
    /// has the weights that gave the lowest, which therefore flatters it.
    pub fn validation_losses(&self) -> &[f64] {
        &self.validation_losses
    }
}

impl Model for LstmModel {
    type Input = Sequences;
    type Output = f64;

    fn predict(&self, input: &Sequences) -> Result<Vec<f64>, Error> {
        let inputs = self.preparation.apply(input)?;
        let shape = self.settings.shape(&self.preparation).ok();
        let shape = shape.filter(|shape| shape.positions().count() == self.parameters.len());
        let shape = shape.ok_or_else(|| Error::damaged("its weights do not match its layers"))?;
        let rows: Vec<usize> = (0..input.rows()).collect();
        let predicted = Passes::new(shape).predict(&shape.pad(&self.parameters), &inputs, &rows);
        Ok(predicted.into_iter().map(|value| self.target.mean + self.target.sd * f64::from(value)).collect())
    }

    /// Whether it stopped early, before the epochs ran out.
    fn converged(&self) -> bool {
        self.converged
    }
}
