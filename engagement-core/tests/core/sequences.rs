//! Sequences, durations and bands, against plain dynamic programs and cases worked by hand.

use std::collections::BTreeSet;

use engagement_core::sequences::*;
use engagement_core::{Course, Error, Event, Settings};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_close, click, course, weeks};

fn levenshtein(a: &[Token], b: &[Token]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let above = std::mem::replace(&mut row, vec![i + 1]);
        for (j, y) in b.iter().enumerate() {
            row.push((above[j] + usize::from(x != y)).min(above[j + 1] + 1).min(row[j] + 1));
        }
    }
    row[b.len()]
}

fn lcs(a: &[Token], b: &[Token]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for x in a {
        let mut diagonal = 0;
        for (j, y) in b.iter().enumerate() {
            let best = if x == y { diagonal + 1 } else { row[j].max(row[j + 1]) };
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

fn agrees_with_plain_programs(path: &[Token], sequence: &[Token]) {
    let windows = sequence.windows(path.len().min(sequence.len()).max(1));
    let similarity =
        windows.map(|window| 2.0 * lcs(path, window) as f64 / (path.len() + window.len()) as f64);
    let shared = |n| {
        BTreeSet::from_iter(path.windows(n)).intersection(&BTreeSet::from_iter(sequence.windows(n))).count()
    };
    let found = OptimalPath::new(path).compare(sequence);
    assert_eq!(
        (found.length, found.distance, found.similarity, found.bigrams, found.trigrams),
        (sequence.len(), levenshtein(path, sequence), similarity.fold(0.0, f64::max), shared(2), shared(3))
    );
}

proptest! {
    #[test]
    fn short_sequences_agree_with_plain_programs(path in vec(0..4_u32, 0..7), sequence in vec(0..5_u32, 0..14)) {
        agrees_with_plain_programs(&path, &sequence);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn paths_of_several_words_agree_too(path in vec(0..40_u32, 50..140), sequence in vec(0..50_u32, 0..260)) {
        agrees_with_plain_programs(&path, &sequence);
    }

    /// Over 255 tokens and over eight words each take another route through rapidfuzz.
    #[test]
    fn long_paths_with_few_edits_agree_too(steps in 200..600_u32, edits in vec((0..190_usize, 0..700_u32), 0..9)) {
        let path: Vec<Token> = (0..steps).collect();
        let mut sequence = path.clone();
        for (place, token) in edits {
            match token % 3 {
                0 => sequence.insert(place, token),
                1 => sequence[place] = token,
                _ => _ = sequence.remove(place),
            }
        }
        agrees_with_plain_programs(&path, &sequence);
    }
}

#[test]
fn the_one_good_window_is_found_among_a_hundred_thousand_tokens() {
    let path: Vec<Token> = (0..100).collect();
    let mut sequence: Vec<Token> = (0..100_000).map(|i| 99 - i % 100).collect();
    sequence[54_321..][..100].copy_from_slice(&path);
    let found = OptimalPath::new(&path).compare(&sequence);
    assert_eq!((found.distance, found.similarity, found.bigrams, found.trigrams), (99_900, 1.0, 99, 98));
}

/// A student's clicks on day 0, each with its minute.
fn visits<'a>(student: &'a str, clicks: &[(i64, &'a str)]) -> Vec<Event<'a>> {
    clicks.iter().map(|&(minute, item)| click(student, 0, 600 + minute, item)).collect()
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}

fn small(sequences: Rules, length: u32) -> Course {
    let (notes, quiz, news, home) = ("File: Notes", "Quiz: Check", "Forum: News", "Course: Statistics");
    let events = [
        visits("a", &[(0, notes), (4, home), (5, notes), (11, quiz), (20, news), (21, notes)]),
        visits("b", &[(1, notes), (200, quiz), (203, home)]),
        visits("c", &[(0, home)]),
    ];
    course(events.concat(), Settings { sequences, ..weeks(length) })
}

fn spelt(trails: &Trails<'_>, tokens: &[Token]) -> String {
    let labels: Vec<_> =
        tokens.iter().map(|&token| trails.catalogue()[token as usize].label.as_str()).collect();
    labels.join(" ")
}

#[test]
fn clicks_become_labelled_tokens_with_moves_and_returns() {
    let course = small(Rules::default(), 1);
    let trails = Trails::of(&course.view()).unwrap();
    assert_eq!([0, 1, 2].map(|student| spelt(&trails, trails.sequence(student))), ["A T1 B A", "A T1", ""]);
    let notes = &trails.catalogue()[trails.order()[0] as usize];
    assert_eq!((&*notes.id, &*notes.kind, notes.students), ("Statistics_2024-09_A", "File", 2));
    let Moves { transitions, returns, .. } = Moves::of(&trails);
    assert_eq!(
        (spelt(&trails, &[transitions[0].from, transitions[0].to]), transitions[0].times),
        ("A T1".into(), 2)
    );
    assert_eq!((returns.len(), spelt(&trails, &[returns[0].item]), returns[0].times), (1, "A".into(), 1));

    let course = small(Rules { blocklist: strings(&["forum", "Chek"]), ..Rules::default() }, 1);
    let trails = Trails::of(&course.view()).unwrap();
    assert_eq!(spelt(&trails, trails.sequence(0)), "A T1 A");
    assert_eq!(trails.unmatched()[0].nearest.as_deref(), Some("Check"));
}

#[test]
fn durations_are_measured_or_imputed_and_a_student_may_have_no_sequence() {
    let course = small(Rules::default(), 1);
    let trails = Trails::of(&course.view()).unwrap();
    let profiles = Yardstick::learn(&trails, &[0, 1, 2]).measure(&trails, &[0, 1, 2]);
    let notes = |student: usize| profiles[student].times[0];
    // The notes' trusted durations are 4 and 6 minutes. One click is the last, and one lasts 199 minutes.
    assert_eq!([0, 1].map(|i| (notes(i).trusted, notes(i).doubtful)), [(2, 1), (0, 1)]);
    assert_close(
        [notes(0).measured, notes(0).imputed, notes(1).measured, notes(1).imputed],
        &[10.0, 5.0, 0.0, 5.0],
    );
    assert!(profiles[2].times.is_empty());
    assert_eq!(profiles[2].likeness.values(), [0.0, 3.0, 0.0, 0.0, 0.0]);

    let thresholds = [("File".into(), 5.0), ("Notes".into(), 300.0), ("quiz".into(), 2.0)].into();
    let course = small(Rules { thresholds, ..Rules::default() }, 1);
    let trails = Trails::of(&course.view()).unwrap();
    assert_eq!(Yardstick::learn(&trails, &[]).thresholds(&trails), [300.0, 60.0, 2.0]);
}

#[test]
fn the_teachers_path_is_found_or_refused_with_the_nearest_name() {
    let with_path =
        |path: &[&str], length| small(Rules { optimal_path: strings(path), ..Rules::default() }, length);
    let course = with_path(&["check", " file:  NOTES", "Quiz: Check"], 1);
    let trails = Trails::of(&course.view()).unwrap();
    assert_eq!(spelt(&trails, &trails.optimal_path(&[0])), "T1 A T1");

    let refusal = |path: &[&str]| Trails::of(&with_path(path, 1).view()).unwrap_err().to_string();
    assert!(refusal(&["Ntoes"]).contains("did you mean “Notes”"));
    assert!(refusal(&["Course: Statistics"]).contains("no course material"));
    let sequences = Rules { optimal_path: strings(&["Notes"; 1001]), ..Rules::default() };
    assert!(Settings { sequences, ..Settings::default() }.check().unwrap_err().to_string().contains("limit"));

    // In the first of twelve weeks, the exam is yet to come.
    let course = with_path(&["Notes", "Exam"], 12);
    let trails = Trails::of(&course.view()).unwrap();
    assert_eq!((trails.optimal_path(&[]).len(), &*trails.unmatched()[0].name), (2, "Exam"));

    // A log of the whole course shows it to be a slip, whichever week is looked at.
    let sequences = Rules { optimal_path: strings(&["Exam"]), ..Rules::default() };
    let clicks = [click("a", 0, 600, "Notes"), click("a", 8, 600, "Notes")];
    assert!(Trails::of(&crate::course(clicks, Settings { sequences, ..weeks(2) }).at_week(1)).is_err());
}

#[test]
fn an_ambiguous_step_and_a_log_of_dates_are_refused() {
    let rules = Rules { optimal_path: strings(&["One"]), ..Rules::default() };
    let twins = course(visits("a", &[(0, "File: One"), (1, "Quiz: One")]), weeks(1));
    let refusal = Trails::with_rules(&twins.view(), &rules).unwrap_err().to_string();
    assert!(refusal.contains("“File: One” or “Quiz: One”"), "{refusal}");
    let dates = course([click("a", 0, 0, "Notes"), click("a", 1, 0, "Task")], weeks(1));
    assert_eq!(Trails::of(&dates.view()).unwrap_err(), Error::DatesOnly);
}

#[test]
fn the_inferred_path_ignores_an_early_bird_and_a_rare_item() {
    let names = strings(&["a", "b", "c", "d", "e"]);
    let mut events = visits("a", &[(-500, "Last"), (-400, "Rare")]);
    // All in one minute, so that only their order tells them apart.
    events.extend(names.iter().flat_map(|name| visits(name, &[(0, "Start"), (0, "Middle"), (0, "Last")])));
    let course = course(events, weeks(1));
    let trails = Trails::of(&course.view()).unwrap();
    let path = trails.optimal_path(&trails.everyone());
    let path: Vec<_> = path.iter().map(|&token| &*trails.catalogue()[token as usize].name).collect();
    assert_eq!(path, ["Start", "Middle", "Last"]);
}

/// Student `i` spends `minutes[i]` on the notes and as long on the video, and then ends on the video.
fn paced(minutes: &[i64], imputation: Imputation) -> Course {
    let names: Vec<String> = (0..minutes.len()).map(|i| format!("Student {i:04}")).collect();
    let clicks = |(name, &pace)| visits(name, &[(0, "Notes"), (pace, "Video"), (2 * pace, "Video")]);
    let sequences = Rules { imputation: Some(imputation), ..Rules::default() };
    course(names.iter().map(String::as_str).zip(minutes).flat_map(clicks), Settings { sequences, ..weeks(1) })
}

#[test]
fn the_nearest_training_students_lend_their_durations() {
    let minutes = [1, 2, 3, 4, 5, 6, 30, 31, 32, 33, 34, 29];
    let imputed = |imputation, student| {
        let course = paced(&minutes, imputation);
        let trails = Trails::of(&course.view()).unwrap();
        let training: Vec<usize> = (0..11).collect();
        Yardstick::learn(&trails, &training).measure(&trails, &[student])[0].times[1].imputed
    };
    // The first student does not borrow from themselves, and the last is not among the training students.
    assert_close([0, 11].map(|student| imputed(Imputation::Nearest, student)), &[4.0, 32.0]);
    assert_close([imputed(Imputation::Mean, 11)], &[181.0 / 11.0]);
}

#[test]
fn what_is_learnt_does_not_follow_the_order_of_names() {
    let learn = |minutes: &[i64]| {
        let course = paced(minutes, Imputation::Nearest);
        let trails = Trails::of(&course.view()).unwrap();
        Yardstick::learn(&trails, &trails.everyone())
    };
    assert_eq!(learn(&[1, 2, 3, 4, 5, 6, 7]), learn(&[4, 7, 1, 6, 2, 5, 3]));
}

#[test]
fn kinds_and_the_course_are_known_in_other_languages() {
    let items = ["Cours : Chimie", "Test : Un", "小テスト：二", "Aufgabe: Drei", "Fichier\u{a0}: Quatre"];
    let clicks: Vec<_> = (0..).zip(items).collect();
    let course = course(visits("a", &clicks), weeks(1));
    let trails = Trails::of(&course.view()).unwrap();
    let thresholds = Yardstick::learn(&trails, &[0]).thresholds(&trails);
    let describe = |&token: &Token| {
        let Entry { id, kind, .. } = &trails.catalogue()[token as usize];
        format!("{id} {kind} {}", thresholds[token as usize])
    };
    let expected = ["T1 Test 120", "T2 小テスト 120", "A Aufgabe 120", "B Fichier 60"];
    assert_eq!(
        trails.order().iter().map(describe).collect::<Vec<_>>(),
        expected.map(|rest| format!("Chimie_2024-09_{rest}"))
    );
}

#[test]
fn thresholds_are_refined_from_the_training_students_alone() {
    let learn = |others: i64| {
        let course = paced(&[&[4; 10][..], &[9; 10], &[0; 5], &[others; 30]].concat(), Imputation::Nearest);
        let trails = Trails::of(&course.view()).unwrap();
        let yardstick = Yardstick::learn(&trails, &(0..25).collect::<Vec<_>>());
        (yardstick.thresholds(&trails), yardstick)
    };
    // The quartiles are 4 and 9, and 9·(9/4)^1.5 is 30.4.
    assert_eq!(learn(1).0, [30.0, 30.0]);
    assert_eq!(learn(1), learn(50));
}

#[test]
fn bands_suit_any_scale_and_none_is_left_empty() {
    let grades = |low: i32, high: i32| (low..=high).map(f64::from).collect::<Vec<_>>();
    let bands = |grades: &[f64], cuts: &[f64]| {
        let Bands { cuts, source, dropped, .. } = Bands::new(grades, cuts, 3);
        (cuts, source, dropped)
    };
    assert_eq!(bands(&grades(6, 99), &[]), (vec![45.0, 60.0], BandSource::Scale(100.0), vec![]));
    assert_eq!(bands(&grades(70, 99), &[]), (vec![80.0, 90.0], BandSource::Thirds, vec![]));
    assert_eq!(bands(&grades(101, 400), &[]).0, [201.0, 301.0]);
    assert_eq!(bands(&[&[0.0; 20][..], &[1.0; 4]].concat(), &[]).0, [1.0]);
    assert_eq!(bands(&grades(0, 20), &[9.0, 12.0, 50.0]), (vec![9.0, 12.0], BandSource::Given, vec![50.0]));
    assert_eq!(Bands::new(&[7.0; 30], &[], 3).names(), ["any grade"]);
    assert!(Rules { bands: vec![12.0, 9.0], ..Rules::default() }.check().is_err());
}
