//! What Moodle's English event names and contexts mean.

use super::{Fact, Item};

/// Events that only staff can cause. Students post, submit, assess peers and trigger "User graded", so a
/// looser rule such as "creates, edits or grades" would remove most of a class.
const TEACHER_ONLY: [&str; 18] = [
    "Course created",
    "Course updated",
    "Course restored",
    "Course backup created",
    "Course module created",
    "Course module updated",
    "Course module deleted",
    "Course section created",
    "Course section updated",
    "Course section deleted",
    "Grading table viewed",
    "Grading form viewed",
    "The submission has been graded",
    "Submission graded",
    "Grader report viewed",
    "Log report viewed",
    "Live log report viewed",
    "Quiz report viewed",
];

fn is_one_of(action: &str, names: &[&str]) -> bool {
    let action = action.trim().trim_end_matches('.');
    names.iter().any(|name| name.eq_ignore_ascii_case(action))
}

impl Fact {
    /// What one of Moodle's English event names tells us, if anything.
    ///
    /// [`Taught`](Self::Taught) is about the person who acted, and the others about the person affected.
    pub fn of_action(action: &str) -> Option<Self> {
        let known: [(&[&str], Self); 3] = [
            (&TEACHER_ONLY, Self::Taught),
            (&["User enrolled in course"], Self::Joined),
            (&["User unenrolled from course"], Self::Left),
        ];
        known.into_iter().find_map(|(names, fact)| is_one_of(action, names).then_some(fact))
    }
}

/// Whether the event is a look at something.
pub(crate) fn is_view(action: &str) -> bool {
    action.to_ascii_lowercase().contains("viewed")
}

/// Whether it is one of the two events that nearly everyone has in a Moodle log that is in English.
pub(crate) fn is_everyday(action: &str) -> bool {
    is_one_of(action, &["Course viewed", "Course module viewed"])
}

impl Item {
    /// The name without Moodle's type prefix: `Chapter 1` for `Quiz: Chapter 1`.
    pub fn title(&self) -> &str {
        // `Chapter 1: notes` has no type.
        let is_type = |(prefix, _): &(&str, &str)| !prefix.ends_with(|c: char| c.is_ascii_digit());
        self.name.split_once(": ").filter(is_type).map_or(&self.name, |(_, title)| title)
    }

    /// Whether an item of this name is course material, rather than the course's own page, a user, the system or
    /// something deleted. Only material can belong to a chapter.
    pub fn names_material(name: &str) -> bool {
        let is_deleted = name.starts_with("Deleted ") && name.contains("(id ");
        let is_other = ["", "System", "Other", "Front page", "Site home"].contains(&name);
        !is_deleted
            && !is_other
            && !["Course: ", "User: ", "Category: "].iter().any(|kind| name.starts_with(kind))
    }
}
