//! The rows of one chunk of a log, as numbers whose meanings are not settled yet.

/// A row's time is the number of its date, above this many bits of seconds since midnight.
pub(super) const SECOND_BITS: u32 = 17;
/// The most distinct dates that a log can have: those of 89 years.
pub(super) const MOST_DATES: usize = 1 << (32 - SECOND_BITS);
/// The most unreadable rows that are listed.
pub(super) const MOST_LISTED: usize = 20;

/// A row, as numbers in one scanner's interners. It has the size of the finished row, which reuses its memory.
#[derive(Clone, Copy)]
pub(super) struct RawRow {
    pub who: u32,
    pub what: u32,
    pub when: u32,
}

impl RawRow {
    #[inline]
    pub(super) fn date(self) -> usize {
        (self.when >> SECOND_BITS) as usize
    }

    /// The same at that time of day on the date of another number.
    #[inline]
    pub(super) fn on(self, date: u32) -> Self {
        Self { when: date << SECOND_BITS | self.seconds(), ..self }
    }

    #[inline]
    pub(super) fn seconds(self) -> u32 {
        self.when & ((1 << SECOND_BITS) - 1)
    }
}

/// What one chunk held.
#[derive(Default)]
pub(super) struct Scanned {
    pub number: usize,
    pub rows: Vec<RawRow>,
    pub counts: Vec<u32>,
    /// The number of line ends.
    pub lines: u64,
    /// The index and the line of each row that is not on the line after the row before it.
    pub jumps: Vec<(usize, u64)>,
    /// Whether its last row, if it has one, stops short.
    pub is_cut: Option<bool>,
    pub mended_rows: u64,
    pub unreadable_rows: u64,
    /// The line and the cause of the first few.
    pub unreadable: Vec<(u64, String)>,
    /// The line after that of the last row.
    pub next_line: u64,
}

impl Scanned {
    /// Adds a row from this line of the chunk.
    #[inline]
    pub(super) fn keep(&mut self, row: RawRow, line: u64) {
        if line != self.next_line {
            self.jumps.push((self.rows.len(), line));
        }
        self.next_line = line + 1;
        self.rows.push(row);
    }

    /// Gives up its rows and their counts.
    pub(super) fn take_rows(&mut self) -> (Vec<RawRow>, Vec<u32>) {
        self.jumps = Vec::new();
        (std::mem::take(&mut self.rows), std::mem::take(&mut self.counts))
    }

    /// The number of line ends before a row in this chunk.
    pub(super) fn line_of(jumps: &[(usize, u64)], row: usize) -> u64 {
        let (since, line) =
            jumps[..jumps.partition_point(|jump| jump.0 <= row)].last().copied().unwrap_or((0, 0));
        line + (row - since) as u64
    }

    pub(super) fn reject(&mut self, line: u64, cause: impl FnOnce() -> String) {
        self.unreadable_rows += 1;
        if self.unreadable.len() < MOST_LISTED {
            self.unreadable.push((line, cause()));
        }
    }
}
