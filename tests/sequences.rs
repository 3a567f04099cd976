//! The study of sequences, on made-up courses.
#![allow(clippy::unwrap_used)]

use std::fs;

use engagement::core::sequences::{Imputation, Rules};
use engagement::core::{Course, Event, LogBuilder, Member, Progress, Roster, Settings, Time};
use engagement::sequences::{Options, Paths, Prediction, Sequences, Trained};
use engagement::{Cohort, Error};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const ITEMS: [&str; 6] =
    ["File: Notes", "URL: Video", "Quiz: Check", "File: Lab", "Page: Hints", "Quiz: Exam"];
const DAY: i64 = 1440;

/// A student's grade, and their clicks, each with its minute of the course.
#[derive(Clone)]
struct Student {
    grade: Option<f64>,
    clicks: Vec<(i64, &'static str)>,
}

/// In each of four weeks, everyone opens every item once. Every other student keeps to the order, and gets 80 to the
/// others' 30. Their times tell nothing.
fn class(students: usize, seed: u64) -> Vec<Student> {
    let random = &mut Pcg64::seed_from_u64(seed);
    let student = |index: usize| {
        let (is_orderly, mut clicks) = (index.is_multiple_of(2), Vec::new());
        for week in 0..4 {
            let (mut items, mut minute) = (ITEMS, (7 * week + 6) * DAY);
            if !is_orderly {
                items.shuffle(random);
            }
            for (step, item) in (0..).zip(items) {
                minute += random.random_range(5..15);
                clicks.push((minute + step, item));
            }
        }
        Student { grade: Some(if is_orderly { 80.0 } else { 30.0 }), clicks }
    };
    (0..students).map(student).collect()
}

fn cohort(students: &[Student]) -> [Cohort; 1] {
    let start: Time = "2024-09-30 00:00".parse().unwrap();
    let (mut log, mut members) = (LogBuilder::new(), Vec::new());
    for (index, Student { grade, clicks }) in students.iter().enumerate() {
        let student = format!("Pupil {index:03}");
        for &(minute, item) in clicks {
            log.push(Event::new(&student, Time::from_seconds(start.seconds() + 60 * minute).unwrap(), item));
        }
        members.push(Member { student, grade: *grade, ..Member::default() });
    }
    let settings = Settings { start: Some(start.date()), weeks: Some(4), ..Settings::default() };
    [Course::new(log.build(), Some(Roster::gradebook(members).unwrap()), settings).unwrap().into()]
}

fn run(students: &[Student], options: &Options) -> Sequences {
    Sequences::run(&cohort(students), options, Progress::NONE).unwrap()
}

fn at_week(week: u32) -> Options {
    Options { week: Some(week), ..Options::default() }
}

fn with_rules(rules: Rules) -> Options {
    Options { rules, ..Options::default() }
}

#[test]
fn order_alone_tells_the_bands_apart_and_the_files_say_so() {
    let mut students = class(30, 1);
    students.push(Student { grade: None, clicks: Vec::new() });
    let study = run(&students, &Options::default());
    let comparison = study.comparison.as_ref().unwrap();
    assert!(comparison.model.balanced_accuracy > 0.85, "{comparison:?}");
    assert_eq!((comparison.baseline.accuracy, comparison.baseline.balanced_accuracy), (0.5, 0.5));
    let guessed = comparison.baseline.bands[0];
    assert_eq!((guessed.precision, guessed.recall, guessed.f1), (Some(0.5), Some(1.0), Some(2.0 / 3.0)));
    let findings = study.findings.join("\n");
    for said in ["band better than chance", "leaves out 1 student", "no course material: Pupil 030"] {
        assert!(findings.contains(said), "{findings}");
    }

    let folder = tempfile::tempdir().unwrap();
    study.write(folder.path()).unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    // Four rounds of a path of six steps, and then no step at all.
    assert!(read("sequences.csv").contains("\nPupil 000,24,18,1,5,4,24,"));
    assert!(read("sequences.csv").contains("\nPupil 030,0,6,0,0,0,0,"));
    assert!(read("strings.csv").contains("\nPupil 000,Course,A B T1 C D T2 A B"));
    assert_eq!(["predictions.csv", "models.csv"].map(|name| read(name).lines().count()), [31, 11]);
    assert_eq!((study.page().charts().count(), read("index.html").contains("NaN")), (5, false));
}

#[test]
fn grades_that_are_noise_stay_at_chance() {
    let (mut students, random) = (class(120, 2), &mut Pcg64::seed_from_u64(3));
    // The paper's imbalance, which is what makes oversampling leak.
    let mut grades = [[5.0; 24], [10.0; 24], [15.0; 24], [15.0; 24], [15.0; 24]].concat();
    grades.shuffle(random);
    students.iter_mut().zip(grades).for_each(|(student, grade)| student.grade = Some(grade));
    let study = run(&students, &at_week(1));
    let comparison = study.comparison.unwrap();
    assert!(
        comparison.methods().all(|found| (found.balanced_accuracy - 1.0 / 3.0).abs() < 0.12),
        "{comparison:?}"
    );
    assert!(!study.findings[0].contains("band better than chance"), "{}", study.findings[0]);
    assert_eq!(comparison.baseline.accuracy, 0.6);
}

#[test]
fn neither_later_weeks_nor_threads_nor_a_held_out_student_sway_a_prediction() {
    let mut students = class(24, 4);
    students.iter_mut().step_by(3).for_each(|student| student.grade = Some(30.0));
    let before = run(&students, &at_week(2)).predictions;

    students.iter_mut().for_each(|student| student.clicks.truncate(12));
    students[0].clicks.push((20 * DAY, "File: Late"));
    let three_threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(three_threads.install(|| run(&students, &at_week(2)).predictions), before);

    students[0].clicks = (0..300).map(|click| (17 * click, ITEMS[5 - click as usize % 6])).collect();
    let after = run(&students, &at_week(2)).predictions;
    let others = |all: &[Prediction], in_fold: bool| {
        all[1..].iter().filter(|found| (found.fold == all[0].fold) == in_fold).cloned().collect::<Vec<_>>()
    };
    assert_eq!(others(&after, true), others(&before, true));
    assert_ne!(others(&after, false), others(&before, false));
}

#[test]
fn a_saved_model_names_nobody_and_scores_only_what_it_can() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    let by_mean = Rules { imputation: Some(Imputation::Mean), ..Rules::default() };
    let study = run(&class(30, 5), &Options { rules: by_mean, ..at_week(3) });
    study.trained().unwrap().save(&path).unwrap();
    let (model, saved) = (Trained::load(&path).unwrap(), fs::read_to_string(&path).unwrap());
    assert!(!saved.contains("Pupil"));

