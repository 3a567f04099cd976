//! A CSV file that a spreadsheet has opened with semicolons as the separator, so that each line is in one cell.

use std::io;

use super::chunks::CHUNK;
use super::rows::Rows;
use super::source::Source;
use super::{Chunk, Chunks, Container, Records};

/// Writes the lines as they were, each on the line of its row.
pub(super) fn read(source: Source, rows: &mut Rows) -> io::Result<()> {
    let separator = if source.container == Container::Text { b';' } else { b',' };
    let mut chunks = Chunks::new(source, Vec::new(), separator, CHUNK);
    let (mut chunk, mut records) = (Chunk::default(), Records::new(separator));
    while chunks.next(&mut chunk)?.is_some() {
        let mut lines = 0;
        while let Some(record) = records.next(&chunk) {
            (lines..record.line).try_for_each(|_| rows.write_line(b""))?;
            // A line that had semicolons is in several cells. A broken one stays broken, to be reported.
            let cells: Vec<&[u8]> = record.cells().take(record.filled()).collect();
            let line = if record.is_broken { b"\"".to_vec() } else { cells.join(&b';') };
            rows.write_line(&line)?;
            lines = record.line + 1 + super::count_lines(&line);
        }
        (lines..records.rewind()).try_for_each(|_| rows.write_line(b""))?;
    }
    Ok(())
}
