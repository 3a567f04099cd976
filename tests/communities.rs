//! Behaviour communities, on made-up courses and a real one.

#![expect(clippy::unwrap_used)]

use std::collections::BTreeMap;

use engagement::communities::{CommunityStudy, Grouping, Half, Options};
use engagement::core::simulate::Simulation;
use engagement::core::{
    Course, Event, LogBuilder, Member, Progress, Roster, Sessionizer, Settings, Time, View, date,
};
use engagement::stats::adjusted_rand;
use engagement::{Cohort, Error};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const STYLES: [&str; 4] = ["reader", "watcher", "quizzer", "talker"];

fn simulated(students: usize, seed: u64) -> Course {
    Simulation { students, seed, dropout: 0.0, ..Simulation::default() }.run().unwrap().remove(0)
}

fn style(view: &View<'_>, student: usize) -> usize {
    STYLES.iter().position(|&style| style == view.students()[student].attributes.unwrap()["style"]).unwrap()
}

fn group(view: &View<'_>, k: Option<usize>) -> Result<Grouping, Error> {
    Grouping::of(view, &Options { k, ..Options::default() }, Progress::NONE)
}

/// A course in which each letter is a click on the item of that name, and a space ends a day.
fn drawn(students: &[(String, f64)]) -> Course {
    let (start, mut log, mut members) = (date(2024, 9, 30), LogBuilder::new(), Vec::new());
    for (number, (days, grade)) in students.iter().enumerate() {
        let student = format!("s{number:02}");
        for (day, clicks) in (0..).zip(days.split(' ')) {
            for (minute, item) in (600..).zip(clicks.chars()) {
                let seconds = Time::try_from(start).unwrap().seconds() + 86_400 * day + 60 * minute;
                log.push(Event::new(&student, Time::from_seconds(seconds).unwrap(), &item.to_string()));
            }
        }
        members.push(Member { student, grade: Some(*grade), ..Member::default() });
    }
    let settings = Settings { start: Some(start), weeks: Some(3), ..Settings::default() };
    Course::new(log.build(), Some(Roster::enrolment_list(members).unwrap()), settings).unwrap()
}

fn ungraded(students: &[&str]) -> Course {
    drawn(&students.iter().map(|&days| (days.to_owned(), 50.0)).collect::<Vec<_>>())
}