    let mut next = class(20, 6);
    let score =
        |students: &[Student], options: &Options| Sequences::score(&cohort(students), &model, options);
    let scored = score(&next, &Options::default()).unwrap();
    let unsaved = Sequences::score(&cohort(&next), study.trained().unwrap(), &Options::default()).unwrap();
    assert_eq!((scored.options.week, &scored.predictions), (Some(3), &unsaved.predictions));
    assert_eq!(scored.paths[0].imputation, Imputation::Mean);
    assert!(scored.warnings.is_empty() && scored.comparison.unwrap().model.accuracy > 0.85);

    next.iter_mut().for_each(|student| student.grade = None);
    let scores =
        |study: Sequences| study.predictions.into_iter().map(|found| found.scores).collect::<Vec<_>>();
    assert_eq!(scores(score(&next, &Options::default()).unwrap()), scores(unsaved));

    let refusal = |students: &[Student]| score(students, &Options::default()).unwrap_err().to_string();
    let mut renamed = next.clone();
    renamed
        .iter_mut()
        .flat_map(|student| &mut student.clicks)
        .for_each(|click| click.1 = ["File: Odd", "File: Even"][click.0 as usize % 2]);
    assert!(refusal(&renamed).contains("none of the model's items"));
    next.iter_mut().for_each(|student| student.clicks.truncate(6));
    assert!(refusal(&next).contains("train a model with `--week 1`"));

    fs::write(&path, &saved[..saved.len() / 2]).unwrap();
    assert!(Trained::load(&path).unwrap_err().to_string().contains("model.json"));
}

