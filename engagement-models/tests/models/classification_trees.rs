use engagement_models::{
    AdaBoost, Dataset, DecisionTree, Error, ForestClassifier, Impurity, Labelled, Learner, Model, Table,
    Tunable, load, save,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::{assert_close, fixture, read_table};

trait Classifier:
    Tunable<Input = Table, Target = usize, Model: Model<Output = Vec<f64>>> + Default + DeserializeOwned
{
}
impl Classifier for DecisionTree {}
impl Classifier for ForestClassifier {}
impl Classifier for AdaBoost {}

/// Our probabilities and scikit-learn's, for each case of a family.
fn beside_reference<L: Classifier>(family: &str) -> Vec<(Vec<f64>, Vec<f64>)> {
    let cases: Value =
        serde_json::from_slice(&std::fs::read(fixture("classification_trees.json")).unwrap()).unwrap();
    let table = read_table(fixture("trees.csv"));
    let (train, test) = (table.select(&Vec::from_iter(0..300)), table.select(&Vec::from_iter(300..360)));
    let run = |case: &Value| {
        let cuts: Vec<f64> = from_value(case["cuts"].clone()).unwrap();
        let labels =
            train.numeric("y").unwrap().iter().map(|y| cuts.partition_point(|cut| cut <= y)).collect();
        let input = train.clone().retain(|name, _| !["x0", "weight", "y"].contains(&name));
        let mut data = Dataset::new(input, labels).unwrap();
        if case["weighted"] == true {
            data = data.with_weights(train.numeric("weight").unwrap().to_vec()).unwrap();
        }
        let model = from_value::<L>(case["settings"].clone()).unwrap().fit(&data, 1).unwrap();
        (model.predict(&test).unwrap().concat(), from_value(case["expected"].clone()).unwrap())
    };
    let results: Vec<_> = cases[family].as_array().unwrap().iter().map(run).collect();
    assert!(results.len() >= 3);
    results
}

fn line(values: &[f64], labels: &[usize]) -> Labelled {
    Dataset::new(Table::new().with("x", values.to_vec()).unwrap(), labels.to_vec()).unwrap()
}

/// Random labels of two classes, with weights that span `decades` powers of ten.
fn noise(rows: usize, decades: f64, seed: u64) -> Labelled {
    let random = &mut Pcg64::seed_from_u64(seed);
    let mut column =
        |levels: u32| (0..rows).map(|_| f64::from(random.random_range(0..levels))).collect::<Vec<_>>();
    let add = |table: Table, levels: u32| table.with(format!("x{levels}"), column(levels));
    let table = [1, 3, 20, 70, 500, 1_000_000].into_iter().try_fold(Table::new(), add).unwrap();
    let labels = (0..rows).map(|_| usize::from(random.random_bool(0.3))).collect();
    let weights = (0..rows).map(|_| 0.1_f64.powf(decades * random.random::<f64>())).collect();
    Dataset::new(table, labels).unwrap().with_weights(weights).unwrap()
}

fn fitted(learner: &impl Classifier, data: &Labelled) -> Vec<Vec<f64>> {
    learner.fit(data, 0).unwrap().predict(data.input()).unwrap()
}

#[test]
fn trees_and_boosting_equal_scikit_learns() {
    for (found, expected) in
        [beside_reference::<DecisionTree>("trees"), beside_reference::<AdaBoost>("boosts")].concat()
    {
        assert_close(&found, &expected, 1e-8);
    }
}

#[test]
fn forests_are_within_sampling_error_of_scikit_learns() {
    // A tree's probability has an SD of at most 0.5, so the difference of the two forests has one of at most 0.02.
    for (found, expected) in beside_reference::<ForestClassifier>("forests") {
        assert_close(&found, &expected, 0.06);
        let squares: f64 = found.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
        assert!((squares / found.len() as f64).sqrt() < 0.02);
    }
}

#[test]
fn the_shortcuts_for_two_classes_change_no_cut() {
    for seed in 0..24 {
        let data = noise(200, 2.0, seed);
        // A class with no rows between the two calls for the general criterion.
        let spread =
            Dataset::new(data.input().clone(), data.target().iter().map(|label| 2 * label).collect());
        let spread = spread.unwrap().with_weights(data.weights().unwrap().to_vec()).unwrap();
        let impurity = [Impurity::Gini, Impurity::Entropy][seed as usize % 2];
        let tree = DecisionTree {
            impurity,
            min_leaf: [1, 4, 9][seed as usize % 3],
            max_depth: Some(3),
            ..Default::default()
        };
        for (two, three) in fitted(&tree, &data).iter().zip(fitted(&tree, &spread)) {
            assert_close(&three, &[two[0], 0.0, two[1]], 1e-12);
        }
    }
}

#[test]
fn a_full_tree_learns_every_row_whatever_its_weight() {
    for impurity in [Impurity::Gini, Impurity::Entropy] {
        let data = noise(150, 200.0, 1);
        let probabilities = fitted(&DecisionTree { impurity, ..Default::default() }, &data);
        assert!(probabilities.iter().zip(data.target()).all(|(row, &label)| row[label] == 1.0));
    }
}

#[test]
fn forests_honour_weights_and_balance() {
    let data = line(&[0.0; 200], &[[0, 0, 0, 1]; 50].concat());
    let share = |balance, data| fitted(&ForestClassifier { balance, ..Default::default() }, data)[0][1];
    let weighted = data.clone().with_weights([[1.0, 1.0, 1.0, 9.0]; 50].concat()).unwrap();
    assert_close(
        &[share(false, &data), share(true, &data), share(false, &weighted)],
        &[0.25, 0.5, 0.75],
        0.02,
    );
}

#[test]
fn boosting_ends_at_a_perfect_or_a_useless_tree() {
    let votes = |data| AdaBoost::default().fit(&data, 0).unwrap().votes().to_vec();
    assert_eq!(votes(line(&[0.0, 1.0], &[0, 1])), [1.0]);
    assert_close(&votes(line(&[0.0; 4], &[0, 1, 1, 1])), &[3_f64.ln()], 1e-12);
    assert_eq!(fitted(&AdaBoost::default(), &line(&[0.0; 2], &[0, 2]))[0], [0.5, 0.0, 0.5]);
}

fn copes<L: Classifier>(learner: L) {
    let no_columns =
        Dataset::new(line(&[0.0; 3], &[0; 3]).input().clone().retain(|_, _| false), vec![0, 1, 1]).unwrap();
    for data in [line(&[1.0, 2.0], &[0, 1]), line(&[0.0; 3], &[3, 1, 1]), no_columns, noise(80, 200.0, 2)] {
        let model = learner.fit(&data, 0).unwrap();
        let probabilities = model.predict(data.input()).unwrap();
        let sums: Vec<f64> = probabilities.iter().map(|row| row.iter().sum()).collect();
        assert_close(&sums, &vec![1.0; data.target().len()], 1e-12);
        assert_eq!(
            load::<L::Model>(&save(&model).unwrap()).unwrap().predict(data.input()).unwrap(),
            probabilities
        );
    }
    assert!(matches!(learner.fit(&line(&[1.0, 2.0], &[1, 1]), 0), Err(Error::Data(_))));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| save(&learner.fit(&noise(100, 1.0, 3), 5).unwrap()).unwrap())
    };
    assert_eq!(on(1), on(3));
    assert!(
        (12..=24)
            .contains(&learner.space(50).iter().map(|dimension| dimension.values.len()).product::<usize>())
    );
}

