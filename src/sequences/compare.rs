//! How well bands are predicted, beside always guessing the largest.

use std::fmt;

use engagement_core::Progress;
use engagement_models::{Folds, cross_validate};
use engagement_stats::{Confusion, mean, paired_bootstrap};
use serde::Serialize;

use super::Trained;
use super::design::Design;
use super::panel::{FAMILIES, Opinions, Panel};
use crate::Error;

pub(super) const FOLDS: usize = 5;
const RESAMPLES: usize = 1000;
/// A saved model is not judged by fewer graded students.
const FEWEST_TO_JUDGE: usize = 10;

/// One student's predicted band. Bands are numbered from 0, for the lowest grades.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// Their name.
    pub student: String,
    /// The index of their cohort.
    pub cohort: usize,
    /// The fold in which they were held out, from 1, unless the model is a saved one.
    pub fold: Option<u32>,
    /// The band of their grade, if they have one.
    pub actual: Option<usize>,
    /// The band with the highest score. Of equals it is the lowest, as a false alarm does less harm than a miss.
    pub predicted: usize,
    /// A score for each band. They add up to 1, but are no probabilities: training made the bands equally common.
    pub scores: Vec<f64>,
}

/// How well one band was predicted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BandScore {
    /// The number of students in it.
    pub students: usize,
    /// Of those predicted to be in it, the share who were. There is none if it was never predicted.
    pub precision: Option<f64>,
    /// Of those in it, the share who were found. There is none if it is empty.
    pub recall: Option<f64>,
    /// Twice those rightly put in it, over those in it and those put in it. There is none if both are 0.
    pub f1: Option<f64>,
}

/// A way of predicting bands. It displays as the page names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// A tuned decision tree.
    Tree,
    /// A tuned random forest.
    Forest,
    /// Tuned nearest neighbours.
    Neighbours,
    /// Whichever of those three each fold's training students favoured.
    Chosen,
    /// A saved model.
    Saved,
    /// Always guessing the largest band.
    Largest,
}

impl Method {
    /// Its name in `models.csv` and `result.json`.
    pub(super) fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tree => "Decision tree",
            Self::Forest => "Random forest",
            Self::Neighbours => "Nearest neighbours",
            Self::Chosen => "Chosen in training",
            Self::Saved => "Saved model",
            Self::Largest => "Always the largest band",
        })
    }
}

/// How one method did on students whom it had not seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// The method.
    pub method: Method,
    /// The share of the students that was put in the right band.
    pub accuracy: f64,
    /// The mean recall of the bands that have students.
    pub balanced_accuracy: f64,
    /// Its 95% interval, by a bootstrap of the students. It does not cover the luck of training.
    pub interval: Option<(f64, f64)>,
    /// Each band's scores.
    pub bands: Vec<BandScore>,
    /// The number of students by actual band, and then by predicted band.
    pub confusion: Vec<Vec<usize>>,
}

/// The methods side by side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The model behind the predictions. Unlike the best of the `families`, it was not picked by its result.
    pub model: Performance,
    /// Always guessing the largest band.
    pub baseline: Performance,
    /// The tree, the forest and the neighbours, unless the model is a saved one.
    pub families: Vec<Performance>,
}

impl Comparison {
    /// The families, the model and the baseline.
    pub fn methods(&self) -> impl Iterator<Item = &Performance> {
        self.families.iter().chain([&self.model, &self.baseline])
    }

    /// The balanced accuracy of any guess that ignores the student: one over the number of bands with students.
    pub fn chance(&self) -> f64 {
        1.0 / self.model.bands.iter().filter(|band| band.students > 0).count() as f64
    }
}

