//! Finds known names and ids in free text, however they are spelt.

use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Key;
use super::addresses::{emails, replace, without_ips};

/// What stands for someone who is excluded. Like a pseudonym, it means itself in a regular expression.
pub(super) const NOBODY: &str = "Anonymous";
/// The most bytes of a name that is looked for whole. The words of a longer one are still found.
const LONGEST: usize = 120;

/// Words of accounts' names that identify nobody.
const GENERIC: &str = "account admin administrator alumno aluno anonymous assignment assistant chapter course demo \
    estudiante etudiant exam file folder forum group guest instructor lab learner lecture lecturer lesson manager \
    module moodle notes participant prof professor quiz section site staff student students support system teacher \
    team test the topic tutor unit user video week and bin das del della den der des dos las los van von";
/// Names that are words of grammar too. Like those of two letters, they count only with a capital.
const EVERYDAY: &str = "can may will";
/// Names that are Moodle's types of item too. They count only in a post.
const TYPES: &str = "book chat page";
/// A short number is an id only after one of these.
const BEFORE_IDS: [&str; 5] = ["id", "userid", "uid", "user", "student"];

/// Where some text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// In the system's own words, such as an event's name. Only whole names and ids are replaced.
    Label,
    /// In a title or a cell. First and last names alone are replaced too.
    Title,
    /// In a post. Names are removed, as a pseudonym would become a keyword.
    Post,
}

/// How surely some words mean a person, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Whole,
    Part,
    Everyday,
    Type,
    ShortId,
}

struct Known {
    kind: Kind,
    /// Text with more words than this only happens to have the same letters, as "is a" has those of "Isa".
    words: usize,
    alias: Option<String>,
}

/// The names and ids to take out of text, each as its bare letters and digits.
pub(super) struct Mentions<'a> {
    key: Option<&'a Key>,
    known: HashMap<String, Known>,
    longest: usize,
}

/// A run of letters or of digits, or one character of a script that has no spaces.
struct Token {
    place: Range<usize>,
    bare: String,
    starts_word: bool,
}

impl<'a> Mentions<'a> {
    /// With a key, every e-mail address is taken out too.
    pub(super) fn new(key: Option<&'a Key>) -> Self {
        Self { key, known: HashMap::default(), longest: 0 }
    }

    /// Adds a name, to be found in any order, case and accents, and each of its words that `is_own` accepts.
    /// Of two aliases for one name, the first stays.
    pub(super) fn add_name(&mut self, name: &str, alias: Option<&str>, is_own: impl Fn(&str) -> bool) {
        if !name.contains(char::is_alphabetic) || name.contains('@') {
            return self.add_id(name, alias.filter(|&alias| alias == NOBODY));
        }
        let lower = name.to_lowercase();
        let typed = lower.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue");
        for name in [Some(name), (typed != lower).then_some(&typed)].into_iter().flatten() {
            let mut words: Vec<&str> = words(name).take(LONGEST).collect();
            for word in words
                .iter()
                .filter(|word| words.len() == 1 || !word.contains(char::is_numeric) && is_own(word))
            {
                let alias = alias.filter(|&alias| words.len() == 1 || alias == NOBODY);
                self.add_word(word, alias, if words.len() == 1 { Kind::Whole } else { Kind::Part });
            }
            if let [first, _, .., last] = words[..] {
                self.add(&format!("{first} {last}"), Kind::Whole, alias);
                self.add(&format!("{last} {first}"), Kind::Whole, alias);
            }
            for _ in 0..if words.len() > 1 { words.len() } else { 0 } {
                // "Week 1 student guide" does not name Student 1.
                if !words[0].starts_with(|c| ('1'..='9').contains(&c)) || words[0].len() > 2 {
                    self.add(&words.join(" "), Kind::Whole, alias);
                }
                words.rotate_left(1);
            }
        }
    }

