//! Tells a reply's own subject from one that the forum filled in.

use crate::course::names::fold;

/// Whether `subject` is `Re: …`, or, in a reply, its like in any language or a repeat of `earlier`.
pub(super) fn is_echo(subject: &str, is_reply: bool, earlier: [Option<&str>; 2]) -> bool {
    let marker = subject.split_once([':', '：']).map(|(marker, _)| marker.trim());
    if !is_reply {
        return marker.is_some_and(|marker| marker.eq_ignore_ascii_case("re"));
    }
    // Translations run from `AW` to `Ca răspuns la`, and sites can add their own.
    let is_marker =
        |marker: &str| marker.split_whitespace().count() <= 3 && !marker.contains(char::is_numeric);
    let repeats = |earlier: &str| !earlier.is_empty() && fold(subject).ends_with(&fold(earlier));
    marker.is_some_and(is_marker) || earlier.into_iter().flatten().any(repeats)
}
