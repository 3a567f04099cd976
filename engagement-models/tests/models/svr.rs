//! Support vector regression against scikit-learn, and against its own conditions of optimality.

use engagement_models::{Dataset, Error, Kernel, Learner, Model, Svr, SvrCv, SvrModel, Table, Tunable};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Deserialize;
use serde_json::json;

use crate::{assert_close, fixture};

const KERNELS: [Kernel; 2] = [Kernel::Linear, Kernel::Rbf { gamma: 1.0 }];

#[derive(Deserialize)]
struct References {
    tables: Vec<Reference>,
}

/// The columns run on past the target, with the rows to predict.
#[derive(Deserialize)]
struct Reference {
    columns: Vec<Vec<f64>>,
    target: Vec<f64>,
    weights: Vec<f64>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    gamma: Option<f64>,
    cost: f64,
    epsilon: f64,
    weighted: bool,
    predictions: Vec<f64>,
    support_vectors: usize,
    slopes: Option<Vec<f64>>,
    leave_one_out_rmse: f64,
}

/// Calls `check` with each case, its settings, its training data and its new rows.
fn for_each_case(check: impl Fn(&Case, Svr, &Dataset, &Table)) {
    let References { tables } = serde_json::from_slice(&std::fs::read(fixture("svr.json")).unwrap()).unwrap();
    assert_eq!(tables.iter().map(|table| table.cases.len()).sum::<usize>(), 16);
    for Reference { columns, target, weights, cases } in tables {
        let all = table(columns);
        let rows: Vec<usize> = (0..all.rows()).collect();
        let (old, new) = rows.split_at(target.len());
        let plain = Dataset::new(all.select(old), target).unwrap();
        let weighted = plain.clone().with_weights(weights).unwrap();
        for case in cases {
            let kernel = case.gamma.map_or(Kernel::Linear, |gamma| Kernel::Rbf { gamma });
            let svr = Svr { kernel, cost: case.cost, epsilon: case.epsilon, ..Svr::default() };
            check(&case, svr, if case.weighted { &weighted } else { &plain }, &all.select(new));
        }
    }
}

fn table(columns: Vec<Vec<f64>>) -> Table {
    let add = |table: Table, (index, column)| table.with(format!("x{index}"), column).unwrap();
    columns.into_iter().enumerate().fold(Table::new(), add)
}

/// Small counts, so that rows and residuals tie.
fn counts(rows: usize, width: usize, seed: u64) -> Dataset {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut column = || (0..rows).map(|_| f64::from(rng.random_range(0..6))).collect::<Vec<_>>();
    let (noise, columns) = (column(), (0..width).map(|_| column()).collect::<Vec<_>>());
    let target = (0..rows).map(|row| noise[row] + columns[0][row].powi(2)).collect();
    Dataset::new(table(columns), target).unwrap()
}

fn fitted(model: &SvrModel, data: &Dataset) -> Vec<f64> {
    model.predict(data.input()).unwrap()
}

#[test]
fn fits_match_scikit_learn() {
    for_each_case(|case, svr, data, new| {
        let model = svr.fit(data, 0).unwrap();
        assert!(model.converged() && model.trials().is_empty());
        assert_close(&model.predict(new).unwrap(), &case.predictions, 1e-3);
        assert_eq!(model.support_vectors(), case.support_vectors, "{svr:?}");
        let slopes: Vec<f64> = model.weights().into_iter().flatten().map(|(_, weight)| weight).collect();
        assert_close(&slopes, case.slopes.as_deref().unwrap_or_default(), 1e-4);
    });
}

#[test]
fn held_out_errors_match_scikit_learn_refitting_from_scratch() {
    for_each_case(|case, Svr { kernel, cost, epsilon, .. }, data, _| {
        let (kernels, costs, folds) = (vec![kernel], vec![cost], data.target().len());
        let search = SvrCv { kernels, costs, folds, epsilon, search_tolerance: 1e-6, ..SvrCv::default() };
        let model = search.fit(data, 0).unwrap();
        assert!(model.converged());
        assert_close(&[model.trials()[0].rmse], &[case.leave_one_out_rmse], 1e-4);
    });
}

#[test]
fn the_search_refits_its_best_trial() {
    let data = counts(80, 3, 1);
    for (search, size) in [(SvrCv::linear(), 4), (SvrCv::rbf(), 12)] {
        let model = search.fit(&data, 0).unwrap();
        let best = model.trials().iter().min_by(|a, b| a.rmse.total_cmp(&b.rmse)).unwrap();
        let chosen = Svr { kernel: best.kernel, cost: best.cost, ..Svr::default() };
        assert_eq!((model.settings(), model.trials().len()), (&chosen, size));
        assert_eq!(fitted(&model, &data), fitted(&chosen.fit(&data, 0).unwrap(), &data));
        assert_eq!(chosen.space(3).iter().map(|dimension| dimension.values.len()).product::<usize>(), size);
    }
}

