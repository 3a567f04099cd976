//! One spelling for the many ways in which a word is typed.

use unicode_normalization::char::decompose_compatible;

/// Gives each letter of the word in small type, without accents, so that `Ș`, `ş` and `s` are one letter.
#[inline]
pub(crate) fn fold(word: &str, mut push: impl FnMut(char)) {
    for letter in word.chars() {
        if letter.is_ascii() {
            push(letter.to_ascii_lowercase());
            continue;
        }
        decompose_compatible(letter, |part| {
            for small in part.to_lowercase() {
                match small {
                    // Accents, soft hyphens and marks of direction. The vowel signs of Indic scripts are kept.
                    '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => {}
                    '’' | '‘' | 'ʼ' => push('\''),
                    'ß' => "ss".chars().for_each(&mut push),
                    'œ' => "oe".chars().for_each(&mut push),
                    'ς' => push('σ'),
                    other => push(other),
                }
            }
        });
    }
}

/// Writes the folded word over `buffer`.
pub(crate) fn fold_into<'a>(word: &str, buffer: &'a mut String) -> &'a str {
    buffer.clear();
    fold(word, |letter| buffer.push(letter));
    buffer
}

/// The word in small letters without accents: the form in which words are compared.
///
/// ```
/// use engagement_text::folded;
///
/// assert_eq!([folded("Științe"), folded("ştiinţe")], ["stiinte", "stiinte"]);
/// ```
pub fn folded(word: &str) -> String {
    let mut buffer = String::with_capacity(word.len());
    fold_into(word, &mut buffer);
    buffer
}
