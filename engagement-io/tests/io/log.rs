use std::io::Write;
use std::ops::ControlFlow;

use engagement_core::{Course, Fact, Step};
use engagement_io::{ErrorKind, Field, Skip};

use crate::*;

/// Each person's name, id and items.
fn people(log: &Log) -> Vec<String> {
    let describe = |(person, events): (&engagement_core::Person, engagement_core::Events)| {
        let items: Vec<_> = events
            .iter()
            .map(|(_, what, _)| &*log.items()[log.activities()[what.index()].item].name)
            .collect();
        format!("{} {}: {}", person.name, person.id.as_deref().unwrap_or("-"), items.join(" "))
    };
    log.people().map(describe).collect()
}

/// A Moodle log of (user, affected user, context, event name, description, origin), all in one minute.
fn moodle(rows: &[[&str; 6]]) -> String {
    let row = |[user, affected, item, action, text, origin]: &[&str; 6]| {
        format!("\"21/03/25, 09:05\",{user},{affected},{item},System,{action},{text},{origin},\n")
    };
    MOODLE.to_owned() + &rows.iter().map(row).collect::<String>()
}

#[test]
fn namesakes_are_told_apart_and_others_rows_left_out() {
    let (log, summary) =
        read_log(fixture("exports/11_log_en_45_identity.csv"), &LogOptions::default(), Progress::NONE)
            .unwrap();
    assert_eq!((summary.events, summary.users, log.len()), (12, 5, 10));
    assert_eq!(span(&summary), ["2025-02-23T08:56:06", "2025-03-21T09:05:41"]);
    assert_eq!(summary.skipped, [(Skip::NoUser, 1), (Skip::LoggedInAs, 1)].into());
    let course = Course::from_log(log).unwrap();
    let names: Vec<_> = course.view().students().iter().map(|student| student.name.clone()).collect();
    assert_eq!(names, ["Student 01", "Student 02", "Student 03 (103)", "Student 03 (104)", "Student 05"]);
}

#[test]
fn a_resaved_log_without_names_uses_the_ids() {
    let (log, summary) = read_log(
        fixture("exports/05_log_en_resaved_cp1252_no_names.csv"),
        &LogOptions::default(),
        Progress::NONE,
    )
    .unwrap();
    assert_eq!((summary.events, summary.users, summary.skipped), (12, 6, [(Skip::Automatic, 1)].into()));
    for name in ["File: Read this…", "File: Week 1 & Week 2"] {
        assert!(log.items().iter().any(|item| item.name == name), "{name}");
    }
    assert_eq!(Course::from_log(log).unwrap().view().left_out()[0].name, "2");
}

#[test]
fn the_first_id_is_not_always_the_actors() {
    let (log, summary) = read(moodle(&[
        ["T", "-", "a", "Course viewed", "The user with id '2' viewed", "web"],
        ["T", "S", "b", "Quiz attempt submitted", "The user with id '7' has submitted", "web"],
        ["T", "-", "c", "Badge awarded", "The user with id '8' has been awarded", "web"],
        ["S", "S", "d", "Quiz attempt submitted", "The user with id '7' has submitted", "ws"],
        ["S", "-", "e", "Item created", "Item created", "web"],
        ["N", "-", "f", "Course viewed", "The user with id '10' viewed", "web"],
        ["N", "-", "g", "Course viewed", "The user with id '11' viewed", "web"],
        ["N", "S", "h", "User profile viewed", "The user with id '11' viewed", "web"],
        ["N", "-", "i", "Item created", "Item created", "web"],
        ["Guest user ", "-", "j", "Course viewed", "The user with id '1' viewed", "web"],
        ["S", "-", "k", "Course viewed", "The user with id '7' viewed", "restore"],
    ]))
    .unwrap();
    assert_eq!(people(&log), ["N 10: f", "N 11: g h", "S 7: d e", "T 2: a b c"]);
    assert_eq!(summary.skipped, [(Skip::Guest, 1), (Skip::Automatic, 1), (Skip::UnknownNamesake, 1)].into());
}

