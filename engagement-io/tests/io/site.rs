//! Logs and folders of many courses.

use std::fmt::Write;
use std::path::Path;

use engagement_core::Progress;
use engagement_io::{CourseSource, Error, Folder, Loaded, Site};
use proptest::prelude::*;

use super::{assert_refused, folder};

fn split(path: &Path) -> Result<Site, Error> {
    match CourseSource::open(path)?.load_or_split(path.parent().unwrap(), Progress::NONE)? {
        Loaded::Many(site) => Ok(site),
        Loaded::One(_) => panic!("it should have several courses"),
    }
}

fn names(site: &Site) -> Vec<&str> {
    site.courses.iter().map(|course| course.name.as_str()).collect()
}

#[track_caller]
fn assert_each_as_if_alone(path: &Path) {
    for course in split(path).unwrap().courses {
        let mut alone = CourseSource::open(path).unwrap();
        alone.course = Some(course.name);
        let [(found, summary), (expected, alone)] =
            [course.source.unwrap(), alone].map(|source| source.load(Progress::NONE).unwrap());
        assert!(found.log() == expected.log());
        assert_eq!(
            (summary.log.events, summary.log.skipped, summary.log.unreadable),
            (alone.log.events, alone.log.skipped, alone.log.unreadable)
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_course_is_the_same_whether_split_off_or_read_alone(
        rows in prop::collection::vec((1..5_u32, 1..30_u32, 0..5_000_u32, 0..6_usize), 20..6_000),
    ) {
        let mut log = "eventname,component,contextlevel,contextinstanceid,userid,courseid,relateduserid,timecreated,other\n".to_owned();
        for (course, user, time, kind) in rows {
            let (event, level) = [("mod_quiz\\event\\course_module_viewed", 70), ("core\\event\\user_enrolment_created", 50)][kind / 5];
            writeln!(log, "\\{event},,{level},{},{user},{course},{},{},{:100}", 10 * course as usize + kind, time % 40, 1_700_000_000 + time / 50 * 9_000, "").unwrap();
        }
        assert_each_as_if_alone(&folder(&[("log.csv", log.as_bytes())]).path().join("log.csv"));
    }
}

#[test]
fn a_log_too_large_to_hold_goes_through_the_disk() {
    let mut log = "course,student,time,count\n".to_owned();
    (0..2_600_000_u64).for_each(|row| {
        writeln!(log, "{},{},{},{}", row % 3, row % 101, 1_700_000_000 + row / 2, 1 + row % 7).unwrap();
    });
    let files = folder(&[("log.csv", log.as_bytes())]);
    let on_one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    on_one_thread.install(|| assert_each_as_if_alone(&files.path().join("log.csv")));
    assert_eq!(std::fs::read_dir(&files).unwrap().count(), 1);
}

#[test]
fn overlapping_exports_and_their_roster_are_shared_out() {
    let files = folder(&[
        ("site.toml", b"log = ['1.csv', '2.csv']\n[roster]\nfile = 'roster.csv'"),
        ("1.csv", b"course,student,time\nA,s1,2/9/24 09:00\nA,s1,13/9/24 09:00\n"),
        ("2.csv", b"course,student,time\na,s1,13/9/24 09:00\nB,s2,14/9/24 09:00\n,s2,14/9/24 10:00\nB,s2,31/9/24 09:00\nB\n"),
        ("roster.csv", b"course,student,grade\nA,s1,70\nB,s2,40\nB,s3,10\n"),
    ]);
    let site = split(&files.path().join("site.toml")).unwrap();
    assert_eq!((names(&site), site.rows_outside, site.unreadable[0].line), (vec!["A", "B"], 1, 6));
    let [(a, _), (b, files)] =
        [0, 1].map(|at| site.courses[at].source.as_ref().unwrap().load(Progress::NONE).unwrap());
    assert_eq!((a.log().len(), a.view().students().len(), b.view().students().len()), (2, 1, 2));
    assert_eq!(files.log.unreadable[0].line, 5);
}

#[test]
fn a_bad_course_fails_alone() {
    let files = folder(&[("log.csv", b"course,student,time\nA,s1,2024-09-30\nB,s1,soon\ncourse,student,time\nC,s1,2024-09-30\nB,s1,later\n")]);
    let site = split(&files.path().join("log.csv")).unwrap();
    assert_eq!((names(&site), site.unreadable_rows), (vec!["A", "B", "C"], 1));
    let loaded: Vec<_> =
        site.courses.into_iter().map(|course| course.source.unwrap().load(Progress::NONE)).collect();
    assert!(loaded[0].is_ok() && loaded[2].is_ok());
    assert_refused(loaded[1].clone(), Some(3), "2 of 2 rows cannot be read");
}

#[test]
fn someone_who_is_excluded_need_only_be_in_one_course() {
    let run = |who: &str| {
        let files = folder(&[
            ("site.toml", format!("log = 'log.csv'\nexclude = ['{who}']").as_bytes()),
            ("log.csv", b"course,student,time\nA,s1,2024-09-30\nB,s1,2024-09-30\nB,s2,2024-09-30\n"),
        ]);
        let courses = split(&files.path().join("site.toml")).unwrap().courses.into_iter();
        courses
            .map(|course| Some(course.source.unwrap().load(Progress::NONE).ok()?.0.log().len()))
            .collect::<Vec<_>>()
    };
    assert_eq!((run("s2"), run("s3")), (vec![Some(1), Some(1)], vec![None, None]));
}

#[test]
fn a_folder_has_its_course_files_and_the_exports_that_none_names() {
    let log = &b"student,time\ns1,2024-09-30\n"[..];
    let files = folder(&[
        ("a.toml", b"log = 'own.csv'"),
        ("own.csv", log),
        ("b.csv", log),
        ("c.toml", b"?"),
        ("c.csv", log),
        ("README.txt", b""),
    ]);
    std::fs::create_dir_all(files.path().join("science/d")).unwrap();
    std::fs::write(files.path().join("science/d/course.toml"), "log = '../../own.csv'").unwrap();
    let site = Site::of_folder(files.path(), |path| CourseSource::open(path), Progress::NONE).unwrap();
    assert_eq!(names(&site), ["a", "b", "c", "science-d"]);
    assert_eq!(
        site.courses.iter().map(|course| course.source.is_ok()).collect::<Vec<_>>(),
        [true, true, false, true]
    );
    assert_refused(CourseSource::open(files.path()), None, "has no course.toml");
}

#[test]
fn a_courses_name_never_leaves_its_folder() {
    assert_eq!(["AAA-2013J", "Café 1"].map(Folder::name_for), ["AAA-2013J", "Café 1"]);
    let awkward = ["../x", "..", "x/", "/x", "x.", "NUL", "index.html", "students", &"é".repeat(300)]
        .map(Folder::name_for);
    assert!(awkward.iter().all(|name| name.contains('~') && !name.contains(['/', '.']) && name.len() < 200));
    assert_eq!(awkward.iter().collect::<std::collections::BTreeSet<_>>().len(), awkward.len());
}
