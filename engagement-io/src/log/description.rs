//! The ids in Moodle's Description column, which is in English whatever the site's language.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

/// A user or module id. Zero stands for none: Moodle's ids of 0 and below are not people.
pub(super) type Id = u64;

/// Whose id begins an event's sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Actor,
    /// The affected user, who is the actor too unless the row names someone else.
    Attempter,
    /// The affected user, though someone else often caused the event.
    Affected,
}

impl Subject {
    pub(super) fn of(action: &str) -> Self {
        let action = action.trim().to_ascii_lowercase();
        match action.strip_prefix("quiz attempt ") {
            Some("started" | "submitted" | "preview started") => Self::Attempter,
            Some("abandoned" | "reopened" | "time limit exceeded") => Self::Affected,
            _ if ["course completed", "badge awarded", "badge revoked"].contains(&action.as_str()) => {
                Self::Affected
            }
            _ => Self::Actor,
        }
    }
}

/// The number at the start of `text`, if a quote ends it.
#[inline]
fn number_before_quote(text: &[u8]) -> Id {
    let mut id = 0;
    for &byte in text.iter().take(16) {
        match byte {
            b'0'..=b'9' => id = 10 * id + u64::from(byte - b'0'),
            b'\'' | b'"' => return id,
            _ => break,
        }
    }
    0
}

/// The id in words such as `with the id '7'` at the start of `text`.
fn id_phrase(text: &[u8]) -> Id {
    let text = text.strip_prefix(b"with ").unwrap_or(text);
    match text.strip_prefix(b"the ").unwrap_or(text) {
        [b'i', b'd', b' ', b'\'' | b'"', rest @ ..] => number_before_quote(rest),
        _ => 0,
    }
}

/// The id of the user with whom the sentence begins.
#[inline]
pub(super) fn first_user(description: &[u8]) -> Id {
    match description.strip_prefix(b"The user with id '") {
        Some(rest) => number_before_quote(rest),
        None => {
            let text = description.trim_ascii_start();
            text.strip_prefix(b"The user ").or_else(|| text.strip_prefix(b"User ")).map_or(0, id_phrase)
        }
    }
}

/// The id of the user who is enrolled or unenrolled.
pub(super) fn enrolled_user(description: &[u8]) -> Id {
    const LEAD: &[u8] = b"enrolled the user ";
    memmem::find(description, LEAD).map_or(0, |at| id_phrase(&description[at + LEAD.len()..]))
}

/// The course module id.
#[inline]
pub(super) fn module(description: &[u8]) -> Id {
    const LEAD: &[u8] = b"course module ";
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(LEAD));
    // It nearly always ends the sentence.
    if let Some(text) = description.strip_suffix(b"'.") {
        let start = text.len() - text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        if text[..start].ends_with(b"course module id '") {
            return number_before_quote(&description[start..]);
        }
    }
    FINDER
        .find_iter(description)
        .map(|at| id_phrase(&description[at + LEAD.len()..]))
        .find(|&id| id != 0)
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_users_and_modules() {
        for (text, user, module_id) in [
            ("The user with id '12' viewed the 'quiz' activity with course module id '501'.", 12, 501),
            (
                "The user with the id '3' updated the course module with id '9' for the user with id '4'.",
                3,
                9,
            ),
            ("The user with id '12' viewed the course with id '7'.", 12, 0),
            ("The user with id 'x' viewed the 'quiz' activity with course module id 'x'.", 0, 0),
            ("The user with id '-1' updated the grade with id '5' for the user with id '6'.", 0, 0),
            ("Item created with ID 17 by the user with id '2'.", 0, 0),
        ] {
            assert_eq!((first_user(text.as_bytes()), module(text.as_bytes())), (user, module_id), "{text}");
        }
        assert_eq!(
            enrolled_user(
                b"The user with id '2' unenrolled the user with id '31' using the method 'manual'."
            ),
            31
        );
    }
}
