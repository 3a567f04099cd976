//! What a user should look into before trusting a cohort's scores.

use std::collections::{BTreeMap, BTreeSet};

use engagement_core::{Directory, Item, Reason, Student, View, nearest};
use engagement_io::{Provenance, RosterSummary};

use super::Scored;
use crate::words::{self, count, count_verb, list};

pub(super) fn of(scored: &Scored<'_>) -> Vec<String> {
    let mut all = scored.cohort.provenance().map(about_files).unwrap_or_default();
    all.extend(about_people(&scored.view));
    all.extend(about_join(scored));
    all.extend(about_dates(scored));
    all.extend(about_items(scored));
    all
}

fn about_files(Provenance { log_file, log, roster, forum, .. }: &Provenance) -> Vec<String> {
    let mut all = Vec::new();
    if log.is_cut_short {
        all.push(format!("{log_file} stops in the middle of a row. If the download was broken off, part of the course is missing: download it again."));
    }
    if log.dates_swapped_back {
        all.push(format!("A spreadsheet seems to have swapped day and month in some dates of {log_file}, so they were swapped back. To be sure, use the file as it was downloaded."));
    }
    if let Some(first) = log.unreadable.first() {
        let (rows, lines) =
            (count(log.unreadable_rows, "row"), list(log.unreadable.iter().take(5).map(|row| row.line)));
        let which = match log.unreadable_rows {
            1 => String::new(),
            2..=5 => format!(" (lines {lines})"),
            _ => format!(" (lines {lines}, among others)"),
        };
        all.push(format!(
            "{rows} of {log_file} could not be read{which}. On line {}, {}.",
            first.line, first.cause
        ));
    }
    all.extend(roster.iter().flat_map(about_roster));
    if let Some((forum, first)) = forum.as_ref().and_then(|forum| Some((forum, forum.unreadable.first()?))) {
        let rows = count(forum.unreadable_rows, "row");
        all.push(format!("{rows} of the forum could not be read. On line {}, {}.", first.line, first.cause));
    }
    all
}

fn about_roster(roster: &RosterSummary) -> Vec<String> {
    let mut all = Vec::new();
    if !roster.text_grades.is_empty() {
        let grades =
            list(roster.text_grades.iter().map(|(grade, students)| format!("“{grade}” ({students})")));
        all.push(format!("These grades are not numbers, and count as missing: {grades}. List any that mean failure in `fail_values`."));
    }
    if !roster.nameless_lines.is_empty() {
        all.push(format!("The roster names no student on line {}.", list(&roster.nameless_lines)));
    }
    if !roster.namesake_lines.is_empty() {
        all.push(format!(
            "The roster has namesakes on lines {}. Nothing shows who is who in the log, so they get no grade unless \
             theirs agree, and one who never clicked is not seen. Write each as “Name (id)”, with the log's user id.",
            list(&roster.namesake_lines)
        ));
    }
    if let Some(name) = roster.grade_column.as_ref().filter(|_| roster.is_grade_column_guessed) {
        all.push(format!("“{name}” is taken for the course total, as it is the gradebook's last grade. If it is not, set `grade` under `[roster]`."));
    }
    all
}

/// `3 students are`, and their names, if any student fits.
fn some(
    view: &View<'_>,
    [one, several]: [&str; 2],
    fits: impl Fn(&Student<'_>) -> bool,
) -> Option<(String, String)> {
    let names: Vec<&String> =
        view.students().iter().filter(|student| fits(student)).map(|student| &student.name).collect();
    (!names.is_empty()).then(|| (count_verb(names.len(), "student", one, several), list(names)))
}

fn left_out<'v>(view: &'v View<'_>, reason: Reason) -> Vec<&'v String> {
    view.left_out().iter().filter(|person| person.reason == reason).map(|person| &person.name).collect()
}

fn about_people(view: &View<'_>) -> Vec<String> {
    let mut all: Vec<String> = view.unmatched().iter().map(ToString::to_string).collect();
    if !view.ambiguous().is_empty() {
        let names = list(view.ambiguous().iter().map(|name| format!("“{name}”")));
        all.push(format!("Several people in the log are called {names}, so they have no roster data. Write each as “Name (id)” on the roster."));
    }
    if let Some((who, names)) =
        some(view, ["is", "are"], |student| view.has_roster() && student.attributes.is_none())
    {
        all.push(format!("{who} in the log but not on the roster: {names}."));
    }
    if let names @ [_, ..] = &left_out(view, Reason::OnlyEnrolled)[..] {
        all.push(format!("Enrolled in the log, but with no click and not on the roster: {}. Add any student among them to the roster.", list(names)));
    }
    all
}

/// Those whom only the roster has, and who in the log they may be.
fn about_join(Scored { view, cohort, .. }: &Scored<'_>) -> Vec<String> {
    let is_unseen = |student: &Student| student.attributes.is_some() && student.events.is_empty();
    let names = |fits: &dyn Fn(&Student) -> bool| -> Vec<&String> {
        view.students().iter().filter(|student| fits(student)).map(|student| &student.name).collect()
    };
    let unlisted =
        [names(&|student| student.attributes.is_none()), left_out(view, Reason::NotEnrolled)].concat();
    let mut all = Vec::new();
    // On an enrolment list that has everyone in the log, they are simply students who never clicked.
    if !unlisted.is_empty() || cohort.course().roster().is_some_and(|roster| !roster.is_enrolment_list()) {
        let unseen = some(view, ["is", "are"], is_unseen);
        all.extend(
            unseen.map(|(who, names)| format!("{who} on the roster but with no click in the log: {names}.")),
        );
    }
    // Like names have unlike pseudonyms.
    if !cohort.is_pseudonymised() {
        let pairs = near_matches(&names(&is_unseen), &unlisted);
        let pairs = list(pairs.into_iter().map(|(listed, logged)| format!("“{listed}” may be “{logged}”")));
        all.extend((!pairs.is_empty()).then(|| format!("Some names on the roster are like others in the log: {pairs}. If so, spell them as the log does.")));
    }
    all
}

/// Names of the first list, each with one of the second that has the same words or, failing that, is spelt alike.
fn near_matches<'a>(listed: &[&'a String], logged: &[&'a String]) -> Vec<(&'a String, &'a String)> {
    /// Keeps the search to a fraction of a second, however long the lists.
    const MOST_COMPARISONS: usize = 200_000;
    let sorted_words = |name: &str| {
        let name = Directory::fold(name);
        let mut words: Vec<&str> =
            name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        words.sort_unstable();
        words.join(" ")
    };
    let mut free: BTreeMap<String, &String> = logged.iter().map(|&name| (sorted_words(name), name)).collect();
    let (mut pairs, mut rest) = (Vec::new(), Vec::new());
    for &name in listed {
        match free.remove(&sorted_words(name)) {
            Some(same) => pairs.push((name, same)),
            None => rest.push(name),
        }
    }
    // Numbers that are nearly the same belong to different people.
    let digits =
        |name: &str| name.matches(char::is_numeric).collect::<String>().trim_start_matches('0').to_owned();
    let mut by_digits = BTreeMap::<String, Vec<&'a String>>::new();
    free.into_values().for_each(|name| by_digits.entry(digits(name)).or_default().push(name));
    let mut comparisons = 0;
    for name in rest {
        let Some(others) = by_digits.get_mut(&digits(name)).filter(|_| comparisons < MOST_COMPARISONS) else {
            continue;
        };
        comparisons += others.len();
        let near = nearest(name, others.iter().map(|other| other.as_str()));
        let place = others.iter().position(|other| Some(other.as_str()) == near);
        pairs.extend(place.map(|place| (name, others.remove(place))));
    }
    pairs
}

