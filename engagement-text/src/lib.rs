//! Cohesion networks, keywords and textual complexity of forum posts, in any language and with no download.
//!
//! ```
//! use engagement_core::forum::{ForumBuilder, RawPost};
//! use engagement_text::{Cohesion, CohesionSettings, Progress};
//!
//! let mut forum = ForumBuilder::new();
//! forum.push(RawPost::new("1", "t", "2024-10-01 09:00".parse()?, "What is a variance?").author("Student"));
//! let answer = RawPost::new("2", "t", "2024-10-01 09:30".parse()?, "Variance measures spread.");
//! forum.push(answer.author("Tutor").parent("1"));
//! let forum = forum.build();
//!
//! let network = Cohesion::of(forum.posts(), forum.authors().len(), &CohesionSettings::default(), Progress::NONE)?;
//! let (student, tutor) = (network.participants[0], network.participants[1]);
//! assert!(student.indegree > 0.0 && student.indegree == tutor.outdegree);
//! assert_eq!((student.new_threads, student.average_length), (1, 2.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Cohesion`] gives each author's [`Indices`], for the whole forum or by [`Week`].
//! - A [`Space`] says how alike two texts are: [`Grams`] by default, [`Lsa`], [`WordVectors`], or a sentence
//!   transformer with the feature `transformer`.
//! - [`keywords()`] counts what the forum talks about, and [`complexity`] measures how each author writes.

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
