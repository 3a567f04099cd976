//! Student engagement from click logs: study sessions, IDF scores, entropy, weekly counts and activity sequences.
//!
//! Push events from anywhere into a [`LogBuilder`], make a [`Course`] of the log, and measure a [`View`] of it. The
//! dates, staff and chapters are inferred unless you give them.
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
//! // IDF adds up how soon (immediacy), how widely (diversity) and how often (frequency) each chapter was studied.
//! let scores = Metrics::of(&course.view())?.students;
//! assert_eq!((scores[0].idf, scores[1].idf), (3.0, 0.0)); // s1 leads in all three.
//! # Ok::<(), engagement_core::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Give dates, chapters, staff or a roster | [`Course::new`], [`Settings`], [`Roster`] |
//! | See the course as it was, with nothing from the future | [`Course::at_week`], [`Course::as_of`] |
//! | See who was left out, and why | [`View::left_out`] |
//! | Compare cohorts on one scale, or week by week | [`Metrics::of_cohorts`], [`running_idf`] |
//! | Get IDF's parts, or fit its scale on some students and apply it to others | [`Study`], [`IdfScale`] |
//! | Cut events into study sessions | [`Sessionizer`] |
//! | Get transitions and daily entropy | [`Transition`], [`Entropy`] |
//! | Count clicks by day or week, and by resource | [`Resources`] |
//! | Compare each student's path with the intended one, and get time on task | [`sequences`] |
//! | Add forum posts, as threads and replies | [`forum`], [`Course::with_forum`] |
//! | Write a metric of your own | [`View::students`] |
//!
//! Work runs on rayon's current thread pool, and gives the same result on any number of threads. The `simulate`
//! feature adds made-up courses. `engagement-io` reads Moodle's exports, `engagement-text` analyses what posts say,
//! and `engagement` adds models and reports.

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
