//! Cohesion networks, keywords and textual complexity of forum posts, with no download.
//!
//! ```
//! use engagement_text::complexity::{Complexity, Resources};
//! use engagement_text::forum::{ForumBuilder, RawPost};
//! use engagement_text::{Cohesion, CohesionSettings, KeywordSettings, Progress, keywords};
//!
//! let mut forum = ForumBuilder::new();
//! forum.push(RawPost::new("1", "t", "2024-10-01 09:00".parse()?, "What is a variance?").author("Student"));
//! let answer = RawPost::new("2", "t", "2024-10-01 09:30".parse()?, "Variance measures spread.");
//! forum.push(answer.author("Tutor").parent("1"));
//! let forum = forum.build();
//! let (posts, authors) = (forum.posts(), forum.authors().len());
//!
//! // Who takes up whose posts.
//! let network = Cohesion::of(posts, authors, &CohesionSettings::default(), Progress::NONE)?;
//! let (student, tutor) = (network.participants[0], network.participants[1]);
//! assert!(student.indegree > 0.0 && student.indegree == tutor.outdegree);
//!
//! // What they talk about.
//! assert_eq!(keywords(posts, &[], &KeywordSettings::default())?[0].word, "variance");
//!
//! // How each of them writes.
//! let writing = Complexity::of_authors(posts, authors, &Resources::default(), Progress::NONE)?;
//! assert_eq!(writing.index("words_per_sentence").unwrap().values, [Some(4.0), Some(3.0)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Cohesion`] gives each author's [`Indices`], for the whole forum or by [`Week`].
//! - A [`Space`] says how alike two texts are: [`Grams`] by default, [`Lsa`], [`WordVectors`], or `Transformer` with
//!   the feature `transformer`. [`Semantics`] chooses one.
//! - [`keywords()`] counts what the forum talks about, and [`complexity`] measures how each author writes.
//! - Text in any language is split and compared. Each [`Language`] also has stems and syllables.
//!
//! Posts come from a [`forum::ForumBuilder`], or from Moodle's export through `engagement_io::read_forum`.

mod cohesion;
pub mod complexity;
mod error;
mod fold;
mod keywords;
mod language;
mod space;
mod split;
#[cfg(feature = "transformer")]
mod transformer;
mod weeks;

pub use cohesion::{Cohesion, CohesionSettings, Indices, Link, Week};
pub use engagement_core::{Progress, Time, forum};
pub use error::{Error, Result};
pub use fold::folded;
pub use keywords::{Keyword, KeywordSettings, keywords};
pub use language::Language;
pub use space::{Grams, Lsa, Semantics, Space, Vectors, WordVectors};
pub use split::{sentences, words};
#[cfg(feature = "transformer")]
pub use transformer::Transformer;
