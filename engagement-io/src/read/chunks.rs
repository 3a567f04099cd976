//! Cuts a stream into chunks of whole records, which threads can then read on their own.

use std::io::{self, Read};

use memchr::{memchr, memchr2, memrchr, memrchr2};

use super::is_line_end;
use super::limits::{LONGEST_RECORD, long_record};
use super::records::BLOCK;
use super::source::Source;

/// Small enough to stay in a core's cache between being read and being parsed.
pub(super) const CHUNK: usize = 256 << 10;

/// Whole records, followed by a block of line ends so that vector loads never run out of bytes.
#[derive(Default)]
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    len: usize,
}

impl Chunk {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self { buffer: [bytes, &[b'\n'; BLOCK]].concat(), len: bytes.len() }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    pub(super) fn padded(&self) -> &[u8] {
        &self.buffer[..self.len + BLOCK]
    }
}

pub(crate) struct Chunks {
    source: Source,
    separator: u8,
    size: usize,
    /// What has been read and not yet handed out.
    rest: Vec<u8>,
    handed_out: usize,
    is_finished: bool,
}

impl Chunks {
    /// `rest` is what has been read from `source` already. It must begin a record.
    pub(super) fn new(source: Source, rest: Vec<u8>, separator: u8, size: usize) -> Self {
        Self { source, separator, size, rest, handed_out: 0, is_finished: false }
    }

    /// The bytes of the file that have been read, and its size.
    pub(crate) fn progress(&self) -> (u64, u64) {
        self.source.progress()
    }

    /// Fills `chunk` and returns its number, or `None` at the end.
    pub(crate) fn next(&mut self, chunk: &mut Chunk) -> io::Result<Option<usize>> {
        // Any failure below ends the stream for every thread.
        if std::mem::replace(&mut self.is_finished, true) {
            return Ok(None);
        }
        let (buffer, mut filled) = (&mut chunk.buffer, self.rest.len());
        let grow = |buffer: &mut Vec<u8>, len: usize| buffer.resize(buffer.len().max(len + BLOCK), 0);
        grow(buffer, filled);
        buffer[..filled].copy_from_slice(&self.rest);
        let cut = loop {
            grow(buffer, filled + self.size);
            let read = read_fully(&mut self.source.bytes, &mut buffer[filled..filled + self.size])?;
            filled += read;
            check_first_line(&buffer[..filled])?;
            if read < self.size {
                break filled;
            }
            // A last CR may be half of a CRLF.
            let bytes = buffer[..filled].strip_suffix(b"\r").unwrap_or(&buffer[..filled]);
            let mut cut = last_record_end(bytes, self.separator);
            if cut.is_none() && filled > LONGEST_RECORD {
                // Only a quote that is never closed makes lines so long, and the record reader reports that.
                cut = Some(memrchr2(b'\n', b'\r', bytes).ok_or_else(long_record)? + 1);
            }
            if let Some(cut) = cut {
                self.is_finished = false;
                break cut;
            }
        };
        self.rest.clear();
        self.rest.extend_from_slice(&buffer[cut..filled]);
        buffer[cut..cut + BLOCK].fill(b'\n');
        chunk.len = cut;
        self.handed_out += 1;
        Ok(Some(self.handed_out - 1))
    }
}

/// Refuses a first line that is too long. A chunk is cut as soon as it can be, so a long line comes first in one.
pub(super) fn check_first_line(bytes: &[u8]) -> io::Result<()> {
    match bytes.get(..=LONGEST_RECORD) {
        Some(start) if memchr2(b'\n', b'\r', start).is_none() => Err(long_record()),
        _ => Ok(()),
    }
}

/// Fills `buffer` unless the source ends first, so that chunks do not depend on how reads happen to be split.
fn read_fully(source: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match source.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// The position after the last line end that is outside quotes. `bytes` must begin a record.
///
/// An even run of quotes changes nothing. An odd run at what looks like the start of a cell opens or closes a
/// quoted cell. Any other odd run closes a quoted cell or is a bare quote, and either way what follows it is
/// outside quotes: so the search starts from the last of those, and seldom reads more than a line or two.
fn last_record_end(bytes: &[u8], separator: u8) -> Option<usize> {
    let starts_cell = |at: usize| at == 0 || bytes[at - 1] == separator || is_line_end(bytes[at - 1]);
    let mut end = bytes.len();
    loop {
        let (mut before, mut outside) = (end, 0);
        while let Some(last) = memrchr(b'"', &bytes[..before]) {
            let run = bytes[..=last].iter().rev().take_while(|&&byte| byte == b'"').count();
            before = last + 1 - run;
            if run % 2 == 1 && !starts_cell(before) {
                outside = last + 1;
                break;
            }
        }
        let (mut at, mut is_quoted, mut found) = (outside, false, None);
        while at < end {
            let quote = memchr(b'"', &bytes[at..end]).map_or(end, |quote| at + quote);
            if !is_quoted {
                found = memrchr2(b'\n', b'\r', &bytes[at..quote]).map(|line_end| at + line_end + 1).or(found);
            }
            let run = bytes[quote..end].iter().take_while(|&&byte| byte == b'"').count();
            is_quoted ^= run % 2 == 1;
            at = quote + run;
        }
        if found.is_some() || outside == 0 {
            return found;
        }
        end = before;
    }
}
