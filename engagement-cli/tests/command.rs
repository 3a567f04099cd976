//! The command, as a user runs it.

#![expect(clippy::unwrap_used)]

use std::fs;
use std::process::Command;

use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// Runs the command, checks its exit code, and returns all that it printed.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> String {
        let output = Command::new(env!("CARGO_BIN_EXE_engagement"))
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{printed}");
        printed
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_simulated_log_becomes_a_report_that_says_what_it_inferred() {
    let folder = Folder::with(&[]);
    assert!(folder.run("simulate --students 30 --seed 4 --out c", 0).contains("made up"));
    let printed = folder.run("report c/log.csv --out r --threads 1", 0);
    assert!(
        printed.contains("Start: 26 Sep 2022") && printed.contains("Staff: “Tutor 01” and “Tutor 02”"),
        "{printed}"
    );
    assert!(folder.read("r/index.html").contains("cannot see students who never clicked"));

    folder.run("report c/course.toml --week 3 --out w", 0);
    let result: serde_json::Value = serde_json::from_str(&folder.read("w/result.json")).unwrap();
    let cohort = &result["cohorts"][0];
    assert_eq!(
        (cohort["weeks"].as_array().unwrap().len(), cohort["students"][0]["grade"].is_null()),
        (3, true)
    );

    let summary: serde_json::Value =
        serde_json::from_str(&folder.run("inspect c/log.csv --json", 0)).unwrap();
    assert_eq!(summary["events"], folder.read("c/log.csv").lines().count() - 1);
    assert!(summary["first"].as_str().unwrap().starts_with("2022-09-26T"));
}

#[test]
fn an_empty_log_and_a_single_event_work() {
    let folder =
        Folder::with(&[("none.csv", "student,time\n"), ("one.csv", "student,time\na,\"3 May, 10:00\"\n")]);
    let header =
        "student,events,sessions,idf,entropy,entropy_cov,active_days,last_seen,chapters_opened,status\n";
    for command in ["report", "metrics --all"] {
        folder.run(&format!("{command} none.csv --out none"), 0);
        folder.run(&format!("{command} one.csv --start 2021-05-03 --out one"), 0);
    }
    assert_eq!(folder.read("none/students.csv"), header);
    assert_eq!(
        folder.read("one/students.csv"),
        format!("{header}a,1,1,0,0,,1,2021-05-03T10:00:00,0,active\n")
    );
}

#[test]
fn bad_input_exits_with_1_and_loses_nothing() {
    let log = "student,time\na,2024-01-01\n";
    let folder = Folder::with(&[("weekly.csv", log), ("bad.csv", "student,time\na,soon\n")]);
    assert!(
        folder
            .run("metrics bad.csv --out out", 1)
            .starts_with("error: bad.csv, line 2: “soon” is not a date")
    );
    assert!(folder.run("metrics missing.csv --out out", 1).contains("check the path"));
    assert!(folder.run("metrics weekly.csv --out .", 1).contains("would be overwritten"));
    folder.run("metrics weekly.csv --out out --start tomorrow", 1);
    assert_eq!((folder.read("weekly.csv"), fs::read_dir(&folder.0).unwrap().count()), (log.into(), 2));
}

#[test]
fn a_fitted_model_predicts_the_same_once_saved() {
    let rows: String =
        (0..30).map(|i| format!("s{i},{i},{},{}\n", ["a", "b"][i % 2], 2 * i + 10 * (i % 2))).collect();
    let train = format!("student,x,kind,y\n{rows}");
    let folder = Folder::with(&[
        ("train.csv", &train),
        ("test.csv", "kind,x\nb,4\na,9\n"),
        ("far.csv", "kind,x\nb,40\na,50\n"),
        ("gap.csv", "kind,x\nb,4\na,\n"),
    ]);
    let printed =
        folder.run("fit train.csv --target y --model pcr --predict test.csv --save m.json --out a", 0);
    assert!(printed.contains("look like names or ids: student"), "{printed}");
    let predictions = folder.read("a/predictions.csv");
    assert!(
        predictions
            .lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap().parse::<f64>().unwrap().round())
            .eq([18.0, 18.0])
    );
    folder.run("predict test.csv --model m.json --out b", 0);
    assert_eq!(folder.read("b/predictions.csv"), predictions);

    assert!(folder.run("predict gap.csv --model m.json", 1).contains("gap.csv, line 3: `x` is missing"));
    folder.run("fit train.csv --target y --model lasso --impute --predict gap.csv", 0);
    assert!(
        folder
            .run("fit train.csv --target y --model pcr --save train.csv", 1)
            .contains("would be overwritten")
    );
    assert!(folder.run("fit train.csv --target z --model pcr", 1).contains("`z` is not a column"));
    assert!(
        folder
            .run("fit train.csv --target y --model pcr --save a/./result.json --out a", 1)
            .contains("twice")
    );
    assert!(folder.run("predict far.csv --model m.json", 0).contains("1 predicted row lies well outside"));
    assert_eq!(folder.read("train.csv"), train);
}

