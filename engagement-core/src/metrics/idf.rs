//! The IDF score: immediacy, diversity and frequency, scaled by chapter and added up.

use std::collections::BTreeMap;

use engagement_stats::quantile;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{ChapterStudy, Scaling, Settings, Study};

/// One student's scaled parts for one chapter. Each is from 0 to 1 for the students that the scale was fitted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct IdfParts {
    /// How soon they opened it.
    pub immediacy: f64,
    /// How many of its activities they did.
    pub diversity: f64,
    /// How many study sessions they gave it.
    pub frequency: f64,
}

impl IdfParts {
    /// The chapter's score, before its weight.
    pub fn total(self) -> f64 {
        self.immediacy + self.diversity + self.frequency
    }
}

/// The ranges that turn [`Study`] into IDF scores. Fit it on some students, and apply it to any.
///
/// A score is `Σ weight·(I + D + F)` over the chapters, with the parts that [`ChapterStudy`] describes.
///
/// Each part of each chapter is min-max scaled: diversity and frequency with the zeros of those who never opened
/// the chapter, immediacy over its openers only. A range of zero scales to 0, and so does a chapter that none of
/// the reference students opened. Other students' parts are not clipped, so they can fall outside 0 to 1.
///
/// ```
/// # use engagement_core::{Course, Event, IdfScale, LogBuilder, Metrics};
/// # let mut log = LogBuilder::new();
/// # for (student, day) in [("a", "2024-09-30"), ("b", "2024-10-02"), ("c", "2024-10-04")] {
/// #     log.push(Event::new(student, day.parse()?, "Notes"));
/// # }
/// # let course = Course::from_log(log.build())?;
/// // Three students open the notes on days 0, 2 and 4. The scale sees only the first two.
/// let studies = Metrics::of(&course.view())?.studies;
/// let scale = IdfScale::fit(&studies[..2], course.settings());
/// assert_eq!([0, 1, 2].map(|student| scale.score(&studies[student])), [1.0, 0.0, -1.0]);
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdfScale {
    chapters: BTreeMap<u32, ChapterScale>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ChapterScale {
    weight: f64,
    /// Immediacy, diversity and frequency.
    parts: [PartScale; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct PartScale {
    caps: Option<(f64, f64)>,
    low: f64,
    high: f64,
}

impl PartScale {
    fn fit(openers: impl Iterator<Item = f64> + Clone, with_zero: bool, scaling: Scaling) -> Self {
        let caps = match scaling {
            Scaling::MinMax => None,
            Scaling::Robust => quantile(openers.clone(), 0.05).zip(quantile(openers.clone(), 0.95)),
        };
        let extremes =
            || openers.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = caps.unwrap_or_else(extremes);
        Self { caps, low: if with_zero { 0.0 } else { low }, high }
    }

    fn apply(self, value: f64) -> f64 {
        let value = self.caps.map_or(value, |(low, high)| value.max(low).min(high));
        if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.0 }
    }
}

fn raw_parts(study: &ChapterStudy) -> [f64; 3] {
    [f64::from(-study.delay), study.activities.into(), study.sessions.into()]
}

impl IdfScale {
    /// Fits the scale on the reference students, of one cohort or several, with the settings' weights and scaling.
    pub fn fit<'a>(reference: impl IntoIterator<Item = &'a Study>, settings: &Settings) -> Self {
        let (mut students, mut openers) = (0, HashMap::<u32, Vec<&ChapterStudy>>::default());
        for study in reference {
            students += 1;
            study.chapters.iter().for_each(|found| openers.entry(found.chapter).or_default().push(found));
        }
        let fit = |(chapter, openers): (u32, Vec<&ChapterStudy>)| {
            let weight = settings.weights.iter().find(|(chapters, _)| chapters.contains(&chapter));
            let parts = [0, 1, 2].map(|part| {
                let values = openers.iter().map(move |found| raw_parts(found)[part]);
                PartScale::fit(values, part > 0 && openers.len() < students, settings.scaling)
            });
            (chapter, ChapterScale { weight: weight.map_or(1.0, |&(_, weight)| weight), parts })
        };
        Self { chapters: openers.into_par_iter().map(fit).collect() }
    }

    /// The scaled parts of one chapter that a student opened. A chapter that they did not open scores 0.
    pub fn parts(&self, study: &ChapterStudy) -> IdfParts {
        self.weighted_parts(study).1
    }

    fn weighted_parts(&self, study: &ChapterStudy) -> (f64, IdfParts) {
        let Some(scale) = self.chapters.get(&study.chapter) else { return Default::default() };
        let raw = raw_parts(study);
        let [immediacy, diversity, frequency] = [0, 1, 2].map(|part| scale.parts[part].apply(raw[part]));
        (scale.weight, IdfParts { immediacy, diversity, frequency })
    }

    /// A student's IDF score: the weighted sum of their chapters' parts.
    pub fn score(&self, study: &Study) -> f64 {
        let chapters = study.chapters.iter().map(|chapter| self.weighted_parts(chapter));
        chapters.fold(0.0, |score, (weight, parts)| score + weight * parts.total())
    }

    /// The score of someone who was the best of the reference students in every part of every chapter.
    pub fn highest(&self) -> f64 {
        let best = |scale: &ChapterScale| scale.parts.iter().map(|part| part.apply(part.high)).sum::<f64>();
        self.chapters.values().fold(0.0, |score, scale| score + scale.weight * best(scale))
    }
}

/// An account so active that it squeezes everyone else's scores.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distortion {
    /// Its index among the students.
    pub student: usize,
    /// The number of chapters in which its diversity or frequency is at least twice anyone else's.
    pub chapters: usize,
    /// The share by which the others' mean score would rise without it.
    pub effect: f64,
}

