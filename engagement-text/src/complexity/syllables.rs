//! Syllables from spelling.
//!
//! A syllable has one vowel sound, so each language needs only a rule for whether a letter opens one. Hyphenation
//! patterns will not do: they leave out every break that would look bad in print, as in "a-bout" and "man-y".

use unicode_normalization::UnicodeNormalization;

use crate::Language;

/// The number of syllables in a word, by its language's rules of spelling. It is at least 1.
///
/// It is `None` for a word with no letter of the Latin alphabet.
///
/// ```
/// use engagement_text::Language;
/// use engagement_text::complexity::syllables;
///
/// assert_eq!(syllables("readable", Language::English), Some(3));
/// assert_eq!(syllables("studenți", Language::Romanian), Some(2));
/// assert_eq!(syllables("привет", Language::English), None);
/// ```
pub fn syllables(word: &str, language: Language) -> Option<usize> {
    count(word, language, &mut Vec::new())
}

/// [`syllables`], with a buffer to spell the word in.
pub(super) fn count(written: &str, language: Language, word: &mut Vec<char>) -> Option<usize> {
    word.clear();
    if written.is_ascii() {
        word.extend(written.bytes().map(|letter| char::from(letter.to_ascii_lowercase())));
    } else {
        word.extend(written.nfc().flat_map(char::to_lowercase).map(|c| if c == '’' { '\'' } else { c }));
    }
    let opens = match language {
        Language::English => english,
        Language::Romanian => romanian,
        Language::Spanish => spanish,
        Language::Portuguese => portuguese,
        Language::French => french,
        Language::German => german,
    };
    // These Romanian words run into the next, so that "mi-a" and "ne-am" are one syllable.
    if language == Language::Romanian
        && let ['i', '-', next, ..]
        | ['m' | 'ț' | 'ţ' | 't' | 'ș' | 'ş' | 's', 'i', '-', next, ..]
        | ['n' | 't' | 'l' | 'c' | 'd', 'e', '-', next, ..] = word[..]
        && is_vowel(next)
    {
        word.remove(usize::from(word[0] != 'i'));
    }
    let mut total = 0;
    for part in word.split(|&c| c == '-') {
        let mut found = 0;
        for (at, &vowel) in part.iter().enumerate().filter(|&(_, &c)| is_vowel(c)) {
            found += usize::from(opens(Place { before: &part[..at], vowel, after: &part[at + 1..], found }));
        }
        total += found + usize::from(language == Language::English && has_syllabic_consonant(part));
    }
    word.iter().any(|&c| c < '\u{250}' && c.is_alphabetic()).then_some(total.max(1))
}

fn is_vowel(c: char) -> bool {
    matches!(c, 'a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'à'..='æ' | 'è'..='ï' | 'ò'..='ö' | 'ø'..='ý' | 'ÿ' | 'ă' | 'œ')
}

/// A vowel letter in its word.
#[derive(Clone, Copy)]
struct Place<'a> {
    before: &'a [char],
    vowel: char,
    after: &'a [char],
    /// The syllables before it.
    found: usize,
}

impl Place<'_> {
    /// The letter `steps` back, or a space.
    fn back(self, steps: usize) -> char {
        self.before.len().checked_sub(steps).map_or(' ', |at| self.before[at])
    }

    fn next(self) -> char {
        self.after.first().copied().unwrap_or(' ')
    }

    fn follows(self, any: &[&str]) -> bool {
        any.iter().any(|text| text.chars().rev().zip(1..).all(|(c, steps)| self.back(steps) == c))
    }

    fn precedes(self, any: &[&str]) -> bool {
        any.iter().any(|text| text.chars().enumerate().all(|(at, c)| self.after.get(at) == Some(&c)))
    }

    /// Whether the rest of the word is one of these.
    fn ends(self, any: &[&str]) -> bool {
        any.iter().any(|text| text.chars().eq(self.after.iter().copied()))
    }

    /// Whether it comes after the mute u of "qu" or "gu".
    fn follows_mute_u(self) -> bool {
        self.back(1) == 'u' && matches!(self.back(2), 'q' | 'g')
    }

    /// Whether it comes after a y that stands between vowels, or after an opening one, and so is a consonant.
    fn follows_consonant_y(self) -> bool {
        self.back(1) == 'y' && is_vowel(self.back(2))
    }
}

