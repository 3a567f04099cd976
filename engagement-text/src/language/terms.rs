//! The content words of a text, as stems.

use std::sync::Arc;

use foldhash::HashMap;
use whatlang::Lang;

use super::{Language, bare, other, stop_bits};
use crate::{folded, words};

/// Longer words are keys, hashes or noise.
const LONGEST: usize = 100;

/// What a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tongue {
    Known(Language),
    Other(Lang),
    Unknown,
}

impl Tongue {
    pub(crate) fn known(self) -> Option<Language> {
        if let Self::Known(language) = self { Some(language) } else { None }
    }

    /// The stem of a word, unless it is a stop word or begins with a digit.
    pub(crate) fn term(self, word: &str) -> Option<String> {
        let word = folded(word);
        let word = bare(&word);
        let is_stop_word = match self {
            Self::Known(language) => stop_bits(word) & language.bit() != 0,
            Self::Other(lang) => other::is_stop_word(lang, word),
            Self::Unknown => stop_bits(word) != 0,
        };
        let is_content = !is_stop_word && word.len() <= LONGEST && word.starts_with(char::is_alphabetic);
        is_content.then(|| self.known().map_or_else(|| word.to_owned(), |known| known.stem_folded(word)))
    }
}

/// Finds the terms of many texts, stemming each distinct word once.
#[derive(Debug, Default)]
pub(crate) struct Terms<'a>(HashMap<(Tongue, &'a str), Option<Arc<str>>>);

impl<'a> Terms<'a> {
    /// Gives each content word's stem, and the word as written.
    pub(crate) fn each(&mut self, text: &'a str, tongue: Tongue, mut visit: impl FnMut(&Arc<str>, &'a str)) {
        for word in words(text) {
            if let Some(stem) =
                self.0.entry((tongue, word)).or_insert_with(|| tongue.term(word).map(Arc::from))
            {
                visit(stem, bare(word));
            }
        }
    }
}
