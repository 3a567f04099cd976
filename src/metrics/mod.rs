//! How engaged each student is: scores as tables, and a report on them.
//!
//! [`Scoring`] holds the scores and writes them as CSV. Its [`Report`] adds findings in words, and a page.

mod findings;
mod notes;
mod page;
mod quality;
mod report;
mod tables;
mod warnings;

pub use notes::{Assumption, Notes, Omission};
pub use report::{Agreement, CohortReport, Measure, Report, StudentReport, Week};

use std::path::PathBuf;

use engagement_core::{Counts, Metrics, Progress, Resources, Student, View, running_idf};
use engagement_io::{Folder, Output};
use serde::Serialize;

use crate::cohort::folders;
use crate::{Cohort, Error};

/// A student counts as silent after this many days without a click, breaks aside.
pub const SILENT_DAYS: u32 = 14;

/// Whether a student is still around when the log ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// They have clicked lately.
    Active,
    /// They have not clicked for at least [`SILENT_DAYS`], breaks aside.
    Silent,
    /// They have never clicked.
    NeverClicked,
    /// They have left the course.
    Left,
}

/// The scores of one cohort, or of several on one scale.
#[derive(Clone, Debug)]
pub struct Scoring<'a> {
    cohorts: Vec<Scored<'a>>,
}

/// One cohort's scores.
#[derive(Clone, Debug)]
pub struct Scored<'a> {
    cohort: &'a Cohort,
    week: Option<u32>,
    view: View<'a>,
    metrics: Metrics,
    resources: Resources,
    weekly: Vec<Counts>,
    breaks: Vec<u32>,
    /// Whether the session threshold was given for this cohort or one that it is compared with.
    is_gap_given: bool,
}

impl<'a> Scoring<'a> {
    /// Scores the cohorts: whole, or as they were when `week` ended. They share one session threshold and IDF scale.
    ///
    /// # Errors
    ///
    /// Those of [`Metrics::of_cohorts`], or if a log does not reach `week`.
    pub fn run(cohorts: &'a [Cohort], week: Option<u32>) -> Result<Self, Error> {
        let views = cohorts.iter().map(|cohort| cohort.view(week)).collect::<Result<Vec<_>, _>>()?;
        let metrics = Cohort::metrics(cohorts, &views)?;
        let is_gap_given = views.iter().any(|view| view.settings().session_gap_minutes.is_some());
        let score = |((cohort, view), metrics): ((&'a Cohort, View<'a>), Metrics)| {
            let resources = Resources::of(&view).map_err(|error| cohort.locate(error))?;
            let (weekly, breaks) = (resources.weekly(&view), view.breaks());
            Ok(Scored { cohort, week, view, metrics, resources, weekly, breaks, is_gap_given })
        };
        Ok(Self { cohorts: cohorts.iter().zip(views).zip(metrics).map(score).collect::<Result<_, Error>>()? })
    }

    /// Each cohort's scores.
    pub fn cohorts(&self) -> &[Scored<'a>] {
        &self.cohorts
    }

    /// Writes `students.csv` and `weekly.csv` into `folder`, or into a folder each for several cohorts.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is one of the inputs. Then none is.
    pub fn write_tables(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        Ok(self.stage_tables(folder.into())?.commit()?)
    }

    /// Writes those, and `sessions.csv`, `chapters.csv`, `days.csv`, `idf_by_week.csv` and, unless the log has dates
    /// only, `transitions.csv`.
    ///
    /// # Errors
    ///
    /// Those of [`write_tables`](Self::write_tables), or if `progress` cancels.
    pub fn write_all_tables(
        &self,
        folder: impl Into<Folder>,
        progress: Progress<'_>,
    ) -> Result<Vec<PathBuf>, Error> {
        let running = running_idf(&self.views(), progress)?;
        let mut output = self.stage_tables(folder.into())?;
        for ((scored, place), running) in self.cohorts.iter().zip(self.places()).zip(running) {
            output.table(place.join("sessions.csv"), &scored.sessions_table()?)?;
            output.table(place.join("chapters.csv"), &scored.chapters_table()?)?;
            output.table(place.join("days.csv"), &scored.days_table()?)?;
            output.table(place.join("idf_by_week.csv"), &scored.running_table(&running)?)?;
            if let Some(table) = scored.transitions_table()? {
                output.table(place.join("transitions.csv"), &table)?;
            }
        }
        Ok(output.commit()?)
    }

    pub(crate) fn stage_tables(&self, folder: Folder) -> Result<Output, Error> {
        let mut output =
            Output::create(folder, self.cohorts.iter().flat_map(|scored| scored.cohort.files()))?;
        for (scored, place) in self.cohorts.iter().zip(self.places()) {
            output.table(place.join("students.csv"), &scored.students_table()?)?;
            output.table(place.join("weekly.csv"), &scored.weekly_table()?)?;
        }
        Ok(output)
    }

    fn places(&self) -> Vec<PathBuf> {
        folders(self.cohorts.iter().map(|scored| scored.cohort.name()))
    }

    fn views(&self) -> Vec<View<'a>> {
        self.cohorts.iter().map(|scored| scored.view.clone()).collect()
    }
}

impl<'a> Scored<'a> {
    /// The cohort.
    pub fn cohort(&self) -> &'a Cohort {
        self.cohort
    }

    /// The view that was scored.
    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    /// The scores.
    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    /// Whether a student is still around.
    pub fn status(&self, student: &Student<'_>) -> Status {
        let last_day = self.view.calendar().date(self.view.days() as i32 - 1);
        match self.silent_days(student) {
            _ if student.left.is_some_and(|left| left <= last_day) => Status::Left,
            None => Status::NeverClicked,
            Some(SILENT_DAYS..) => Status::Silent,
            Some(_) => Status::Active,
        }
    }

    /// The days of the course, breaks aside, since a student's last click.
    fn silent_days(&self, student: &Student<'_>) -> Option<u32> {
        let first_silent = (self.view.calendar().day(student.events.last()?) + 1).max(0) as u32;
        let silent_before = |day: u32| day.min(self.view.days()).saturating_sub(first_silent);
        let in_breaks: u32 =
            self.breaks.iter().map(|week| silent_before(7 * week) - silent_before(7 * week - 7)).sum();
        Some(silent_before(u32::MAX) - in_breaks)
    }

    /// The inferred breaks with which the log ends. Until the class comes back, they may be a mass drop-out.
    fn open_break(&self) -> &[u32] {
        let last_run = self.breaks.chunk_by(|a, b| a + 1 == *b).next_back().unwrap_or_default();
        let is_open =
            self.view.settings().breaks.is_none() && last_run.last() == Some(&(self.view.days() / 7));
        if is_open { last_run } else { &[] }
    }
}
