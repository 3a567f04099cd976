//! Tables, statistics and progress reporting, shared by the `engagement` crates.
//!
//! It knows nothing of logs or students. Throughout, a missing number is `NaN`.
//!
//! ```
//! use engagement_stats::{Table, spearman};
//!
//! let table = Table::new()
//!     .with("hours", vec![1.0, 2.0, 3.0, 4.0, f64::NAN])?
//!     .with("grade", vec![40.0, 55.0, 50.0, 70.0, 90.0])?;
//! let found = spearman(table.numeric("hours")?, table.numeric("grade")?).expect("both columns vary");
//! assert_eq!(found.n, 4); // The row with a missing value is left out.
//! assert!((found.rho - 0.8).abs() < 1e-12);
//! # Ok::<(), engagement_stats::TableError>(())
//! ```

mod correlation;
mod order;
mod progress;
mod spelling;
mod table;

pub use correlation::{Correlation, spearman};
pub use order::{median, quantile, quantile_by_rank, ranks};
pub use progress::{Cancelled, Progress, Step};
pub use spelling::nearest;
pub use table::{Column, Factor, Table, TableError};
