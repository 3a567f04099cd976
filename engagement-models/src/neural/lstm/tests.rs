//! Gradients and steps from given weights, against PyTorch and finite differences.

use engagement_stats::Table;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::Lstm;
use super::inputs::Preparation;
use super::loss::{Sample, SquaredError};
use crate::neural::trainer::Network;
use crate::prepare::Scale;
use crate::{Dataset, Error, Model, Sequences, Split};

#[derive(Deserialize)]
struct Reference {
    runs: [Run; 2],
}

#[derive(Deserialize)]
struct Run {
    settings: Lstm,
    weeks: Vec<Vec<Vec<f64>>>,
    global: Vec<Vec<f64>>,
    target: Vec<f64>,
    weights: Vec<f64>,
    start: Vec<f32>,
    gradient: Vec<f64>,
    losses: Vec<f64>,
    predictions: Vec<f64>,
}

fn runs() -> [Run; 2] {
    let json = include_str!("../../../tests/fixtures/lstm.json");
    serde_json::from_str::<Reference>(json).expect("the fixture is whole").runs
}

impl Run {
    fn data(&self) -> Result<Dataset<Sequences>, Error> {
        let table = |columns: &Vec<Vec<f64>>| {
            (0..)
                .zip(columns)
                .try_fold(Table::new(), |table, (at, column)| table.with(format!("x{at}"), column.clone()))
        };
        let input =
            Sequences::new(table(&self.global)?, self.weeks.iter().map(table).collect::<Result<_, _>>()?)?;
        Dataset::new(input, self.target.clone())?.with_weights(self.weights.clone())
    }

    /// The loss of all the rows, and its gradient. Each call drops the same inputs.
    fn loss(&self, parameters: &[f32], dropout: f64) -> Result<(f64, Vec<f64>), Error> {
        let data = self.data()?;
        let (weights, mut target) = (data.weights_or_ones(), self.target.clone());
        Scale::fit(&target, Some(&weights)).apply(&mut target);
        let preparation = Preparation::fit(data.input(), &weights)?;
        let (shape, inputs) = (self.settings.shape(&preparation)?, preparation.apply(data.input())?);
        let rows: Vec<usize> = (0..target.len()).collect();
        let sample =
            Sample { inputs, target, weights, split: Split { train: rows.clone(), test: Vec::new() } };
        let mut network =
            SquaredError::new(shape, sample, dropout, rows.len(), &mut Pcg64Mcg::seed_from_u64(1));
        let mut gradient = shape.pad(&[]);
        let loss = network.loss(&shape.pad(parameters), &rows, &mut gradient);
        let listed =
            shape.positions().map(|position| std::mem::take(&mut gradient[position]).into()).collect();
        assert!(gradient.iter().all(|&slope| slope == 0.0), "padding must get no gradient");
        Ok((loss, listed))
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let gap = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp);
    assert!(found.len() == expected.len() && gap.is_some_and(|gap| gap < tolerance), "the gap is {gap:?}");
}

#[test]
fn the_gradient_matches_pytorch() -> Result<(), Error> {
    for run in runs() {
        assert_close(&run.loss(&run.start, 0.0)?.1, &run.gradient, 1e-6);
    }
    Ok(())
}

#[test]
fn steps_from_given_weights_follow_pytorch() -> Result<(), Error> {
    for run in runs() {
        let data = run.data()?;
        let model = run.settings.fit_from(&data, 0, |_, _| run.start.clone())?;
        assert_close(model.losses(), &run.losses, 1e-4);
        assert_close(&model.predict(data.input())?, &run.predictions, 1e-3);
    }
    Ok(())
}

#[test]
fn the_gradient_with_dropout_matches_finite_differences() -> Result<(), Error> {
    for mut run in runs() {
        // High hidden biases keep every ReLU away from its corner, where differences mislead.
        let (count, hidden) = (run.start.len(), run.settings.hidden);
        run.start[count - 2 * hidden - 1..][..hidden].fill(4.0);
        let difference = |at: usize| {
            let [lower, upper] = [-0.01, 0.01].map(|nudge| {
                let mut nudged = run.start.clone();
                nudged[at] += nudge;
                run.loss(&nudged, 0.3)
            });
            Ok((upper?.0 - lower?.0) / 0.02)
        };
        let differences: Vec<f64> = (0..count).map(difference).collect::<Result<_, Error>>()?;
        assert_close(&run.loss(&run.start, 0.3)?.1, &differences, 1e-4);
    }
    Ok(())
}
