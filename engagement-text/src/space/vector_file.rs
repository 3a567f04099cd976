//! Streams word2vec's text and binary forms.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use engagement_core::Progress;

use crate::error::{Error, Result, ensure};

const MOST_DIMENSIONS: usize = 10_000;
/// No line or word of a sound file is this long. The form is told from this many bytes.
const LONGEST: usize = 1 << 19;
/// How files of other kinds begin, and what to do about them.
const OTHER_KINDS: [(&[u8], &str); 4] = [
    (b"\x1f\x8b", "it is compressed with gzip; unpack it, or end its name in .gz"),
    (b"PK\x03\x04", "it is a zip archive; unpack it first"),
    (b"\xba\x16\x4f\x2f", "it is a fastText model; use the .vec file that comes with it"),
    (b"\x80", "it is a Python pickle; save it again with gensim's save_word2vec_format"),
];

pub(super) struct VectorFile<R> {
    reader: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    is_binary: bool,
    line_end: u8,
    dimensions: usize,
    /// The number of words that the first line promises, if there is such a line.
    promised: Option<u64>,
    words: u64,
    lines: u64,
    /// The current word, a separator, and its values.
    record: Vec<u8>,
    word_length: usize,
}

impl<R: Read> VectorFile<R> {
    pub(super) fn open(mut reader: R) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(LONGEST as u64).read_to_end(&mut start).map_err(unreadable)?;
        if let Some((_, remedy)) = OTHER_KINDS.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Error::Data(format!("the vectors cannot be read: {remedy}")));
        }
        let line_end = if start.contains(&b'\n') { b'\n' } else { b'\r' };
        let mut lines = start.split_inclusive(|&byte| byte == line_end);
        let blank = lines.clone().take_while(|line| line.trim_ascii().is_empty()).count();
        let first = lines.nth(blank).ok_or_else(|| Error::Data("the vector file is empty".into()))?;
        let header = match fields(first).map(parse::<u64>).collect::<Vec<_>>()[..] {
            [Some(words), Some(dimensions)] => {
                Some((words, usize::try_from(dimensions).unwrap_or(usize::MAX)))
            }
            _ => None,
        };
        ensure!(
            header.is_some() || numbers_in(first).is_some_and(|count| count > 0),
            "this is not a file of word vectors: its first line must hold the numbers of words and dimensions, \
             or a word and its values, with spaces between"
        );
        let dimensions = header.map_or_else(|| fields(first).count() - 1, |header| header.1);
        ensure!(
            (1..=MOST_DIMENSIONS).contains(&dimensions),
            "vectors must have from 1 to {MOST_DIMENSIONS} dimensions, but the first line gives {dimensions}"
        );
        let rest: usize = lines.clone().map(<[u8]>::len).sum();
        let is_binary = header.is_some() && is_binary(&start[start.len() - rest..], dimensions);

        let position = start.len() - rest - if header.is_some() { 0 } else { first.len() };
        let reader = BufReader::with_capacity(1 << 16, Cursor::new(start.split_off(position)).chain(reader));
        let (promised, lines) = (header.map(|header| header.0), blank as u64 + u64::from(header.is_some()));
        Ok(Self {
            reader,
            is_binary,
            line_end,
            dimensions,
            promised,
            words: 0,
            lines,
            record: Vec::new(),
            word_length: 0,
        })
    }

    pub(super) fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Moves to the next word, and checks that it has the right number of values.
    pub(super) fn next_word(&mut self, progress: Progress) -> Result<Option<Cow<'_, str>>> {
        if self.words.is_multiple_of(4096) {
            progress.report("reading word vectors", self.words, self.promised.unwrap_or(0))?;
        }
        if !(if self.is_binary { self.next_binary()? } else { self.next_line()? }) {
            let (promised, words) = (self.promised.unwrap_or(self.words), self.words);
            ensure!(
                promised == words,
                "the first line promises {promised} words, but there are {words}; download the file again, \
                 or correct that line if you changed the file"
            );
            return Ok(None);
        }
        // word2vec cuts long words short, even in the middle of a letter, and such words match nothing. But text
        // in another encoding would silently lose every word with an accent.
        let word = self.record[..self.word_length].trim_ascii();
        if !self.is_binary && std::str::from_utf8(word).is_err_and(|error| error.error_len().is_some()) {
            return Err(Error::Data(format!(
                "line {} is not in UTF-8; save the vector file as UTF-8",
                self.lines
            )));
        }
        Ok(Some(String::from_utf8_lossy(word)))
    }

    /// The values of the current word.
    pub(super) fn values(&self) -> Result<Vec<f32>> {
        let bytes = &self.record[self.word_length + 1..];
        let values: Option<Vec<f32>> = if self.is_binary {
            Some(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
        } else {
            fields(bytes).map(parse).collect()
        };
        // The bound keeps the sum over any text finite.
        let sound = values.filter(|values| values.iter().all(|value| value.abs() < 1e20));
        sound.ok_or_else(|| self.damaged("has a value that is not a number below 10²⁰"))
    }

    fn next_binary(&mut self) -> Result<bool> {
        self.read_until(b' ')?;
        if self.record.trim_ascii().is_empty() && !self.record.ends_with(b" ") {
            return Ok(false);
        }
        (self.words, self.word_length) = (self.words + 1, self.record.len() - 1);
        self.record.resize(self.record.len() + 4 * self.dimensions, 0);
        match self.reader.read_exact(&mut self.record[self.word_length + 1..]) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(self.damaged("is cut short")),
            other => other.map(|()| true).map_err(unreadable),
        }
    }

    fn next_line(&mut self) -> Result<bool> {
        loop {
            self.lines += 1;
            self.read_until(self.line_end)?;
            if self.record.is_empty() {
                return Ok(false);
            }
            if !self.record.trim_ascii().is_empty() {
                break;
            }
        }
        self.words += 1;
        let (line, is_gap) = (&self.record, |byte: &u8| *byte <= b' ');
        self.word_length = line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len());
        // Counting gaps is many times faster than parsing, which only the needed words are worth.
        let values = &line[self.word_length..];
        let starts = values.iter().zip(values.iter().skip(1)).map(|(a, b)| u32::from(is_gap(a) & !is_gap(b)));
        let count = starts.sum::<u32>() as usize;
        if count > self.dimensions && fields(values).next().and_then(parse::<f32>).is_none() {
            // GloVe has a few phrases, which match no word.
            self.word_length = line.len();
        } else if count != self.dimensions {
            return Err(self.damaged(&format!("has {count} values instead of {}", self.dimensions)));
        }
        Ok(true)
    }

    fn read_until(&mut self, end: u8) -> Result<()> {
        self.record.clear();
        let length = self.reader.by_ref().take(LONGEST as u64).read_until(end, &mut self.record);
        if length.map_err(unreadable)? < LONGEST {
            Ok(())
        } else {
            Err(self.damaged("runs on without an end"))
        }
    }

    fn damaged(&self, fault: &str) -> Error {
        let (unit, number) = if self.is_binary { ("word", self.words) } else { ("line", self.lines) };
        Error::Data(format!(
            "{unit} {number} {fault}; the vector file is damaged, so download or save it again"
        ))
    }
}

/// Whether what follows the first line is in the binary form. Damaged text must not be taken for it.
fn is_binary(body: &[u8], dimensions: usize) -> bool {
    let line = body.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_garbled = std::str::from_utf8(body).is_err_and(|error| error.error_len().is_some());
    let has_controls = body.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    numbers_in(line) != Some(dimensions) && (is_garbled || has_controls)
}

/// How many fields follow a line's first, if they are all numbers.
fn numbers_in(line: &[u8]) -> Option<usize> {
    fields(line).skip(1).try_fold(0, |count, field| parse::<f32>(field).map(|_| count + 1))
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty())
}

fn parse<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    std::str::from_utf8(field).ok()?.parse().ok()
}

fn unreadable(error: io::Error) -> Error {
    Error::Data(format!("the vectors cannot be read: {error}"))
}
