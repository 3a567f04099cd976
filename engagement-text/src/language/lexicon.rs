//! The content words of some texts, grouped by stem.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Language, Tongue, bare, other, stop_bits};
use crate::{folded, words};

/// Longer words are keys, hashes or noise.
const LONGEST: usize = 100;

/// Numbers the stems of some texts' content words.
///
/// A word belongs to the language of the texts that use it most. So it has one stem wherever it stands, even in
/// a quotation or in a text too short to judge.
#[derive(Clone, Debug)]
pub(crate) struct Lexicon {
    /// The term of each folded word, or `None` for a stop word.
    words: HashMap<String, Option<usize>>,
    stems: HashMap<String, usize>,
    /// The texts' languages, commonest first.
    languages: Vec<Language>,
}

impl Lexicon {
    /// Detects each text's language, unless one is given for all.
    pub(crate) fn of(texts: &[&str], language: Option<Language>) -> Self {
        let tongues: Vec<_> =
            texts.par_iter().map(|text| language.map_or_else(|| Tongue::of(text), Tongue::Known)).collect();
        let count = |wanted| tongues.iter().filter(|&&tongue| tongue == Tongue::Known(wanted)).count();
        let mut languages: Vec<_> = Language::ALL.into_iter().filter(|&one| count(one) > 0).collect();
        languages.sort_by_cached_key(|&one| Reverse(count(one)));

        let mut written: HashMap<(&str, Tongue), usize> = HashMap::default();
        for (text, &tongue) in texts.iter().zip(&tongues) {
            words(text).for_each(|word| *written.entry((word, tongue)).or_default() += 1);
        }
        let mut uses: BTreeMap<String, HashMap<Tongue, usize>> = BTreeMap::new();
        for ((word, tongue), count) in written {
            *uses.entry(folded(bare(word))).or_default().entry(tongue).or_default() += count;
        }
        let stem_of = |(word, uses): (String, HashMap<Tongue, usize>)| {
            let known = uses.into_iter().filter(|&(tongue, _)| tongue != Tongue::Unknown);
            let tongue = known.max_by_key(|&(tongue, count)| (count, Reverse(tongue))).map(|most| most.0);
            let stem = stem(&word, tongue.unwrap_or(Tongue::Unknown), languages.first().copied());
            (word, stem)
        };
        let stemmed: Vec<_> = uses.into_par_iter().map(stem_of).collect();
        let mut stems = HashMap::default();
        let mut number = |stem| {
            let next = stems.len();
            *stems.entry(stem).or_insert(next)
        };
        let words = stemmed.into_iter().map(|(word, stem)| (word, stem.map(&mut number))).collect();
        Self { words, stems, languages }
    }

    /// The number of terms.
    pub(crate) fn len(&self) -> usize {
        self.stems.len()
    }

    /// The term of a word as written. One that the texts lack may still share a stem with one of theirs.
    pub(crate) fn term(&self, word: &str) -> Option<usize> {
        let word = folded(bare(word));
        self.words.get(&word).copied().unwrap_or_else(|| self.relatives(&word).next())
    }

    /// The terms that a word would have in each of the texts' languages.
    pub(crate) fn relatives(&self, word: &str) -> impl Iterator<Item = usize> {
        self.languages.iter().filter_map(move |language| self.stems.get(&language.stem(word)).copied())
    }
}

/// The stem of a folded word, unless it is a stop word or begins with a digit.
fn stem(word: &str, tongue: Tongue, commonest: Option<Language>) -> Option<String> {
    let (is_stop_word, language) = match tongue {
        Tongue::Known(language) => (stop_bits(word) & language.bit() != 0, Some(language)),
        Tongue::Other(lang) => (other::is_stop_word(lang, word), None),
        Tongue::Unknown => (stop_bits(word) != 0, commonest),
    };
    let is_content = !is_stop_word && word.len() <= LONGEST && word.starts_with(char::is_alphabetic);
    is_content.then(|| language.map_or_else(|| word.to_owned(), |language| language.stem_folded(word)))
}
