//! Textual complexity: how each author writes, with all their posts taken as one document.
//!
//! Words, sentences, syllables and punctuation need nothing but the posts. The other indices need [`Resources`]:
//! without its resource an index is missing, and says why.
//!
//! ```
//! use engagement_text::complexity::{Complexity, Resources};
//! use engagement_text::{Progress, forum::Post};
//!
//! let post = Post {
//!     id: "1".into(),
//!     thread: 0,
//!     parent: None,
//!     author: Some(0),
//!     time: "2024-09-30 09:00".parse()?,
//!     subject: String::new(),
//!     text: "Is the quiz open? I cannot find it on the page.".into(),
//! };
//! let found = Complexity::of_authors(&[post], 2, &Resources::default(), Progress::NONE)?;
//!
//! // The second author never posted.
//! assert_eq!(found.index("syllables_per_sentence").unwrap().values, [Some(6.5), None]);
//! assert!(found.index("parse_depth").unwrap().missing.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For the indices of grammar, write the posts with [`export_posts`], run [`SPACY_SCRIPT`] on them, and read its
//! output with [`Parses::open`].
//!
//! # Indices
//!
//! A word has letters and no digits, so numbers, signs and addresses are not words. Posts and sentences with no word
//! are left out, and so are subjects.
//!
//! | Name | The mean of | Needs |
//! |---|---|---|
//! | `words_per_sentence`, `syllables_per_word`, `syllables_per_sentence` | What it says; see [`syllables()`] | |
//! | `word_length_sd` | The sample SD of a sentence's word lengths in letters, or 0 for one word | |
//! | `punctuation_per_sentence`, `punctuation_per_post` | Signs outside words; a run of one sign counts once | |
//! | `form_entropy` | (No mean.) −Σ p ln p over words, without case or accents | |
//! | `reading_ease` | (No mean.) Flesch's formula, as adapted to the language; Romanian has none | |
//! | `word_entropy` | (No mean.) −Σ p ln p over lemmas | Parses |
//! | `lemma_difference` | The absolute difference in letters between a word and its lemma | Parses |
//! | `verbs_per_sentence`, `unique_verbs_per_post` | Words tagged `VERB`, or their different lemmas | Parses |
//! | `adverbs_per_sentence`, `adverbs_per_post` | Words tagged `ADV` | Parses |
//! | `parse_depth` | The tokens on a sentence's longest path from its root | Parses |
//! | `polysemy`, `hypernym_paths`, `hypernym_depth` | A word's [`Senses`], or 0 if it has none | Parses, WordNet |
//! | `adjacent_sentence_cohesion` | The cosine of a sentence and the next in its post | Space |
//! | `within_post_cohesion` | A post's mean cosine over all pairs of its sentences | Space |
//! | `adjacent_post_cohesion`, `between_post_cohesion` | The cosine of a post and the next, or of any two | Space |
//! | `first_last_cohesion` | (No mean.) The cosine of the first post and the last | Space |

mod cohesion;
mod conllu;
mod indices;
mod lines;
mod resources;
mod surface;
mod syllables;
mod tally;
mod tongues;
mod wordnet;

use std::sync::atomic::{AtomicU64, Ordering};

use engagement_core::forum::Post;
use engagement_core::{Progress, Table};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::ensure;
use crate::{Language, Result};
use cohesion::Cohesion;
use conllu::Unparsed;
pub use conllu::{Parses, SPACY_SCRIPT, export_posts};
use indices::{Document, INDICES, Need};
pub use resources::Resources;
use surface::Surface;
pub use syllables::syllables;
pub use wordnet::{PartOfSpeech, Senses, WordNet};

/// One index, for every author.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Index {
    /// Its name as a column, such as `syllables_per_word`.
    pub name: &'static str,
    /// Its name for a reader.
    pub label: &'static str,
    /// A value for each author. It is `None` for one who wrote too little, or has a post that is not parsed.
    pub values: Vec<Option<f64>>,
    /// Why nobody has a value, if nobody has, as a clause that can follow "missing, because".
    pub missing: Option<String>,
}

/// The textual indices of a forum's authors. The [module](self) defines them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Complexity {
    /// The forum's main language, as given or found.
    pub language: Option<Language>,
    /// Every index, missing or not, always in the same order.
    pub indices: Vec<Index>,
    /// Sentences for the reader about posts that could not be used.
    pub notes: Vec<String>,
}

