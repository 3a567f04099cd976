//! Student engagement from click logs: study sessions, IDF scores, entropy and counts by day and week.
//!
//! Push events from anywhere into a [`LogBuilder`], make a [`Course`] of the log, and measure a [`View`] of it:
//!
//! ```
//! use engagement_core::{Course, Event, LogBuilder, Metrics};
//!
//! let mut log = LogBuilder::new();
//! log.push(Event::new("s1", "2024-09-30 09:00".parse()?, "Week 1 notes"));
//! log.push(Event::new("s1", "2024-10-01 18:30".parse()?, "Week 1 quiz"));
//! log.push(Event::new("s2", "2024-10-04 23:10".parse()?, "Week 1 notes"));
//! let course = Course::from_log(log.build())?;
//!
//! let scores = Metrics::of(&course.view())?.students;
//! assert_eq!((scores[0].idf, scores[1].idf), (3.0, 0.0)); // s1 was sooner, did more and came more often.
//! # Ok::<(), engagement_core::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Give dates, chapters, staff or a roster instead of having them inferred | [`Settings`], [`Roster`], [`Course::new`] |
//! | See the course as it was in some week, with nothing from the future | [`Course::at_week`], [`Course::as_of`] |
//! | See who was left out, and why | [`View::left_out`] |
//! | Compare cohorts on one scale | [`Metrics::of_cohorts`] |
//! | Get IDF's parts, or fit its scale on some students and apply it to others | [`Study`], [`IdfScale`] |
//! | Follow IDF week by week | [`running_idf`] |
//! | Cut events into study sessions | [`Sessionizer`], [`Gaps`], [`Chapters::split`] |
//! | Get transitions, daily entropy and its running variation | [`Transition`], [`Entropy`] |
//! | Count clicks by day or week, and by resource | [`Resources`] |
//! | Write a metric of your own | [`View::students`], [`Events`] |
//!
//! Work runs on rayon's current thread pool, and gives the same result on any number of threads. The `simulate`
//! feature adds made-up courses. To read files, see the `engagement-io` crate.

mod course;
mod error;
pub mod forum;
mod log;
mod metrics;
pub mod sequences;
#[cfg(feature = "simulate")]
pub mod simulate;
mod time;

pub use course::{
    Calendar, ChapterRule, Course, Directory, Identity, LeftOut, Member, Pattern, Reason, Resource, Role,
    Roster, Scaling, Settings, Student, Unmatched, View,
};
pub use engagement_stats::{Cancelled, Column, Factor, Numbers, Progress, Step, Table, TableError, nearest};
pub use error::Error;
pub use jiff::civil::{Date, DateTime, date};
pub use log::{
    Activity, ActivityId, Batch, Event, Events, Fact, Item, Log, LogBuilder, Person, PersonId, Row,
};
pub use metrics::{
    ChapterSession, ChapterSource, ChapterStudy, Chapters, Counts, Distortion, Entropy, Gaps, IdfParts,
    IdfScale, Metrics, Period, Resources, Scores, Sessionizer, Study, Transition, running_idf,
};
pub use time::Time;
