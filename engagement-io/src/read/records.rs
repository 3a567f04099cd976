//! Splits a chunk into records and cells.
//!
//! Plain records are split with vector instructions. A record with a doubled or stray quote, or a line break in a
//! cell, goes to `csv-core`, so the result is that of the `csv` crate. There is one exception: a quote that is not
//! properly closed would make `csv` swallow the next lines, whereas here only its own line is lost, and is marked.

use std::ops::RangeInclusive;

use csv_core::ReadRecordResult;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use memchr::{memchr2, memmem};

use super::{Chunk, count_lines, is_line_end};

/// The bytes that are classified at once.
pub(super) const BLOCK: usize = 64;
/// How many bytes of a chunk may be searched in vain for closing quotes, before each search ends with its line.
const MOST_SEARCHED: usize = 4 << 20;

/// One row of a table.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    bytes: &'a [u8],
    /// Where each cell starts, and where one more would. A separator lies before each but the first.
    starts: &'a [u32],
    /// The number of line ends before it in its chunk.
    pub line: u64,
    /// It opens a quote that is never closed, and has no cells.
    pub is_broken: bool,
}

impl<'a> Record<'a> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.starts.len() - 1
    }

    /// Neighbouring cells as they are stored, quotes and all. Records with equal spans have equal cells there.
    #[inline]
    pub(crate) fn span(self, cells: RangeInclusive<usize>) -> &'a [u8] {
        match (self.starts.get(*cells.start()), self.starts.get(*cells.end() + 1)) {
            (Some(&start), Some(&next)) => &self.bytes[start as usize..next as usize - 1],
            _ => &[],
        }
    }

    /// A cell's contents. A cell that the record lacks is empty.
    #[inline]
    pub(crate) fn cell(self, index: usize) -> &'a [u8] {
        match self.span(index..=index) {
            [b'"', inside @ .., _] => inside,
            bare => bare,
        }
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |index| self.cell(index))
    }

    /// The number of cells up to the last that holds anything.
    pub(crate) fn filled(self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).trim_ascii().is_empty()).map_or(0, |last| last + 1)
    }
}

/// Room for a record some of whose cells have been joined.
#[derive(Default)]
pub(crate) struct Rejoined {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

impl Rejoined {
    /// The record of these cells.
    #[cfg(feature = "parquet")]
    pub(crate) fn of_cells<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>, line: u64) -> Record<'_> {
        b"\""[..].clone_into(&mut self.bytes);
        [0][..].clone_into(&mut self.starts);
        for cell in cells {
            self.bytes.extend_from_slice(cell);
            self.bytes.extend_from_slice(b"\"\0\"");
            self.starts.push(self.bytes.len() as u32 - 1);
        }
        Record { bytes: &self.bytes, starts: &self.starts, line, is_broken: false }
    }

    /// The record in which each cell that `joint` gives a byte for is joined to the next by that byte.
    pub(crate) fn of(&mut self, record: Record<'_>, joint: impl Fn(usize) -> Option<u8>) -> Record<'_> {
        (self.bytes, self.starts) = (vec![b'"'], vec![0]);
        for (index, cell) in record.cells().enumerate() {
            self.bytes.extend_from_slice(cell);
            if let Some(joint) = joint(index).filter(|_| index + 1 < record.len()) {
                self.bytes.push(joint);
            } else {
                self.bytes.extend_from_slice(b"\"\0\"");
                self.starts.push(self.bytes.len() as u32 - 1);
            }
        }
        Record { bytes: &self.bytes, starts: &self.starts, line: record.line, is_broken: false }
    }
}

/// Reads the records of one chunk after another.
pub(crate) struct Records {
    /// The best vector instructions that this processor has.
    level: Level,
    separator: u8,
    at: usize,
    line: u64,
    searched_in_vain: usize,
    starts: Vec<u32>,
    /// It takes a while to make, and most files never need it.
    careful: Option<csv_core::Reader>,
    /// The careful reader's cells, with quotes around each so that they look like the others.
    rewritten: Vec<u8>,
}

impl Records {
    pub(crate) fn new(separator: u8) -> Self {
        Self {
            level: Level::new(),
            separator,
            at: 0,
            line: 0,
            searched_in_vain: 0,
            starts: Vec::new(),
            careful: None,
            rewritten: Vec::new(),
        }
    }

