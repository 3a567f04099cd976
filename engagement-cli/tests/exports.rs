//! The sample exports, through `engagement inspect --json`.

#![expect(clippy::unwrap_used)]

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../engagement-io/tests/fixtures/exports");

/// The summary, or the message of a refusal.
fn inspect(name: &str, flags: &[&str]) -> Result<Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_engagement"));
    let output = command.args(["inspect", name, "--json"]).args(flags).current_dir(SAMPLES).output().unwrap();
    match output.status.code() {
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => Ok(serde_json::from_slice(&output.stdout).unwrap()),
    }
}

#[test]
fn all_sixteen_samples_give_their_answers() {
    let answers = std::fs::read(Path::new(SAMPLES).join("expected.json")).unwrap();
    let answers: serde_json::Map<String, Value> = serde_json::from_slice(&answers).unwrap();
    assert_eq!(answers.len(), 16);
    for (name, mut expected) in answers {
        let (flags, way): (&[&str], _) = match expected["error"].as_str() {
            None => (&[], ""),
            Some("year_missing") => (&["--start", "2018-01-22"], "year=2018"),
            Some(_) => (&["--date-order", "month-first"], "month_first"),
        };
        if let [flag, _] = flags {
            assert!(inspect(&name, &[]).unwrap_err().contains(flag), "{name}");
            let span = expected["resolved"][way].clone();
            (expected["first"], expected["last"]) = (span[0].clone(), span[1].clone());
        }
        let found = inspect(&name, flags).unwrap();
        for key in ["events", "users", "first", "last"] {
            assert_eq!(found[key], expected[key], "{key} of {name}");
        }
        assert_eq!(found["skipped"]["no_user"], expected["events_without_user"], "{name}");
        let rows = |count: &Value| count.as_u64().unwrap_or(0);
        assert_eq!(rows(&found["mended_rows"]), rows(&expected["shifted_rows"]), "{name}");
    }
}
