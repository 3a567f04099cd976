//! The order in which students open things, and the time they spend, after Cunha and Figueira (2021).
//!
//! [`Trails`] turns each student's clicks into a sequence of items. A [`Yardstick`] is learnt from some students,
//! and measures any: how close they keep to the optimal path, and how long they spend on each item.
//!
//! ```
//! use engagement_core::sequences::{Trails, Yardstick};
//! use engagement_core::{Course, Event, LogBuilder};
//!
//! let mut log = LogBuilder::new();
//! for (student, items) in [("s1", ["Notes", "Video", "Task"]), ("s2", ["Task", "Notes", "Video"])] {
//!     for (time, item) in ["09:00", "09:10", "09:15"].into_iter().zip(items) {
//!         log.push(Event::new(student, format!("2024-09-30 {time}").parse()?, item));
//!     }
//! }
//! let course = Course::from_log(log.build())?;
//! let trails = Trails::of(&course.view())?;
//!
//! // The path is the order in which s1 opened things, and s2 is held against it.
//! let s2 = &Yardstick::learn(&trails, &[0]).measure(&trails, &[1])[0];
//! assert_eq!((s2.likeness.distance, s2.likeness.bigrams), (2, 1));
//! assert_eq!(s2.times.iter().map(|time| time.measured).sum::<f64>(), 15.0);
//! # Ok::<(), engagement_core::Error>(())
//! ```

mod bands;
mod catalogue;
mod durations;
mod imputation;
mod likeness;
mod lookup;
mod moves;
mod rules;
mod trails;
mod yardstick;

pub use bands::{BandSource, Bands};
pub use catalogue::Entry;
pub use durations::Spent;
pub use likeness::{Likeness, OptimalPath};
pub use moves::{Move, Moves, Returns};
pub use rules::{Imputation, Rules};
pub use trails::Trails;
pub use yardstick::{Profile, Yardstick};

/// Stands for an item in a sequence: its index in [`Trails::catalogue`].
pub type Token = u32;