/// Rows beyond the tube have duals at their bounds and rows inside have none, and yet the duals sum to 0.
#[test]
fn residuals_meet_the_conditions_of_optimality() {
    let mut rng = Pcg64::seed_from_u64(2);
    for seed in 0..60 {
        let (rows, kernel) = (rng.random_range(2..70), KERNELS[seed as usize % 2]);
        let data = counts(rows, rng.random_range(1..12), seed);
        let svr = Svr { kernel, cost: 10_f64.powf(rng.random_range(-4.0..2.0)), ..Svr::default() };
        let model = svr.fit(&data, 0).unwrap();
        let mean = data.target().iter().sum::<f64>() / rows as f64;
        let sd = (data.target().iter().map(|y| (y - mean).powi(2)).sum::<f64>() / rows as f64).sqrt();
        let residuals: Vec<f64> =
            data.target().iter().zip(fitted(&model, &data)).map(|(y, f)| (y - f) / sd).collect();
        let beyond =
            |sign: f64, edge: f64| residuals.iter().filter(|&residual| sign * residual > edge).count();
        let [outside, not_inside] = [0.1001, 0.0999].map(|edge| [beyond(1.0, edge), beyond(-1.0, edge)]);
        assert!(
            model.converged() && outside[0] <= not_inside[1] && outside[1] <= not_inside[0],
            "{seed}: {svr:?}"
        );
        assert!(
            (outside.iter().sum()..=not_inside.iter().sum()).contains(&model.support_vectors()),
            "{seed}: {svr:?}"
        );
    }
}

/// Columns of zeros change nothing but the solver, once there are as many columns as rows.
#[test]
fn both_solvers_find_the_same_linear_model() {
    for seed in 0..20 {
        let data = counts(10 + 2 * seed as usize, 4, seed);
        let add_zeros =
            |table: Table, index| table.with(format!("zero{index}"), vec![0.0; data.target().len()]).unwrap();
        let wide =
            Dataset::new((0..50).fold(data.input().clone(), add_zeros), data.target().to_vec()).unwrap();
        let cost = 10_f64.powi(seed as i32 % 5 - 3);
        let svr = Svr { kernel: Kernel::Linear, cost, tolerance: 1e-8, ..Svr::default() };
        let [narrow, wide] = [&data, &wide].map(|data| fitted(&svr.fit(data, 0).unwrap(), data));
        assert_close(&narrow, &wide, 2e-3);
    }
}

#[test]
fn the_weights_and_intercept_give_the_predictions() {
    let data = counts(50, 3, 3);
    let model = Svr { kernel: Kernel::Linear, ..Svr::default() }.fit(&data, 0).unwrap();
    let weights = model.weights().unwrap();
    let by_hand = |row: usize| {
        let terms = weights.iter().map(|(name, weight)| weight * data.input().numeric(name).unwrap()[row]);
        model.intercept().unwrap() + terms.sum::<f64>()
    };
    assert_close(&(0..50).map(by_hand).collect::<Vec<_>>(), &fitted(&model, &data), 1e-10);
}

