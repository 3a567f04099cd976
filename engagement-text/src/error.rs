//! What can go wrong.

use engagement_core::Cancelled;

/// Why something could not be computed. It displays as one message for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is impossible or too large.
    #[error("{0}")]
    Data(String),
    /// The progress callback stopped the work.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<engagement_graph::Error> for Error {
    fn from(error: engagement_graph::Error) -> Self {
        match error {
            engagement_graph::Error::Cancelled(cancelled) => cancelled.into(),
            other => Self::Data(other.to_string()),
        }
    }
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
