//! Communities and centralities.

mod error;

pub use error::Error;
