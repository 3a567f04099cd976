//! How well each community comes back when the data are resampled.

use std::collections::HashMap;

use engagement_stats::mean;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::error::ensure;
use crate::resampling::repeat;
use crate::{Cleaning, Communities, Error, Matrix, Partition, Progress, Result};

/// The bootstrap stability of communities: the mean, over resamples, of each one's greatest Jaccard index with a
/// community found in the resample. It is 1 for a community that always comes back whole and alone. A stable cut may
/// still be an arbitrary one through a continuum, so this does not replace a [`StructureTest`](crate::StructureTest).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stability {
    /// The number of resamples, 50 by default.
    pub resamples: usize,
    /// The seed.
    pub seed: u64,
}

impl Default for Stability {
    fn default() -> Self {
        Self { resamples: 50, seed: 0 }
    }
}

/// A resampled matrix, for [`Stability::run_with`].
#[derive(Clone, Debug, PartialEq)]
pub struct Resample {
    /// The new data.
    pub matrix: Matrix,
    /// For each of its rows, the original row that it stands for.
    pub rows: Vec<usize>,
}

impl Stability {
    /// The stability of each community that `method` `found` in `matrix`. Rows are drawn with replacement, and each
    /// is kept once, since copies would pass for structure.
    ///
    /// # Errors
    /// If `found` has another number of rows than `matrix`, and as [`Stability::run_with`].
    pub fn run(
        &self,
        method: &Communities,
        matrix: &Matrix,
        found: &Partition,
        progress: Progress,
    ) -> Result<Vec<Option<f64>>> {
        ensure!(matrix.rows() == found.labels.len(), "the communities were not found in this matrix");
        let placed = found.cleaned.placed();
        self.run_with(method, found, progress, |seed| {
            let mut random = Pcg64::seed_from_u64(seed);
            let mut rows: Vec<usize> =
                placed.iter().map(|_| placed[random.random_range(0..placed.len())]).collect();
            rows.sort_unstable();
            rows.dedup();
            Ok(Resample { matrix: matrix.select(&rows), rows })
        })
    }

    /// The same, over the resamples that `resample` makes, each from the seed that it is given.
    ///
    /// Communities are compared on the rows that the resample holds. One with no row there is skipped, and is `None`
    /// if that always happens. A resample that cannot be grouped scores 0.
    ///
    /// # Errors
    /// Unless there are from 1 to a million resamples; if `resample` fails or names its rows wrongly; or if the work is
    /// cancelled.
    pub fn run_with(
        &self,
        method: &Communities,
        found: &Partition,
        progress: Progress,
        resample: impl Fn(u64) -> Result<Resample> + Sync,
    ) -> Result<Vec<Option<f64>>> {
        let method = Communities { cleaning: Cleaning { spectrum: false, ..method.cleaning }, ..*method };
        let scores = repeat("resampling communities", self.resamples, self.seed, progress, |seed| {
            let Resample { matrix, rows } = resample(seed)?;
            let is_named = rows.len() == matrix.rows() && rows.iter().all(|&row| row < found.labels.len());
            ensure!(is_named, "a resample must name one original row for each of its own");
            let again = match method.run(&matrix, Progress::NONE) {
                Err(Error::NoSignal | Error::AllAlike | Error::TooFewRows { .. }) => vec![None; rows.len()],
                other => other?.labels,
            };
            Ok(best_jaccard(rows.iter().zip(again).filter_map(|(&row, new)| Some((found.labels[row]?, new)))))
        })?;
        let stability = |community| {
            let scores: Vec<f64> = scores.iter().filter_map(|best| best.get(&community).copied()).collect();
            (!scores.is_empty()).then(|| mean(scores))
        };
        Ok((0..found.count).map(stability).collect())
    }
}

/// Each old community's best match, given every row's old and new community.
fn best_jaccard(rows: impl Iterator<Item = (usize, Option<usize>)>) -> HashMap<usize, f64> {
    let (mut shared, mut old_sizes, mut new_sizes) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (old, new) in rows {
        *shared.entry((old, new)).or_insert(0.0) += 1.0;
        *old_sizes.entry(old).or_insert(0.0) += 1.0;
        *new_sizes.entry(new).or_insert(0.0) += 1.0;
    }
    let mut best = HashMap::new();
    for ((old, new), both) in shared {
        let jaccard: f64 = new.map_or(0.0, |_| both / (old_sizes[&old] + new_sizes[&new] - both));
        best.entry(old).and_modify(|best| *best = jaccard.max(*best)).or_insert(jaccard);
    }
    best
}
