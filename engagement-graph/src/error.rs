//! What can go wrong.

/// Why something could not be computed. It displays as one message for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is impossible or too large.
    #[error("{0}")]
    Data(String),
}
