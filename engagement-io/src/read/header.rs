//! Opens a table: finds its separator and its header, below any title.

use std::cmp::Reverse;
use std::io;
use std::path::Path;

use super::chunks::{CHUNK, read_fully};
use super::source::Source;
use super::{Chunk, Chunks, Decoder, Record, Records};
use crate::Error;
use crate::error::quote;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const MOST_TITLE_ROWS: usize = 20;
const MOST_COLUMNS: usize = 10_000;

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

    /// Adds a column that is made from others.
    pub(crate) fn push(&mut self, name: &str) {
        self.names.push(name.to_owned());
        self.headings.push(heading(name));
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
        if self.names.first().is_some_and(|name| name.starts_with(['[', '{', '<'])) {
            return Error::invalid(path, "looks like JSON or a web page, not a table; download it as CSV");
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
    /// cells; then the widest.
    pub(crate) fn open(path: &Path, score: impl Fn(&Header) -> usize) -> Result<Self, Error> {
        let failed = |cause: io::Error| Error::reading(path, &cause);
        let (mut source, mut head) = (Source::open(path).map_err(failed)?, vec![0; CHUNK]);
        let read = read_fully(&mut source.bytes, &mut head).map_err(failed)?;
        head.truncate(read);
        if head.starts_with(b"PK\x03\x04") || head[..read.min(1024)].contains(&0) {
            return Err(Error::invalid(
                path,
                "is a workbook or another binary file, not text; save or download it as CSV",
            ));
        }

        let chunk = Chunk::of(&head);
        let mut best: Option<(_, Header, _)> = None;
        for separator in SEPARATORS {
            let mut records = Records::new(separator);
            for _ in 0..=MOST_TITLE_ROWS {
                let Some(record) = records.next(&chunk) else { break };
                if record.len() > MOST_COLUMNS {
                    let problem = format!(
                        "has over {MOST_COLUMNS} columns, which is the limit; check that it is a CSV table"
                    );
                    return Err(Error::invalid(path, problem).at(record.line + 1));
                }
                let decoder = Decoder::of(record.cells());
                let names: Vec<String> = record.cells().map(|cell| decoder.text(cell)).collect();
                let headings = names.iter().map(|name| heading(name)).collect();
                let header = Header { names, headings, separator, line: record.line + 1 };
                let score = score(&header);
                let merit = (score, record.filled() > 1, Reverse(record.line), record.filled());
                if record.filled() > 0 && best.as_ref().is_none_or(|(most, ..)| merit > *most) {
                    best = Some((merit, header, records.position()));
                }
            }
        }
        let (_, header, (used, lines)) =
            best.ok_or_else(|| Error::invalid(path, "is empty; a table needs at least its header row"))?;
        let chunks = Chunks::new(source, head.split_off(used), header.separator, CHUNK);
        Ok(Self { header, chunks, first_line: lines + 1 })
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
        match cause.kind() {
            io::ErrorKind::FileTooLarge => Error::invalid(
                path,
                "this line is over 1 MB long, which is the limit; check that the file is a CSV table",
            )
            .at(line),
            _ => Error::reading(path, cause),
        }
    }
}
