//! The forum study, on small files and on made-up courses.

#![expect(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use engagement::core::simulate::Simulation;
use engagement::core::{Course, Progress, Roster};
use engagement::forum::{Discussion, ForumStudy, ModelOptions, Options, Participant, Role, Standing};
use engagement::io::{CourseSource, Key};
use engagement::{Cohort, Error};
use tempfile::TempDir;

const HEADER: &str =
    "id,discussion,parent,userid,userfullname,created,subject,message,messageformat,privatereplyto\n";

/// Three weeks from Monday 30 September 2024.
const POSTS: &str = "\
    1,11,0,1,Student A,2024-09-30 09:00,Variance puzzle,<p>Why does the variance divide by n minus one?</p>,1,0\n\
    2,11,1,9,Tutor 01,2024-09-30 10:00,Re: Variance puzzle,The variance divides so to be unbiased.,1,0\n\
    3,11,2,2,Student B,2024-10-01 10:00,Re: Variance puzzle,And is the deviation unbiased too?,1,0\n\
    4,12,0,3,Student C,2024-10-08 09:00,Zebrafish homework,My histogram looks crooked.,1,0\n\
    5,12,4,3,Student C,2024-10-09 09:00,Re: Zebrafish homework,Anyone?,1,0\n\
    6,13,0,9,Tutor 01,2024-10-10 09:00,Notice,The quiz is open.,1,0\n\
    7,14,0,4,Student D,2024-10-11 09:00,Extension,May I hand in late?,1,0\n\
    8,14,7,9,Tutor 01,2024-10-15 09:00,Re: Extension,Granted in confidence.,1,4\n\
    9,13,6,1,Student A,2024-10-16 09:00,Re: Notice,See https://example.org/quiz?id=3 for the quiz.,1,0\n";

const ROSTER: &str = "student,role\nStudent A,student\nStudent B,student\nStudent C,student\nStudent D,student\n\
                      Student E,student\nTutor 01,teacher\n";

