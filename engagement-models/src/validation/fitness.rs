//! What a search aims for.

use std::collections::{BTreeMap, BTreeSet};

use engagement_stats::auc;

use super::{Accuracy, Folds, HeldOut};
use crate::{Dataset, Error, Rows};

/// A kind of target, and how a [`Search`](crate::Search) judges predictions of it.
pub trait Fitness: Clone + Send + Sync {
    /// What a model predicts for each row.
    type Prediction;
    /// The measure's name.
    const MEASURE: &'static str;
    /// Whether to seek the highest score or the lowest.
    const HIGHER_IS_BETTER: bool;

    /// The folds on which every candidate is scored.
    ///
    /// # Errors
    ///
    /// If the measure cannot be had from so many folds of these rows.
    fn folds(data: &Dataset<impl Rows, Self>, count: usize, seed: u64) -> Result<Folds, Error> {
        data.folds(count, seed)
    }

    /// One candidate's score, unless its predictions are unusable.
    fn score(folds: &[HeldOut<Self, Self::Prediction>]) -> Option<f64>;
}

/// A number is judged by the RMSE of all the folds together, with the rows' weights.
impl Fitness for f64 {
    type Prediction = f64;
    const MEASURE: &'static str = "RMSE";
    const HIGHER_IS_BETTER: bool = false;

    fn score(folds: &[HeldOut]) -> Option<f64> {
        Some(Accuracy::pooled(folds).rmse)
    }
}

/// A class is judged by the mean of the folds' [`class_auc`], in which every row counts alike.
///
/// The folds are stratified, unless the rows have groups. Those are kept together instead, and a fold that is then
/// all of one class is left out of the mean.
impl Fitness for usize {
    type Prediction = Vec<f64>;
    const MEASURE: &'static str = "AUC";
    const HIGHER_IS_BETTER: bool = true;

    fn folds(data: &Dataset<impl Rows, Self>, count: usize, seed: u64) -> Result<Folds, Error> {
        let labels = data.target();
        check_classes(labels, count)?;
        let folds = if data.groups().is_some() {
            data.folds(count, seed)?
        } else {
            Folds::stratified(labels, count, seed)?
        };
        let present: BTreeSet<_> = folds.of_rows().iter().zip(labels).collect();
        if present.len() == folds.count() {
            return Err(Error::Data(
                "keeping the groups together leaves one class in each fold, and so no AUC; use fewer folds"
                    .into(),
            ));
        }
        Ok(folds)
    }

    fn score(folds: &[HeldOut<Self, Vec<f64>>]) -> Option<f64> {
        let mixed = folds.iter().filter(|fold| fold.actual.windows(2).any(|pair| pair[0] != pair[1]));
        mean(mixed.map(|fold| class_auc(&fold.predicted, &fold.actual)))
    }
}

fn check_classes(labels: &[usize], folds: usize) -> Result<(), Error> {
    let mut sizes = BTreeMap::<usize, usize>::new();
    labels.iter().for_each(|&label| *sizes.entry(label).or_default() += 1);
    let problem = match sizes.iter().min_by_key(|(_, rows)| **rows) {
        Some((class, _)) if sizes.len() == 1 => {
            format!(
                "all the rows are of one class ({class}), so there is no AUC to seek; add rows of another"
            )
        }
        Some((class, &rows)) if rows < folds => format!(
            "class {class} has fewer rows ({rows}) than there are folds ({folds}); use fewer folds, or add rows of it"
        ),
        _ => return Ok(()),
    };
    Err(Error::Data(problem))
}

/// The AUC of a classifier's predictions, which give each row's probability of each class.
///
/// With two classes it is that of class 1. With more it is the plain mean, over the classes that have rows, of each
/// one's AUC against the rest. A class past the end of a row's probabilities has a probability of 0.
///
/// Returns `None` if fewer than two classes have rows, the lengths differ, or a probability is not finite.
///
/// ```
/// let probabilities = [vec![0.9, 0.1], vec![0.4, 0.6], vec![0.5, 0.5]];
/// assert_eq!(engagement_models::class_auc(&probabilities, &[0, 0, 1]), Some(0.5));
/// ```
pub fn class_auc(probabilities: &[Vec<f64>], labels: &[usize]) -> Option<f64> {
    if !probabilities.iter().flatten().all(|probability| probability.is_finite()) {
        return None;
    }
    let against_rest = |class: usize| {
        let scores: Vec<f64> =
            probabilities.iter().map(|row| row.get(class).copied().unwrap_or(0.0)).collect();
        auc(&scores, &labels.iter().map(|&label| label == class).collect::<Vec<_>>())
    };
    let classes: BTreeSet<usize> = labels.iter().copied().collect();
    if classes.last() == Some(&1) && probabilities.iter().all(|row| row.len() <= 2) {
        return against_rest(1);
    }
    mean(classes.into_iter().map(against_rest))
}

/// `None` if there are no values, or if any is.
fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.collect::<Option<_>>()?;
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
