//! How good the spaces are on real data, in a `shared` folder beside the checkout. `--nocapture` shows the figures.
#![allow(clippy::print_stdout)]

use std::path::{Path, PathBuf};

use engagement_core::forum::Post;
use engagement_text::*;

use crate::csv_forum;

fn shared(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(file)
}

fn forum() -> (Vec<Post>, usize) {
    csv_forum::read(shared("forum/bicycles-meta.csv"))
}

/// The sentences of each pair in turn, and people's scores for the pairs.
fn pairs(file: &str, delimiter: u8, [first, second, score]: [usize; 3]) -> (Vec<String>, Vec<f64>) {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).delimiter(delimiter).quoting(delimiter == b',');
    let rows: Vec<_> = reader.from_path(shared(file)).unwrap().records().map(|row| row.unwrap()).collect();
    let texts = rows.iter().flat_map(|row| [row[first].to_owned(), row[second].to_owned()]);
    (texts.collect(), rows.iter().map(|row| row[score].parse().unwrap()).collect())
}

fn english() -> (Vec<String>, Vec<f64>) {
    pairs("similarity/stsb-en-dev.csv", b',', [0, 1, 2])
}

fn romanian() -> (Vec<String>, Vec<f64>) {
    pairs("similarity/ro-sts-dev.tsv", b'\t', [1, 2, 0])
}

fn embed<S: Space>(texts: &[String], learn: impl Fn(&[&str]) -> S) -> Vectors {
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    learn(&texts).vectors(&texts).unwrap()
}

/// The share of replies that are nearer to their own thread's opening post than to any other's. A tie is a miss.
fn retrieval<S: Space>(learn: impl Fn(&[&str]) -> S) -> f64 {
    let (openings, replies): (Vec<_>, Vec<_>) = forum().0.into_iter().partition(|post| post.parent.is_none());
    let texts = openings.iter().chain(&replies).map(|post| format!("{}\n\n{}", post.subject, post.text));
    let vectors = embed(&texts.collect::<Vec<_>>(), learn);
    let hits = replies.iter().enumerate().filter(|(index, reply)| {
        let cosines = vectors.cosines(openings.len() + index, 0..openings.len());
        let own = cosines[openings.iter().position(|opening| opening.thread == reply.thread).unwrap()];
        cosines.iter().filter(|&&cosine| cosine >= own).count() == 1
    });
    hits.count() as f64 / replies.len() as f64
}

fn agreement<S: Space>((texts, scores): (Vec<String>, Vec<f64>), learn: impl Fn(&[&str]) -> S) -> f64 {
    let vectors = embed(&texts, learn);
    let cosines: Vec<f64> =
        (0..scores.len()).map(|pair| vectors.cosine(2 * pair, 2 * pair + 1).into()).collect();
    spearman(&cosines, &scores)
}

fn figures<S: Space>(name: &str, learn: impl Fn(&[&str]) -> S) -> [f64; 3] {
    let found = [retrieval(&learn), agreement(english(), &learn), agreement(romanian(), &learn)];
    println!("{name}: replies nearest their thread, Spearman in English and in Romanian: {found:.3?}");
    found
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_default_space_meets_its_targets() {
    let [replies, english, romanian] = figures("default", Grams::learn);
    assert!(replies >= 0.22 && english >= 0.75 && romanian >= 0.75);
}

#[test]
#[ignore = "needs ../shared/data"]
fn lsa_does_as_well_as_scikit_learns() {
    let [replies, english, romanian] =
        figures("LSA", |texts| Lsa::learn(texts, 300, Progress::NONE).unwrap());
    assert!(replies >= 0.168 && english >= 0.6 && romanian >= 0.6);
}

#[test]
#[ignore = "needs ../shared/data, and in the folder $VECTORS en.bin and ro.bin from fixtures/spacy_vectors.py"]
fn pretrained_word_vectors_follow_peoples_scores() {
    let from = |name: &'static str| {
        move |texts: &[&str]| {
            let file = std::fs::File::open(Path::new(&std::env::var("VECTORS").unwrap()).join(name)).unwrap();
            WordVectors::read(file, texts.iter().copied(), Progress::NONE).unwrap()
        }
    };
    let found = [
        retrieval(from("en.bin")),
        agreement(english(), from("en.bin")),
        agreement(romanian(), from("ro.bin")),
    ];
    println!("word vectors: {found:.3?}");
    assert!(found[0] > 0.02 && found[1] > 0.4 && found[2] > 0.4);
}

#[test]
#[cfg(feature = "transformer")]
#[ignore = "needs ../shared/data, downloads 480 MB and takes minutes"]
fn sentence_transformers_follow_peoples_scores() {
    let model = Transformer::download(Transformer::DEFAULT, Progress::NONE).unwrap();
    let [replies, english, romanian] = figures(Transformer::DEFAULT, |_| &model);
    // By chance, about one reply in a thousand would be nearest to its own thread.
    assert!(replies >= 0.1 && english >= 0.75 && romanian >= 0.75);
}

#[test]
#[ignore = "needs ../shared/data"]
fn languages_are_told_from_single_sentences() {
    let share = |texts: Vec<String>, language| {
        texts.iter().filter(|text| Language::detect(text) == Some(language)).count() as f64
            / texts.len() as f64
    };
    let posts = forum().0.into_iter().map(|post| post.text).collect();
    let found = [
        share(posts, Language::English),
        share(english().0, Language::English),
        share(romanian().0, Language::Romanian),
    ];
    println!("detected in posts, English sentences and Romanian sentences: {found:.3?}");
    assert!(found.iter().all(|&share| share > 0.85));
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_real_forum_has_telling_keywords_and_weeks_that_stay_as_they_were() {
    let (posts, authors) = forum();
    let found = keywords(&posts, &[], &KeywordSettings::default()).unwrap();
    let found: Vec<_> = found.iter().map(|keyword| keyword.word.as_str()).collect();
    println!("{found:?}");
    assert!(
        ["question", "bike", "site", "tag"].iter().all(|word| found.iter().any(|it| it.starts_with(word)))
    );

    let (ends, settings) = (csv_forum::week_ends(&posts), CohesionSettings::default());
    let all = Cohesion::weekly(&posts, authors, &ends, &settings, Progress::NONE).unwrap();
    let early =
        Cohesion::weekly(&posts[..all[99].posts.end], authors, &ends[..100], &settings, Progress::NONE);
    assert!(early.unwrap() == all[..100]);
}

/// The correlation of the ranks, with ties sharing theirs.
fn spearman(first: &[f64], second: &[f64]) -> f64 {
    // How many values are lower less how many are higher is twice the rank's distance from the mean rank.
    let centred = |all: &[f64]| -> Vec<f64> {
        all.iter().map(|one| all.iter().map(|other| f64::from(one.total_cmp(other) as i8)).sum()).collect()
    };
    let (first, second) = (centred(first), centred(second));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt()
}
