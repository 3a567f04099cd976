//! The risk list and its backtests, on made-up courses.

#![expect(clippy::unwrap_used)]

use engagement::core::simulate::Simulation;
use engagement::core::{Course, Event, LogBuilder, Member, Progress, Roster, Settings, Time, date};
use engagement::risk::{Backtest, Label, PaperOptions, PaperStudy, RiskList, Trained};
use engagement::{Cohort, Error};

fn simulated(students: usize, cohorts: usize) -> Vec<Cohort> {
    let simulation = Simulation { students, cohorts, dropout: 0.3, ..Simulation::default() };
    simulation.run().unwrap().into_iter().map(Cohort::from).collect()
}

/// A course in which each student clicks once in each week that is marked `x`. Week 4 is a break.
fn drawn(patterns: &[(&str, usize)]) -> Cohort {
    let (start, mut log, mut members) = (date(2024, 9, 30), LogBuilder::new(), Vec::new());
    for (kind, &(pattern, copies)) in patterns.iter().enumerate() {
        for student in (0..copies).map(|copy| format!("s{kind}-{copy}")) {
            for (week, _) in (1..).zip(pattern.bytes()).filter(|&(_, mark)| mark == b'x') {
                let sunday_night = Time::try_from(start).unwrap().seconds() + 604_800 * week - 3600;
                log.push(Event::new(&student, Time::from_seconds(sunday_night).unwrap(), "Notes"));
            }
            members.push(Member { student, ..Member::default() });
        }
    }
    let settings =
        Settings { start: Some(start), weeks: Some(10), breaks: Some(vec![4]), ..Settings::default() };
    Course::new(log.build(), Some(Roster::enrolment_list(members).unwrap()), settings).unwrap().into()
}

#[test]
fn only_a_long_silence_that_begins_later_counts() {
    // Steady; six teaching weeks silent; six weeks of which one is the break; silent already.
    let cohorts = [drawn(&[("xxxxxxxxxx", 20), ("xx.......x", 11), ("xx......xx", 13), ("x.........", 17)])];
    let backtest = |week| Backtest::run(&cohorts, Some(&[week]), None, 1, Progress::NONE);
    assert!(Trained::train(&cohorts, 2, None).unwrap().to_string().starts_with("trained on 44 students"));
    assert!(matches!(backtest(5), Err(Error::TooLittle(message)) if message.contains("earlier week")));
    assert!(
        matches!(Trained::train(&cohorts, 2, Some(Label::Outcome)), Err(Error::TooLittle(message)) if message.contains("no outcomes"))
    );

    let more = [drawn(&[("xxxxxxxxxx", 20), ("xx.......x", 15), ("xx......xx", 13), ("x.........", 17)])];
    let found = Backtest::run(&more, Some(&[2]), None, 1, Progress::NONE).unwrap();
    assert_eq!((found.label, found.rounds[0].students, found.rounds[0].at_risk), (Label::Silence, 48, 15));
}

#[test]
fn the_list_has_everyone_and_owns_up_to_ties() {
    let cohort = drawn(&[("xxx", 7), ("x..", 4), ("...", 1)]);
    let list = RiskList::new(&cohort, None, None, Some(3)).unwrap();
    assert_eq!(
        list.students.iter().map(|student| student.rank).collect::<Vec<_>>(),
        [1, 2, 2, 2, 2, 6, 6, 6, 6, 6, 6, 6]
    );
    assert_eq!((list.week, list.short_list().len(), list.students[0].student.as_str()), (3, 5, "s2-0"));
    assert!(
        list.findings[1].starts_with("4 students tie for the last 2 places")
            && list.findings[2].contains("not a probability")
    );
    assert!(matches!(RiskList::new(&cohort, Some(4), None, None), Err(Error::Week { .. })));
}

#[test]
fn a_saved_model_names_nobody_and_knows_its_week() {
    let (cohorts, folder) = (simulated(120, 2), tempfile::tempdir().unwrap());
    let (trained, path) = (Trained::train(&cohorts[..1], 4, None).unwrap(), folder.path().join("model.json"));
    trained.save(&path).unwrap();
    assert!(!std::fs::read_to_string(&path).unwrap().contains("Student"));
    let list = |model: &Trained, week| RiskList::new(&cohorts[1], Some(week), Some(model), None).unwrap();
    assert_eq!(list(&Trained::load(&path).unwrap(), 4).students, list(&trained, 4).students);
    assert!(
        list(&trained, 4).warnings.is_empty() && list(&trained, 9).warnings[0].contains("week 4, not week 9")
    );
    let enrolled =
        cohorts[1].course().at_week(9).students().iter().filter(|student| student.is_enrolled).count();
    assert!(enrolled < 120 && list(&trained, 9).students.len() == enrolled);
}

