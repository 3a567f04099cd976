//! Whether there is structure, and how far each community can be trusted.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use engagement_stats::mean;
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;

use crate::error::ensure;
use crate::{Cleaning, Communities, Error, Matrix, Partition, Progress, Result};

const MOST_DRAWS: usize = 1_000_000;
/// The multinomial null draws every count, one at a time.
const MOST_COUNTS: f64 = 1e9;

/// Tests whether rows differ by more than chance: the [second eigenvalue](Matrix::second_eigenvalue) against
/// those of simulated tables in which all rows have one style.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct StructureTest {
    /// The number of simulated tables, 99 by default. The least possible p-value is `1/(simulations + 1)`.
    pub simulations: usize,
    /// The seed.
    pub seed: u64,
}

impl Default for StructureTest {
    fn default() -> Self {
        Self { simulations: 99, seed: 0 }
    }
}

/// The result of a [`StructureTest`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Structure {
    /// The matrix's second eigenvalue.
    pub observed: f64,
    /// Those of the simulated tables.
    pub simulated: Vec<f64>,
    /// `(1 + simulated values at least as large) / (1 + simulations)`.
    pub p_value: f64,
}

impl StructureTest {
    /// Tests against the tables that `simulate` makes, each from the seed that it is given. They should keep
    /// everything about the data but its styles, such as the rows' totals and the bursts in which counts arrive.
    ///
    /// # Errors
    /// Unless there are from 1 to a million simulations; if `simulate` fails; or if the work is cancelled.
    pub fn run_with(
        &self,
        matrix: &Matrix,
        progress: Progress,
        simulate: impl Fn(u64) -> Result<Matrix> + Sync,
    ) -> Result<Structure> {
        let task = "testing for structure";
        let simulated =
            repeat(task, self.simulations, self.seed, progress, |seed| simulate(seed)?.second_eigenvalue())?;
        let observed = matrix.second_eigenvalue()?;
        // Values that agree to the solver's accuracy are ties, and count against structure.
        let as_large = simulated.iter().filter(|&&value| value >= observed * (1.0 - 1e-5)).count();
        Ok(Structure { observed, p_value: (1 + as_large) as f64 / (1 + simulated.len()) as f64, simulated })
    }

    /// Tests against multinomial tables with the same row totals and the pooled column shares.
    ///
    /// This is right only if each count is an independent draw. Counts that come in bursts, as clicks do, nearly
    /// always beat it: give those a null of their own, with [`StructureTest::run_with`].
    ///
    /// # Errors
    /// Unless the values are counts that add up to between 1 and 10⁹, and as [`StructureTest::run_with`].
    pub fn run_multinomial(&self, matrix: &Matrix, progress: Progress) -> Result<Structure> {
        let (mut totals, mut pooled) = (vec![0.0; matrix.rows()], vec![0.0; matrix.columns()]);
        for (row, total) in totals.iter_mut().enumerate() {
            for (column, value) in matrix.row(row) {
                ensure!(
                    value > 0.0 && value.fract() == 0.0,
                    "row {row}, column {column} is {value:?}, not a count"
                );
                *total += value;
                pooled[column] += value;
            }
        }
        let all: f64 = totals.iter().sum();
        ensure!(
            (1.0..=MOST_COUNTS).contains(&all),
            "the counts add up to {all:?}; the test takes 1 to {MOST_COUNTS:e}"
        );
        let shares = WeightedAliasIndex::new(pooled).map_err(|cause| Error::Data(cause.to_string()))?;
        self.run_with(matrix, progress, |seed| {
            let (mut random, mut counts) = (Pcg64::seed_from_u64(seed), vec![0.0; matrix.columns()]);
            let rows = totals.iter().map(|&total| {
                let mut drawn = Vec::new();
                for column in (&mut random).sample_iter(&shares).take(total as usize) {
                    drawn.extend((counts[column] == 0.0).then_some(column));
                    counts[column] += 1.0;
                }
                drawn
                    .into_iter()
                    .map(|column| (column, std::mem::take(&mut counts[column])))
                    .collect::<Vec<_>>()
            });
            Matrix::from_sparse(matrix.columns(), rows)
        })
    }
}

/// The bootstrap stability of communities: the mean, over resamples, of each one's greatest Jaccard index with a
/// community found in the resample. It is 1 for a community that always comes back whole and alone. A stable cut may
/// still be an arbitrary one through a continuum, so this does not replace a [`StructureTest`].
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
    /// As [`Stability::run_with`].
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

/// Runs `draw` in parallel, on seeds that do not depend on the threads.
fn repeat<T: Send>(
    task: &str,
    count: usize,
    seed: u64,
    progress: Progress,
    draw: impl Fn(u64) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    ensure!((1..=MOST_DRAWS).contains(&count), "{task} takes from 1 to {MOST_DRAWS} draws, not {count}");
    let seeds: Vec<u64> = Pcg64::seed_from_u64(seed).random_iter().take(count).collect();
    let (done, mut results) = (AtomicU64::new(0), Vec::new());
    // A thread that waits inside one draw may start another, so batches keep the matrices in memory few.
    for batch in seeds.chunks(rayon::current_num_threads()) {
        let batch = batch.par_iter().map(|&seed| {
            let result = draw(seed)?;
            progress.report(task, done.fetch_add(1, Ordering::Relaxed) + 1, count as u64)?;
            Ok(result)
        });
        results.extend(batch.collect::<Result<Vec<_>>>()?);
    }
    Ok(results)
}