    /// Gets ready for another chunk, and returns the number of line ends in the last.
    pub(crate) fn rewind(&mut self) -> u64 {
        (self.at, self.searched_in_vain) = (0, 0);
        std::mem::take(&mut self.line)
    }

    /// The bytes and the line ends that have been passed, up to the end of the last record's cells.
    pub(super) fn position(&self) -> (usize, u64) {
        (self.at, self.line)
    }

    #[inline(always)]
    pub(crate) fn next<'a>(&'a mut self, chunk: &'a Chunk) -> Option<Record<'a>> {
        let bytes = chunk.bytes();
        while is_line_end(*bytes.get(self.at)?) {
            self.line += u64::from(bytes[self.at] == b'\n' || bytes.get(self.at + 1) != Some(&b'\n'));
            self.at += 1;
        }
        let (rest, line) = (&chunk.padded()[self.at..], self.line);
        if let Some(len) = dispatch!(self.level, simd => self.split_plain(simd, rest)) {
            self.at += len;
            return Some(Record { bytes: rest, starts: &self.starts, line, is_broken: false });
        }
        let is_broken = !self.split_carefully(&bytes[self.at..]);
        Some(Record { bytes: &self.rewritten, starts: &self.starts, line, is_broken })
    }

    /// Finds the cells and the length of a one-line record in which quotes only surround whole cells.
    #[inline(always)]
    fn split_plain<S: Simd>(&mut self, simd: S, padded: &[u8]) -> Option<usize> {
        self.starts.clear();
        self.starts.push(0);
        // Each bit of a mask stands for a byte. These three carry over from one block to the next.
        let (mut was_quoted, mut was_separator, mut was_closing) = (0, 1, 0);
        for (block, offset) in padded.as_chunks::<BLOCK>().0.iter().zip((0..).step_by(BLOCK)) {
            let block = u8x64::from_slice(simd, block);
            let quotes = block.simd_eq(b'"').to_bitmask();
            let separators = block.simd_eq(self.separator).to_bitmask();
            let line_ends = (block.simd_eq(b'\n') | block.simd_eq(b'\r')).to_bitmask();
            // The bits up to and with the first line end.
            let in_line = line_ends ^ line_ends.wrapping_sub(1);
            let quoted = running_parity(quotes) ^ was_quoted;
            let (opening, closing) = (quotes & quoted, quotes & !quoted);
            let separators = separators & !quoted;
            let misplaced = opening & !(separators << 1 | was_separator)
                | (closing << 1 | was_closing) & !(separators | line_ends)
                | line_ends & quoted;
            if misplaced & in_line != 0 {
                return None;
            }
            let mut remaining = separators & in_line;
            while remaining != 0 {
                self.starts.push(offset + remaining.trailing_zeros() + 1);
                remaining &= remaining - 1;
            }
            if line_ends != 0 {
                let len = offset + line_ends.trailing_zeros();
                self.starts.push(len + 1);
                return Some(len as usize);
            }
            (was_quoted, was_separator, was_closing) =
                ((quoted as i64 >> 63) as u64, separators >> 63, closing >> 63);
        }
        None
    }