    /// Adds a user id, an ID number, a user name or an e-mail address.
    pub(super) fn add_id(&mut self, id: &str, alias: Option<&str>) {
        let is_year = id.len() == 4 && (id.starts_with("19") || id.starts_with("20"));
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            self.add(id, if id.len() < 4 || is_year { Kind::ShortId } else { Kind::Whole }, alias);
        } else if let Some((user, _)) = id.split_once('@') {
            self.add(id, Kind::Whole, alias);
            self.add_id(user, alias);
        } else {
            self.add_word(id, alias, Kind::Whole);
        }
    }

    fn add_word(&mut self, word: &str, alias: Option<&str>, kind: Kind) {
        let bare = bare(word);
        let is_in = |list: &str| list.split(' ').any(|listed| listed == bare);
        let is_short = bare.len() == 2 && !bare.contains(char::is_numeric);
        if bare.chars().nth(1).is_some() && !is_in(GENERIC) {
            let doubts = [(is_short || is_in(EVERYDAY), Kind::Everyday), (is_in(TYPES), Kind::Type)];
            self.add(
                word,
                doubts.into_iter().find_map(|(fits, kind)| fits.then_some(kind)).unwrap_or(kind),
                alias,
            );
        }
    }

    fn add(&mut self, text: &str, kind: Kind, alias: Option<&str>) {
        let (bare, words) = (bare(text), tokens(text).iter().filter(|token| token.starts_word).count());
        if (1..=LONGEST).contains(&bare.len()) {
            self.longest = self.longest.max(bare.len());
            let new = || Known { kind, words, alias: alias.map(str::to_owned) };
            let known = self.known.entry(bare).or_insert_with(new);
            (known.kind, known.words) = (known.kind.min(kind), known.words.max(words));
        }
    }

    /// The text without the names, ids and addresses in it.
    pub(super) fn scrub(&self, text: &str, place: Place) -> String {
        let text = without_ips(text);
        if self.key.is_none() && self.known.is_empty() {
            return text.into_owned();
        }
        let stand_in = |found: &str| {
            let bare = bare(found);
            match (self.known.get(&bare).and_then(|known| known.alias.clone()), self.key) {
                _ if place == Place::Post => String::new(),
                (Some(alias), _) => alias,
                // A reader may guess this word from the title around it, so it must not lead to a person's rows.
                (None, Some(key)) => key.word("word", &bare),
                (None, None) => NOBODY.into(),
            }
        };
        let addresses = emails(&text)
            .filter(|at| self.key.is_some() || self.known.contains_key(&bare(&text[at.clone()])));
        let text = replace(&text, addresses, stand_in);
        replace(&text, self.find(&text, place).into_iter(), stand_in).into_owned()
    }

    /// The places of the longest mentions, from left to right.
    fn find(&self, text: &str, place: Place) -> Vec<Range<usize>> {
        let (tokens, mut found, mut first) = (tokens(text), Vec::<Range<usize>>::new(), 0);
        let mut bare = String::new();
        while let Some(start) = tokens.get(first).map(|token| token.place.start) {
            let before = first.checked_sub(1).map(|before| &tokens[before]);
            let is_id = || {
                let follows_name = |name: &Range<usize>| ["(", "#"].contains(&text[name.end..start].trim());
                before.is_some_and(|before| {
                    BEFORE_IDS.contains(&before.bare.as_str())
                        || found.last().filter(|name| name.end == before.place.end).is_some_and(follows_name)
                })
            };
            let (mut words, mut last, mut end) = (0, None, start);
            bare.clear();
            for (at, token) in tokens.iter().enumerate().skip(first) {
                let gap = &text[end..token.place.start];
                // A colon ends the type of an item, which is no part of a name.
                if bare.len() + token.bare.len() > self.longest || gap.contains(':') {
                    break;
                }
                bare += &token.bare;
                (words, end) = (words + usize::from(at == first || token.starts_word), token.place.end);
                let counts = |known: &&Known| match known.kind {
                    _ if words > known.words => false,
                    Kind::Whole => true,
                    Kind::Part => place != Place::Label,
                    Kind::Everyday => place != Place::Label && text[start..].starts_with(char::is_uppercase),
                    Kind::Type => place == Place::Post,
                    Kind::ShortId => is_id(),
                };
                last = self.known.get(&bare).filter(counts).map(|_| at).or(last);
            }
            found.extend(last.map(|last| start..tokens[last].place.end));
            first = last.unwrap_or(first) + 1;
        }
        found
    }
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

fn tokens(text: &str) -> Vec<Token> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn scrub(text: &str, place: Place) -> String {
        let mut mentions = Mentions::new(None);
        for name in ["Zoé Qüx-Ørby", "Isa Page", "Student 1", "山田 太郎", "O'Vrex Li"] {
            mentions.add_name(name, Some("X"), |_| true);
        }
        ["12", "2024", "40417", "zq77@example.org"].into_iter().for_each(|id| mentions.add_id(id, None));
        mentions.scrub(text, place).replace(NOBODY, "N")
    }

    #[test]
    fn names_are_found_however_they_are_spelt() {
        for (text, expected) in [
            ("For ZOE QUX ORBY.", "For X."),
            ("Qüx-Ørby, Zoe\u{301}'s", "X's"),
            ("zoe_quex_orby2.pdf", "X2.pdf"),
            ("EssayIsaPage", "EssayX"),
            ("Ask Zoe, Li or OVrex", "Ask N, N or N"),
            ("山田太郎のレポート", "Xのレポート"),
            ("Isa Page (12), user 12, s40417", "X (N), user N, sN"),
            ("ZQ77@example.org is zq77", "N is N"),
        ] {
            assert_eq!(scrub(text, Place::Title), expected);
        }
        assert_eq!(scrub("Thanks Li and Page, li and zoe", Place::Post), "Thanks  and , li and ");
    }

    #[test]
    fn other_words_and_numbers_stay() {
        for text in
            ["Page: Chapter 12 is a test, 2024", "Week 1 student guide", "Student 123", "Isabel 140417"]
        {
            assert_eq!(scrub(text, Place::Title), text);
        }
    }
}
