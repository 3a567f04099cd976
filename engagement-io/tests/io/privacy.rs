//! Pseudonyms, exclusions and roles.

use std::fs;

use engagement_core::{Course, Item, Metrics};
use engagement_io::{CourseSource, Folder, Key, Loaded, Output, People, Provenance};

use crate::*;

const SECRET: &[u8] = b"a secret that is long enough";
const ROSTER: &str = "student,grade,Email address,group\nZorv Quexl,70,zq@example.org,G\nUlm Vrex (22),30,u2@example.org,G\n\
                      Ulm Vrex (23),50,u3@example.org,G\nNyx Plim,10,np@example.org,G\n";
const FORUM: &str = "id,discussion,parent,userid,userfullname,created,subject,message\n\
                     1,1,0,21,Zorv Quexl,1727690400,Help,Is Ulm here?\n\
                     2,1,1,22,Ulm Vrex,1727694000,Re: Help,\"Yes zorv, see zq@example.org\"\n";

/// Three students who click, two of them namesakes; one who does not; a teacher; and an administrator.
fn files(keys: &str) -> TempDir {
    let rows = [
        ("Zorv Quexl", 21, "Page: Notes by Quexl", "Course module viewed"),
        ("Zorv Quexl", 21, "User: Zorv Quexl", "User profile viewed"),
        ("Ulm Vrex", 22, "Page: Notes by Quexl", "Course module viewed"),
        ("Ulm Vrex", 23, "Page: Notes by Vrex", "Course module viewed"),
        ("Ulm Vrex", 23, "URL: Lab at 192.0.2.7", "Course module viewed"),
        ("Tutor Okt", 5, "Course: C", "Course updated"),
        ("Admin User", 2, "Course: C", "Course backup created"),
    ];
    let row = |(minute, (name, id, item, action))| {
        format!(
            "2024-09-30 10:0{minute},{name},-,{item},System,{action},The user with id '{id}' acted.,web,192.0.2.1\n"
        )
    };
    let log = MOODLE.to_owned() + &rows.into_iter().enumerate().map(row).collect::<String>();
    let keys = format!("log = 'log.csv'\nforum = 'posts.csv'\nroster.file = 'grades.csv'\n{keys}");
    let texts = [("log.csv", &*log), ("grades.csv", ROSTER), ("posts.csv", FORUM), ("course.toml", &keys)];
    let folder = folder(&texts.map(|(name, text)| (name, text.as_bytes())));
    fs::write(folder.path().join("key"), SECRET).unwrap();
    folder
}

fn key(secret: &[u8]) -> Result<Key, Error> {
    Key::read(folder(&[("key", secret)]).path().join("key"))
}

fn open(folder: &TempDir, is_hidden: bool) -> CourseSource {
    let mut source = CourseSource::open(folder.path()).unwrap();
    source.privacy.key = is_hidden.then(|| key(SECRET).unwrap());
    source
}

fn load(keys: &str, is_hidden: bool) -> Result<(Course, Provenance), Error> {
    open(&files(keys), is_hidden).load(Progress::NONE)
}

/// Those of `words` that are anywhere in what was loaded.
fn left_in<'a>(loaded: &(Course, Provenance), words: &[&'a str]) -> Vec<&'a str> {
    let all = format!("{loaded:?}").to_lowercase();
    words.iter().copied().filter(|word| all.contains(word)).collect()
}

fn names(course: &Course) -> Vec<String> {
    course.view().students().iter().map(|student| student.name.clone()).collect()
}

#[test]
fn a_pseudonym_is_hmac_sha_256_however_the_key_was_saved() {
    // From Python's hmac: the first 16 bytes for b"name:zorv quexl", in base 20 with the lowest digit first.
    let expected = "P-nqdpsjphzpvb";
    let text = str::from_utf8(SECRET).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [SECRET, format!("\u{feff}{text}\n").as_bytes(), &utf16] {
        assert_eq!(key(saved).unwrap().pseudonym("Zorv Quexl"), expected);
    }
    assert_ne!(key(b"another secret, as long").unwrap().pseudonym("Zorv Quexl"), expected);
    assert!(!format!("{:?}", key(SECRET).unwrap()).contains("secret"));
}

