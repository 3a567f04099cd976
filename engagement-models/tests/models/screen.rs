//! The filters for rare and collinear features.

use engagement_models::{
    Dataset, ElasticNet, Error, Factor, Learner, Lstm, Model, Screen, ScreenModel, Sequences, Table, load,
    save,
};
use engagement_stats::pearson;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::assert_close;

const NAN: f64 = f64::NAN;

fn table<const ROWS: usize>(columns: &[(&str, [f64; ROWS])]) -> Table {
    columns.iter().fold(Table::new(), |table, (name, values)| table.with(*name, values.to_vec()).unwrap())
}

fn ridge() -> Screen<ElasticNet> {
    Screen::new(ElasticNet::ridge(1e-9))
}

#[test]
fn coverage_counts_the_weight_of_values_that_are_neither_zero_nor_missing() {
    let input = table(&[
        ("fifth", [1.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        ("tenth", [0.0, 0.0, 0.0, NAN, NAN, NAN, NAN, NAN, NAN, 5.0]),
        ("constant", [3.0; 10]),
        ("empty", [NAN; 10]),
    ]);
    let input = input.with("group", (0..10).map(|row| (row > 0).then_some("a")).collect::<Factor>()).unwrap();
    let data = Dataset::new(input, (0..10).map(f64::from).collect()).unwrap();
    assert!(ridge().fit(&data, 0).unwrap().columns().eq(["fifth", "group"]));
    let data = data.with_weights([&[1.0; 9][..], &[3.0]].concat()).unwrap();
    assert!(ridge().fit(&data, 0).unwrap().columns().eq(["tenth", "group"]));
}

#[test]
fn a_feature_is_dropped_just_if_a_more_predictive_twin_is_kept() {
    for seed in 0..20 {
        let random = &mut Pcg64::seed_from_u64(seed);
        let mut near = |base: &[f64], sign: f64| -> Vec<f64> {
            let noise = random.random_range(0.1..0.7);
            base.iter().map(|value| sign * value + noise * random.random::<f64>()).collect()
        };
        let base = near(&(0..43).map(|row| f64::from(row) / 43.0).collect::<Vec<_>>(), 1.0);
        let columns: Vec<Vec<f64>> =
            [1.0, -1.0].repeat(6).into_iter().map(|sign| near(&base, sign)).collect();
        let input =
            (0..12).fold(Table::new(), |table, at| table.with(at.to_string(), columns[at].clone()).unwrap());
        let model = ridge().fit(&Dataset::new(input, base.clone()).unwrap(), 0).unwrap();
        let kept: Vec<usize> = model.columns().map(|name| name.parse().unwrap()).collect();
        let r = |at: usize, other: &[f64]| pearson(&columns[at], other).unwrap().abs();
        for (at, column) in columns.iter().enumerate() {
            let is_beaten = kept.iter().any(|&by| r(by, &base) > r(at, &base) && r(by, column) > 0.9);
            assert_eq!(kept.contains(&at), !is_beaten);
        }
        assert!(kept.len() < 12);
    }
}

#[test]
fn a_saved_model_fills_gaps_with_the_training_median_and_needs_no_dropped_column() {
    let input = table(&[("x", [1.0, 2.0, NAN, 9.0]), ("zero", [0.0; 4])]);
    let model = ridge().fit(&Dataset::new(input, vec![10.0, 20.0, 20.0, 90.0]).unwrap(), 0).unwrap();
    let model: ScreenModel<<ElasticNet as Learner>::Model> = load(&save(&model).unwrap()).unwrap();
    assert_close(&model.predict(&table(&[("x", [NAN, 7.0, 8.0])])).unwrap(), &[20.0, 70.0, 80.0], 1e-5);
}

#[test]
fn a_weekly_feature_is_judged_over_all_its_weeks() {
    // Each student posts in one week of six, and only the first ever uploads.
    let week = |week: usize| {
        let posts: [f64; 6] = std::array::from_fn(|row| if row == week { 1.0 + row as f64 } else { 0.0 });
        let words = posts.map(|posts| posts * (posts + 9.0));
        let uploads = [1.0 + week as f64, 0.0, 0.0, 0.0, 0.0, 0.0];
        table(&[
            ("words", words),
            ("posts", posts),
            ("uploads", uploads),
            ("gaps", [1.0, NAN, 2.0, 1.0, 0.0, 1.0]),
        ])
    };
    let target = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let input = Sequences::new(table(&[("total", target), ("zero", [0.0; 6])]), (0..6).map(week).collect());
    let data = Dataset::new(input.unwrap(), target.into()).unwrap();
    let model = Screen::new(Lstm::default()).fit(&data, 0).unwrap();
    assert_eq!(model.columns().collect::<Vec<_>>(), ["total", "posts", "gaps"]);
    assert!(model.predict(data.input()).unwrap().iter().all(|value| value.is_finite()));
}

#[test]
fn with_nothing_left_the_mean_is_predicted_and_bad_input_is_refused() {
    let data = |x: [f64; 2]| Dataset::new(table(&[("x", x)]), vec![1.0, 3.0]).unwrap();
    assert_eq!(ridge().fit(&data([0.0; 2]), 0).unwrap().predict(&Table::with_rows(1)).unwrap(), [2.0]);
    assert!(matches!(ridge().fit(&data([0.0, f64::INFINITY]), 0), Err(Error::Value { row: 1, .. })));
    assert!(matches!(ridge().fit(&data([0.0; 2]).select(&[]), 0), Err(Error::Data(_))));
    for screen in [Screen { min_coverage: 20.0, ..ridge() }, Screen { max_correlation: NAN, ..ridge() }] {
        assert!(matches!(screen.fit(&data([0.0, 1.0]), 0), Err(Error::Setting { .. })));
    }
}