fn cause(result: Result<Grouping, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn planted_styles_are_recovered_and_described() {
    let course = simulated(200, 1);
    let (view, found) = (course.view(), group(&course.view(), Some(4)).unwrap());
    let placed = found
        .students
        .iter()
        .enumerate()
        .filter_map(|(i, member)| Some((style(&view, i), member.community?)));
    let (planted, communities): (Vec<_>, Vec<_>) = placed.unzip();
    let agreement = adjusted_rand(&planted, &communities).unwrap();
    assert!(agreement > 0.8 && found.has_structure == Some(true), "{agreement}");

    let of_watchers = |number| planted.iter().zip(&communities).filter(|&pair| pair == (&1, &number)).count();
    let watchers = &found.communities[(1..=4).max_by_key(|&number| of_watchers(number)).unwrap() - 1];
    assert!(watchers.description().contains("More use of “URL”"), "{}", watchers.description());
    assert!(watchers.stability.unwrap() > 0.75);
}

#[test]
fn a_class_with_one_style_is_seldom_said_to_have_more() {
    let claims = (1..=5).map(|seed| {
        let course = simulated(160, seed);
        let view = course.view();
        let claim = |&only: &usize| {
            group(&view.only(|student| style(&view, student) == only), None).unwrap().has_structure.unwrap()
        };
        (0..STYLES.len()).filter(claim).count()
    });
    assert!(claims.sum::<usize>() <= 2);
}

#[test]
fn steady_students_split_from_those_who_study_in_bursts() {
    // From day 4 on, the weaker ones come back only once. All share `xyxyxy`: without a common trend to remove,
    // cleaning would remove the difference between the two kinds.
    let student = |number: usize| {
        let (day, own) = (["ababab", "cdcdcd"][number % 2], "efghij".chars().nth(number / 2 % 6).unwrap());
        let is_active = |on: usize| number.is_multiple_of(2) || on < 4 || on == 20;
        let days: Vec<_> = (0..21)
            .map(|on| if is_active(on) { format!("xyxyxy{day}{own}") } else { String::new() })
            .collect();
        (days.join(" "), [80.0, 40.0][number % 2])
    };
    // With as many of each kind, the two links of a student who lies between them would tie for the cut.
    let mut students: Vec<_> = (0..24).chain([25]).map(student).collect();
    students.extend([
        ("a".to_owned(), 0.0),
        (String::new(), 0.0),
        ("      xyxyxyababab xyxyxyababab".to_owned(), 80.0),
    ]);
    let course = drawn(&students);
    let found = group(&course.view(), Some(2)).unwrap();

    let summary: Vec<_> =
        found.communities.iter().map(|found| (found.size, found.mean_grade, found.half)).collect();
    assert_eq!(summary, [(13, Some(80.0), Some(Half::Higher)), (13, Some(40.0), Some(Half::Lower))]);
    assert_eq!([&found.days[10].groups[0].active, &found.days[10].groups[1].active], [&(12.0 / 13.0), &0.0]);
    assert_eq!(found.split_up_day, Some(4));
    let last: Vec<_> =
        found.students[24..].iter().map(|member| (member.community, member.is_early_lagger)).collect();
    assert_eq!(last, [(Some(2), Some(false)), (None, Some(true)), (None, Some(true)), (Some(1), Some(true))]);
}

#[test]
fn bursts_do_not_pass_for_styles() {
    let claim = |&seed: &u64| {
        let mut random = Pcg64::seed_from_u64(seed);
        // Everyone is alike, but stays on an item for ten clicks or so, and some sessions are very long.
        let mut day = |_| {
            let (mut clicks, mut item) = (String::new(), 'a');
            let is_active = random.random_bool(0.4);
            while is_active && (clicks.is_empty() || random.random_bool(0.975)) {
                if clicks.is_empty() || random.random_bool(0.1) {
                    item = random.random_range('a'..='l');
                }
                clicks.push(item);
            }
            clicks
        };
        let students: Vec<_> =
            (0..40).map(|_| ((0..21).map(&mut day).collect::<Vec<_>>().join(" "), 50.0)).collect();
        group(&drawn(&students).view(), None).unwrap().has_structure.unwrap()
    };
    let claims = (1..=40).filter(claim).count();
    assert!(claims <= 4, "{claims} of 40");
}

#[test]
fn a_single_session_each_gives_no_split_up_day_and_no_stability() {
    // After n days, everyone's variation is √(n − 1), whatever the entropy of their one day.
    let student = |number: usize| {
        let (steps, own) = (["ababab", "cdcdcdcdklm"][number % 2], &"efghij"[number / 2 % 6..][..1]);
        (format!("xyxyxyxy{steps}{own}"), [80.0, 40.0][number % 2])
    };
    let mut students: Vec<_> = (0..24).map(student).collect();
    students.push((" ".repeat(20) + "a", 0.0));
    let found = group(&drawn(&students).view(), Some(2)).unwrap();
    assert_eq!(found.days.iter().map(|day| day.test.unwrap().p_value).collect::<Vec<_>>(), [1.0; 21]);
    assert!(found.split_up_day.is_none() && found.communities.iter().all(|found| found.stability.is_none()));
}

#[test]
fn odd_classes_get_a_sound_result_or_a_clear_error() {
    let run = |students: &[&str], k| group(&ungraded(students).view(), k);
    assert!(cause(run(&["ababac", "a", ""], None)).contains("but 1 student does"));
    assert!(cause(run(&["ababacdefgh"; 9], None)).contains("all the students take the same steps"));
    assert!(cause(run(&["aaab", "cccd"], None)).contains("no eigenvalue is above the bound"));

    // There are more students than transitions, and many are identical.
    let crowd = ["abababc", "ababc", "acacacb", "bcbcbca"].repeat(10);
    let found = run(&crowd, None).unwrap();
    assert!(found.transitions < 40 && found.communities.len() == 4);
    assert!(found.tree.iter().all(|&(_, _, distance)| (0.0..=1.0).contains(&distance)));
    assert!(
        found.communities.iter().all(|community| community.half.is_none()) && found.split_up_day.is_none()
    );
    assert!(cause(run(&crowd, Some(41))).contains("only 4 students can be placed and told apart"));
    assert!(cause(run(&crowd, Some(0))).contains("at least 1"));

    let pair = ["abababababababcdefghijklmnop", "ababababababababqrstuvwxyz"];
    assert_eq!(run(&pair, None).unwrap().communities.len(), 1);
    assert_eq!(run(&pair, Some(2)).unwrap().communities.len(), 2);
}

#[test]
fn an_early_week_has_no_grades_and_no_later_days() {
    let cohorts = [Cohort::from(simulated(60, 2))];
    let study =
        CommunityStudy::run(&cohorts, &Options { week: Some(3), ..Options::default() }, Progress::NONE)
            .unwrap();
    let found = &study.cohorts[0].grouping;
    assert_eq!((found.days.len(), found.days[0].groups.len(), found.mixed_rates.len()), (21, 1, 0));
    assert!(found.students.iter().all(|member| member.grade.is_none() && member.covs[1].is_none()));
}

#[test]
fn cohorts_are_compared_and_written_alike_on_any_number_of_threads() {
    let simulation = Simulation { students: 50, cohorts: 3, ..Simulation::default() };
    let cohorts: Vec<Cohort> = simulation.run().unwrap().into_iter().map(Cohort::from).collect();
    let write = |threads| {
        let run = || CommunityStudy::run(&cohorts, &Options::default(), Progress::NONE).unwrap();
        let study = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run);
        assert_eq!(study.comparisons.len(), 9);
        let folder = tempfile::tempdir().unwrap();
        study
            .write(&folder)
            .unwrap()
            .iter()
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect::<Vec<_>>()
    };
    let files = write(1);
    assert!(files == write(3) && files.iter().all(|file| !file.contains("NaN") && !file.contains("No data")));
    assert!(
        files
            .iter()
            .filter(|file| file.starts_with("student,community,") && file.lines().count() == 51)
            .count()
            == 3
    );
}

