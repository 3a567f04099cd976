//! How one file is understood.

use std::fmt;

use engagement_core::Progress;
use serde::Serialize;

use crate::{
    CourseSource, Error, ErrorKind, ForumSummary, LogOptions, LogSummary, RosterFile, RosterSummary,
};

/// How a log, a forum export or a roster is understood. It displays as one line a fact, and as JSON each kind has
/// `events`, `users`, `first` and `last`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Inspection {
    /// A log.
    Log(LogSummary),
    /// A forum export, whose events are posts.
    Forum(ForumSummary),
    /// A roster, which has no events.
    #[serde(serialize_with = "like_a_log")]
    Roster(RosterSummary),
}

fn like_a_log<S: serde::Serializer>(roster: &RosterSummary, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Keys<'a> {
        events: (),
        users: usize,
        first: (),
        last: (),
        #[serde(flatten)]
        roster: &'a RosterSummary,
    }
    Keys { events: (), users: roster.members, first: (), last: (), roster }.serialize(serializer)
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Log(log) => log.fmt(f),
            Self::Forum(forum) => forum.fmt(f),
            Self::Roster(roster) => roster.fmt(f),
        }
    }
}

impl CourseSource {
    /// Says how the log is understood or, with no log, the forum. A bare file may also be Moodle's gradebook or
    /// participants export. Nothing is inferred, and nobody is left out but by [`privacy`](Self::privacy).
    ///
    /// # Errors
    ///
    /// Those of reading the file.
    pub fn inspect(&self, progress: Progress<'_>) -> Result<Inspection, Error> {
        // The other files matter only to who is who.
        let mut alone = self.clone();
        if !self.privacy.is_in_use() {
            (alone.roster, alone.forum) = (None, alone.forum.filter(|_| self.logs.is_empty()));
        }
        if alone.roster.is_none() {
            alone.course.get_or_insert_with(|| LogOptions::ALL_COURSES.into());
        }
        let provenance = match (alone.read_checked(progress), &self.logs[..]) {
            (Err(error), [file])
                if self.course_file.is_none()
                    && error.kind() == ErrorKind::Invalid
                    && RosterFile::is_export(file) =>
            {
                let source = Self { logs: Vec::new(), roster: Some(RosterFile::new(file)), ..self.clone() };
                return source.read_checked(progress)?.provenance.roster.map(Inspection::Roster).ok_or(error);
            }
            (read, _) => read?.provenance,
        };
        Ok(match provenance.forum.filter(|_| provenance.log_is_forum) {
            Some(forum) => Inspection::Forum(forum),
            None => Inspection::Log(provenance.log),
        })
    }
}