fn files(posts: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let course = "forum = 'discussion.csv'\nstart = 2024-09-30\n[roster]\nfile = 'roster.csv'\n";
    for (name, text) in [
        ("discussion.csv", &*format!("{HEADER}{posts}")),
        ("roster.csv", ROSTER),
        ("course.toml", course),
        ("course.key", "a key that is long enough for a test"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn open(posts: &str, file: &str) -> Cohort {
    Cohort::open(files(posts).path().join(file)).unwrap()
}

fn describe(cohort: Cohort, week: Option<u32>) -> Result<ForumStudy, Error> {
    ForumStudy::run(&[cohort], &Options { week, model: None, ..Options::default() }, Progress::NONE)
}

fn simulate(students: usize, cohorts: usize) -> Vec<Course> {
    Simulation { students, cohorts, weeks: 5, chapters: 4, breaks: Vec::new(), ..Simulation::default() }
        .run()
        .unwrap()
}

fn find<'a>(forum: &'a Discussion, name: &str) -> &'a Participant {
    forum.participants.iter().find(|person| person.name == name).unwrap()
}

fn waiting(forum: &Discussion) -> Vec<(&str, bool)> {
    forum.unanswered.iter().map(|question| (question.thread.as_str(), question.is_follow_up)).collect()
}

/// The text of each file that the study writes, by name.
fn written(study: &ForumStudy) -> Vec<(String, String)> {
    let folder = tempfile::tempdir().unwrap();
    let file =
        |path: &Path| (path.file_name().unwrap().to_string_lossy().into(), fs::read_to_string(path).unwrap());
    study.write(folder.path()).unwrap().iter().map(|path| file(path)).collect()
}

#[test]
fn everyone_has_a_standing_and_open_questions_are_listed() {
    let study = describe(open(POSTS, "course.toml"), None).unwrap();
    let forum = &study.cohorts[0];
    let standings =
        ["A", "B", "C", "D", "E"].map(|letter| find(forum, &format!("Student {letter}")).standing.unwrap());
    use Standing::*;
    assert_eq!(standings, [Connected, Unanswered, Isolated, Connected, Silent]);
    assert_eq!((find(forum, "Tutor 01").role, find(forum, "Tutor 01").standing), (Role::Staff, None));
    // The staff's notice is no question, nor is a web address, and the private reply is an answer.
    assert_eq!(waiting(forum), [("12", false), ("11", true)]);
    assert_eq!(forum.weekly_posts, [3, 4, 1]);

    // Student A posted in weeks 1 and 3, so the idle runs are 0, 1 and 0 weeks long.
    let value = |name, index| forum.value(find(forum, name), index);
    assert_eq!(
        [value("Student A", "activity"), value("Student A", "recurrence")],
        [Some(2.0 / 3.0), Some(1.0 / 3.0)]
    );
    assert_eq!(
        [value("Student A", "new_threads"), value("Student A", "average_length")],
        [Some(1.0), Some(3.0)]
    );
    assert_eq!(
        [value("Student E", "contribution"), value("Student E", "words_per_sentence")],
        [Some(0.0), None]
    );
    assert!(
        value("Student A", "parse_depth").is_none()
            && forum.notes.iter().any(|note| note.contains("parse_depth"))
    );

    let files = written(&study);
    let (name, table) = &files[0];
    assert!(name == "participants.csv" && table.contains("Student E,student,1,silent,0,0,0,0,0,"), "{table}");
    assert!(files.iter().all(|(_, text)| !text.contains("confidence")));
}

#[test]
fn an_answer_that_is_still_to_come_does_not_count() {
    for file in ["course.toml", "discussion.csv"] {
        let study = describe(open(POSTS, file), Some(2)).unwrap();
        assert_eq!(waiting(&study.cohorts[0])[0], ("14", false));
        assert_eq!(find(&study.cohorts[0], "Student D").standing, Some(Standing::Isolated));
    }
}

#[test]
fn a_forum_alone_knows_no_later_author_and_no_later_leaver() {
    let study = describe(open(POSTS, "discussion.csv"), Some(1)).unwrap();
    let names: Vec<_> = study.cohorts[0].participants.iter().map(|person| person.name.as_str()).collect();
    assert_eq!(names, ["Student A", "Student B", "Tutor 01"]);

    let folder = files(POSTS);
    let roster = "student,left\nStudent A,2024-10-06\nStudent B,2024-10-07\nStudent C,\nStudent D,\n";
    fs::write(folder.path().join("roster.csv"), roster).unwrap();
    let study = describe(Cohort::open(folder.path().join("course.toml")).unwrap(), Some(1)).unwrap();
    let is_enrolled = |name| find(&study.cohorts[0], name).is_enrolled;
    assert_eq!(["Student A", "Student B", "Student C"].map(is_enrolled), [false, true, true]);
}

#[test]
fn without_a_log_the_forum_alone_predicts_and_authors_off_the_gradebook_are_named() {
    let folder = files(POSTS);
    let silent: String = (0..30).map(|number| format!("Reader {number},{}\n", number % 10)).collect();
    let gradebook = format!("student,grade\nStudent A,1\nStudent B,2\nStudent C,3\nStudent D,4\n{silent}");
    fs::write(folder.path().join("roster.csv"), gradebook).unwrap();
    let study = predict(vec![Cohort::open(folder.path().join("course.toml")).unwrap().course().clone()]);
    let notes = &study.cohorts[0].notes;
    assert!(notes.iter().any(|note| note.contains("`staff`") && note.ends_with(": Tutor 01.")), "{notes:?}");
    // None of them leaves out clicks, since there are none.
    assert_eq!(study.grades.unwrap().cohorts[0].ablations.len(), 4);
}

#[test]
fn a_week_owes_nothing_to_later_posts() {
    let course = simulate(40, 1).remove(0);
    let calendar = course.calendar();
    let early = course.forum().unwrap().clone().retain(|post| calendar.week(post.time) <= 3);
    let cut = course.clone().with_forum(early);
    let [whole, cut] = [course, cut].map(|course| written(&describe(course.into(), Some(3)).unwrap()));
    assert_eq!(whole, cut);
}

#[test]
fn the_report_gets_the_same_description_as_the_study() {
    let cohort = Cohort::from(simulate(30, 1).remove(0));
    let alone = Discussion::of(&cohort, &cohort.course().at_week(4), 1).unwrap();
    let study = describe(cohort, Some(4)).unwrap();
    assert_eq!(alone, study.cohorts[0]);
    // The five views, and the posts by week.
    assert_eq!(study.page().charts().count(), 6);
}

#[test]
fn odd_posts_give_a_sound_result() {
    let rows = [
        "1,1,0,1,Student A,1727773200,Alone,One post.,1,0\n",
        "1,1,0,0,,1727773200,Nobody,By an unknown author?,1,0\n",
        "1,1,0,1,Student A,1727773200,,,1,0\n2,1,1,2,Student B,1727776800,Re:,<img src=a.png>,1,0\n",
        "2,1,77,1,Student A,1727773200,Re: Lost,My parent is missing.,1,0\n3,1,2,0,,1727776800,Re: Lost,So is mine.,1,0\n",
        "1,1,2,1,Student A,1727773200,A,The egg.,1,0\n2,1,1,2,Student B,1727773200,B,The hen.,1,0\n3,2,3,3,Student C,1727776800,C,Myself.,1,0\n",
        "1,1,0,1,Student A,1727773200,Temă,Cum rezolvăm această problemă?,1,0\n2,1,1,2,Student B,1729776800,,这个问题很难。,1,0\n\
         3,1,1,3,Student C,1729779800,,Je ne sais pas résoudre ce problème.,1,0\n",
        "1,1,0,1,<script>alert(1)</script>,1727773200,=1+<script>alert(2)</script>,Hi<script>alert(3)</script>,1,0\n",
    ];
    for posts in rows {
        let study = describe(open(posts, "discussion.csv"), None).unwrap();
        let forum = &study.cohorts[0];
        assert_eq!(forum.posts, posts.lines().count(), "{posts}");
        assert!(
            forum
                .participants
                .iter()
                .flat_map(|person| &person.values)
                .flatten()
                .all(|value| value.is_finite())
        );
        for (name, text) in written(&study) {
            assert!(!text.contains("alert(3)") && !text.contains(",=1+"), "{name} of {posts}");
            assert!(
                name != "index.html" || !(text.contains("<script>alert") || text.contains("NaN")),
                "{posts}"
            );
        }
    }
    // A reply whose thread has lost its start did not start it.
    let study = describe(open(rows[3], "discussion.csv"), None).unwrap();
    assert_eq!(find(&study.cohorts[0], "Student A").new_threads, 0);
}

#[test]
fn what_cannot_be_studied_is_refused_with_the_cause() {
    let refusal = |cohort, week| describe(cohort, week).unwrap_err().to_string();
    let course = simulate(30, 1).remove(0);
    let strangers = POSTS.replace("Student", "Visitor");
    let strangers =
        open(&strangers.replace("2024-", "2022-"), "discussion.csv").course().forum().unwrap().clone();
    let no_forum = Course::from_log(course.log().clone()).unwrap();
    assert!(refusal(no_forum.into(), None).contains("has no forum"));
    let strangers = strangers
        .rewrite(|author| engagement::core::forum::Author { id: None, ..author.clone() }, str::to_owned);
    assert!(refusal(course.with_forum(strangers).into(), None).contains("authors are in the course"));
    assert!(refusal(open(POSTS, "discussion.csv"), Some(9)).contains("has no week 9"));
}

#[test]
fn under_pseudonyms_no_name_or_text_is_written() {
    let mentions = "Quillon Quillon Varda asks again. Vardas Frage. Tema Vardei.";
    let posts = POSTS.replace("Student C", "Quillon Varda").replace("Anyone?", mentions);
    let folder = files(&posts);
    let mut source = CourseSource::open(folder.path().join("discussion.csv")).unwrap();
    source.privacy.key = Some(Key::read(folder.path().join("course.key")).unwrap());
    let cohorts = [Cohort::load(source, Progress::NONE).unwrap()];
    let study = ForumStudy::run(&cohorts, &Options::default(), Progress::NONE).unwrap();
    assert!(study.cohorts[0].keywords.iter().any(|keyword| keyword.word == "variance"));
    for (name, text) in written(&study) {
        for secret in ["quillon", "vard", "student a,", "tutor 01", "zebrafish homework", "looks crooked"] {
            assert!(!text.to_lowercase().contains(secret), "{name} has {secret}");
        }
    }
    fs::write(folder.path().join("posts.jsonl"), "").unwrap();
    assert!(study.write(folder.path()).unwrap_err().to_string().contains("has the posts' text"));
    let export = Options { export_posts: true, ..Options::default() };
    assert!(
        ForumStudy::run(&cohorts, &export, Progress::NONE).unwrap_err().to_string().contains("pseudonyms")
    );
}

#[test]
fn cohorts_differ_only_where_they_were_made_to() {
    let mut courses = simulate(120, 2);
    let differences = |courses: &[Course]| {
        let cohorts: Vec<Cohort> = courses.iter().cloned().map(Cohort::from).collect();
        let study = ForumStudy::run(&cohorts, &Options { model: None, ..Options::default() }, Progress::NONE)
            .unwrap();
        let found = study.comparisons[0].differences.iter().filter(|found| found.adjusted_p_value < 0.05);
        found.map(|found| (found.index.clone(), found.second_higher > 0.5)).collect::<Vec<_>>()
    };
    assert_eq!(differences(&courses), []);
    let wordy = courses[1].forum().unwrap().clone().rewrite(Clone::clone, |text| text.replace(". ", " and "));
    courses[1] = courses[1].clone().with_forum(wordy);
    assert!(differences(&courses).contains(&("words_per_sentence".into(), true)));
}

fn predict(courses: Vec<Course>) -> ForumStudy {
    let cohorts: Vec<Cohort> = courses.into_iter().map(Cohort::from).collect();
    let model = ModelOptions { grade_cap: Some(80.0), repeats: 3, sizes: vec![8], ..ModelOptions::default() };
    ForumStudy::run(&cohorts, &Options { model: Some(model), ..Options::default() }, Progress::NONE).unwrap()
}

/// The same course with each listed student's grade changed.
fn regraded(course: &Course, grade: impl Fn(&str, f64) -> f64) -> Course {
    let mut members = course.roster().unwrap().members().to_vec();
    members.iter_mut().for_each(|member| member.grade = member.grade.map(|old| grade(&member.student, old)));
    let regraded = Course::new(
        course.log().clone(),
        Some(Roster::enrolment_list(members).unwrap()),
        course.settings().clone(),
    );
    regraded.unwrap().with_forum(course.forum().unwrap().clone())
}

#[test]
fn grades_that_follow_from_study_are_predicted_within_and_across_cohorts() {
    let study = predict(simulate(120, 2));
    let grades = study.grades.as_ref().unwrap();
    for cohort in &grades.cohorts {
        let [lstm, ridge, mean] = [&cohort.lstm, &cohort.ridge, &cohort.mean].map(|score| score.pooled.r2);
        assert!(lstm > 0.2 && ridge > 0.2 && mean <= 0.0, "{lstm} {ridge} {mean}");
        assert!(cohort.predictions.iter().all(|row| row.actual == row.grade.min(80.0) / 80.0));
        assert_eq!(cohort.ablations.len(), 6);
    }
    assert!(study.model_findings()[0].contains("from the forum alone"));
    assert!(grades.transfers[0].lstm.r2 > 0.2, "{:?}", grades.transfers);
    let files = written(&study);
    let (_, models) = files.iter().find(|(name, _)| name == "grade_models.csv").unwrap();
    // Each cohort has three models, one size and six ablations in each repeat.
    assert_eq!(models.lines().count(), 1 + 2 * 10 * 3 + 3);
}

#[test]
fn a_test_students_grade_reaches_no_prediction_of_their_repeat() {
    let course = simulate(45, 1).remove(0);
    let first_repeat = |course: Course| {
        let rows = predict(vec![course]).grades.unwrap().cohorts.remove(0).predictions.into_iter();
        rows.filter(|row| row.repeat == 1).map(|row| (row.student, row.lstm, row.ridge)).collect::<Vec<_>>()
    };
    let before = first_repeat(course.clone());
    let is_tested = |name: &str| before.iter().any(|row| row.0 == name);
    assert_eq!(
        before,
        first_repeat(regraded(&course, |name, old| if is_tested(name) { 100.0 - old } else { old }))
    );
}

#[test]
fn too_few_grades_or_equal_ones_are_not_modelled() {
    let same = regraded(&simulate(40, 1)[0], |_, _| 50.0);
    for (course, why) in [(simulate(12, 1).remove(0), "needs 30 students"), (same, "all the same")] {
        let study = predict(vec![course]);
        assert!(
            study.grades.is_none() && study.findings.last().unwrap().contains(why),
            "{:?}",
            study.findings
        );
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| written(&predict(simulate(35, 1))))
    };
    assert!(on(1) == on(3));
}

/// The counts are from a plain reading of the file in Python.
#[test]
#[ignore = "needs ../shared/data"]
fn a_real_forum_is_read_whole() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/forum/bicycles-meta.csv");
    let cohort = Cohort::open(path).unwrap();
    let merged = cohort.provenance().unwrap().forum.as_ref().unwrap().merged;
    let forum = describe(cohort, None).unwrap().cohorts.remove(0);
    assert_eq!((forum.posts + merged, forum.threads, forum.participants.len()), (3872, 453, 311));
    assert_eq!(forum.unanswered.iter().filter(|question| !question.is_follow_up).count(), 14);
}