#[test]
fn an_empty_band_joins_its_neighbour_and_too_few_grades_leave_a_description() {
    let mut students = class(20, 7);
    let study = run(&students, &with_rules(Rules { bands: vec![50.0, 90.0], ..Rules::default() }));
    assert_eq!(study.bands.as_ref().unwrap().names(), ["under 50", "50 or more"]);
    assert!(study.model_findings().concat().contains("No band begins at 90"));

    let need = |students: &[Student]| {
        let study = run(students, &Options::default());
        assert_eq!((study.paths[0].students.len(), study.model_sections().len()), (students.len(), 1));
        study.trained().unwrap_err().to_string()
    };
    assert!(need(&students[..1]).contains("but 1 student has a grade"));
    students.iter_mut().for_each(|student| student.grade = Some(70.0));
    assert!(need(&students).contains("two bands"));
}

#[test]
fn cohorts_are_pooled_only_on_one_scale() {
    let ([first], mut second) = (cohort(&class(12, 8)), class(12, 9));
    let pooled = |second: &[Student]| {
        let [second] = cohort(second);
        Sequences::run(&[first.clone(), second], &at_week(1), Progress::NONE).unwrap()
    };
    let study = pooled(&second);
    assert_eq!(study.predictions.iter().filter(|found| found.cohort == 1).count(), 12);
    second.iter_mut().for_each(|student| student.grade = student.grade.map(|grade| grade / 5.0));
    assert!(pooled(&second).without_model.unwrap().contains("one scale"));
}

#[test]
fn what_has_no_sequences_is_refused_with_the_reason() {
    let mut students = class(4, 10);
    let refusal = |students: &[Student], options: &Options| {
        Sequences::run(&cohort(students), options, Progress::NONE).unwrap_err().to_string()
    };
    let names = |names: &[&str]| names.iter().map(ToString::to_string).collect();
    let typo = with_rules(Rules { optimal_path: names(&["Notes", "Vidoe"]), ..Rules::default() });
    assert!(refusal(&students, &typo).contains("did you mean “Video”"));
    let all = with_rules(Rules { blocklist: names(&["File", "URL", "Quiz", "Page"]), ..Rules::default() });
    assert!(refusal(&students, &all).contains("blocklist"));
    let all_but_one = with_rules(Rules { blocklist: names(&["File", "Quiz", "Page"]), ..Rules::default() });
    assert!(refusal(&students, &all_but_one).contains("have opened 1;"));
    assert!(refusal(&students, &at_week(5)).contains("no week 5"));
    assert!(Sequences::run(&[], &Options::default(), Progress::NONE).is_err());

    students.iter_mut().flat_map(|student| &mut student.clicks).for_each(|click| click.0 -= click.0 % DAY);
    let found = Paths::of(&cohort(&students)[0].course().view());
    assert!(matches!(found, Err(Error::TooLittle(reason)) if reason.contains("dates only")));
}

#[test]
fn clicks_that_are_days_apart_give_no_time_on_task() {
    let clicks = vec![(600, ITEMS[0]), (DAY + 600, ITEMS[1])];
    let paths = Paths::of(&cohort(&[Student { grade: None, clicks }])[0].course().view()).unwrap();
    assert!(paths.findings.concat().contains("No time on task can be measured"), "{:?}", paths.findings);
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_course_has_the_features_that_python_finds_and_bands_above_chance() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/moodle-course/course.toml");
    let study = Sequences::run(&[Cohort::open(path).unwrap()], &Options::default(), Progress::NONE).unwrap();
    let Paths { students, time, .. } = &study.paths[0];
    let total = |feature: usize| students.iter().map(|found| found.likeness.values()[feature]).sum::<f64>();
    let times = [time.events as f64, time.doubtful as f64, time.measured_minutes, time.imputed_minutes];
    let found: Vec<f64> = (0..5).map(total).chain(times).collect();
    // From the log itself, by numpy and Python's rapidfuzz.
    let expected = [6431.0, 4898.0, 52.205, 847.0, 290.0, 11_192.0, 3191.0, 47_949.0, 20_336.182];
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3), "{found:?}");
    assert!(study.comparison.unwrap().model.interval.unwrap().0 > 0.4);
}
