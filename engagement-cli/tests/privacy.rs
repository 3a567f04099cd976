//! Plants names, ids and addresses in a course, and searches all that every command writes or prints for them.

#![expect(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const STUDENTS: usize = 90;
const COURSES: [&str; 2] = ["in/courses/1-made-up-course-2022", "in/courses/2-made-up-course-2023"];

/// How to run each command. `A` and `B` are the cohorts, and a saved model is made before it is used.
const RUNS: [&str; 22] = [
    "report A B --out out/report",
    "report A/log.csv --roster A/roster.csv --forum A/discussion.csv --week 4 --full --out out/bare",
    "metrics A --all --out out/metrics",
    "drivers A --out out/drivers",
    "risk train A --week 4 --model out/risk.json",
    "risk score B --week 4 --model out/risk.json --out out/score",
    "risk score B --out out/ranking",
    "risk backtest A B --at 4 --out out/backtest",
    "risk backtest A B --paper --at 4 --population 4 --generations 1 --out out/paper",
    "communities A --out out/communities",
    "sequences A --save out/sequences.json --out out/sequences",
    "sequences B --model out/sequences.json --out out/bands",
    "forum A B --repeats 2 --out out/forum",
    "forum in/posts.csv --out out/posts",
    "fit in/table.csv --target grade --model ridge --save out/fit.json --out out/fit",
    "predict in/table.csv --model out/fit.json --out out/predict",
    "tune in/table.csv --target tutor --family tree --population 4 --generations 1 --out out/tune",
    "pseudonymise A --out out/copy",
    "inspect A --json",
    "inspect A/discussion.csv --json",
    "inspect A/roster.csv",
    "simulate --students 5 --out out/simulated",
];

/// The same for many courses: a log of a whole site, and a folder.
const SITE_RUNS: [&str; 6] = [
    "inspect site.csv --json",
    "report site.toml --out out/site",
    "report site.toml --previous out/site --out out/next",
    "metrics site.toml --all --out out/site-tables",
    "report in/courses --out out/folder",
    "metrics in/courses --all --out out/folder-tables",
];

/// Every planted name or address has one of these in it. No pseudonym can, as it has no vowels.
const MARKS: [&str; 5] = ["zorv", "quexl", "uni.example", "wombrat", IP];
const IP: &str = "192.0.2.";
/// User ids and ID numbers are nine digits that start with this.
const ID: &str = "7731";
/// The words of a post may be keywords, but not this whole sentence.
const SENTENCE: &str = "my grandmother was taken ill";

/// A made-up person's name, such as `Zorvbc Quexlbc`.
fn name(number: usize) -> String {
    let letters: String = number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
    format!("Zorv{letters} Quexl{letters}")
}

/// Replaces `before` and the digits that follow it.
fn replace_numbers(text: &str, before: &str, with: impl Fn(usize) -> String) -> String {
    let mut pieces = text.split(before);
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = piece[..piece.len() - rest.len()].parse();
        text + &number.map_or_else(|_| before.to_owned(), &with) + rest
    })
}

fn with_names(text: &str) -> String {
    replace_numbers(&replace_numbers(text, "Student ", name), "Tutor ", |number| name(9000 + number))
}

fn plant_in_log(log: &str) -> String {
    let log = replace_numbers(log, "user with id '", |id| format!("user with id '{ID}{id:05}"));
    let titles = [
        ("Chapter 1 ", format!("Chapter 1 ({}) ", name(3))),
        ("Chapter 2 ", "Chapter 2 by QUEXLD, zorve@uni.example ".into()),
        ("Chapter 3 ", format!("Chapter 3 {ID}01003_{ID}55506.pdf on {IP}250 ")),
        ("Chapter 4 ", "Chapter 4 for Wombrat ".into()),
    ];
    let log = titles.iter().fold(log, |log, (old, new)| log.replace(old, &new.replace(',', "")));
    // Someone who is only ever acted on, a page about one user, and a row that cannot be read.
    let time = log.lines().nth(1).unwrap().split("\",").next().unwrap();
    let (student, by) = (name(3), format!("The user with id '{ID}01003'"));
    let profile = format!("{by} viewed the profile for the user with id '{ID}99999'.");
    with_names(&format!(
        "{log}{time}\",{student},Ulm Wombrat,User: Ulm Wombrat,System,User profile viewed,{profile},web,{IP}9\n\
         {student},{IP}9,-,-,-,-,-,web,-\n"
    ))
}

