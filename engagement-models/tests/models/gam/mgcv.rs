//! Against mgcv's fits, which `fixtures/gam.R` records.

use engagement_models::{Dataset, Gam, GamModel, GamTransform, Learner, Model, Table};
use serde::Deserialize;

use super::{table, unshrunk};
use crate::{assert_close, fixture, read_table};

#[derive(Deserialize)]
struct References {
    cases: Vec<Case>,
    hundred: Scores,
}

#[derive(Deserialize)]
struct Scores {
    cr: f64,
    settled: f64,
}

#[derive(Deserialize)]
struct Case {
    basis: String,
    log: bool,
    knots: usize,
    linear: Vec<String>,
    weighted: bool,
    rows: usize,
    reml: f64,
    edf: f64,
    predicted: Vec<f64>,
    smooth_edf: Vec<f64>,
    smooth_p: Vec<f64>,
    estimate: Vec<f64>,
    std_error: Vec<f64>,
    p: Vec<f64>,
    effect: Vec<f64>,
    margin: Vec<f64>,
}

fn references() -> References {
    serde_json::from_slice(&std::fs::read(fixture("gam.json")).unwrap()).unwrap()
}

/// The model, and the input with the rows that it was not fitted on.
fn fit(case: &Case) -> (GamModel, Table) {
    let table = read_table(fixture("gam.csv"));
    let mut data = Dataset::from_table(table.clone().retain(|name, _| name != "weight"), "y").unwrap();
    if case.weighted {
        data = data.with_weights(table.numeric("weight").unwrap().to_vec()).unwrap();
    }
    let gam = Gam {
        knots: case.knots,
        shrink: case.basis != "cr",
        transform: if case.log { GamTransform::ClampedLog } else { GamTransform::Raw },
        linear: case.linear.clone(),
        ..Gam::default()
    };
    (gam.fit(&data.select(&Vec::from_iter(0..case.rows)), 0).unwrap(), table)
}

fn each<T>(items: &[T], field: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(field).collect()
}

#[test]
fn equal_penalties_give_equal_fits_tests_and_bands() {
    let cases = references().cases;
    assert_eq!(cases.len(), 6);
    for case in &cases {
        let (model, input) = fit(case);
        assert!(model.converged());
        assert_close(&[model.reml()], &[case.reml], 1e-4);
        assert_close(&[model.edf()], &[case.edf], 0.01);
        // The target's standard deviation is 3.
        assert_close(&model.predict(&input).unwrap(), &case.predicted, 0.02);
        assert_close(&each(model.smooths(), |smooth| smooth.edf), &case.smooth_edf, 0.01);
        assert_close(&each(model.smooths(), |smooth| smooth.p_value), &case.smooth_p, 0.002);
        assert_close(&each(model.coefficients(), |term| term.estimate), &case.estimate, 0.002);
        assert_close(&each(model.coefficients(), |term| term.std_error), &case.std_error, 0.002);
        assert_close(&each(model.coefficients(), |term| term.p_value), &case.p, 0.002);
        let name = &model.smooths()[0].name;
        let curve = model.curve(name, &input.numeric(name).unwrap()[150..]).unwrap();
        assert_close(&each(&curve, |point| point.effect), &case.effect, 0.02);
        assert_close(&each(&curve, |point| point.high - point.effect), &case.margin, 0.02);
        assert_close(&each(&curve, |point| point.effect - point.low), &case.margin, 0.02);
    }
}

#[test]
fn a_hundred_smooths_score_no_worse_than_in_mgcv() {
    let mut state = 1_u64;
    let mut uniform = || {
        state = state * 48_271 % 2_147_483_647;
        state as f64 / 2_147_483_647.0
    };
    let activity: Vec<f64> = (0..500).map(|_| 0.5 + uniform()).collect();
    let mut column =
        || activity.iter().map(|activity| (30.0 * activity * uniform().powi(2)).floor()).collect();
    let columns: Vec<Vec<f64>> = (0..100).map(|_| column()).collect();
    let signal = |row: usize| (0..20).map(|j| (columns[j][row] / (4 + j) as f64).sin()).sum::<f64>();
    let target = (0..500).map(|row| signal(row) + 4.0 * uniform()).collect();
    let (data, scores) = (Dataset::new(table(columns), target).unwrap(), references().hundred);
    for (gam, expected) in [(unshrunk(), scores.cr), (Gam::default(), scores.settled)] {
        let model = gam.fit(&data, 0).unwrap();
        assert!(model.converged());
        assert!(
            (expected - 2.0..expected + 1e-3).contains(&model.reml()),
            "{} beside {expected}",
            model.reml()
        );
    }
}
