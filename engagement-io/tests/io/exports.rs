//! The formats of logs.

use engagement_core::{Course, Fact, date};
use engagement_io::{ErrorKind, Field, LogFormat, Skip};
use serde_json::{Value, json};

use crate::*;

fn sample(name: &str) -> (Log, LogSummary) {
    read_log(fixture("exports").join(name), &LogOptions::default(), Progress::NONE).unwrap()
}

fn students(log: Log) -> Vec<String> {
    Course::from_log(log).unwrap().view().students().iter().map(|student| student.name.clone()).collect()
}

fn only(course: &str) -> LogOptions {
    LogOptions { course: Some(course.into()), ..LogOptions::default() }
}

#[test]
fn cells_that_were_split_at_a_semicolon_are_joined() {
    let expected =
        "Student 04 | 2021-12-16T23:44:00 | Datei: Theory & Practice | Datei | Kursmodul angezeigt";
    assert!(events(&sample("04_log_de_shifted_cells.csv").0).iter().any(|event| event.starts_with(expected)));
    let text =
        "Time;User full name;Event context;Event name\n2024-01-01;S;File: A; B &lt;3;Course module viewed";
    assert_eq!(read(text).unwrap().0.items()[0].name, "File: A; B <3");
}

#[test]
fn headings_may_be_garbled_mixed_or_unknown() {
    let row = "\n\"3/04/24, 09:05\",S,-,Kurz: K,x,y,The user with id '7' viewed the course with id '2'.,web,192.0.2.1";
    for (header, language) in [
        ("ï»¿Hora,Nombre completo del usuario,a,b,c,d,DescripciÃ³n,Origen,DirecciÃ³n IP", Some("es")),
        (
            "ZEIT,Vollst?ndiger.Name,Affected user,Ereigniskontext,Komponente,Ereignisname,Beschreibung,Origin,",
            Some("de"),
        ),
        ("Aika,Koko nimi,a1,b,c,d,Kuvaus,e,IP-osoite", Some("fi")),
        ("Čas,Celý název,Dotčený uživatel,Kontext,Komponenta,Název události,Popis,Původ,IP adresa", None),
        ("الوقت,الاسم,المتأثر,السياق,المكون,الحدث,الوصف,الأصل,العنوان", None),
    ] {
        let (log, summary) = read(format!("{header}{row}")).unwrap();
        assert_eq!((summary.language, log.people().next().unwrap().0.id.as_deref()), (language, Some("7")));
        assert_eq!(events(&log), ["S | 2024-04-03T09:05:00 | Course: Kurz: K | x | y (Course viewed)"]);
    }
    assert_refused(read("a,b,c,d,e,f,g,h,ip\n2024-01-01,b,c,d,e,f,g,h,i"), Some(1), "no column “student”");
}

#[test]
fn events_that_we_cannot_read_remove_nobody() {
    let text = "Время,Полное имя пользователя,Название события\n2024-01-01,A,Курс создан\n2024-01-01,B,Курс просмотрен";
    let course = Course::from_log(read(text).unwrap().0).unwrap();
    assert_eq!((course.view().students().len(), course.view().knows_events()), (2, false));
}

#[test]
fn the_old_log_has_items_and_staff() {
    let (log, summary) = sample("16_log_en_legacy.txt");
    assert_eq!((summary.format, log.items()[1].id.as_deref()), (LogFormat::MoodleLegacy, Some("501")));
    assert_eq!(
        events(&log)[0],
        "Student 01 | 2013-06-24T01:47:00 | File: Week 1 | File | resource view (Course module viewed)"
    );
    let row = |name, action| {
        format!(
            "K\t1. Juni 2013, 13:03\t192.0.2.1\t{name}\t{action} (https://example.org/course/view.php?id=7)\tx\n"
        )
    };
    let header =
        "Gespeichert am:1. Juli 2013\nKurs\tZeit\tIP-Adresse\tVollständiger Name\tAktion\tInformationen\n";
    let text = [header.into(), row("S", "course view"), row("T", "course view"), row("T", "course add mod")]
        .concat();
    assert_eq!(students(read(text).unwrap().0), ["S"]);
}

const LOGSTORE: &str = r"eventname,contextlevel,contextinstanceid,userid,courseid,relateduserid,timecreated,origin,realuserid
\core\event\user_enrolment_created,50,7,2,7,12.0,1700000000,web,\N
\core\event\course_module_created,70,501,2,7,\N,1700000001,web,\N
\\mod_quiz\\event\\attempt_submitted,70,501,11,7,11,1700000002,ws,NULL
\core\event\course_viewed,50,7,11,7,,1700000003,web,
\core\event\course_viewed,50,7,11,7,,1700000004,web,2
\core\event\user_loggedin,10,0,11,0,,1700000005,web,
\gradereport_user\event\grade_report_viewed,50,7,11,7,11,1700000006,web,
";

