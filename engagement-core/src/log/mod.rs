//! The columnar event log: who did what, and when.

mod builder;
mod events;
mod sort;
pub(crate) mod vocabulary;

pub use builder::{Batch, Event, LogBuilder, PersonId, Row};
pub use events::Events;

use crate::Time;

/// Someone in a log, whether student or staff.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Person {
    /// The name, or the id if the log has no name.
    pub name: String,
    /// The user id, if the log has one.
    pub id: Option<String>,
    /// What the log says about them besides their own activity, oldest first.
    pub facts: Vec<(Time, Fact)>,
}

/// Something known about a person that is not their own study activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fact {
    /// They were enrolled in the course.
    Joined,
    /// They were unenrolled.
    Left,
    /// They did something that only staff can.
    Taught,
}

/// Something that can be clicked: Moodle's event context.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Item {
    /// Its name, such as `Quiz: Chapter 1`.
    pub name: String,
    /// What tells it from other items of that name, such as a course module id.
    pub id: Option<String>,
}

/// One thing done to one item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Activity {
    /// The index of its item in [`Log::items`].
    pub item: usize,
    /// The kind of item, such as `Quiz`. It may be empty.
    pub component: String,
    /// What was done, such as `Quiz attempt submitted`. It may be empty.
    pub action: String,
}

/// Stands for an [`Activity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActivityId(pub(crate) u32);

impl ActivityId {
    /// Its index in [`Log::activities`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Everybody's events, sorted by person and then by time. Make one with a [`LogBuilder`].
///
/// An event takes eight bytes. People, items and activities are in the order of their names, so two logs of
/// the same events are equal however they were put together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Log {
    people: Vec<Person>,
    items: Vec<Item>,
    activities: Vec<Activity>,
    columns: sort::Columns,
}

impl Log {
    /// The number of events.
    pub fn len(&self) -> usize {
        self.columns.times.len()
    }

    /// Whether there are no events.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Everyone in the log, with their events.
    pub fn people(&self) -> impl ExactSizeIterator<Item = (&Person, Events<'_>)> {
        let columns = &self.columns;
        let all = Events {
            times: &columns.times,
            activities: &columns.activities,
            counts: columns.counts.as_deref(),
        };
        self.people.iter().zip(&columns.ranges).map(move |(person, range)| (person, all.slice(range.clone())))
    }

    /// The distinct items.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The distinct activities.
    pub fn activities(&self) -> &[Activity] {
        &self.activities
    }

    /// The times of the first and the last event, unless there is none.
    pub fn span(&self) -> Option<(Time, Time)> {
        let ends = || self.people().filter_map(|(_, events)| events.first().zip(events.last()));
        ends().map(|(first, _)| first).min().zip(ends().map(|(_, last)| last).max())
    }
}
