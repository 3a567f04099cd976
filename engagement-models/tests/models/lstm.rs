//! The LSTM on tasks with known answers, and on bad input. Its gradients are tested beside its code.

use engagement_models::{
    Accuracy, Dataset, Error, Factor, GridSearch, Learner, Lstm, LstmModel, Model, Progress, Rows, Screen,
    Sequences, Table, cross_validate, load, save,
};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{from_value, json};

use crate::assert_close;

const SMALL: Lstm = Lstm {
    cells: 8,
    hidden: 8,
    dropout: 0.1,
    rate: 0.01,
    batch: 32,
    epochs: 200,
    validation: 0.2,
    patience: 20,
};

fn column(name: &str, values: &[f64]) -> Table {
    Table::new().with(name, values.to_vec()).unwrap()
}

/// Each student reads in one week of six and takes a quiz in another. Reading first is worth a mark, and `prior` adds
/// to that. No total, and no single week, tells who read first.
fn read_then_quiz(rows: usize, seed: u64) -> (Table, Vec<Table>, Vec<f64>) {
    let random = &mut Pcg64::seed_from_u64(seed);
    let mut order = [0, 1, 2, 3, 4, 5];
    let mut draw = |_| {
        order.shuffle(random);
        ([order[0], order[1]], random.random::<f64>())
    };
    let (when, prior): (Vec<[usize; 2]>, Vec<f64>) = (0..rows).map(&mut draw).unzip();
    let week = |week| {
        let did = |what: usize| when.iter().map(|when| f64::from(when[what] == week)).collect::<Vec<_>>();
        column("read", &did(0)).with("quiz", did(1)).unwrap()
    };
    let target =
        when.iter().zip(&prior).map(|([read, quiz], prior)| f64::from(read < quiz) + prior).collect();
    (column("prior", &prior), (0..6).map(week).collect(), target)
}

fn dataset((global, weeks, target): (Table, Vec<Table>, Vec<f64>)) -> Dataset<Sequences> {
    Dataset::new(Sequences::new(global, weeks).unwrap(), target).unwrap()
}

fn r2(model: &impl Model<Input = Sequences, Output = f64>, data: &Dataset<Sequences>) -> f64 {
    Accuracy::of(data.target().iter().copied().zip(model.predict(data.input()).unwrap())).r2
}

fn message<T>(result: Result<T, Error>) -> String {
    result.err().unwrap().to_string()
}

#[test]
fn it_learns_which_of_two_things_came_first() {
    for seed in 0..3 {
        let model = Lstm::default().fit(&dataset(read_then_quiz(200, seed)), seed).unwrap();
        let (global, mut weeks, target) = read_then_quiz(200, 99);
        let forwards = r2(&model, &dataset((global.clone(), weeks.clone(), target.clone())));
        weeks.reverse();
        let backwards = r2(&model, &dataset((global, weeks, target)));
        assert!(forwards > 0.9 && backwards < -1.0 && model.converged(), "{forwards}, {backwards}");
    }
}

