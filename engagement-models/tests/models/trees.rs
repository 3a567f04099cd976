use engagement_models::{
    Dataset, Error, Factor, Forest, ForestModel, ForestOob, Learner, Model, Table, Tunable,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{assert_close, fixture, read_table};

const TRAIN: usize = 300;

fn reference<T: DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

/// Some rows of the fixture, of which the references learnt from the first [`TRAIN`].
fn counts(rows: std::ops::Range<usize>, weighted: bool) -> Dataset {
    let table = read_table(fixture("trees.csv")).select(&rows.collect::<Vec<_>>());
    let weights = table.numeric("weight").unwrap().to_vec();
    let data = Dataset::from_table(table.retain(|name, _| name != "weight"), "y").unwrap();
    if weighted { data.with_weights(weights).unwrap() } else { data }
}

fn table(columns: &[&[f64]]) -> Table {
    let add = |table: Table, (i, column): (usize, &&[f64])| table.with(format!("x{i}"), column.to_vec());
    columns.iter().enumerate().try_fold(Table::new(), add).unwrap()
}

fn dataset(columns: &[&[f64]], target: &[f64]) -> Dataset {
    Dataset::new(table(columns), target.to_vec()).unwrap()
}

fn uniform(rows: usize, seed: u64) -> Vec<f64> {
    Pcg64::seed_from_u64(seed).random_iter().take(rows).collect()
}

fn forest(trees: usize) -> Forest {
    Forest { trees, importance: true, ..Forest::default() }
}

fn full_tree() -> Forest {
    Forest { trees: 1, feature_share: 1.0, min_split: 2, bootstrap: false, ..Forest::default() }
}

fn fitted(settings: &Forest, data: &Dataset) -> Vec<f64> {
    settings.fit(data, 0).unwrap().predict(data.input()).unwrap()
}

fn rmse(predictions: &[f64], target: &[f64]) -> f64 {
    (predictions.iter().zip(target).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / target.len() as f64).sqrt()
}

fn rises(model: &ForestModel) -> Vec<f64> {
    model.importance().unwrap().iter().map(|importance| importance.rise).collect()
}

#[test]
fn a_single_tree_equals_scikit_learns() {
    #[derive(Deserialize)]
    struct Reference {
        trees: [Tree; 4],
    }
    #[derive(Deserialize)]
    struct Tree {
        min_split: usize,
        max_depth: Option<usize>,
        weighted: bool,
        predictions: Vec<f64>,
    }
    let Reference { trees } = reference("trees_sklearn.json");
    for Tree { min_split, max_depth, weighted, predictions } in trees {
        let model =
            Forest { min_split, max_depth, ..full_tree() }.fit(&counts(0..TRAIN, weighted), 1).unwrap();
        assert_close(
            &model.predict(counts(0..predictions.len(), false).input()).unwrap(),
            &predictions,
            1e-8,
        );
        assert_eq!((model.out_of_bag_rmse(), model.importance()), (None, None));
    }
}

#[test]
fn errors_and_importances_agree_with_rangers() {
    #[derive(Deserialize)]
    struct Reference {
        seeds: f64,
        names: Vec<String>,
        mean: [f64; 11],
        sd: [f64; 11],
    }
    const SEEDS: u32 = 10;
    let ranger: Reference = reference("trees_ranger.json");
    let (train, test) = (counts(0..TRAIN, false), counts(TRAIN..400, false));
    let run = |seed: u32| {
        let model = forest(500).fit(&train, seed.into()).unwrap();
        assert!(model.importance().unwrap().iter().map(|importance| &importance.name).eq(&ranger.names[2..]));
        let test_rmse = rmse(&model.predict(test.input()).unwrap(), test.target());
        [vec![model.out_of_bag_rmse().unwrap(), test_rmse], rises(&model)].concat()
    };
    let runs: Vec<_> = (0..SEEDS).map(run).collect();
    for (i, name) in ranger.names.iter().enumerate() {
        let mean = runs.iter().map(|run| run[i]).sum::<f64>() / f64::from(SEEDS);
        let standard_error = ranger.sd[i] * (1.0 / f64::from(SEEDS) + 1.0 / ranger.seeds).sqrt();
        assert!(
            (mean - ranger.mean[i]).abs() < 3.5 * standard_error,
            "{name} is {mean}, not {}",
            ranger.mean[i]
        );
    }
}

#[test]
fn a_full_tree_recalls_every_row_whatever_columns_it_draws() {
    for (seed, rows) in [2, 3, 64, 65, 700, 4096].into_iter().enumerate() {
        let (x, y) = (uniform(rows, seed as u64), uniform(rows, 99));
        let coarse: Vec<f64> = y.iter().map(|y| (y * 3.0).floor()).collect();
        let data = dataset(&[&coarse, &x, &coarse], &y);
        assert_close(&fitted(&Forest { feature_share: 0.01, ..full_tree() }, &data), &y, 0.0);
    }
}

#[test]
fn thresholds_are_midway_and_separate_neighbouring_floats() {
    let model = full_tree().fit(&dataset(&[&[2.0, 10.0]], &[0.0, 1.0]), 0).unwrap();
    assert_eq!(model.predict(&table(&[&[-1e9, 6.0, 6.001, 1e9]])).unwrap(), [0.0, 0.0, 1.0, 1.0]);

    let x = [-0.0, 0.0, 5e-324, 1.0, 1.0_f64.next_up(), 1.0_f64.next_up().next_up()];
    let y = [1.0, 1.0, 2.0, 3.0, 4.0, 5.0];
    assert_eq!(fitted(&full_tree(), &dataset(&[&x], &y)), y);
}

#[test]
fn nodes_of_five_rows_are_not_split_by_default() {
    let settings = Forest { bootstrap: false, trees: 1, ..Forest::default() };
    let x = [0.0, 0.0, 0.0, 5.0, 5.0, 5.0];
    assert_eq!(fitted(&settings, &dataset(&[&x], &x)), x);
    assert_eq!(fitted(&settings, &dataset(&[&x[..5]], &x[..5])), [2.0; 5]);
}

#[test]
fn grouped_bins_resolve_both_the_bulk_and_a_long_tail() {
    let x: Vec<f64> = uniform(20_000, 1).iter().map(|u| 1.0 / u).collect();
    let mut sorted = x.clone();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: f64| sorted.partition_point(|&other| other < value);
    let range = sorted[sorted.len() - 1] - sorted[0];
    for (&found, &expected) in fitted(&full_tree(), &dataset(&[&x], &x)).iter().zip(&x) {
        assert!(rank(found).abs_diff(rank(expected)) <= 10 && (found - expected).abs() <= range / 2000.0);
    }
}

#[test]
fn a_huge_mean_does_not_blur_the_cuts() {
    let data = counts(0..TRAIN, true);
    let shift = |values: &[f64]| values.iter().map(|value| value + 1e9).collect::<Vec<_>>();
    let shifted = Dataset::new(data.input().clone(), shift(data.target())).unwrap();
    let shifted = shifted.with_weights(data.weights().unwrap().to_vec()).unwrap();
    let settings = Forest { min_split: 30, ..full_tree() };
    assert_close(&fitted(&settings, &shifted), &shift(&fitted(&settings, &data)), 1e-4);
}

#[test]
fn light_rows_count_for_nothing_in_errors_and_importances() {
    // Even rows follow the first column. Odd rows follow the second, a hundred times as steeply.
    let (a, b) = (uniform(400, 1), uniform(400, 2));
    let y: Vec<f64> = (0..400).map(|i| [a[i], 100.0 * b[i]][i % 2]).collect();
    let fit = |light: f64| {
        let data = dataset(&[&a, &b], &y).with_weights([1e30, light].repeat(200)).unwrap();
        Forest { feature_share: 1.0, max_depth: Some(3), ..forest(50) }.fit(&data, 0).unwrap()
    };
    for model in [fit(1e20), fit(1e-300)] {
        assert!(model.out_of_bag_rmse().unwrap() < 0.05);
        // Permuting a uniform column that is the target adds twice its variance of 1/12.
        assert_close(&rises(&model), &[1.0 / 6.0, 0.0], 0.025);
    }
    assert!(fit(1e30).out_of_bag_rmse().unwrap() > 10.0);
}

#[test]
fn a_factor_is_permuted_whole() {
    let levels = || (0..600).map(|row| [("a", 0.0), ("b", 3.0), ("c", 6.0)][row % 3]);
    let input = table(&[&uniform(600, 1)])
        .with("single", levels().map(|_| Some("only")).collect::<Factor>())
        .and_then(|table| table.with("kind", levels().map(|(level, _)| Some(level)).collect::<Factor>()));
    let data = Dataset::new(input.unwrap(), levels().map(|(_, y)| y).collect()).unwrap();
    let model = Forest { feature_share: 1.0, ..forest(100) }.fit(&data, 0).unwrap();
    assert_eq!(model.importance().unwrap()[2].name, "kind");
    // Twice the target's variance of 6.
    assert_close(&rises(&model), &[0.0, 0.0, 12.0], 0.4);
}

#[test]
fn constant_columns_and_importance_change_no_prediction() {
    let (x, z, y) = (uniform(50, 1), uniform(50, 2), uniform(50, 3));
    let padded = dataset(&[&[0.0; 50], &x, &[7.0; 50], &z], &y);
    let plain = Forest { importance: false, ..forest(20) };
    assert_eq!(fitted(&forest(20), &padded), fitted(&plain, &dataset(&[&x, &z], &y)));
    assert_eq!(plain.fit(&padded, 0).unwrap().importance(), None);
}

#[test]
fn degenerate_data_give_models_that_can_be_saved() {
    let wide: Vec<Vec<f64>> = (0..40).map(|seed| uniform(8, seed)).collect();
    let no_columns = table(&[&[1.0, 2.0, 3.0]]);
    let cases = [
        dataset(&[&[1.0, 2.0]], &[3.0, 5.0]),
        dataset(&[&wide[0], &wide[0]], &[4.0; 8]),
        dataset(&[&wide[0]], &[1e60, -1e60].repeat(4)),
        dataset(&wide.iter().map(Vec::as_slice).collect::<Vec<_>>(), &wide[0]),
        Dataset::from_table(no_columns, "x0").unwrap(),
    ];
    for (data, seed) in cases.iter().flat_map(|data| (0..4).map(move |seed| (data, seed))) {
        let tuned = ForestOob { forest: forest(5), trial_trees: 10, ..ForestOob::default() };
        for model in [forest(1).fit(data, seed).unwrap(), tuned.fit(data, seed).unwrap()] {
            let loaded: ForestModel = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
            assert_eq!(loaded, model);
            let (predictions, target) = (loaded.predict(data.input()).unwrap(), data.target());
            assert_eq!(predictions.len(), target.len());
            let is_inside = |p: &f64| target.iter().any(|y| y <= p) && target.iter().any(|y| y >= p);
            assert!(predictions.iter().all(is_inside));
        }
    }
}

#[test]
fn the_seed_decides_the_model_and_the_threads_do_not() {
    let data = counts(0..100, true);
    let fit = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            ForestOob { forest: forest(150), trial_trees: 15, ..ForestOob::default() }.fit(&data, seed)
        })
    };
    assert_eq!(fit(1, 1).unwrap(), fit(3, 1).unwrap());
    assert_ne!(fit(1, 1), fit(1, 2));
}

