//! Checks on real courses, which are not part of the repository: `cargo test --test real_data -- --ignored`.

use std::path::{Path, PathBuf};

use engagement::Cohort;
use engagement::core::{Gaps, Progress};
use engagement::metrics::{Measure, Scoring};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_moodle_course_matches_its_reference() {
    let cohorts = [Cohort::open(data("moodle-course/course.toml")).unwrap()];
    let scoring = Scoring::run(&cohorts, None).unwrap();
    let scored = &scoring.cohorts()[0];
    let mut reference = csv::Reader::from_path(data("moodle-course/expected_students.csv")).unwrap();
    let expected: Vec<(String, [f64; 5])> = reference.deserialize().map(Result::unwrap).collect();
    assert_eq!((expected.len(), scored.metrics().students.len()), (113, 113));
    for (name, expected) in expected {
        let scores = scored.metrics().students.iter().find(|scores| scores.student == name).unwrap();
        let found = [Measure::Clicks, Measure::Sessions, Measure::Idf, Measure::Entropy, Measure::EntropyCov]
            .map(|measure| measure.of(scores));
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8),
            "{name}: {found:?} is not {expected:?}"
        );
    }
    assert_eq!((scored.notes().rows, scored.view().events_outside()), (19_296, 679));
    assert_eq!(Gaps::of(std::slice::from_ref(scored.view())).threshold(), 50.0);

    let page = scoring.report(Progress::NONE).unwrap().page().to_html();
    assert!(page.contains("the rank correlation is 0.73") && page.contains("Clicks alone give 0.60"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn daily_counts_are_all_accounted_for() {
    let cohorts = ["AAA-2013J", "AAA-2014J"].map(|name| Cohort::open(data("oulad").join(name)).unwrap());
    let report = Scoring::run(&cohorts, None).unwrap().report(Progress::NONE).unwrap();
    for (cohort, found) in cohorts.iter().zip(report.cohorts) {
        assert_eq!(found.students.len(), cohort.course().roster().unwrap().members().len());
        assert_eq!(
            found.notes.rows,
            found.notes.rows_scored + found.notes.omissions.iter().map(|left| left.rows).sum::<u64>()
        );
        assert!(found.students.iter().all(|student| student.scores.entropy.is_none()
            && student.scores.sessions as usize == student.scores.active_days));
    }
}
