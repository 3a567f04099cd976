//! The training loop, which knows nothing of a network's shape.

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::Optimiser;
use super::kernels::Aligned;
use super::optimiser::Descent;
use crate::Error;
use crate::error::require;

const MOST_EPOCHS: usize = 1_000_000;

/// A network with its training rows.
pub(super) trait Network {
    fn rows(&self) -> usize;
    /// Returns the penalised mean loss of some rows, and writes its gradient.
    fn loss(&mut self, parameters: &[f32], rows: &[usize], gradient: &mut [f32]) -> f64;
    /// The loss of the rows that are held out, if any are. It then decides when to stop, and which epoch to keep.
    fn validate(&mut self, _parameters: &[f32]) -> Option<f64> {
        None
    }
}

/// The fields are those of [`Mlp`](super::Mlp).
pub(super) struct Trainer {
    pub optimiser: Optimiser,
    pub rate: f64,
    pub epochs: usize,
    pub batch: usize,
    pub tolerance: f64,
    pub patience: usize,
}

/// How training went.
pub(super) struct History {
    /// The mean loss in each epoch.
    pub losses: Vec<f64>,
    pub validation_losses: Vec<f64>,
    pub stalled: bool,
}

impl Trainer {
    pub(super) fn train(
        &self,
        network: &mut impl Network,
        parameters: &mut [f32],
        random: &mut Pcg64Mcg,
    ) -> Result<History, Error> {
        require(self.rate > 0.0 && self.rate.is_finite(), "rate", "must be a positive number")?;
        require((1..=MOST_EPOCHS).contains(&self.epochs), "epochs", "must be from 1 to 1,000,000")?;
        require(self.batch > 0, "batch", "must be at least 1")?;
        require((0.0..f64::INFINITY).contains(&self.tolerance), "tolerance", "must be a number, 0 or more")?;
        let mut descent = Descent::new(self.optimiser, self.rate, parameters.len());
        let mut gradient = Aligned::zeros(parameters.len());
        let mut order: Vec<usize> = (0..network.rows()).collect();
        let (mut losses, mut best, mut idle) = (Vec::new(), f64::INFINITY, 0);
        let (mut validation_losses, mut kept) = (Vec::new(), None);
        while losses.len() < self.epochs && idle <= self.patience {
            order.shuffle(random);
            let mut loss = 0.0;
            for rows in order.chunks(self.batch) {
                loss +=
                    network.loss(parameters, rows, &mut gradient) * rows.len() as f64 / order.len() as f64;
                descent.step(parameters, &gradient);
            }
            let validation_loss = network.validate(parameters);
            let watched = validation_loss.unwrap_or(loss);
            let is_finite =
                parameters.iter().fold((loss + watched).is_finite(), |all, value| all & value.is_finite());
            require(is_finite, "rate", "is so high that training diverged; lower it")?;
            if validation_loss.is_some_and(|loss| loss < best) {
                kept = Some(parameters.to_vec());
            }
            idle = if watched > best - self.tolerance { idle + 1 } else { 0 };
            best = best.min(watched);
            losses.push(loss);
            validation_losses.extend(validation_loss);
        }
        if let Some(kept) = kept {
            parameters.copy_from_slice(&kept);
        }
        Ok(History { losses, validation_losses, stalled: idle > self.patience })
    }
}
