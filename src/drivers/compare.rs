//! The nine models, by nested cross-validation.

use engagement_core::Progress;
use engagement_models::{Accuracy, Folds, ForestOob, HeldOut, Regression, cross_validate};
use engagement_stats::mean;
use serde::Serialize;

use super::design::Design;
use super::{Options, prepared};
use crate::Error;

/// How one model did on students whom it had not seen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelResult {
    /// One of [`Regression::NAMES`].
    pub model: &'static str,
    /// Over all the students.
    pub pooled: Accuracy,
    /// In each fold.
    pub folds: Vec<Accuracy>,
    /// In each fifth of the students, from the lowest target to the highest.
    pub quintiles: Vec<Accuracy>,
    /// Whether every fold's fit converged.
    pub converged: bool,
}

/// What the models that had not seen a student predicted for them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// Their name.
    pub student: String,
    /// The index of their cohort.
    pub cohort: usize,
    /// The index of their cohort's group.
    pub group: usize,
    /// Their fold, from 1.
    pub fold: usize,
    /// Their target. An IDF score is on the scale of the other folds' students.
    pub actual: f64,
    /// Each model's prediction.
    pub predicted: Vec<f64>,
}

/// Returns the models' results, that of predicting the mean, and each student's predictions.
pub(super) fn run(
    design: &Design<'_>,
    options: &Options,
    progress: Progress<'_>,
) -> Result<(Vec<ModelResult>, Accuracy, Vec<Prediction>), Error> {
    let cohorts: Vec<usize> = design.rows.iter().map(|row| row.cohort).collect();
    let folds = Folds::stratified(&cohorts, options.folds, options.seed)?;
    let targets = (0..folds.count())
        .map(|fold| design.data(&folds.split(fold).train))
        .collect::<Result<Vec<_>, _>>()?;
    let levels = design.levels();
    let start = |(i, (row, &fold)): (usize, (&super::design::Row, &usize))| Prediction {
        student: row.name.clone(),
        cohort: row.cohort,
        group: levels.iter().take_while(|level| **level != design.groups[row.cohort]).count(),
        fold: fold + 1,
        actual: targets[fold].target()[i],
        predicted: Vec::new(),
    };
    let mut predictions: Vec<Prediction> =
        design.rows.iter().zip(folds.of_rows()).enumerate().map(start).collect();
    let mut by_target: Vec<usize> = (0..predictions.len()).collect();
    by_target.sort_by(|&a, &b| predictions[a].actual.total_cmp(&predictions[b].actual));

    let mut models = Vec::new();
    for (index, model) in Regression::NAMES.into_iter().enumerate() {
        let learner =
            if model == "forest" { Regression::ForestOob(ForestOob::default()) } else { model.parse()? };
        let held_out = progress.part("Comparing the models", index, Regression::NAMES.len(), |part| {
            cross_validate(&prepared(learner), &folds, options.seed, part, |rows| {
                Ok(targets[folds.of_rows()[rows.test[0]]].split(rows))
            })
        })?;
        for HeldOut { rows, predicted, .. } in &held_out {
            rows.iter().zip(predicted).for_each(|(&row, &value)| predictions[row].predicted.push(value));
        }
        let fifth = |fifth: usize| {
            let rows = &by_target[fifth * by_target.len() / 5..(fifth + 1) * by_target.len() / 5];
            Accuracy::of(rows.iter().map(|&row| (predictions[row].actual, predictions[row].predicted[index])))
        };
        models.push(ModelResult {
            model,
            pooled: Accuracy::pooled(&held_out),
            folds: held_out.chunks(1).map(Accuracy::pooled).collect(),
            quintiles: (0..5).map(fifth).collect(),
            converged: held_out.iter().all(|fold| fold.converged),
        });
    }

    let training_mean = |(fold, data): (usize, &engagement_models::Dataset)| {
        mean(folds.split(fold).train.into_iter().map(|row| data.target()[row]))
    };
    let means: Vec<f64> = targets.iter().enumerate().map(training_mean).collect();
    let baseline = Accuracy::of(predictions.iter().map(|row| (row.actual, means[row.fold - 1])));
    Ok((models, baseline, predictions))
}
