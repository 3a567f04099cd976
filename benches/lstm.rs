//! Times an epoch of the LSTM: `cargo bench --bench lstm`. `lstm.py` compares it with PyTorch's.
//!
//! There are 182 rows in one batch, 14 weeks of 12 features, 40 global features, 24 cells and 16 hidden units.

#![expect(clippy::print_stdout)]

use std::time::Instant;

use engagement::models::{Dataset, Learner, Lstm, Sequences, Table};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const ROWS: usize = 182;
const EPOCHS: usize = 2_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = Pcg64::seed_from_u64(1);
    let mut column = || (0..ROWS).map(|_| random.random()).collect::<Vec<f64>>();
    let mut table =
        |width: usize| (0..width).try_fold(Table::new(), |table, at| table.with(at.to_string(), column()));
    let input = Sequences::new(table(40)?, (0..14).map(|_| table(12)).collect::<Result<_, _>>()?)?;
    let data = Dataset::new(input, column())?;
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
            "{threads} thread(s): {:.3} ms an epoch",
            1e3 * began.elapsed().as_secs_f64() / epochs as f64
        );
    }
    Ok(())
}