#[test]
fn a_key_that_would_hide_nothing_is_refused() {
    assert_refused(key(b"\n"), None, "is empty");
    assert_refused(key(b"secret"), None, "too short");
    assert_refused(key(&[7; 70_000]), None, "too large");
}

#[test]
fn one_pseudonym_joins_the_log_the_roster_and_the_forum() {
    let planted = ["zorv", "quexl", "ulm", "vrex", "nyx", "okt", "example.org", "\"21\"", "\"23\""];
    assert_eq!(left_in(&load("", false).unwrap(), &planted), planted);
    let loaded = load("staff = ['Tutor Okt']\nname = 'Okt on statistics'", true).unwrap();
    assert_eq!(left_in(&loaded, &planted), [""; 0]);

    let (view, forum) = (loaded.0.view(), loaded.0.forum().unwrap());
    let mut students: Vec<_> = view
        .students()
        .iter()
        .map(|student| {
            let posts = forum.authors().iter().any(|author| author.id.as_deref() == student.id);
            (student.grade.unwrap() as u32, student.events.len(), posts)
        })
        .collect();
    students.sort_unstable();
    assert_eq!(students, [(10, 0, false), (30, 1, true), (50, 2, false), (70, 2, true)]);
    assert_eq!(forum.authors()[0].name, key(SECRET).unwrap().pseudonym("Zorv Quexl"));
    assert!(loaded.0.roster().unwrap().members()[0].attributes.keys().eq(["group"]));
}

#[test]
fn settings_that_name_an_item_go_on_matching_it() {
    let keys = "[chapters.items]\n1 = ['Notes by Quexl']\n2 = ['Notes by Vrex']";
    for is_hidden in [false, true] {
        let metrics = Metrics::of(&load(keys, is_hidden).unwrap().0.view()).unwrap();
        assert_eq!((metrics.chapters.numbers().len(), metrics.chapters.unmatched().len()), (2, 0));
    }
}

#[test]
fn ip_addresses_are_never_kept() {
    assert_eq!(left_in(&load("", false).unwrap(), &["192.0.2", "lab at"]), ["lab at"]);
}

#[test]
fn an_excluded_student_leaves_no_trace() {
    let pseudonym = key(SECRET).unwrap().pseudonym("Zorv Quexl");
    for (who, is_hidden) in
        [("zorv  quexl", false), ("21", false), ("ZQ@example.org", false), (&pseudonym, true)]
    {
        let loaded = load(&format!("exclude = '{who}'"), is_hidden).unwrap();
        assert_eq!(left_in(&loaded, &["zorv", "quexl", "zq@", "\"21\"", &pseudonym.to_lowercase()]), [""; 0]);
        let (course, Provenance { log, removed, .. }) = loaded;
        assert_eq!((names(&course).len(), course.forum().unwrap().posts().len(), log.events), (3, 1, 5));
        assert_eq!((removed[0].people, removed[0].rows, removed[0].posts), (1, 2, 1));
    }
}

#[test]
fn an_exclusion_must_fit_exactly_one_person() {
    assert_refused(load("exclude = 'Zorv Quexel'", false), Some(4), "matches nobody");
    assert_refused(load("exclude = 'Ulm Vrex'", false), Some(4), "fits 2 people");
    let (course, _) = load("exclude = 22", false).unwrap();
    let view = course.view();
    let namesake = view.students().iter().find(|student| student.id == Some("23")).unwrap();
    assert_eq!((view.students().len(), namesake.grade), (3, Some(50.0)));
}