fn about_dates(scored: &Scored<'_>) -> Vec<String> {
    let (view, calendar, mut all) = (&scored.view, scored.view.calendar(), Vec::new());
    let (later_rows, later_people) = (view.events_outside(), left_out(view, Reason::OutsideCourse).len());
    let rows: usize = view.students().iter().map(|student| student.events.len()).sum();
    // A few visits follow every course.
    if view.settings().weeks.is_none()
        && view.settings().count_from.is_none()
        && (20 * later_rows > rows || later_people > 1)
    {
        let end = words::date(calendar.date(7 * calendar.weeks() as i32 - 1));
        let rows = (later_rows > 0).then(|| format!("its students have {} later", count(later_rows, "row")));
        let people = (later_people > 0)
            .then(|| format!("{} active only later", count_verb(later_people, "account", "was", "were")));
        all.push(format!(
            "The course is taken to end on {end}, as few were active after that. But {}. If it went on, set `weeks`; \
             to see a later run, set `start`.",
            list(rows.into_iter().chain(people))
        ));
    }
    match view.previous_run() {
        Some(run) => {
            let repeats =
                |student: &Student| student.events.first().is_some_and(|time| time.date() < run.end);
            all.extend(some(view, ["was", "were"], repeats).map(|(who, names)| format!(
                "{who} active in an earlier run too, and those clicks count: {names}. If the earlier run is the course and this \
                 only a resit, set `start = {}`. If this is a new run, `count_from = {}` leaves the old clicks out.",
                run.start, run.end
            )));
        }
        None => {
            let is_past = |student: &Student| {
                student.attributes.is_none()
                    && student.events.last().is_some_and(|time| calendar.day(time) < -14)
            };
            all.extend(some(view, ["was", "were"], is_past).map(|(who, names)| format!(
                "{who} last seen over two weeks before the start: {names}. If they took an earlier course, `count_from = {}` leaves them out.",
                calendar.date(-14)
            )));
        }
    }
    all
}

fn about_items(Scored { view, metrics, resources, weekly, .. }: &Scored<'_>) -> Vec<String> {
    let mut all: Vec<String> = metrics
        .chapters
        .unmatched()
        .iter()
        .chain(metrics.sessionizer.unmatched())
        .map(ToString::to_string)
        .collect();
    let courses: BTreeSet<&str> =
        view.items().iter().filter(|item| Item::names_course(&item.name)).map(Item::title).collect();
    if courses.len() > 1 {
        let names = list(courses.iter().map(|name| format!("“{name}”")));
        all.push(format!("The log has rows of several courses, which are scored as one: {names}. Download each course's own log."));
    }
    if view.students().iter().all(|student| student.events.is_empty()) {
        return all;
    }
    if metrics.chapters.numbers().is_empty() {
        all.push("No item that students opened has a chapter, so every engagement score is 0. Check the log's item column and `[chapters]`.".into());
    }
    for (resource, name) in resources.names().iter().enumerate() {
        if weekly.iter().flat_map(|counts| counts.periods()).all(|week| week.by_resource[resource] == 0) {
            all.push(format!(
                "No click counts as the resource “{name}”. Check its pattern, in which letter case matters."
            ));
        }
    }
    all
}
