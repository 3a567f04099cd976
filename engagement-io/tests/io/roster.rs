//! Gradebooks and lists of participants as rosters, and how a course's other files join its log.

use engagement_core::{Course, Role};
use engagement_io::{CourseSource, Loaded, Provenance};
use serde_json::json;

use crate::*;

const LOG: &str = "student,time\nStudent 01,2024-09-30 10:00\nStudent 02,2024-10-01 10:00\n";

fn load(log: &str, roster: impl AsRef<[u8]>, keys: &str) -> Result<(Course, Provenance), Error> {
    let keys = format!("log = 'log.csv'\n[roster]\nfile = 'r.csv'\n{keys}");
    let files = [("log.csv", log.as_bytes()), ("r.csv", roster.as_ref()), ("course.toml", keys.as_bytes())];
    CourseSource::open(folder(&files).path())?.load(Progress::NONE)
}

/// Each student as `name: clicks, grade`.
fn joined(course: &Course) -> Vec<String> {
    let describe = |student: &engagement_core::Student| {
        format!("{}: {}, {}", student.name, student.events.len(), student.grade.unwrap_or(f64::NAN))
    };
    course.view().students().iter().map(describe).collect()
}

#[test]
fn a_german_gradebook_gives_its_course_total() {
    let (course, provenance) = load(LOG, std::fs::read(fixture("grades_de.csv")).unwrap(), "").unwrap();
    let students = joined(&course);
    assert_eq!(
        [&students[1], &students[6], &students[7]],
        ["Student 02: 1, 3.5", "Student 07: 0, 13.5", "Student 08: 0, NaN"]
    );
    let summary = provenance.roster.unwrap();
    assert_eq!(summary.student_column, "Vorname + Nachname");
    assert_eq!(
        (summary.grade_column.unwrap().as_str(), summary.is_grade_column_guessed),
        ("Kurs gesamt (Punkte)", false)
    );
}

#[test]
fn the_course_total_is_taken_as_points_unless_another_column_is_named() {
    let gradebook = "First name,Surname,Quiz: Q (Percentage),Course total (Letter),Course total (Percentage),\
                     Course total (Real),Course total (Feedback),Last downloaded from this course\n\
                     Student,01,85.00 %,B,80.00 %,16.00,Good,1727773200\nStudent,02,-,F,0.00 %,'-1.00,,1727773200\n";
    for (keys, expected) in [
        ("", ["Student 01: 1, 16", "Student 02: 1, -1"]),
        ("grade = 'Course total (Percentage)'", ["Student 01: 1, 80", "Student 02: 1, 0"]),
        ("grade = 'quiz: q'", ["Student 01: 1, 85", "Student 02: 1, NaN"]),
    ] {
        let (course, _) = load(LOG, gradebook, keys).unwrap();
        assert_eq!(joined(&course), expected, "{keys}");
        assert!(course.roster().unwrap().members()[0].attributes.keys().eq(["First name", "Surname"]));
    }
}

#[test]
fn a_gradebook_in_an_unknown_language_is_read_by_its_places() {
    let gradebook =
        "Aa,Bb,Cc,Dd: Ee (Ff),Gg (Ff),Hh\nStudent,01,,1,7,1727773200\nStudent,02,,2,9,1727773200\n";
    let (course, provenance) = load(LOG, gradebook, "").unwrap();
    assert_eq!(joined(&course), ["Student 01: 1, 7", "Student 02: 1, 9"]);
    assert!(provenance.roster.unwrap().is_grade_column_guessed);
}

