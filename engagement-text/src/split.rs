//! Cutting text into sentences and words, by rules that need no language.

use std::iter::from_fn;

use unicode_segmentation::UnicodeSegmentation;

/// Words whose full stop seldom ends a sentence, in the languages of [`crate::Language`].
const ABBREVIATIONS: [&str; 32] = [
    "approx", "aprox", "bzw", "ca", "cap", "cf", "ch", "dl", "dna", "dr", "dra", "eg", "eq", "evtl", "ex",
    "fig", "ggf", "ie", "mme", "mr", "mrs", "ms", "nr", "pag", "pág", "pp", "prof", "sr", "sra", "vgl",
    "vol", "vs",
];

/// The sentences of a text, trimmed. Each holds a letter or a digit.
///
/// A sentence ends at `.`, `!`, `?` or `…` before a space, at their counterparts in other scripts, at an empty
/// line, and at a line break unless a small letter follows. The full stop of an initial, a common abbreviation
/// or a list's number does not end one. Capitals are not needed, since students often leave them out.
///
/// ```
/// let found: Vec<_> = engagement_text::sentences("See Fig. 2, e.g. at 3.5 s. why?\nThanks").collect();
/// assert_eq!(found, ["See Fig. 2, e.g. at 3.5 s.", "why?", "Thanks"]);
/// ```
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim_start();
    let pieces = from_fn(move || {
        let (sentence, after) = rest.split_at(sentence_end(rest));
        rest = after.trim_start();
        (!sentence.is_empty()).then(|| sentence.trim_end())
    });
    pieces.filter(|sentence| sentence.chars().any(char::is_alphanumeric))
}

/// Where the first sentence ends, in a text that does not begin with a space.
fn sentence_end(text: &str) -> usize {
    let closers = ['"', '\'', ')', ']', '”', '’', '»', '“', '」', '』', '）'];
    let mut from = 0;
    // Every mark of interest is one of four bytes, or begins with one of five.
    let candidate = |byte| matches!(byte, b'.' | b'!' | b'?' | b'\n' | 0xD8 | 0xE0 | 0xE2 | 0xE3 | 0xEF);
    while let Some(offset) = text[from..].bytes().position(candidate) {
        let (before, here) = text.split_at(from + offset);
        let mut after = here.chars();
        let (mark, after) = (after.next(), after.as_str());
        from = text.len() - after.len();
        // French sets its closing quotation mark off with a space.
        let closed = || {
            let french =
                after.strip_prefix([' ', '\u{a0}', '\u{202f}']).and_then(|rest| rest.strip_prefix('»'));
            let french = french.filter(|rest| !rest.starts_with(char::is_alphanumeric));
            french.unwrap_or_else(|| after.trim_start_matches(closers))
        };
        let spaced = || closed().starts_with(char::is_whitespace);
        match mark {
            Some('\n') if !after.trim_start_matches([' ', '\t']).starts_with(char::is_lowercase) => {
                return from;
            }
            Some('.') if spaced() && !is_abbreviated(before) => return text.len() - closed().len(),
            Some('!' | '?' | '…' | '؟' | '।') if spaced() => return text.len() - closed().len(),
            Some('。' | '！' | '？') => return text.len() - closed().len(),
            _ => {}
        }
    }
    text.len()
}

/// Whether a full stop after this start of a sentence belongs to its last word.
fn is_abbreviated(before: &str) -> bool {
    let earlier = before.trim_end_matches(char::is_alphanumeric);
    let word = &before[earlier.len()..];
    let mut letters = word.chars();
    match (letters.next(), letters.next()) {
        (Some(first), _) if first.is_numeric() => earlier.is_empty() && word.len() <= 2,
        (Some(only), None) => {
            earlier.ends_with('.')
                || (earlier.is_empty() || earlier.ends_with([' ', '(']))
                    && (only.is_uppercase() && only != 'I' || matches!(only, 'p' | 'z'))
        }
        _ => word.len() <= 6 && ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word)),
    }
}

/// The words and numbers of a text, as written, by Unicode's rules. Web and e-mail addresses are left out.
///
/// An apostrophe stays inside its word and a hyphen parts two. Each Chinese character is a word.
///
/// ```
/// let found: Vec<_> = engagement_text::words("It's well-known: 3.5 (https://example.org/a).").collect();
/// assert_eq!(found, ["It's", "well", "known", "3.5"]);
/// ```
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut pending) = (text, None);
    from_fn(move || {
        loop {
            if let Some(word) = pending.as_mut().and_then(Iterator::next) {
                return Some(word);
            }
            pending = None;
            rest = rest.trim_ascii_start();
            // Most words are plain letters before a space, and need no tables.
            let plain = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(rest.len());
            let more = rest[plain..].bytes().position(|byte| byte.is_ascii_whitespace());
            let chunk;
            (chunk, rest) = rest.split_at(more.map_or(rest.len(), |more| plain + more));
            if chunk.len() == plain {
                return (plain > 0).then_some(chunk);
            }
            let core = chunk.trim_matches(|letter: char| letter.is_ascii_punctuation());
            let alphabetic = |letter: char| letter < '\u{530}' && letter.is_alphanumeric();
            if !core.is_empty() && core.chars().all(alphabetic) {
                return Some(core);
            }
            let (before, after) = around_address(chunk);
            pending = Some(before.unicode_words().chain(after.unicode_words()));
        }
    })
}

/// What stands before and after the address in a run of text without spaces, or the whole run if it has none.
fn around_address(chunk: &str) -> (&str, &str) {
    let mail = || chunk.find('@').filter(|&at| at > 0 && chunk[at..].trim_end_matches('.').contains('.'));
    let Some(at) = chunk.find("://").or_else(|| chunk.find("www.")).or_else(mail) else { return (chunk, "") };
    // Scripts without spaces run straight into an address.
    let inside = |letter: char| letter < '\u{530}' && !letter.is_whitespace();
    (chunk[..at].trim_end_matches(inside), chunk[at..].trim_start_matches(inside))
}
