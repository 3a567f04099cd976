//! Suggestions for mistyped names.

/// Longer text is no name that someone typed, and comparing it would be slow.
const LONGEST_NAME: usize = 300;

/// The candidate that `typed` was most likely meant to be, if any is close.
///
/// ```
/// use engagement_stats::nearest;
/// assert_eq!(nearest("wekks", ["start", "weeks"]), Some("weeks"));
/// assert_eq!(nearest("colour", ["start", "weeks"]), None);
/// ```
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().max(typed.len()) <= LONGEST_NAME)
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(likeness, _)| likeness >= 0.8)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}
