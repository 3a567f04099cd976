//! The metrics study from end to end, on made-up courses.

#![expect(clippy::unwrap_used)]

use std::fs;

use engagement::core::simulate::Simulation;
use engagement::core::{Course, Event, LogBuilder, Metrics, Progress, Resources, Settings, date};
use engagement::metrics::{Scoring, Status};
use engagement::overview::{Options, Overview};
use engagement::sequences::Paths;
use engagement::stats::spearman;
use engagement::{Cohort, Error, write_simulation};

#[test]
fn a_course_scores_the_same_from_memory_and_from_its_files() {
    let (simulation, folder) =
        (Simulation { students: 60, ..Simulation::default() }, tempfile::tempdir().unwrap());
    write_simulation(&simulation, folder.path(), Progress::NONE).unwrap();
    let expected = Metrics::of(&simulation.run().unwrap()[0].view()).unwrap().students;
    assert_eq!(
        Metrics::of(&Cohort::open(folder.path()).unwrap().course().view()).unwrap().students,
        expected
    );

    // The log alone is enough to find what the course file says.
    let bare = Cohort::open(folder.path().join("log.csv")).unwrap();
    let view = bare.course().view();
    assert_eq!(
        (view.calendar().start(), view.calendar().weeks(), view.breaks()),
        (date(2022, 9, 26), 14, vec![7])
    );
    assert_eq!((view.left_out().len(), Metrics::of(&view).unwrap().chapters.numbers().len()), (2, 10));
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let everything = |seed: u64, threads: usize| {
        let (folder, pool) = (
            tempfile::tempdir().unwrap(),
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
        );
        pool.install(|| {
            let mut paths = write_simulation(
                &Simulation { students: 70, cohorts: 2, seed, ..Simulation::default() },
                folder.path(),
                Progress::NONE,
            )
            .unwrap();
            // Bare logs, so that every default is inferred.
            let cohorts: Vec<Cohort> = paths
                .iter()
                .filter(|path| path.ends_with("log.csv"))
                .map(|path| Cohort::open(path).unwrap())
                .collect();
            let scoring = Scoring::run(&cohorts, None).unwrap();
            paths.extend(scoring.write_all_tables(folder.path(), Progress::NONE).unwrap());
            paths.extend(
                Overview::run(&cohorts, &Options::default(), Progress::NONE).unwrap().write(&folder).unwrap(),
            );
            paths.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>()
        })
    };
    let [first, second] = [1, 2].map(|seed| everything(seed, 1));
    assert!(first != second && first == everything(1, 3) && second == everything(2, 8));
}

#[test]
fn the_chosen_weeks_drive_the_simulated_grade() {
    let course = Simulation { students: 600, grade_weeks: vec![3, 10], ..Simulation::default() }
        .run()
        .unwrap()
        .remove(0);
    let view = course.view();
    let weekly = Resources::of(&view).unwrap().weekly(&view);
    let grades: Vec<f64> = view.students().iter().map(|student| student.grade.unwrap()).collect();
    let link = |week: i32| {
        let clicks = weekly.iter().map(|counts| {
            counts.periods().find(|found| found.number == week).map_or(0.0, |found| found.clicks as f64)
        });
        spearman(&clicks.collect::<Vec<_>>(), &grades).unwrap().rho
    };
    let mut weeks: Vec<i32> = (1..=14).collect();
    weeks.sort_by(|&a, &b| link(b).total_cmp(&link(a)));
    assert!(matches!(weeks[..2], [3, 10] | [10, 3]), "{weeks:?}");
}

fn cohort(clicks: &[(&str, &str, &str)], settings: Settings) -> Cohort {
    let mut log = LogBuilder::new();
    clicks.iter().for_each(|(student, time, item)| {
        log.push(Event::new(student, time.parse().unwrap(), item).component(item));
    });
    Course::new(log.build(), None, settings).unwrap().into()
}

#[test]
fn silence_does_not_count_breaks() {
    let clicks =
        [("a", "2024-10-06 10:00", "x"), ("b", "2024-10-07 10:00", "x"), ("c", "2024-10-27 10:00", "x")];
    let cohorts = [cohort(
        &clicks,
        Settings {
            start: Some(date(2024, 9, 30)),
            weeks: Some(9),
            breaks: Some(vec![3]),
            ..Settings::default()
        },
    )];
    let report = Scoring::run(&cohorts, None).unwrap().report(Progress::NONE).unwrap();
    let mut found: Vec<_> =
        report.cohorts[0].students.iter().map(|student| (student.silent_days, student.status)).collect();
    found.sort_by_key(|&(days, _)| days);
    assert_eq!(found, [(Some(0), Status::Active), (Some(13), Status::Active), (Some(14), Status::Silent)]);
    assert!(matches!(Scoring::run(&cohorts, Some(5)), Err(Error::Week { last: 4, .. })));
}

