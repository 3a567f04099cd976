//! Everything that a course's data allow, on one page: what `engagement report` writes.
//!
//! ```
//! use engagement::core::{Progress, simulate::Simulation};
//! use engagement::overview::{Options, Overview};
//!
//! let cohorts = [Simulation { students: 40, ..Simulation::default() }.run()?.remove(0).into()];
//! let overview = Overview::run(&cohorts, &Options::default(), Progress::NONE)?;
//! assert!(overview.descriptions[0].communities.is_some() && overview.models.is_none());
//! assert!(overview.page().to_html().contains("Who may need help"));
//! # Ok::<(), engagement::Error>(())
//! ```

mod page;

use std::path::PathBuf;

use engagement_core::Progress;
use engagement_io::Folder;
use serde::Serialize;

use crate::communities::{self, Grouping};
use crate::drivers::{self, Drivers, Target};
use crate::forum::{self, Discussion, ForumStudy};
use crate::metrics::{Report, Scored, Scoring};
use crate::risk::Backtest;
use crate::sequences::{self, Paths, Sequences};
use crate::{Cohort, Error, output};

const COMMUNITIES: &str = "Who studies alike";
const PATHS: &str = "Sequences and time on task";
const FORUM: &str = "The forum";
const DRIVERS: &str = "Which weeks matter";
const BACKTEST: &str = "How early risk shows";
const BANDS: &str = "Grades from sequences";
const FORUM_MODELS: &str = "Grades from the forum";

/// What to put in an [`Overview`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// Sees each course as it stood at the end of this week. The models then predict the final outcomes from that.
    pub week: Option<u32>,
    /// Adds the studies that fit models, which take seconds or minutes.
    pub full: bool,
    /// The seed of all that is random.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { week: None, full: false, seed: 1 }
    }
}

/// The result: the source of `result.json` and of the [page](Self::page).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overview<'a> {
    /// Each cohort's engagement, and who may need help.
    #[serde(flatten)]
    pub report: Report,
    /// Each cohort's other descriptive studies.
    pub descriptions: Vec<Descriptions>,
    /// The studies that fit models, if they were asked for.
    pub models: Option<Models>,
    /// The studies that the data did not allow.
    pub missing: Vec<Missing>,
    #[serde(skip)]
    scoring: Scoring<'a>,
}

/// The studies that describe one cohort. One that is `None` is among the [`Overview::missing`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Descriptions {
    /// Who studies alike.
    pub communities: Option<Grouping>,
    /// The order in which students open things, and their time on each.
    pub sequences: Option<Paths>,
    /// Who talks to whom.
    pub forum: Option<Discussion>,
}

/// The studies that fit models, to all the cohorts together. One that is `None` is among the [`Overview::missing`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Models {
    /// Which weeks and resources go with the grade or, without grades, with engagement.
    pub drivers: Option<Drivers>,
    /// How well the early warning would have done.
    pub backtest: Option<Backtest>,
    /// Grade bands from sequences.
    pub sequences: Option<Sequences>,
    /// Grades from the forum, and the cohorts' forums side by side.
    pub forum: Option<ForumStudy>,
}

/// A study that the data did not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// Its title.
    pub study: &'static str,
    /// The cohort, if there are several and it concerns one.
    pub cohort: Option<String>,
    /// The cause, and what the study would need.
    pub reason: String,
}

/// Runs studies, and keeps the reasons of those that cannot be done.
#[derive(Default)]
struct Attempts {
    cohort: Option<String>,
    missing: Vec<Missing>,
}

