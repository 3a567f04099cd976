//! Whether rows differ by more than chance.

use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rand_pcg::Pcg64;
use serde::Serialize;

use crate::error::ensure;
use crate::resampling::repeat;
use crate::{Error, Matrix, Progress, Result};

/// The multinomial null draws every count, one at a time.
const MOST_COUNTS: f64 = 1e9;

/// Tests whether rows differ by more than chance: the [second eigenvalue](Matrix::second_eigenvalue) against
/// those of simulated tables in which all rows have one style.
///
/// ```
/// use engagement_graph::{Matrix, Progress, StructureTest};
///
/// let counts = Matrix::from_dense([[90.0, 40.0, 0.0, 5.0], [90.0, 0.0, 40.0, 5.0]].repeat(10))?;
/// let found = StructureTest::default().run_multinomial(&counts, Progress::NONE)?;
/// assert!(found.beats_all() && found.p_value == 0.01);
/// # Ok::<(), engagement_graph::Error>(())
/// ```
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

impl Structure {
    /// Whether the observed value is above every simulated one, so that the p-value is the least possible.
    pub fn beats_all(&self) -> bool {
        self.p_value <= 1.0 / (1 + self.simulated.len()) as f64
    }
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
