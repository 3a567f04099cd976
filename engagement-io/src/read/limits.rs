//! The limits that every table shares. They are far above real use, and keep a wrong file from filling the memory.

use std::io::{self, Read};

/// The longest row, and so the longest cell, in bytes.
pub(super) const LONGEST_RECORD: usize = 1 << 20;
pub(super) const MOST_COLUMNS: usize = 10_000;
/// How many rows may stand above the header.
pub(super) const MOST_TITLE_ROWS: usize = 20;
/// How deep XML, and the lists around JSON records, may nest.
pub(super) const DEEPEST: usize = 64;
/// A packed file may unpack to this many times its size. Logs come to between 10 and 60.
const MOST_GROWTH: u64 = 250;
/// A packed file of any size may unpack to this many bytes.
const ALWAYS_UNPACKED: u64 = 128 << 20;

/// A fault in what a file holds, on its way through code that can only pass on an [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub(crate) struct Refusal {
    problem: String,
    /// It is about the row that was being read.
    pub has_line: bool,
}

impl Refusal {
    pub(crate) fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

/// `problem` should give the cause and the remedy.
pub(crate) fn refuse(problem: impl Into<String>) -> io::Error {
    io::Error::other(Refusal { problem: problem.into(), has_line: false })
}

pub(super) fn long_record() -> io::Error {
    let problem = "a line is over 1 MB long, which is the limit; check that the file is a table".into();
    io::Error::other(Refusal { problem, has_line: true })
}

pub(super) fn too_wide() -> io::Error {
    refuse(format!("has over {MOST_COLUMNS} columns, which is the limit; check that it is the right file"))
}

/// How many more bytes a packed file may unpack to.
#[derive(Clone, Copy)]
pub(super) struct Allowance(u64);

impl Allowance {
    pub(super) fn of(packed_size: u64) -> Self {
        Self(packed_size.saturating_mul(MOST_GROWTH).max(ALWAYS_UNPACKED))
    }

    pub(super) fn spend(&mut self, bytes: u64) -> io::Result<()> {
        let problem = || {
            refuse(format!(
                "unpacks to over {} MB and over {MOST_GROWTH} times its size, which is the limit; check that it is \
                 the right file, and save it as plain CSV",
                ALWAYS_UNPACKED >> 20
            ))
        };
        self.0 = self.0.checked_sub(bytes).ok_or_else(problem)?;
        Ok(())
    }
}

/// A reader that fails once it has given more than its allowance.
pub(super) struct Capped<R>(pub R, pub Allowance);

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.spend(read as u64).map(|()| read)
    }
}
