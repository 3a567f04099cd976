//! The languages of Moodle's log report.

use std::cmp::Reverse;
use std::sync::LazyLock;

use crate::DateOrder;
use crate::read::words::{fold, rows, variants};

/// The columns of the report, the last of which is the IP address.
pub(super) const COLUMNS: usize = 9;

#[derive(Debug)]
pub(super) struct Language {
    pub code: &'static str,
    headings: [Vec<Spellings>; COLUMNS],
    pub date_order: Option<DateOrder>,
    logged_in_as: &'static str,
    guests: Vec<String>,
}

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let language = |row: Vec<&'static str>| Language {
        code: row[0],
        headings: std::array::from_fn(|column| variants(row[1 + column]).map(Spellings::of).collect()),
        date_order: row[10].parse().ok(),
        logged_in_as: row[11],
        guests: variants(row[12]).map(fold).collect(),
    };
    rows(include_str!("languages.txt")).map(language).collect()
});

/// A heading's letters with their accents taken off, and with accented letters left out altogether. The second is
/// what Moodle's JSON keeps of it, and also what a wrong encoding spares.
#[derive(Debug)]
struct Spellings {
    folded: String,
    ascii: String,
}

impl Spellings {
    fn of(heading: &str) -> Self {
        let ascii: String = heading.chars().filter(char::is_ascii_alphanumeric).collect();
        let mut folded = fold(heading);
        folded.retain(char::is_alphanumeric);
        Self { folded, ascii: ascii.to_ascii_lowercase() }
    }

    fn fits(&self, found: &Self) -> bool {
        let is_latin = 2 * self.ascii.len() > self.folded.chars().count();
        self.folded == found.folded || is_latin && self.ascii == found.ascii
    }
}

impl Language {
    /// The language that most of these headings are in, and the place of each of the report's columns. A heading
    /// that a language pack lacks is in another language.
    pub(super) fn of(names: &[String]) -> (Option<&'static Self>, [Option<usize>; COLUMNS]) {
        let names: Vec<Spellings> = names.iter().take(100).map(|name| Spellings::of(name)).collect();
        let places = |language: &'static Self| {
            let place = |known: &Spellings| names.iter().position(|name| known.fits(name));
            (language, language.headings.each_ref().map(|known| known.iter().find_map(place)))
        };
        let mut all: Vec<_> = LANGUAGES.iter().map(places).collect();
        all.sort_by_key(|(_, places)| Reverse(places.iter().flatten().count()));
        let places = std::array::from_fn(|column| all.iter().find_map(|(_, places)| places[column]));
        (places.iter().any(Option::is_some).then(|| all[0].0), places)
    }
}

/// The guest keeps the name that it got when the site was installed, so it may be in any language.
pub(super) fn is_guest(name: &str) -> bool {
    let name = fold(name);
    LANGUAGES.iter().any(|language| language.guests.contains(&name))
}

/// Whether a name is that of one person logged in as another. `are_two` says whether two sides are both names.
pub(super) fn is_logged_in_as(name: &str, are_two: impl Fn(&str, &str) -> bool) -> bool {
    let mut phrases =
        LANGUAGES.iter().map(|language| language.logged_in_as).filter(|words| !words.is_empty());
    phrases.any(|words| {
        // Chinese and Japanese have no spaces, and no names with these words in them.
        let is_unspaced = words.starts_with(|c| c >= '\u{3000}');
        name.match_indices(words).any(|(at, _)| {
            let sides = name[..at].strip_suffix(' ').zip(name[at + words.len()..].strip_prefix(' '));
            is_unspaced || sides.is_some_and(|(x, y)| are_two(x, y))
        })
    })
}
