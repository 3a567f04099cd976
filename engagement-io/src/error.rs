//! Errors that name the file, the line, the cause and the remedy.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::read::Refusal;

/// What kind of thing went wrong, for callers that can do something about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file could not be opened, read or written.
    Io,
    /// Its contents are not what they should be.
    Invalid,
    /// Its dates have no year. Give a start date.
    YearMissing,
    /// Its dates can be read in more than one way. Give a [`DateOrder`](crate::DateOrder).
    AmbiguousDates,
    /// It is a log of several courses. Choose one in [`LogOptions`](crate::LogOptions).
    SeveralCourses,
    /// The progress callback asked for the work to stop.
    Cancelled,
}

/// Why a file could not be read or written. It displays as one message for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    kind: ErrorKind,
    path: PathBuf,
    line: Option<u64>,
    problem: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, path: &Path, problem: impl fmt::Display) -> Self {
        Self { kind, path: path.to_owned(), line: None, problem: problem.to_string() }
    }

    /// An error about what a file holds. `problem` should give the cause and the remedy.
    pub fn invalid(path: &Path, problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, path, problem)
    }

    pub(crate) fn reading(path: &Path, cause: &std::io::Error) -> Self {
        if let Some(refusal) = Refusal::of(cause) {
            return Self::invalid(path, refusal);
        }
        let remedy = match cause.kind() {
            std::io::ErrorKind::NotFound => "check the path",
            std::io::ErrorKind::PermissionDenied => "check its permissions, and close it in other programs",
            _ => "check that it is a whole, undamaged file",
        };
        Self::new(ErrorKind::Io, path, format!("cannot be read ({cause}); {remedy}"))
    }

    /// A failure to write at `path`.
    pub fn writing(path: &Path, cause: &std::io::Error) -> Self {
        Self::new(
            ErrorKind::Io,
            path,
            format!("cannot be written ({cause}); choose another folder to write to"),
        )
    }

    /// The same error at a line, counted from 1.
    pub fn at(self, line: impl Into<Option<u64>>) -> Self {
        Self { line: line.into(), ..self }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, counted from 1, if the fault has one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.line.iter().try_for_each(|line| write!(f, ", line {line}"))?;
        write!(f, ": {}", self.problem)
    }
}

/// A user's text for a message: in quotes, short, on one line, and without the IP address of a shifted row.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    let text = crate::privacy::without_ips(&text);
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("“{shown}{}”", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
