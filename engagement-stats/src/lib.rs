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
//!
//! | To | Use |
//! |---|---|
//! | Hold data | [`Table`], [`Column`], [`Factor`] |
//! | Summarise | [`mean`], [`sd`], [`median`], [`quantile`], [`ranks`] |
//! | Relate | [`pearson`], [`spearman`], [`adjusted_rand`] |
//! | Judge a classifier | [`auc`], [`auc_interval`], [`roc`], [`at_top`], [`brier`], [`calibration`], [`Confusion`] |
//! | Test, with the feature `inference` | `anova`, `tukey`, `mann_whitney`, `lilliefors`, `holm`, `paired_bootstrap` |
//! | Follow or cancel long work | [`Progress`] |

mod confusion;
mod correlation;
#[cfg(feature = "inference")]
mod inference;
mod moments;
mod order;
mod partitions;
mod progress;
mod scores;
mod spelling;
mod table;

pub use confusion::Confusion;
pub use correlation::{Correlation, pearson, spearman};
#[cfg(feature = "inference")]
pub use inference::*;
pub use moments::{mean, sd};
pub use order::{median, quantile, quantile_by_rank, ranks};
pub use partitions::adjusted_rand;
pub use progress::{Cancelled, Progress, Step};
pub use scores::{AtTop, CalibrationBin, at_top, auc, auc_interval, brier, calibration, roc};
pub use spelling::nearest;
pub use table::{Column, Factor, Numbers, Table, TableError};

/// The 97.5th percentile of the standard normal distribution.
const NORMAL_975: f64 = 1.959_963_984_540_054;
