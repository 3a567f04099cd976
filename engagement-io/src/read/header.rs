//! Opens a table: finds its separator and its header, below any title.

use std::cmp::Reverse;
use std::io::{self, Read};
use std::path::Path;

use super::chunks::{CHUNK, check_first_line};
use super::limits::{LONGEST_RECORD, MOST_COLUMNS, MOST_TITLE_ROWS, too_wide};
use super::source::Source;
use super::{Chunk, Chunks, Container, Decoder, Record, Records, Refusal, count_lines};
use crate::Error;
use crate::error::quote;

/// Moodle offers the colon for gradebooks.
const SEPARATORS: [u8; 5] = *b",;\t|:";
/// How many sheets of a workbook are searched for the table.
const MOST_SHEETS: usize = 16;

/// A heading without its case, spaces and punctuation, so that `At risk` finds `at_risk`.
pub(crate) fn heading(text: &str) -> String {
    text.chars()
        .filter(|c| !c.is_whitespace() && !"_-.\u{feff}".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// The headings as the file spells them.
    pub names: Vec<String>,
    headings: Vec<String>,
    pub separator: u8,
    pub container: Container,
    pub line: u64,
}

impl Header {
    /// The column with the first of these names that the header has.
    pub(crate) fn find(&self, names: &[&str]) -> Option<usize> {
        names
            .iter()
            .map(|name| heading(name))
            .find_map(|name| self.headings.iter().position(|found| *found == name))
    }

    /// Whether its first cell may be a whole line of CSV.
    fn is_wrapped(&self) -> bool {
        self.container.has_header() && self.names.first().is_some_and(|name| name.contains(','))
    }

    /// Refuses a column whose heading is used twice, since either could be meant.
    pub(crate) fn check_unique(&self, column: usize, path: &Path) -> Result<(), Error> {
        if self.headings.iter().filter(|found| **found == self.headings[column]).count() == 1 {
            return Ok(());
        }
        let problem = format!(
            "two columns are headed {}; rename the one that is not meant",
            quote(&self.names[column])
        );
        Err(Error::invalid(path, problem).at(self.line))
    }

    /// The error for a column that is needed and missing.
    pub(crate) fn lacks(&self, wanted: &str, remedy: &str, path: &Path) -> Error {
        if self.names.first().is_some_and(|name| name.starts_with('<')) {
            return Error::invalid(path, "looks like a web page, not a table; download it as CSV");
        }
        let shown: Vec<String> = self.names.iter().take(12).map(quote).collect();
        let more = if self.names.len() > shown.len() { ", …" } else { "" };
        let nearest = engagement_core::nearest(wanted, self.names.iter().map(String::as_str));
        let hint = nearest.map(|name| format!(" (is it {}?)", quote(name))).unwrap_or_default();
        let problem =
            format!("there is no column {}{hint} among {}{more}; {remedy}", quote(wanted), shown.join(", "));
        Error::invalid(path, problem).at(self.line)
    }
}

/// A table that is open at its first row of data.
pub(crate) struct Sheet {
    pub header: Header,
    pub chunks: Chunks,
    /// The line on which the first chunk begins.
    pub first_line: u64,
}

impl Sheet {
    /// Takes as header the early row, under any separator, that `score` likes best; then the first with several
    /// cells; then the widest. Of a workbook, it takes the first sheet that scores 2, or else the best.
    pub(crate) fn open(path: &Path, score: impl Fn(&Header) -> usize) -> Result<Self, Error> {
        let mut best: Option<(usize, Self)> = None;
        for number in 0..MOST_SHEETS {
            let opened = Source::open(path, number).and_then(|source| {
                let has_sheets = source.container == Container::Workbook;
                let found = Self::find_header(source, &score)?;
                let unwrapped = match found
                    .as_ref()
                    .is_some_and(|(score, sheet)| *score < 2 && sheet.header.is_wrapped())
                {
                    true => Self::find_header(Source::open(path, number)?.unwrapped()?, &score)?,
                    false => None,
                };
                Ok((has_sheets, found.into_iter().chain(unwrapped)))
            });
            let (has_sheets, found) = match opened {
                Err(cause) if number > 0 && cause.kind() == io::ErrorKind::NotFound => break,
                opened => opened.map_err(|cause| Error::reading(path, &cause))?,
            };
            best = best.into_iter().chain(found).min_by_key(|(score, _)| Reverse(*score));
            if !has_sheets || best.as_ref().is_some_and(|(score, _)| *score >= 2) {
                break;
            }
        }
        let empty = || Error::invalid(path, "is empty; a table needs at least its header row");
        best.map(|(_, sheet)| sheet).ok_or_else(empty)
    }

    /// The table and its score, unless it is empty.
    fn find_header(
        mut source: Source,
        score: impl Fn(&Header) -> usize,
    ) -> io::Result<Option<(usize, Self)>> {
        let (container, mut head) = (source.container, Vec::with_capacity(CHUNK));
        source.bytes.by_ref().take(CHUNK as u64).read_to_end(&mut head)?;
        // A header of thousands of columns can be longer than that.
        if count_lines(&head) == 0 {
            source.bytes.by_ref().take(LONGEST_RECORD as u64).read_to_end(&mut head)?;
        }
        // Text may have a stray zero byte, but a binary file begins with many.
        let zeros = head.iter().take(1024).filter(|&&byte| byte == 0).count();
        if head.starts_with(b"%PDF") || container == Container::Text && zeros > 2 {
            return Err(super::limits::refuse(
                "is a binary file, such as a PDF or an old or locked Excel workbook; save or download it as CSV or XLSX",
            ));
        }

        check_first_line(&head)?;
        let chunk = Chunk::of(&head);
        let mut best: Option<(_, Header, _)> = None;
        for &separator in if container == Container::Text { &SEPARATORS[..] } else { b"," } {
            let mut records = Records::new(separator);
            for _ in 0..=if container.has_header() { MOST_TITLE_ROWS } else { 0 } {
                let Some(record) = records.next(&chunk) else { break };
                if record.len() > MOST_COLUMNS {
                    return Err(too_wide());
                }
                let decoder = Decoder::of(record.cells());
                let names: Vec<String> = record.cells().map(|cell| decoder.text(cell)).collect();
                let headings = names.iter().map(|name| heading(name)).collect();
                let header = Header { names, headings, separator, container, line: record.line + 1 };
                let merit = (score(&header), record.filled() > 1, Reverse(record.line), record.filled());
                // A title or a time has a colon more often than a table is separated by them.
                let is_likely = record.filled() > 0 && (separator != b':' || merit.0 >= 2 && merit.1);
                if is_likely && best.as_ref().is_none_or(|(most, ..)| merit > *most) {
                    best = Some((merit, header, records.position()));
                }
            }
        }
        Ok(best.map(|((score, ..), header, (used, lines))| {
            // Where there is no header, the first record is number 1.
            let chunks = Chunks::new(source, head.split_off(used), header.separator, CHUNK);
            (score, Self { header, chunks, first_line: lines + u64::from(container.has_header()) })
        }))
    }

    /// Visits each row that is not blank, with its line.
    /// Unlike a log, such a table can spare no row.
    pub(crate) fn for_each_row(
        mut self,
        path: &Path,
        most_cells: usize,
        mut visit: impl FnMut(Record<'_>, u64),
    ) -> Result<(), Error> {
        let (mut chunk, mut records, mut rows) = (Chunk::default(), Records::new(self.header.separator), 0);
        let width = self.header.names.len();
        while self
            .chunks
            .next(&mut chunk)
            .map_err(|cause| Self::failure(path, &cause, self.first_line))?
            .is_some()
        {
            while let Some(record) = records.next(&chunk) {
                let refuse =
                    |problem: &str| Err(Error::invalid(path, problem).at(self.first_line + record.line));
                match record.filled() {
                    _ if record.is_broken => {
                        return refuse("a quote is opened and never closed; close or remove it");
                    }
                    0 => continue,
                    filled if filled > width => {
                        return refuse(
                            "this row has more cells than the header; quote any cell that holds a comma",
                        );
                    }
                    _ if rows * width > most_cells => {
                        return refuse(&format!(
                            "the table is over the limit of {most_cells} cells; shorten it"
                        ));
                    }
                    _ => visit(record, self.first_line + record.line),
                }
                rows += 1;
            }
            self.first_line += records.rewind();
        }
        Ok(())
    }

    /// The error for a chunk that could not be read, where `line` is the line that it would have begun on.
    pub(crate) fn failure(path: &Path, cause: &io::Error, line: u64) -> Error {
        Error::reading(path, cause)
            .at(Refusal::of(cause).is_some_and(|refusal| refusal.has_line).then_some(line))
    }
}
