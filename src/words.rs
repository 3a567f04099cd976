//! Numbers, dates and lists as they stand in sentences.

use engagement_core::Date;
use engagement_report::number;

/// `1 student`, `1,200 students`.
pub(crate) fn count(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(0);
    format!("{} {noun}{}", number(n as f64, 0), if n == 1 { "" } else { "s" })
}

/// `1 student has`, `2 students have`.
pub(crate) fn count_verb(n: usize, noun: &str, singular: &str, plural: &str) -> String {
    format!("{} {}", count(n, noun), if n == 1 { singular } else { plural })
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", number(100.0 * share, 0))
}

/// An error's message as a sentence for a page, with a capital and a full stop.
pub(crate) fn sentence(message: &str) -> String {
    let message = quote_keys(message);
    let mut letters = message.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

/// Turns each pair of backticks, which mark a key in a terminal, into quotation marks.
pub(crate) fn quote_keys(message: &str) -> String {
    let (mut quoted, mut rest) = (String::new(), message);
    while let [before, key, after] = rest.splitn(3, '`').collect::<Vec<_>>()[..] {
        quoted += &format!("{before}“{key}”");
        rest = after;
    }
    quoted + rest
}

/// `p = 0.042`, `p < 0.001`.
pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".into() } else { format!("p = {}", number(p, 3)) }
}

pub(crate) fn date(date: Date) -> String {
    date.strftime("%-d %b %Y").to_string()
}

/// `a, b and c`, or `a, b, c, d, e and 4 more`.
pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter().map(|item| item.to_string());
    let mut shown: Vec<String> = items.by_ref().take(SHOWN + 1).collect();
    if let more @ 1.. = items.count() {
        shown[SHOWN] = format!("{} more", number((more + 1) as f64, 0));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// `week 3`, `weeks 3 and 7–9`.
pub(crate) fn weeks(weeks: &[u32]) -> String {
    let runs = weeks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    format!("week{} {}", if weeks.len() == 1 { "" } else { "s" }, list(runs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_becomes_a_sentence() {
        assert_eq!(sentence("set `start` or `weeks` for O`Neil"), "Set “start” or “weeks” for O`Neil.");
    }

    #[test]
    fn lists_read_as_english() {
        assert_eq!(
            [0, 1, 2, 6, 7].map(|n| list(1..=n)),
            ["", "1", "1 and 2", "1, 2, 3, 4, 5 and 6", "1, 2, 3, 4, 5 and 2 more"]
        );
        assert_eq!((weeks(&[3]), weeks(&[3, 7, 8, 9])), ("week 3".into(), "weeks 3 and 7–9".into()));
    }
}