impl Complexity {
    /// Measures authors `0..authors` from their posts, which are oldest first. Posts with no author are ignored.
    ///
    /// A post that is clearly in another language has its syllables counted by that language's rules, if it has any,
    /// and is left out of reading ease and of the indices that need parses. Time and memory are linear in the text.
    ///
    /// # Errors
    /// If a post's author is not below `authors`, the space fails, or the work is cancelled.
    pub fn of_authors(
        posts: &[Post],
        authors: usize,
        resources: &Resources,
        progress: Progress,
    ) -> Result<Self> {
        const TASK: &str = "measuring textual complexity";
        progress.report(TASK, 0, authors as u64)?;
        let posts: Vec<_> = posts.iter().filter_map(|post| Some((post.author?, post))).collect();
        let texts: Vec<_> = posts.iter().map(|(_, post)| post.text.as_str()).collect();
        let (language, languages) = tongues::languages(&texts, resources.language);
        let resources = Resources { language, ..*resources };

        let surfaces: Vec<_> =
            texts.par_iter().zip(languages).map(|(text, own)| Surface::of(text, own)).collect();
        let mut written = vec![Vec::new(); authors];
        for (&(author, post), surface) in posts.iter().zip(&surfaces) {
            ensure!(
                author < authors,
                "post `{}` is by author {author}, but there are only {authors}",
                post.id
            );
            if !surface.forms.is_empty() {
                written[author].push((post, surface));
            }
        }

        let needs = INDICES.map(|(_, _, need, _)| resources.meet(need));
        let done = AtomicU64::new(0);
        let measure = |posts: &Vec<_>| {
            let (document, unparsed) = document(posts, &resources)?;
            let values = INDICES
                .iter()
                .zip(&needs)
                .map(|((.., formula), need)| need.as_ref().ok().and_then(|()| formula(&document)));
            let values: Vec<_> = values.collect();
            progress.report(TASK, done.fetch_add(1, Ordering::Relaxed) + 1, authors as u64)?;
            Ok((values, unparsed))
        };
        let (rows, unparsed): (Vec<_>, Vec<_>) = written.par_iter().map(measure).collect::<Result<_>>()?;

        let stale = unparsed.iter().any(|posts| !posts.is_empty());
        let index =
            |(column, ((name, label, need, _), met)): (usize, (_, std::result::Result<(), String>))| {
                let values: Vec<_> = rows.iter().map(|row| row[column]).collect();
                let reason = match Need::uses_parses(need) && stale {
                    true => "the parses are not of these posts",
                    false => "nobody wrote enough",
                };
                let missing = met.err().or_else(|| values.iter().all(Option::is_none).then(|| reason.into()));
                Index { name, label, values, missing }
            };
        let indices = INDICES.into_iter().zip(needs).enumerate().map(index).collect();
        let foreign = written.iter().flatten().filter(|(_, surface)| surface.language != language).count();
        Ok(Self { language, indices, notes: notes(foreign, &unparsed) })
    }

    /// The index of this name.
    pub fn index(&self, name: &str) -> Option<&Index> {
        self.indices.iter().find(|index| index.name == name)
    }

    /// A row for each author and a column for each index, with `NaN` for a missing value.
    ///
    /// # Errors
    /// If the indices were changed, so that their lengths differ or a name repeats.
    pub fn table(&self) -> std::result::Result<Table, engagement_core::TableError> {
        self.indices.iter().try_fold(Table::new(), |table, index| {
            table.with(
                index.name,
                index.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect::<Vec<_>>(),
            )
        })
    }
}

/// One author's document, and what is wrong with each post of theirs that has no parse.
fn document<'a>(
    posts: &[(&'a Post, &'a Surface)],
    resources: &Resources<'a>,
) -> Result<(Document<'a>, Vec<Unparsed>)> {
    let texts: Vec<_> = posts.iter().map(|(post, _)| post.text.as_str()).collect();
    let mut document = Document {
        posts: posts.iter().map(|&(_, surface)| surface).collect(),
        language: resources.language,
        parsed: Vec::new(),
        senses: Vec::new(),
        cohesion: resources.space.map(|space| Cohesion::of(&texts, space)).transpose()?.unwrap_or_default(),
    };
    let mut unparsed = Vec::new();
    let Ok(parses) = resources.suitable_parses() else { return Ok((document, unparsed)) };
    for (post, _) in posts.iter().filter(|(_, surface)| surface.language == resources.language) {
        match parses.of(post, resources.is_redacted) {
            Ok(sentences) => document.parsed.push(sentences),
            Err(why) => unparsed.push(why),
        }
    }
    // Part of an author's writing would pass for the whole.
    if !unparsed.is_empty() {
        document.parsed.clear();
    }
    if let Some(wordnet) = resources.wordnet {
        let senses = |word: &conllu::Word| wordnet.senses(&parses.lemmas[word.lemma?.0 as usize], word.part?);
        document.senses = document.words().map(|word| senses(word).unwrap_or_default()).collect();
    }
    Ok((document, unparsed))
}

fn notes(foreign: usize, unparsed: &[Vec<Unparsed>]) -> Vec<String> {
    let count = |why| unparsed.iter().flatten().filter(|&&found| found == why).count();
    let authors = unparsed.iter().filter(|posts| !posts.is_empty()).count();
    let language = (foreign > 0).then(|| {
        format!("Posts in another language than the forum's: {foreign}. They count in neither reading ease nor grammar.")
    });
    let parses = (authors > 0).then(|| {
        format!(
            "Posts absent from the parses: {}; changed since they were parsed: {}. Authors left with no indices of \
             grammar: {authors}. Export the posts and parse them again.",
            count(Unparsed::Absent),
            count(Unparsed::Changed),
        )
    });
    language.into_iter().chain(parses).collect()
}
