//! Checks on real courses, which are not part of the repository: `cargo test --test real_data -- --ignored`.

use std::path::{Path, PathBuf};

use engagement::Cohort;
use engagement::core::{Gaps, Progress};
use engagement::drivers::{Drivers, Options, Target};
use engagement::fit::Fit;
use engagement::metrics::{Measure, Scoring};
use engagement::models::Pipeline;
use engagement::risk::Backtest;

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

#[test]
#[ignore = "needs ../shared/data"]
fn the_drivers_of_a_real_course_beat_its_mean() {
    let cohorts = [Cohort::open(data("moodle-course/course.toml")).unwrap()];
    for target in [Target::Idf, Target::Grade] {
        let study =
            Drivers::run(&cohorts, &Options { target, ..Options::default() }, Progress::NONE).unwrap();
        assert_eq!((study.predictions.len(), study.models.len()), (113, 9));
        assert!(
            study.models.iter().all(|model| model.converged && model.pooled.rmse < study.baseline.rmse),
            "{:?}",
            study.models
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn models_of_real_counts_are_as_accurate_as_their_peers() {
    // The test RMSE of glmnet, ranger, and mgcv with logs, flat extrapolation and shrinkage.
    for (name, peer) in [("lasso", 16.15), ("forest", 14.89), ("gam", 15.3)] {
        let (train, pipeline) = (data("tables/score/train.csv"), Pipeline::new(name.parse().unwrap()));
        let mut fitted = Fit { train: &train, target: "y", pipeline, seed: 1, key: None }.run().unwrap();
        fitted.predict(&data("tables/score/test.csv")).unwrap();
        assert!(
            fitted.summary().converged && fitted.summary().test.unwrap().rmse < 1.03 * peer,
            "{name}: {}",
            fitted.summary()
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn early_warnings_beat_days_since_the_last_click() {
    let mut aucs = [0.0; 3];
    for (module, years) in [
        ("AAA", &["2013J"][..]),
        ("BBB", &["2013B", "2013J", "2014B"]),
        ("DDD", &["2013B", "2013J", "2014B"]),
    ] {
        let open = |year: &&str| Cohort::open(data(&format!("oulad/{module}-{year}"))).unwrap();
        let cohorts: Vec<Cohort> = years.iter().chain(&["2014J"]).map(open).collect();
        let backtest = Backtest::run(&cohorts, None, None, 1, Progress::NONE).unwrap();
        for round in backtest.rounds.iter().filter(|round| round.course.ends_with("2014J")) {
            aucs.iter_mut().zip(&round.methods).for_each(|(mean, found)| *mean += found.auc.unwrap() / 12.0);
        }
    }
    // pandas and scikit-learn give the rule 0.646.
    let [model, ranking, rule] = aucs;
    assert!((rule - 0.646).abs() < 5e-4 && model > 0.71 && ranking > 0.70, "{aucs:?}");
}

#[test]
#[cfg(feature = "parquet")]
#[ignore = "needs ../shared/data"]
fn a_published_parquet_file_has_the_clicks_of_its_csv() {
    let clicks = |path: &str| {
        let cohort = Cohort::open(data(path)).unwrap();
        let view = cohort.course().view();
        let students = view.students().iter().filter(|student| !student.events.is_empty());
        let until = |time: engagement::core::Time| time.date() < engagement::core::date(2015, 5, 1);
        let early = |student: &engagement::core::Student| {
            student.events.iter().filter(|event| until(event.0)).map(|event| event.2).sum::<u32>()
        };
        students.map(|student| (student.name.clone(), early(student))).collect::<Vec<_>>()
    };
    assert_eq!(clicks("oulad-raw/studentVle-AAA-2014J.parquet"), clicks("oulad/AAA-2014J"));
}