impl Performance {
    fn new(method: Method, actual: &[usize], predicted: &[usize], bands: usize, seed: u64) -> Self {
        let table = Confusion::new(actual, predicted);
        let confusion: Vec<Vec<usize>> =
            (0..bands).map(|band| (0..bands).map(|guess| table.count(band, guess)).collect()).collect();
        let score = |band: usize| {
            let students = confusion[band].iter().sum();
            let both = students + confusion.iter().map(|row| row[band]).sum::<usize>();
            let f1 = (both > 0).then(|| 2.0 * confusion[band][band] as f64 / both as f64);
            BandScore { students, precision: table.precision(band), recall: table.recall(band), f1 }
        };
        let bands: Vec<BandScore> = (0..bands).map(score).collect();
        let balanced = |rows: &[usize]| {
            let mut counts = vec![(0_u32, 0_u32); bands.len()];
            for &row in rows {
                let (right, all) = &mut counts[actual[row]];
                (*right, *all) = (*right + u32::from(actual[row] == predicted[row]), *all + 1);
            }
            // A resample that lacks a band gives NaN, and is left out.
            let present = counts.iter().zip(&bands).filter(|(_, band)| band.students > 0);
            Some(mean(present.map(|(&(right, all), _)| f64::from(right) / f64::from(all))))
        };
        Self {
            method,
            accuracy: table.accuracy().unwrap_or(0.0),
            balanced_accuracy: mean(bands.iter().filter_map(|band| band.recall)),
            interval: paired_bootstrap(actual.len(), RESAMPLES, seed, balanced).map(|found| found.interval),
            bands,
            confusion,
        }
    }
}

/// The first of the bands with the highest score. Balancing makes ties common, and rounding must not settle them.
pub(super) fn likeliest(scores: &[f64]) -> usize {
    let highest = scores.iter().copied().fold(0.0, f64::max);
    scores.iter().position(|&score| score > highest - 1e-9).unwrap_or(0)
}

/// Tests the whole panel, with its tuning, on each fold in turn.
pub(super) fn nested(
    design: &Design<'_>,
    seed: u64,
    progress: Progress<'_>,
) -> Result<(Comparison, Vec<Prediction>), Error> {
    let strata: Vec<_> = design.rows.iter().map(|row| (row.band, row.cohort)).collect();
    let folds = Folds::stratified(&strata, FOLDS, seed)?;
    let held_out = cross_validate(&Panel, &folds, seed, progress, |split| design.split(split))?;
    let mut found: Vec<(usize, Opinions)> =
        held_out.into_iter().flat_map(|fold| fold.rows.into_iter().zip(fold.predicted)).collect();
    found.sort_by_key(|(row, _)| *row);

    let actual: Vec<usize> = design.rows.iter().map(|row| row.band).collect();
    let judge = |method, predicted: &[usize]| {
        Performance::new(method, &actual, predicted, design.bands.cuts.len() + 1, seed)
    };
    let family = |(member, method): (usize, Method)| {
        judge(
            method,
            &found.iter().map(|(_, opinions)| likeliest(&opinions.families[member])).collect::<Vec<_>>(),
        )
    };
    let comparison = Comparison {
        model: judge(
            Method::Chosen,
            &found.iter().map(|(_, opinions)| likeliest(&opinions.chosen)).collect::<Vec<_>>(),
        ),
        baseline: judge(Method::Largest, &vec![design.largest_band(); actual.len()]),
        families: FAMILIES.into_iter().enumerate().map(family).collect(),
    };
    let prediction = |(index, Opinions { chosen, .. }): (usize, Opinions)| {
        let row = design.rows[index];
        Prediction {
            student: design.classes[row.cohort].view.students()[row.student].name.clone(),
            cohort: row.cohort,
            fold: Some(folds.of_rows()[index] as u32 + 1),
            actual: Some(row.band),
            predicted: likeliest(&chosen),
            scores: chosen,
        }
    };
    Ok((comparison, found.into_iter().map(prediction).collect()))
}

/// How a saved model did, if enough of its students have grades, in more than one band.
pub(super) fn scored(predictions: &[Prediction], model: &Trained, seed: u64) -> Option<Comparison> {
    let (actual, predicted): (Vec<_>, Vec<_>) =
        predictions.iter().filter_map(|found| Some((found.actual?, found.predicted))).unzip();
    let judge = |method, predicted: &[usize]| {
        Performance::new(method, &actual, predicted, model.bands().cuts.len() + 1, seed)
    };
    (actual.len() >= FEWEST_TO_JUDGE && actual.iter().any(|&band| band != actual[0])).then(|| Comparison {
        model: judge(Method::Saved, &predicted),
        baseline: judge(Method::Largest, &vec![model.largest_band(); actual.len()]),
        families: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tie_goes_to_the_lower_band_however_it_was_rounded() {
        assert_eq!([[0.3, 0.1 + 0.2], [0.3, 0.31]].map(|scores| super::likeliest(&scores)), [0, 1]);
    }
}