#[test]
fn sequences_follow_the_course_file_and_a_saved_model_scores_them_again() {
    let folder = Folder::with(&[]);
    folder.run("simulate --students 30 --weeks 3 --chapters 2 --out c", 0);
    let with_path = |path: &str| {
        let text = format!("optimal_path = {path}\n{}", folder.read("c/course.toml"));
        fs::write(folder.0.path().join("c/path.toml"), text).unwrap();
    };
    with_path(r#"["Chapter 1 video", "Chaptre 1 quiz"]"#);
    let printed = folder.run("sequences c/path.toml --out s", 1);
    assert!(printed.contains("line 1") && printed.contains("did you mean “Chapter 1 quiz”"), "{printed}");
    assert!(folder.run("sequences c/course.toml --bands 60,40 --out s", 1).contains("rising"));
    assert!(folder.run("sequences c/log.csv --save m.json --out s", 1).contains("needs a roster"));

    with_path(r#"["Chapter 1 video", "Chapter 1 quiz"]"#);
    let printed = folder.run("sequences c/path.toml --week 2 --block forum --save m.json --out s", 0);
    assert!(printed.contains("the one that you gave: 2 steps"), "{printed}");
    assert!(
        folder.read("s/sequences.csv").starts_with("student,length,distance,similarity,bigrams,trigrams,")
    );
    assert!(folder.run("sequences c/path.toml --model m.json --out t", 0).contains("this very cohort"));
    assert_eq!(folder.read("t/sequences.csv"), folder.read("s/sequences.csv"));
}

#[test]
fn a_model_of_one_year_lists_the_next() {
    let (folder, [old, new]) = (Folder::with(&[]), ["c/1-made-up-course-2022", "c/2-made-up-course-2023"]);
    folder.run("simulate --students 120 --cohorts 2 --out c", 0);
    assert!(folder.run(&format!("risk train {old} --week 4 --model m.json"), 0).contains("label: outcome"));
    folder.run(&format!("risk score {new} --week 4 --model m.json --top 5 --out s"), 0);
    assert!(folder.read("s/risk.csv").starts_with("student,risk,rank,reasons,"));
    folder.run(&format!("risk backtest {old} {new} --out b"), 0);
    assert_eq!(folder.read("b/backtest.csv").lines().count(), 1 + 4 * 3);

    assert!(folder.run(&format!("risk score {new} --week 15"), 1).contains("has no week 15"));
    fs::write(folder.0.path().join("m.json"), &folder.read("m.json")[..50]).unwrap();
    assert!(folder.run(&format!("risk score {new} --model m.json"), 1).contains("not a whole saved model"));
}

#[test]
fn tuning_measures_its_winner_on_rows_that_it_never_saw() {
    let rows = |yes: usize| {
        (0..100).map(|x| format!("{x},{}\n", if x < yes { "yes" } else { "no" })).collect::<String>()
    };
    let folder =
        Folder::with(&[("t.csv", &format!("x,y\n{}", rows(40))), ("few.csv", &format!("x,y\n{}", rows(5)))]);
    let printed =
        folder.run("tune t.csv --target y --family logistic,tree --population 4 --generations 2", 0);
    assert!(printed.contains("on 20 rows that the search never saw"), "{printed}");
    assert!(folder.read("results/candidates.csv").starts_with("generation,family,auc,settings\n1,logistic,"));
    assert!(folder.run("tune few.csv --target y", 1).contains("`y` is `yes` in only 5 rows"));
}

#[test]
fn tuning_learns_nothing_from_ids_and_blames_the_right_cause() {
    let rows: String = (0..60).map(|id| format!("{id},{},{}\n", id % 2, id / 30)).collect();
    let folder = Folder::with(&[
        ("t.csv", &format!("Student ID,target,y\n{rows}")),
        ("gap.csv", &format!("id,target,y\n{rows}60,,1\n")),
        ("bare.csv", "id,y\n1,0\n2,1\n"),
    ]);
    let printed = folder.run("tune t.csv --target y --family tree,tree --population 4 --generations 1", 0);
    assert!(printed.contains("ids: Student ID") && printed.contains("best of 4 candidates"), "{printed}");
    assert!(folder.run("tune t.csv --target y --population 2", 1).starts_with("error: the setting"));
    assert!(folder.run("tune bare.csv --target y", 1).contains("no column to predict `y` from"));
    let printed = folder.run("tune gap.csv --target y", 1);
    assert!(printed.contains("line 62: `target` is missing") && !printed.contains("--impute"), "{printed}");
    assert!(folder.run("risk backtest t.csv --population 8", 1).contains("--paper"));
}
