//! An index of the names and ids to take out of text, under each spelling that they may have there.

use std::sync::Arc;

use foldhash::HashMap;

use super::tokens::{bare, tokens, words};

/// The most bytes of a name that is looked for whole. The words of a longer one are still found.
const LONGEST: usize = 120;

/// Words of accounts' names that identify nobody, those that Moodle puts in “X as Y”, and particles.
const GENERIC: &str = "account admin administrator alumno aluno anonymous assignment assistant chapter course demo \
    estudiante etudiant exam file folder forum group guest instructor lab learner lecture lecturer lesson manager \
    module moodle notes participant prof professor quiz section site staff student students support system teacher \
    team test the topic tutor unit user video week \
    als come como jako que tant \
    and bin das del della den der des dos las los van von";
/// Names that are words of grammar too. Like those of two letters, they count only with a capital.
const EVERYDAY: &str = "can may will";
/// Names that are Moodle's types of item too. They count only in a post.
const TYPES: &str = "book chat page";

/// How surely some words mean a person, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Whole,
    Part,
    Everyday,
    Type,
    ShortId,
}

/// What takes the place of a mention.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum StandIn {
    /// The same word for everyone who is excluded.
    Nobody,
    /// The pseudonym of this name.
    Person(Arc<str>),
    /// A pseudonym that leads to nobody's rows.
    Word,
}

impl StandIn {
    /// A reader may guess a part of a name, or an id, from the title around it.
    fn of_part(&self) -> &Self {
        if *self == Self::Nobody { self } else { &Self::Word }
    }
}

pub(super) struct Known {
    pub kind: Kind,
    /// Text with more words than this only happens to have the same letters, as "is a" has those of "Isa".
    pub words: usize,
    pub stand_in: StandIn,
}

/// Names and ids, each as its bare letters and digits. Of two stand-ins for one spelling, the first stays.
#[derive(Default)]
pub(crate) struct Names {
    known: HashMap<String, Known>,
    longest: usize,
}

impl Names {
    pub(super) fn get(&self, bare: &str) -> Option<&Known> {
        self.known.get(bare)
    }

    /// The bytes of the longest spelling.
    pub(super) fn longest(&self) -> usize {
        self.longest
    }

    /// Adds a person, whose pseudonym will stand for their whole name.
    pub(super) fn add_person(&mut self, name: &str) {
        self.add_name(name, &StandIn::Person(name.into()), |_| true);
    }

    /// Adds a name, to be found in any order, case and accents, and each of its words that `is_own` accepts.
    pub(super) fn add_name(&mut self, name: &str, stand_in: &StandIn, is_own: impl Fn(&str) -> bool) {
        if !name.contains(char::is_alphabetic) || name.contains('@') {
            return self.add_id(name, stand_in.of_part());
        }
        for name in spellings(name) {
            let mut words: Vec<&str> = words(&name).take(LONGEST).collect();
            if let [only] = words[..] {
                self.add_word(only, Kind::Whole, stand_in);
                continue;
            }
            for word in words.iter().filter(|word| !word.contains(char::is_numeric) && is_own(word)) {
                self.add_word(word, Kind::Part, stand_in.of_part());
            }
            if let [first, _, .., last] = words[..] {
                self.add(&format!("{first} {last}"), Kind::Whole, stand_in);
                self.add(&format!("{last} {first}"), Kind::Whole, stand_in);
            }
            for _ in 0..words.len() {
                // "Week 1 student guide" does not name Student 1.
                if !words[0].starts_with(|c| ('1'..='9').contains(&c)) || words[0].len() > 2 {
                    self.add(&words.join(" "), Kind::Whole, stand_in);
                }
                words.rotate_left(1);
            }
        }
    }

    /// The same for what may be only a first or a last name. Ms Post is not meant in the event “Post created”.
    pub(super) fn add_part(&mut self, name: &str, stand_in: &StandIn, is_own: impl Fn(&str) -> bool) {
        if name.chars().all(char::is_alphabetic) {
            spellings(name).for_each(|name| self.add_word(&name, Kind::Part, stand_in));
        } else {
            self.add_name(name, stand_in, is_own);
        }
    }

    /// Adds a user id, an ID number, a user name or an e-mail address.
    pub(super) fn add_id(&mut self, id: &str, stand_in: &StandIn) {
        let is_year = id.len() == 4 && (id.starts_with("19") || id.starts_with("20"));
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            self.add(id, if id.len() < 4 || is_year { Kind::ShortId } else { Kind::Whole }, stand_in);
        } else if let Some((user, _)) = id.split_once('@') {
            self.add(id, Kind::Whole, stand_in);
            self.add_id(user, stand_in);
        } else {
            self.add_word(
                id,
                if id.chars().all(char::is_alphabetic) { Kind::Part } else { Kind::Whole },
                stand_in,
            );
        }
    }

    fn add_word(&mut self, word: &str, kind: Kind, stand_in: &StandIn) {
        let bare = bare(word);
        let is_in = |list: &str| list.split(' ').any(|listed| listed == bare);
        if bare.chars().nth(1).is_none() || is_in(GENERIC) {
            return;
        }
        let is_short = bare.len() == 2 && !bare.contains(char::is_numeric);
        let kind = match kind {
            _ if is_short || is_in(EVERYDAY) => Kind::Everyday,
            _ if is_in(TYPES) => Kind::Type,
            kind => kind,
        };
        self.add(word, kind, stand_in);
        genitives(&bare).for_each(|form| self.add(&form, Kind::Type, stand_in.of_part()));
    }

    fn add(&mut self, text: &str, kind: Kind, stand_in: &StandIn) {
        let (bare, words) = (bare(text), tokens(text).iter().filter(|token| token.starts_word).count());
        if (1..=LONGEST).contains(&bare.len()) {
            self.longest = self.longest.max(bare.len());
            let known =
                self.known.entry(bare).or_insert_with(|| Known { kind, words, stand_in: stand_in.clone() });
            (known.kind, known.words) = (known.kind.min(kind), known.words.max(words));
        }
    }
}

/// A bare name as an owner, in German and Romanian: `Marias`, `Mariei`, `Popescului`. These count only in a post.
fn genitives(name: &str) -> impl Iterator<Item = String> {
    let endings: &[&str] = match name.len() {
        _ if !name.bytes().all(|byte| byte.is_ascii_alphabetic()) => &[],
        ..=2 => &[],
        // "Thi" and "Doe" would take "this" and "does".
        3 => &["ei"],
        _ => &["s", "lui", "ei", "ai"],
    };
    let root = name.strip_suffix("ea").or(name.strip_suffix('a'));
    endings
        .iter()
        .filter_map(move |&ending| Some([if ending.len() == 2 { root? } else { name }, ending].concat()))
}

/// A name as it is and, if it has umlauts, as it is typed without them.
fn spellings(name: &str) -> impl Iterator<Item = String> {
    let lower = name.to_lowercase();
    let typed = lower.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue");
    [name.to_owned()].into_iter().chain((typed != lower).then_some(typed))
}
