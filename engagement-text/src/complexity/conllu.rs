//! Posts out to a parser, and its CoNLL-U back in.

use std::fmt;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use engagement_core::forum::Post;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::PartOfSpeech;
use super::lines::{Fault, blame, each_line, open};
use super::surface::{is_word, letters};
use crate::Error;

const REMEDY: &str = "export the posts and parse them again with parse_posts.py";

/// The source of `parse_posts.py`, which turns what [`export_posts`] writes into CoNLL-U with spaCy.
pub const SPACY_SCRIPT: &str = include_str!("../../scripts/parse_posts.py");

/// Writes each post that has any text as a line of JSON, `{"id":"17","text":"…"}`, for a parser to read.
///
/// Authors are not written, but the text is as they wrote it, with any names in it.
///
/// # Errors
/// If `out` fails.
pub fn export_posts(posts: &[Post], out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    for post in posts.iter().filter(|post| visible(&post.text).next().is_some()) {
        writeln!(out, "{}", serde_json::json!({ "id": post.id, "text": post.text }))?;
    }
    out.flush()
}

/// The characters that a parser must keep.
fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| !c.is_whitespace() && !c.is_control() && c != '\u{feff}')
}

/// A word of a parsed sentence.
#[derive(Clone, Copy)]
pub(super) struct Word {
    /// Its lemma's number, and by how many letters the two differ in length.
    pub lemma: Option<(u32, u32)>,
    pub part: Option<PartOfSpeech>,
}

#[derive(Clone)]
pub(super) struct Sentence {
    /// There is at least one.
    pub words: Vec<Word>,
    /// The height of its dependency tree.
    pub depth: Option<usize>,
}

#[derive(Clone, Default)]
struct Parsed {
    /// The tokens, joined. They show whether the post has changed.
    spelling: String,
    sentences: Vec<Sentence>,
}

/// Why a post has no usable parse.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unparsed {
    Absent,
    Changed,
}

/// The lemmas, parts of speech and dependency trees of posts, from a parser's CoNLL-U.
///
/// Each post opens with `# newdoc id = ID`. `# language = en` gives the parser's language; without it, the parser is
/// taken to suit the forum. A multiword token counts as its words, and empty nodes are ignored. A parse is used only
/// while its tokens spell the post's text, spaces aside.
///
/// ```
/// use engagement_text::complexity::Parses;
///
/// let conllu = "# newdoc id = 17\n\
///     1\tDogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
///     2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n";
/// assert_eq!(Parses::read(conllu.as_bytes())?.posts(), 1);
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Parses {
    posts: HashMap<String, Parsed>,
    /// In lower case.
    pub(super) lemmas: Vec<String>,
    pub(super) language: Option<String>,
    pub(super) has_tags: bool,
    pub(super) has_trees: bool,
}

impl Parses {
    /// Reads a CoNLL-U file.
    ///
    /// # Errors
    /// If it cannot be read or has no post, or, with the line's number, if a row is malformed, a sentence belongs to
    /// no post or is not a tree, a post appears twice, or two languages are named.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Reader::read(open(path, REMEDY)?).map_err(|fault| blame(path.display(), fault, REMEDY))
    }

    /// Reads CoNLL-U from anywhere.
    ///
    /// # Errors
    /// As [`Parses::open`].
    pub fn read(source: impl Read) -> Result<Self, Error> {
        Reader::read(source).map_err(|fault| blame("CoNLL-U", fault, REMEDY))
    }

    /// The number of posts that were parsed.
    pub fn posts(&self) -> usize {
        self.posts.len()
    }

    /// A post's sentences that have words.
    pub(super) fn of(&self, post: &Post, is_redacted: bool) -> Result<&[Sentence], Unparsed> {
        let Parsed { spelling, sentences } = self.posts.get(post.id.trim()).ok_or(Unparsed::Absent)?;
        let (mut text, mut parsed) = (visible(&post.text).nfd(), spelling.nfd());
        let fits = if is_redacted {
            text.all(|letter| parsed.any(|found| found == letter))
        } else {
            text.eq(parsed)
        };
        if fits { Ok(sentences) } else { Err(Unparsed::Changed) }
    }
}

impl fmt::Debug for Parses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parses").field("posts", &self.posts()).finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Reader {
    parses: Parses,
    lemma_numbers: HashMap<String, u32>,
    post: Option<(String, Parsed)>,
    /// The open sentence's words, and each of its tokens' line and head.
    words: Vec<Word>,
    heads: Vec<(usize, Option<usize>)>,
    /// The last token that a multiword token has spelt already.
    spelt: usize,
}

impl Reader {
    fn read(source: impl Read) -> Result<Parses, Fault> {
        let mut reader = Self::default();
        each_line(source, |number, line| match line.strip_prefix('#') {
            Some(comment) => reader.comment(number, comment),
            None if line.is_empty() => reader.close_sentence(),
            None => reader.row(number, line).map_err(|problem| (number, problem)),
        })?;
        reader.close_post()?;
        if reader.parses.posts.is_empty() {
            return Err((1, "there is no `# newdoc id = …`, so no post".into()));
        }
        Ok(reader.parses)
    }

