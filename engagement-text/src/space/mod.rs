//! Semantic spaces, in which texts of like meaning have a high cosine.

mod grams;
mod lsa;
mod vector_file;
mod vectors;
mod word_vectors;

use std::borrow::Cow;
use std::fmt;

use engagement_core::Progress;
use engagement_core::forum::Post;

use crate::error::{Result, ensure};
pub use grams::Grams;
pub use lsa::Lsa;
pub use vectors::Vectors;
pub use word_vectors::WordVectors;

/// Turns texts into vectors.
///
/// ```
/// use engagement_text::{Result, Space, Vectors};
///
/// /// Texts are alike if they ask and exclaim in the same proportion.
/// struct Tone;
///
/// impl Space for Tone {
///     fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
///         let counts = texts.iter().flat_map(|text| ['?', '!'].map(|mark| text.matches(mark).count() as f32));
///         Vectors::dense(2, counts.collect())
///     }
/// }
/// assert_eq!(Tone.vectors(&["Why?", "Because!"])?.cosine(0, 1), 0.0);
/// # Ok::<(), engagement_text::Error>(())
/// ```
pub trait Space: Sync {
    /// One vector for each text, in order. A text's vector must not depend on the other texts.
    ///
    /// Several of rayon's threads call it at once, each with the posts and sentences of some whole forum threads.
    ///
    /// # Errors
    /// If the space cannot embed a text. That ends the work that asked for it.
    fn vectors(&self, texts: &[&str]) -> Result<Vectors>;
}

impl<S: Space + ?Sized> Space for &S {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        (**self).vectors(texts)
    }
}

/// The vectors of these texts, from a space that may be the user's own and give too few.
pub(crate) fn embed(texts: &[&str], space: &dyn Space) -> Result<Vectors> {
    let vectors = space.vectors(texts)?;
    ensure!(
        vectors.len() == texts.len(),
        "the space gave {} vectors for {} texts",
        vectors.len(),
        texts.len()
    );
    Ok(vectors)
}

/// Which space to use: a kind to learn from the posts known at the time, or one that owes them nothing.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub enum Semantics<'a> {
    /// Learn [`Grams`].
    #[default]
    Grams,
    /// Learn [`Lsa`].
    Lsa {
        /// At most this many dimensions. [`Semantics::LSA`] has 300.
        dimensions: usize,
    },
    /// Use this space as it is. If it was learnt from the forum, weekly results will depend on later posts.
    Fixed(&'a dyn Space),
}

impl<'a> Semantics<'a> {
    /// Latent semantic analysis with the customary 300 dimensions.
    pub const LSA: Self = Self::Lsa { dimensions: 300 };

    /// The space for these posts. It is learnt from their subjects and texts, and from nothing else about them.
    ///
    /// # Errors
    /// If the settings are impossible, or the work is cancelled.
    pub fn learn(self, posts: &[Post], progress: Progress) -> Result<Box<dyn Space + 'a>> {
        Ok(match self {
            Self::Grams => Box::new(with_texts(posts, Grams::learn)),
            Self::Lsa { dimensions } => {
                Box::new(with_texts(posts, |texts| Lsa::learn(texts, dimensions, progress))?)
            }
            Self::Fixed(space) => Box::new(space),
        })
    }
}

impl fmt::Debug for Semantics<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grams => f.write_str("Grams"),
            Self::Lsa { dimensions } => f.debug_struct("Lsa").field("dimensions", dimensions).finish(),
            Self::Fixed(_) => f.write_str("Fixed(..)"),
        }
    }
}

/// Learns from a forum again and again as it grows.
pub(crate) struct Learner<'a> {
    semantics: Semantics<'a>,
    /// The default space is counts, so it need only read the posts after these.
    counted: usize,
    grams: Grams,
}

impl<'a> Learner<'a> {
    pub(crate) fn new(semantics: Semantics<'a>) -> Self {
        Self { semantics, counted: 0, grams: Grams::learn(&[]) }
    }

    /// As [`Semantics::learn`], for posts that begin with those of the last call.
    pub(crate) fn learn(&mut self, posts: &[Post], progress: Progress) -> Result<Box<dyn Space + '_>> {
        let Semantics::Grams = self.semantics else { return self.semantics.learn(posts, progress) };
        with_texts(&posts[self.counted..], |texts| self.grams.add(texts));
        self.counted = posts.len();
        Ok(Box::new(&self.grams))
    }
}

/// Lends the [whole text](whole_text) of each post.
pub(crate) fn with_texts<T>(posts: &[Post], work: impl FnOnce(&[&str]) -> T) -> T {
    let texts: Vec<_> = posts.iter().map(whole_text).collect();
    work(&texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}

/// A post's own subject and its text, as two paragraphs.
pub(crate) fn whole_text(post: &Post) -> Cow<'_, str> {
    match post.subject.as_str() {
        "" => Cow::Borrowed(&post.text),
        subject => Cow::Owned([subject, &post.text].join("\n\n")),
    }
}
