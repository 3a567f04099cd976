//! What can go wrong.

use engagement_stats::Cancelled;

/// Why something could not be computed. It displays as one message for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is impossible or too large.
    #[error("{0}")]
    Data(String),
    /// Cleaning left no correlation, so every tree would be as good as any other.
    #[error("no eigenvalue is above the noise bound, so the rows cannot be grouped; more data may help")]
    NoSignal,
    /// Nothing is left once the trend is removed.
    #[error("all rows follow one pattern exactly, so there is nothing to group them by")]
    AllAlike,
    /// Correlation needs two rows that are not constant.
    #[error("grouping needs at least two rows whose values vary, and there are {varying}")]
    TooFewRows {
        /// How many there are.
        varying: usize,
    },
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Data`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Data(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