#[test]
fn a_saved_forest_is_small_and_damage_is_refused() {
    let data = counts(0..TRAIN, false);
    let saved = serde_json::to_value(forest(20).fit(&data, 0).unwrap()).unwrap();
    assert!(saved.to_string().len() < 12 * 20 * TRAIN);

    let works = |pointer: &str, value: Value| {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        serde_json::from_value::<ForestModel>(damaged).is_ok_and(|model| model.predict(data.input()).is_ok())
    };
    let tree = |columns: &[u16], thresholds: usize, leaves: usize| json!({"columns": columns, "thresholds": vec![1.0; thresholds], "leaves": vec![1.0; leaves]});
    assert!(works("/trees/0", tree(&[9, 0, 0], 1, 2)));
    for damaged in [
        tree(&[10, 0, 0], 1, 2),
        tree(&[], 0, 0),
        tree(&[1, 0], 1, 1),
        tree(&[0, 1, 0], 1, 2),
        tree(&[1, 0, 0], 0, 2),
        tree(&[1, 0, 0], 1, 1),
        tree(&[1, 0, 0], 1, 3),
    ] {
        assert!(!works("/trees/0", damaged));
    }
    assert!(!works("/trees", json!([])) && !works("/encoder", json!([])));
}

#[test]
fn tuning_suits_the_settings_to_the_data() {
    let columns: Vec<Vec<f64>> = (0..10).map(|seed| uniform(200, seed)).collect();
    let columns: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
    let tuned =
        ForestOob { forest: forest(100), min_splits: vec![3, 150], trial_trees: 30, ..ForestOob::default() };

    let clean = dataset(&columns, columns[0]);
    let model = tuned.fit(&clean, 0).unwrap();
    let chosen = Forest { feature_share: 2.0 / 3.0, min_split: 3, ..forest(100) };
    assert_eq!(model, chosen.fit(&clean, 0).unwrap());

    let noise = dataset(&columns, &uniform(200, 99));
    assert_eq!(tuned.fit(&noise, 0).unwrap().settings().min_split, 150);
}

