//! Reading and writing files, as users have them.

#![expect(clippy::unwrap_used)]

mod containers;
mod course;
mod dates;
mod exports;
mod forms;
mod forum;
mod log;
mod overlap;
mod privacy;
mod roster;
mod site;
mod table;

use std::path::PathBuf;

use engagement_core::{Log, Progress};
use engagement_io::{Error, LogOptions, LogSummary, read_log};
use tempfile::TempDir;

const MOODLE: &str =
    "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address\n";

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", name].iter().collect()
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn read_with(bytes: impl AsRef<[u8]>, options: &LogOptions) -> Result<(Log, LogSummary), Error> {
    read_log(folder(&[("log.csv", bytes.as_ref())]).path().join("log.csv"), options, Progress::NONE)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<(Log, LogSummary), Error> {
    read_with(bytes, &LogOptions::default())
}

fn span(summary: &LogSummary) -> [String; 2] {
    [summary.first, summary.last].map(|time| time.unwrap().to_string())
}

/// Each event in words: who, when, the item, the component and the action.
fn events(log: &Log) -> Vec<String> {
    let mut all = Vec::new();
    for (person, events) in log.people() {
        for (time, what, _) in events.iter() {
            let what = &log.activities()[what.index()];
            let item = &log.items()[what.item].name;
            all.push(format!("{} | {time} | {item} | {} | {}", person.name, what.component, what.action));
        }
    }
    all
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, line: Option<u64>, words: &str) {
    let error = result.err().expect("it should be refused");
    assert!(error.line() == line && error.to_string().contains(words), "{error}");
}
