//! From a file to bytes, and from bytes to text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use serde::Serialize;

use super::limits::{Allowance, Capped};
use super::rows::Rows;
use super::workbook;
use crate::Error;

/// The kinds of file that can hold a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Container {
    /// Delimited text, such as CSV.
    #[default]
    Text,
    /// XLSX or ODS.
    Workbook,
    /// JSON or JSON Lines.
    Json,
}

/// A file's table as delimited text: unpacked, with no byte-order mark, and with UTF-16 turned into UTF-8.
pub(super) struct Source {
    pub bytes: Box<dyn Read + Send>,
    pub container: Container,
    /// How many of the file's own bytes have been taken.
    taken: Arc<AtomicU64>,
    size: u64,
}

/// A file that counts the bytes that are taken from it.
pub(super) struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| _ = self.1.fetch_add(read as u64, Ordering::Relaxed))
    }
}

impl Seek for Counted {
    fn seek(&mut self, place: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(place)
    }
}

impl Source {
    /// Opens a file. Of a workbook, it is the table that begins on the sheet of this number.
    pub(super) fn open(path: &Path, sheet: usize) -> io::Result<Self> {
        let (file, taken) = (File::open(path)?, Arc::default());
        let size = file.metadata()?.len();
        let (mut file, allowance) = (BufReader::new(Counted(file, Arc::clone(&taken))), Allowance::of(size));
        let unpacked: Box<dyn Read + Send> = match file.fill_buf()? {
            [b'P', b'K', 3, 4, ..] => {
                let rows = Rows::of(move |rows| workbook::read(file.into_inner(), allowance, sheet, rows))?;
                return Ok(Self { bytes: Box::new(rows), container: Container::Workbook, taken, size });
            }
            [0x1f, 0x8b, ..] => Box::new(Capped(MultiGzDecoder::new(file), allowance)),
            _ => Box::new(file),
        };
        let bytes = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
        Ok(Self { bytes: Box::new(bytes), container: Container::Text, taken, size })
    }

    #[cfg(test)]
    pub(super) fn of(bytes: &[u8]) -> Self {
        let bytes = Box::new(io::Cursor::new(bytes.to_vec()));
        Self { bytes, container: Container::Text, taken: Arc::default(), size: 0 }
    }

    /// The bytes of the file that have been read, and its size.
    pub(super) fn progress(&self) -> (u64, u64) {
        (self.taken.load(Ordering::Relaxed).min(self.size), self.size)
    }
}

/// Turns a file's cells into text.
#[derive(Clone, Copy)]
pub(crate) struct Decoder(pub &'static Encoding);

impl Decoder {
    /// The decoder that suits these cells. Only a log's distinct cells need to be looked at.
    pub(crate) fn of<'a>(cells: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut cells: Vec<&[u8]> = cells.into_iter().filter(|cell| !cell.is_ascii()).collect();
        // Threads find the cells in any order, which must not sway the result.
        cells.sort_unstable();
        cells.dedup();
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&cells.join(&b' '), true);
        Self(detector.guess(None, Utf8Detection::Allow))
    }

    /// The text, without the spaces around it.
    pub(crate) fn text(self, cell: &[u8]) -> String {
        let text = self.0.decode_without_bom_handling(cell).0;
        // A space after the separator keeps the cell's quotes from counting as quotes.
        let quoted = text.strip_prefix(' ').and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
        quoted.unwrap_or(&text).trim().to_owned()
    }
}

/// The whole of a text file, which may be gzipped. It is refused if it holds over `most_bytes`.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read =
        Source::open(path, 0).and_then(|source| source.bytes.take(most_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::reading(path, &cause))? as u64 > most_bytes {
        return Err(Error::invalid(
            path,
            format!("is over the limit of {most_bytes} bytes; check that it is the right file"),
        ));
    }
    Ok(Decoder::of([&bytes[..]]).0.decode_without_bom_handling(&bytes).0.into_owned())
}
