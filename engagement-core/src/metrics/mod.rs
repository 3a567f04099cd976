//! Measures of engagement. Each is one pass over a view's events, parallel by student.

mod chapters;
mod counts;
mod entropy;
mod idf;
mod running;
mod sessions;
mod study;

pub use chapters::{ChapterSource, Chapters};
pub use counts::{Counts, Period, Resources};
pub use entropy::{Entropy, Transition};
pub use idf::{Distortion, IdfParts, IdfScale};
pub use running::running_idf;
pub use sessions::{ChapterSession, Gaps, Sessionizer};
pub use study::{ChapterStudy, Study};

use rayon::prelude::*;
use serde::Serialize;

use crate::error::require;
use crate::{Error, Student, Time, View};

/// One student's headline numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// Their name.
    pub student: String,
    /// Their clicks: each event adds its count.
    pub events: u64,
    /// Their study sessions.
    pub sessions: u32,
    /// Their IDF score. See [`IdfScale`].
    pub idf: f64,
    /// The entropy of all their transitions, in bits. `None` if the log has dates only.
    pub entropy: Option<f64>,
    /// How much their daily entropy varies. See [`Entropy::cov`].
    pub entropy_cov: Option<f64>,
    /// The number of days on which they clicked.
    pub active_days: usize,
    /// The time of their last event.
    pub last_seen: Option<Time>,
    /// The number of chapters that they opened.
    pub chapters_opened: usize,
}

/// Every student's scores, and what they were computed with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metrics {
    /// The scores, in the order of [`View::students`].
    pub students: Vec<Scores>,
    /// How each student studied each chapter, in the same order.
    pub studies: Vec<Study>,
    /// The chapters.
    pub chapters: Chapters,
    /// The rule for study sessions.
    pub sessionizer: Sessionizer,
    /// The scale of the IDF scores.
    pub scale: IdfScale,
}

impl Metrics {
    /// Scores one cohort.
    ///
    /// # Errors
    ///
    /// Those of [`Chapters::of`].
    pub fn of(view: &View<'_>) -> Result<Self, Error> {
        Ok(Self::of_cohorts(std::slice::from_ref(view))?.remove(0))
    }

    /// Scores several cohorts of a course with one session threshold and one IDF scale, so that they can be
    /// compared. There is one result for each.
    ///
    /// # Errors
    ///
    /// Those of [`Chapters::of`], or if the cohorts' settings disagree on the threshold, weights or scaling.
    pub fn of_cohorts(cohorts: &[View<'_>]) -> Result<Vec<Self>, Error> {
        let mut all = Self::without_scores(cohorts)?;
        for (metrics, view) in all.iter_mut().zip(cohorts) {
            let days = view.days();
            let entropies = Entropy::map(view, |entropy| (entropy.overall, entropy.cov(days)));

            let scores = |(i, (student, study)): (usize, (&Student, &Study))| Scores {
                student: student.name.clone(),
                events: student.events.clicks(),
                sessions: study.sessions,
                idf: metrics.scale.score(study),
                entropy: entropies.as_ref().map(|entropies| entropies[i].0),
                entropy_cov: entropies.as_ref().and_then(|entropies| entropies[i].1),
                active_days: student.events.active_days(),
                last_seen: student.events.last(),
                chapters_opened: study.chapters.len(),
            };
            metrics.students =
                view.students().par_iter().zip(&metrics.studies).enumerate().map(scores).collect();
        }
        Ok(all)
    }

    /// All that IDF needs.
    fn without_scores(cohorts: &[View<'_>]) -> Result<Vec<Self>, Error> {
        let Some(settings) = cohorts.first().map(View::settings) else { return Ok(Vec::new()) };
        let minutes = Sessionizer::shared_gap(cohorts);
        let mut parts = Vec::new();
        for view in cohorts {
            let own = view.settings();
            for (key, agrees) in [
                ("session_gap_minutes", own.session_gap_minutes.is_none_or(|own| own == minutes)),
                ("weights", own.weights == settings.weights),
                ("scaling", own.scaling == settings.scaling),
            ] {
                require(agrees, key, || {
                    "differs between cohorts that are compared; give them all the same".into()
                })?;
            }
            let (chapters, sessionizer) = (Chapters::of(view)?, Sessionizer::with_gap(view, minutes));
            parts.push((Study::of(view, &chapters, &sessionizer), chapters, sessionizer));
        }
        let scale = IdfScale::fit(parts.iter().flat_map(|(studies, ..)| studies), settings);
        let metrics = |(studies, chapters, sessionizer)| Self {
            students: Vec::new(),
            studies,
            chapters,
            sessionizer,
            scale: scale.clone(),
        };
        Ok(parts.into_iter().map(metrics).collect())
    }
}

/// Adds two lists of counts, element by element.
pub(crate) fn add_up(mut total: Vec<u64>, more: Vec<u64>) -> Vec<u64> {
    total.iter_mut().zip(more).for_each(|(total, more)| *total += more);
    total
}