    fn comment(&mut self, number: usize, comment: &str) -> Result<(), Fault> {
        let (key, value) = comment.split_once('=').unwrap_or((comment, ""));
        match (key.trim(), value.trim()) {
            ("newdoc" | "newdoc id", "") => return Err((number, "`# newdoc` lacks the post's id".into())),
            ("newdoc id", id) => {
                self.close_post()?;
                if self.parses.posts.contains_key(id) {
                    return Err((number, format!("post `{id}` appears twice")));
                }
                self.post = Some((id.into(), Parsed::default()));
            }
            ("language", language) => {
                let first = self.parses.language.get_or_insert_with(|| language.into());
                if first != language {
                    return Err((number, format!("the language changes from `{first}` to `{language}`")));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn row(&mut self, number: usize, line: &str) -> Result<(), String> {
        let cells: Vec<&str> = line.splitn(11, '\t').collect();
        let &[id, form, lemma, tag, _, _, head, _, _, _] = cells.as_slice() else {
            return Err("a row of CoNLL-U has ten cells, with tabs between them".into());
        };
        let (_, post) = self.post.as_mut().ok_or("no `# newdoc id = …` says which post this is from")?;
        let next = self.heads.len() + 1;
        let unexpected = || format!("token {next} should come next, but the id is `{id}`");
        if let Some((before, nth)) = id.split_once('.') {
            return (before.parse() == Ok(next - 1) && nth.parse::<usize>().is_ok())
                .then_some(())
                .ok_or_else(unexpected);
        }
        let (first, last) = id.split_once('-').map_or((id, None), |(first, last)| (first, Some(last)));
        if first.parse() != Ok(next) {
            return Err(unexpected());
        }
        if next > self.spelt {
            post.spelling.extend(visible(form));
        }
        if let Some(last) = last {
            self.spelt = last.parse().map_err(|_| unexpected())?;
            return Ok(());
        }

        let head =
            (head != "_").then(|| head.parse().map_err(|_| format!("the head `{head}` is not a number")));
        self.heads.push((number, head.transpose()?));
        let part = part_of_speech(tag)?;
        self.parses.has_tags |= tag != "_";
        if is_word(form) {
            let lemma = (!matches!(lemma, "_" | ""))
                .then(|| (self.lemma_number(lemma), letters(form).abs_diff(letters(lemma)) as u32));
            self.words.push(Word { lemma, part });
        }
        Ok(())
    }

    fn lemma_number(&mut self, lemma: &str) -> u32 {
        *self.lemma_numbers.entry(lemma.to_lowercase()).or_insert_with_key(|lemma| {
            self.parses.lemmas.push(lemma.clone());
            self.parses.lemmas.len() as u32 - 1
        })
    }

    fn close_sentence(&mut self) -> Result<(), Fault> {
        let depth = height(&self.heads)?;
        self.parses.has_trees |= depth.is_some();
        if let Some((_, post)) = self.post.as_mut().filter(|_| !self.words.is_empty()) {
            post.sentences.push(Sentence { words: self.words.clone(), depth });
        }
        self.words.clear();
        self.heads.clear();
        self.spelt = 0;
        Ok(())
    }

    fn close_post(&mut self) -> Result<(), Fault> {
        self.close_sentence()?;
        self.parses.posts.extend(self.post.take());
        Ok(())
    }
}

fn part_of_speech(tag: &str) -> Result<Option<PartOfSpeech>, String> {
    Ok(match tag {
        "NOUN" => Some(PartOfSpeech::Noun),
        "VERB" => Some(PartOfSpeech::Verb),
        "ADJ" => Some(PartOfSpeech::Adjective),
        "ADV" => Some(PartOfSpeech::Adverb),
        "ADP" | "AUX" | "CCONJ" | "DET" | "INTJ" | "NUM" | "PART" | "PRON" | "PROPN" | "PUNCT" | "SCONJ"
        | "SYM" | "X" | "_" => None,
        // spaCy's own.
        "CONJ" | "SPACE" | "EOL" => None,
        _ => return Err(format!("`{tag}` is not a universal part-of-speech tag")),
    })
}

/// The most tokens on a path from the root, given each token's line and head. It is `None` if no head is given.
fn height(tokens: &[(usize, Option<usize>)]) -> Result<Option<usize>, Fault> {
    if tokens.iter().all(|(_, head)| head.is_none()) {
        return Ok(None);
    }
    // Tokens are numbered from 1, and 0 is above the root.
    let mut depths = vec![None; tokens.len() + 1];
    depths[0] = Some(0);
    let mut climbed = Vec::new();
    for start in 1..=tokens.len() {
        let mut token = start;
        let known = loop {
            if let Some(depth) = depths[token] {
                break depth;
            }
            let (line, head) = tokens[token - 1];
            if climbed.len() == tokens.len() {
                return Err((line, "the heads form a cycle".into()));
            }
            climbed.push(token);
            let head = head.filter(|&head| head <= tokens.len());
            token = head.ok_or_else(|| (line, "the head is not a token of this sentence".to_owned()))?;
        };
        for (token, depth) in climbed.drain(..).rev().zip(known + 1..) {
            depths[token] = Some(depth);
        }
    }
    Ok(depths.into_iter().max().flatten())
}