#[test]
fn awkward_data_give_probabilities_that_survive_saving_on_any_threads() {
    copes(DecisionTree::default());
    copes(DecisionTree { min_leaf: usize::MAX, ..Default::default() });
    copes(ForestClassifier { impurity: Impurity::Entropy, ..Default::default() });
    copes(AdaBoost::default());
    copes(AdaBoost { rate: 100.0, max_depth: 2, rounds: 30 });
}

#[test]
fn impossible_settings_are_named() {
    fn blamed(learner: impl Classifier) -> &'static str {
        match learner.fit(&line(&[1.0, 2.0], &[0, 1]), 0) {
            Err(Error::Setting { name, .. }) => name,
            _ => "nothing",
        }
    }
    assert_eq!(blamed(DecisionTree { min_leaf: 0, ..Default::default() }), "min_leaf");
    assert_eq!(blamed(DecisionTree { max_depth: Some(0), ..Default::default() }), "max_depth");
    assert_eq!(
        blamed(ForestClassifier { feature_share: Some(f64::NAN), ..Default::default() }),
        "feature_share"
    );
    assert_eq!(blamed(ForestClassifier { trees: 0, ..Default::default() }), "trees");
    assert_eq!(blamed(AdaBoost { rounds: usize::MAX, ..Default::default() }), "rounds");
    assert_eq!(blamed(AdaBoost { rate: 0.0, ..Default::default() }), "rate");
    assert_eq!(blamed(AdaBoost { max_depth: 0, ..Default::default() }), "max_depth");
}

#[test]
fn damaged_models_are_refused() {
    fn refuses<L: Classifier>(place: &str, damage: Value) {
        let data = line(&[1.0, 2.0], &[0, 1]);
        let mut saved = serde_json::to_value(L::default().fit(&data, 0).unwrap()).unwrap();
        *saved.pointer_mut(place).unwrap() = damage;
        assert!(
            matches!(from_value::<L::Model>(saved).unwrap().predict(data.input()), Err(Error::Saved(_))),
            "{place}"
        );
    }
    refuses::<DecisionTree>("/tree/columns/0", json!(2));
    refuses::<DecisionTree>("/tree/leaves/1", json!([1.0]));
    refuses::<ForestClassifier>("/trees", json!([]));
    refuses::<AdaBoost>("/votes", json!([]));
    refuses::<AdaBoost>("/trees/0/leaves/0", json!(2));
    refuses::<AdaBoost>("/has_rows", json!([false, false]));
}
