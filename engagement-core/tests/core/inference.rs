use engagement_core::*;

use crate::*;

/// A click by each of `students` in each of `weeks`, which count from 0.
fn attend(students: &'static [&'static str], weeks: impl IntoIterator<Item = i64>) -> Vec<Event<'static>> {
    weeks
        .into_iter()
        .flat_map(|week| students.iter().map(move |name| click(name, 7 * week + 2, 600, "Notes")))
        .collect()
}

fn calendar(events: Vec<Event<'_>>) -> (Date, u32) {
    let calendar = course(events, Settings::default()).calendar();
    (calendar.start(), calendar.weeks())
}

fn reasons(view: &View<'_>) -> Vec<(String, Reason)> {
    view.left_out().iter().map(|person| (person.name.clone(), person.reason)).collect()
}

#[test]
fn stray_visits_do_not_stretch_a_course() {
    assert_eq!(calendar([attend(&["a", "b", "c"], 0..10), attend(&["a"], [-30, 90])].concat()), (START, 10));
}

#[test]
fn a_log_exported_on_monday_keeps_its_newest_week() {
    assert_eq!(
        calendar([attend(&["a", "b", "c"], 0..4), vec![click("a", 28, 480, "Notes")]].concat()),
        (START, 5)
    );
}

#[test]
fn over_six_quiet_weeks_separate_runs() {
    assert_eq!(calendar(attend(&["a", "b"], [0, 7])), (START, 8));
    assert_eq!(calendar(attend(&["a", "b"], [-8, 0])), (START, 1));
}

#[test]
fn each_run_has_its_own_class() {
    let events = || {
        [attend(&["old", "again"], -52..-48), attend(&["new", "again"], 0..4), attend(&["keen"], [-1])]
            .concat()
    };
    let (latest, start) = (course(events(), Settings::default()), at(-364, 0).date());
    assert_eq!(names(&latest.view()), ["again", "keen", "new"]);
    assert_eq!(reasons(&latest.view()), [("old".into(), Reason::EarlierCohort { start })]);

    let earlier = course(events(), Settings { start: Some(start), ..Settings::default() });
    assert_eq!((names(&earlier.view()), earlier.calendar().weeks()), (vec!["again".into(), "old".into()], 4));

    let fresh = course(
        events(),
        Settings { count_from: latest.view().previous_run().map(|run| run.end), ..Settings::default() },
    );
    assert_eq!([latest, fresh].map(|course| course.view().students()[0].events.len()), [8, 4]);
}

#[test]
fn a_start_in_the_wrong_year_is_refused() {
    for settings in [weeks(12), Settings { weeks: None, ..weeks(12) }] {
        let log = builder(attend(&["a", "b"], 52..55)).build();
        assert!(matches!(Course::new(log, None, settings), Err(Error::Setting { key: "start", .. })));
    }
}

#[test]
fn the_week_before_the_start_is_no_earlier_run() {
    let course = course([attend(&["a", "b", "c"], [-1]), attend(&["a"], [0])].concat(), weeks(4));
    assert_eq!(names(&course.at_week(1)), ["a", "b", "c"]);
}

#[test]
fn a_small_cohort_is_a_run_of_its_own() {
    let events =
        || [attend(&["y", "z"], -52..-47), attend(&["a", "b", "c", "d", "e", "f", "g"], 0..4)].concat();
    assert_eq!(course(events(), Settings::default()).view().students().len(), 7);
    let small = course(events(), Settings { start: Some(at(-364, 0).date()), ..Settings::default() });
    assert_eq!((small.view().students().len(), small.calendar().weeks()), (2, 5));

    // Nor does another run's class count against a roster.
    let listed = ["y", "v", "w"].map(|name| Member { student: name.into(), ..Member::default() });
    let roster = Roster::enrolment_list(listed.into()).unwrap();
    assert!(Course::new(builder(events()).build(), Some(roster), small.settings().clone()).is_ok());
}

#[test]
fn a_log_of_enrolments_alone_has_a_class() {
    let mut log = LogBuilder::new();
    let person = log.person("a", None);
    log.fact(person, at(3, 0), Fact::Joined);
    let course = Course::from_log(log.build()).unwrap();
    assert_eq!((course.calendar().start(), names(&course.view())), (START, vec!["a".into()]));
}

#[test]
fn staff_are_known_by_teacher_only_events_and_from_then_on() {
    let more = vec![
        click("t", 8, 1, "Quiz").action("Grading table viewed"),
        click("robot", 1, 1, "x").action("User graded"),
    ];
    let events = || [attend(&["a", "b", "t"], 0..2), more.clone()].concat();
    let inferred = course(events(), weeks(2));
    assert_eq!(
        reasons(&inferred.view()),
        [("t".into(), Reason::InferredStaff), ("robot".into(), Reason::NeverViews)]
    );
    assert_eq!(names(&inferred.at_week(1)), ["a", "b", "t"]);

    let named = course(
        events(),
        Settings { staff: vec![" B ".into(), "robott".into()], students: vec!["t".into()], ..weeks(2) },
    );
    assert_eq!(names(&named.view()), ["a", "t"]);
    assert_eq!(named.view().unmatched()[0].nearest.as_deref(), Some("robot"));
}