#[test]
fn the_logstore_has_staff_enrolments_and_borrowed_accounts() {
    let (log, summary) = read(LOGSTORE).unwrap();
    assert_eq!(summary.skipped, [(Skip::LoggedInAs, 1), (Skip::NoCourse, 1)].into());
    assert_eq!(events(&log)[0], "11 | 2023-11-14T22:13:22 | Quiz: 501 | Quiz | Quiz attempt submitted");
    assert_eq!(events(&log)[4], "2 | 2023-11-14T22:13:21 | Quiz: 501 | System | Course module created");
    assert_eq!(log.people().nth(1).unwrap().0.facts[0].1, Fact::Joined);
    assert_eq!(students(log), ["11", "12"]);
}

#[test]
fn one_course_of_a_site_reads_as_if_it_were_alone() {
    let site = format!("{LOGSTORE}\\core\\event\\course_updated,50,8,11,8,,1700000007,web,\n");
    assert_eq!(read(&site).unwrap_err().kind(), ErrorKind::SeveralCourses);
    let (log, summary) = read_with(&site, &only("7")).unwrap();
    assert_eq!((events(&log), summary.events), (events(&read(LOGSTORE).unwrap().0), 6));
    assert_eq!(summary.courses, [("7".into(), 6), ("8".into(), 1)].into());
    assert_eq!(read_with(&site, &only(LogOptions::ALL_COURSES)).unwrap().1.events, 8);
    assert_refused(read_with(&site, &only("9")), None, "has no course “9”");

    let report = "Time,User full name,Event context\n2024-01-01,S,Course: A\n2024-01-01,S,Course: B";
    assert_refused(read(report), None, "download the log of one course");
    assert_refused(read_with(report, &only("A")), None, "download the log of one course");
}

#[test]
fn oulad_counts_days_from_its_presentation() {
    let clicks = "code_module,code_presentation,id_student,id_site,date,sum_click\n\
                  AAA,2013J,28400,546652,-10,4\nAAA,2014B,6516.0,877.0,28.0,1";
    let files =
        folder(&[("studentVle.csv", clicks.as_bytes()), ("vle.csv", b"id_site,activity_type\n877,quiz")]);
    let course = |name| read_log(files.path().join("studentVle.csv"), &only(name), Progress::NONE).unwrap().0;
    assert_eq!(events(&course("AAA-2013J")), ["28400 | 2013-09-21T00:00:00 | 546652 |  | "]);
    assert_eq!(events(&course("aaa 2014B")), ["6516 | 2014-03-01T00:00:00 | 877 | quiz | "]);

    let bare = "id_student,id_site,date,sum_click\n0,2,3,4";
    assert_eq!(read(bare).unwrap_err().kind(), ErrorKind::YearMissing);
    let (log, _) =
        read_with(bare, &LogOptions { start: Some(date(2020, 2, 27)), ..LogOptions::default() }).unwrap();
    assert_eq!(events(&log), ["0 | 2020-03-01T00:00:00 | 2 |  | "]);
}

#[test]
fn xapi_reads_the_same_in_every_wrapping() {
    let course = json!({"id": "https://example.org/c", "definition": {"type": "http://adlnet.gov/expapi/activities/course"}});
    let video = |name: Value| json!({"id": "https://example.org/v", "definition": {"name": name, "type": "https://w3id.org/xapi/video/activity-type/video"}});
    let account = |site: &str| json!({"account": {"homePage": site, "name": "7"}});
    let verb = json!({"id": "https://w3id.org/xapi/video/verbs/played"});
    let statements = [
        json!({"actor": account("https://example.org"), "verb": verb, "object": course, "timestamp": "2024-01-01T10:00:00.5+02:00"}),
        json!({"actor": account("https://example.net"), "verb": verb, "object": video(json!({})), "stored": "2024-01-02T10:00:00Z"}),
        json!({"actor": {"mbox": "mailto:s@example.org", "name": "S"}, "verb": verb, "object": video(json!({"de": "Film", "en-GB": "Clip"})),
               "timestamp": "2024-01-03T10:00:00Z", "stored": "2025-01-01T00:00:00Z", "context": {"contextActivities": {"parent": [course]}}}),
    ];
    let lines =
        |wrap: fn(&Value) -> Value| statements.iter().map(|one| format!("{}\r\n", wrap(one))).collect();
    for text in [
        format!("{:#}", json!(statements)),
        lines(Value::clone),
        lines(|one| json!({"statement": one})),
        format!(
            r#"{{"statements": {}, "more": "/next"}} {{"more": "", "statements": []}}"#,
            json!(statements)
        ),
    ] {
        let (log, summary) = read(text).unwrap();
        assert_eq!((summary.format, summary.courses.len()), (LogFormat::Xapi, 1));
        let expected = [
            "7 | 2024-01-01T08:00:00 | Course: https://example.org/c | course | played",
            "7 at https://example.net | 2024-01-02T10:00:00 | Clip | video | played",
            "S | 2024-01-03T10:00:00 | Clip | video | played",
        ];
        assert_eq!(events(&log), expected);
    }
}

