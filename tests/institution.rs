//! Many courses at once.

#![expect(clippy::unwrap_used)]

use std::fs;
use std::ops::ControlFlow;

use engagement::Error;
use engagement::core::{Progress, Step, date};
use engagement::institution::{Change, Input, Institution, Options, Product};
use engagement::io::{CourseSource, Key};
use tempfile::TempDir;

/// Twenty students who click on each of 28 days from `first`, but for two who stop after a week.
fn course(name: &str, first: i16, stop: [usize; 2]) -> String {
    let days = std::iter::successors(Some(date(first, 9, 2)), |day| day.tomorrow().ok()).take(28).enumerate();
    let clicks = days.flat_map(|(number, day)| (0..20).map(move |student| (number, day, student)));
    let rows = clicks.filter(|(number, _, student)| *number < 7 || !stop.contains(student));
    rows.map(|(number, day, student)| {
        format!("{name},Student {student:02},{day} 10:00,Item {}\n", number / 7)
    })
    .collect()
}

struct Site(TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn try_run(
        &self,
        courses: &[&str],
        options: &Options,
        has_key: bool,
        progress: Progress<'_>,
    ) -> Result<Institution, Error> {
        let [log, key, out] = ["site.csv", "key", "out"].map(|name| self.0.path().join(name));
        fs::write(&log, format!("course,student,time,item\n{}", courses.concat())).unwrap();
        fs::write(&key, "a key that is long enough for this test").unwrap();
        let mut source = CourseSource::open(&log)?;
        source.privacy.key = has_key.then(|| Key::read(&key).unwrap());
        let Input::Site(site) = Input::load(source, &out, Progress::NONE)? else {
            panic!("it has several courses")
        };
        Institution::run(site, options, out, progress)
    }

    fn run(&self, courses: &[&str], options: &Options) -> Institution {
        self.try_run(courses, options, false, Progress::NONE).unwrap()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join("out").join(file)).unwrap()
    }

    fn since_last(&self) -> Options {
        Options { previous: Some(self.0.path().join("out")), ..Options::default() }
    }
}

fn skipped(found: &Institution) -> Vec<bool> {
    found.courses.iter().map(|course| course.is_unchanged).collect()
}

fn alerts(found: &Institution) -> Vec<(&str, usize, Option<Change>)> {
    let listed =
        found.students.iter().filter(|student| !student.alerts.is_empty() || student.change.is_some());
    listed.map(|student| (&student.student[8..], student.alerts.len(), student.change)).collect()
}

#[test]
fn adding_a_course_changes_no_other_and_only_changes_are_run_again() {
    let [a, b, c] =
        [("A", [1, 2]), ("B", [2, 3]), ("C", [4, 5])].map(|(name, stop)| course(name, 2024, stop));
    let (site, fresh, options) = (Site::new(), Site::new(), Options::default());
    assert_eq!(skipped(&site.run(&[&a, &b], &options)), [false, false]);
    let second = site.run(&[&c, &a, &b], &options);
    assert_eq!(
        (skipped(&second), &second.students),
        (vec![true, true, false], &fresh.run(&[&c, &a, &b], &options).students)
    );
    for file in ["A/index.html", "A/result.json", "B/students.csv", "students.csv", "index.html"] {
        assert!(site.read(file) == fresh.read(file), "{file}");
    }

    fs::remove_file(site.0.path().join("out/B/weekly.csv")).unwrap();
    assert_eq!(
        skipped(&site.run(&[&c, &a.replacen("10:00", "10:01", 1), &b], &options)),
        [false, false, true]
    );
    let tables = Options { product: Product::Tables { all: false }, ..options };
    assert_eq!(skipped(&site.run(&[&c, &a, &b], &tables)), [false; 3]);
    assert!(site.read("A/index.html") == fresh.read("A/index.html"));

    // What is left of a course that has gone is kept, apart from this run's results.
    assert!(site.run(&[&a, &b], &tables).findings.concat().contains("1 course that did not run"));
    assert!(!site.0.path().join("out/C").exists());
    assert!(site.read("_earlier/C/index.html") == fresh.read("C/index.html"));
}

