//! Ridge, lasso, elastic net and PCR against glmnet, scikit-learn and the conditions for an optimum.

use engagement_models::{
    Dataset, ElasticNet, ElasticNetCv, Error, Factor, Learner, LinearModel, LinearSettings, Model, Pcr,
    PcrCv, Table, Tunable,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{assert_close, fixture, read_table};

type AnyLearner = Box<dyn Learner<Input = Table, Target = f64, Model = LinearModel>>;

fn cases(source: &str, kind: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(fixture(&format!("linear_{source}.json"))).unwrap();
    let cases: Vec<Value> = field(&serde_json::from_str(&text).unwrap(), kind);
    assert!(!cases.is_empty());
    cases
}

fn field<T: DeserializeOwned>(case: &Value, name: &str) -> T {
    T::deserialize(&case[name]).unwrap()
}

/// A case's table. Its five folds are given as groups, so that cross-validation uses the reference's.
fn data_of(case: &Value) -> Dataset {
    let table = read_table(fixture(&format!("linear_{}.csv", field::<String>(case, "table"))));
    let [target, weights, folds] = ["y", "weight", "fold"].map(|name| table.numeric(name).unwrap().to_vec());
    let data = Dataset::new(table.retain(|name, _| name.starts_with('x')), target).unwrap();
    let data = data.with_groups(folds.iter().map(|&fold| fold as usize).collect()).unwrap();
    if case["weighted"] == true { data.with_weights(weights).unwrap() } else { data }
}

/// The intercept and then the coefficients.
fn numbers(model: &LinearModel) -> Vec<f64> {
    [model.intercept()].into_iter().chain(model.coefficients().into_iter().map(|(_, value)| value)).collect()
}

fn errors(model: &LinearModel) -> Vec<f64> {
    model.curve().iter().map(|point| point.rmse).collect()
}

fn net(settings: &LinearSettings) -> &ElasticNet {
    let LinearSettings::ElasticNet(net) = settings else { panic!("{settings:?} is no elastic net") };
    net
}

fn dataset(columns: &[Vec<f64>], target: &[f64]) -> Dataset {
    let add =
        |table: Table, (j, column): (usize, &Vec<f64>)| table.with(format!("x{j}"), column.clone()).unwrap();
    let columns_and_target = columns.iter().enumerate().fold(Table::new(), add).with("y", target.to_vec());
    Dataset::from_table(columns_and_target.unwrap(), "y").unwrap()
}

/// Columns that share one factor and differ by `spread`. The last two repeat the first and add the first two.
fn collinear(rows: usize, width: usize, spread: f64, seed: u64) -> Dataset {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut around = |base: &[f64], spread: f64| -> Vec<f64> {
        base.iter().map(|value| value + spread * rng.random::<f64>()).collect()
    };
    let shared = around(&vec![50.0; rows], 10.0);
    let mut columns: Vec<_> = (2..width).map(|_| around(&shared, spread)).collect();
    columns.extend([columns[0].clone(), columns[0].iter().zip(&columns[1]).map(|(a, b)| a + b).collect()]);
    dataset(&columns, &around(&columns[width - 1], 5.0))
}

fn learners() -> Vec<AnyLearner> {
    vec![
        Box::new(ElasticNet::ridge(0.0)),
        Box::new(ElasticNet::lasso(0.0)),
        Box::new(ElasticNet::default()),
        Box::new(ElasticNetCv::ridge()),
        Box::new(ElasticNetCv::lasso()),
        Box::new(ElasticNetCv::default()),
        Box::new(Pcr::default()),
        Box::new(PcrCv::default()),
    ]
}

#[test]
fn paths_and_single_fits_match_glmnet_and_scikit_learn() {
    for case in [cases("glmnet", "fits"), cases("sklearn", "fits")].concat() {
        let (data, penalties) = (data_of(&case), field::<Vec<f64>>(&case, "penalties"));
        let learner = ElasticNet { mixing: field(&case, "mixing"), ..ElasticNet::default() };
        let path = learner.path(&data, &penalties).unwrap();
        for (index, expected) in field::<Vec<Vec<f64>>>(&case, "coefficients").iter().enumerate() {
            let single = ElasticNet { penalty: penalties[index], ..learner }.fit(&data, 0).unwrap();
            assert!(single.converged() && path[index].converged());
            assert_close(&numbers(&single), expected, 1e-6);
            assert_close(&numbers(&path[index]), expected, 1e-6);
        }
    }
}

#[test]
fn cross_validation_matches_glmnet() {
    for case in cases("glmnet", "curves") {
        let data = data_of(&case);
        let mixing = field(&case, "mixing");
        // Only ridge's default path is longer than glmnet's.
        let penalty_ratio = (mixing == 0.0).then_some(if case["table"] == "wide" { 1e-2 } else { 1e-4 });
        let quick =
            ElasticNetCv { mixings: vec![mixing], penalties: 12, penalty_ratio, ..Default::default() };
        let model = ElasticNetCv { tolerance: 1e-10, ..quick.clone() }.fit(&data, 0).unwrap();
        let penalties: Vec<f64> = model.curve().iter().map(|point| net(&point.settings).penalty).collect();
        assert_close(&penalties, &field::<Vec<f64>>(&case, "penalties"), 1e-6);
        assert_close(&errors(&model), &field::<Vec<f64>>(&case, "rmse"), 1e-6);
        assert_close(&numbers(&model), &field::<Vec<f64>>(&case, "best"), 1e-6);
        assert_close(&errors(&quick.fit(&data, 0).unwrap()), &errors(&model), 0.05);
    }
}

#[test]
fn pcr_and_its_cross_validation_match_scikit_learn() {
    for case in cases("sklearn", "pcr") {
        let (data, expected) = (data_of(&case), field::<Vec<Vec<f64>>>(&case, "coefficients"));
        for (components, expected) in field::<Vec<usize>>(&case, "components").into_iter().zip(expected) {
            assert_close(&numbers(&Pcr { components }.fit(&data, 0).unwrap()), &expected, 1e-6);
        }
        let expected: Vec<f64> = field(&case, "rmse");
        assert_close(&errors(&PcrCv::default().fit(&data, 0).unwrap())[..expected.len()], &expected, 1e-6);
    }
}

#[test]
fn the_lowest_error_is_chosen_and_refitted() {
    let data = collinear(50, 8, 5.0, 1);
    for (model, candidates) in
        [(ElasticNetCv::default().fit(&data, 3), 500), (PcrCv::default().fit(&data, 3), 6)]
    {
        let model = model.unwrap();
        assert_eq!(model.curve().len(), candidates);
        let best = model.curve().iter().min_by(|a, b| a.rmse.total_cmp(&b.rmse)).unwrap();
        let again = match &best.settings {
            LinearSettings::ElasticNet(net) => ElasticNet { tolerance: 1e-10, ..*net }.fit(&data, 0).unwrap(),
            LinearSettings::Pcr(pcr) => pcr.fit(&data, 0).unwrap(),
        };
        assert_eq!((numbers(&again), again.settings()), (numbers(&model), model.settings()));
    }
}

#[test]
fn ridge_hardly_shrinks_when_there_is_no_noise() {
    let ramp: Vec<f64> = (0..20).map(f64::from).collect();
    let data = dataset(std::slice::from_ref(&ramp), &ramp);
    assert_close(&numbers(&ElasticNetCv::ridge().fit(&data, 0).unwrap()), &[0.0, 1.0], 1e-3);
}

/// At the optimum, the loss falls along a feature exactly as fast as the penalty rises, or slower if it is at 0.
fn assert_optimal(model: &LinearModel, data: &Dataset) {
    let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / data.target().len() as f64;
    let sd = |values: &[f64]| {
        let centre = mean(&mut values.iter().copied());
        mean(&mut values.iter().map(|value| (value - centre).powi(2))).sqrt()
    };
    let predicted = model.predict(data.input()).unwrap();
    let residuals: Vec<f64> = data.target().iter().zip(predicted).map(|(y, fitted)| y - fitted).collect();
    let &ElasticNet { penalty, mixing, .. } = net(model.settings());
    assert!(model.converged() && mean(&mut residuals.iter().copied()).abs() < 1e-7, "{:?}", model.settings());
    for (name, coefficient) in model.coefficients() {
        let column = data.input().numeric(&name).unwrap();
        let slope = mean(&mut column.iter().zip(&residuals).map(|(x, residual)| x * residual)) / sd(column);
        let ridge = penalty * (1.0 - mixing) * coefficient * sd(column) / sd(data.target());
        let lasso = penalty * mixing;
        let allowed =
            if coefficient == 0.0 { slope.clamp(-lasso, lasso) } else { lasso.copysign(coefficient) };
        assert_close(&[slope - ridge], &[allowed], 1e-7);
    }
}

#[test]
fn collinear_fits_are_optimal_at_penalties_in_any_order() {
    for seed in 0..24 {
        let (rows, width) = [(60, 12), (15, 40), (21, 20), (300, 5)][seed % 4];
        let data = collinear(rows, width, [10.0, 0.5, 0.02][seed % 3], seed as u64);
        for mixing in [0.0, 0.01, 0.5, 1.0] {
            let penalties = [0.01, 1e4, 1e-5, 0.3, 0.3, 0.0];
            let path = ElasticNet { mixing, ..ElasticNet::default() }.path(&data, &penalties).unwrap();
            assert_eq!(path.iter().map(|model| net(model.settings()).penalty).collect::<Vec<_>>(), penalties);
            path.iter().for_each(|model| assert_optimal(model, &data));
        }
    }
}

#[test]
fn a_weight_counts_as_repeated_rows() {
    for (rows, width) in [(30, 6), (8, 10)] {
        let data = collinear(rows, width, 8.0, 2).with_groups((0..rows).collect()).unwrap();
        let repeats: Vec<usize> = (0..rows).flat_map(|row| vec![row; 1 + row % 3]).collect();
        let repeated = data.select(&repeats);
        let weighted = data.with_weights((0..rows).map(|row| (1 + row % 3) as f64).collect()).unwrap();
        let [found, expected] = [weighted, repeated].map(|data| PcrCv { folds: rows }.fit(&data, 0).unwrap());
        assert_close(&numbers(&found), &numbers(&expected), 1e-8);
        assert_close(&errors(&found), &errors(&expected), 1e-8);
    }
}

#[test]
fn degenerate_data_give_sensible_models_that_can_be_saved() {
    let ramp: Vec<f64> = (0..12).map(f64::from).collect();
    let lopsided = (0..12).map(|row| if row == 0 { 1e30 } else { 1.0 }).collect();
    // With each, the prediction for every row if there is nothing to learn.
    let cases = [
        (dataset(&[], &ramp), Some(5.5)),
        (dataset(&[vec![0.0; 12], vec![0.1; 12]], &ramp), Some(5.5)),
        (dataset(&vec![vec![0.1; 2]; 3], &[1.0, 2.0]), Some(1.5)),
        (dataset(&[ramp.clone(), ramp.clone()], &[0.7; 12]), Some(0.7)),
        (dataset(&[ramp.clone(), ramp.clone()], &ramp).with_weights(lopsided).unwrap(), None),
        (dataset(&[vec![1.0, 2.0]], &[3.0, 5.0]), None),
        (dataset(&[vec![1.0, 2.0], vec![0.0, 0.0], vec![4.0, 1.0]], &[3.0, 5.0]), None),
        (dataset(&[vec![1e-150, 3e-150, 2e-150], vec![1e60, 0.0, -1e60]], &[1e59, -1e60, 0.0]), None),
    ];
    for (data, constant) in &cases {
        for learner in learners() {
            let model = learner.fit(data, 0).unwrap();
            let predicted = model.predict(data.input()).unwrap();
            assert!(model.converged() && predicted.iter().all(|value| value.is_finite()));
            if let Some(constant) = constant {
                assert_close(&predicted, &vec![*constant; predicted.len()], 1e-12);
            }
            assert_eq!(
                serde_json::from_str::<LinearModel>(&serde_json::to_string(&model).unwrap()).unwrap(),
                model
            );
        }
    }
}

#[test]
fn a_factor_has_a_coefficient_for_each_level_but_the_first() {
    let colours: Factor = ["red", "green", "blue", "red", "green", "blue"].into_iter().map(Some).collect();
    let table = Table::new().with("colour", colours).unwrap().with("fixed", vec![3.0; 6]).unwrap();
    let data = Dataset::new(table, vec![1.0, 4.0, 9.0, 3.0, 6.0, 11.0]).unwrap();
    let model = Pcr { components: 99 }.fit(&data, 0).unwrap();
    let names: Vec<String> = model.coefficients().into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["colour=green", "colour=blue", "fixed"]);
    assert_close(&numbers(&model), &[2.0, 3.0, 8.0, 0.0], 1e-12);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let data = collinear(600, 12, 3.0, 4);
    let fit_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| learners().iter().map(|learner| learner.fit(&data, 7).unwrap()).collect::<Vec<_>>())
    };
    assert_eq!(fit_on(1), fit_on(3));
}

