//! The settings of a multilayer perceptron, and its fit.

use engagement_stats::Table;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::perceptron::{LogLoss, Perceptron};
use super::trainer::Trainer;
use super::{Activation, MlpModel, Optimiser};
use crate::classes::{Examples, without_gaps};
use crate::error::require;
use crate::prepare::Standardiser;
use crate::{Dimension, Domain, Error, Labelled, Learner, Tunable};

const MOST_HIDDEN: usize = 4_096;

/// A multilayer perceptron that classifies, with one hidden layer.
///
/// It behaves as scikit-learn's `MLPClassifier` does after a `StandardScaler`, but in single precision. From Glorot's
/// random starting weights, each shuffled batch takes a step down
/// `(Σ row weight · −ln P(the row's class) + alpha · Σw²/2) / Σ row weight`, where `w` are the network's weights
/// without its biases. A class with no rows gets a probability of 0.
///
/// A fit is refused if all rows are of one class, or if the rate is so high that the weights overflow.
///
/// ```
/// use engagement_models::{Dataset, Learner, Mlp, Model, Table};
///
/// // No straight line separates these classes.
/// let corners = Table::new().with("x", vec![0.0, 0.0, 1.0, 1.0])?.with("y", vec![0.0, 1.0, 0.0, 1.0])?;
/// let model = Mlp::default().fit(&Dataset::new(corners.clone(), vec![0, 1, 1, 0])?, 1)?;
/// let predicted = model.predict(&corners)?;
/// assert!(predicted[0][0] > 0.8 && predicted[1][1] > 0.8);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mlp {
    /// The number of hidden units, from 1 to 4,096. The default is 100.
    pub hidden: usize,
    /// The hidden units' function. The default is ReLU.
    pub activation: Activation,
    /// The rule for each step. The default is Adam.
    pub optimiser: Optimiser,
    /// The strength of the L2 penalty, from 0 to 1e6. The default is 1e-4.
    pub alpha: f64,
    /// The most passes over the rows, up to a million. The default is 200.
    pub epochs: usize,
    /// The learning rate. The default is 0.001.
    pub rate: f64,
    /// The most rows in a step. The default is 200.
    pub batch: usize,
    /// An epoch makes progress if its loss is this far below the lowest so far. The default is 1e-4.
    pub tolerance: f64,
    /// Training stops after more than this many epochs in a row without progress. The default is 10.
    pub patience: usize,
    /// Gives every class the same total weight. It is off by default.
    pub balance: bool,
}

impl Default for Mlp {
    fn default() -> Self {
        Self {
            hidden: 100,
            activation: Activation::Relu,
            optimiser: Optimiser::Adam,
            alpha: 1e-4,
            epochs: 200,
            rate: 1e-3,
            batch: 200,
            tolerance: 1e-4,
            patience: 10,
            balance: false,
        }
    }
}

impl Mlp {
    pub(super) fn layout(&self, inputs: usize, present: &[bool]) -> Result<Layout, Error> {
        require((1..=MOST_HIDDEN).contains(&self.hidden), "hidden", "must be from 1 to 4,096")?;
        Ok(Layout {
            inputs,
            hidden: self.hidden,
            classes: present.iter().filter(|&&present| present).count(),
        })
    }

    /// Fits from the parameters that `start` lists.
    fn fit_from(
        &self,
        data: &Labelled,
        seed: u64,
        start: impl FnOnce(Layout, &mut Pcg64Mcg) -> Vec<f32>,
    ) -> Result<MlpModel, Error> {
        let &Self { activation, optimiser, alpha, epochs, rate, batch, tolerance, patience, .. } = self;
        require((0.0..=1e6).contains(&alpha), "alpha", "must be from 0 to 1e6")?;
        let Examples { encoder, mut matrix, labels, classes, weights } = Examples::new(data, self.balance)?;
        let scales = Standardiser::fit(&mut matrix, data.weights());
        let (present, labels) = without_gaps(labels, classes);
        let layout = self.layout(encoder.width(), &present)?;
        let mut network = LogLoss {
            perceptron: Perceptron::new(layout, activation, &matrix),
            weights: weights.unwrap_or_else(|| vec![1.0; labels.len()]),
            labels,
            alpha,
        };
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut parameters = layout.pad(&start(layout, random));
        let trainer = Trainer { optimiser, rate, epochs, batch, tolerance, patience };
        let history = trainer.train(&mut network, &mut parameters, random)?;
        Ok(MlpModel {
            encoder,
            scales,
            present,
            parameters: layout.list(&parameters),
            losses: history.losses,
            settings: self.clone(),
            converged: history.stalled,
        })
    }
}

impl Learner for Mlp {
    type Input = Table;
    type Target = usize;
    type Model = MlpModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<MlpModel, Error> {
        self.fit_from(data, seed, |layout, random| layout.draw(self.activation, random))
    }
}

impl Tunable for Mlp {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let dimension =
            |name, domain, values: &[f64], set| Dimension { name, domain, values: values.into(), set };
        vec![
            dimension("hidden", Domain::Whole(5, 100), &[20.0, 100.0], |mlp: &mut Self, units| {
                mlp.hidden = units as usize;
            }),
            dimension(
                "activation",
                Domain::Named(&["relu", "tanh", "logistic"]),
                &[0.0, 1.0, 2.0],
                |mlp, index| {
                    mlp.activation =
                        [Activation::Relu, Activation::Tanh, Activation::Logistic][(index as usize).min(2)];
                },
            ),
            dimension("optimiser", Domain::Named(&["sgd", "adam"]), &[0.0, 1.0], |mlp, index| {
                mlp.optimiser = if index == 0.0 { Optimiser::Sgd } else { Optimiser::Adam };
            }),
            dimension("alpha", Domain::Log(1e-5, 1.0), &[1e-4, 1.0], |mlp, alpha| mlp.alpha = alpha),
            dimension("epochs", Domain::Whole(50, 400), &[200.0], |mlp, epochs| mlp.epochs = epochs as usize),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dataset;

    #[derive(Deserialize)]
    struct Reference {
        columns: Vec<Vec<f64>>,
        weights: Vec<f64>,
        runs: Vec<Run>,
    }

    #[derive(Deserialize)]
    struct Run {
        settings: Mlp,
        labels: Vec<usize>,
        start: Vec<f32>,
        end: Vec<f32>,
        losses: Vec<f64>,
    }

    #[test]
    fn full_batches_from_given_weights_follow_scikit_learn_and_stop_with_it()
    -> Result<(), Box<dyn std::error::Error>> {
        let Reference { columns, weights, runs } =
            serde_json::from_str(include_str!("../../tests/fixtures/neural_steps.json"))?;
        let table = ["a", "b", "c"]
            .into_iter()
            .zip(columns)
            .try_fold(Table::new(), |table, (name, column)| table.with(name, column))?;
        assert_eq!(runs.len(), 12);
        for Run { settings, labels, start, end, losses } in runs {
            let data = Dataset::new(table.clone(), labels)?.with_weights(weights.clone())?;
            let model = settings.fit_from(&data, 0, |_, _| start)?;
            assert_eq!(
                (model.losses.len(), model.parameters.len()),
                (losses.len(), end.len()),
                "{settings:?}"
            );
            assert!(model.losses.iter().zip(losses).all(|(ours, theirs)| (ours - theirs).abs() < 1e-5));
            assert!(model.parameters.iter().zip(end).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4));
        }
        Ok(())
    }
}
