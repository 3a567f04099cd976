use std::fs;
use std::path::Path;

use engagement_core::{ChapterRule, Course, Role, date};
use engagement_io::{CourseSource, Output, Provenance, export_course};

use crate::*;

const LOG: &[u8] = b"student,time,item\na,2024-09-30 10:00,Chapter 1\nb,2024-10-01 10:00,Chapter 1\n";

fn load(keys: &str, roster: &str) -> Result<(Course, Provenance), Error> {
    let keys = format!("log = \"log.csv\"\n{keys}");
    let folder = folder(&[("log.csv", LOG), ("course.toml", keys.as_bytes()), ("r.csv", roster.as_bytes())]);
    CourseSource::open(folder.path())?.load(Progress::NONE)
}

#[test]
fn settings_survive_being_written_and_read() {
    let keys = r#"
        name = "N"
        start = "2024-09-30"
        weeks = 3
        breaks = [2]
        session_gap_minutes = 45
        staff = ["T", 17]
        [chapters]
        weights = { "1-10" = 0.6, 11 = 2 }
        scaling = "robust"
        items = { 1 = ["Chapter 1"] }
        [resources]
        z = { item = "Chapter", available = 3 }
        a = { action = "x" }
        [roster]
        file = "r.csv""#;
    let (course, _) = load(keys, "student,role,left,grade,group\na,student,2024-10-02,1.5,G\nb,,,,").unwrap();
    let settings = course.settings();
    assert_eq!(
        (settings.start, &settings.staff[1][..], &settings.resources[0].name[..]),
        (Some(date(2024, 9, 30)), "17", "z")
    );
    assert_eq!(settings.weights, [(1..=10, 0.6), (11..=11, 2.0)]);
    assert!(matches!(settings.chapters, ChapterRule::Items(_)));

    let copy = folder(&[]);
    let mut output = Output::create(copy.path(), []).unwrap();
    export_course(&mut output, Path::new(""), &course, "A copy").unwrap();
    output.commit().unwrap();
    let (again, _) = CourseSource::open(copy.path()).unwrap().load(Progress::NONE).unwrap();
    assert_eq!((again.settings(), again.roster(), again.log()), (settings, course.roster(), course.log()));
}

#[test]
fn mistakes_in_a_course_file_have_a_line_and_a_remedy() {
    for (keys, line, words) in [
        ("wekks = 3", 2, "did you mean `weeks`?"),
        ("[chapters]\nscaling = \"robst\"", 3, "did you mean `robust`?"),
        ("\nweeks = 0", 3, "from 1 to 520"),
        ("start = \"30/09/2024\"", 2, "like 2024-09-30"),
        ("time_zone = \"London\"", 2, "Europe/London"),
        ("[chapters]\npattern = \"(\\d+)\"", 3, "single quotes"),
        ("[chapters]\npattern = '(\\d+'", 3, "not a regular expression"),
        ("[chapters]\nweights = { first = 1 }", 3, "1-10"),
    ] {
        assert_refused(load(keys, ""), Some(line), words);
    }
}

#[test]
fn a_gradebook_is_read_as_typed() {
    let keys = "[roster]\nfile = \"r.csv\"\nstudent = \"ID\"\ngrade = \"Total\"\npass_mark = 40\nfail_values = [\"ABS\"]";
    let (course, provenance) =
        load(keys, "Marks\nid;Total \na;39,5 %\nb;40\nc;abs\nd;-\ne;Deferred\n;12\nAverage;40\n").unwrap();
    let members: Vec<_> =
        course.roster().unwrap().members().iter().map(|member| (member.grade, member.at_risk)).collect();
    assert_eq!(
        members,
        [(Some(39.5), Some(true)), (Some(40.0), Some(false)), (None, Some(true)), (None, None), (None, None)]
    );
    let summary = provenance.roster.unwrap();
    assert_eq!(
        (summary.is_enrolment_list, summary.text_grades, summary.nameless_lines),
        (false, [("Deferred".into(), 1)].into(), vec![8, 9])
    );
}

#[test]
fn an_enrolment_list_has_roles_and_dates() {
    let roster = "Student,Role,Joined,At risk\na,Student,1/9/2024,no\nb,Non-editing teacher,25/9/2024,";
    let (course, _) = load("roster.file = \"r.csv\"", roster).unwrap();
    let members: Vec<_> = course
        .roster()
        .unwrap()
        .members()
        .iter()
        .map(|member| (member.role, member.joined, member.at_risk))
        .collect();
    assert_eq!(
        members,
        [
            (Some(Role::Student), Some(date(2024, 9, 1)), Some(false)),
            (Some(Role::Staff), Some(date(2024, 9, 25)), None)
        ]
    );
}

#[test]
fn first_and_last_names_are_joined() {
    let (course, _) = load("roster.file = \"r.csv\"", "First name,Surname\na,\nb,\nStudent,0003").unwrap();
    assert_eq!(course.roster().unwrap().members()[2].student, "Student 0003");
}

#[test]
fn mistakes_in_a_roster_are_refused() {
    for (keys, roster, line, words) in [
        ("", "pupil,grade\na,1", Some(1), "no column “student”"),
        ("", "student,role\na,student\nb,visitor", Some(3), "“visitor”"),
        ("", "student,role", Some(1), "names nobody"),
        ("", "student,left\na,soon", Some(2), "not a date"),
        ("", "student,grade\na,1\nb,2\na,3", Some(4), "on line 2"),
        ("", "student,grade\na,1,5", Some(2), "more cells"),
        ("", "student\nx\ny", None, "the log has “a”, “b”"),
        ("pass_mark = 40", "student,grade\na,8\nb,17", None, "from 8 to 17"),
    ] {
        assert_refused(load(&format!("[roster]\nfile = \"r.csv\"\n{keys}"), roster), line, words);
    }
}

#[test]
fn output_is_all_or_nothing_and_spares_the_inputs() {
    let folder = folder(&[("old.csv", b"old"), ("input.csv", b"input")]);
    let input = folder.path().join(".").join("input.csv");
    let mut output = Output::create(folder.path(), [input.as_path()]).unwrap();
    output.file("old.csv", |file| file.write_all(b"new")).unwrap();
    assert_refused(output.file("input.csv", |file| file.write_all(b"new")), None, "one of the inputs");
    drop(output);
    let contents = ["old.csv", "input.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(
        (contents, fs::read_dir(folder.path()).unwrap().count()),
        (["old", "input"].map(String::from), 2)
    );
}
