//! Cohesion and complexity of forum posts.

mod cohesion;
pub mod complexity;
mod error;
mod fold;
mod keywords;
mod language;
mod space;
mod split;
mod weeks;

pub use cohesion::{Cohesion, CohesionSettings, Indices, Link, Week};
pub use engagement_core::Progress;
pub use error::{Error, Result};
pub use fold::folded;
pub use keywords::{Keyword, KeywordSettings, keywords};
pub use language::Language;
pub use space::{Grams, Lsa, Semantics, Space, Vectors, WordVectors};
pub use split::{sentences, words};
#[cfg(feature = "transformer")]
mod transformer;
#[cfg(feature = "transformer")]
pub use transformer::Transformer;
