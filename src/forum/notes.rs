//! What was left out of a forum or could not be measured, in sentences.

use engagement_core::View;
use engagement_io::ForumSummary;

use super::Index;
use super::scope::Scope;
use crate::Cohort;
use crate::words::{count, count_verb, list};

/// What the files held that the study does not, and what they could not tell it.
pub(super) fn of_input(cohort: &Cohort, view: &View<'_>, scope: &Scope<'_>) -> impl Iterator<Item = String> {
    let read = cohort.provenance().and_then(|files| files.forum.as_ref());
    let left_out = read.into_iter().flat_map(reading_notes).chain(removal_note(cohort)).chain(scope.notes());
    left_out.chain(class_note(view, scope))
}

fn reading_notes(read: &ForumSummary) -> Vec<String> {
    let counts = [
        (read.deleted, "deleted"),
        (read.private, "private"),
        (read.repeated, "repeated"),
        (read.unreadable_rows as usize, "unreadable"),
        (read.merged, "merged with the author's post of a moment before"),
    ];
    let parts: Vec<_> =
        counts.iter().filter(|part| part.0 > 0).map(|(rows, what)| format!("{rows} {what}")).collect();
    let rows = count(read.events + read.unreadable_rows, "row");
    let left_out = (!parts.is_empty())
        .then(|| format!("Of the forum export's {rows}, some are not posts of their own: {}.", list(parts)));
    let odd = [
        (read.unlinked, "a parent that is missing, later or in another thread"),
        (read.anonymous, "an unknown author"),
        (read.empty, "no text but markup or quotations, and so no cohesion"),
    ];
    let odd = odd.into_iter().filter(|&(posts, _)| posts > 0);
    let odd = odd.map(|(posts, what)| format!("{} {what}.", count_verb(posts, "post", "has", "have")));
    left_out.into_iter().chain(odd).collect()
}

fn removal_note(cohort: &Cohort) -> Option<String> {
    let posts: usize = cohort.provenance()?.removed.iter().map(|removed| removed.posts).sum();
    let subject = count_verb(posts, "post", "is", "are");
    (posts > 0).then(|| {
        format!("{subject} by people who are not read, so whatever they answered may seem unanswered.")
    })
}

fn class_note(view: &View<'_>, scope: &Scope<'_>) -> Option<String> {
    let note = match (scope.is_bare, view.sees_silent_students()) {
        (_, true) => return None,
        (true, _) => {
            "A forum export does not say who is staff, or who never posted. A roster or the course's log would."
        }
        (false, _) => "With no roster, students who never clicked cannot be seen.",
    };
    Some(note.to_owned())
}

/// A sentence for each reason why indices are missing.
pub(super) fn of_missing(indices: &[Index]) -> Vec<String> {
    let mut by_reason: Vec<(&str, Vec<&str>)> = Vec::new();
    for (reason, name) in
        indices.iter().filter_map(|index| Some((index.missing.as_deref()?, index.name.as_str())))
    {
        match by_reason.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, names)) => names.push(name),
            None => by_reason.push((reason, vec![name])),
        }
    }
    by_reason
        .into_iter()
        .map(|(reason, names)| format!("Not measured, because {reason}: {}.", names.join(", ")))
        .collect()
}