#[test]
fn it_keeps_the_epoch_that_validated_best() {
    let (global, weeks, _) = read_then_quiz(60, 1);
    let data = dataset((global, weeks, read_then_quiz(60, 2).2));
    let model = SMALL.fit(&data, 1).unwrap();
    let losses = model.validation_losses();
    let best = (0..losses.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap();
    assert!(model.converged() && losses.len() == best + SMALL.patience + 2);
    let cut_short = Lstm { epochs: best + 1, ..SMALL }.fit(&data, 1).unwrap();
    assert!(!cut_short.converged());
    assert_eq!(cut_short.predict(data.input()), model.predict(data.input()));
}

#[test]
fn held_out_rows_do_not_train() {
    // A row's level tells its target, which can be learnt only by training on that row.
    let names: Vec<String> = (0..20).map(|row| row.to_string()).collect();
    let global = Table::new().with("who", names.iter().map(|name| Some(name.as_str())).collect::<Factor>());
    let data = dataset((global.unwrap(), Vec::new(), (0..20).map(|row| f64::from(row * 7 % 20)).collect()));
    let model = Lstm { dropout: 0.0, patience: 200, ..SMALL }.fit(&data, 1).unwrap();
    assert!(model.losses()[199] < 0.01 && model.validation_losses()[199] > 0.3);
}

#[test]
fn it_is_tuned_and_screened_inside_the_fold_loop_alike_on_any_threads() {
    let data = dataset(read_then_quiz(120, 1));
    let learner = Screen::new(GridSearch { folds: 2, ..GridSearch::new(Lstm { epochs: 3, ..SMALL }) });
    assert_eq!(learner.fit(&data, 1).unwrap().inner().trials().len(), 9);
    let [one, three] = [1, 3].map(|threads| {
        let (folds, pool) = (data.folds(4, 1).unwrap(), rayon::ThreadPoolBuilder::new().num_threads(threads));
        let run =
            || cross_validate(&Screen::new(SMALL), &folds, 1, Progress::NONE, |rows| Ok(data.split(rows)));
        pool.build().unwrap().install(run).unwrap()
    });
    assert!(one == three && Accuracy::pooled(&one).r2 > 0.8);
}

#[test]
fn a_large_batch_gives_the_same_model_on_any_threads() {
    let data = dataset(read_then_quiz(1_000, 1));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Lstm { batch: 700, epochs: 3, ..SMALL }.fit(&data, 1)).unwrap()
    });
    assert_eq!(one, three);
}

#[test]
fn a_saved_model_finds_its_columns_by_name_and_predicts_each_row_alone() {
    let (global, weeks, target) = read_then_quiz(70, 1);
    let data = dataset((global.clone(), weeks.clone(), target));
    let model = SMALL.fit(&data, 1).unwrap();
    assert_ne!(model, SMALL.fit(&data, 2).unwrap());
    let (loaded, predicted): (LstmModel, _) =
        (load(&save(&model).unwrap()).unwrap(), model.predict(data.input()).unwrap());
    let rearrange = |week: &Table| {
        let extra = column("extra", &[f64::NAN; 70]);
        ["quiz", "read"]
            .into_iter()
            .fold(extra, |table, name| table.with(name, week.numeric(name).unwrap().to_vec()).unwrap())
    };
    let input = Sequences::new(global, weeks.iter().map(rearrange).collect()).unwrap();
    assert_eq!(loaded.predict(&input).unwrap(), predicted);
    assert_eq!(loaded.predict(&input.select(&[69, 3])).unwrap(), [predicted[69], predicted[3]]);
    assert!(loaded.predict(&input.select(&[])).unwrap().is_empty());
}

#[test]
fn with_constant_columns_or_none_it_learns_the_weighted_mean() {
    let constant = column("same", &[7.0; 4]);
    for (global, weeks) in
        [(Table::with_rows(4), 0), (Table::with_rows(4), 2), (constant.clone(), 0), (constant, 3)]
    {
        let data = dataset((global.clone(), vec![global; weeks], vec![0.0, 0.0, 0.0, 10.0]));
        let data = data.with_weights(vec![1.0, 1.0, 1.0, 7.0]).unwrap();
        let model = Lstm { validation: 0.0, dropout: 0.0, patience: 200, ..SMALL }.fit(&data, 1).unwrap();
        assert_close(&model.predict(data.input()).unwrap(), &[7.0; 4], 0.05);
    }
}

#[test]
fn two_rows_a_constant_target_and_far_values_give_sound_predictions() {
    let input = |values: &[f64]| Sequences::new(column("x", values), vec![column("x", values); 2]).unwrap();
    let fit = |target| SMALL.fit(&Dataset::new(input(&[-1.0, 1.0]), target).unwrap(), 1).unwrap();
    assert_eq!(fit(vec![3.0, 3.0]).predict(&input(&[0.0, 9.0])).unwrap(), [3.0, 3.0]);
    let model = fit(vec![0.0, 1.0]);
    assert_eq!(model.predict(&input(&[-1e60, 1e60])).unwrap(), model.predict(&input(&[-5.0, 5.0])).unwrap());
}

