use engagement_core::*;

use crate::*;

fn by_number(settings: Settings) -> Settings {
    Settings {
        chapters: ChapterRule::Pattern(r"Chapter (\d+)".parse().unwrap()),
        session_gap_minutes: Some(30.0),
        ..settings
    }
}

/// Chapter 1 as (first day, activities, sessions): a (0, 2, 3), b (2, 1, 1), c (8, 1, 2). Chapter 2: a (7, 1, 1), b (9, 2, 1).
fn three_students() -> Vec<Event<'static>> {
    vec![
        click("a", -3, 0, "Chapter 1 notes"),
        click("a", 1, 0, "Chapter 1 quiz"),
        click("a", 7, 0, "Chapter 1 quiz"),
        click("a", 7, 5, "Chapter 2 notes"),
        click("b", 2, 0, "Chapter 1 notes"),
        click("b", 2, 30, "Course: Chapter 1 and more"),
        click("b", 2, 60, "Chapter 1 notes"),
        click("b", 9, 0, "Chapter 2 notes"),
        click("b", 9, 1, "Chapter 2 notes").action("Downloaded"),
        click("c", 8, 0, "Chapter 1 notes"),
        click("c", 8, 31, "Chapter 1 notes"),
        click("c", 14, 0, "Chapter 2 notes"),
    ]
}

fn idf(course: &Course) -> Vec<f64> {
    Metrics::of(&course.view()).unwrap().students.iter().map(|scores| scores.idf).collect()
}

#[test]
fn idf_matches_a_case_worked_by_hand() {
    // Chapter 1: a 1 + 1 + 1, b 0.75 + 0 + 0, c 0 + 0 + 0.5. Chapter 2, with c's zeros: a 1 + 0.5 + 1, b 0 + 1 + 1.
    assert_close(idf(&course(three_students(), by_number(weeks(2)))), &[5.5, 2.75, 0.5]);
    let weighted = Settings { weights: vec![(2..=9, 0.5)], ..by_number(weeks(2)) };
    assert_close(idf(&course(three_students(), weighted)), &[4.25, 1.75, 0.5]);
}

#[test]
fn running_idf_uses_only_the_weeks_so_far() {
    let course = course(three_students(), by_number(weeks(2)));
    let running = running_idf(&[course.view()], Progress::NONE).unwrap().remove(0);
    assert_close(running.concat(), &[3.0, 5.5, 0.0, 2.75, 0.0, 0.5]);
    let cancel = |_: Step| std::ops::ControlFlow::Break(());
    assert_eq!(running_idf(&[course.view()], Progress::new(&cancel)), Err(Error::Cancelled(Cancelled)));
}

#[test]
fn cohorts_share_a_scale_but_not_a_release_day() {
    let early = course([click("a", 0, 1, "Chapter 1"), click("b", 4, 1, "Chapter 1")], by_number(weeks(2)));
    let late = course([click("c", 10, 1, "Chapter 1"), click("d", 11, 1, "Chapter 1")], by_number(weeks(2)));
    let pooled = Metrics::of_cohorts(&[early.view(), late.view()]).unwrap();
    assert_close(
        pooled.iter().flat_map(|cohort| &cohort.students).map(|scores| scores.idf),
        &[1.0, 0.0, 1.0, 0.75],
    );

    let other_gap =
        course([click("e", 0, 1, "Chapter 1")], Settings { session_gap_minutes: Some(5.0), ..weeks(2) });
    assert!(matches!(
        Metrics::of_cohorts(&[early.view(), other_gap.view()]),
        Err(Error::Setting { key: "session_gap_minutes", .. })
    ));
}

#[test]
fn held_out_students_do_not_set_the_delays() {
    let course = course(three_students(), by_number(weeks(2)));
    let mut studies = Metrics::of(&course.view()).unwrap().studies;
    Study::set_delays(&mut studies, |student| student > 0);
    assert_eq!(studies.iter().map(|study| study.chapters[0].delay).collect::<Vec<_>>(), [-2, 0, 6]);
}

#[test]
fn robust_scaling_caps_an_outlier_that_is_otherwise_reported() {
    // Student i has i sessions, but the last has 100. The 5th and 95th percentiles are then 2 and 20.
    let students: Vec<String> = (1..=21).map(|i| format!("s{i:02}")).collect();
    let sessions = |i: usize| if i == 20 { 100 } else { i as i64 + 1 };
    let events = || {
        students
            .iter()
            .enumerate()
            .flat_map(|(i, name)| (0..sessions(i)).map(move |day| click(name, day, 1, "Chapter 1")))
    };
    let robust = course(events(), Settings { scaling: Scaling::Robust, ..by_number(weeks(15)) });
    assert_close([0, 10, 20].map(|i| idf(&robust)[i]), &[0.0, 0.5, 1.0]);

    let distortions = |course: &Course| {
        let studies = Metrics::of(&course.view()).unwrap().studies;
        Distortion::find(&studies.iter().collect::<Vec<_>>(), course.settings())
    };
    let found = distortions(&course(events(), by_number(weeks(15))));
    assert_eq!((found.len(), found[0].student), (1, 20));
    assert_close([found[0].effect], &[99.0 / 19.0 - 1.0]);
    assert!(distortions(&robust).iter().all(|found| found.effect < 0.06));
}

