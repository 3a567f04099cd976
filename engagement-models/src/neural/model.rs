//! A fitted multilayer perceptron.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::Mlp;
use super::perceptron::{BLOCK, Perceptron};
use crate::prepare::{Encoder, Standardiser};
use crate::{Error, Model};

/// A fitted [`Mlp`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MlpModel {
    pub(super) encoder: Encoder,
    pub(super) scales: Standardiser,
    /// Whether each class had rows. The network knows only of those that did.
    pub(super) present: Vec<bool>,
    pub(super) parameters: Vec<f32>,
    pub(super) losses: Vec<f64>,
    pub(super) settings: Mlp,
    pub(super) converged: bool,
}

impl MlpModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Mlp {
        &self.settings
    }

    /// The mean penalised loss of the batches in each epoch that was run.
    pub fn losses(&self) -> &[f64] {
        &self.losses
    }
}

impl Model for MlpModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        let layout = self.settings.layout(self.encoder.width(), &self.present).ok().filter(|layout| {
            layout.classes >= 2
                && layout.count() == self.parameters.len()
                && layout.inputs == self.scales.0.len()
        });
        let layout = layout.ok_or_else(|| Error::damaged("its weights do not match its layers"))?;
        let mut matrix = self.encoder.encode(input)?;
        self.scales.apply(&mut matrix);
        let mut perceptron = Perceptron::new(layout, self.settings.activation, &matrix);
        let parameters = layout.pad(&self.parameters);
        let mut predictions = Vec::with_capacity(input.rows());
        for rows in (0..input.rows()).collect::<Vec<_>>().chunks(BLOCK) {
            perceptron.forward(&parameters, rows);
            predictions.extend((0..rows.len()).map(|row| {
                let mut known = perceptron.scores.iter().map(|scores| f64::from(scores[row]));
                // Dividing again makes the sum 1 in double precision.
                let total: f64 = known.clone().sum();
                let share = |&present: &bool| present.then(|| known.next()).flatten().unwrap_or(0.0) / total;
                self.present.iter().map(share).collect::<Vec<_>>()
            }));
        }
        Ok(predictions)
    }

    /// Whether the loss stalled before the epochs ran out.
    fn converged(&self) -> bool {
        self.converged
    }
}
