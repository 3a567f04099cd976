//! Lets a container that is not delimited text, such as a workbook, be read as if it were.
//!
//! An adapter runs on a thread of its own and hands over cells. They come out as CSV, a few blocks ahead of the reader.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::limits::{LONGEST_RECORD, long_record};

const BLOCK: usize = 64 << 10;

/// Takes an adapter's rows.
pub(crate) struct Rows {
    sender: SyncSender<io::Result<Vec<u8>>>,
    block: Vec<u8>,
}

/// One row, as a line of CSV.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    line: Vec<u8>,
    cells: usize,
}

impl Row {
    pub(crate) fn clear(&mut self) {
        self.line.clear();
        self.cells = 0;
    }

    pub(crate) fn len(&self) -> usize {
        self.cells
    }

    pub(crate) fn bytes(&self) -> usize {
        self.line.len()
    }

    /// Adds empty cells until there are this many.
    pub(crate) fn pad(&mut self, cells: usize) -> io::Result<()> {
        (self.cells..cells).try_for_each(|_| self.push(b""))
    }

    pub(crate) fn push(&mut self, cell: &[u8]) -> io::Result<()> {
        if self.line.len() + cell.len() > LONGEST_RECORD {
            return Err(long_record());
        }
        if self.cells > 0 {
            self.line.push(b',');
        }
        self.cells += 1;
        if !cell.is_empty() {
            self.line.push(b'"');
            let mut start = 0;
            for quote in memchr::memchr_iter(b'"', cell) {
                self.line.extend_from_slice(&cell[start..=quote]);
                start = quote;
            }
            self.line.extend_from_slice(&cell[start..]);
            self.line.push(b'"');
        }
        Ok(())
    }
}

impl Rows {
    /// Starts an adapter. It is stopped, at its next block, when the reader is dropped.
    pub(crate) fn of(
        adapter: impl FnOnce(&mut Self) -> io::Result<()> + Send + 'static,
    ) -> io::Result<impl Read + Send> {
        let (sender, blocks) = sync_channel(16);
        std::thread::Builder::new().spawn(move || {
            let mut rows = Self { sender, block: Vec::new() };
            let end = adapter(&mut rows);
            // An empty block is the end, so that a thread that dies is never taken for a short file.
            _ = rows.flush().and_then(|()| rows.send(end.map(|()| Vec::new())));
        })?;
        Ok(Blocks { blocks: Some(blocks), block: io::Cursor::default() })
    }

    pub(crate) fn write(&mut self, row: &Row) -> io::Result<()> {
        self.write_line(&row.line)
    }

    /// Writes a row that is CSV already.
    pub(super) fn write_line(&mut self, line: &[u8]) -> io::Result<()> {
        self.block.extend_from_slice(line);
        self.block.push(b'\n');
        if self.block.len() < BLOCK { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        let block = std::mem::replace(&mut self.block, Vec::with_capacity(BLOCK + 1024));
        if block.is_empty() { Ok(()) } else { self.send(Ok(block)) }
    }

    fn send(&self, block: io::Result<Vec<u8>>) -> io::Result<()> {
        self.sender.send(block).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

struct Blocks {
    /// `None` after the end.
    blocks: Option<Receiver<io::Result<Vec<u8>>>>,
    block: io::Cursor<Vec<u8>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.block.read(buffer)?;
        let Some(blocks) = self.blocks.as_ref().filter(|_| read == 0) else { return Ok(read) };
        self.block = io::Cursor::new(blocks.recv().map_err(io::Error::other)??);
        self.blocks.take_if(|_| self.block.get_ref().is_empty());
        self.block.read(buffer)
    }
}
