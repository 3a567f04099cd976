//! A course: its log, roster, settings and calendar, and views of it as of a time.

mod calendar;
mod class;
mod evidence;
pub(crate) mod names;
mod roster;
mod settings;
mod view;

pub use calendar::Calendar;
pub use class::{Identity, Reason};
pub use names::{Directory, Unmatched};
pub use roster::{Member, Role, Roster};
pub use settings::{ChapterRule, Pattern, Resource, Scaling, Settings};
pub use view::{LeftOut, Student, View};

use class::Class;
use evidence::Evidence;

use crate::forum::Forum;
use crate::{Error, Log, Time};

/// One run of a course. Metrics read it through a [`View`].
#[derive(Clone, Debug)]
pub struct Course {
    log: Log,
    roster: Option<Roster>,
    forum: Option<Forum>,
    settings: Settings,
    calendar: Calendar,
    evidence: Vec<Evidence>,
}

impl Course {
    /// A course with no roster, in which everything is inferred.
    pub fn from_log(log: Log) -> Result<Self, Error> {
        Self::new(log, None, Settings::default())
    }

    /// A course whose calendar is what `settings` say, completed from the log.
    ///
    /// # Errors
    ///
    /// If a setting is impossible, the start is far from any event, the course is longer than
    /// [`Calendar::MAX_WEEKS`], or under half of the smaller of roster and log is found in the other.
    pub fn new(log: Log, roster: Option<Roster>, settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let evidence = Evidence::gather(&log);
        let class = Class::before(i64::MAX, &log, &evidence, roster.as_ref(), &settings);
        let traces =
            log.people().flat_map(|(person, events)| [events.last(), person.facts.last().map(|fact| fact.0)]);
        let calendar = Calendar::resolve(&settings, &class.student_events(), traces.flatten().max())?;
        class.check_join(calendar)?;
        Ok(Self { log, roster, forum: None, settings, calendar, evidence })
    }

    /// The same course with its forum.
    pub fn with_forum(self, forum: Forum) -> Self {
        Self { forum: Some(forum), ..self }
    }

    /// Every post, if the course has a forum.
    pub fn forum(&self) -> Option<&Forum> {
        self.forum.as_ref()
    }

    /// Everyone's events, staff's too.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// The roster, if there is one.
    pub fn roster(&self) -> Option<&Roster> {
        self.roster.as_ref()
    }

    /// The settings as given.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The days and weeks. This is the one thing that every view takes from the whole log.
    pub fn calendar(&self) -> Calendar {
        self.calendar
    }

    /// The whole course, with grades and outcomes.
    pub fn view(&self) -> View<'_> {
        View::new(self, None)
    }

    /// The course as it was known at `time`, with events at that very second, and with no grades or outcomes.
    pub fn as_of(&self, time: Time) -> View<'_> {
        View::new(self, Some(time.seconds() + 1))
    }

    /// The course as it was known when `week` ended, with no grades or outcomes.
    pub fn at_week(&self, week: u32) -> View<'_> {
        View::new(self, Some(self.calendar.end_of_week(week)))
    }
}
