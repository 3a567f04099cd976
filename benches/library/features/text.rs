//! Semantic spaces, cohesion and complexity, on a made-up forum whose vocabulary grows with it.

use std::fmt::Write;
use std::fs;
use std::io::sink;
use std::path::Path;

use engagement::core::forum::{Forum, ForumBuilder, Post, RawPost};
use engagement::core::{Progress, Time};
use engagement::text::complexity::{Complexity, Parses, Resources, WordNet, export_posts, syllables};
use engagement::text::{
    Cohesion, CohesionSettings, Grams, KeywordSettings, Language, Lsa, Space, WordVectors, folded, keywords,
    sentences, words,
};
use rand::RngExt;
use rand_pcg::Pcg64;

use super::Watch;
use crate::Result;
use crate::forum::{WEEK, week_ends};

const NONE: Progress = Progress::NONE;
const COMMON: [&str; 10] = ["the", "is", "of", "and", "that", "with", "this", "have", "what", "you"];
const SYLLABLES: [&str; 10] = ["ter", "con", "lin", "pro", "mat", "dis", "ver", "son", "al", "ing"];

pub(super) fn time(watch: &mut Watch) -> Result {
    let (size, mut random, scratch) = (watch.size, watch.random(), tempfile::tempdir()?);
    let vocabulary: Vec<String> = (0..size * 3).map(word).collect();
    let texts: Vec<String> = (0..size).map(|_| message(&vocabulary, &mut random)).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let forum = threads(&texts, watch.random())?;
    let (posts, authors) = (forum.posts(), forum.authors().len());
    let (ends, settings) = (week_ends(posts), CohesionSettings::default());
    let each_word = || texts.iter().flat_map(|text| words(text));
    let (vectors, conllu) = (word2vec(&vocabulary, &mut random)?, conllu(posts)?);
    write_wordnet(&vocabulary, scratch.path())?;
    let (parses, wordnet) = (Parses::read(conllu.as_bytes())?, WordNet::open(scratch.path())?);
    let plain = Resources { language: Some(Language::English), ..Resources::default() };
    let parsed = Resources { parses: Some(&parses), wordnet: Some(&wordnet), ..plain };

    space(watch, "Grams", &texts, || Ok(Grams::learn(&texts)));
    space(watch, "Lsa", &texts, || Ok(Lsa::learn(&texts, 300, NONE)?));
    space(watch, "WordVectors", &texts, || Ok(WordVectors::read(vectors.as_bytes(), texts.clone(), NONE)?));
    time! { watch,
        "ForumBuilder" => threads(&texts, random.clone())?,
        "sentences" => texts.iter().flat_map(|text| sentences(text)).count(),
        "words" => each_word().count(),
        "folded" => each_word().map(|word| folded(word).len()).sum::<usize>(),
        "syllables" => each_word().filter_map(|word| syllables(word, Language::English)).sum::<usize>(),
        "Language::stem" => each_word().map(|word| Language::English.stem(word).len()).sum::<usize>(),
        "Language::detect" => texts.iter().filter_map(|text| Language::detect(text)).count(),
        "Cohesion::of" => Cohesion::of(posts, authors, &settings, NONE)?,
        "Cohesion::weekly" => Cohesion::weekly(posts, authors, &ends, &settings, NONE)?,
        "keywords" => keywords(posts, &ends, &KeywordSettings::default())?,
        "export_posts" => export_posts(posts, sink())?,
        "Parses::read" => Parses::read(conllu.as_bytes())?,
        "WordNet::open" => WordNet::open(scratch.path())?,
        "Complexity" => Complexity::of_authors(posts, authors, &plain, NONE)?,
        "Complexity, with parses and WordNet" => Complexity::of_authors(posts, authors, &parsed, NONE)?,
    }
    Ok(())
}

fn space<S: Space>(watch: &mut Watch, name: &str, texts: &[&str], learn: impl Fn() -> Result<S>) {
    watch.pair(name, ("learn", learn), ("vectors", |space: &S| Ok(space.vectors(texts)?)));
}

/// A syllable for each digit.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| SYLLABLES[usize::from(digit - b'0')]).collect()
}

/// Four sentences of twelve words. Every second word is drawn by Zipf's law.
fn message(vocabulary: &[String], random: &mut Pcg64) -> String {
    let mut pair = |_| {
        let rank = (vocabulary.len() as f64).powf(random.random()) as usize;
        format!("{} {}", COMMON[random.random_range(..COMMON.len())], vocabulary[rank - 1])
    };
    [(); 4].map(|()| format!("So {}.", Vec::from_iter((0..6).map(&mut pair)).join(" "))).join(" ")
}

/// Threads of ten posts over 14 weeks, with ten posts an author on average.
fn threads(texts: &[&str], mut random: Pcg64) -> Result<Forum> {
    let mut forum = ForumBuilder::new();
    for (at, text) in texts.iter().enumerate() {
        let author = random.random_range(..texts.len() / 10);
        let [id, thread, author] = [at, at / 10 * 10, author].map(|number| (number + 1).to_string());
        let time = Time::from_seconds(1_700_000_000 + 14 * WEEK * at as i64 / texts.len() as i64)?;
        let post = RawPost::new(&id, &thread, time, text).author(&author);
        forum.push(if id == thread { post } else { post.parent(&thread) });
    }
    Ok(forum.build())
}

fn word2vec(vocabulary: &[String], random: &mut Pcg64) -> Result<String> {
    let mut file = format!("{} 50", vocabulary.len());
    for word in vocabulary {
        write!(file, "\n{word}")?;
        (0..50).try_for_each(|_| write!(file, " {:.4}", random.random_range(-1.0..1.0)))?;
    }
    Ok(file + "\n")
}

/// Every word is a noun, and each sentence a binary tree.
fn conllu(posts: &[Post]) -> Result<String> {
    let mut file = String::new();
    for post in posts {
        writeln!(file, "# newdoc id = {}", post.id)?;
        for sentence in post.text.split_inclusive('.') {
            for (id, word) in (1..).zip(sentence.split_whitespace()) {
                writeln!(file, "{id}\t{word}\t{word}\tNOUN\t_\t_\t{}\tdep\t_\t_", id / 2)?;
            }
            file.push('\n');
        }
    }
    Ok(file)
}

/// Every word has one sense, and the hypernyms form a binary tree.
fn write_wordnet(vocabulary: &[String], folder: &Path) -> Result {
    let (mut data, mut index) = (String::new(), String::new());
    for (id, word) in (1..).zip(vocabulary) {
        let pointers = if id == 1 { "000".into() } else { format!("001 @ {:08} n 0000", id / 2) };
        writeln!(data, "{id:08} 03 n 01 {word} 0 {pointers} | made up")?;
        writeln!(index, "{word} n 1 0 1 0 {id:08}")?;
    }
    for part in ["noun", "verb", "adj", "adv"] {
        fs::write(folder.join(format!("data.{part}")), &data)?;
        fs::write(folder.join(format!("index.{part}")), &index)?;
    }
    Ok(())
}
