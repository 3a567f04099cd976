//! Repeated random draws, in parallel.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::error::ensure;
use crate::{Progress, Result};

const MOST_DRAWS: usize = 1_000_000;

/// Runs `draw` in parallel, on seeds that do not depend on the threads.
pub(crate) fn repeat<T: Send>(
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
