//! Text as bare words, so that spellings of one name are alike.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A run of letters or of digits, or one character of a script that has no spaces.
pub(super) struct Token {
    pub place: Range<usize>,
    pub bare: String,
    pub starts_word: bool,
}

/// The words of a name.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !is_of_word(c) && !"'’".contains(c)).filter(|word| !word.is_empty())
}

fn is_of_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

/// Letters and digits alone, in lower case and without accents.
pub(crate) fn bare(text: &str) -> String {
    if text.is_ascii() {
        return text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    }
    let mut bare = String::with_capacity(text.len());
    for c in
        text.nfkd().flat_map(char::to_lowercase).filter(|&c| c.is_alphanumeric() && !is_combining_mark(c))
    {
        // Unicode does not take these apart.
        match c {
            'ß' => bare += "ss",
            'æ' => bare += "ae",
            'œ' => bare += "oe",
            'þ' => bare += "th",
            'ø' => bare.push('o'),
            'ł' => bare.push('l'),
            'đ' | 'ð' => bare.push('d'),
            'ı' => bare.push('i'),
            'ς' => bare.push('σ'),
            _ => bare.push(c),
        }
    }
    bare
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    // Thai, Lao, kana, the Chinese characters and Hangul.
    let stands_alone = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{d7af}');
    let (mut tokens, mut previous) = (Vec::<Token>::new(), None::<char>);
    for (at, c) in text.char_indices() {
        if !is_of_word(c) {
            previous = None;
            continue;
        }
        let is_apart = |previous: char| {
            stands_alone(previous)
                || stands_alone(c)
                || previous.is_numeric() != c.is_numeric()
                || previous.is_lowercase() && c.is_uppercase()
        };
        let continues = previous.is_some_and(|previous| is_combining_mark(c) || !is_apart(previous));
        match tokens.last_mut().filter(|_| continues) {
            Some(token) => token.place.end = at + c.len_utf8(),
            None => tokens.push(Token {
                place: at..at + c.len_utf8(),
                bare: String::new(),
                starts_word: previous.is_none(),
            }),
        }
        previous = Some(c);
    }
    tokens.iter_mut().for_each(|token| token.bare = bare(&text[token.place.clone()]));
    tokens.retain(|token| !token.bare.is_empty());
    tokens
}
