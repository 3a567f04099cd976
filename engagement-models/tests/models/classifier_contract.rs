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
