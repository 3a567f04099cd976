//! Reads Moodle logs, log tables, rosters and course files into `engagement-core`'s types, and writes tables.
//!
//! ```
//! use engagement_core::{Metrics, Progress};
//! use engagement_io::CourseSource;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("log.csv");
//! std::fs::write(&path, "student,time,item\ns1,2024-09-30 09:00,Notes\ns2,not a time,Notes\n")?;
//!
//! let (course, provenance) = CourseSource::open(&path)?.load(Progress::NONE)?;
//! assert_eq!(Metrics::of(&course.view())?.students[0].student, "s1");
//! assert_eq!(provenance.log.unreadable[0].line, 3); // Nothing is dropped silently.
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Open a `course.toml`, a bare log or a forum export | [`CourseSource`] |
//! | Read one log, or overlapping exports of it | [`read_log`], [`read_logs`]; [`LogFormat`] lists the kinds |
//! | Read another file | [`RosterFile::read`], [`read_forum`], [`read_table`] |
//! | Go through many courses | [`Site`] |
//! | Give pseudonyms, or leave people out | [`Privacy`] |
//! | Write a folder of results, all or nothing | [`Output`] |
//!
//! A log comes with a [`LogSummary`] of how it was understood. What a file leaves in doubt, such as
//! whether `3/4/21` is in March, is an [`Error`] that names the line and the option that settles it.
//!
//! A table may be XLSX, ODS, JSON or, with the feature `parquet`, Parquet. Text may be gzipped; separated by commas,
//! semicolons, tabs or bars; in UTF-8, UTF-16 or a legacy encoding; and have any line ends and a title above the
//! header. Columns are found by their headings, in any order and case.

mod course;
mod course_file;
mod dates;
mod error;
mod forum;
mod inspection;
mod log;
mod number;
mod privacy;
mod read;
mod roster;
mod site;
mod table;
mod write;

pub use course::{CourseSource, Provenance};
pub use dates::DateOrder;
pub use error::{Error, ErrorKind};
pub use forum::{ForumSummary, is_forum, read_forum};
pub use inspection::Inspection;
pub use jiff::tz::TimeZone;
pub use log::{Field, LogFormat, LogOptions, LogSummary, Skip, Unreadable, read_log, read_logs};
pub use privacy::{Identified, Key, People, Privacy, Removed};
pub use read::{Container, read_text};
pub use roster::{RosterFile, RosterSummary};
pub use site::{Fingerprint, Loaded, Site, SiteCourse};
pub use table::{TableFile, read_table};
#[cfg(feature = "parquet")]
pub use write::write_parquet;
pub use write::{Folder, Output, TableFormat, export_course, write_graphml, write_table};
