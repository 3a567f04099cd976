//! The settings of an LSTM, and its fit.

use engagement_stats::mean;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::LstmModel;
use super::inputs::Preparation;
use super::loss::SquaredError;
use super::passes::Passes;
use super::shape::Shape;
use crate::error::{check_values, require};
use crate::neural::trainer::Trainer;
use crate::prepare::Scale;
use crate::{Dataset, Dimension, Domain, Error, Learner, Optimiser, Sequences, Split, Tunable};

const MOST_UNITS: usize = 512;

/// A recurrent network that predicts a number from [`Sequences`].
///
/// An LSTM reads the weeks in order. Its last output is joined to the global features, and goes through dropout, a
/// hidden layer of ReLUs and a linear output. With a week's features `x`, and the cells' outputs `h` and states `c`
/// starting at 0:
///
/// ```text
/// i, f, g, o = W·[h, x] + b
/// c ← σ(f)·c + σ(i)·tanh(g)
/// h ← σ(o)·tanh(c)
/// ```
///
/// Adam lowers the weighted mean squared error of shuffled batches, in single precision. Some rows are held out, and
/// the model keeps the weights of the epoch that did best on them.
///
/// The features and the target are standardised, and features are cut off at 5 standard deviations. A weekly feature
/// has one scale for all weeks, so that a rise stays a rise. With no weekly features there are no cells.
///
/// A fit is refused if a value is missing, which a [`Screen`](crate::Screen) prevents, or if there are under 2 rows.
///
/// ```
/// use engagement_models::{Dataset, Learner, Lstm, Model, Sequences, Table};
///
/// // Everyone has one busy week of three. The earlier it is, the higher the grade.
/// let busy: Vec<usize> = (0..90).map(|student| student % 3).collect();
/// let week = |week| Table::new().with("clicks", busy.iter().map(|&busy| f64::from(busy == week)).collect::<Vec<_>>());
/// let input = Sequences::new(Table::with_rows(90), vec![week(0)?, week(1)?, week(2)?])?;
/// let grades = busy.iter().map(|&week| [70.0, 60.0, 50.0][week]).collect();
///
/// let model = Lstm::default().fit(&Dataset::new(input.clone(), grades)?, 1)?;
/// let predicted = model.predict(&input)?;
/// assert!((predicted[0] - 70.0).abs() < 2.0 && (predicted[2] - 50.0).abs() < 2.0);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lstm {
    /// The number of LSTM cells, from 1 to 512. The default is 24.
    pub cells: usize,
    /// The number of hidden units, from 1 to 512. The default is 16.
    pub hidden: usize,
    /// The share of the hidden layer's inputs that each row loses in each step, from 0 to 0.9. The default is 0.2.
    pub dropout: f64,
    /// The learning rate. The default is 0.003.
    pub rate: f64,
    /// The most rows in a step. The default is 32.
    pub batch: usize,
    /// The most passes over the rows, up to a million. The default is 2,000.
    pub epochs: usize,
    /// The share of the rows that is held out, from 0 to 0.5. The default is 0.2.
    ///
    /// They are one of the [`Dataset::folds`], so the share is rounded to a half, a third and so on, and a group stays
    /// together. At 0, the training loss stops training, and the last weights are kept.
    pub validation: f64,
    /// Training stops after more than this many epochs in a row that fail to lower the best loss by 0.0001 of the
    /// target's variance. The default is 30.
    pub patience: usize,
}

impl Default for Lstm {
    fn default() -> Self {
        Self {
            cells: 24,
            hidden: 16,
            dropout: 0.2,
            rate: 3e-3,
            batch: 32,
            epochs: 2_000,
            validation: 0.2,
            patience: 30,
        }
    }
}

impl Lstm {
    pub(super) fn shape(&self, Preparation { weeks, weekly, global }: &Preparation) -> Result<Shape, Error> {
        for (name, count) in [("cells", self.cells), ("hidden", self.hidden)] {
            require((1..=MOST_UNITS).contains(&count), name, "must be from 1 to 512")?;
        }
        Ok(Shape::new(*weeks, weekly.width(), global.width(), self.cells, self.hidden))
    }

    /// The rows that train, and those that validate.
    fn split(&self, data: &Dataset<Sequences>, seed: u64) -> Result<Split, Error> {
        require((0.0..=0.5).contains(&self.validation), "validation", "must be a share from 0 to 0.5")?;
        if self.validation == 0.0 {
            return Ok(Split { train: (0..data.target().len()).collect(), test: Vec::new() });
        }
        let folds = data.folds(self.validation.recip().round() as usize, seed)?;
        // The first fold has the largest group, which may be most of the rows.
        Ok(folds.split(folds.count() - 1))
    }

    /// Fits from the parameters that `start` lists.
    pub(super) fn fit_from(
        &self,
        data: &Dataset<Sequences>,
        seed: u64,
        start: impl FnOnce(Shape, &mut Pcg64Mcg) -> Vec<f32>,
    ) -> Result<LstmModel, Error> {
        let &Self { dropout, rate, batch, epochs, patience, .. } = self;
        require((0.0..=0.9).contains(&dropout), "dropout", "must be a share from 0 to 0.9")?;
        check_values("target", data.target())?;
        let mut weights = data.weights_or_ones();
        let preparation = Preparation::fit(data.input(), &weights)?;
        let (shape, split) = (self.shape(&preparation)?, self.split(data, seed)?);
        let (scale, mut target) = (Scale::fit(data.target(), Some(&weights)), data.target().to_vec());
        scale.apply(&mut target);
        let unit = mean(split.train.iter().map(|&row| weights[row]));
        weights.iter_mut().for_each(|weight| *weight /= unit);

        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut parameters = shape.pad(&start(shape, random));
        let (passes, inputs) = (Passes::new(shape), preparation.apply(data.input())?);
        let mut network = SquaredError {
            passes,
            inputs,
            target,
            weights,
            split,
            dropout,
            random: Pcg64Mcg::from_rng(random),
        };
        let trainer = Trainer { optimiser: Optimiser::Adam, rate, epochs, batch, tolerance: 1e-4, patience };
        let history = trainer.train(&mut network, &mut parameters, random)?;
        Ok(LstmModel {
            preparation,
            target: scale,
            parameters: shape.positions().map(|position| parameters[position]).collect(),
            losses: history.losses,
            validation_losses: history.validation_losses,
            settings: self.clone(),
            converged: history.stalled,
        })
    }
}

impl Learner for Lstm {
    type Input = Sequences;
    type Target = f64;
    type Model = LstmModel;

    fn fit(&self, data: &Dataset<Sequences>, seed: u64) -> Result<LstmModel, Error> {
        self.fit_from(data, seed, Shape::draw)
    }
}

impl Tunable for Lstm {
    /// The numbers of cells and of hidden units: 8, 16 and 24 on a grid, and otherwise from 4 to 32.
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let size =
            |name, set| Dimension { name, domain: Domain::Whole(4, 32), values: vec![8.0, 16.0, 24.0], set };
        vec![
            size("cells", |lstm: &mut Self, count| lstm.cells = count as usize),
            size("hidden", |lstm, count| lstm.hidden = count as usize),
        ]
    }
}
