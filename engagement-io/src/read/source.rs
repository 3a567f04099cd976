//! From a file of any kind to the bytes of its table.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use serde::Serialize;

use super::limits::Allowance;
use super::rows::Rows;
use super::{Decoder, json, workbook};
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
fn text(mut file: BufReader<Counted>) -> io::Result<impl Read + Send> {
    let unmarked = match file.fill_buf()? {
        [b' '..=b'~', 0, b' '..=b'~', 0, ..] => Some(UTF_16LE),
        [0, b' '..=b'~', 0, b' '..=b'~', ..] => Some(UTF_16BE),
        _ => None,
    };
    let unpacked: Box<dyn Read + Send> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(Gunzipped(MultiGzDecoder::new(file), 0)),
        _ => Box::new(file),
    };
    Ok(DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).strip_bom(true).build(unpacked))
}

/// A gzip file, and the bytes that it has given. They are held against what has been read of it, for a quick refusal.
struct Gunzipped(MultiGzDecoder<BufReader<Counted>>, u64);

impl Read for Gunzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1 += read as u64;
        let Counted(_, taken) = self.0.get_ref().get_ref();
        Allowance::of(taken.load(Ordering::Relaxed)).spend(self.1).map(|()| read)
    }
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
            let (mut text, mut start) = (text(file)?, Vec::new());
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

    /// The table whose lines are the rows of this one.
    pub(super) fn unwrapped(self) -> io::Result<Self> {
        let (container, taken, size) = (self.container, Arc::clone(&self.taken), self.size);
        let bytes = Box::new(Rows::of(move |rows| super::wrapped::read(self, rows))?);
        Ok(Self { bytes, container, taken, size })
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

/// The whole of a text file, which may be gzipped, and in UTF-8, UTF-16 or a legacy encoding.
///
/// # Errors
///
/// If the file cannot be read, or holds over `most_bytes` once it is unpacked.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = Counted::open(path)
        .and_then(|(file, ..)| text(file)?.take(most_bytes.saturating_add(1)).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::reading(path, &cause))? as u64 > most_bytes {
        return Err(Error::invalid(
            path,
            format!("is over the limit of {most_bytes} bytes; check that it is the right file"),
        ));
    }
    Ok(Decoder::of([&bytes[..]]).0.decode_without_bom_handling(&bytes).0.into_owned())
}