#[test]
fn items_of_one_name_are_told_apart_by_module() {
    let row = |item, text| ["S", "-", item, "Course module viewed", text, "web"];
    let (log, _) = read(moodle(&[
        row("File: Notes", "with course module id '1'."),
        row("File: Notes", "with course module id '2'."),
        row("Quiz: Q", "with course module id '3'."),
        row("Quiz: Q", "with no id"),
    ]))
    .unwrap();
    assert_eq!(
        log.items().iter().map(|item| item.id.as_deref()).collect::<Vec<_>>(),
        [Some("1"), Some("2"), Some("3")]
    );
}

#[test]
fn a_later_namesake_does_not_change_earlier_rows() {
    let row = |day: u32, text: &str| {
        format!("\"{day}/03/25, 09:05\",N,-,File: F,File,Course module viewed,{text},web,\n")
    };
    let ids = |id: u32| format!("The user with id '{id}' viewed course module id '{id}'.");
    let (log, summary) = read(
        [MOODLE.into(), row(24, "No ids"), row(23, &ids(1)), row(22, "No ids"), row(21, &ids(2))].concat(),
    )
    .unwrap();
    let (_, earlier) = log.people().nth(1).unwrap();
    assert_eq!((earlier.len(), earlier.activities()[0]), (2, earlier.activities()[1]));
    assert_eq!(summary.skipped, [(Skip::UnknownNamesake, 1)].into());
}

#[test]
fn staff_and_odd_names_are_not_mistaken() {
    let (log, _) = read(moodle(&[
        ["N", "-", "a", "Course viewed", "The user with id '1' viewed", "web"],
        ["N", "S", "b", "Submission graded", "The user with id '9' graded", "web"],
        ["X as Y", "-", "c", "Course viewed", "The user with id '3' viewed", "web"],
        ["N as Z", "-", "d", "Course viewed", "The user with id '4' viewed", "web"],
    ]))
    .unwrap();
    assert_eq!(people(&log), ["N 1: a", "N 9: b", "X as Y 3: c"]);
}

#[test]
fn a_broken_download_is_noticed() {
    let whole = moodle(&[["S", "-", "a", "Course viewed", "The user with id '1' viewed", "web"]; 3]);
    assert_eq!([0, 20].map(|lost| read(&whole[..whole.len() - lost]).unwrap().1.is_cut_short), [false, true]);
}

#[test]
fn enrolments_are_about_the_affected_user() {
    let (log, summary) = read(moodle(&[
        [
            "-",
            "S",
            "Course: C",
            "User enrolled in course",
            "The user with id '0' enrolled the user with id '7' using",
            "cli",
        ],
        [
            "T",
            "S",
            "Course: C",
            "User unenrolled from course",
            "The user with id '2' unenrolled the user with id '7' using",
            "web",
        ],
    ]))
    .unwrap();
    let facts: Vec<Fact> = log.people().next().unwrap().0.facts.iter().map(|&(_, fact)| fact).collect();
    assert_eq!(
        (people(&log)[0].as_str(), facts, summary.users),
        ("S 7: ", vec![Fact::Joined, Fact::Left], 1)
    );
}