    /// Reads any record, and says whether it is sound.
    #[cold]
    fn split_carefully(&mut self, bytes: &[u8]) -> bool {
        let line_len = memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        let bytes = bytes.get(..=line_len).filter(|_| self.searched_in_vain > MOST_SEARCHED).unwrap_or(bytes);
        let (mut text, mut ends) = (vec![0; 512], vec![0; 16]);
        let (mut read, mut written, mut cells) = (0, 0, 0);
        let careful = self
            .careful
            .get_or_insert_with(|| csv_core::ReaderBuilder::new().delimiter(self.separator).build());
        careful.reset();
        loop {
            let (result, more_read, more_written, more_cells) =
                careful.read_record(&bytes[read..], &mut text[written..], &mut ends[cells..]);
            (read, written, cells) = (read + more_read, written + more_written, cells + more_cells);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => text.resize(2 * text.len(), 0),
                ReadRecordResult::OutputEndsFull => ends.resize(2 * ends.len(), 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        let raw = &bytes[..read - usize::from(is_line_end(bytes[read - 1]))];

        self.starts.truncate(1);
        self.rewritten.clear();
        let (mut start, mut searched) = (0, 0);
        for &end in &ends[..cells] {
            let cell = &text[start..end];
            if cell.iter().copied().any(is_line_end) {
                // A cell of several lines must stand in the file just as a writer would have put it there.
                let proper = [
                    b"\"",
                    &cell.split(|&byte| byte == b'"').collect::<Vec<_>>().join(&b"\"\""[..])[..],
                    b"\"",
                ]
                .concat();
                let Some(found) = memmem::find(&raw[searched..], &proper) else {
                    self.starts.truncate(1);
                    self.at += line_len;
                    self.searched_in_vain += read;
                    return false;
                };
                searched += found + proper.len();
            }
            self.rewritten.push(b'"');
            self.rewritten.extend_from_slice(cell);
            self.rewritten.extend_from_slice(b"\"\0");
            self.starts.push(self.rewritten.len() as u32);
            start = end;
        }
        self.at += raw.len();
        self.line += count_lines(raw);
        true
    }
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::{Chunks, source::Source};
    use super::*;

    /// Each record's line and cells, or no cells for a broken one.
    fn read(bytes: &[u8], chunk_size: usize) -> Vec<(u64, Option<Vec<Vec<u8>>>)> {
        let mut chunks = Chunks::new(Source::of(bytes), Vec::new(), b',', chunk_size);
        let (mut chunk, mut records, mut found, mut first_line) =
            (Chunk::default(), Records::new(b','), Vec::new(), 1);
        while chunks.next(&mut chunk).unwrap().is_some() {
            while let Some(record) = records.next(&chunk) {
                let cells = (!record.is_broken).then(|| record.cells().map(<[u8]>::to_vec).collect());
                found.push((first_line + record.line, cells));
            }
            first_line += records.rewind();
        }
        found
    }

    fn read_with_csv(bytes: &[u8]) -> Vec<Option<Vec<Vec<u8>>>> {
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
        reader
            .into_byte_records()
            .map(|record| Some(record.unwrap().iter().map(<[u8]>::to_vec).collect()))
            .collect()
    }

    fn cell() -> impl Strategy<Value = String> {
        prop_oneof![
            "[a-z ]{0,70}",
            "[a-z][a-z\"]{0,5}",
            "\"[a-z,]{0,70}\"",
            "\"([a-z,\r\n]|\"\"){0,20}\"",
            "\"[a-z,]{0,5}\"[a-z][a-z\"]{0,3}",
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

        #[test]
        fn agrees_with_csv_at_any_chunk_size(
            rows in prop::collection::vec((prop::collection::vec(cell(), 1..6), "\n|\r|\r\n|\n\n"), 0..12),
            last in cell(),
            size in 1..200_usize,
        ) {
            let text = rows.iter().map(|(cells, end)| cells.join(",") + end).collect::<String>() + &last;
            let found = read(text.as_bytes(), size);
            prop_assert_eq!(&found, &read(text.as_bytes(), 1 << 16));
            prop_assert_eq!(found.into_iter().map(|(_, cells)| cells).collect::<Vec<_>>(), read_with_csv(text.as_bytes()));
        }

        #[test]
        fn agrees_with_csv_on_noise_unless_it_says_so(text in "[a,\"\r\n]{0,90}", size in 1..40_usize) {
            let found: Vec<_> = read(text.as_bytes(), size).into_iter().map(|(_, cells)| cells).take_while(Option::is_some).collect();
            prop_assert_eq!(&found[..], &read_with_csv(text.as_bytes())[..found.len()]);
        }
    }

    /// Each line opens a quote that runs on to the end, which is too far to search for each of them.
    #[test]
    fn unclosed_quotes_take_linear_time() {
        let found = read("a\",\"\n".repeat(200_000).as_bytes(), 1 << 18);
        assert_eq!((found.len(), found[199_999].clone()), (200_000, (200_000, None)));
    }

    #[test]
    fn an_unclosed_quote_loses_only_its_own_line() {
        let cells = |cells: &[&str]| Some(cells.iter().map(|cell| cell.as_bytes().to_vec()).collect());
        let found = read(b"a,\"b\r\nc\"\r\n\r\nd,\"e\r\nf,g\r\n\"h\",i", 1 << 16);
        assert_eq!(
            found,
            [(1, cells(&["a", "b\r\nc"])), (4, None), (5, cells(&["f", "g"])), (6, cells(&["h", "i"]))]
        );
    }
}
