//! What "at risk" means, and who turned out to be.

use std::collections::BTreeSet;
use std::fmt;

use engagement_core::{Student, View};
use serde::{Deserialize, Serialize};

use crate::{Cohort, Error};

/// A silence of this many teaching weeks counts as dropping out.
pub(super) const SILENT_WEEKS: usize = 6;

/// What a student is at risk of. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// Failing or withdrawing: the roster's `at_risk`.
    Outcome,
    /// Six weeks without a click, breaks aside, that begin after the week in question.
    ///
    /// A student with no click in the last teaching week is silent already, and has no label. Nor has anyone if the
    /// log has under six teaching weeks left.
    Silence,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A cohort at the end of a week, and what became of each student who was enrolled then.
pub(super) type Snapshot<'a> = (View<'a>, Vec<Option<bool>>);

impl Label {
    /// The outcome if any cohort has one, or else silence.
    pub(super) fn suiting(cohorts: &[Cohort]) -> Self {
        let mut members =
            cohorts.iter().filter_map(|cohort| cohort.course().roster()).flat_map(|roster| roster.members());
        if members.any(|member| member.at_risk.is_some()) { Self::Outcome } else { Self::Silence }
    }

    /// It completes "at risk of".
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Outcome => "failing or withdrawing",
            Self::Silence => "going silent for six weeks",
        }
    }

    pub(super) fn snapshot(self, cohort: &Cohort, week: u32) -> Result<Snapshot<'_>, Error> {
        let (seen, whole) = (cohort.view(Some(week))?, cohort.course().view());
        let teaching = teaching_weeks(&whole);
        let (so_far, later) = teaching.split_at(teaching.partition_point(|&taught| taught <= week));
        let label = |student: &Student| match self {
            Self::Outcome => student.at_risk,
            Self::Silence => {
                let active = active_weeks(&whole, student);
                let is_present =
                    so_far.last().is_some_and(|&last| active.range(last..=week).next().is_some());
                (is_present && later.len() >= SILENT_WEEKS).then(|| first_silence(later, &active).is_some())
            }
        };
        let of = |(student, place): (&Student, Option<usize>)| {
            label(&whole.students()[place.filter(|_| student.is_enrolled)?])
        };
        let labels: Vec<Option<bool>> = seen.students().iter().zip(seen.places_in(&whole)).map(of).collect();
        if labels.iter().all(Option::is_none) {
            let problem = match self {
                Self::Outcome => {
                    "has no outcomes; give it a roster with `at_risk`, or with grades and a `pass_mark`"
                        .into()
                }
                Self::Silence => format!(
                    "has no student who is active in week {week} and has six more teaching weeks in the log, so it cannot show \
                     who went silent; choose an earlier week, or learn from outcomes, which need a roster with `at_risk`"
                ),
            };
            return Err(Error::TooLittle(format!("{} {problem}", cohort.name())));
        }
        Ok((seen, labels))
    }
}

/// The finished weeks that are not breaks.
pub(super) fn teaching_weeks(view: &View<'_>) -> Vec<u32> {
    let breaks = view.breaks();
    (1..=view.days() / 7).filter(|week| !breaks.contains(week)).collect()
}

pub(super) fn active_weeks(view: &View<'_>, student: &Student<'_>) -> BTreeSet<u32> {
    view.calendar().by_week(student.events).map(|(week, _)| week).collect()
}

/// The week that begins the first long silence among the `teaching` weeks. A click in a break ends one too.
pub(super) fn first_silence(teaching: &[u32], active: &BTreeSet<u32>) -> Option<u32> {
    teaching
        .windows(SILENT_WEEKS)
        .find(|weeks| active.range(weeks[0]..=weeks[SILENT_WEEKS - 1]).next().is_none())
        .map(|weeks| weeks[0])
}