fn english(at: Place) -> bool {
    let last = at.back(1);
    if at.vowel == 'u' && matches!(last, 'q' | 'g') && is_vowel(at.next()) {
        return false;
    }
    if !is_vowel(last) || at.follows_mute_u() || at.follows_consonant_y() {
        return at.vowel != 'e' || at.found == 0 || !is_silent_e(at);
    }
    match (last, at.vowel) {
        ('y', _) if at.before.len() == 1 => false,
        (_, 'i') if at.precedes(&["ng"]) => true,
        ('i', 'a') => at.next() == 't' || !at.follows(&["ci", "ti", "si", "gi", "rri", "lli"]),
        ('i', 'o') => {
            at.found == 1 && at.before.len() == 2
                || !at.follows(&["ci", "ti", "si", "gi", "xi", "shi", "lli", "ni"])
        }
        ('i', 'e') if at.precedes(&["nt", "nc"]) => at.found == 1 || !at.follows(&["ci", "ti", "ni"]),
        ('i', 'e') => at.next() == 't' || at.found > 1 && at.ends(&["r", "rs", "st"]),
        ('e', 'a') if at.ends(&["", "s", "n", "ns"]) => at.found > 1,
        ('e', 'a') => {
            at.follows(&["cre"]) && at.precedes(&["te", "ti", "to"])
                || at.precedes(&["ct", "lit", "liz", "lis"])
        }
        ('e', 'o') => at.next() != 'p' && !at.follows(&["ge"]),
        ('u', 'e') => at.precedes(&["n", "l"]),
        ('i', 'u') | ('u', 'a' | 'o') | ('y', 'a' | 'o') | (_, 'ï' | 'ë') => true,
        _ => false,
    }
}

/// Whether an English e that follows a consonant is silent, as in "make", "makes", "liked" and "lately".
fn is_silent_e(at: Place) -> bool {
    let last = at.back(1);
    // As in "table", "centre" and "hundred".
    if matches!(last, 'l' | 'r') && !is_vowel(at.back(2)) && !matches!(at.back(2), 'l' | 'r' | 'w' | '\'') {
        return false;
    }
    match at.after {
        ['s'] | ['\'', 's'] => !(matches!(last, 'c' | 'g' | 's' | 'x' | 'z') || at.follows(&["ch", "sh"])),
        ['d'] => !matches!(last, 't' | 'd'),
        [] | ['\'', ..] => true,
        _ => {
            at.ends(&["ly", "ment", "ments", "less", "ness", "ful", "fully", "ty"]) && !at.follows(&["el"])
                || at.follows(&["som", "hom", "tim", "lif", "ther", "wher"])
                    && at.found == 1
                    && at.after.len() > 2
                    && !is_vowel(at.next())
                || at.precedes(&["ry"]) && at.follows(&["ev"])
        }
    }
}

/// Whether an English word ends in a syllable with no vowel letter, as "didn't" and "rhythm" do.
fn has_syllabic_consonant(word: &[char]) -> bool {
    matches!(
        word.strip_suffix(&['s']).unwrap_or(word),
        [.., 'd' | 's', 'n', '\'', 't']
            | [.., 'v', 'e', 'n', '\'', 't']
            | [_, .., 's', 'm']
            | [.., 't', 'h', 'm']
    )
}

/// The rules look through accents, so that a word has as many syllables when it is typed without them.
fn romanian(at: Place) -> bool {
    let plain = |c| match c {
        'ă' | 'â' => 'a',
        'î' => 'i',
        _ => c,
    };
    let (last, vowel) = (plain(at.back(1)), plain(at.vowel));
    if !is_vowel(last) {
        // A last i only softens its consonant, as does that of "oricine", except in words like "noștri".
        let ends = at.after.is_empty() || at.before == ['o', 'r'] && at.next() == 'c';
        let softens = vowel == 'i' && ends && at.found > 0;
        return !softens || matches!(last, 'l' | 'r') && !is_vowel(at.back(2));
    }
    // Between vowels, or at the start of a word, i and u are consonants.
    if matches!(last, 'i' | 'u') && is_vowel(at.back(2)) && !matches!(vowel, 'i' | 'u') {
        return true;
    }
    match (last, vowel) {
        ('i', 'i') => !at.after.is_empty(),
        ('i', 'u') if at.after.is_empty() => false,
        ('i', _) if at.before.len() == 1 || at.follows(&["chi", "ghi"]) => false,
        ('i', 'a' | 'o' | 'u') if at.follows(&["ci", "gi"]) => at.found > 1,
        // As in "piatră" and "miere".
        ('i', 'a' | 'e') if at.found == 1 && at.follows(&["pi", "bi", "mi", "vi"]) => at.after.is_empty(),
        ('i' | 'u', 'a' | 'u') | (_, 'e' | 'o') => true,
        ('e', 'a') => at.follows(&["re"]) && at.precedes(&["l", "c"]) && at.found == 1,
        _ => false,
    }
}

