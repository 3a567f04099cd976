//! From a file to bytes, and from bytes to text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use serde::Serialize;

use super::limits::{Allowance, Capped};
use super::rows::Rows;
use super::{json, workbook};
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
    /// A Parquet file, or a folder of them. It needs the feature `parquet`.
    Parquet,
}

impl Container {
    /// Whether it has a row of headings, which a title may stand above, rather than named fields.
    pub(super) fn has_header(self) -> bool {
        matches!(self, Self::Text | Self::Workbook)
    }
}

/// A file's table as delimited text.
pub(super) struct Source {
    pub bytes: Box<dyn Read + Send>,
    pub container: Container,
    /// How many of the file's own bytes have been taken.
    taken: Arc<AtomicU64>,
    size: u64,
}

/// A file that counts the bytes that are taken from it.
pub(super) struct Counted(File, Arc<AtomicU64>);

impl Counted {
    /// The file, its count and its size.
    fn open(path: &Path) -> io::Result<(BufReader<Self>, Arc<AtomicU64>, u64)> {
        let (file, taken) = (File::open(path)?, Arc::default());
        let size = file.metadata()?.len();
        Ok((BufReader::new(Self(file, Arc::clone(&taken))), taken, size))
    }
}

/// A text file's bytes: unpacked, with no byte-order mark, and with UTF-16 turned into UTF-8.
fn text(mut file: BufReader<Counted>, size: u64) -> io::Result<impl Read + Send> {
    let unpacked: Box<dyn Read + Send> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(Capped(MultiGzDecoder::new(file), Allowance::of(size))),
        _ => Box::new(file),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked))
}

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
    /// Opens a file's table. Of a workbook, it is the table that begins on the sheet of this number.
    pub(super) fn open(path: &Path, sheet: usize) -> io::Result<Self> {
        if path.is_dir() {
            return Self::of_parquet(path);
        }
        let (mut file, taken, size) = Counted::open(path)?;
        if file.fill_buf()?.starts_with(b"PAR1") {
            return Self::of_parquet(path);
        }
        let (container, bytes): (_, Box<dyn Read + Send>) = if file.fill_buf()?.starts_with(b"PK\x03\x04") {
            let read =
                move |rows: &mut Rows| workbook::read(file.into_inner(), Allowance::of(size), sheet, rows);
            (Container::Workbook, Box::new(Rows::of(read)?))
        } else {
            let (mut text, mut start) = (text(file, size)?, Vec::new());
            text.by_ref().take(256).read_to_end(&mut start)?;
            let is_json = json::begins(&start);
            let text = io::Cursor::new(start).chain(text);
            match is_json {
                true => (Container::Json, Box::new(Rows::of(move |rows| json::read(text, rows))?)),
                false => (Container::Text, Box::new(text)),
            }
        };
        Ok(Self { bytes, container, taken, size })
    }

    #[cfg(feature = "parquet")]
    fn of_parquet(path: &Path) -> io::Result<Self> {
        let (dataset, taken) = (super::parquet::Dataset::open(path)?, Arc::<AtomicU64>::default());
        let (size, counter) = (dataset.progress().1, Arc::clone(&taken));
        let bytes =
            Rows::of(move |rows| dataset.write(rows, |bytes| counter.store(bytes, Ordering::Relaxed)))?;
        Ok(Self { bytes: Box::new(bytes), container: Container::Parquet, taken, size })
    }

    #[cfg(not(feature = "parquet"))]
    fn of_parquet(_: &Path) -> io::Result<Self> {
        Err(super::limits::refuse(
            "is Parquet or a folder, which this build cannot read; turn on the feature `parquet`",
        ))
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
pub(crate) struct Decoder(pub &'static Encoding, Mojibake);

/// Whether UTF-8 was once opened as Windows-1252 and saved again, so that `é` is `Ã©`.
type Mojibake = bool;

/// The bytes that were opened as Windows-1252 to give this text, if they are UTF-8.
fn before_mojibake(text: &str) -> Option<String> {
    let (bytes, _, is_lossy) = WINDOWS_1252.encode(text);
    String::from_utf8(bytes.into_owned()).ok().filter(|_| !is_lossy)
}

impl Decoder {
    /// The decoder that suits these cells. Only a log's distinct cells need to be looked at.
    pub(crate) fn of<'a>(cells: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut cells: Vec<&[u8]> = cells.into_iter().filter(|cell| !cell.is_ascii()).collect();
        if let Ok(texts) = cells.iter().map(|cell| str::from_utf8(cell)).collect::<Result<Vec<_>, _>>() {
            // A capital such as the last of `CAFÉ…` can make UTF-8 by chance, but begins no letter in common use.
            let is_telling = |text: &&str| text.contains(|c| matches!(c, 'Â'..='Å' | 'Î'..='Ñ' | 'â'..='ï'));
            return Self(
                UTF_8,
                texts.iter().all(|text| before_mojibake(text).is_some()) && texts.iter().any(is_telling),
            );
        }
        // Threads find the cells in any order, which must not sway the result.
        cells.sort_unstable();
        cells.dedup();
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&cells.join(&b' '), true);
        Self(detector.guess(None, Utf8Detection::Allow), false)
    }

    /// The text, without the spaces around it.
    pub(crate) fn text(self, cell: &[u8]) -> String {
        let text = self.0.decode_without_bom_handling(cell).0;
        let text = self.1.then(|| before_mojibake(&text)).flatten().map_or(text, Into::into);
        let text = text.trim_start_matches('\u{feff}');
        // A space after the separator keeps the cell's quotes from counting as quotes.
        let quoted = text.strip_prefix(' ').and_then(|text| text.trim().strip_prefix('"')?.strip_suffix('"'));
        quoted.unwrap_or(text).trim().to_owned()
    }
}

/// The whole of a text file, which may be gzipped. It is refused if it holds over `most_bytes`.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = Counted::open(path)
        .and_then(|(file, _, size)| text(file, size)?.take(most_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::reading(path, &cause))? as u64 > most_bytes {
        return Err(Error::invalid(
            path,
            format!("is over the limit of {most_bytes} bytes; check that it is the right file"),
        ));
    }
    Ok(Decoder::of([&bytes[..]]).0.decode_without_bom_handling(&bytes).0.into_owned())
}
