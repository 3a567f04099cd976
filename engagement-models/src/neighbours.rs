//! The k-nearest-neighbours classifier.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::classes::Examples;
use crate::error::require;
use crate::prepare::{Encoder, Standardiser};
use crate::{Dimension, Domain, Error, Labelled, Learner, Model, Table, Tunable};

/// The training rows that are compared with a point at once, whose sums fit in registers.
const BLOCK: usize = 16;
/// The points that share one pass over the training rows.
const POINTS: usize = 8;

/// k-nearest neighbours: a class's probability is its share of the votes of the training rows nearest to a point.
///
/// Distance is Euclidean, on columns that are standardised without regard to weights. A row's vote is its weight.
/// Rows that tie for the last places share them, so the order of the rows does not matter. Predicting takes time in
/// proportion to training rows times predicted rows times columns, and the model holds every training row.
///
/// # Errors
///
/// Besides the errors of every [`Learner`], fitting fails if all the rows are of one class.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, Learner, Model, Neighbours, Table};
///
/// let data = Dataset::new(Table::new().with("hours", vec![1.0, 2.0, 3.0, 8.0, 9.0])?, vec![0, 0, 0, 1, 1])?;
/// let model = Neighbours { count: 4 }.fit(&data, 1)?;
/// assert_eq!(model.predict(&Table::new().with("hours", vec![2.0])?)?, [[0.75, 0.25]]);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbours {
    /// How many rows vote: at least 1, and 5 by default. If there are fewer, all do.
    pub count: usize,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self { count: 5 }
    }
}

impl Learner for Neighbours {
    type Input = Table;
    type Target = usize;
    type Model = NeighboursModel;

    fn fit(&self, data: &Labelled, _seed: u64) -> Result<NeighboursModel, Error> {
        require(self.count >= 1, "count", "must be at least 1")?;
        let Examples { encoder, mut matrix, labels, weights, .. } = Examples::new(data, false)?;
        let standardiser = Standardiser::fit(&mut matrix, None);
        let mut blocks = Vec::with_capacity(labels.len().div_ceil(BLOCK) * matrix.ncols());
        for first in (0..labels.len()).step_by(BLOCK) {
            blocks.extend((0..matrix.ncols()).map(|column| {
                let values = &matrix.col_as_slice(column)[first..];
                std::array::from_fn(|row| values.get(row).copied().unwrap_or(0.0))
            }));
        }
        let weight = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row]);
        let votes = labels.iter().enumerate().map(|(row, &label)| (label as u8, weight(row))).collect();
        Ok(NeighboursModel { settings: self.clone(), encoder, standardiser, blocks, votes })
    }
}

impl Tunable for Neighbours {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        vec![Dimension {
            name: "count",
            domain: Domain::Whole(1, 50),
            values: vec![2.0, 4.0, 8.0, 10.0, 20.0],
            set: |neighbours, count| neighbours.count = count as usize,
        }]
    }
}

/// A fitted [`Neighbours`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeighboursModel {
    settings: Neighbours,
    encoder: Encoder,
    standardiser: Standardiser,
    /// For each block of rows, each column.
    blocks: Vec<[f64; BLOCK]>,
    /// Each row's class and weight.
    votes: Vec<(u8, f64)>,
}

impl NeighboursModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Neighbours {
        &self.settings
    }

    /// Fills in each point's squared distance from each training row.
    #[inline(always)]
    fn measure(&self, points: &[Vec<f64>], distances: &mut [Vec<[f64; BLOCK]>]) {
        for (index, block) in self.blocks.chunks(self.standardiser.0.len().max(1)).enumerate() {
            for (point, distances) in points.iter().zip(&mut *distances) {
                let mut sums = [0.0; BLOCK];
                for (values, own) in block.iter().zip(point) {
                    for (sum, value) in sums.iter_mut().zip(values) {
                        *sum += (value - own) * (value - own);
                    }
                }
                distances[index] = sums;
            }
        }
    }

    fn vote(&self, distances: &[f64], classes: usize) -> Vec<f64> {
        let count = self.settings.count.min(distances.len());
        let last = *distances.to_vec().select_nth_unstable_by(count - 1, f64::total_cmp).1;
        let rows = |order| {
            distances.iter().zip(&self.votes).filter(move |(distance, _)| distance.total_cmp(&last) == order)
        };
        let (nearer, tied) = (rows(std::cmp::Ordering::Less), rows(std::cmp::Ordering::Equal));
        let share = (count - nearer.clone().count()) as f64 / tied.clone().count() as f64;
        let mut totals = vec![0.0; classes];
        nearer.for_each(|(_, &(class, weight))| totals[usize::from(class)] += weight);
        tied.for_each(|(_, &(class, weight))| totals[usize::from(class)] += share * weight);
        let sum: f64 = totals.iter().sum();
        totals.into_iter().map(|total| total / sum).collect()
    }
}

impl Model for NeighboursModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        let (width, blocks) = (self.encoder.width(), self.votes.len().div_ceil(BLOCK));
        let is_sound = self.settings.count.min(blocks) >= 1
            && (self.standardiser.0.len(), self.blocks.len()) == (width, blocks * width)
            && self.votes.iter().all(|&(_, weight)| weight > 0.0);
        if !is_sound {
            let problem = "the saved model is damaged: its rows do not match its columns; fit it again";
            return Err(Error::Saved(problem.into()));
        }
        let classes = self.votes.iter().map(|&(class, _)| usize::from(class) + 1).max().unwrap_or(0);
        let mut matrix = self.encoder.encode(input)?;
        self.standardiser.apply(&mut matrix);
        let points: Vec<Vec<f64>> = matrix.row_iter().map(|row| row.iter().copied().collect()).collect();
        let predict = |points: &[Vec<f64>]| {
            let mut distances = vec![vec![[0.0; BLOCK]; blocks]; points.len()];
            dispatch!(Level::new(), _ => self.measure(points, &mut distances));
            distances.into_iter().map(|found| self.vote(&found.as_flattened()[..self.votes.len()], classes))
        };
        Ok(points.par_chunks(POINTS).flat_map_iter(predict).collect())
    }

    /// Always true, since there is no tolerance to reach.
    fn converged(&self) -> bool {
        true
    }
}
