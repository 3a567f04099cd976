//! Learning analytics from files to findings: reads a Moodle export, scores its students, and writes a report.
//!
//! ```
//! use engagement::core::{Progress, simulate::Simulation};
//! use engagement::overview::{Options, Overview};
//! use engagement::Cohort;
//!
//! // This course is made up. A real one is `Cohort::open("course.toml")?`, or the path of a bare log.
//! let cohorts = [Cohort::from(Simulation::default().run()?.remove(0))];
//!
//! let overview = Overview::run(&cohorts, &Options::default(), Progress::NONE)?;
//! println!("{}", overview.report.cohorts[0].findings.join("\n"));
//! let page = overview.page();
//! assert!(page.to_html().contains("This course is made up"));
//! assert!(page.charts().all(|chart| chart.to_svg().starts_with("<svg")));
//! # Ok::<(), engagement::Error>(())
//! ```
//!
//! | Question | Study |
//! |---|---|
//! | How engaged is each student? | [`metrics`] |
//! | Who needs help now, and why? | [`risk`] |
//! | Which weeks and resources matter? | [`drivers`] |
//! | Who studies alike? | [`communities`] |
//! | In what order do students work, and for how long? | [`sequences`] |
//! | Who talks to whom, and who gets no answer? | [`forum`] |
//! | All of those, for one course or for hundreds | [`overview`], [`institution`] |
//! | A model of any table | [`fit`], [`tune`] |
//!
//! Each study gives a typed result with its findings in words, a page, and files. It composes the other crates, which
//! are re-exported here. To score events from your own database, `engagement-core` alone is enough.
//!
//! The features are `parquet`, to read and write it, and `transformer`, for sentence transformers in forums.
//! Unoptimised, the numerical code is very slow, so put this in your own `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 2
//! ```

mod cohort;
pub mod communities;
pub mod drivers;
mod error;
pub mod fit;
pub mod forum;
pub mod institution;
pub mod metrics;
mod output;
pub mod overview;
pub mod risk;
mod rows;
pub mod sequences;
mod simulate;
mod training;
pub mod tune;
mod words;

pub use cohort::Cohort;
pub use engagement_core as core;
pub use engagement_graph as graph;
pub use engagement_io as io;
pub use engagement_models as models;
pub use engagement_report as report;
pub use engagement_stats as stats;
pub use engagement_text as text;
pub use error::Error;
pub use simulate::write_simulation;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