#[test]
fn nobody_is_removed_where_event_names_are_unknown() {
    let events = ["a", "b", "c"].map(|name| click(name, 0, 1, "x").action("Curso visto"));
    let course = course(events.into_iter().chain([click("a", 0, 2, "x")]), weeks(1));
    assert_eq!((course.view().students().len(), course.view().knows_events()), (3, false));
}

#[test]
fn enrolments_reveal_students_who_never_click() {
    let mut log = builder(attend(&["a", "b"], 0..3));
    for (name, day, fact) in [
        ("quiet", -2, Fact::Joined),
        ("b", -2, Fact::Joined),
        ("b", 17, Fact::Left),
        ("late", 9, Fact::Joined),
        ("quiet", 400, Fact::Joined),
    ] {
        let person = log.person(name, None);
        log.fact(person, at(day, 0), fact);
    }
    let course = Course::from_log(log.build()).unwrap();
    let enrolled = |view: View| {
        view.students()
            .iter()
            .map(|student| format!("{} {}", student.name, student.is_enrolled))
            .collect::<Vec<_>>()
    };
    assert_eq!(enrolled(course.view()), ["a true", "b false", "late true", "quiet true"]);
    assert_eq!(enrolled(course.at_week(1)), ["a true", "b true", "quiet true"]);
    assert!(course.view().sees_silent_students());
}

#[test]
fn breaks_are_finished_weeks_with_few_students() {
    let events = [attend(&["a", "b", "c", "d", "e"], [0, 1, 3, 4]), attend(&["a", "b"], [2, 5])].concat();
    assert_eq!(course(events, weeks(9)).view().breaks(), [3]);
}

fn chapters(items: &[(&str, i64)], rule: ChapterRule) -> Result<(ChapterSource, Vec<Option<u32>>), Error> {
    let events = (0..).zip(items).map(|(minute, &(item, day))| click("a", day, minute + 1, item));
    let course = course(events, Settings { chapters: rule, ..weeks(5) });
    let view = course.view();
    let chapters = Chapters::of(&view)?;
    Ok((
        chapters.source().clone(),
        view.students()[0].events.iter().map(|(_, what, _)| chapters.of_activity(what)).collect(),
    ))
}

#[test]
fn chapters_follow_numbered_series_only() {
    let titles = [
        "File: CS335 2019 Lab 1",
        "File: Part 2 of lab_2",
        "Quiz: Group 1 Lab 03",
        "Lab 4: b",
        "URL: Group 2",
        "URL: Group 3",
        "Course: Lab 9",
    ];
    let found = chapters(&titles.map(|title| (title, 0)), ChapterRule::Inferred).unwrap();
    assert_eq!(
        found,
        (
            ChapterSource::Series(vec!["lab".into()]),
            vec![Some(1), Some(2), Some(3), Some(4), None, None, None]
        )
    );
}

#[test]
fn without_enough_series_a_chapter_is_a_week() {
    let items = [
        ("Lab 1", 0),
        ("Lab 2", 1),
        ("Intro", 2),
        ("Lab 3", 8),
        ("Exam", 22),
        ("Intro", 23),
        ("Deleted quiz (id '4')", 24),
    ];
    let found = chapters(&items, ChapterRule::Inferred).unwrap();
    assert_eq!(
        found,
        (ChapterSource::FirstOpened, vec![Some(1), Some(1), Some(1), Some(2), Some(4), Some(1), None])
    );
}

#[test]
fn chapters_can_be_listed_or_matched() {
    let items = [("File: Intro", 0), ("Quiz: Intro", 0), ("File: Extra", 0)];
    let list =
        |second: &str| ChapterRule::Items([(1, vec!["intro".into()]), (2, vec![second.into()])].into());
    assert_eq!(chapters(&items, list("Quiz: Intro")).unwrap().1, [Some(1), Some(2), None]);
    assert!(matches!(chapters(&items, list("INTRO")), Err(Error::Setting { key: "items", .. })));
    let words = ChapterRule::Pattern(r": (\w+)".parse().unwrap());
    assert!(matches!(chapters(&items, words), Err(Error::Setting { key: "pattern", .. })));
}

#[test]
fn impossible_settings_are_refused() {
    let cases = [
        ("weeks", weeks(0)),
        ("breaks", Settings { breaks: Some(vec![5]), ..weeks(4) }),
        ("session_gap_minutes", Settings { session_gap_minutes: Some(f64::NAN), ..weeks(4) }),
        ("weights", Settings { weights: vec![(1..=3, 1.0), (3..=4, 2.0)], ..weeks(4) }),
        ("pattern", Settings { chapters: ChapterRule::Pattern("Chapter".parse().unwrap()), ..weeks(4) }),
        ("resources", Settings { resources: vec![Resource::default()], ..weeks(4) }),
    ];
    for (blamed, settings) in cases {
        assert!(matches!(settings.check(), Err(Error::Setting { key, .. }) if key == blamed), "{blamed}");
    }
}
