//! Textual complexity, against counts made on paper and against outside references.

mod cohesion;
mod conllu;
mod surface;
mod wordnet;

use engagement_core::forum::Post;
use engagement_text::Progress;
use engagement_text::complexity::{Complexity, Resources};

/// Posts from their authors and texts. Their ids count from 1.
fn posts(written: &[(usize, &str)]) -> Vec<Post> {
    let post = |(&(author, text), id): (&(usize, &str), usize)| Post {
        id: id.to_string(),
        thread: 0,
        parent: None,
        author: Some(author),
        time: "2024-09-30 09:00".parse().expect("a time"),
        subject: String::new(),
        text: text.into(),
    };
    written.iter().zip(1..).map(post).collect()
}

/// The indices of these authors, and of one more who never posted.
fn measure(written: &[(usize, &str)], resources: Resources) -> Complexity {
    let authors = written.iter().map(|(author, _)| author + 2).max().unwrap_or(1);
    Complexity::of_authors(&posts(written), authors, &resources, Progress::NONE).expect("indices")
}

fn value(found: &Complexity, name: &str, author: usize) -> Option<f64> {
    found.index(name).expect("a known index").values[author]
}

#[track_caller]
fn assert_values(found: &Complexity, author: usize, expected: &[(&str, f64)]) {
    for &(name, expected) in expected {
        let value = value(found, name, author);
        assert!(
            value.is_some_and(|value| (value - expected).abs() < 1e-6),
            "{name} is {value:?}, not {expected}"
        );
    }
}

#[track_caller]
fn assert_missing(found: &Complexity, name: &str, reason: &str) {
    let index = found.index(name).expect("a known index");
    assert!(index.values.iter().all(Option::is_none), "{index:?}");
    assert!(index.missing.as_ref().is_some_and(|said| said.contains(reason)), "{index:?}");
}