#[test]
fn small_trials_choose_what_suits_the_full_forest() {
    let data = counts(0..TRAIN, false);
    let prefers_deep = |trees, seed| {
        let fit = |min_split| Forest { trees, min_split, ..Forest::default() }.fit(&data, seed).unwrap();
        fit(2).out_of_bag_rmse() < fit(20).out_of_bag_rmse()
    };
    let tuned = ForestOob {
        forest: Forest { trees: 100, ..Forest::default() },
        feature_shares: vec![1.0 / 3.0],
        min_splits: vec![20, 2],
        trial_trees: 10,
    };
    let chooses_deep = |seed| tuned.fit(&data, seed).unwrap().settings().min_split == 2;
    let wins = |deep_wins: &dyn Fn(u64) -> bool| (0..30).filter(|&seed| deep_wins(seed)).count();
    let (large, small) = (wins(&|seed| prefers_deep(100, seed)), wins(&|seed| prefers_deep(10, seed)));
    let corrected = wins(&chooses_deep);
    assert!(
        large >= 27 && corrected >= 24 && corrected > small + 5,
        "{large}, {small} and {corrected} of 30"
    );
}

#[test]
fn each_dimension_sets_the_field_that_it_names() {
    let space = Forest::default().space(10);
    assert_eq!(space.len(), 2);
    for dimension in space {
        let mut settings = Forest::default();
        (dimension.set)(&mut settings, dimension.values[0]);
        assert_eq!(json!(settings)[dimension.name].as_f64(), Some(dimension.values[0]));
    }
}

