//! The GAM and the reduced GAM.

mod awkward;
mod mgcv;
mod properties;
mod reduced;

use engagement_models::{Dataset, Gam, GamTransform, Table};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

struct Random(Pcg64);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    fn normal(&mut self, rows: usize) -> Vec<f64> {
        (0..rows).map(|_| self.0.sample(StandardNormal)).collect()
    }

    /// Columns `x0`, `x1` and so on of heavy-tailed counts.
    fn counts(&mut self, rows: usize, columns: usize) -> Table {
        let mut column = || self.normal(rows).iter().map(|z| (2.0 + z).exp().floor()).collect();
        table((0..columns).map(|_| column()).collect())
    }

    /// Counts, with a target of `3·ln(1 + x0)` plus standard normal noise.
    fn data(&mut self, rows: usize, columns: usize) -> Dataset {
        let input = self.counts(rows, columns);
        let pairs = input.numeric("x0").unwrap().iter().zip(self.normal(rows));
        let target = pairs.map(|(x, noise)| 3.0 * x.ln_1p() + noise).collect();
        Dataset::new(input, target).unwrap()
    }
}

fn table(columns: Vec<Vec<f64>>) -> Table {
    columns
        .into_iter()
        .zip(0..)
        .fold(Table::new(), |table, (column, i)| table.with(format!("x{i}"), column).unwrap())
}

fn unshrunk() -> Gam {
    Gam { shrink: false, ..Gam::default() }
}

/// Each basis with each transform.
fn variants() -> impl Iterator<Item = Gam> {
    let both = |gam: Gam| [gam.clone(), Gam { transform: GamTransform::Raw, ..gam }];
    [Gam::default(), unshrunk()].into_iter().flat_map(both)
}
