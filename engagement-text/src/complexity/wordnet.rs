//! Senses and hypernyms, from WordNet's database files.

use std::fmt;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use super::lines::{Fault, blame, each_line, open};
use crate::Error;

const REMEDY: &str = "give WordNet's `dict` folder, such as /usr/share/wordnet from Debian's wordnet-base";

/// The most synsets on a path to a root. WordNet's own longest has 20.
const LONGEST_PATH: usize = 200;

/// A part of speech that WordNet covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum PartOfSpeech {
    /// A common noun.
    Noun,
    /// A verb other than an auxiliary.
    Verb,
    /// An adjective.
    Adjective,
    /// An adverb.
    Adverb,
}

/// What WordNet holds for one lemma as one part of speech.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Senses {
    /// The number of its senses.
    pub count: usize,
    /// The number of paths from those senses up to a root, through hypernyms and instance hypernyms.
    pub paths: u64,
    /// The mean number of synsets on those paths, both ends included.
    pub depth: f64,
}

/// The English WordNet.
///
/// ```no_run
/// use engagement_text::complexity::{PartOfSpeech, WordNet};
///
/// let wordnet = WordNet::open("/usr/share/wordnet")?;
/// assert_eq!(wordnet.senses("dog", PartOfSpeech::Noun).map(|dog| dog.count), Some(7));
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone)]
pub struct WordNet {
    /// In the order of [`PartOfSpeech`].
    lemmas: [HashMap<Box<str>, Senses>; 4],
}

impl WordNet {
    /// Reads the `index.*` and `data.*` files of a folder in Princeton's format.
    ///
    /// # Errors
    /// If one of the eight files is absent, empty or malformed. The message names the file and the line.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let mut lemmas: [_; 4] = Default::default();
        for (lemmas, part) in lemmas.iter_mut().zip(["noun", "verb", "adj", "adv"]) {
            *lemmas = read_part(folder.as_ref(), part)?;
        }
        Ok(Self { lemmas })
    }

    /// The senses of a lemma in lower case, with `_` between its words. Inflected forms are not found.
    pub fn senses(&self, lemma: &str, part: PartOfSpeech) -> Option<Senses> {
        self.lemmas[part as usize].get(lemma).copied()
    }
}

impl fmt::Debug for WordNet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordNet").finish_non_exhaustive()
    }
}

fn read_part(folder: &Path, part: &str) -> Result<HashMap<Box<str>, Senses>, Error> {
    let mut synsets = Synsets::default();
    each_entry(&folder.join(format!("data.{part}")), |line| {
        let (id, hypernyms) = synset(line).ok_or("this is not a WordNet synset")?;
        synsets.hypernyms.insert(id, hypernyms);
        Ok(())
    })?;

    let mut lemmas = HashMap::default();
    each_entry(&folder.join(format!("index.{part}")), |line| {
        let (lemma, senses) = index_entry(line).ok_or("this is not an entry of a WordNet index")?;
        let Paths { count, length } = synsets.paths_from_all(&senses, &mut Vec::new())?;
        lemmas
            .insert(lemma.into(), Senses { count: senses.len(), paths: count, depth: length / count as f64 });
        Ok(())
    })?;
    Ok(lemmas)
}

fn each_entry(path: &Path, mut take: impl FnMut(&str) -> Result<(), String>) -> Result<(), Error> {
    let mut is_empty = true;
    let read = each_line(open(path, REMEDY)?, |number, line| {
        // The licence's lines are indented.
        if line.is_empty() || line.starts_with(' ') {
            return Ok(());
        }
        is_empty = false;
        take(line).map_err(|problem| (number, problem))
    });
    let fault: Option<Fault> = read.err().or_else(|| is_empty.then(|| (1, "the file has no entries".into())));
    fault.map_or(Ok(()), |fault| Err(blame(path.display(), fault, REMEDY)))
}

/// The id and the hypernyms in `id file type #words (word n)… #pointers (symbol id part words)… | gloss`.
fn synset(line: &str) -> Option<(u32, Vec<u32>)> {
    let mut fields = line.split_ascii_whitespace();
    let id = fields.next()?.parse().ok()?;
    let words = u16::from_str_radix(fields.nth(2)?, 16).ok()?;
    let pointers: usize = fields.nth(2 * usize::from(words))?.parse().ok()?;
    let mut hypernyms = Vec::new();
    for _ in 0..pointers {
        let (symbol, target, _) = (fields.next()?, fields.next()?, fields.nth(1)?);
        if matches!(symbol, "@" | "@i") {
            hypernyms.push(target.parse().ok()?);
        }
    }
    Some((id, hypernyms))
}

/// The lemma and its synsets in `lemma part #senses #symbols symbol… #senses #tagged id…`.
fn index_entry(line: &str) -> Option<(&str, Vec<u32>)> {
    let mut fields = line.split_ascii_whitespace();
    let lemma = fields.next()?;
    let count: usize = fields.nth(1)?.parse().ok()?;
    let symbols: u16 = fields.next()?.parse().ok()?;
    let senses: Vec<u32> =
        fields.skip(usize::from(symbols) + 2).map(|id| id.parse().ok()).collect::<Option<_>>()?;
    (count > 0 && senses.len() == count).then_some((lemma, senses))
}

/// Some paths to a root: how many, and their total length.
#[derive(Clone, Copy, Default)]
struct Paths {
    count: u64,
    length: f64,
}

#[derive(Default)]
struct Synsets {
    hypernyms: HashMap<u32, Vec<u32>>,
    known: HashMap<u32, Paths>,
}

impl Synsets {
    /// `below` is the way by which `ids` were reached. A link back into it is ignored, since some releases of
    /// WordNet have a cycle.
    fn paths_from_all(&mut self, ids: &[u32], below: &mut Vec<u32>) -> Result<Paths, String> {
        let mut all = Paths::default();
        for &id in ids {
            if !below.contains(&id) {
                let paths = self.paths_from(id, below)?;
                all =
                    Paths { count: all.count.saturating_add(paths.count), length: all.length + paths.length };
            }
        }
        Ok(all)
    }

    fn paths_from(&mut self, id: u32, below: &mut Vec<u32>) -> Result<Paths, String> {
        if let Some(&paths) = self.known.get(&id) {
            return Ok(paths);
        }
        if below.len() == LONGEST_PATH {
            return Err(format!("this word has over {LONGEST_PATH} levels of hypernyms"));
        }
        let hypernyms = self.hypernyms.remove(&id);
        let hypernyms = hypernyms.ok_or_else(|| format!("the data file lacks synset {id:08}"))?;
        below.push(id);
        let above = self.paths_from_all(&hypernyms, below)?;
        below.pop();
        let count = above.count.max(1);
        let paths = Paths { count, length: above.length + count as f64 };
        self.known.insert(id, paths);
        Ok(paths)
    }
}
