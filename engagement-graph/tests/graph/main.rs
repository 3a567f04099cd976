//! The crate against networkx, numpy and closed forms.

mod communities;
mod eigen;
mod graphs;
mod resampling;

use engagement_graph::{Matrix, Progress};
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, Poisson};
use rand_pcg::Pcg64;
use serde::de::DeserializeOwned;
use serde_json::Value;

const QUIET: Progress = Progress::NONE;

fn references() -> Value {
    serde_json::from_str(include_str!("../fixtures/references.json")).expect("the fixture is JSON")
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).expect("the fixture has this field")
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}, at {index}");
    }
}

/// Counts in which row `i` has style `i % styles`, on top of shares that all have in common.
fn planted(rows: usize, columns: usize, styles: usize, seed: u64) -> Matrix {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut draw = || (0..columns).map(|_| random.sample::<f64, _>(Exp1) + 0.01).collect::<Vec<_>>();
    let (common, styles): (_, Vec<_>) = (draw(), (0..styles).map(|_| draw()).collect());
    let rows = styles.iter().cycle().take(rows).map(|style| {
        let activity = random.random_range(0.5..2.0);
        let rates = common.iter().zip(style).map(|(common, own)| activity * common * (0.5 + own));
        rates.map(|rate| random.sample(Poisson::new(rate).expect("rates are positive"))).collect::<Vec<f64>>()
    });
    Matrix::from_dense(rows).expect("counts are finite")
}
