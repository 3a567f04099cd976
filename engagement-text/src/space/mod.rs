//! Semantic spaces, in which texts of like meaning have a high cosine.

mod grams;
mod vectors;

use std::borrow::Cow;
use std::fmt;

use engagement_core::Progress;
use engagement_core::forum::Post;

use crate::Result;
pub use grams::Grams;
pub use vectors::Vectors;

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
    fn vectors(&self, texts: &[&str]) -> Result<Vectors>;
}

impl<S: Space + ?Sized> Space for &S {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        (**self).vectors(texts)
    }
}

/// Which space to use: a kind to learn from the posts known at the time, or one that owes them nothing.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub enum Semantics<'a> {
    /// Learn [`Grams`].
    #[default]
    Grams,
    /// Use this space as it is. If it was learnt from the forum, weekly results will depend on later posts.
    Fixed(&'a dyn Space),
}

impl<'a> Semantics<'a> {
    /// The space for these posts. It is learnt from their subjects and texts, and from nothing else about them.
    ///
    /// # Errors
    /// If the settings are impossible, or the work is cancelled.
    pub fn learn(self, posts: &[Post], progress: Progress) -> Result<Box<dyn Space + 'a>> {
        let mut learner = self.learner();
        learner.add(posts, progress)?;
        Ok(Box::new(learner))
    }

    pub(crate) fn learner(self) -> Learner<'a> {
        match self {
            Self::Grams => Learner::Grams(Grams::learn(&[])),
            Self::Fixed(space) => Learner::Fixed(space),
        }
    }
}

impl fmt::Debug for Semantics<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grams => f.write_str("Grams"),
            Self::Fixed(_) => f.write_str("Fixed(..)"),
        }
    }
}

/// A space that keeps up with a growing forum.
pub(crate) enum Learner<'a> {
    Grams(Grams),
    Fixed(&'a dyn Space),
}

impl Learner<'_> {
    /// Becomes the space of the posts added before and of these.
    pub(crate) fn add(&mut self, posts: &[Post], progress: Progress) -> Result<()> {
        progress.report("learning the semantic space", 0, 0)?;
        let texts: Vec<_> = posts.iter().map(whole_text).collect();
        let texts: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        match self {
            Self::Grams(grams) => grams.add(&texts),
            Self::Fixed(_) => {}
        }
        Ok(())
    }
}

impl Space for Learner<'_> {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        match self {
            Self::Grams(grams) => grams.vectors(texts),
            Self::Fixed(space) => space.vectors(texts),
        }
    }
}

/// A post's own subject and its text, as two paragraphs.
pub(crate) fn whole_text(post: &Post) -> Cow<'_, str> {
    match post.subject.as_str() {
        "" => Cow::Borrowed(&post.text),
        subject => Cow::Owned([subject, &post.text].join("\n\n")),
    }
}
