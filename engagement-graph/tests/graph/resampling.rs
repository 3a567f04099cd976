use engagement_graph::{Communities, Matrix, Resample, Stability, StructureTest};

use crate::{QUIET, planted};

#[test]
fn styles_are_found_and_one_style_seldom_is() {
    let p_value = |styles, seed| {
        let test = StructureTest { simulations: 19, seed };
        test.run_multinomial(&planted(24, 60, styles, seed), QUIET).unwrap().p_value
    };
    assert!((0..5).all(|seed| p_value(3, seed) == 0.05));
    let claimed = (0..60).filter(|&seed| p_value(1, seed) <= 0.05).count();
    assert!(claimed <= 6, "{claimed} of 60");
}

#[test]
fn ties_and_bad_counts_are_not_structure() {
    let (matrix, test) = (planted(20, 50, 2, 1), StructureTest { simulations: 5, seed: 0 });
    let tied = test.run_with(&matrix, QUIET, |_| Ok(matrix.clone())).unwrap();
    assert_eq!((tied.p_value, tied.beats_all()), (1.0, false));
    let fractions = Matrix::from_dense([[0.5, 1.0]]).unwrap();
    assert!(test.run_multinomial(&fractions, QUIET).unwrap_err().to_string().contains("not a count"));
    assert!(StructureTest { simulations: 0, seed: 0 }.run_multinomial(&matrix, QUIET).is_err());
}

#[test]
fn real_communities_are_stable_and_arbitrary_ones_are_not() {
    let stability = |k| {
        let (matrix, method) = (planted(160, 300, 2, 3), Communities { k, ..Communities::default() });
        let found = method.run(&matrix, QUIET).unwrap();
        let scores = Stability { resamples: 20, seed: 1 }.run(&method, &matrix, &found, QUIET).unwrap();
        engagement_stats::mean(scores.into_iter().map(Option::unwrap))
    };
    assert!(stability(2) > 0.95 && stability(8) < 0.7, "{} and {}", stability(2), stability(8));
}

#[test]
fn stability_is_the_best_jaccard_index() {
    let (matrix, method) = (planted(40, 300, 2, 3), Communities { k: 2, ..Communities::default() });
    let found = method.run(&matrix, QUIET).unwrap();
    // Two rows trade communities, so each keeps 19 of a union of 21.
    let rows: Vec<usize> = [1, 0].into_iter().chain(2..40).collect();
    let traded = |_| Ok(Resample { matrix: matrix.clone(), rows: rows.clone() });
    let scores = Stability { resamples: 1, seed: 0 }.run_with(&method, &found, QUIET, traded);
    assert_eq!(scores, Ok(vec![Some(19.0 / 21.0); 2]));
}
