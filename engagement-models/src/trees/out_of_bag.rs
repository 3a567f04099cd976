//! Judges trees by the rows that they were not grown on.

use faer::Mat;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::criterion::SquaredError;
use super::tree::Tree;
use crate::prepare::Encoder;

/// The errors that trees made on one row.
#[derive(Clone, Copy, Default)]
struct Errors {
    trees: f64,
    sum: f64,
    squares: f64,
}

/// What some trees showed out of bag.
pub(super) struct OutOfBag<'a> {
    matrix: &'a Mat<f64>,
    criterion: &'a SquaredError<'a>,
    errors: Vec<Errors>,
    /// For each feature, the rise in mean squared error, summed over `permuted_trees`.
    rises: Vec<f64>,
    permuted_trees: usize,
}

/// For each column of the matrix, the feature (the column of the table) that it belongs to.
pub(super) fn owners(encoder: &Encoder) -> Vec<usize> {
    encoder.features().enumerate().flat_map(|(feature, (_, columns))| columns.map(move |_| feature)).collect()
}

impl<'a> OutOfBag<'a> {
    pub(super) fn new(matrix: &'a Mat<f64>, criterion: &'a SquaredError, features: usize) -> Self {
        let errors = vec![Errors::default(); matrix.nrows()];
        Self { matrix, criterion, errors, rises: vec![0.0; features], permuted_trees: 0 }
    }

    /// Records a tree's errors on the rows that it did not see, and returns its predictions for them.
    pub(super) fn test(&mut self, tree: &Tree<f64>, unseen: &[usize]) -> Vec<f64> {
        let predict = |&row: &usize| *tree.predict(|column| self.matrix[(row, column)]);
        let predictions: Vec<f64> = unseen.iter().map(predict).collect();
        for (&row, prediction) in unseen.iter().zip(&predictions) {
            let error = prediction - self.criterion.target[row];
            self.errors[row].add(Errors { trees: 1.0, sum: error, squares: error * error });
        }
        predictions
    }

    /// Records how much worse than `predictions` a tree does when each feature in turn is permuted among `unseen`.
    ///
    /// A row's prediction changes only if the borrowed value turns it off its path. So one walk down that path finds
    /// the few features that matter to it, and each is followed only from the split where it turns off.
    pub(super) fn permute(
        &mut self,
        tree: &Tree<f64>,
        unseen: &[usize],
        predictions: &[f64],
        owners: &[usize],
        random: &mut Pcg64Mcg,
    ) {
        let Self { matrix, criterion, .. } = *self;
        let mut donors = unseen.to_vec();
        donors.shuffle(random);
        let total_weight: f64 = unseen.iter().map(|&row| criterion.weight(row)).sum();
        let mut last_turned = vec![usize::MAX; self.rises.len()];
        for ((&row, donor), &prediction) in unseen.iter().zip(donors).zip(predictions) {
            let (share, loss) = (criterion.weight(row) / total_weight, criterion.loss(row, prediction));
            let own = |column| matrix[(row, column)];
            tree.descend(0, own, |column, threshold, other_child| {
                let feature = owners[column];
                let turns_off = (own(column) > threshold) != (matrix[(donor, column)] > threshold);
                if turns_off && std::mem::replace(&mut last_turned[feature], row) != row {
                    let mixed =
                        |column| matrix[(if owners[column] == feature { donor } else { row }, column)];
                    let changed = *tree.descend(other_child, mixed, |_, _, _| {});
                    self.rises[feature] += share * (criterion.loss(row, changed) - loss);
                }
            });
        }
        self.permuted_trees += usize::from(!unseen.is_empty());
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.errors.iter_mut().zip(other.errors).for_each(|(errors, more)| errors.add(more));
        self.rises.iter_mut().zip(other.rises).for_each(|(rise, more)| *rise += more);
        self.permuted_trees += other.permuted_trees;
    }

    /// Each feature's mean rise in squared error, if any tree was permuted.
    pub(super) fn rises(&self) -> Option<impl Iterator<Item = f64>> {
        (self.permuted_trees > 0).then(|| self.rises.iter().map(|rise| rise / self.permuted_trees as f64))
    }

    /// The mean squared error of the trees' average, over the rows that any tree left out.
    pub(super) fn squared_error(&self) -> Option<f64> {
        self.mean(|errors| (errors.trees > 0.0).then(|| errors.mean().powi(2)))
    }

    /// An unbiased estimate of the mean squared error of an average of `trees` such trees.
    ///
    /// An average of k trees with variance v has v / k more squared error than an endless one. Left in, that would
    /// make small trials favour steady trees over those that are better in a large forest.
    pub(super) fn squared_error_of(&self, trees: usize) -> Option<f64> {
        self.mean(|errors| {
            (errors.trees > 1.0).then(|| {
                let variance = (errors.squares - errors.sum * errors.mean()) / (errors.trees - 1.0);
                errors.mean().powi(2) + variance * (1.0 / trees as f64 - 1.0 / errors.trees)
            })
        })
    }

    /// The weighted mean of `term` over the rows that have one.
    fn mean(&self, term: impl Fn(&Errors) -> Option<f64>) -> Option<f64> {
        let (mut sum, mut total_weight) = (0.0, 0.0);
        for (row, errors) in self.errors.iter().enumerate() {
            if let Some(value) = term(errors) {
                sum += self.criterion.weight(row) * value;
                total_weight += self.criterion.weight(row);
            }
        }
        (total_weight > 0.0).then(|| sum / total_weight)
    }
}

impl Errors {
    fn add(&mut self, other: Self) {
        self.trees += other.trees;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn mean(&self) -> f64 {
        self.sum / self.trees
    }
}