#[test]
fn a_backtest_learns_from_earlier_cohorts_only() {
    let mut cohorts = simulated(150, 3);
    cohorts.reverse();
    let run = |cohorts: &[Cohort]| Backtest::run(cohorts, Some(&[6]), None, 1, Progress::NONE).unwrap();
    let (all, without_latest) = (run(&cohorts), run(&cohorts[1..]));
    assert_eq!((all.rounds.len(), &all.rounds[..1]), (2, &without_latest.rounds[..]));
    assert!(all.rounds.iter().all(|round| round.methods[0].auc.unwrap() > 0.6));
    // The four study styles share out the flags of both cohorts' top tenths.
    let flagged: f64 = all.audits.iter().map(|audit| audit.flag_rate[0] * audit.students as f64).sum();
    assert!(
        (flagged - all.rounds.iter().map(|round| round.students.div_ceil(10)).sum::<usize>() as f64).abs()
            < 1e-9
    );
}

#[test]
fn the_papers_system_compares_eight_methods_at_equal_cost() {
    let options =
        PaperOptions { weeks: Some(vec![1, 2]), population: 4, generations: 2, ..PaperOptions::default() };
    let (study, folder) =
        (PaperStudy::run(&simulated(70, 1), &options, Progress::NONE).unwrap(), tempfile::tempdir().unwrap());
    study.write(folder.path()).unwrap();
    let rows: Vec<_> = csv::Reader::from_path(folder.path().join("backtest.csv"))
        .unwrap()
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!((rows.len(), &rows[0][2], &rows[2][2], &rows[0][5]), (16, "genetic", "random", &rows[2][5]));
    assert!(study.page().charts().all(|chart| !chart.to_svg().contains("No data")));
}

#[test]
fn a_backtest_takes_each_week_once_and_each_cohort_once() {
    let cohorts = simulated(100, 1);
    let run = |cohorts: &[Cohort], weeks| Backtest::run(cohorts, Some(weeks), None, 1, Progress::NONE);
    let rounds = run(&cohorts, &[4, 2, 4]).unwrap().rounds;
    assert_eq!(rounds.iter().map(|round| round.week).collect::<Vec<_>>(), [2, 4]);
    assert!(matches!(run(&cohorts, &[]), Err(Error::TooLittle(_))));

    let twice = [cohorts[0].clone(), cohorts[0].clone()];
    assert!(matches!(run(&twice, &[4]), Err(Error::RepeatedCohort(_))));
    assert!(matches!(Trained::train(&twice, 4, None), Err(Error::RepeatedCohort(_))));
}

/// Three made-up cohorts of 40, with so many of each at risk.
fn with_outcomes(at_risk: [usize; 3]) -> Vec<Cohort> {
    let relabel = |(cohort, at_risk): (Cohort, usize)| {
        let (course, view) = (cohort.course(), cohort.course().view());
        let members = view.students().iter().enumerate().map(|(i, student)| Member {
            student: student.name.clone(),
            at_risk: Some(i < at_risk),
            ..Member::default()
        });
        let roster = Roster::enrolment_list(members.collect()).unwrap();
        Course::new(course.log().clone(), Some(roster), course.settings().clone()).unwrap().into()
    };
    let courses =
        Simulation { students: 40, cohorts: 3, dropout: 0.0, ..Simulation::default() }.run().unwrap();
    courses.into_iter().map(Cohort::from).zip(at_risk).map(relabel).collect()
}

#[test]
fn a_cohort_that_cannot_be_tested_is_named_and_the_others_are() {
    let run = |at_risk| Backtest::run(&with_outcomes(at_risk), Some(&[4]), None, 1, Progress::NONE);
    let found = run([8, 8, 8]).unwrap();
    assert_eq!((&found.skipped[0].course, &found.rounds[0].course), (&found.cohorts[1], &found.cohorts[2]));
    assert!(found.findings.last().unwrap().starts_with("Not tested: "));
    assert!(run([15, 0, 0]).unwrap_err().to_string().starts_with("none of the students"));
}

#[test]
fn the_papers_system_refuses_too_little_before_it_searches() {
    let options = PaperOptions { weeks: Some(vec![2]), ..PaperOptions::default() };
    let refusal =
        |cohorts: &[Cohort]| PaperStudy::run(cohorts, &options, Progress::NONE).unwrap_err().to_string();
    assert!(refusal(&with_outcomes([15, 15, 0])).starts_with("none of the students"));
    let (one, two) = (drawn(&[("xxxxxxxxxx", 1)]), drawn(&[("xxxxxxxxxx", 2)]));
    assert!(refusal(std::slice::from_ref(&one)).starts_with("no student to learn from is at risk"));
    assert!(refusal(&[one, two]).contains("start on the same day"));
}

#[test]
fn a_model_with_impossible_weights_is_refused_with_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("week4.json");
    Trained::train(&simulated(100, 1), 4, None).unwrap().save(&path).unwrap();
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("promptness", "luck")).unwrap();
    let message = Trained::load(&path).unwrap_err().to_string();
    assert!(message.contains("week4.json") && message.contains("damaged"), "{message}");
}