fn real_course() -> Cohort {
    Cohort::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/moodle-course/course.toml")).unwrap()
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_course_matches_numpy_igraph_and_scipy() {
    let found = group(&real_course().course().view(), None).unwrap();
    let sizes: Vec<_> = found.communities.iter().map(|community| community.size).collect();
    assert_eq!(
        (sizes, found.transitions, found.eigenvalues.len()),
        (vec![9, 21, 12, 17, 20, 8, 15, 11], 551, 7)
    );
    assert!((found.eigenvalues[1] - 4.94).abs() < 0.005 && found.has_structure == Some(true));
    let laggers = found.students.iter().filter(|member| member.is_early_lagger == Some(true)).count();
    assert_eq!((found.split_up_day, laggers), (Some(11), 63));
    // Many students tie on this day.
    assert!((found.days[8].test.unwrap().p_value - 0.1526).abs() < 5e-5);

    // The component “System” is nearly all the course page, so only the page is named.
    let first = found.communities[0].description();
    assert!(first.contains("“Course: myCourseName”") && !first.contains("“System”"), "{first}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_sessions_dealt_at_random_are_seldom_said_to_have_styles() {
    let cohort = real_course();
    let (view, mut weeks) = (cohort.course().view(), BTreeMap::<_, Vec<_>>::new());
    let sessionizer = Sessionizer::of(&view);
    for student in view.students() {
        for session in sessionizer.sessions(student.events) {
            let start = session.first().unwrap();
            weeks.entry(view.calendar().week(start)).or_default().push((&student.name, start, session));
        }
    }
    let claim = |&seed: &u64| {
        let (mut log, mut random) = (LogBuilder::new(), Pcg64::seed_from_u64(seed));
        for week in weeks.values() {
            let mut others = week.clone();
            others.shuffle(&mut random);
            for ((student, start, _), (.., session)) in week.iter().zip(others) {
                for (seconds, what) in (start.seconds()..).zip(session.activities()) {
                    let item = &view.items()[view.activities()[what.index()].item].name;
                    log.push(Event::new(student, Time::from_seconds(seconds).unwrap(), item));
                }
            }
        }
        let course = Course::new(log.build(), None, view.settings().clone()).unwrap();
        group(&course.view(), None).unwrap().has_structure.unwrap()
    };
    let claims = (1..=40).filter(claim).count();
    assert!(claims <= 4, "{claims} of 40");
}