#[test]
fn people_are_kept_or_dropped_by_role() {
    let in_log = |keys: &str| {
        let (course, _) = load(keys, false).unwrap();
        course.log().people().map(|(person, _)| person.id.clone().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(in_log(""), "2 5 22 23 21");
    assert_eq!(in_log("drop = 'administrators'"), "5 22 23 21");
    assert_eq!(in_log("keep = 'students'"), "22 23 21");
    assert_eq!(in_log("drop = 'teachers'\nstaff = [21]"), "2 22 23");
    assert_eq!(in_log("drop = ['students', 'teachers']"), "2");

    let (course, provenance) = load("keep = 'teachers'", false).unwrap();
    assert_eq!(names(&course), ["Tutor Okt"]);
    let removed: Vec<_> =
        provenance.removed.iter().map(|removed| (removed.role.unwrap(), removed.people)).collect();
    assert_eq!(removed, [(People::Students, 4), (People::Administrators, 1)]);
}

#[test]
fn messages_quote_no_cell_under_pseudonyms() {
    let folder = files("");
    fs::write(folder.path().join("grades.csv"), "student,left\nUlm Vrex,ask Zorv\n").unwrap();
    assert_refused(open(&folder, false).load(Progress::NONE), Some(2), "“ask Zorv” under");
    assert_refused(open(&folder, true).load(Progress::NONE), Some(2), "“…” under “…” is not a date");
}

#[test]
fn a_copy_reads_back_as_the_same_course_without_what_was_written() {
    let folder = files("administrators = [2]");
    let (source, copy) = (open(&folder, true), folder.path().join("copy"));
    // The second time, it replaces itself.
    (0..2).for_each(|_| assert_eq!(source.write_pseudonymised(&copy, Progress::NONE).unwrap().len(), 4));
    let [(original, _), (again, _)] =
        [&source, &CourseSource::open(&copy).unwrap()].map(|source| source.load(Progress::NONE).unwrap());
    let scores = |course: &Course| Metrics::of(&course.view()).unwrap().students;
    assert_eq!(
        (scores(&again), again.roster(), again.settings()),
        (scores(&original), original.roster(), original.settings())
    );
    let wordless = original.forum().unwrap().clone().rewrite(Clone::clone, |_| String::new());
    assert_eq!(again.forum(), Some(&wordless));

    assert_refused(
        source.write_pseudonymised(folder.path(), Progress::NONE),
        None,
        "not from an earlier copy",
    );
    assert_refused(open(&folder, false).write_pseudonymised(&copy, Progress::NONE), None, "without a key");
}

/// Loads these files, with a key.
fn hidden(files: &[(&str, &str)]) -> (TempDir, CourseSource) {
    let folder = folder(&files.iter().map(|(name, text)| (*name, text.as_bytes())).collect::<Vec<_>>());
    let source = open(&folder, true);
    (folder, source)
}

#[test]
fn moodles_own_words_stay_whatever_people_are_called() {
    let log = "student,time,item,component,action\n\
               Curso Tarea,2024-09-30 10:00,Curso: Álgebra,Sistema,Post created\n\
               Admin Usuario,2024-09-30 10:01,Usuario: Zorv Post,Sistema,Post created\n\
               Zorv Post,2024-09-30 10:02,Tarea: Ensayo de Post,Tarea,Post created\n";
    let (_files, source) = hidden(&[
        ("course.toml", "log = 'log.csv'\nroster.file = 'r.csv'"),
        ("log.csv", log),
        ("r.csv", "First name,Last name,Email address\nZorv,Post,post@example.org\n"),
    ]);
    let (course, _) = source.load(Progress::NONE).unwrap();
    let (items, activities) = (course.log().items(), course.log().activities());
    assert_eq!(items.iter().filter_map(Item::kind).collect::<Vec<_>>(), ["Curso", "Tarea", "Usuario"]);
    assert!(items.iter().all(|item| !item.name.contains("Post")));
    assert!(activities.iter().all(|activity| activity.action == "Post created"));
}

#[test]
fn names_are_hidden_under_a_heading_that_we_do_not_know() {
    let (_files, source) = hidden(&[
        ("course.toml", "log = 'log.csv'\nroster.file = 'r.csv'"),
        ("log.csv", "student,time,item\n1,2024-09-30 10:00,Essay by Zorv Quexl\n"),
        ("r.csv", "student,Opiskelija\n1,\"Quexl, Zorv\"\n2,\"Vrex, Ulm\"\n"),
    ]);
    assert_eq!(left_in(&source.load(Progress::NONE).unwrap(), &["zorv", "quexl", "essay"]), ["essay"]);
}

#[test]
fn last_years_student_is_hidden_in_this_years_titles() {
    let cohort = |student: &str| {
        let log = format!(
            "student,time,item\nNyx Plim,2024-09-30,Notes\n{student},2024-09-30,Essay by Zorv Quexl\n"
        );
        hidden(&[("course.toml", "log = 'log.csv'"), ("log.csv", &log)])
    };
    let [(_first, first), (_second, second)] = ["Zorv Quexl", "Ulm Vrex"].map(cohort);
    let mut sources = [first, second];
    let loaded = CourseSource::load_all(&sources, Progress::NONE).unwrap();
    assert_eq!(left_in(&loaded[1], &["zorv", "quexl", "essay"]), ["essay"]);
    assert_eq!(loaded[0].0.log().items(), loaded[1].0.log().items());

    for source in &mut sources {
        (source.privacy.key, source.privacy.exclude) = (None, vec!["Zorv Quexl".into()]);
    }
    let loaded = CourseSource::load_all(&sources, Progress::NONE).unwrap();
    assert_eq!(left_in(&loaded[1], &["zorv", "quexl", "vrex"]), ["vrex"]);
}

#[test]
fn a_site_hides_its_people_in_every_course_and_in_their_names() {
    let log = "course,student,time,item\nSandbox Zorv Quexl,Zorv Quexl,2024-09-30,Notes\n\
               \"Sandbox Quexl, Zorv\",Zorv Quexl,2024-09-30,Notes\n\
               4711,Ulm Vrex,2024-09-30,Talk by Quexl and Nyx Plim\n";
    let roster =
        "course,student,user id\nSandbox Zorv Quexl,Zorv Quexl,4711\nSandbox Zorv Quexl,Nyx Plim,4712\n";
    let keys = "name = 'Site of Vrex'\nlog = 'log.csv'\nroster.file = 'r.csv'";
    let (files, source) = hidden(&[("course.toml", keys), ("log.csv", log), ("r.csv", roster)]);
    let Loaded::Many(site) = source.load_or_split(files.path(), Progress::NONE).unwrap() else { panic!() };
    let sandbox = format!("Sandbox {}", key(SECRET).unwrap().pseudonym("Zorv Quexl"));
    let names: Vec<&str> = site.courses.iter().map(|course| course.name.as_str()).collect();
    assert_eq!(names, ["4711", &sandbox, &format!("{sandbox} (2)")]);
    assert!(!site.name.contains("Vrex"));
    for course in site.courses {
        let loaded = course.source.unwrap().load(Progress::NONE).unwrap();
        assert_eq!(left_in(&loaded, &["zorv", "quexl", "vrex", "nyx", "plim"]), [""; 0]);
    }
}

#[test]
fn results_under_pseudonyms_are_never_left_beside_others() {
    let files = folder(&[("log.csv", b"input")]);
    let write = |name: &str, is_hidden: bool| {
        let folder = Folder::from(files.path());
        let folder = if is_hidden { folder.pseudonymised() } else { folder };
        let mut output = Output::create(folder, [files.path().join("log.csv").as_path()])?;
        output.file(name, |file| write!(file, "{name} {is_hidden}"))?;
        output.commit().map(drop)
    };
    for earlier in ["a.csv", "1-maths/a.csv"] {
        write(earlier, false).unwrap();
        assert_refused(write("b.csv", true), None, "a.csv: was not written under pseudonyms");
        write(earlier, true).unwrap();
        write("b.csv", true).unwrap();
    }
    write("a.csv", false).unwrap();
    assert_refused(write("b.csv", true), None, "may name people");
}

#[test]
fn a_copy_keeps_the_grade_that_was_chosen() {
    let (files, source) = hidden(&[
        ("course.toml", "log = 'log.csv'\n[roster]\nfile = 'r.csv'\ngrade = 'Overall'"),
        ("log.csv", "student,time\ns1,2024-09-30 10:00\n"),
        ("r.csv", "student,Grade,Overall\ns1,A,70\ns2,A,75\n"),
    ]);
    source.write_pseudonymised(files.path().join("copy"), Progress::NONE).unwrap();
    let (copy, _) = CourseSource::open(files.path().join("copy")).unwrap().load(Progress::NONE).unwrap();
    assert!(copy.roster().unwrap().members().iter().map(|member| member.grade).eq([Some(70.0), Some(75.0)]));
}

#[test]
fn a_table_loses_its_ids_and_keeps_its_measurements() {
    let files = folder(&[("t.csv", b"user id,emails sent,phone,y\n7,1,0.5,1\n8,2,1.5,2\n")]);
    let table = key(SECRET).unwrap().read_table(files.path().join("t.csv"), &["y"]).unwrap().table;
    assert_eq!(
        ["user id", "emails sent", "phone"].map(|name| table.numeric(name).is_ok()),
        [false, true, true]
    );
}
