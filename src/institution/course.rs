//! Runs one course of many, unless its results are there already.

use std::fs;
use std::path::{Component, Path, PathBuf};

use engagement_core::{Date, Progress, Time};
use engagement_io::{Fingerprint, Folder, Output, SiteCourse};
use serde::{Deserialize, Serialize};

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

/// What a later run needs to know of a course in order to skip it. If it cannot be read, the course is run again.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    settings: String,
    fingerprint: Fingerprint,
    /// Its files, within the folder.
    files: Vec<PathBuf>,
    pub summary: Summary,
    pub members: Vec<Member>,
}

/// The course's record, and whether it was unchanged.
pub(super) fn run(course: &SiteCourse, options: &Options, folder: &Folder) -> Result<(Record, bool), Error> {
    let (source, &Options { product, week, seed, .. }) =
        (course.source.as_ref().map_err(Clone::clone)?, options);
    let settings = format!("{:?}", (env!("CARGO_PKG_VERSION"), product, week, seed, folder.format()));
    let name = Folder::name_for(&course.name) + ".json";
    let path = folder.records().join(&name);
    let old: Option<Record> = fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let is_whole = |old: &&Record| {
        old.settings == settings && old.files.iter().all(|file| folder.path().join(file).is_file())
    };
    let (fingerprint, loaded) =
        source.load_if_changed(old.as_ref().filter(is_whole).map(|old| old.fingerprint), Progress::NONE)?;
    let Some(loaded) = loaded else {
        return old
            .map(|old| (old, true))
            .ok_or_else(|| engagement_io::Error::invalid(&path, "has gone; run again").into());
    };

    // Until the new record is written, a run that is killed must not leave the old one to vouch for a mix of files.
    _ = fs::remove_file(&path);
    let (cohorts, place) = ([Cohort::of_files(source.clone(), loaded)], folder.of_course(&course.name));
    let (written, summary, members) = match product {
        Product::Tables { all } => {
            let scoring = Scoring::run(&cohorts, week)?;
            let written = if all {
                scoring.write_all_tables(place, Progress::NONE)?
            } else {
                scoring.write_tables(place)?
            };
            (written, summarise(&scoring.cohorts()[0]), Vec::new())
        }
        Product::Report { full } => {
            let overview = Overview::run(&cohorts, &overview::Options { week, full, seed }, Progress::NONE)?;
            let (scored, report) = (&overview.scoring().cohorts()[0], &overview.report.cohorts[0]);
            let summary = Summary { warnings: report.notes.warnings.clone(), ..summarise(scored) };
            (overview.write(place)?, summary, members(scored, &report.ranking))
        }
    };
    let files: Vec<PathBuf> =
        written.iter().filter_map(|path| Some(path.strip_prefix(folder.path()).ok()?.to_owned())).collect();
    // A table of the earlier run would pass for one of this run, and might have the names that this one hides.
    let is_within = |file: &&PathBuf| file.components().all(|part| matches!(part, Component::Normal(_)));
    for file in old.iter().flat_map(|old| &old.files).filter(is_within).filter(|file| !files.contains(file)) {
        _ = fs::remove_file(folder.path().join(file));
    }
    let (record, mut output) = (
        Record { settings, fingerprint, files, summary, members },
        Output::create(folder.records(), [] as [&Path; 0])?,
    );
    output.file(name, |file| Ok(serde_json::to_writer(file, &record)?))?;
    output.commit()?;
    Ok((record, false))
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
