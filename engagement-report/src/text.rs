//! Fitting text into a width. The reader's font is unknown, so widths are estimates that err on the wide side.

/// The width of `text` in ems.
pub(crate) fn ems(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

fn advance(letter: char) -> f64 {
    match letter {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' => 0.29,
        'f' | 'r' | 't' | '-' | '(' | ')' | '/' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' => 0.92,
        '@' | '—' | '…' | '\u{2e80}'.. => 1.05,
        _ if letter.is_uppercase() => 0.73,
        _ => 0.58,
    }
}

/// The longest start of `text` that fits in `room` ems, and always one letter, so that callers make progress.
fn start(text: &str, room: f64) -> &str {
    let mut used = 0.0;
    let overflow = text.char_indices().find(|&(at, letter)| {
        used += advance(letter);
        at > 0 && used > room + 1e-9
    });
    overflow.map_or(text, |(at, _)| &text[..at])
}

/// Cuts `text` to `room` ems, with an ellipsis if anything is lost.
pub(crate) fn shorten(text: &str, room: f64) -> String {
    if start(text, room) == text {
        return text.into();
    }
    format!("{}…", start(text, room - advance('…')).trim_end())
}

/// Breaks `text` into lines of `room` ems, at spaces where it can.
pub(crate) fn wrap(text: &str, room: f64) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let fits = start(rest, room);
        let ends_word = rest[fits.len()..].chars().next().is_none_or(char::is_whitespace);
        let end = fits.rfind(char::is_whitespace).filter(|_| !ends_word).unwrap_or(fits.len());
        lines.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    lines
}

/// Wraps `text` into at most `most` lines, and cuts the last if it must.
pub(crate) fn clamp_lines(text: &str, room: f64, most: usize) -> Vec<String> {
    let mut lines: Vec<_> = wrap(text, room).into_iter().map(String::from).collect();
    if lines.len() > most {
        let rest = lines.split_off(most - 1).join(" ");
        lines.push(shorten(&rest, room));
    }
    lines
}

/// Cuts `text` to a length that suits a tooltip.
pub(crate) fn tip(text: &str) -> String {
    shorten(text, 50.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_inside_words_that_cannot_fit() {
        assert_eq!(wrap("aa bb cc", ems("aa bb")), ["aa bb", "cc"]);
        assert_eq!(wrap("aa bbb", ems("aa bb")), ["aa", "bbb"]);
        assert_eq!(wrap("ééééé", ems("éé")), ["éé", "éé", "é"]);
        assert_eq!(wrap("ab", -1.0), ["a", "b"]);
    }

    #[test]
    fn only_text_that_overflows_is_shortened() {
        assert_eq!(shorten("abcde", ems("abcde")), "abcde");
        assert_eq!(shorten("abcdeabcde", ems("abc…")), "abc…");
    }
}
