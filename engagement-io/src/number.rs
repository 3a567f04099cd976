//! Numbers as people and spreadsheets write them, and what they write in place of one.

use unicode_normalization::UnicodeNormalization;

use crate::privacy::bare;

/// A written number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Clear(f64),
    /// Such as `1,200`: its one mark may be a decimal sign, or group the thousands.
    Either {
        mark: char,
        decimal: f64,
        grouped: f64,
    },
}

impl Number {
    /// Reads a finite number, with a decimal point or comma, an exponent, groups of thousands, a percent sign, or
    /// the apostrophe that keeps `-1` from being a formula.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // East Asian keyboards have wide digits. Other compatible forms, such as `²`, are not the same number.
        let narrow = |c: char| if ('！'..='～').contains(&c) { c.nfkc().next().unwrap_or(c) } else { c };
        let text: String = text.chars().map(narrow).collect();
        let text = text.trim().trim_start_matches('\'').trim_end_matches('%').trim_end().replace('−', "-");
        let read = |text: String| text.parse::<f64>().ok().filter(|number| number.is_finite());
        let decimal = read(text.replace(',', "."));
        let Some(mark) = text.chars().find(|c| ",. '\u{a0}\u{202f}".contains(*c)) else {
            return decimal.map(Self::Clear);
        };

        let (whole, fraction) = text.split_once(|c| c != mark && ",.".contains(c)).unwrap_or((&text, ""));
        let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads =
            groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        let is_grouped = leads && groups.all(|group| group.len() == 3 && is_digits(group));
        match (decimal, is_grouped.then(|| read(format!("{}.{fraction}", whole.replace(mark, "")))).flatten())
        {
            (Some(decimal), Some(grouped)) => Some(Self::Either { mark, decimal, grouped }),
            (decimal, grouped) => decimal.or(grouped).map(Self::Clear),
        }
    }

    /// Its value where thousands are not to be expected.
    pub(crate) fn decimal(self) -> f64 {
        let (Self::Clear(value) | Self::Either { decimal: value, .. }) = self;
        value
    }
}

/// Whether a cell says that there is no value.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "-", "NA", "N/A", "#N/A", "NaN", "NULL"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell says that its row sums up the others.
pub(crate) fn is_summary(cell: &str) -> bool {
    const WORDS: &str = "total totals grandtotal sum mean median average overallaverage classaverage \
        gesamt summe mittelwert durchschnitt moyenne promedio";
    let cell = bare(cell);
    WORDS.split(' ').any(|word| word == cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_is_clear_and_marks_what_is_not() {
        for (text, value) in [
            ("1,5", 1.5),
            ("0.250", 0.25),
            ("'-2e3", -2e3),
            ("85 %", 85.0),
            ("－２．５", -2.5),
            ("1 200", 1200.0),
            ("1.234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
        ] {
            assert_eq!(Number::parse(text), Some(Number::Clear(value)), "{text}");
        }
        assert_eq!(
            Number::parse("-1,200"),
            Some(Number::Either { mark: ',', decimal: -1.2, grouped: -1200.0 })
        );
        assert_eq!(["1,2,3", "inf", "12 apples", "1 2", ""].map(Number::parse), [None; 5]);
    }
}
