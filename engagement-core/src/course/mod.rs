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
    ///
    /// # Errors
    ///
    /// If the course would be longer than [`Calendar::MAX_WEEKS`].
    pub fn from_log(log: Log) -> Result<Self, Error> {
        Self::new(log, None, Settings::default())
    }

    /// A course whose calendar is what `settings` say, completed from the log.
    ///
    /// ```
    /// use engagement_core::{Course, Event, LogBuilder, Member, Roster, Settings, date};
    ///
    /// let mut log = LogBuilder::new();
    /// log.push(Event::new("s1", "2024-10-01 09:00".parse()?, "Notes"));
    /// log.push(Event::new("s1", "2024-10-08 09:00".parse()?, "Quiz"));
    /// let members = ["s1", "s2"].map(|name| Member { student: name.into(), ..Member::default() });
    /// let settings = Settings { start: Some(date(2024, 9, 30)), weeks: Some(12), ..Settings::default() };
    /// let course = Course::new(log.build(), Some(Roster::enrolment_list(members.into())?), settings)?;
    ///
    /// // The quiz is yet to come, and s2 has a row without ever having clicked.
    /// let clicks: Vec<u64> = course.at_week(1).students().iter().map(|student| student.events.clicks()).collect();
    /// assert_eq!(clicks, [1, 0]);
    /// # Ok::<(), engagement_core::Error>(())
    /// ```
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

    /// The course as it was known when `week` ended, with no grades or outcomes. Week 0 ends at the start.
    pub fn at_week(&self, week: u32) -> View<'_> {
        View::new(self, Some(self.calendar.end_of_week(week)))
    }
}
