//! The parts of a written date, before it is known which is which.

use super::whole_number;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Words that may stand in a date and add nothing to it.
const FILLERS: [&str; 13] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "at",
    "of",
    "st",
    "nd",
    "rd",
    "th",
];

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
        let (mut numbers, mut month) = (Vec::new(), None);
        for token in text.chunk_by(|a, b| {
            (a.is_ascii_digit(), a.is_ascii_alphabetic()) == (b.is_ascii_digit(), b.is_ascii_alphabetic())
        }) {
            if token[0].is_ascii_digit() {
                numbers.push(Number {
                    value: whole_number(token).filter(|_| token.len() <= 4)? as u16,
                    digits: token.len(),
                });
            } else if token[0].is_ascii_alphabetic() {
                let begins = |word: &&str| {
                    word.as_bytes().get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
                };
                match MONTHS.iter().position(begins).filter(|_| token.len() >= 3) {
                    Some(index) if month.is_none() => month = Some(index as u16 + 1),
                    None if token.len() >= 2 && FILLERS.iter().any(begins) => {}
                    _ => return None,
                }
            }
        }
        let clear = |year: Number, month: u16, day: Number| {
            Some(Self::Clear { year: Some(year.year()?), month, day: day.value })
        };
        match (month, &numbers[..]) {
            (Some(month), &[day]) if day.digits <= 2 => {
                Some(Self::Clear { year: None, month, day: day.value })
            }
            (Some(month), &[year, day]) if year.digits == 4 => clear(year, month, day),
            (Some(month), &[day, year]) => clear(year, month, day),
            (None, &[year, month, day]) if year.digits == 4 => clear(year, month.value, day),
            (None, &[a, b, c]) => Some(Self::Numbers { parts: [a, b, c], has_dots: text.contains(&b'.') }),
            _ => None,
        }
    }
}