#[test]
fn a_weekly_factor_is_matched_by_level() {
    let week = |levels: [&str; 2]| {
        Table::new().with("mode", (0..40).map(|row| Some(levels[row % 2])).collect::<Factor>()).unwrap()
    };
    let target: Vec<f64> = (0..40).map(|row| f64::from(row % 2)).collect();
    let [train, test] = [[["home", "class"], ["class", "home"]], [["class", "home"], ["home", "class"]]]
        .map(|weeks| dataset((Table::with_rows(40), weeks.map(week).into(), target.clone())));
    let model = SMALL.fit(&train, 1).unwrap();
    assert_close(&model.predict(test.input()).unwrap()[..2], &[1.0, 0.0], 0.1);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let (good, gap) = (column("x", &[1.0, 2.0, 3.0]), column("x", &[1.0, f64::NAN, 3.0]));
    let sequences = |weeks: &[&Table]| Sequences::new(good.clone(), weeks.iter().copied().cloned().collect());
    let fit = |weeks: &[&Table]| SMALL.fit(&Dataset::new(sequences(weeks)?, vec![1.0, 2.0, 3.0])?, 1);
    let (model, other) = (fit(&[&good, &good]).unwrap(), column("y", &[0.0; 3]));
    let wider = good.clone().with("y", vec![0.0; 3]).unwrap();
    let levels = Table::new().with("x", [Some("a"); 3].into_iter().collect::<Factor>()).unwrap();
    let predict = |weeks: &[&Table]| message(model.predict(&sequences(weeks).unwrap()));
    for (found, expected) in [
        (message(fit(&[&good, &good, &gap])), "row 2 of `x` is missing (NaN) in week 3"),
        (message(fit(&[&good, &column("x", &[1.0])])), "week 2 has 1 rows but the global table has 3"),
        (message(fit(&[&good, &wider])), "`y` is missing from week 1"),
        (message(fit(&[&good, &other])), "`x` is missing from week 2"),
        (message(fit(&[&good, &levels])), "`x` is of another kind in week 2"),
        (message(fit(&[&good; 1_001])), "the limit is 1000"),
        (message(SMALL.fit(&dataset(read_then_quiz(1, 1)), 1)), "at least 2 rows, but there are 1"),
        (message(SMALL.fit(&dataset(read_then_quiz(0, 1)), 1)), "at least 2 rows, but there are 0"),
        (
            message(SMALL.fit(&dataset((good.clone(), vec![], vec![1.0, 2.0, f64::NAN])), 1)),
            "row 3 of `target`",
        ),
        (predict(&[&gap, &good]), "row 2 of `x` is missing (NaN) in week 1"),
        (predict(&[&other, &other]), "`x` of the weekly tables is missing"),
        (predict(&[&good]), "the number of weeks is 1, but the model was fitted on 2"),
        (predict(&[]), "the number of weeks is 0"),
    ] {
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn impossible_settings_and_damaged_models_are_refused() {
    let data = dataset(read_then_quiz(20, 1));
    for (settings, blamed) in [
        (Lstm { cells: 0, ..SMALL }, "cells"),
        (Lstm { hidden: usize::MAX, ..SMALL }, "hidden"),
        (Lstm { dropout: 1.0, ..SMALL }, "dropout"),
        (Lstm { validation: f64::NAN, ..SMALL }, "validation"),
        (Lstm { rate: 1e30, ..SMALL }, "rate"),
        (Lstm { batch: 0, ..SMALL }, "batch"),
        (Lstm { epochs: 0, ..SMALL }, "epochs"),
    ] {
        assert!(
            matches!(settings.fit(&data, 0), Err(Error::Setting { name, .. }) if name == blamed),
            "{blamed}"
        );
    }
    for field in ["/parameters", "/preparation/weekly/scales", "/preparation/global/encoder"] {
        let mut saved = json!(SMALL.fit(&data, 0).unwrap());
        saved.pointer_mut(field).unwrap().as_array_mut().unwrap().pop();
        assert!(matches!(
            from_value::<LstmModel>(saved).unwrap().predict(data.input()),
            Err(Error::Saved(_))
        ));
    }
}