#[test]
fn a_roster_as_people_save_it_gives_the_same_grades() {
    let clean = "First name,Last name,Course total (Real)\nStudent,01,39.5\nStudent,02,-\nStudént,03,70\n";
    let expected = joined(&load(LOG, clean, "").unwrap().0);
    assert_eq!(expected, ["Student 01: 1, 39.5", "Student 02: 1, NaN", "Studént 03: 0, 70"]);
    let indexed: String =
        ["", "0", "1", "2"].iter().zip(clean.lines()).map(|(i, line)| format!("{i},{line}\n")).collect();
    let texts = [
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace('\n', "\r"),
        clean.replace(',', " , ").replace('\n', "\r\n,,\r\n"),
        clean.replacen(
            "First name,Last name,Course total (Real)",
            "FIRST NAME,last_name,course total (real)",
            1,
        ),
        format!("Marks for 2024\n\n{clean}Overall average,,54.75\n"),
        indexed,
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cp1252 = clean.chars().map(|c| c as u8).collect();
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16, cp1252]) {
        assert_eq!(
            joined(&load(LOG, &saved, "").unwrap().0),
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
}

#[test]
fn participants_join_by_whatever_the_log_calls_them() {
    let participants = "Prénom,Nom de famille,Adresse de courriel,Groupes\nAa,Bb,ab@example.org,\"G1, G2\"\nCc,Dd,cd@example.org,\n";
    for (logged, silent) in
        [("Aa Bb", "Cc Dd"), ("Bb Aa", "Dd Cc"), ("Bb, Aa", "Dd, Cc"), ("ab@example.org", "cd@example.org")]
    {
        let (course, _) =
            load(&format!("student,time\n\"{logged}\",2024-09-30 10:00\n"), participants, "").unwrap();
        assert_eq!(joined(&course), [format!("{logged}: 1, NaN"), format!("{silent}: 0, NaN")]);
    }
}

#[test]
fn namesakes_never_get_each_others_grade() {
    let gradebook = "First name,Last name,Email address,Course total (Real)\n\
                     Student,01,a@example.org,10\nStudent,01,b@example.org,90\nStudent,02,c@example.org,50\n";
    let (course, provenance) = load(LOG, gradebook, "").unwrap();
    assert_eq!(joined(&course), ["Student 01: 1, NaN", "Student 02: 1, 50"]);
    assert_eq!(provenance.roster.unwrap().namesake_lines, [2, 3]);
}

#[test]
fn moodles_roles_are_known() {
    let roster = "student,roles\nStudent 01,Student\nStudent 02,No roles\nT,\"Student, Non-editing teacher\"\nM,Manager";
    let (course, _) = load(LOG, roster, "").unwrap();
    let roles: Vec<_> = course.roster().unwrap().members().iter().map(|member| member.role).collect();
    assert_eq!(roles, [Some(Role::Student), None, Some(Role::Staff), Some(Role::Administrator)]);
}

#[test]
fn oulads_list_of_students_gives_the_course_that_the_log_is_of() {
    let students = "code_module,code_presentation,id_student,final_result\n\
                    AAA,2013J,11,Withdrawn\nAAA,2014J,11,Pass\nAAA,2014J,12,Fail\nAAA,2014J,13,Distinction\n";
    let (course, _) = load("student,time\n11,2014-10-01\n12,2014-10-02\n", students, "").unwrap();
    let outcomes: Vec<_> = course.view().students().iter().map(|student| student.at_risk).collect();
    assert_eq!(outcomes, [Some(false), Some(true), Some(false)]);
}

#[test]
fn a_gradebook_of_other_people_is_refused_with_names_from_both_sides() {
    let error = load(LOG, "First name,Last name\nPupil,01\nPupil,02\n", "").unwrap_err().to_string();
    assert!(error.contains("roster has “Pupil 01”, “Pupil 02”, but the log has “Student 01”"), "{error}");
}

#[test]
fn gradebooks_and_forums_are_inspected_like_logs() {
    let forum =
        json!({"events": 10, "users": 5, "first": "2024-11-29T12:48:00", "last": "2024-12-04T12:09:00"});
    let grades = json!({"events": null, "users": 8, "first": null, "last": null, "grade_columns": 4, "missing_grades": 6});
    for (file, expected) in [("forum_written_dates.csv", forum), ("grades_de.csv", grades)] {
        let inspection = CourseSource::open(fixture(file)).unwrap().inspect(Progress::NONE).unwrap();
        let found = serde_json::to_value(inspection).unwrap();
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(found.get(key), Some(value), "{file}: {key}"));
    }
}

#[test]
fn a_forum_joins_a_log_or_stands_for_one() {
    let forum = fixture("forum_written_dates.csv");
    let (bare, provenance) = CourseSource::open(&forum).unwrap().load(Progress::NONE).unwrap();
    assert_eq!((provenance.log_is_forum, bare.log().len(), bare.view().students().len()), (true, 10, 5));

    let (log, keys) = (LOG.replace("-10-01", "-12-01"), b"log = 'log.csv'\nforum = 'posts.csv'");
    let files =
        [("log.csv", log.as_bytes()), ("posts.csv", &std::fs::read(forum).unwrap()), ("course.toml", keys)];
    let (course, provenance) =
        CourseSource::open(folder(&files).path()).unwrap().load(Progress::NONE).unwrap();
    assert_eq!((provenance.log_is_forum, course.log().len(), course.forum()), (false, 2, bare.forum()));
}

#[test]
fn a_sites_pass_mark_suits_a_course_in_which_nobody_failed() {
    let load_each = |pass_mark: u32| {
        let keys = format!("log = 'log.csv'\r[roster]\rfile = 'r.csv'\rpass_mark = {pass_mark}");
        let files = folder(&[
            ("course.toml", keys.as_bytes()),
            ("log.csv", b"course,student,time\nA,s1,2024-09-30\nB,s1,2024-09-30\n"),
            ("r.csv", b"course,student,grade\nA,s1,70\nA,s2,60\nB,s1,30\nB,s2,50\n"),
        ]);
        let source = CourseSource::open(files.path()).unwrap();
        let Loaded::Many(site) = source.load_or_split(files.path(), Progress::NONE).unwrap() else {
            panic!()
        };
        site.courses
            .into_iter()
            .map(|course| course.source.unwrap().load(Progress::NONE).is_ok())
            .collect::<Vec<_>>()
    };
    assert_eq!([load_each(40), load_each(4)], [[true, true], [false, false]]);
}
