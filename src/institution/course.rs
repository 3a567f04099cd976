//! Runs one course of many, unless its results are there already.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use engagement_core::{Date, Progress, Time};
use engagement_io::{Folder, SiteCourse};
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Options, Product};
use crate::metrics::{Scored, Scoring, Status};
use crate::overview::{self, Overview};
use crate::risk::Listed;
use crate::{Cohort, Error};

/// A course that has been quiet for longer than this, while another went on, is over.
const QUIET_DAYS: i32 = 28;

/// One course's figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its name in its course file or its log.
    pub title: String,
    /// Whether it came from the simulator.
    pub is_made_up: bool,
    /// Its first day.
    pub start: Date,
    /// The last day that is covered.
    pub last_day: Option<Date>,
    /// Its students.
    pub students: usize,
    /// How many of them have [gone silent](Status::Silent) or never clicked.
    pub silent: usize,
    /// The rows of its log.
    pub rows: u64,
    /// The rows that the scores rest on.
    pub rows_scored: u64,
    /// What should be looked into.
    pub warnings: Vec<String>,
}

impl Summary {
    pub(super) fn runs_until(&self, latest: Option<Date>) -> bool {
        self.last_day.zip(latest).is_some_and(|(own, latest)| (latest - own).get_days() <= QUIET_DAYS)
    }
}

/// One student in one course.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub name: String,
    pub id: Option<String>,
    pub clicks: u64,
    pub last_seen: Option<Time>,
    /// Why they are on the course's short list, if they are.
    pub reasons: Option<String>,
}

/// The course's record, and whether it was unchanged.
pub(super) fn run(course: &SiteCourse, options: &Options, folder: &Folder) -> Result<(Record, bool), Error> {
    let (source, &Options { product, week, seed, .. }) =
        (course.source.as_ref().map_err(Clone::clone)?, options);
    let settings = Some(format!("{:?}", (env!("CARGO_PKG_VERSION"), product, week, seed, folder.format())));
    let (old, exists) =
        (Record::load(folder, &course.name), |file: &PathBuf| folder.path().join(file).is_file());
    let known = old.as_ref().filter(|old| old.settings == settings && old.files.iter().all(exists));
    let (fingerprint, loaded) = source.load_if_changed(known.map(|old| old.fingerprint), Progress::NONE)?;
    let Some(loaded) = loaded else {
        return Ok((old.expect("only a record's fingerprint is known"), true));
    };

    let mut files = BTreeSet::new();
    if let Some(mut old) = old {
        // If this run is killed, the old record must not vouch for a mix of files.
        old.settings = None;
        old.save(folder, &course.name)?;
        files = old.files;
    }
    // An earlier run's other files stay, as in any folder of results, unless they might show names that this one hides.
    if source.privacy.hides_names() {
        files.iter().for_each(|file| _ = fs::remove_file(folder.path().join(file)));
    }
    files.retain(exists);
    let (written, summary, members) =
        write(Cohort::of_files(source.clone(), loaded), options, folder.of_course(&course.name))?;
    files.extend(written.iter().filter_map(|path| Some(path.strip_prefix(folder.path()).ok()?.to_owned())));
    let record = Record { settings, fingerprint, files, summary, members };
    record.save(folder, &course.name)?;
    Ok((record, false))
}

fn write(
    cohort: Cohort,
    options: &Options,
    place: Folder,
) -> Result<(Vec<PathBuf>, Summary, Vec<Member>), Error> {
    let (cohorts, &Options { product, week, seed, .. }) = ([cohort], options);
    match product {
        Product::Tables { all } => {
            let scoring = Scoring::run(&cohorts, week)?;
            let written = if all {
                scoring.write_all_tables(place, Progress::NONE)?
            } else {
                scoring.write_tables(place)?
            };
            Ok((written, summarise(&scoring.cohorts()[0]), Vec::new()))
        }
        Product::Report { full } => {
            let overview = Overview::run(&cohorts, &overview::Options { week, full, seed }, Progress::NONE)?;
            let (scored, report) = (&overview.scoring().cohorts()[0], &overview.report.cohorts[0]);
            let summary = Summary { warnings: report.notes.warnings.clone(), ..summarise(scored) };
            Ok((overview.write(place)?, summary, members(scored, &report.ranking)))
        }
    }
}

fn summarise(scored: &Scored<'_>) -> Summary {
    let (view, notes) = (scored.view(), scored.notes());
    let is_silent = |student: &&_| matches!(scored.status(student), Status::Silent | Status::NeverClicked);
    Summary {
        title: scored.cohort().name().to_owned(),
        is_made_up: scored.cohort().is_made_up(),
        start: view.calendar().start(),
        last_day: view.days().checked_sub(1).map(|day| view.calendar().date(day as i32)),
        students: view.students().len(),
        silent: view.students().iter().filter(is_silent).count(),
        rows: notes.rows,
        rows_scored: notes.rows_scored,
        warnings: notes.warnings,
    }
}

/// The short list is a tenth of those who are enrolled, with any ties, but not those who tie with the best.
fn members(scored: &Scored<'_>, ranking: &[Listed]) -> Vec<Member> {
    let is_short = |found: &&Listed| {
        found.rank <= ranking.len().div_ceil(10) && found.rank < ranking[ranking.len() - 1].rank
    };
    let short: foldhash::HashMap<&str, &Listed> =
        ranking.iter().take_while(is_short).map(|found| (&*found.student, found)).collect();
    let member = |(student, scores): (&engagement_core::Student<'_>, &engagement_core::Scores)| {
        // A namesake's id tells them apart in this course, and may not be needed on the whole site, or be needed only there.
        let bare = student.id.and_then(|id| student.name.strip_suffix(&format!(" ({id})")));
        Member {
            name: bare.unwrap_or(&student.name).to_owned(),
            id: student.id.map(Into::into),
            clicks: scores.events,
            last_seen: scores.last_seen,
            reasons: short.get(&*student.name).map(|found| found.reasons()),
        }
    };
    scored.view().students().iter().zip(&scored.metrics().students).map(member).collect()
}