#[test]
fn a_class_that_stops_gets_no_all_clear() {
    let days: Vec<String> = (0..10)
        .map(|week| {
            format!("{} 10:00", date(2024, 9, 30) + std::time::Duration::from_hours(168 * week + 144))
        })
        .collect();
    let weeks_of = |name, weeks: usize| days[..weeks].iter().map(move |day| (name, day.as_str(), "x"));
    let clicks: Vec<_> =
        [("a", 10), ("b", 7), ("c", 7)].into_iter().flat_map(|(name, weeks)| weeks_of(name, weeks)).collect();
    let report = |weeks| {
        let cohorts = [cohort(&clicks, Settings { weeks, ..Settings::default() })];
        Scoring::run(&cohorts, None).unwrap().report(Progress::NONE).unwrap().cohorts.remove(0)
    };
    assert!(report(Some(10)).findings[1].ends_with("2 more students have gone silent: b and c."));
    assert!(report(None).notes.warnings[0].contains("taken to end on 17 Nov 2024"));
}

#[test]
fn users_text_stays_text() {
    let hostile = "=<script>alert(1)</script>";
    let clicks = [(hostile, "2024-10-01 10:00", hostile), ("b", "2024-10-02 10:00", "clicks")];
    let cohorts = [cohort(&clicks, Settings { name: Some(hostile.into()), ..Settings::default() })];
    let (scoring, folder) = (Scoring::run(&cohorts, None).unwrap(), tempfile::tempdir().unwrap());
    let page = scoring.report(Progress::NONE).unwrap().page();
    assert!(page.to_html().contains("&lt;script&gt;alert"));
    assert!(
        page.charts()
            .map(|chart| chart.to_svg())
            .chain([page.to_html()])
            .all(|text| !text.contains("<script>alert"))
    );
    for path in scoring.write_all_tables(folder.path(), Progress::NONE).unwrap() {
        let rows = csv::ReaderBuilder::new().has_headers(false).from_path(&path).unwrap().into_records();
        assert!(
            rows.map(Result::unwrap).all(|row| row.iter().all(|cell| !cell.starts_with('='))),
            "{path:?}"
        );
    }
    let weekly = fs::read_to_string(folder.path().join("weekly.csv")).unwrap();
    assert_eq!(
        weekly,
        format!("student,week,clicks,'{hostile},clicks (resource)\n'{hostile},1,1,1,0\nb,1,1,0,1\n")
    );
}

#[test]
fn everyone_who_ties_for_help_is_listed() {
    let names: Vec<String> = (0..40).map(|student| format!("s{student}")).collect();
    let idle = names.iter().map(|name| (name.as_str(), "2024-09-30 10:00", "x"));
    let keen = names[25..].iter().map(|name| (name.as_str(), "2024-10-08 10:00", "y"));
    let cohorts = [cohort(&idle.chain(keen).collect::<Vec<_>>(), Settings::default())];
    let page = Scoring::run(&cohorts, None).unwrap().report(Progress::NONE).unwrap().page().to_html();
    assert!(page.contains("5 more students on the list"));
}

#[test]
fn an_overview_at_a_week_ends_there_and_says_once_what_each_model_lacks() {
    let cohorts =
        [Cohort::from(Simulation { students: 15, ..Simulation::default() }.run().unwrap().remove(0))];
    let options = Options { week: Some(4), full: true, ..Options::default() };
    let overview = Overview::run(&cohorts, &options, Progress::NONE).unwrap();
    let (found, view) = (&overview.descriptions[0], cohorts[0].course().at_week(4));
    assert_eq!(found.communities.as_ref().unwrap().days.len(), 28);
    assert_eq!(found.forum.as_ref().unwrap().weekly_posts.len(), 4);
    assert_eq!(found.sequences.as_ref().unwrap().findings, Paths::of(&view).unwrap().findings);

    let missing: Vec<_> = overview.missing.iter().map(|missing| missing.study).collect();
    assert_eq!(
        missing,
        ["Which weeks matter", "How early risk shows", "Grades from sequences", "Grades from the forum"]
    );
    let page = overview.page().to_html();
    assert!(missing.iter().all(|study| page.matches(study).count() == 1));
}

#[test]
fn simulating_replaces_only_a_simulation() {
    let (simulation, folder) =
        (Simulation { students: 3, ..Simulation::default() }, tempfile::tempdir().unwrap());
    let write = || write_simulation(&simulation, folder.path(), Progress::NONE);
    assert_eq!(write(), Ok(write().unwrap()));
    fs::write(folder.path().join("log.csv"), "mine").unwrap();
    assert_eq!(write(), Err(Error::NotSimulated(folder.path().join("log.csv"))));
}