#[test]
fn nested_json_is_mapped_by_its_paths() {
    let text = r#"{"key": {"id": "a"}, "value": {"timestamp": "2024-01-01T10:00:00Z", "url": "/x"}}
                  {"key": {"id": "b"}, "value": {"user_id": 0, "timestamp": "2024-01-01T11:00:00Z", "url": "/y"}}"#;
    let columns =
        [(Field::Student, "value.user_id"), (Field::Time, "value.timestamp"), (Field::Item, "value.url")];
    let options = LogOptions {
        columns: columns.map(|(field, name)| (field, name.into())).into(),
        ..LogOptions::default()
    };
    let (log, summary) = read_with(text, &options).unwrap();
    assert_eq!(events(&log), ["0 | 2024-01-01T11:00:00 | /y |  | "]);
    assert_eq!(summary.skipped, [(Skip::NoUser, 1)].into());
}

#[test]
fn a_table_may_have_ids_and_its_dates_apart() {
    let text = "student,student_id,date,time\nN,1,2024-01-01,9:05\nN,2,45293,10:00\nM,3,2024-01-03,11:00\nM,,2024-01-04,1:00 PM";
    let (log, summary) = read(text).unwrap();
    assert_eq!(span(&summary), ["2024-01-01T09:05:00", "2024-01-04T13:00:00"]);
    assert_eq!(students(log), ["M", "N (1)", "N (2)"]);
}

#[test]
fn no_message_repeats_an_ip_address() {
    let (_, summary) = read("student,time\na,2024-01-01\na,2024-01-01\na,192.0.2.77").unwrap();
    let error = read("2024-01-01,a,192.0.2.77").unwrap_err();
    assert!(summary.unreadable_rows == 1 && !format!("{summary} {error}").contains("192.0"));
}

#[test]
fn an_xapi_statement_that_is_sent_again_counts_once() {
    let statement = |id: &str| json!({"id": id, "actor": {"mbox": "mailto:s@example.org"}, "verb": {"id": "played"}, "stored": "2024-01-01T10:00:00Z"});
    let (log, summary) = read(json!(["a", "b", "a", "", ""].map(statement)).to_string()).unwrap();
    assert_eq!((log.len(), summary.skipped), (4, [(Skip::SentAgain, 1)].into()));
}

#[test]
fn quotes_that_php_or_mysql_escaped_lose_no_row() {
    let report =
        r#""21/03/25, 09:05",S,-,Forum: F,Forum,Course searched,"The user with id '7' sought \", a, b",cli,"#;
    assert_eq!(read(format!("{MOODLE}{report}")).unwrap().1.skipped, [(Skip::Automatic, 1)].into());
    let dump = r#"eventname,userid,other,timecreated
"\\core\\event\\course_viewed",7,"{\"a\":\"b\",\"c\":\"d\",\"e\":1}",1700000000"#;
    assert_eq!(span(&read(dump).unwrap().1)[0], "2023-11-14T22:13:20");
}

#[test]
fn a_record_that_was_split_at_its_line_break_still_counts() {
    let row = "2024-01-01,S,-,Forum: F,Forum,Post created,The user with id '7' wrote";
    let (log, summary) = read(format!("{MOODLE}{row}\nmore,web,\n{row},web,")).unwrap();
    assert_eq!((log.len(), summary.unreadable_rows, summary.is_cut_short), (2, 1, false));
}

#[test]
fn names_read_as_they_were_shown() {
    let (log, _) = read("Time,User full name,Event context\n2024-01-01,O&#039;N,File: Week&nbsp;1\n2024-01-02,O'N,File: Week 1").unwrap();
    assert_eq!((log.items().len(), students(log)), (1, vec!["O'N".into()]));
}

#[test]
fn damage_to_one_cell_spoils_no_other() {
    let text = "time,student\n2024-01-01,Zoë\n2024-01-01,Åsa\n2024-01-01,x\0y\n";
    let (log, _) = read([text.as_bytes(), b"2024-01-01,Jos\xe9 N\xfa\xf1ez"].concat()).unwrap();
    assert_eq!(students(log), ["José Núñez", "Zoë", "x\0y", "Åsa"]);
    let unmarked: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(unmarked).unwrap().0, read(text).unwrap().0);
}

#[test]
fn a_row_of_nine_cells_is_no_header() {
    let (log, _) = read("student,time,a,b,c,d,e,f,note\ns,2024-01-01,1,2,3,4,5,6,skipped").unwrap();
    assert_eq!(log.len(), 1);
}
