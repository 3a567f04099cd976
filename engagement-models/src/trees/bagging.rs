//! Grows many trees in parallel, each on its own resample of the rows.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::Error;
use crate::error::require;

const MOST_TREES: usize = 100_000;
/// A default regression forest takes about 10 bytes for each row in each tree.
const MOST_ROWS_TIMES_TREES: usize = 1_000_000_000;

/// Checks the setting `name`, which is a number of trees.
pub(super) fn check_count(name: &'static str, trees: usize, fewest: usize, rows: usize) -> Result<(), Error> {
    let most = MOST_TREES.min(MOST_ROWS_TIMES_TREES / rows.max(1));
    require(
        (fewest..=most).contains(&trees),
        name,
        &format!("must be from {fewest} to {most} for {rows} rows"),
    )
}

pub(super) struct Bagging {
    pub trees: usize,
    pub rows: usize,
    pub bootstrap: bool,
    /// The most runs of consecutive trees that the work is divided into. It does not change the trees.
    pub parts: usize,
    pub seed: u64,
}

impl Bagging {
    /// Returns the trees, and each part's notes, in order. `grow` is given a grower, its part's notes, how many
    /// times the tree drew each row, and the tree's own random numbers.
    pub(super) fn run<G, N: Send, T: Send>(
        &self,
        grower: impl Fn() -> G + Send + Sync,
        blank_notes: impl Fn() -> N + Sync,
        grow: impl Fn(&mut G, &mut N, &[u32], &mut Pcg64Mcg) -> T + Sync,
    ) -> (Vec<T>, Vec<N>) {
        let grow_part = |grower: &mut G, seeds: &[u64]| {
            let mut notes = blank_notes();
            let grow_tree = |&seed: &u64| {
                let random = &mut Pcg64Mcg::seed_from_u64(seed);
                grow(grower, &mut notes, &self.draw(random), random)
            };
            (seeds.iter().map(grow_tree).collect(), notes)
        };
        let seeds: Vec<u64> = Pcg64Mcg::seed_from_u64(self.seed).random_iter().take(self.trees).collect();
        let parts = seeds.par_chunks(self.trees.div_ceil(self.parts)).with_max_len(2);
        let parts: Vec<(Vec<T>, N)> = parts.map_init(grower, grow_part).collect();
        let (trees, notes): (Vec<_>, _) = parts.into_iter().unzip();
        (trees.into_iter().flatten().collect(), notes)
    }

    fn draw(&self, random: &mut Pcg64Mcg) -> Vec<u32> {
        if !self.bootstrap {
            return vec![1; self.rows];
        }
        let mut draws = vec![0; self.rows];
        (0..self.rows).for_each(|_| draws[random.random_range(0..self.rows)] += 1);
        draws
    }
}