#[test]
fn impossible_settings_are_named() {
    type Change = fn(&mut ForestOob);
    let cases: [(&str, Change); 15] = [
        ("trees", |tuned| tuned.forest.trees = 0),
        ("trees", |tuned| tuned.forest.trees = usize::MAX),
        ("trees", |tuned| tuned.forest.trees = 60_000),
        ("feature_share", |tuned| tuned.forest.feature_share = 0.0),
        ("feature_share", |tuned| tuned.forest.feature_share = f64::NAN),
        ("min_split", |tuned| tuned.forest.min_split = 1),
        ("max_depth", |tuned| tuned.forest.max_depth = Some(0)),
        ("importance", |tuned| tuned.forest = Forest { bootstrap: false, ..forest(5) }),
        ("bootstrap", |tuned| tuned.forest.bootstrap = false),
        ("feature_shares", |tuned| tuned.feature_shares.clear()),
        ("feature_shares", |tuned| tuned.feature_shares.push(1.5)),
        ("feature_shares", |tuned| tuned.feature_shares = vec![0.5; 1000]),
        ("min_splits", |tuned| tuned.min_splits.clear()),
        ("min_splits", |tuned| tuned.min_splits.push(1)),
        ("trial_trees", |tuned| tuned.trial_trees = 9),
    ];
    let data = dataset(&[&[0.0; 20_000]], &[0.0; 20_000]);
    for (i, (field, change)) in cases.into_iter().enumerate() {
        let mut tuned = ForestOob::default();
        change(&mut tuned);
        let error = tuned.fit(&data, 0).unwrap_err();
        assert!(matches!(error, Error::Setting { name, .. } if name == field), "{error}");
        // The first eight concern the forest itself.
        if i < 8 {
            assert_eq!(tuned.forest.fit(&data, 0), Err(error));
        }
    }
}
