//! The drivers study, on made-up courses.

#![expect(clippy::unwrap_used)]

use engagement::core::simulate::Simulation;
use engagement::core::{Course, Event, LogBuilder, Member, Progress, Roster, Settings};
use engagement::drivers::{Drivers, Options, Target};
use engagement::{Cohort, Error};

fn cohorts(simulation: &Simulation) -> Vec<Cohort> {
    simulation.run().unwrap().into_iter().map(Cohort::from).collect()
}

fn run(cohorts: &[Cohort], options: &Options) -> Drivers {
    Drivers::run(cohorts, options, Progress::NONE).unwrap()
}

/// The same course with only some of its events.
fn keeping(course: &Course, keep: impl Fn(&str, u32) -> bool) -> Cohort {
    let (log, mut copy) = (course.log(), LogBuilder::new());
    for (person, events) in log.people() {
        for (time, what, _) in
            events.iter().filter(|&(time, ..)| keep(&person.name, course.calendar().week(time)))
        {
            let what = &log.activities()[what.index()];
            copy.push(
                Event::new(&person.name, time, &log.items()[what.item].name)
                    .component(&what.component)
                    .action(&what.action),
            );
        }
    }
    Course::new(copy.build(), course.roster().cloned(), course.settings().clone()).unwrap().into()
}

fn small() -> Simulation {
    Simulation { students: 40, weeks: 4, chapters: 3, breaks: Vec::new(), ..Simulation::default() }
}

#[test]
fn three_cohorts_show_the_weeks_that_drive_the_grade() {
    let simulation =
        Simulation { students: 80, cohorts: 3, grade_weeks: vec![3, 9, 12], ..Simulation::default() };
    let study =
        run(&cohorts(&simulation), &Options { target: Target::Grade, folds: 2, ..Options::default() });
    let top: Vec<u32> = study.weeks.iter().take(5).map(|week| week.week).collect();
    assert!(simulation.grade_weeks.iter().all(|week| top.contains(week)), "{top:?}");
    assert_eq!(
        study.contrasts.iter().map(|contrast| contrast.group.as_str()).collect::<Vec<_>>(),
        ["hybrid", "in-person"]
    );
    // Videos are shares of the ten on offer.
    assert!(study.table().numeric("video_3").unwrap().contains(&0.1));

    let folder = tempfile::tempdir().unwrap();
    study.write(folder.path()).unwrap();
    let models = std::fs::read_to_string(folder.path().join("models.csv")).unwrap();
    assert!(models.starts_with("model,fold,rmse,r2\nridge,1,") && models.lines().count() == 1 + 9 * 2);
    assert!(
        study
            .page()
            .charts()
            .all(|chart| !chart.to_svg().contains("NaN") && !chart.to_svg().contains("No data"))
    );
}

#[test]
fn later_weeks_reach_no_prediction_of_the_grade() {
    let (whole, options) =
        (cohorts(&small()), Options { target: Target::Grade, week: Some(2), folds: 2, seed: 1 });
    assert_eq!(
        run(&whole, &options).predictions,
        run(&[keeping(whole[0].course(), |_, week| week <= 2)], &options).predictions
    );
}

#[test]
fn a_held_out_student_sways_no_other_prediction_in_their_fold() {
    let course = small().run().unwrap().remove(0);
    // With no settings but its dates, so that the threshold and the chapters are inferred too.
    let settings = Settings { start: course.settings().start, weeks: Some(4), ..Settings::default() };
    let whole = [Course::new(course.log().clone(), course.roster().cloned(), settings).unwrap().into()];
    let options = Options { folds: 2, ..Options::default() };
    let before = run(&whole, &options);
    assert!(before.findings[0].contains("reconstruction, not forecasting"));

    // The keenest student sets the ends of IDF's scale.
    let keenest = before.predictions.iter().max_by(|a, b| a.actual.total_cmp(&b.actual)).unwrap();
    let after = run(&[keeping(whole[0].course(), |name, _| name != keenest.student)], &options);
    for (before, after) in
        before.predictions.iter().zip(&after.predictions).filter(|(row, _)| row.student != keenest.student)
    {
        assert_eq!(before == after, before.fold == keenest.fold, "{}", before.student);
    }
}

#[test]
fn too_few_grades_are_refused() {
    let course = Course::from_log(small().run().unwrap()[0].log().clone()).unwrap();
    let result = Drivers::run(
        &[course.into()],
        &Options { target: Target::Grade, ..Options::default() },
        Progress::NONE,
    );
    assert!(matches!(result, Err(Error::TooLittle(message)) if message.contains("roster")));
    assert!(matches!(Drivers::run(&[], &Options::default(), Progress::NONE), Err(Error::TooLittle(_))));
}

#[test]
#[ignore = "takes several seconds"]
fn a_shuffled_target_cannot_be_predicted() {
    let course = Simulation { students: 709, weeks: 31, chapters: 20, ..Simulation::default() }
        .run()
        .unwrap()
        .remove(0);
    // Students are simulated independently, so any other order of their grades is a shuffle.
    let students: Vec<&Member> =
        course.roster().unwrap().members().iter().filter(|member| member.grade.is_some()).collect();
    let shuffled = students
        .iter()
        .zip(students.iter().cycle().skip(1))
        .map(|(member, next)| Member { grade: next.grade, ..(*member).clone() });
    let course = Course::new(
        course.log().clone(),
        Some(Roster::enrolment_list(shuffled.collect()).unwrap()),
        course.settings().clone(),
    );
    let study = run(&[course.unwrap().into()], &Options { target: Target::Grade, ..Options::default() });
    assert!(
        study.predictions.len() == 709 && study.models.iter().all(|model| model.pooled.r2 < 0.05),
        "{:?}",
        study.models
    );
    assert!(study.findings[1].starts_with("No model predicts"));
}

#[test]
fn a_cohort_given_twice_is_refused() {
    let once = cohorts(&small()).remove(0);
    let found = Drivers::run(&[once.clone(), once], &Options::default(), Progress::NONE);
    assert!(matches!(found, Err(Error::RepeatedCohort(_))));
}
