//! What can be counted in a post with no resource: words, sentences, syllables and punctuation.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::quality::FixedState;
use unicode_normalization::UnicodeNormalization;

use super::syllables;
use super::tally::Mean;
use crate::fold::fold;
use crate::{Language, sentences, words};

/// The counts of one post. A sentence with no word is left out.
#[derive(Default)]
pub(super) struct Surface {
    pub language: Option<Language>,
    /// A hash of each word, without case or accents.
    pub forms: Vec<u64>,
    pub sentences: usize,
    pub punctuation: usize,
    /// Over sentences: the sample SD of their words' lengths.
    pub length_sd: Mean,
    /// Over the words whose syllables are known.
    pub word_syllables: Mean,
    /// Over the sentences that have such a word.
    pub sentence_syllables: Mean,
}

impl Surface {
    /// With no language, syllables are not counted.
    pub(super) fn of(text: &str, language: Option<Language>) -> Self {
        let (mut post, mut spelling) = (Self { language, ..Self::default() }, Vec::new());
        for sentence in sentences(text) {
            let (mut lengths, mut squares, mut syllables) = (Mean::default(), 0.0, Mean::default());
            let (mut punctuation, mut end) = (0, 0);
            for span in compounds(sentence) {
                punctuation += signs(&sentence[end..span.start]);
                end = span.end;
                let word = &sentence[span];
                if !is_word(word) {
                    continue;
                }
                let length = letters(word) as f64;
                lengths.add(length);
                squares += length * length;
                post.forms.push(form(word));
                let count = language.and_then(|language| syllables::count(word, language, &mut spelling));
                syllables.extend(count.map(|count| count as f64));
            }
            if lengths.count > 0.0 {
                post.sentences += 1;
                post.punctuation += punctuation + signs(&sentence[end..]);
                let spread = squares - lengths.sum * lengths.sum / lengths.count;
                post.length_sd.add((spread.max(0.0) / (lengths.count - 1.0).max(1.0)).sqrt());
                post.word_syllables += syllables;
                post.sentence_syllables.extend(syllables.get().map(|_| syllables.sum));
            }
        }
        post
    }
}

/// Where a sentence's words and numbers are. Those joined by a hyphen are one, as Romanian "s-a" is one syllable.
fn compounds(sentence: &str) -> impl Iterator<Item = Range<usize>> {
    let span = |word: &str| {
        let start = word.as_ptr().addr() - sentence.as_ptr().addr();
        start..start + word.len()
    };
    let mut spans = words(sentence).map(span).peekable();
    std::iter::from_fn(move || {
        let mut span = spans.next()?;
        while let Some(next) = spans.next_if(|next| &sentence[span.end..next.start] == "-") {
            span.end = next.end;
        }
        Some(span)
    })
}

/// Whether a token is a word, and not a number, a sign, an address or a name from code.
pub(super) fn is_word(token: &str) -> bool {
    token.bytes().all(|byte| !byte.is_ascii() || byte.is_ascii_alphabetic() || matches!(byte, b'\'' | b'-'))
        && token.chars().any(char::is_alphabetic)
}

pub(super) fn letters(word: &str) -> usize {
    match word.is_ascii() {
        true => word.bytes().filter(u8::is_ascii_alphabetic).count(),
        false => word.nfc().filter(|c| c.is_alphabetic()).count(),
    }
}

fn form(word: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    fold(word, |letter| hasher.write_u32(letter.into()));
    hasher.finish()
}

/// The punctuation signs between two words. A run of one sign, such as `...`, counts once.
fn signs(gap: &str) -> usize {
    if gap == " " {
        return 0;
    }
    // Any letters here are those of an address, whose own signs do not count.
    let mut sides = gap.split(char::is_alphanumeric);
    let runs = |side: &str| {
        let mut last = ' ';
        side.chars()
            .filter(|&sign| std::mem::replace(&mut last, sign) != sign && is_punctuation(sign))
            .count()
    };
    sides.next().map_or(0, runs) + sides.next_back().map_or(0, runs)
}

fn is_punctuation(sign: char) -> bool {
    ".,;:!?'\"()[]{}-/¡¿«»‹›،؛؟।、。「」『』（），：；！？".contains(sign) || matches!(sign, '‐'..='‟' | '…')
}