#[test]
fn a_run_that_stops_is_taken_up_where_it_was() {
    let (site, courses) = (Site::new(), ["A", "B", "C", "D"].map(|name| course(name, 2024, [1, 2])));
    let (courses, stop) = (courses.each_ref().map(String::as_str), |_: Step<'_>| ControlFlow::Break(()));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let stopped =
        one_thread.install(|| site.try_run(&courses, &Options::default(), false, Progress::new(&stop)));
    assert!(stopped.unwrap_err().is_cancelled());
    let left = site.0.path().join("out/.writing-left");
    fs::create_dir(&left).unwrap();
    assert_eq!(
        (skipped(&site.run(&courses, &Options::default())), left.exists()),
        (vec![true, false, false, false], false)
    );
}

#[test]
fn alerts_are_new_continuing_or_cleared() {
    let (site, old) = (Site::new(), course("Old", 2023, [8, 9]));
    let first =
        site.run(&[&course("A", 2024, [1, 2]), &course("B", 2024, [2, 3]), &old], &Options::default());
    assert_eq!(alerts(&first), [("02", 2, None), ("01", 1, None), ("03", 1, None)]);
    assert!(site.read("index.html").contains(r#"href="./A/index.html""#) && first.students.len() == 20);

    // Course B fails, which clears nobody.
    let courses = [&course("A", 2024, [2, 4]), "B,Student 01,never,Item\n", &old];
    let second = site.run(&courses, &site.since_last());
    let [new, continuing, cleared] = [Change::New, Change::Continuing, Change::Cleared].map(Some);
    assert_eq!(
        alerts(&second),
        [("02", 2, continuing), ("04", 1, new), ("03", 1, continuing), ("01", 0, cleared)]
    );
    assert_eq!(second.failures().map(|(course, _)| course).collect::<Vec<_>>(), ["B"]);
    // Running the same days again must not turn new alerts into old ones.
    assert_eq!(alerts(&site.run(&courses, &site.since_last())), alerts(&second));
}

#[test]
fn pseudonyms_hold_across_courses_and_cannot_be_compared_with_names() {
    let (site, courses) =
        (Site::new(), [course("A", 2024, [1, 2]), course("B", 2024, [2, 3]).replace("Item 0", "Student 19")]);
    let courses = courses.each_ref().map(String::as_str);
    site.run(&[courses[0], courses[1], &course("Gone", 2024, [1, 2])], &Options::default());
    let error = site.try_run(&courses, &site.since_last(), true, Progress::NONE).unwrap_err();
    assert!(error.to_string().contains("under the same key"), "{error}");
    let found = site.try_run(&courses, &Options::default(), true, Progress::NONE).unwrap();
    assert_eq!((found.students.len(), found.students[0].alerts.len()), (20, 2));
    assert!(["out/Gone", "out/_earlier"].iter().all(|folder| !site.0.path().join(folder).exists()));
    for file in
        ["index.html", "result.json", "students.csv", "B/index.html", "B/result.json", ".courses/B.json"]
    {
        assert!(!site.read(file).contains("Student 0") && !site.read(file).contains("Student 1"), "{file}");
    }
}

#[test]
fn the_first_release_of_the_result_can_be_compared_with() {
    let site = Site::new();
    let student = r#"{"student":"Student 05","name":"Student 05","id":null,"courses":["A"],"clicks":7,"last_seen":null,
        "alerts":[{"course":"A","reasons":""}],"change":null}"#;
    fs::create_dir(site.0.path().join("out")).unwrap();
    fs::write(site.0.path().join("out/result.json"), format!(r#"{{"format":1,"students":[{student}]}}"#))
        .unwrap();
    let found = site.run(&[&course("A", 2024, [1, 2]), &course("B", 2024, [1, 2])], &site.since_last());
    assert_eq!(alerts(&found)[2], ("05", 0, Some(Change::Cleared)));
}