#[test]
fn neither_threads_nor_the_cache_change_a_bit() {
    // The matrix takes 1.5 MiB.
    let data = counts(600, 3, 4);
    let fit = |threads, cache_megabytes| {
        let search = SvrCv {
            kernels: KERNELS.into(),
            costs: vec![0.1, 1.0],
            folds: 3,
            cache_megabytes,
            ..SvrCv::rbf()
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let model = pool.install(|| search.fit(&data, 5)).unwrap();
        (model.trials().to_vec(), fitted(&model, &data))
    };
    assert_eq!(fit(1, 256), fit(3, 1));
}

#[test]
fn an_iteration_limit_is_reported() {
    let data = counts(60, 3, 5);
    for kernel in KERNELS {
        let model = Svr { kernel, max_iterations: 2, ..Svr::default() }.fit(&data, 0).unwrap();
        assert!(!model.converged() && fitted(&model, &data).iter().all(|value| value.is_finite()));
        let model = SvrCv { kernels: vec![kernel], max_iterations: 2, ..SvrCv::rbf() }.fit(&data, 0).unwrap();
        assert!(!model.converged() && model.trials().iter().all(|trial| !trial.converged));
    }
}

#[test]
fn degenerate_data_give_the_obvious_answers() {
    let rising = vec![1.0, 2.0, 3.0, 4.0, 5.0];
    let no_columns = table(vec![rising.clone()]).retain(|_, _| false);
    let cases = [
        (no_columns, rising.clone(), vec![3.0; 5]),
        (table(vec![vec![0.0; 5], vec![7.0; 5]]), rising.clone(), vec![3.0; 5]),
        (table(vec![rising.clone()]), vec![4.0; 5], vec![4.0; 5]),
        (table(vec![rising.clone(); 2]), rising.clone(), rising),
        (table(vec![vec![0.0, 1.0]]), vec![2.0, 6.0], vec![2.0, 6.0]),
    ];
    for (input, target, expected) in cases {
        let data = Dataset::new(input, target).unwrap();
        for kernel in KERNELS {
            let search =
                SvrCv { kernels: vec![kernel], costs: vec![100.0], epsilon: 0.0, ..SvrCv::default() };
            let model = search.fit(&data, 0).unwrap();
            assert!(model.converged() && model.trials()[0].rmse.is_finite());
            assert_close(&fitted(&model, &data), &expected, 1e-4);
        }
    }
}

#[test]
fn the_linear_fit_converges_at_the_ends_of_its_settings() {
    let data = counts(200, 8, 6);
    let copy = data.input().numeric("x0").unwrap().to_vec();
    let data =
        Dataset::new(data.input().clone().with("copy", copy).unwrap(), data.target().to_vec()).unwrap();
    for (cost, epsilon) in [(1e-12, 0.0), (1e6, 0.0), (1e6, 0.1), (1e6, 1.0), (1.0, 1e6)] {
        let svr = Svr { kernel: Kernel::Linear, cost, epsilon, tolerance: 1e-10, ..Svr::default() };
        assert!(svr.fit(&data, 0).unwrap().converged(), "{svr:?}");
    }
}

/// Few rows that tie put residuals exactly on the corners of the loss, where rounding decides their side.
#[test]
fn the_linear_fit_converges_when_rows_tie() {
    let costs = vec![1e-6, 1e-3, 1.0, 1e3, 1e6];
    for seed in 0..300 {
        let data = counts(4 + seed % 13, 1 + seed % 3, seed as u64);
        let epsilon = [0.0, 0.0, 0.1, 1.0][seed % 4];
        let search = SvrCv { costs: costs.clone(), epsilon, folds: 3, ..SvrCv::linear() };
        assert!(search.fit(&data, 0).unwrap().converged(), "{seed}");
    }
}

#[test]
fn the_rbf_model_is_level_far_from_the_data() {
    let model = Svr::default().fit(&counts(30, 1, 7), 0).unwrap();
    let far = model.predict(&table(vec![vec![1e3, 1e60, -1e60]])).unwrap();
    assert_close(&far, &[far[0]; 3], 1e-12);
}

#[test]
fn impossible_settings_and_sizes_are_refused() {
    let search = SvrCv::default;
    let cases = [
        ("kernels", SvrCv { kernels: vec![], ..search() }),
        ("gamma", SvrCv { kernels: vec![Kernel::Rbf { gamma: 0.0 }], ..search() }),
        ("costs", SvrCv { costs: vec![], ..search() }),
        ("costs", SvrCv { costs: vec![1.0; 4000], ..search() }),
        ("cost", SvrCv { costs: vec![1.0, f64::NAN], ..search() }),
        ("folds", SvrCv { folds: 1, ..search() }),
        ("epsilon", SvrCv { epsilon: -0.1, ..search() }),
        ("tolerance", SvrCv { tolerance: 0.0, ..search() }),
        ("search_tolerance", SvrCv { search_tolerance: f64::INFINITY, ..search() }),
        ("max_iterations", SvrCv { max_iterations: 0, ..search() }),
        ("cache_megabytes", SvrCv { cache_megabytes: 0, ..search() }),
    ];
    let data = counts(10, 1, 8);
    for (expected, search) in cases {
        assert!(
            matches!(search.fit(&data, 0), Err(Error::Setting { name, .. }) if name == expected),
            "{expected}"
        );
    }
    assert!(matches!(
        Svr { cost: 0.0, ..Svr::default() }.fit(&data, 0),
        Err(Error::Setting { name: "cost", .. })
    ));
    assert!(matches!(Svr::default().fit(&counts(200_001, 1, 8), 0), Err(Error::Data(_))));
}

#[test]
fn saved_models_predict_the_same_unless_damaged() {
    let data = counts(30, 2, 9);
    for (kernel, part) in KERNELS.into_iter().zip(["/function/slopes", "/function/expansion/0/1"]) {
        let model = Svr { kernel, ..Svr::default() }.fit(&data, 0).unwrap();
        let saved = serde_json::to_string(&model).unwrap();
        assert_eq!(fitted(&serde_json::from_str(&saved).unwrap(), &data), fitted(&model, &data));
        let bad_kernel = json!({ "rbf": { "gamma": -1.0 } });
        for (part, damage) in
            [(part, json!([1.0])), ("/standardiser", json!([])), ("/settings/kernel", bad_kernel)]
        {
            let mut value = serde_json::to_value(&model).unwrap();
            *value.pointer_mut(part).unwrap() = damage;
            let damaged: SvrModel = serde_json::from_value(value).unwrap();
            assert!(matches!(damaged.predict(data.input()), Err(Error::Saved(_))));
        }
    }
}
