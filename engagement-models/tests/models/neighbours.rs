//! Nearest neighbours against scikit-learn, and balancing inside the fold.

use engagement_models::*;
use engagement_stats::{Confusion, mean};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Deserialize;

use crate::{assert_close, fixture};

fn table(columns: impl IntoIterator<Item = Vec<f64>>) -> Table {
    (0..).zip(columns).fold(Table::new(), |table, (i, column)| table.with(format!("x{i}"), column).unwrap())
}

#[test]
fn probabilities_are_scikit_learns() {
    #[derive(Deserialize)]
    struct Fit {
        count: usize,
        probabilities: Vec<Vec<f64>>,
    }
    #[derive(Deserialize)]
    struct Reference {
        columns: Vec<Vec<f64>>,
        classes: Vec<usize>,
        fits: Vec<Fit>,
    }
    let Reference { columns, classes, fits } =
        serde_json::from_slice(&std::fs::read(fixture("neighbours.json")).unwrap()).unwrap();
    let (train, test): (Vec<_>, Vec<_>) = columns.iter().map(|column| column.split_at(classes.len())).unzip();
    let [train, test] = [train, test].map(|columns| table(columns.into_iter().map(<[f64]>::to_vec)));
    let data = Labelled::new(train, classes).unwrap();
    for Fit { count, probabilities } in fits {
        let found = Neighbours { count }.fit(&data, 1).unwrap().predict(&test).unwrap();
        assert_close(&found.concat(), &probabilities.concat(), 1e-12);
    }
}

#[test]
fn ties_share_the_last_places_and_weights_are_votes() {
    let data = Labelled::new(table([vec![0.0, 1.0, 1.0, 1.0, 1.0]]), vec![0, 1, 1, 1, 0]).unwrap();
    let at_zero = |count, data: &Labelled| {
        Neighbours { count }.fit(data, 1).and_then(|model| model.predict(&table([vec![0.0]]))).map(|p| p.concat())
    };
    assert_close(&at_zero(2, &data).unwrap(), &[1.25 / 2.0, 0.75 / 2.0], 1e-12);
    assert_close(&at_zero(99, &data).unwrap(), &[0.4, 0.6], 1e-12);
    assert!(matches!(at_zero(0, &data), Err(Error::Setting { name: "count", .. })));
    let weighted = data.with_weights(vec![6.0, 1.0, 1.0, 1.0, 1.0]).unwrap();
    assert_close(&at_zero(5, &weighted).unwrap(), &[0.7, 0.3], 1e-12);

    let saved = save(&Neighbours::default().fit(&weighted, 1).unwrap()).unwrap();
    let damaged: NeighboursModel = load(&saved.replace("\"count\":5", "\"count\":0")).unwrap();
    assert!(matches!(damaged.predict(weighted.input()), Err(Error::Saved(_))));
}

const BALANCES: [Balance; 3] = [Balance::Weights, Balance::Oversample, Balance::Undersample];

/// Twenty columns of noise, with the class sizes of Cunha and Figueira's 625 students.
fn noise() -> Labelled {
    let random = &mut Pcg64::seed_from_u64(1);
    let classes = [vec![0; 121], vec![1; 114], vec![2; 390]].concat();
    Labelled::new(table((0..20).map(|_| (0..625).map(|_| random.random()).collect())), classes).unwrap()
}

#[test]
fn every_way_of_balancing_gives_the_classes_equal_votes() {
    let data = noise();
    for balance in BALANCES {
        let model = Balanced { learner: Neighbours { count: 9999 }, balance }.fit(&data, 1).unwrap();
        assert_close(&model.predict(&data.input().select(&[0])).unwrap()[0], &[1.0 / 3.0; 3], 1e-12);
    }
}

fn balanced_accuracy<L>(learner: &L, data: &Labelled) -> f64
where
    L: Learner<Input = Table, Target = usize, Model: Model<Output = Vec<f64>>>,
{
    let folds = Folds::stratified(data.target(), 5, 1).unwrap();
    let held_out = cross_validate(learner, &folds, 1, Progress::NONE, |rows| Ok(data.split(rows))).unwrap();
    let likeliest = |p: &Vec<f64>| (0..3).max_by(|&a, &b| p[a].total_cmp(&p[b])).unwrap();
    let actual: Vec<_> = held_out.iter().flat_map(|fold| fold.actual.clone()).collect();
    let predicted: Vec<_> = held_out.iter().flat_map(|fold| fold.predicted.iter().map(likeliest)).collect();
    mean((0..3).map(|class| Confusion::new(&actual, &predicted).recall(class).unwrap()))
}

#[test]
fn noise_stays_at_chance_unless_rows_are_copied_before_the_split() {
    let (data, forest) = (noise(), ForestClassifier { trees: 40, max_depth: Some(8), ..Default::default() });
    for balance in BALANCES {
        let found = [
            balanced_accuracy(&Balanced { learner: forest.clone(), balance }, &data),
            balanced_accuracy(&Balanced { learner: Neighbours { count: 2 }, balance }, &data),
        ];
        assert_close(&found, &[1.0 / 3.0; 2], 0.07);
    }
    let copied: Vec<usize> = (0..625).chain(0..235).chain(0..235).collect();
    assert!(balanced_accuracy(&forest, &data.select(&copied)) > 0.75);
}

#[test]
fn a_search_inside_the_oversampling_keeps_copies_together() {
    let learner = GridSearch { folds: 5, ..GridSearch::new(Neighbours::default()) };
    let model = Balanced { learner, balance: Balance::Oversample }.fit(&noise(), 1).unwrap();
    assert!(model.trials()[0].score < 0.58, "{:?}", model.trials());
}