#[test]
fn ties_keep_the_order_in_which_they_happened() {
    let rows =
        ["s,2024-01-01 10:00,a", "s,2024-01-01 10:01,b", "s,2024-01-01 10:01,c", "s,2024-01-01 10:02,d"];
    for rows in [rows.to_vec(), rows.into_iter().rev().collect()] {
        assert_eq!(
            people(&read(format!("student,time,item\n{}", rows.join("\n"))).unwrap().0),
            ["s -: a b c d"]
        );
    }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean =
        "student,time,item,count\nÉtudiant à côté,2024-01-01 10:00,\"Leçon, é\",2\nb,2024-01-02 10:00,x,1\n";
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t").replace("n\t", "n,"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let forms: [Vec<u8>; 6] = [
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        "My log\n\n;Count; ITEM ;Time;Student\n0;2,0;Leçon, é;2024-01-01 10:00; Étudiant à côté\n;;;;\n1;1;x;2024-01-02 10:00;b;;".into(),
        encoding_rs::WINDOWS_1252.encode(clean).0.into(),
        utf16,
        gzip.finish().unwrap(),
    ];
    for form in forms {
        let (log, summary) = read(&form).unwrap();
        assert_eq!(
            (log, summary.unreadable_rows),
            (read(clean).unwrap().0, 0),
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn counts_may_be_formatted_but_not_doubtful() {
    let counts = ["1200", "1,200", "1.200", "1 200", "1200,00", "1.2E+03", "1.000", "1.5", "-1", "NaN"];
    let rows: String = counts.iter().map(|count| format!("s;2024-01-01;{count}\n")).collect();
    let (log, summary) = read(format!("student;time;count\n{rows}")).unwrap();
    assert_eq!((log.people().next().unwrap().1.clicks(), summary.unreadable_rows), (6 * 1200, 4));
}

#[test]
fn spaces_after_separators_change_nothing() {
    let row = |id| ["N", "-", "x", "Course viewed", id, "web"];
    let clean = moodle(&[row("The user with id '1'"), row("The user with id '2'")]);
    assert_eq!(read(clean.replace(',', ", ").replace(" N,", " \"N\",")).unwrap().0, read(clean).unwrap().0);
}

#[test]
fn other_headings_can_be_mapped() {
    let options = |time: &str| LogOptions {
        columns: [(Field::Student, "who".into()), (Field::Time, time.into())].into(),
        ..LogOptions::default()
    };
    assert_eq!(people(&read_with("who,created\ns,1000000000", &options("created")).unwrap().0), ["s -: "]);
    assert_refused(read_with("who,created\ns,1000000000", &options("creatd")), Some(1), "is it “created”?");
}

/// Long enough for many chunks, with unreadable rows on the given lines, and a cell of two lines on line 2.
fn long_log(end: &str, bad: &[(usize, &str)]) -> String {
    let mut lines = vec!["student,time,item".to_owned(), "s,2024-01-01 10:00,\"two".into(), "lines\"".into()];
    lines.extend(
        (0..60_000)
            .map(|i| format!("s{},2024-01-{:02} 10:{:02},item {}", i % 97, 28 - i / 3000, i % 60, i % 13)),
    );
    bad.iter().for_each(|&(line, text)| lines[line - 1] = text.into());
    lines.join(end)
}

#[test]
fn unreadable_rows_are_reported_with_their_lines_on_any_number_of_threads() {
    let bad = [
        (4, "s,soon,x"),
        (20_000, "s,2024-02-30 10:00,x"),
        (30_000, "s"),
        (45_000, "s,2024-01-01 10:00,\"x"),
        (60_003, "s,2024-01-01,x,y"),
    ];
    let (expected, _) = read(long_log("\n", &bad)).unwrap();
    for (threads, end) in [(1, "\r\n"), (3, "\r"), (8, "\n")] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (log, summary) = pool.install(|| read(long_log(end, &bad))).unwrap();
        assert_eq!(
            summary.unreadable.iter().map(|row| row.line as usize).collect::<Vec<_>>(),
            bad.map(|(line, _)| line)
        );
        assert_eq!((summary.events, people(&log).len()), (59_996, 98));
        assert_eq!(people(&log)[1..], people(&expected)[1..]);
    }
}

#[test]
fn what_is_no_log_is_refused() {
    assert_refused(read(""), None, "is empty");
    assert_refused(read(b"PK\x03\x04"), None, "undamaged");
    assert_refused(read("<html><body>Log in"), None, "web page");
    assert_refused(read("name,when\na,b"), Some(1), "no column “time”");
    assert_refused(read("student,time,Time\na,b,c"), Some(1), "two columns");
    assert_refused(read("student,time\na,2024-01-01\na,x\na,y"), Some(3), "2 of 3 rows");
    assert_refused(read("student,time,course\na,2024-01-01,A\na,2024-01-01,B"), None, "2 courses");
    assert_refused(read(format!("student,time\na,2024-01-01\n{}", "x".repeat(2 << 20))), Some(3), "1 MB");
    assert_refused(read([0x1f, 0x8b, 8, 0, 0]), None, "undamaged");
    assert!(read(MOODLE).unwrap().0.is_empty());
}

#[test]
fn reading_can_be_cancelled() {
    let cancel = |_: Step| ControlFlow::Break(());
    let result = read_log(
        fixture("exports/11_log_en_45_identity.csv"),
        &LogOptions::default(),
        Progress::new(&cancel),
    );
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
}
