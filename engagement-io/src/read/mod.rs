//! From a file to records: the one way in which every table is read.
//!
//! A container that is not delimited text is a function that writes its header and rows to [`rows::Rows`], and an arm
//! in `Source::open` that knows its first bytes. Logs, rosters, forums and tables can then all be read from it.

mod chunks;
mod decoder;
mod header;
mod json;
mod limits;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod records;
mod rows;
mod source;
pub(crate) mod words;
mod workbook;
mod wrapped;

pub(crate) use chunks::{Chunk, Chunks};
pub(crate) use decoder::Decoder;
pub(crate) use header::{Header, Sheet, heading};
pub(crate) use limits::Refusal;
pub(crate) use records::{Record, Records, Rejoined};
pub use source::{Container, read_text};

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The number of line ends in `bytes`, with CRLF as one.
pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).count() as u64
}