#[test]
fn a_session_ends_only_after_a_gap_over_its_threshold() {
    let events = [
        click("a", 0, 1, "Chapter 1").component("Quiz"),
        click("a", 0, 61, "Chapter 2").count(4),
        click("a", 0, 91, "Chapter 1"),
        click("a", 0, 122, "Forum"),
    ];
    let lengths = |settings: Settings| {
        let course = course(events, settings);
        let view = course.view();
        Sessionizer::of(&view).sessions(view.students()[0].events).map(Events::len).collect::<Vec<_>>()
    };
    assert_eq!(lengths(by_number(weeks(1))), [1, 2, 1]);
    assert_eq!(
        lengths(Settings { session_gaps: [("quiz".into(), 60.0)].into(), ..by_number(weeks(1)) }),
        [3, 1]
    );

    let course = course(events, by_number(weeks(1)));
    let parts = Chapters::of(&course.view()).unwrap().split(course.view().students()[0].events);
    let parts: Vec<_> = parts.iter().map(|part| (part.chapter, part.end, part.clicks)).collect();
    assert_eq!(parts, [(Some(1), at(0, 91), 2), (Some(2), at(0, 61), 4), (None, at(0, 122), 1)]);
}

#[test]
fn the_default_threshold_is_the_95th_percentile_of_gaps() {
    // One gap of each length from 0 to `longest` minutes, and gaps over two hours, which do not count.
    let threshold = |longest: i64| {
        let course = course(
            (0..=longest).flat_map(|gap| [click("a", gap, 1, "x"), click("a", gap, 1 + gap, "x")]),
            weeks(20),
        );
        Gaps::of(&[course.view()]).threshold()
    };
    assert_eq!([100, 50, 44, 4].map(threshold), [95.0, 50.0, 40.0, 15.0]);
}

#[test]
fn entropy_and_its_variation_match_closed_forms() {
    // Day 0 has the transitions xx, xy, yx and xy; day 2 has zz twice; yz joins the days.
    let day = |day, items: &'static str| {
        (0..items.len()).map(move |i| click("a", day, 1 + i as i64, &items[i..=i]))
    };
    let course = course(day(0, "xxyxy").chain(day(2, "zzz")).chain([click("b", 3, 1, "x")]), weeks(1));
    let (view, entropies) = (course.view(), Entropy::of(&course.view()).unwrap());
    assert_eq!(entropies[0].daily, [(0, 1.5), (2, 0.0)]);
    assert_close([entropies[0].overall], &[7_f64.log2() - 4.0 / 7.0]);
    // One value among n - 1 zeros has a CoV of sqrt(n - 1).
    assert_close(entropies[0].running_cov(4).flatten(), &[0.0, 1.0, 2_f64.sqrt(), 3_f64.sqrt()]);
    let scores = Metrics::of(&view).unwrap().students;
    assert_close(scores[0].entropy_cov, &[3_f64.sqrt()]);
    assert_eq!((scores[1].entropy, scores[1].entropy_cov), (Some(0.0), None));
    let counts: Vec<_> =
        Transition::of(&view).unwrap()[0].iter().map(|found| (found.from, found.to, found.count)).collect();
    assert_eq!(counts, [(0, 0, 1), (0, 1, 2), (1, 0, 1), (1, 2, 1), (2, 2, 2)]);
}

#[test]
fn entropy_holds_with_many_items() {
    // Two tours of 1,024 items and back to the first make 1,024 transitions, equally often.
    let items: Vec<String> = (0..1024).map(|item| item.to_string()).collect();
    let course = course((0..=2048).map(|step| click("a", 0, 1, &items[step % 1024])), weeks(1));
    assert_close([Entropy::of(&course.view()).unwrap()[0].overall], &[10.0]);
}

#[test]
fn a_log_of_dates_has_a_session_a_day_and_no_entropy() {
    let course =
        course([click("a", 0, 0, "x").count(5), click("a", 0, 0, "y"), click("a", 1, 0, "x")], weeks(1));
    let scores = &Metrics::of(&course.view()).unwrap().students[0];
    assert_eq!((scores.events, scores.sessions, scores.active_days, scores.entropy), (7, 2, 2, None));
    assert_eq!(Transition::of(&course.view()), None);
}

#[test]
fn clicks_are_counted_by_period_and_resource() {
    let resource = |name: &str, item: &str| Resource {
        name: name.into(),
        item: Some(item.parse().unwrap()),
        ..Resource::default()
    };
    let settings =
        Settings { resources: vec![resource("one", "Chapter 1"), resource("notes", "notes")], ..weeks(2) };
    let course = course(three_students(), settings);
    let (view, rows) = (course.view(), |counts: &Counts| {
        counts.periods().map(|row| (row.number, row.clicks, row.by_resource.to_vec())).collect::<Vec<_>>()
    });
    let resources = Resources::of(&view).unwrap();
    assert_eq!(
        rows(&resources.weekly(&view)[0]),
        [(0, 1, vec![1, 1]), (1, 1, vec![1, 0]), (2, 2, vec![1, 1])]
    );
    assert_eq!(
        rows(&resources.daily(&view)[0]),
        [(-3, 1, vec![1, 1]), (1, 1, vec![1, 0]), (7, 2, vec![1, 1])]
    );
    assert_eq!(view.events_outside(), 1);
}

#[test]
fn an_empty_log_and_a_single_event_work() {
    let empty = Course::from_log(LogBuilder::new().build()).unwrap();
    assert_eq!(Metrics::of(&empty.view()).unwrap().students, []);
    let single = course([click("a", 3, 1, "x")], Settings::default());
    let scores = &Metrics::of(&single.view()).unwrap().students[0];
    assert_eq!((single.calendar().start(), scores.sessions, scores.idf), (START, 1, 0.0));
}
