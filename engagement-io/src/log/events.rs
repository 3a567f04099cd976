//! The English names of events that a log gives in another language, as classes, or in the words of an old Moodle.

use std::sync::LazyLock;

use engagement_core::Fact;

use crate::read::words::{rows, variants};

/// All that is known of some events is that they are a look at something.
pub(super) const VIEWED: &str = "viewed";
/// That word in Spanish, French, German and Portuguese.
const VIEWS: &str =
    "visto visualizado consultado consulté affiché vu angezeigt aufgerufen angesehen betrachtet";
/// Students assess each other there, in events whose translations can be those of a teacher's grading.
const WORKSHOPS: [&str; 5] =
    ["Taller", "Atelier", "Gegenseitige Beurteilung", "Workshop", "Laboratório de Avaliação"];
const SMALL_WORDS: &str = "de del el la en se ha sido le du des au dans un une été der die das dem den im in vom aus \
                           wurde do da no na foi um uma";

struct Event {
    name: &'static str,
    descriptions: Vec<&'static str>,
    class: &'static str,
    old_actions: Vec<&'static str>,
    translations: Vec<Vec<String>>,
}

static EVENTS: LazyLock<Vec<Event>> = LazyLock::new(|| {
    let event = |row: Vec<&'static str>| Event {
        name: row[0],
        descriptions: variants(row[1]).collect(),
        class: row[2],
        old_actions: variants(row[3]).collect(),
        translations: row[4..].iter().flat_map(|cell| variants(cell)).map(gist).collect(),
    };
    rows(include_str!("events.txt")).map(event).collect()
});

/// Each word without its ending, or any letter that an encoding could change.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let stem = |word: &str| {
        let letters: String = word.chars().filter(char::is_ascii_alphanumeric).collect();
        let letters = letters.to_ascii_lowercase();
        match letters.trim_end_matches(['a', 'e', 'o', 's']) {
            // All that is left of `Seção` looks like an ending.
            "" if letters.len() > 2 => letters,
            stem => stem.to_owned(),
        }
    };
    text.split(' ').map(stem).filter(|stem| !stem.is_empty())
}

/// What stays the same between the wordings of a name.
fn gist(name: &str) -> Vec<String> {
    static SMALL: LazyLock<Vec<String>> = LazyLock::new(|| stems(SMALL_WORDS).collect());
    let mut words: Vec<String> = stems(name).filter(|word| !SMALL.contains(word)).collect();
    words.sort_unstable();
    words
}

fn find(is_it: impl Fn(&Event) -> bool) -> Option<&'static str> {
    EVENTS.iter().find(|event| is_it(event)).map(|event| event.name)
}

/// The English for an event of Moodle's log report, unless it is in English already or tells us nothing.
pub(super) fn of_report(name: &str, component: &str, description: &str) -> Option<&'static str> {
    static VIEW_STEMS: LazyLock<Vec<String>> = LazyLock::new(|| stems(VIEWS).collect());
    let lower = name.to_ascii_lowercase();
    let is_english = |event: &Event| lower.contains(&event.name.to_ascii_lowercase());
    if lower.contains(VIEWED) || Fact::of_action(name).is_some() || find(is_english).is_some() {
        return None;
    }
    // What is quoted may be a user's own text.
    let unquoted = description.trim().split(['\'', '"']).step_by(2).collect::<Vec<_>>().join("''");
    let deed = unquoted.strip_prefix("The user with ").and_then(|rest| rest.split_once("'' "));
    let deed = deed.map_or("", |(_, deed)| deed);
    let (words, component) = (gist(name), gist(component));
    let is_workshop = || WORKSHOPS.iter().any(|workshop| gist(workshop) == component);
    let is_view = unquoted.contains(VIEWED) || words.iter().any(|word| VIEW_STEMS.contains(word));
    find(|event| event.translations.contains(&words) && (event.name != "Submission graded" || !is_workshop()))
        .or_else(|| find(|event| event.descriptions.iter().any(|start| deed.starts_with(start))))
        .or(is_view.then_some(VIEWED))
}

/// The name of a class of `logstore_standard_log`, such as `attempt_started` of `mod_quiz`.
pub(super) fn of_class(component: &str, class: &str) -> String {
    let known = find(|event| event.class.split_once(' ') == Some((component, class)));
    known.map_or_else(|| capitalised(&class.replace('_', " ")), str::to_owned)
}

/// The English for an action from before Moodle 2.7, such as `quiz view`.
pub(super) fn of_old_action(action: &str) -> Option<&'static str> {
    find(|event| event.old_actions.contains(&action)).or_else(|| match action.split_once(' ')? {
        (module, "view" | "view forum") if module != "user" => Some("Course module viewed"),
        (_, deed) => deed.contains("view").then_some(VIEWED),
    })
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_translation_fits_two_events() {
        for event in EVENTS.iter() {
            for words in &event.translations {
                assert_eq!(find(|other| other.translations.contains(words)), Some(event.name), "{words:?}");
            }
        }
    }

    #[test]
    fn what_students_do_is_not_taken_for_teaching() {
        let search =
            "The user with id '7' has searched for \"The user with id '7' updated the course with\".";
        let completion =
            "The user with id '7' updated the completion state for the course module with id '3'.";
        for (name, component, description) in [
            ("Usuario calificado", "Sistema", ""),
            ("Finalización de módulo de curso actualizada", "Sistema", completion),
            ("Travail évalué", "Atelier", ""),
            ("Abgabe erstellt", "Aufgabe", ""),
            ("Поиск по курсу", "Форум", search),
        ] {
            assert_eq!(of_report(name, component, description), None, "{name}");
        }
        assert_eq!(of_report("Usuario des-inscrito del curso", "", ""), Some("User unenrolled from course"));
        assert_eq!(of_report("Travail évalué", "Devoir", ""), Some("Submission graded"));
        assert_eq!(of_report("Informe de usuario del curso visto", "Sistema", ""), Some(VIEWED));
    }
}
