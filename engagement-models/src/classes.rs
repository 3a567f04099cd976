//! What every classifier is given, and how it begins.

use engagement_stats::Table;
use faer::Mat;

use crate::prepare::Encoder;
use crate::{Dataset, Error};

const MOST_CLASSES: usize = 100;

/// A table with a class, counted from 0, for each row. A classifier predicts each row's probability of each class.
pub type Labelled = Dataset<Table, usize>;

/// A classifier's training rows, checked and encoded.
pub(crate) struct Examples<'a> {
    pub encoder: Encoder,
    pub matrix: Mat<f64>,
    pub labels: &'a [usize],
    /// One more than the highest label. A lower one may have no rows.
    pub classes: usize,
    /// Each row's weight times its class's, with a mean of 1, unless all are equal.
    pub weights: Option<Vec<f64>>,
}

impl<'a> Examples<'a> {
    /// With `balance`, every class that has rows gets the same total weight.
    pub(crate) fn new(data: &'a Labelled, balance: bool) -> Result<Self, Error> {
        let (encoder, matrix) = Encoder::fit_input(data.input())?;
        let labels = data.target();
        if let Some(row) = labels.iter().position(|&label| label >= MOST_CLASSES) {
            let found =
                format!("class {}, but classes are counted from 0 and at most {MOST_CLASSES}", labels[row]);
            return Err(Error::Value { row, column: "target".into(), found });
        }
        let weight = |row: usize| data.weights().map_or(1.0, |weights| weights[row]);
        let mut totals = vec![0.0; labels.iter().max().map_or(0, |highest| highest + 1)];
        labels.iter().enumerate().for_each(|(row, &label)| totals[label] += weight(row));
        let present = totals.iter().filter(|&&total| total > 0.0).count();
        if present < 2 {
            return Err(Error::Data(
                "all the rows are of one class, so there is nothing to tell apart; add rows of another"
                    .into(),
            ));
        }
        let share = labels.len() as f64 / present as f64;
        let balanced =
            || labels.iter().enumerate().map(|(row, &label)| weight(row) * share / totals[label]).collect();
        let weights = if balance { Some(balanced()) } else { data.weights().map(<[f64]>::to_vec) };
        Ok(Self { encoder, matrix, labels, classes: totals.len(), weights })
    }
}

/// Whether each class has rows, and each row's class as counted among those that have.
pub(crate) fn without_gaps(labels: &[usize], classes: usize) -> (Vec<bool>, Vec<usize>) {
    let present: Vec<bool> = (0..classes).map(|class| labels.contains(&class)).collect();
    let labels =
        labels.iter().map(|&label| present[..label].iter().filter(|&&lower| lower).count()).collect();
    (present, labels)
}
