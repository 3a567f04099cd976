//! Finds known names and ids in free text, and replaces them.

use std::ops::Range;

use engagement_core::{Item, Log};
use foldhash::HashSet;

use super::Key;
use super::addresses::{emails, replace, without_ips};
use super::names::{Kind, Known, Names, StandIn};
use super::tokens::{bare, tokens, words};

/// What stands for someone who is excluded. Like a pseudonym, it means itself in a regular expression.
const NOBODY: &str = "Anonymous";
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

/// Takes people out of text.
pub(super) struct Mentions<'a> {
    key: Option<&'a Key>,
    /// A course's own names come first. Those of a whole site are only borrowed, so that a course costs the same
    /// however large the site.
    indices: Vec<&'a Names>,
    /// The words that give items their types.
    types: HashSet<String>,
}

impl<'a> Mentions<'a> {
    /// With a key, every e-mail address is taken out too.
    pub(super) fn new(key: Option<&'a Key>, indices: impl IntoIterator<Item = &'a Names>) -> Self {
        Self { key, indices: indices.into_iter().collect(), types: HashSet::default() }
    }

    /// Leaves Moodle's own words in titles, as scores depend on them. An account called “Curso Demo” must not turn
    /// “Curso: Álgebra” into course material.
    pub(super) fn sparing_types(mut self, log: &Log) -> Self {
        for activity in log.activities() {
            let item = &log.items()[activity.item];
            let own_words = match (item.kind(), Item::names_material(&item.name)) {
                (Some(kind), is_material) if !is_material || kind == activity.component => kind,
                (None, false) if !item.name.contains('(') => &item.name,
                _ => continue,
            };
            self.types.extend(words(own_words).map(bare));
        }
        self
    }

    fn known(&self, bare: &str) -> impl Iterator<Item = &'a Known> {
        self.indices.iter().filter_map(move |names| names.get(bare))
    }

    /// The text without the names, ids and addresses in it.
    pub(super) fn scrub(&self, text: &str, place: Place) -> String {
        let text = without_ips(text);
        let longest = self.indices.iter().map(|names| names.longest()).max().unwrap_or(0);
        if self.key.is_none() && longest == 0 {
            return text.into_owned();
        }
        let stand_in = |found: &str| {
            let bare = bare(found);
            match (self.known(&bare).next().map(|known| &known.stand_in), self.key) {
                _ if place == Place::Post => String::new(),
                (Some(StandIn::Nobody), _) | (_, None) => NOBODY.into(),
                (Some(StandIn::Person(name)), Some(key)) => key.pseudonym(name),
                (_, Some(key)) => key.word("word", &bare),
            }
        };
        let addresses = emails(&text)
            .filter(|at| self.key.is_some() || self.known(&bare(&text[at.clone()])).next().is_some());
        let text = replace(&text, addresses, stand_in);
        replace(&text, self.find(&text, place, longest).into_iter(), stand_in).into_owned()
    }

    /// The same for a course's name. A course's number is nobody's, though a user may have the same.
    pub(super) fn scrub_course(&self, name: &str) -> String {
        if name.parse::<u64>().is_ok() { name.to_owned() } else { self.scrub(name, Place::Title) }
    }

    /// The places of the longest mentions, from left to right.
    fn find(&self, text: &str, place: Place, longest: usize) -> Vec<Range<usize>> {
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
                if bare.len() + token.bare.len() > longest || gap.contains(':') {
                    break;
                }
                bare += &token.bare;
                (words, end) = (words + usize::from(at == first || token.starts_word), token.place.end);
                let counts = |known: &Known| match known.kind {
                    _ if words > known.words => false,
                    Kind::Whole => true,
                    Kind::Part => place != Place::Label,
                    Kind::Everyday => place != Place::Label && text[start..].starts_with(char::is_uppercase),
                    Kind::Type => place == Place::Post,
                    Kind::ShortId => is_id(),
                };
                if self.known(&bare).any(counts) && (place == Place::Post || !self.types.contains(&bare)) {
                    last = Some(at);
                }
            }
            found.extend(last.map(|last| start..tokens[last].place.end));
            first = last.unwrap_or(first) + 1;
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrub(text: &str, place: Place) -> String {
        let mut names = Names::default();
        for name in ["Zoé Qüx-Ørby", "Isa Page", "Student 1", "山田 太郎", "O'Vrex Li"] {
            names.add_person(name);
        }
        ["12", "2024", "40417", "zq77@example.org"]
            .into_iter()
            .for_each(|id| names.add_id(id, &StandIn::Word));
        Mentions::new(None, [&names]).scrub(text, place).replace(NOBODY, "X")
    }

    #[test]
    fn names_are_found_however_they_are_spelt() {
        for (text, expected) in [
            ("For ZOE QUX ORBY.", "For X."),
            ("Qüx-Ørby, Zoe\u{301}'s", "X's"),
            ("zoe_quex_orby2.pdf", "X2.pdf"),
            ("EssayIsaPage", "EssayX"),
            ("Ask Zoe, Li or OVrex", "Ask X, X or X"),
            ("山田太郎のレポート", "Xのレポート"),
            ("Isa Page (12), user 12, s40417", "X (X), user X, sX"),
            ("ZQ77@example.org is zq77", "X is X"),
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