fn plant_in_roster(roster: &str) -> String {
    let row = |(row, line): (usize, &str)| match row {
        0 => format!("{line},Email address,ID number,Personal tutor,Notes\n"),
        _ => format!("{line},s{row}@uni.example,{ID}{},Tutor 0{},Zorv {row}\n", 55500 + row, 1 + row % 2),
    };
    with_names(&roster.lines().enumerate().map(row).collect::<String>())
}

fn plant_in_forum(forum: &str) -> String {
    let row = |line: &str| {
        let mut cells: Vec<String> = line.splitn(5, ',').map(Into::into).collect();
        cells[3] = cells[3].parse().map_or(cells[3].clone(), |id: usize| format!("{ID}{id:05}"));
        cells.join(",") + "\n"
    };
    let aside = format!("<p>Dear zorvd and Wombrat {SENTENCE} so mail zorvf@uni.example or {ID}55507. ");
    with_names(&forum.lines().map(row).collect::<String>().replace("<p>", &aside))
}

/// A log as two courses, of which one is named after a student.
fn site_log(log: &str) -> String {
    let course = |row: usize| match row {
        0 => "course".into(),
        _ if row.is_multiple_of(2) => "Statistics".into(),
        _ => format!("Project of {}", name(7)),
    };
    log.lines().enumerate().map(|(row, line)| format!("{line},{}\n", course(row))).collect()
}

/// A file's text or, as Parquet is compressed, its cells.
fn contents(path: &Path) -> String {
    match path.extension().is_some_and(|kind| kind == "parquet") {
        true => format!("{:?}", engagement::io::read_table(path, &[]).unwrap()),
        false => fs::read_to_string(path).unwrap(),
    }
}

struct Planted(TempDir);

