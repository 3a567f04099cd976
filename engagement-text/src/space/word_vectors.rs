//! Pretrained word vectors.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use engagement_core::Progress;
use engagement_core::forum::Post;
use flate2::read::MultiGzDecoder;
use foldhash::{HashMap, HashSet};

use super::vector_file::VectorFile;
use super::{Space, Vectors};
use crate::error::{Error, Result, ensure};
use crate::fold::{fold_into, folded};
use crate::language::bare;
use crate::words;

/// Word vectors from a file. A text's vector is the plain sum of its words', as in ReaderBench.
///
/// The file is in word2vec's binary or text form, which is told from its content. fastText's `.vec` files are in
/// the text form, and GloVe's are too, without the first line. It is streamed, and only the words that are needed
/// are kept, so its size does not matter.
///
/// Words match in their [folded](crate::folded) form. Of the file's words that fold alike, the first without
/// capitals is used, or else the first; files list the commonest first. A missing word such as `l'examen` or
/// `tutor's` is tried again as `examen` or `tutor`.
///
/// ```
/// use engagement_text::{Progress, Space, WordVectors};
///
/// let file = "3 2\nexam 3 4\ntest 1 0\nloop 0 1\n";
/// let texts = ["Exam?", "The test."];
/// let space = WordVectors::read(file.as_bytes(), texts, Progress::NONE)?;
/// assert_eq!(space.vectors(&texts)?.cosine(0, 1), 0.6);
/// assert_eq!(space.coverage(), 2.0 / 3.0); // The file lacks "the".
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct WordVectors {
    dimensions: usize,
    words: HashMap<String, Vec<f32>>,
    coverage: f64,
}

impl WordVectors {
    /// Reads from a file the vectors of the words in these posts. A name that ends in `.gz` means gzip.
    ///
    /// # Errors
    /// As [`WordVectors::read`], with the file's name in the message.
    pub fn open<'a>(
        path: impl AsRef<Path>,
        posts: impl IntoIterator<Item = &'a Post>,
        progress: Progress,
    ) -> Result<Self> {
        let texts = posts.into_iter().flat_map(|post| [post.subject.as_str(), &post.text]);
        let file = File::open(&path).map_err(|error| Error::Data(error.to_string()));
        let is_packed = path.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let read = |file| match is_packed {
            true => Self::read(MultiGzDecoder::new(file), texts, progress),
            false => Self::read(file, texts, progress),
        };
        file.and_then(read).map_err(|error| match error {
            Error::Data(message) => Error::Data(format!("{}: {message}", path.as_ref().display())),
            other => other,
        })
    }

    /// Reads the vectors of the words in these texts. The reader needs no buffer, and may be a decompressor.
    ///
    /// # Errors
    /// If the input cannot be read, is cut short, is damaged or is of another kind; if it has over 10,000
    /// dimensions; if it has none of the words; or if the work is cancelled.
    pub fn read<'a>(
        reader: impl Read,
        texts: impl IntoIterator<Item = &'a str>,
        progress: Progress,
    ) -> Result<Self> {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        texts.into_iter().flat_map(words).for_each(|word| *uses.entry(word).or_default() += 1);
        let mut wanted: HashSet<String> =
            uses.keys().flat_map(|&word| [word, bare(word)]).map(folded).collect();

        let mut file = VectorFile::open(DecodeReaderBytes::new(reader))?;
        let mut space = Self { dimensions: file.dimensions(), words: HashMap::default(), coverage: 1.0 };
        let mut buffer = String::new();
        while let Some(word) = file.next_word(progress)? {
            let (key, is_final) = (fold_into(&word, &mut buffer), !word.contains(char::is_uppercase));
            if wanted.contains(key) && (is_final || !space.words.contains_key(key)) {
                space.words.insert(key.to_owned(), file.values()?);
                if is_final {
                    wanted.remove(key);
                }
            }
        }
        if !uses.is_empty() {
            let known = uses.iter().filter(|(word, _)| space.vector(word, &mut buffer).is_some());
            space.coverage = known.map(|it| it.1).sum::<usize>() as f64 / uses.values().sum::<usize>() as f64;
        }
        ensure!(
            space.coverage > 0.0,
            "none of the texts' words has a vector; use vectors for their language"
        );
        Ok(space)
    }

    /// The share of the texts' running words that have a vector, or 1 if they have no words. A low share suggests
    /// vectors of another language.
    pub fn coverage(&self) -> f64 {
        self.coverage
    }

    fn vector(&self, word: &str, buffer: &mut String) -> Option<&Vec<f32>> {
        let word = fold_into(word, buffer);
        self.words.get(word).or_else(|| self.words.get(bare(word)))
    }
}

impl Space for WordVectors {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let (mut values, mut buffer) = (vec![0.0; texts.len() * self.dimensions], String::new());
        for (text, sum) in texts.iter().zip(values.chunks_mut(self.dimensions)) {
            for vector in words(text).filter_map(|word| self.vector(word, &mut buffer)) {
                sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
            }
        }
        Vectors::dense(self.dimensions, values)
    }
}

impl fmt::Debug for WordVectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WordVectors");
        fields.field("words", &self.words.len()).field("dimensions", &self.dimensions).finish_non_exhaustive()
    }
}
