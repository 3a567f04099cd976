//! The parts of a written date, before it is known which is which.

use std::sync::LazyLock;

use super::whole_number;
use crate::read::Decoder;
use crate::read::words::{fold, rows, variants};

/// Words that may stand in a date and add nothing to it, besides weekdays.
const FILLERS: &str =
    "at of st nd rd th de del d a as o la las les le er um den om il alle ore kl klo feira г года р року в о";
/// The same in Chinese and Japanese, which have no spaces between words.
const FILLER_SIGNS: &str = "年月日曜火水木金土";

/// A language's names, folded.
struct Names {
    months: Vec<(String, u16)>,
    weekdays: Vec<String>,
}

static NAMES: LazyLock<Vec<Names>> = LazyLock::new(|| {
    let language = |row: Vec<&'static str>| Names {
        months: (1..=12)
            .flat_map(|month| variants(row[month]).map(move |name| (fold(name), month as u16)))
            .collect(),
        weekdays: variants(row[13]).map(|name| fold(name).replace('\'', "")).collect(),
    };
    rows(include_str!("names.txt")).map(language).collect()
});

/// The month that a word names or is short for, in the first language in which that is only one.
fn month_of(word: &str) -> Option<u16> {
    let is_long_enough = word.chars().count() >= 3;
    NAMES.iter().find_map(|names| {
        let mut fits =
            names.months.iter().filter(|(name, _)| name == word || is_long_enough && name.starts_with(word));
        let &(_, month) = fits.next()?;
        fits.all(|other| other.1 == month).then_some(month)
    })
}

fn is_filler(word: &str) -> bool {
    let is_weekday = |name: &String| word.len() >= 2 && name.starts_with(word);
    FILLERS.split(' ').any(|filler| filler == word)
        || word.chars().all(|sign| FILLER_SIGNS.contains(sign))
        || NAMES.iter().flat_map(|names| &names.weekdays).any(is_weekday)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub value: u16,
    pub digits: usize,
}

impl Number {
    /// The year that two or four digits stand for.
    pub(super) fn year(self) -> Option<i16> {
        match self.digits {
            2 => Some(2000 + self.value as i16),
            4 => Some(self.value as i16),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// The year came first or the month had a name, so the parts cannot be confused.
    Clear { year: Option<i16>, month: u16, day: u16 },
    /// Three numbers whose order is not known yet.
    Numbers { parts: [Number; 3], has_dots: bool },
}

impl Spelling {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        if let (8, Some(compact)) = (text.len(), whole_number(text)) {
            let [year, month, day] =
                [compact / 10_000, compact / 100 % 100, compact % 100].map(|part| part as u16);
            return Some(Self::Clear { year: Some(year as i16), month, day });
        }
        Decoder::texts_of_scrap(text).find_map(|text| Self::of_text(&text))
    }

    fn of_text(text: &str) -> Option<Self> {
        let text = text.replace('년', "年").replace('월', "月").replace(['일', '日'], " 日 ");
        // The apostrophe in the Ukrainian Friday is a part of the word.
        let text = fold(&text).replace("'я", "я");
        let numbers =
            text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).map(|digits| {
                let value = digits.parse().ok().filter(|_| digits.len() <= 4)?;
                Some(Number { value, digits: digits.len() })
            });
        let numbers: Vec<Number> = numbers.take(4).collect::<Option<_>>()?;
        let mut month = None;
        // From the end, since a weekday comes first, and `mar.` is Tuesday as well as March.
        for word in text.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            match month_of(word).filter(|_| month.is_none() && numbers.len() < 3) {
                None if !is_filler(word) => return None,
                found => month = month.or(found),
            }
        }
        let clear = |year: Number, month: u16, day: Number| {
            Some(Self::Clear { year: Some(year.year()?), month, day: day.value })
        };
        match (month, &numbers[..]) {
            (Some(month), &[day]) if day.digits <= 2 && !text.contains('年') => {
                Some(Self::Clear { year: None, month, day: day.value })
            }
            (Some(month), &[year, day]) if year.digits == 4 => clear(year, month, day),
            (Some(month), &[day, year]) => clear(year, month, day),
            (None, &[year, month, day]) if year.digits == 4 || text.contains('年') => {
                clear(year, month.value, day)
            }
            (None, &[a, b, c]) => Some(Self::Numbers { parts: [a, b, c], has_dots: text.contains('.') }),
            _ => None,
        }
    }
}