impl Planted {
    fn new() -> Self {
        let planted = Self(tempfile::tempdir().unwrap());
        planted.run(
            &format!("simulate --students {STUDENTS} --cohorts 2 --weeks 6 --chapters 5 --out in/courses"),
            0,
        );
        let plants = [
            ("log.csv", plant_in_log as fn(&str) -> String),
            ("roster.csv", plant_in_roster),
            ("discussion.csv", plant_in_forum),
            ("course.toml", with_names),
        ];
        for course in COURSES {
            for (file, plant) in plants {
                let file = format!("{course}/{file}");
                planted.write(&file, &plant(&planted.read(&file)));
            }
        }
        let row = |row: usize| format!("{ID}{:05},{},{row},{}\n", row / 2, name(row % 2), row % 7 + row);
        planted.write(
            "in/table.csv",
            &(0..80).map(row).fold("user id,tutor,x,grade\n".into(), |all: String, row| all + &row),
        );
        planted.write("site.csv", &site_log(&planted.read(&format!("{}/log.csv", COURSES[0]))));
        // Only one course has a roster, and the other's titles have an ID number from it.
        let roster = planted.read(&format!("{}/roster.csv", COURSES[0]));
        planted
            .write("people.csv", &roster.replace('\n', ",Statistics\n").replacen("Statistics", "course", 1));
        planted.write("site.toml", "log = 'site.csv'\nroster.file = 'people.csv'");
        // A forum alone cannot know someone whom only the log names.
        let posts = planted.read(&format!("{}/discussion.csv", COURSES[0]));
        planted.write("in/posts.csv", &posts.replace("Wombrat", "all"));
        planted.write("course.key", "a secret that is long enough\n");
        planted
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    /// Runs the command, checks its exit code, and returns all that it printed.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> String {
        let argument = |word: &str| match word.split('/').next() {
            Some("A") => word.replacen('A', COURSES[0], 1),
            Some("B") => word.replacen('B', COURSES[1], 1),
            _ => word.to_owned(),
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_engagement"));
        let output = command.args(arguments.split(' ').map(argument)).current_dir(&self.0).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {printed}");
        printed
    }

    /// Makes these runs under the key, and searches all that they print and all that is then under `out`.
    #[track_caller]
    fn assert_hidden(&self, runs: impl IntoIterator<Item = impl Display>) {
        let run = |run| (format!("{run}"), self.run(&format!("{run} --pseudonymise course.key"), 0));
        let printed: Vec<_> = runs.into_iter().map(run).collect();
        // The simulator has addresses of its own, and reads nothing.
        let written = self.written().into_iter().filter(|(path, _)| !path.ends_with("simulated/log.csv"));
        let all = written.chain(printed).map(|(place, text)| (found(&format!("{place} {text}")), place));
        let leaks: Vec<_> = all.filter(|(found, _)| !found.is_empty()).collect();
        assert!(leaks.is_empty(), "{leaks:#?}");
    }

    /// The commands that `--help` lists, with those under them.
    fn commands(&self, above: &str) -> BTreeSet<String> {
        let help = self.run(format!("{above} --help").trim(), 0);
        let Some((_, list)) = help.split_once("Commands:\n") else { return [above.trim().into()].into() };
        let names = list.lines().map_while(|line| line.split_whitespace().next());
        names
            .filter(|&name| name != "help")
            .flat_map(|name| self.commands(&format!("{above} {name}")))
            .collect()
    }

    /// The name and the text of every file under `out`, hidden ones too.
    fn written(&self) -> Vec<(String, String)> {
        fn walk(path: &Path) -> Vec<(String, String)> {
            match fs::read_dir(path) {
                Ok(entries) => entries.flat_map(|entry| walk(&entry.unwrap().path())).collect(),
                Err(_) => vec![(path.display().to_string(), contents(path))],
            }
        }
        walk(&self.0.path().join("out"))
    }
}

/// The planted things that a text has.
fn found(text: &str) -> BTreeSet<&'static str> {
    let text = text.to_lowercase();
    let has_id = text.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() == 9 && run.starts_with(ID));
    MARKS
        .into_iter()
        .chain([SENTENCE])
        .filter(|mark| text.contains(mark))
        .chain(has_id.then_some(ID))
        .collect()
}

#[test]
fn no_command_shows_a_name_an_id_or_an_address_under_pseudonyms() {
    let planted = Planted::new();
    // It exists to show names, so it is refused.
    assert!(found(&planted.run("identify A --key course.key --pseudonymise course.key", 1)).is_empty());
    for command in planted.commands("").into_iter().filter(|command| command != "identify") {
        assert!(RUNS.iter().any(|run| run.starts_with(&format!("{command} "))), "add `{command}` to RUNS");
    }
    planted.assert_hidden(RUNS);
}

#[test]
#[cfg(feature = "parquet")]
fn nor_does_parquet() {
    let planted = Planted::new();
    let runs = [
        "metrics A --all --out out/metrics",
        "risk score B --out out/ranking",
        "communities A --out out/communities",
        "forum A --no-model --out out/forum",
        "metrics site.toml --all --out out/site",
    ];
    planted.run(&format!("{} --format parquet", runs[0]), 0);
    assert!(planted.written().iter().any(|(_, cells)| found(cells).contains("zorv")));
    planted.assert_hidden(runs.map(|run| format!("{run} --format parquet")));
}

