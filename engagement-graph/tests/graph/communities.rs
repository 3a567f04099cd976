use std::ops::ControlFlow::Break;

use engagement_graph::{
    Cleaning, Communities, Edge, Error, Graph, MarchenkoPastur, Matrix, Progress, Sigma, Solver,
};
use engagement_stats::{Cancelled, Step, adjusted_rand};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::{QUIET, assert_close, planted, read, references};

const SOLVERS: &[Solver] = &[
    Solver::Lanczos,
    Solver::Dense,
    #[cfg(feature = "lapack")]
    Solver::Lapack,
];

fn fixtures() -> impl Iterator<Item = (Matrix, Value)> {
    let matrix =
        |case: &Value| Matrix::from_dense(read::<Vec<Vec<f64>>>(&case["counts"])).expect("counts are finite");
    read::<Vec<Value>>(&references()["matrices"]).into_iter().map(move |case| (matrix(&case), case))
}

fn length(tree: &Graph) -> f64 {
    tree.edges().iter().map(|edge| edge.weight).sum()
}

fn noise(rows: usize, columns: usize) -> Matrix {
    let mut random = Pcg64::seed_from_u64(2);
    let mut row =
        || (0..20).map(|_| (random.random_range(0..columns), random.random_range(-1.0..1.0))).collect();
    Matrix::from_sparse(columns, (0..rows).map(|_| row()).collect::<Vec<Vec<_>>>())
        .expect("cells are in range")
}

#[test]
fn every_solver_matches_numpy_on_wide_and_tall_matrices() {
    for ((matrix, case), &solver) in fixtures().flat_map(|case| std::iter::repeat(case).zip(SOLVERS)) {
        let cleaning = Cleaning { solver, spectrum: true, ..Cleaning::default() };
        let found = Communities { k: 4, cleaning }.run(&matrix, QUIET).unwrap();
        let clipped = Cleaning { remove_trend: false, ..cleaning }.run(&matrix, QUIET).unwrap();
        let check = |name: &str, correlation: &dyn Fn(usize) -> Option<f64>| {
            let row: Vec<f64> = (0..matrix.rows()).filter_map(correlation).collect();
            assert_close(&row, &read::<Vec<_>>(&case["first_row"][name]), 1e-8);
        };
        check("plain", &|row| matrix.correlation(0, row));
        check("clipped", &|row| clipped.correlation(0, row));
        check("cleaned", &|row| found.cleaned.correlation(0, row));

        let spectrum: Vec<f64> = read(&case["spectrum"]);
        assert_close(&found.cleaned.spectrum().unwrap().values, &spectrum, 1e-10);
        assert_close(found.cleaned.eigenvalues(), &spectrum[..read(&case["signal"])], 1e-10);
        assert_close(&[matrix.second_eigenvalue().unwrap()], &spectrum[1..2], 1e-4);
        let totals = [found.cleaned.noise(), length(&found.tree)];
        assert_close(&totals, &[read(&case["noise"]), read(&case["tree_length"])], 1e-7);
        let mut tree: Vec<_> =
            found.tree.edges().iter().map(|edge| [edge.from.min(edge.to), edge.from.max(edge.to)]).collect();
        tree.sort_unstable();
        assert_eq!(tree, read::<Vec<[usize; 2]>>(&case["tree"]));
        assert_eq!(found.labels, read::<Vec<_>>(&case["communities"]));
    }
}

#[test]
fn the_fitted_noise_matches_scipy() {
    for (matrix, case) in fixtures() {
        let cleaned = Cleaning { sigma: Sigma::Fitted, ..Cleaning::default() }.run(&matrix, QUIET).unwrap();
        assert_close(&[cleaned.law().variance()], &[read(&case["fitted_variance"])], 1e-3);
        let mut above: Vec<f64> = read(&case["spectrum"]);
        above.retain(|&value| value > cleaned.law().bounds()[1]);
        assert_close(cleaned.eigenvalues(), &above, 1e-10);
    }
}

#[test]
fn the_density_has_the_right_area_and_mean() {
    for ratio in [0.25, 4.0] {
        let law = MarchenkoPastur::new(ratio, 0.5).unwrap();
        let moment = |power| {
            (0..60_000).map(|at| f64::from(at) / 1e4).map(|at| law.density(at) * at.powi(power) / 1e4).sum()
        };
        assert_close(&[moment(0), moment(1)], &[ratio.min(1.0), 0.5], 1e-4);
    }
    assert!(MarchenkoPastur::new(0.0, 1.0).is_err() && MarchenkoPastur::fit(1.0, &[]).is_err());
}

#[test]
fn the_estimated_spectrum_of_noise_follows_the_law() {
    for (rows, columns) in [(1100, 2200), (2200, 1100)] {
        let cleaned =
            Cleaning { spectrum: true, ..Cleaning::default() }.run(&noise(rows, columns), QUIET).unwrap();
        let spectrum = cleaned.spectrum().unwrap();
        assert!(!spectrum.exact && spectrum.values.is_sorted_by(|a, b| a >= b));
        for least in [0.05, 0.5, 1.0, 2.0, 4.0] {
            let area = (0..6000).map(|at| cleaned.law().density(least + f64::from(at) / 1e3) / 1e3).sum();
            let share = spectrum.values.partition_point(|&value| value > least) as f64 / rows as f64;
            assert_close(&[share], &[area], 0.02);
        }
    }
}

