//! What can be wrong with a course.

use engagement_stats::{Cancelled, TableError};

/// Why a course could not be built or measured. Each message gives the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text or a date that is no [`Time`](crate::Time).
    #[error("`{0}` is not a local time from 1970 to 2099; write it like 2024-09-30 14:05:00")]
    Time(String),
    /// A regular expression does not compile.
    #[error("`{pattern}` is not a regular expression ({cause}); put `\\` before a sign that means itself")]
    Pattern {
        /// The expression as written.
        pattern: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A setting is impossible, or does not suit the log.
    #[error("`{key}` {problem}")]
    Setting {
        /// The setting, named as in a course file.
        key: &'static str,
        /// The cause and the remedy.
        problem: String,
    },
    /// A roster has two different rows for one student.
    #[error(
        "the roster has two different rows for “{student}”; remove one or, if they are namesakes, \
         write each as `Name (id)` with the user id of the log"
    )]
    RepeatedMember {
        /// The student, as the second row spells it.
        student: String,
        /// The two rows, counted from 0.
        rows: (usize, usize),
    },
    /// The roster and the log seem to name students in different ways.
    #[error(
        "only {matched} of the roster's students are in the log: the roster has {roster}, but the log has {log}; \
         use the roster column that holds the log's names or user ids"
    )]
    RosterMismatch {
        /// The number of students found on both sides.
        matched: usize,
        /// Some of the roster's unmatched names.
        roster: String,
        /// Some of the log's unmatched names.
        log: String,
    },
    /// The measure needs the order of clicks, and every event is at midnight.
    #[error(
        "the log has dates only, so clicks have no order within a day and no durations; export it with times of day"
    )]
    DatesOnly,
    /// A result does not fit in a table.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The progress callback asked for the work to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Error {
    pub(crate) fn setting(key: &'static str, problem: impl Into<String>) -> Self {
        Self::Setting { key, problem: problem.into() }
    }
}

/// Passes if `holds`, or else blames the setting `key`.
pub(crate) fn require(holds: bool, key: &'static str, problem: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::setting(key, problem())) }
}