#[test]
fn nor_does_a_run_over_many_courses_even_where_one_without_the_key_wrote() {
    let planted = Planted::new();
    for run in ["report site.toml --out out/site", "metrics in/courses --all --out out/folder"] {
        planted.run(run, 0);
    }
    assert!(planted.written().iter().any(|(path, text)| path.contains(".courses") && text.contains("Zorv")));
    planted.assert_hidden(SITE_RUNS);
}

#[test]
fn a_folder_is_refused_if_earlier_results_with_names_would_stay_in_it() {
    let planted = Planted::new();
    planted.run("metrics A --all --out out", 0);
    let printed = planted.run("metrics A --out out --pseudonymise course.key", 1);
    assert!(printed.contains("chapters.csv: was not written under pseudonyms"), "{printed}");
    planted.assert_hidden(["metrics A --all --out out", "risk score A --out out", "metrics A --out out"]);
}

#[test]
fn without_a_key_the_search_finds_everything_but_ip_addresses() {
    let planted = Planted::new();
    let runs = [
        "metrics A --all --out out/m",
        "report A --out out/r",
        "forum A --no-model --export-posts --out out/f",
    ];
    let printed = runs.map(|run| planted.run(run, 0));
    let texts = planted.written().into_iter().map(|(_, text)| text).chain(printed);
    let all: BTreeSet<_> = texts.flat_map(|text| found(&text)).collect();
    assert_eq!(all, MARKS.into_iter().chain([ID, SENTENCE]).filter(|&mark| mark != IP).collect());
}

#[test]
fn the_holder_of_the_key_gets_the_same_scores_back_from_a_copy() {
    let planted = Planted::new();
    planted.run("metrics A --out plain", 0);
    planted.run("pseudonymise A --key course.key --out copy", 0);
    planted.run("metrics copy --out hidden", 0);
    let mut hidden = planted.read("hidden/students.csv");
    for line in planted.run("identify A --key course.key", 0).lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        hidden = hidden.replace(cells[0], cells[1]);
    }
    // Items are summed in another order, which may change the last digit.
    let rounded = |cell: &str| cell.parse().map_or(cell.to_owned(), |number: f64| format!("{number:.9}"));
    let rows = |table: &str| -> BTreeSet<Vec<String>> {
        table.lines().map(|line| line.split(',').map(rounded).collect()).collect()
    };
    assert_eq!(rows(&hidden), rows(&planted.read("plain/students.csv")));
    assert_eq!(rows(&hidden).len(), 1 + STUDENTS);
}

#[test]
fn an_excluded_student_is_nowhere() {
    let planted = Planted::new();
    let runs = [
        "metrics A --all --out out/m",
        "report A --out out/r",
        "forum A --no-model --export-posts --out out/f",
    ];
    let printed = runs.map(|run| planted.run(&format!("{run} --exclude {ID}01003"), 0));
    let all =
        planted.written().into_iter().map(|(_, text)| text).chain(printed).collect::<String>().to_lowercase();
    let words: BTreeSet<&str> = all.split(|c: char| !c.is_alphanumeric()).collect();
    assert_eq!(
        ["zorvd", "quexld", "zorvc", "quexlc"].map(|word| words.contains(word)),
        [false, false, true, true]
    );
    assert_eq!(planted.read("out/m/students.csv").lines().count(), STUDENTS);
}

#[test]
fn a_missing_or_empty_key_file_stops_the_command_before_it_writes() {
    let planted = Planted(tempfile::tempdir().unwrap());
    planted.write("log.csv", "student,time\na,2024-09-30 10:00\n");
    planted.write("empty.key", " \r\n");
    for (arguments, words) in [
        ("metrics log.csv --pseudonymise missing.key", "missing.key: the key file cannot be read"),
        ("--pseudonymise empty.key report log.csv", "empty.key: the key file is empty"),
        ("pseudonymise log.csv", "name one key file"),
    ] {
        assert!(planted.run(arguments, 1).contains(words), "{arguments}");
    }
    assert_eq!(fs::read_dir(&planted.0).unwrap().count(), 2);
}
