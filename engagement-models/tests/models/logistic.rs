//! Logistic regression against scikit-learn, and against the conditions that define its minimum.

use engagement_models::{Dataset, Error, Labelled, Learner, Logistic, LogisticModel, Model, Penalty, Table};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, from_value, json};

use crate::{assert_close, fixture, read_table};

fn tight(penalty: Penalty, c: f64) -> Logistic {
    Logistic { penalty, c, tolerance: 1e-10, ..Logistic::default() }
}

pub(crate) fn counts(target: &str) -> Labelled {
    let table = read_table(fixture("logistic.csv"));
    let labels = table.numeric(target).unwrap().iter().map(|&label| label as usize).collect();
    Dataset::new(table.retain(|name, _| name.starts_with('x')), labels).unwrap()
}

fn log_odds(model: &LogisticModel, class: usize) -> Vec<f64> {
    [model.intercept(class)]
        .into_iter()
        .chain(model.coefficients(class).iter().map(|named| named.1))
        .collect()
}

#[test]
fn coefficients_match_scikit_learn() {
    let reference: Value = serde_json::from_slice(&std::fs::read(fixture("logistic.json")).unwrap()).unwrap();
    let weights = read_table(fixture("logistic.csv")).numeric("weight").unwrap().to_vec();
    assert_eq!(reference["fits"].as_array().unwrap().len(), 16);
    for fit in reference["fits"].as_array().unwrap() {
        let (data, balance) = (counts(fit["target"].as_str().unwrap()), fit["weighted"] == true);
        let data = if balance { data.with_weights(weights.clone()).unwrap() } else { data };
        let settings = tight(from_value(fit["penalty"].clone()).unwrap(), fit["c"].as_f64().unwrap());
        let model = Logistic { balance, ..settings }.fit(&data, 0).unwrap();
        assert!(model.converged(), "{fit}");
        for (expected, class) in from_value::<Vec<Vec<f64>>>(fit["odds"].clone()).unwrap().iter().zip(1..) {
            assert_close(&log_odds(&model, class), expected, 1e-5);
        }
    }
}

/// Separable classes, with duplicate, summed, constant and all-zero columns, and often more columns than rows.
pub(crate) fn awkward(seed: u64, classes: usize) -> Labelled {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let (rows, width) = (random.random_range(classes..60), random.random_range(2..30));
    let mut columns: Vec<Vec<f64>> = (0..width)
        .map(|_| (0..rows).map(|_| random.random_range(0.0..4_f64).exp().floor()).collect())
        .collect();
    columns[0].sort_by(f64::total_cmp);
    let sum = columns[0].iter().zip(&columns[1]).map(|(a, b)| a + b).collect();
    columns.extend([columns[0].clone(), sum, vec![7.0; rows], vec![0.0; rows]]);
    let add = |table: Table, (index, column)| table.with(format!("x{index}"), column).unwrap();
    let table = columns.into_iter().enumerate().fold(Table::new(), add);
    Dataset::new(table, (0..rows).map(|row| row * classes / rows).collect()).unwrap()
}

#[test]
fn the_loss_balances_the_penalty_on_collinear_and_separable_data() {
    for seed in 0..240 {
        let (penalty, classes) = ([Penalty::L1, Penalty::L2][seed % 2], 2 + seed / 2 % 3);
        let (data, c) = (awkward(seed as u64, classes), [0.05, 1.0, 100.0, 1e4][seed / 6 % 4]);
        let model = tight(penalty, c).fit(&data, 0).unwrap();
        assert!(model.converged(), "seed {seed}");
        let predicted = model.predict(data.input()).unwrap();
        for (name, coefficient) in model.coefficients(1) {
            let values = data.input().numeric(&name).unwrap();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let sd = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
            if sd == 0.0 {
                assert_eq!(coefficient, 0.0);
                continue;
            }
            let pull = |class: usize| {
                let residual = |row: usize| f64::from(data.target()[row] == class) - predicted[row][class];
                (0..values.len()).map(|row| c * residual(row) * (values[row] - mean) / sd).sum::<f64>()
            };
            let (found, expected) = match (penalty, classes) {
                (Penalty::L2, 2) => (pull(1), coefficient * sd),
                (Penalty::L2, _) => (pull(1) - pull(0), coefficient * sd),
                (Penalty::L1, 2) if coefficient != 0.0 => (pull(1), coefficient.signum()),
                (Penalty::L1, _) => (pull(1), pull(1).clamp(-1.0, 1.0)),
            };
            assert_close(&[found], &[expected], 1e-7 * c);
        }
    }
}

#[test]
fn with_no_columns_it_predicts_the_shares_and_never_an_absent_class() {
    let data = Dataset::new(Table::with_rows(4), vec![1, 3, 3, 3]).unwrap();
    let model = Logistic::default().fit(&data, 0).unwrap();
    assert_close(&model.predict(data.input()).unwrap()[0], &[0.0, 0.25, 0.0, 0.75], 1e-12);
    assert_eq!([model.intercept(2), model.intercept(9)], [f64::NEG_INFINITY; 2]);
    assert_eq!(from_value::<LogisticModel>(json!(model)).unwrap(), model);
}

#[test]
fn repeating_every_row_is_the_same_as_raising_c() {
    let data = counts("three");
    let thrice = data.select(&(0..360).map(|row| row / 3).collect::<Vec<_>>());
    let [once, thrice] =
        [(data, 3.0), (thrice, 1.0)].map(|(data, c)| tight(Penalty::L2, c).fit(&data, 0).unwrap());
    assert_close(&log_odds(&thrice, 2), &log_odds(&once, 2), 1e-7);
}

#[test]
fn it_reports_its_iteration_limit() {
    let settings = Logistic { max_iterations: 1, ..Logistic::default() };
    assert!(!settings.fit(&counts("two"), 0).unwrap().converged());
}

#[test]
fn impossible_settings_too_many_coefficients_and_damaged_models_are_refused() {
    let (data, usual) = (counts("three"), Logistic::default);
    for (settings, blamed) in [
        (Logistic { c: 0.0, ..usual() }, "c"),
        (Logistic { c: f64::NAN, ..usual() }, "c"),
        (Logistic { tolerance: 0.0, ..usual() }, "tolerance"),
        (Logistic { max_iterations: 0, ..usual() }, "max_iterations"),
    ] {
        assert!(matches!(settings.fit(&data, 0), Err(Error::Setting { name, .. }) if name == blamed));
    }
    let wide = (0..51).fold(Table::new(), |table, i| table.with(format!("x{i}"), vec![0.0; 100]).unwrap());
    let refusal = usual().fit(&Dataset::new(wide, (0..100).collect()).unwrap(), 0).unwrap_err();
    assert!(refusal.to_string().contains("5100 coefficients"));

    let mut saved = json!(usual().fit(&data, 0).unwrap());
    saved["log_odds"][1]["coefficients"] = json!([1.0]);
    assert!(matches!(
        from_value::<LogisticModel>(saved).unwrap().predict(data.input()),
        Err(Error::Saved(_))
    ));
}
