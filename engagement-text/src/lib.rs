//! Cohesion and complexity of forum posts.

pub mod complexity;
mod error;

pub use error::Error;
