//! An epoch of the LSTM, on one thread and on two.
//!
//! There are 182 rows in one batch, 14 weeks of 12 features, 40 global features, 24 cells and 16 hidden units.

use std::time::Instant;

use engagement::models::{Dataset, Learner, Lstm, Sequences, Table};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::Result;

const ROWS: usize = 182;
const EPOCHS: usize = 2_000;

pub(crate) fn run() -> Result {
    let data = noise(ROWS, 1)?;
    let lstm = Lstm {
        cells: 24,
        hidden: 16,
        dropout: 0.2,
        rate: 1e-3,
        batch: ROWS,
        epochs: EPOCHS,
        validation: 0.0,
        patience: EPOCHS,
    };
    for threads in [1, 2] {
        let (pool, began) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build()?, Instant::now());
        let epochs = pool.install(|| lstm.fit(&data, 1))?.losses().len();
        println!(
            "{threads} thread(s): {:.4} ms an epoch",
            1e3 * began.elapsed().as_secs_f64() / epochs as f64
        );
    }
    Ok(())
}

/// Random features and targets. An epoch costs the same whatever their values.
pub(crate) fn noise(rows: usize, seed: u64) -> Result<Dataset<Sequences>> {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut column = || (0..rows).map(|_| random.random()).collect::<Vec<f64>>();
    let mut table = |width: usize| -> Result<Table> {
        Ok((0..width).try_fold(Table::new(), |table, at| table.with(at.to_string(), column()))?)
    };
    let input = Sequences::new(table(40)?, (0..14).map(|_| table(12)).collect::<Result<_>>()?)?;
    Ok(Dataset::new(input, column())?)
}
