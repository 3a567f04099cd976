//! The perceptron against scikit-learn and finite differences. Steps from given weights are tested beside its code.

use engagement_models::{
    Activation, Dataset, Error, Labelled, Learner, Mlp, MlpModel, Model, Optimiser, Table, load, save,
};
use serde_json::{Value, from_value, json};

use crate::logistic::{awkward, counts};
use crate::{assert_close, fixture};

const ACTIVATIONS: [Activation; 3] = [Activation::Relu, Activation::Tanh, Activation::Logistic];

fn log_loss(model: &MlpModel, data: &Labelled) -> f64 {
    let predicted = model.predict(data.input()).unwrap();
    predicted.iter().zip(data.target()).map(|(row, &label)| -row[label].ln()).sum::<f64>()
        / predicted.len() as f64
}

#[test]
fn held_out_loss_matches_scikit_learn_within_sampling_error() {
    let reference: Value = serde_json::from_slice(&std::fs::read(fixture("neural.json")).unwrap()).unwrap();
    let [train, test] = [0..80, 80..120].map(|rows| counts("three").select(&rows.collect::<Vec<_>>()));
    assert_eq!(reference["fits"].as_array().unwrap().len(), 6);
    for fit in reference["fits"].as_array().unwrap() {
        let settings: Mlp = from_value(fit["settings"].clone()).unwrap();
        let mean =
            (0..20).map(|seed| log_loss(&settings.fit(&train, seed).unwrap(), &test)).sum::<f64>() / 20.0;
        let error = fit["sd"].as_f64().unwrap() * (2.0 / 20.0_f64).sqrt();
        assert_close(&[mean], &[fit["mean"].as_f64().unwrap()], 3.5 * error);
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    for (activation, classes) in
        ACTIVATIONS.into_iter().flat_map(|activation| [(activation, 2), (activation, 3)])
    {
        // More rows than pass through at once, and layers that need padding.
        let data = awkward(1, classes);
        let data = data.select(&(0..251).map(|row| row % data.target().len()).collect::<Vec<_>>());
        let one_step = Mlp {
            hidden: 37,
            activation,
            optimiser: Optimiser::Sgd,
            alpha: 0.0,
            epochs: 1,
            batch: 251,
            ..Mlp::default()
        };
        // The first step is 1.9 times the rate times the gradient.
        let [start, end] =
            [1e-30, 1.0 / 1.9].map(|rate| json!(Mlp { rate, ..one_step }.fit(&data, 1).unwrap()));
        let count = start["parameters"].as_array().unwrap().len();
        for index in (0..count).rev().step_by(23) {
            let [before, after] = [&start, &end].map(|model| model["parameters"][index].as_f64().unwrap());
            let [lower, upper] = [-1e-3, 1e-3].map(|nudge| {
                let mut nudged = start.clone();
                nudged["parameters"][index] = json!(before + nudge);
                log_loss(&from_value(nudged).unwrap(), &data)
            });
            assert_close(&[before - after], &[(upper - lower) / 2e-3], 5e-4);
        }
    }
}

#[test]
fn awkward_data_are_learnt_and_the_seed_decides_the_model() {
    for seed in 0..12 {
        let data = awkward(seed, 2 + seed as usize % 2);
        let settings =
            Mlp { hidden: 20, activation: ACTIVATIONS[seed as usize % 3], rate: 0.05, ..Mlp::default() };
        let model = settings.fit(&data, seed).unwrap();
        assert!(log_loss(&model, &data) < 0.1, "seed {seed}");
        assert_eq!(load::<MlpModel>(&save(&model).unwrap()).unwrap(), settings.fit(&data, seed).unwrap());
        assert_ne!(model, settings.fit(&data, seed + 1).unwrap());
    }
}

#[test]
fn with_no_columns_it_learns_the_shares_and_never_an_absent_class() {
    let data = Dataset::new(Table::with_rows(4), vec![1, 3, 3, 3]).unwrap();
    for (balance, share) in [(false, 0.25), (true, 0.5)] {
        let model =
            Mlp { balance, rate: 0.01, tolerance: 1e-7, patience: 50, epochs: 2000, ..Mlp::default() }
                .fit(&data, 0)
                .unwrap();
        assert!(model.converged() && model.losses().len() < 2000);
        assert_close(&model.predict(data.input()).unwrap()[0], &[0.0, share, 0.0, 1.0 - share], 0.01);
    }
    assert!(!Mlp { epochs: 3, ..Mlp::default() }.fit(&data, 0).unwrap().converged());
}

#[test]
fn far_rows_still_get_probabilities() {
    let column = |values: Vec<f64>| Table::new().with("x", values).unwrap();
    let model = Mlp::default().fit(&Dataset::new(column(vec![0.0, 1.0]), vec![0, 1]).unwrap(), 0).unwrap();
    assert_close(&model.predict(&column(vec![-1e60, 1e60])).unwrap().concat(), &[1.0, 0.0, 0.0, 1.0], 1e-12);
    assert!(model.predict(&column(vec![])).unwrap().is_empty());
}

#[test]
fn impossible_settings_and_damaged_models_are_refused() {
    let (data, usual) = (counts("three"), Mlp { epochs: 20, ..Mlp::default() });
    for (settings, blamed) in [
        (Mlp { hidden: 0, ..usual }, "hidden"),
        (Mlp { hidden: usize::MAX, ..usual }, "hidden"),
        (Mlp { alpha: -1.0, ..usual }, "alpha"),
        (Mlp { epochs: 0, ..usual }, "epochs"),
        (Mlp { rate: f64::NAN, ..usual }, "rate"),
        (Mlp { rate: 1e20, optimiser: Optimiser::Sgd, ..usual }, "rate"),
        (Mlp { batch: 0, ..usual }, "batch"),
        (Mlp { tolerance: -1.0, ..usual }, "tolerance"),
    ] {
        assert!(matches!(settings.fit(&data, 0), Err(Error::Setting { name, .. }) if name == blamed));
    }
    for field in ["parameters", "scales", "present"] {
        let mut saved = json!(usual.fit(&data, 0).unwrap());
        saved[field].as_array_mut().unwrap().pop();
        assert!(matches!(from_value::<MlpModel>(saved).unwrap().predict(data.input()), Err(Error::Saved(_))));
    }
}