/// Two vowels are apart if both are strong. An accent makes i or u strong.
fn spanish(at: Place) -> bool {
    let is_strong = |c| is_vowel(c) && !matches!(c, 'i' | 'u' | 'ü' | 'y');
    let last = at.back(1);
    if at.vowel == 'y' {
        return !is_vowel(last) && !is_vowel(at.next());
    }
    !is_vowel(last) || last == 'y' || is_strong(last) && is_strong(at.vowel) && !at.follows_mute_u()
}

/// Only falling diphthongs are one syllable, so "história" has four, as in careful speech.
fn portuguese(at: Place) -> bool {
    let last = at.back(1);
    if !is_vowel(last) {
        return true;
    }
    match (last, at.vowel) {
        _ if at.follows_mute_u() || at.follows(&["qü", "gü"]) => false,
        ('ã' | 'õ', 'e' | 'o') => false,
        ('a', 'o') => !at.ends(&["", "s"]),
        // As in "ainda", "rainha", "sair" and "juiz".
        (_, 'i' | 'u') => at.precedes(&["nh", "nd", "nt"]) || at.ends(&["r", "z", "l", "m"]),
        (_, 'y') => false,
        _ => true,
    }
}

/// Syllables as spoken: a last e is mute, and so are those of "viennent" and "seulement".
fn french(at: Place) -> bool {
    let last = at.back(1);
    if at.vowel == 'u' && matches!(last, 'q' | 'g') && (is_vowel(at.next()) || at.next() == '\'') {
        return false;
    }
    if !is_vowel(last) || at.follows_mute_u() || at.follows_consonant_y() {
        let is_mute = at.ends(&["", "s"])
            || at.ends(&["nt"]) && at.follows(&["nn", "ss", "tt", "iv", "euv", "ill", "èr"])
            || at.ends(&["ment", "ments"]) && (is_vowel(at.back(2)) || at.back(2) == last);
        return !(at.vowel == 'e' && at.found > 0 && is_mute);
    }
    let is_mute = at.vowel == 'e' && at.ends(&["", "s", "nt"]);
    // As in "client" and "ouvrier".
    let follows_cluster = last == 'i' && matches!(at.back(2), 'l' | 'r') && "bcdfgptv".contains(at.back(3));
    !is_mute
        && (follows_cluster
            || matches!(
                (last, at.vowel),
                ('é', _) | (_, 'ï' | 'ë') | ('a' | 'o', 'é' | 'è') | ('a', 'o' | 'y')
            ) && (at.vowel != 'y' || at.next() == 's'))
}

fn german(at: Place) -> bool {
    let last = at.back(1);
    // A third vowel opens a syllable, as in "Feier" and "bauen".
    if !is_vowel(last) || is_vowel(at.back(2)) && !at.follows(&["que", "qua", "qui"]) {
        return true;
    }
    let is_one_sound = matches!(
        (last, at.vowel),
        ('a', 'a' | 'i' | 'u' | 'y' | 'e')
            | ('e', 'e' | 'i' | 'u' | 'y')
            | ('o', 'o' | 'u' | 'e' | 'y')
            | ('ä', 'u')
            | ('i' | 'u', 'e')
    );
    // The i of "Nation" is a glide.
    !(is_one_sound
        || at.follows(&["qu"])
        || last == 'y' && at.before.len() == 1
        || at.follows(&["ti", "si"]) && at.vowel == 'o')
}