impl Attempts {
    /// A wrong setting or a cancellation still stops everything.
    fn keep<T>(&mut self, study: &'static str, result: Result<T, Error>) -> Result<Option<T>, Error> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(error) if error.is_cancelled() || matches!(error, Error::File(_) | Error::Course(_)) => {
                Err(error)
            }
            Err(error) => {
                self.missing.push(Missing { study, cohort: self.cohort.clone(), reason: error.to_string() });
                Ok(None)
            }
        }
    }

    fn describe(
        &mut self,
        scored: &Scored<'_>,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Descriptions, Error> {
        let (cohort, view, options) =
            (scored.cohort(), scored.view(), communities::Options { seed, ..Default::default() });
        Ok(Descriptions {
            communities: self.keep(COMMUNITIES, Grouping::of(view, &options, progress))?,
            sequences: self.keep(PATHS, Paths::of(view).map_err(|error| cohort.place(error)))?,
            forum: self.keep(FORUM, Discussion::of(cohort, view, seed))?,
        })
    }

    fn model(
        &mut self,
        cohorts: &[Cohort],
        &Options { week, seed, .. }: &Options,
        progress: Progress<'_>,
    ) -> Result<Models, Error> {
        let is_graded =
            |cohort: &Cohort| cohort.course().view().students().iter().any(|student| student.grade.is_some());
        let target = if cohorts.iter().all(is_graded) { Target::Grade } else { Target::Idf };
        let drivers =
            Drivers::run(cohorts, &drivers::Options { target, week, seed, ..Default::default() }, progress);
        let drivers = self.keep(DRIVERS, drivers)?;
        let backtest = Backtest::run(cohorts, week.as_ref().map(std::slice::from_ref), None, seed, progress);
        let backtest = self.keep(BACKTEST, backtest)?;
        let sequences =
            Sequences::run(cohorts, &sequences::Options { week, seed, ..Default::default() }, progress);
        let sequences = self.keep(BANDS, sequences.and_then(with_bands))?;
        let forum = ForumStudy::run(cohorts, &forum::Options { week, seed, ..Default::default() }, progress);
        Ok(Models {
            drivers,
            backtest,
            sequences,
            forum: self.keep(FORUM_MODELS, forum.and_then(with_forum_models))?,
        })
    }
}

/// Without its model, the study would only repeat the [`Descriptions`].
fn with_bands(study: Sequences) -> Result<Sequences, Error> {
    study.without_model.clone().map_or(Ok(study), |need| Err(Error::TooLittle(need)))
}

/// The same holds for a forum with no grades to predict, and no other cohort to compare with.
fn with_forum_models(study: ForumStudy) -> Result<ForumStudy, Error> {
    if study.grades.is_some() || !study.comparisons.is_empty() {
        return Ok(study);
    }
    Err(Error::TooLittle(match &study.model_findings()[..] {
        [] => "there are no grades to predict; give a roster with a numeric grade column".into(),
        reasons => reasons.join(" "),
    }))
}

impl<'a> Overview<'a> {
    /// Runs every study that the cohorts allow, and notes what the others would need.
    ///
    /// # Errors
    ///
    /// Those of [`Scoring::run`]; if a setting of any study is wrong; or if `progress` cancels.
    pub fn run(cohorts: &'a [Cohort], options: &Options, progress: Progress<'_>) -> Result<Self, Error> {
        let (scoring, mut attempts) = (Scoring::run(cohorts, options.week)?, Attempts::default());
        let describe = |scored: &Scored| {
            attempts.cohort = (cohorts.len() > 1).then(|| scored.cohort().name().to_owned());
            attempts.describe(scored, options.seed, progress)
        };
        let descriptions = scoring.cohorts().iter().map(describe).collect::<Result<_, _>>()?;
        attempts.cohort = None;
        let models = options.full.then(|| attempts.model(cohorts, options, progress)).transpose()?;
        Ok(Self {
            report: scoring.report(progress)?,
            descriptions,
            models,
            missing: attempts.missing,
            scoring,
        })
    }

    /// The scores behind it.
    pub fn scoring(&self) -> &Scoring<'a> {
        &self.scoring
    }

    /// Writes `index.html` and `result.json` into `folder`, beside the files of [`Scoring::write_tables`].
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is one of the inputs. Then none is.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let mut output = self.scoring.stage_tables(folder.into())?;
        output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}
