//! The optional resources, and why an index cannot be had from them.

use std::fmt;

use super::indices::{Need, flesch};
use super::{Parses, WordNet};
use crate::{Language, Space};

/// What [`Complexity`](super::Complexity) may use besides the posts. Each is optional.
#[derive(Clone, Copy, Default)]
pub struct Resources<'a> {
    /// The forum's main language. By default it is the one in which most of the text is written.
    pub language: Option<Language>,
    /// For cohesion.
    pub space: Option<&'a dyn Space>,
    /// For lemmas, parts of speech and parse trees.
    pub parses: Option<&'a Parses>,
    /// For senses and hypernyms, in English. It needs `parses` too.
    pub wordnet: Option<&'a WordNet>,
    /// Whether words were taken out of the posts after they were parsed, as names are under pseudonyms. A parse is
    /// then used if its tokens hold the post's text in order, whatever else they hold.
    pub is_redacted: bool,
}

impl<'a> Resources<'a> {
    /// The parses, if they are for the forum's language.
    pub(super) fn suitable_parses(&self) -> Result<&'a Parses, String> {
        let parses = self.parses.ok_or("no CoNLL-U parses of the posts were given")?;
        match &parses.language {
            Some(code) if code.parse().ok() != self.language => {
                let forum = self.language.map_or("another language".into(), |language| language.to_string());
                Err(format!("the parser was for `{code}`, but the forum is in {forum}"))
            }
            _ => Ok(parses),
        }
    }

    /// Passes if the need is met, or else says why it is not.
    pub(super) fn meet(&self, need: Need) -> Result<(), String> {
        let require = |holds: bool, reason: &str| if holds { Ok(()) } else { Err(reason.to_owned()) };
        let language = || {
            let known = Language::ALL.map(|language| language.to_string()).join(", ");
            self.language.ok_or_else(|| format!("the forum was not found to be in one of {known}"))
        };
        match need {
            Need::Words => Ok(()),
            Need::Syllables => language().map(drop),
            Need::Formula => {
                let language = language()?;
                require(
                    flesch(language).is_some(),
                    &format!("there is no reading-ease formula for {language}"),
                )
            }
            Need::Lemmas => require(!self.suitable_parses()?.lemmas.is_empty(), "the parses have no lemmas"),
            Need::Tags => require(self.suitable_parses()?.has_tags, "the parses have no parts of speech"),
            Need::TaggedLemmas => self.meet(Need::Tags).and(self.meet(Need::Lemmas)),
            Need::Trees => require(self.suitable_parses()?.has_trees, "the parses have no dependency trees"),
            Need::WordNet => {
                require(
                    self.language == Some(Language::English),
                    "WordNet is for English, and the forum is not",
                )?;
                require(self.wordnet.is_some(), "no WordNet folder was given")?;
                self.meet(Need::TaggedLemmas)
            }
            Need::Space => require(self.space.is_some(), "no semantic space was given"),
        }
    }
}

impl fmt::Debug for Resources<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources")
            .field("language", &self.language)
            .field("parses", &self.parses)
            .field("wordnet", &self.wordnet)
            .field("is_redacted", &self.is_redacted)
            .finish_non_exhaustive()
    }
}
