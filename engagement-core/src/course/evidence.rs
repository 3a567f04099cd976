//! What each person's events say about their role, and from when.

use rayon::prelude::*;

use crate::log::vocabulary::{is_everyday, is_view};
use crate::{Events, Fact, Log, Person, Time};

/// The first time at which a person did each telling thing. Times let a view ignore what comes after it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    pub taught: Option<Time>,
    pub viewed: Option<Time>,
    /// An event that shows the log to be Moodle's, with names that we know.
    pub everyday: Option<Time>,
}

impl Evidence {
    /// The evidence on everyone in the log.
    pub(super) fn gather(log: &Log) -> Vec<Self> {
        let marks = |test: fn(&str) -> bool| -> Option<Vec<bool>> {
            let marks: Vec<bool> = log.activities().iter().map(|activity| test(&activity.action)).collect();
            marks.contains(&true).then_some(marks)
        };
        let teaching = marks(|action| Fact::of_action(action) == Some(Fact::Taught));
        let (views, everyday) = (marks(is_view), marks(is_everyday));
        let gather = |(person, events): (&Person, Events)| {
            let first = |marks: &Option<Vec<bool>>| {
                let marks = marks.as_ref()?;
                Some(events.times[events.activities.iter().position(|activity| marks[activity.index()])?])
            };
            let told = person.facts.iter().find_map(|&(time, fact)| (fact == Fact::Taught).then_some(time));
            Self {
                taught: first(&teaching).into_iter().chain(told).min(),
                viewed: first(&views),
                everyday: first(&everyday),
            }
        };
        log.people().collect::<Vec<_>>().into_par_iter().map(gather).collect()
    }

    /// What was known before `second`.
    pub(super) fn before(self, second: i64) -> Self {
        let known = |time: Option<Time>| time.filter(|time| time.seconds() < second);
        Self { taught: known(self.taught), viewed: known(self.viewed), everyday: known(self.everyday) }
    }
}