#[test]
fn planted_styles_are_recovered_with_an_exact_tree_on_any_number_of_threads() {
    let matrix = planted(480, 500, 8, 1);
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Communities::default().run(&matrix, QUIET).unwrap())
    };
    let found = run(1);
    assert_eq!(found.tree, run(3).tree);
    let styles: Vec<usize> = (0..480).map(|row| row % 8).collect();
    // Girvan-Newman favours even cuts, so it may halve a style that lies in the middle of the tree.
    let agreement = adjusted_rand(&found.labels.iter().flatten().copied().collect::<Vec<_>>(), &styles);
    assert!(agreement > Some(0.8), "{agreement:?}");
    let pairs = (0..480).flat_map(|from| (0..from).map(move |to| (from, to)));
    let all = pairs.map(|(from, to)| Edge { from, to, weight: found.cleaned.distance(from, to).unwrap() });
    assert_close(
        &[length(&found.tree)],
        &[length(&Graph::new(480, all.collect()).unwrap().spanning_tree())],
        1e-10,
    );
}

#[test]
fn correlation_ignores_scale_and_offset() {
    let rows = [
        [1.0, 2.0, 4.0],
        [1e12 + 1.0, 1e12 + 2.0, 1e12 + 4.0],
        [-1e308, -0.5e308, 0.5e308],
        [0.0, 1e-300, 3e-300],
    ];
    let matrix = Matrix::from_dense(rows).unwrap();
    assert_close(&[1, 2, 3].map(|row| matrix.correlation(0, row).unwrap()), &[1.0; 3], 1e-12);
}

#[test]
fn degenerate_classes_give_a_result_or_a_reason() {
    let run = |rows: Vec<Vec<f64>>| Communities::default().run(&Matrix::from_dense(rows)?, QUIET);
    let wave = |period: u32| (0..60).map(|at| f64::from(at / 3 + at % period)).collect::<Vec<_>>();
    let two = run(vec![vec![0.0; 60], wave(2), vec![0.1; 60], wave(3)]).unwrap();
    assert_eq!((two.labels, two.count), (vec![None, Some(0), None, Some(1)], 2));
    assert_eq!(two.cleaned.correlation(0, 1), None);
    assert_eq!(run(vec![wave(2); 30]).unwrap_err(), Error::AllAlike);
    assert_eq!(run(vec![wave(2), vec![1.0; 60]]).unwrap_err(), Error::TooFewRows { varying: 1 });
    assert_eq!(run(vec![]).unwrap_err(), Error::TooFewRows { varying: 0 });
    assert_eq!(run(vec![vec![1.0, 0.0, 1.0, 0.0], vec![1.0, 1.0, 0.0, 0.0]]).unwrap_err(), Error::NoSignal);
    assert!(run(vec![vec![1.0], vec![1.0, 2.0]]).unwrap_err().to_string().contains("row 1 has 2 values"));
    assert!(run(vec![vec![1.0, f64::NAN]]).unwrap_err().to_string().contains("row 0, column 1"));
    assert!(Matrix::from_sparse(2, [[(2, 1.0)]]).is_err());
}

#[test]
fn copies_stay_together() {
    let originals = planted(3, 200, 3, 4);
    let matrix = Matrix::from_sparse(200, (0..120).map(|row| originals.row(row % 3))).unwrap();
    for k in [3, 8] {
        let found = Communities { k, ..Communities::default() }.run(&matrix, QUIET).unwrap();
        assert_eq!((found.labels, found.count), ([Some(0), Some(1), Some(2)].repeat(40), 3));
    }
}

#[test]
fn progress_cancels() {
    let found = Communities::default().run(&planted(20, 50, 2, 1), Progress::new(&|_: Step| Break(())));
    assert_eq!(found.unwrap_err(), Error::Cancelled(Cancelled));
}

#[test]
fn small_tables_give_sound_trees() {
    let (mut random, mut grouped) = (Pcg64::seed_from_u64(1), 0);
    for _ in 0..300 {
        let (rows, columns) = (random.random_range(0..60), random.random_range(1..7));
        let row = |_| (0..columns).map(|_| f64::from(random.random_range(0..3))).collect::<Vec<_>>();
        let matrix = Matrix::from_dense((0..rows).map(row)).unwrap();
        let cleaning = Cleaning { remove_trend: rows % 2 == 0, ..Cleaning::default() };
        match (Communities { k: 3, cleaning }).run(&matrix, QUIET) {
            Ok(found) => {
                for &solver in SOLVERS {
                    let other = Cleaning { solver, ..cleaning }.run(&matrix, QUIET).unwrap();
                    assert_close(found.cleaned.eigenvalues(), other.eigenvalues(), 1e-9);
                }
                assert!(found.tree.edges().iter().all(|edge| (0.0..=1.0).contains(&edge.weight)));
                assert_eq!(found.labels.iter().flatten().max(), Some(&(found.count - 1)));
                grouped += 1;
            }
            Err(error) => assert!(!matches!(error, Error::Data(_)), "{error}"),
        }
    }
    assert!(grouped > 20, "only {grouped} tables were grouped");
}

#[test]
fn every_solver_gives_the_default_communities() {
    for matrix in [planted(150, 400, 5, 6), planted(400, 150, 5, 7)] {
        let usual = Communities::default().run(&matrix, QUIET).unwrap();
        for &solver in &SOLVERS[1..] {
            let cleaning = Cleaning { solver, ..Cleaning::default() };
            let found = Communities { cleaning, ..Communities::default() }.run(&matrix, QUIET).unwrap();
            assert_close(&[length(&found.tree)], &[length(&usual.tree)], 1e-6);
            assert_eq!(found.labels, usual.labels);
        }
    }
}