#[test]
fn reaching_the_iteration_limit_is_reported() {
    let data = collinear(40, 10, 1.0, 5);
    assert!(!ElasticNet { max_iterations: 1, ..ElasticNet::lasso(0.001) }.fit(&data, 0).unwrap().converged());
    assert!(!ElasticNetCv { max_iterations: 1, ..ElasticNetCv::lasso() }.fit(&data, 0).unwrap().converged());
}

#[test]
fn impossible_settings_are_refused_by_name() {
    let (net, tuned) = (ElasticNet::default, ElasticNetCv::default);
    let cases: [(AnyLearner, &str); 13] = [
        (Box::new(ElasticNet::lasso(-1.0)), "penalty"),
        (Box::new(ElasticNet::ridge(f64::INFINITY)), "penalty"),
        (Box::new(ElasticNet { mixing: f64::NAN, ..net() }), "mixing"),
        (Box::new(ElasticNet { tolerance: 0.0, ..net() }), "tolerance"),
        (Box::new(ElasticNet { max_iterations: 0, ..net() }), "max_iterations"),
        (Box::new(ElasticNetCv { mixings: vec![], ..tuned() }), "mixings"),
        (Box::new(ElasticNetCv { mixings: vec![0.5, 1.5], ..tuned() }), "mixings"),
        (Box::new(ElasticNetCv { penalties: 1, ..tuned() }), "penalties"),
        (Box::new(ElasticNetCv { penalties: usize::MAX, ..tuned() }), "penalties"),
        (Box::new(ElasticNetCv { penalty_ratio: Some(1.0), ..tuned() }), "penalty_ratio"),
        (Box::new(ElasticNetCv { folds: 1, ..tuned() }), "folds"),
        (Box::new(Pcr { components: 0 }), "components"),
        (Box::new(PcrCv { folds: 0 }), "folds"),
    ];
    for (learner, expected) in cases {
        let error = learner.fit(&collinear(20, 4, 1.0, 6), 0).unwrap_err();
        assert!(matches!(error, Error::Setting { name, .. } if name == expected), "{error}");
    }
}

#[test]
fn a_damaged_model_refuses_to_predict() {
    let data = collinear(20, 4, 1.0, 7);
    let mut saved = serde_json::to_value(Pcr::default().fit(&data, 0).unwrap()).unwrap();
    saved["coefficients"].as_array_mut().unwrap().push(1.into());
    let damaged: LinearModel = serde_json::from_value(saved).unwrap();
    assert!(matches!(damaged.predict(data.input()), Err(Error::Saved(_))));
}

#[test]
fn a_search_keeps_the_lasso_a_lasso() {
    fn at_last_values<L: Tunable>(mut learner: L) -> L {
        learner
            .space(7)
            .iter()
            .for_each(|setting| (setting.set)(&mut learner, *setting.values.last().unwrap()));
        learner
    }
    assert_eq!(at_last_values(ElasticNet::lasso(1.0)), ElasticNet::lasso(1e-4));
    assert_eq!(at_last_values(ElasticNet::default()).mixing, 0.9);
    assert_eq!(at_last_values(Pcr::default()), Pcr { components: 7 });
}
