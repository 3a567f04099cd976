//! Each statistic against scikit-learn or scipy. `fixtures/` has the references and their script.

#![expect(clippy::unwrap_used)]

use engagement_stats::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn reference(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("fixtures/references.json")).unwrap()[name].take()
}

fn list<T: DeserializeOwned>(value: &Value) -> Vec<T> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_matches(found: impl IntoIterator<Item = f64>, expected: &Value, tolerance: f64) {
    let found: Vec<f64> = found.into_iter().collect();
    let expected = expected.as_f64().map_or_else(|| list(expected), |one| vec![one]);
    let close = found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn scores_match_scikit_learn() {
    let case = reference("scores");
    let (smooth, tied, labels) = (list(&case["smooth"]), list(&case["tied"]), list(&case["labels"]));
    assert_matches(auc(&tied, &labels), &case["auc"], 1e-12);
    assert_matches(<[f64; 2]>::from(auc_interval(&tied, &labels).unwrap()), &case["interval"], 1e-12);
    assert_matches(roc(&tied, &labels).into_iter().flat_map(<[f64; 2]>::from), &case["roc"], 1e-12);
    assert_matches(brier(&tied, &labels), &case["brier"], 1e-12);
    let top = at_top(&smooth, &labels, 25).unwrap();
    assert_matches([top.precision, top.recall], &case["top_25"], 1e-12);
    let bins = calibration(&smooth, &labels, 6);
    assert_matches(bins.iter().flat_map(|bin| [bin.predicted, bin.observed]), &case["calibration"], 1e-12);
}

#[test]
fn ties_are_shared_out() {
    let (scores, labels) = ([0.9, 0.5, 0.5, 0.5, 0.5], [true, true, false, false, false]);
    assert_eq!(at_top(&scores, &labels, 2), Some(AtTop { precision: 0.625, recall: 0.625 }));
    assert_eq!(at_top(&scores, &labels, usize::MAX), Some(AtTop { precision: 0.4, recall: 1.0 }));
    let bins: Vec<_> = calibration(&scores, &labels, 2).iter().map(|bin| (bin.observed, bin.n)).collect();
    assert_eq!(bins, [(0.25, 2), (0.5, 3)]);
    assert_eq!(calibration(&scores, &labels, usize::MAX).len(), 5);
    assert_eq!(auc(&[0.0, -0.0, f64::NAN], &[true, false, true]), Some(0.5));
}

#[test]
fn scores_need_both_classes_and_equal_lengths() {
    for labels in [&[true, true][..], &[false, false], &[true, false, true]] {
        let scores = &[0.2, 0.7];
        assert_eq!(
            (auc(scores, labels), brier(scores, labels), at_top(scores, labels, 1)),
            (None, None, None)
        );
        assert!(roc(scores, labels).is_empty() && calibration(scores, labels, 2).is_empty());
    }
    let (scores, labels) = ([0.1, 0.2, 0.3], [false, false, true]);
    assert_eq!((auc_interval(&scores, &labels), at_top(&scores, &labels, 0)), (None, None));
    assert!(calibration(&scores, &labels, 0).is_empty());
}

#[test]
fn confusion_matches_scikit_learn() {
    let case = reference("confusion");
    let table = Confusion::new(&list(&case["actual"]), &list(&case["predicted"]));
    assert_matches((0..9).map(|cell| table.count(cell / 3, cell % 3) as f64), &case["counts"], 0.0);
    assert_matches(table.accuracy(), &case["accuracy"], 1e-12);
    // The fourth class is absent, and so has no rates.
    assert_matches((0..4).filter_map(|class| table.precision(class)), &case["precision"], 1e-12);
    assert_matches((0..4).filter_map(|class| table.recall(class)), &case["recall"], 1e-12);
    assert_eq!(Confusion::new(&[0, 1], &[0]).accuracy(), None);
}

#[test]
fn anova_and_tukey_match_scipy() {
    for case in list::<Value>(&reference("means")) {
        let groups = list(&case["groups"]);
        let found = anova(&groups).unwrap();
        assert_matches([found.f, found.p_value], &case["anova"], 1e-9);
        let pairs = tukey(&groups).into_iter().flat_map(|pair| {
            [
                pair.first as f64,
                pair.second as f64,
                pair.difference,
                pair.interval.0,
                pair.interval.1,
                pair.p_value,
            ]
        });
        assert_matches(pairs, &case["tukey"], 1e-8);
    }
}

#[test]
fn two_groups_give_the_t_test_whatever_is_missing() {
    let groups = [vec![1.0, f64::NAN, 2.0], vec![], vec![9.0]];
    let (whole, pairs) = (anova(&groups).unwrap(), tukey(&groups));
    assert_eq!((whole.between_df, whole.within_df, pairs.len(), pairs[0].second), (1, 1, 1, 2));
    assert!((whole.p_value - pairs[0].p_value).abs() < 1e-9);
}

#[test]
fn means_need_two_groups_and_some_variation() {
    let (constant, infinite) = (vec![vec![0.1; 3], vec![0.7; 3]], vec![vec![1.0, f64::INFINITY]; 2]);
    for groups in [vec![], vec![vec![1.0, 2.0]], vec![vec![1.0], vec![2.0]], constant, infinite] {
        assert_eq!((anova(&groups), tukey(&groups)), (None, vec![]));
    }
    assert!(tukey(&vec![vec![1.0, 2.0]; 101]).is_empty());
}

#[test]
fn the_bootstrap_matches_scipy() {
    let case = reference("bootstrap");
    let gains: Vec<f64> = list(&case["gains"]);
    let mean = |rows: &[usize]| Some(rows.iter().map(|&row| gains[row]).sum::<f64>() / rows.len() as f64);
    let run = |resamples, seed| paired_bootstrap(gains.len(), resamples, seed, mean);
    let found = run(40_000, 1).unwrap();
    assert_matches([found.estimate, found.interval.0, found.interval.1, found.p_value], &case["found"], 0.01);
    assert!(run(50, 1) == run(50, 1) && run(50, 1) != run(50, 2));
    assert_eq!((run(0, 1), run(usize::MAX, 1)), (None, None));
    assert_eq!(paired_bootstrap(5, 99, 1, |_| Some(0.0)).unwrap().p_value, 1.0);
    assert_eq!(paired_bootstrap(5, 99, 1, |rows| rows.is_sorted().then_some(1.0)), None);
}

#[test]
fn mann_whitney_matches_scipy_with_and_without_ties() {
    for case in list::<Value>(&reference("ranked")) {
        let found = mann_whitney(&list(&case["first"]), &list(&case["second"])).unwrap();
        assert_matches([found.u, found.p_value], &case["found"], 1e-9);
    }
    assert_eq!(mann_whitney(&[2.0; 9], &[2.0, f64::NAN]).unwrap().p_value, 1.0);
    assert_eq!(mann_whitney(&[f64::NAN], &[1.0]), None);
}

#[test]
fn lilliefors_matches_scipys_simulation() {
    for case in list::<Value>(&reference("normality")) {
        let found = lilliefors(&list(&case["values"])).unwrap();
        assert_matches([found.distance], &case["distance"], 1e-9);
        assert_matches([found.p_value], &case["p"], 0.005);
    }
    assert_eq!(lilliefors(&[0.1; 7]), None);
}

#[test]
fn agreement_matches_scikit_learn_and_scipy() {
    let case = reference("agreement");
    let (first, second) = (&case["first"], &case["second"]);
    let found = [adjusted_rand(&list(first), &list(second)), pearson(&list(first), &list(second))];
    assert_matches(found.into_iter().flatten(), &case["found"], 1e-12);
    assert_eq!(pearson(&[0.1; 3], &[1.0, 2.0, 4.0]), None);
}
