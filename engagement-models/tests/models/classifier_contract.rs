//! What every classifier promises, besides the `contract` of all learners.

use engagement_models::*;

use crate::contract::counts;

/// Three classes, by the size of a regression's target.
fn classes(rows: usize, columns: usize, seed: u64) -> Labelled {
    let data = counts(rows, columns, seed);
    Labelled::new(
        data.input().clone(),
        data.target().iter().map(|&y| usize::from(y > 65.0) + usize::from(y > 74.0)).collect(),
    )
    .unwrap()
}

#[test]
fn classifiers_give_probabilities_of_every_class() {
    let (data, unseen) = (classes(150, 4, 1), classes(100, 4, 2));
    for learner in Classifier::defaults() {
        let predicted = learner.fit(&data, 1).unwrap().predict(unseen.input()).unwrap();
        assert!(
            predicted.iter().all(|row| row.len() == 3 && (row.iter().sum::<f64>() - 1.0).abs() < 1e-6),
            "{learner}"
        );
        assert!(class_auc(&predicted, unseen.target()).unwrap() > 0.75, "{learner}");
        let one_class = Labelled::new(data.input().clone(), vec![1; 150]).unwrap();
        assert!(matches!(learner.fit(&one_class, 1), Err(Error::Data(cause)) if cause.contains("one class")));
    }
}

#[test]
fn a_contest_keeps_the_best_of_all_families() {
    let search = Search { strategy: Strategy::Random { candidates: 2 }, folds: 3 };
    let contest =
        Contest::run(&Classifier::defaults(), &search, &classes(90, 4, 1), 1, Progress::NONE).unwrap();
    let best = contest.trials.iter().max_by(|a, b| a.1.score.total_cmp(&b.1.score)).unwrap();
    assert_eq!(
        (contest.trials.len(), contest.winner.family(), contest.winning.score),
        (10, best.0, best.1.score)
    );
}

/// For the classifiers that are no [`Classifier`], and so miss the `contract` of all learners.
fn keeps_the_contract(learner: impl Learner<Input = Table, Target = usize, Model: Model<Output = Vec<f64>>>) {
    fn reloaded<M: Model>(model: &M) -> M {
        load(&save(model).unwrap()).unwrap()
    }
    let (data, unseen) = (classes(150, 4, 1), classes(100, 4, 2));
    let model = learner.fit(&data, 7).unwrap();
    let expected = model.predict(unseen.input()).unwrap();
    assert!(expected.iter().all(|row| row.len() == 3 && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9));
    assert!(model.converged() && class_auc(&expected, unseen.target()).unwrap() > 0.75);

    assert_eq!(reloaded(&model).predict(unseen.input()).unwrap(), expected);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| learner.fit(&data, 7).unwrap().predict(unseen.input()).unwrap()), expected);
    }

    let lacking = unseen.input().clone().retain(|name, _| name != "x0");
    assert!(matches!(model.predict(&lacking), Err(Error::Column { name, .. }) if name == "x0"));
    let moved = lacking.with("x0", unseen.input().numeric("x0").unwrap().to_vec()).unwrap();
    assert_eq!(model.predict(&moved.with("extra", vec![f64::NAN; 100]).unwrap()).unwrap(), expected);
    assert!(model.predict(&unseen.input().select(&[])).unwrap().is_empty());

    let fit = |input: Table, target: &[usize]| learner.fit(&Labelled::new(input, target.to_vec()).unwrap(), 7);
    let gap: Vec<f64> = (0..150).map(|row| if row == 50 { f64::NAN } else { 1.0 }).collect();
    let with_gap = fit(data.input().clone().with("gap", gap).unwrap(), data.target());
    assert!(matches!(with_gap, Err(Error::Value { row: 50, column, .. }) if column == "gap"));
    assert!(matches!(fit(data.input().clone(), &[1; 150]), Err(Error::Data(_))));
    assert!(matches!(fit(data.input().select(&[]), &[]), Err(Error::Data(_))));
    let no_columns = fit(Table::with_rows(150), data.target()).unwrap().predict(&Table::with_rows(1)).unwrap();
    assert!((no_columns[0].iter().sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn neighbours_and_balanced_learners_keep_the_contract() {
    keeps_the_contract(Neighbours::default());
    for balance in [Balance::Weights, Balance::Oversample] {
        keeps_the_contract(Balanced { learner: Neighbours { count: 10 }, balance });
    }
}