impl Distortion {
    /// Finds the accounts without which the others' mean score would rise by 5% or more, worst first.
    ///
    /// It tries the five that most often double the runner-up, in chapters that at least five students opened.
    pub fn find(students: &[&Study], settings: &Settings) -> Vec<Self> {
        let mut openers = HashMap::<u32, Vec<(usize, &ChapterStudy)>>::default();
        for (student, study) in students.iter().enumerate() {
            study
                .chapters
                .iter()
                .for_each(|found| openers.entry(found.chapter).or_default().push((student, found)));
        }
        let mut dominated = BTreeMap::<usize, usize>::new();
        for openers in openers.values().filter(|openers| openers.len() >= 5) {
            let leader = |part: usize| {
                let values = openers.iter().map(|&(student, found)| (student, raw_parts(found)[part]));
                let (leader, best) = values.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
                values
                    .into_iter()
                    .all(|(student, value)| student == leader || 2.0 * value <= best)
                    .then_some(leader)
            };
            let (diverse, frequent) = (leader(1), leader(2));
            for student in diverse.into_iter().chain(frequent.filter(|_| frequent != diverse)) {
                *dominated.entry(student).or_default() += 1;
            }
        }
        let mut suspects: Vec<(usize, usize)> = dominated.into_iter().collect();
        suspects.sort_by_key(|&(_, chapters)| std::cmp::Reverse(chapters));

        let with_all = IdfScale::fit(students.iter().copied(), settings);
        let measure = |(student, chapters): (usize, usize)| {
            let others =
                || students.iter().enumerate().filter(move |&(i, _)| i != student).map(|(_, study)| *study);
            let total = |scale: &IdfScale| others().map(|study| scale.score(study)).sum::<f64>();
            Self {
                student,
                chapters,
                effect: total(&IdfScale::fit(others(), settings)) / total(&with_all) - 1.0,
            }
        };
        let mut found: Vec<Self> = suspects.into_iter().take(5).map(measure).collect();
        found.retain(|distortion| distortion.effect.is_finite() && distortion.effect >= 0.05);
        found.sort_by(|a, b| b.effect.total_cmp(&a.effect));
        found
    }
}
