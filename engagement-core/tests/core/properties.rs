use std::collections::{BTreeMap, BTreeSet};

use engagement_core::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const PEOPLE: [(&str, &str); 6] = [("a", "1"), ("b", "2"), ("b", "3"), ("c", "4"), ("d", "5"), ("e", "6")];
const ITEMS: [&str; 7] =
    ["File: Lab 1", "Quiz: Lab 1", "File: Lab 2", "File: Lab 3", "Page: Lab 4", "Forum: News", "Course: X"];
/// What students do in Moodle, much of which creates, updates or grades something.
const STUDENT_ACTIONS: [&str; 16] = [
    VIEWED,
    "Course viewed",
    "Post created",
    "Post updated",
    "Post deleted",
    "Discussion created",
    "Some content has been posted.",
    "Submission created.",
    "Submission updated.",
    "A submission has been submitted.",
    "Submission assessed",
    "Submission reassessed",
    "User graded",
    "Course activity completion updated",
    "Course module completion updated",
    "Grade user report viewed",
];

/// A person, a minute from the start, an item, an action and a count.
type Click = (usize, i64, usize, &'static str, u32);

/// Clicks at distinct times, in bursts, from long before the start to after the end.
fn clicks(actions: &'static [&'static str]) -> impl Strategy<Value = Vec<Click>> {
    let minute = (prop_oneof![1 => -90..-70_i64, 6 => -3..30_i64], 0..200_i64)
        .prop_map(|(day, minute)| 1440 * day + minute);
    let click = (0..PEOPLE.len(), 0..ITEMS.len(), prop::sample::select(actions), 1..3_u32);
    prop::collection::btree_map(minute, click, 0..250).prop_map(|clicks| {
        // The first click keeps the course from ending before its log begins.
        let later = clicks
            .into_iter()
            .map(|(minute, (person, item, action, count))| (person, minute, item, action, count));
        [(0, -200_000, 0, VIEWED, 1)].into_iter().chain(later).collect()
    })
}

const ANY_ACTIONS: &[&str] = &{
    let mut actions = [VIEWED; 100];
    (actions[0], actions[1], actions[2]) = ("Course module updated", "Post created", "Course viewed");
    actions
};

fn course_of(clicks: &[Click], settings: Settings) -> Course {
    let event = |&(person, minute, item, action, count): &Click| {
        let (name, id) = PEOPLE[person];
        click(name, 0, minute, ITEMS[item])
            .student_id(id)
            .component(&ITEMS[item][..4])
            .action(action)
            .count(count)
    };
    course(clicks.iter().map(event), settings)
}

/// Every result and every inferred default, to the last bit.
fn everything(view: &View<'_>) -> String {
    let (metrics, resources) = (Metrics::of(view).unwrap(), Resources::of(view).unwrap());
    let chapters = (metrics.chapters.source(), metrics.chapters.numbers(), metrics.chapters.coverage());
    let inferred = (
        chapters,
        metrics.sessionizer.minutes(),
        view.breaks(),
        view.left_out(),
        view.knows_events(),
        resources.names(),
    );
    format!(
        "{:?}",
        (
            &metrics.students,
            &metrics.studies,
            inferred,
            Entropy::of(view),
            resources.weekly(view),
            resources.daily(view)
        )
    )
}

fn shannon<T: Ord>(values: impl Iterator<Item = T>) -> f64 {
    let mut counts = BTreeMap::<T, f64>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1.0);
    let total: f64 = counts.values().sum();
    counts.values().map(|count| -count / total * (count / total).log2()).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(100) })]

    #[test]
    fn the_order_of_rows_changes_nothing((sorted, shuffled) in clicks(ANY_ACTIONS).prop_flat_map(|clicks| (Just(clicks.clone()), Just(clicks).prop_shuffle()))) {
        let [sorted, shuffled] = [sorted, shuffled].map(|clicks| course_of(&clicks, Settings::default()));
        prop_assert_eq!((sorted.log(), sorted.calendar()), (shuffled.log(), shuffled.calendar()));
        prop_assert_eq!(everything(&sorted.view()), everything(&shuffled.view()));
    }

    #[test]
    fn later_events_change_nothing(clicks in clicks(ANY_ACTIONS), day in 0..30_i64, minute in 0..200_i64) {
        let now = 1440 * day + minute;
        let past: Vec<Click> = clicks.iter().copied().filter(|click| click.1 <= now).collect();
        let (whole, cut) = (course_of(&clicks, weeks(4)), course_of(&past, weeks(4)));
        prop_assert_eq!(everything(&whole.as_of(at(0, now))), everything(&cut.view()));
    }

    #[test]
    fn posts_submissions_and_peer_assessments_make_nobody_staff(clicks in clicks(&STUDENT_ACTIONS)) {
        let course = course_of(&clicks, weeks(4));
        prop_assert!(course.view().left_out().iter().all(|person| person.reason != Reason::InferredStaff));
    }

    #[test]
    fn every_event_is_scored_or_accounted_for(clicks in clicks(ANY_ACTIONS)) {
        let course = course_of(&clicks, Settings::default());
        let view = course.view();
        let scored: usize = view.students().iter().map(|student| student.events.len()).sum();
        let left_out: usize = view.left_out().iter().map(|person| person.events).sum();
        prop_assert_eq!(scored + left_out + view.events_outside(), clicks.len());
    }

    #[test]
    fn scores_follow_their_definitions(clicks in clicks(&[VIEWED])) {
        let course = course_of(&clicks, Settings { session_gap_minutes: Some(20.0), ..weeks(4) });
        let (view, metrics) = (course.view(), Metrics::of(&course.view()).unwrap());
        for ((student, scores), entropy) in view.students().iter().zip(&metrics.students).zip(Entropy::of(&view).unwrap()) {
            let own: Vec<&Click> = clicks.iter().filter(|click| Some(PEOPLE[click.0].1) == student.id && click.1 < 28 * 1440).collect();
            let day = |click: &Click| click.1.div_euclid(1440);
            prop_assert_eq!(scores.events, own.iter().map(|click| u64::from(click.4)).sum::<u64>());
            prop_assert_eq!(scores.sessions as usize, 1 + own.windows(2).filter(|pair| pair[1].1 - pair[0].1 > 20).count());
            prop_assert_eq!(scores.sessions as usize, metrics.sessionizer.sessions(student.events).count());
            prop_assert_eq!(scores.active_days, own.iter().map(|click| day(click)).collect::<BTreeSet<_>>().len());
            prop_assert!((0.0..=metrics.scale.highest()).contains(&scores.idf));
            assert_close(scores.entropy, &[shannon(own.windows(2).map(|pair| (pair[0].2, pair[1].2)))]);
            let on = |today| shannon(own.windows(2).filter(|pair| day(pair[0]) == today && day(pair[1]) == today).map(|pair| (pair[0].2, pair[1].2)));
            assert_close(entropy.by_day(28), &(0..28).map(on).collect::<Vec<_>>());
            assert_close(entropy.running_cov(28).last().flatten(), entropy.cov(28).as_slice());
        }
    }
}
