//! Tests of languages, spaces, cohesion networks and keywords.

mod cohesion;
mod csv_forum;
mod keywords;
mod language;
mod quality;
mod spaces;
mod vector_files;

use std::path::{Path, PathBuf};

use engagement_core::Time;
use engagement_core::forum::Post;

/// One of the files that `cohesion.py` writes.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn expected() -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(fixture("cohesion.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &serde_json::Value, tolerance: f64) {
    let found: Vec<f64> = found.into_iter().collect();
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    let close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn day(number: usize) -> Time {
    Time::from_seconds(86_400 * number as i64).unwrap()
}

/// One thread with a post a day, each by a new author who answers the post before.
fn thread(texts: &[&str]) -> Vec<Post> {
    let post = |(index, text): (usize, &&str)| Post {
        id: index.to_string(),
        thread: 0,
        parent: index.checked_sub(1),
        author: Some(index),
        time: day(index),
        subject: String::new(),
        text: text.to_string(),
    };
    texts.iter().enumerate().map(post).collect()
}
