//! The regression forest.

use faer::Mat;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bagging::{Bagging, check_count};
use super::bins::{BinnedColumn, bin_columns};
use super::criterion::SquaredError;
use super::grower::{Grower, Limits};
use super::out_of_bag::{OutOfBag, owners};
use super::tree::{BLOCK, Tree};
use crate::error::require;
use crate::prepare::Encoder;
use crate::{Dataset, Dimension, Domain, Error, Learner, Model, Table, Tunable};

/// Trees are grown in at most this many parts, whatever the number of threads, so that sums keep their order.
const PARTS: usize = 64;

/// The shares of features that are worth trying.
pub(super) const FEATURE_SHARES: [f64; 3] = [0.1, 1.0 / 3.0, 2.0 / 3.0];
/// The values of `min_split` that are worth trying.
pub(super) const MIN_SPLITS: [usize; 3] = [3, 6, 20];

/// Breiman's random forest for regression: the mean of many trees, each grown on its own resample of the rows.
///
/// A node draws some features at random, and takes the cut among them that most lowers the weighted squared error
/// Σ wᵢ (yᵢ − ȳ)². The threshold lies midway between the node's values on either side. A leaf predicts its weighted
/// mean, so predictions never leave the target's range. Weights do not affect which rows are drawn.
///
/// Every cut is tried in a column of up to 4,096 distinct values. A column with more is first grouped into at most
/// that many bins, each with about 1/2,000 of its values or fewer, and no wider than 1/2,000 of its range. A factor
/// counts as one feature for each level after its first. Constant columns are ignored; with no others, or with a
/// constant target, each tree is one leaf.
///
/// # Errors
///
/// Besides the errors of every [`Learner`], fitting fails if rows times trees exceed 10⁹.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, Forest, Learner, Model, Table};
///
/// let depth: Vec<f64> = (0..200).map(f64::from).collect();
/// let hour: Vec<f64> = (0..200).map(|i| f64::from(i * 7 % 24)).collect();
/// let warmth = depth.iter().map(|&depth| if depth < 80.0 { 18.0 } else { 6.0 }).collect();
/// let data = Dataset::new(Table::new().with("depth", depth)?.with("hour", hour)?, warmth)?;
///
/// let model = Forest { importance: true, ..Forest::default() }.fit(&data, 1)?;
/// assert!(model.out_of_bag_rmse().unwrap() < 1.5);
/// let importance = model.importance().unwrap();
/// assert!(importance[0].rise > 10.0 * importance[1].rise);
///
/// let deep = Table::new().with("depth", vec![150.0])?.with("hour", vec![12.0])?;
/// assert!((model.predict(&deep)?[0] - 6.0).abs() < 1.0);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    /// The number of trees, from 1 to 100,000. The default is 500.
    pub trees: usize,
    /// The share of the features that a node draws, over 0 and at most 1; the default is a third. Their number is
    /// rounded down, but is at least one. If none of them varies in the node, more are drawn until one does.
    pub feature_share: f64,
    /// The fewest rows that a node needs in order to be split, at least 2. A row that was drawn twice counts twice,
    /// whatever its weight. The default is 6, so nodes of 5 or fewer rows are not split.
    pub min_split: usize,
    /// The most splits between the root and a leaf, at least 1. By default there is no limit.
    pub max_depth: Option<usize>,
    /// Whether each tree draws n of the n rows with replacement, as by default, or has every row once.
    pub bootstrap: bool,
    /// Whether to measure [`ForestModel::importance`], which needs `bootstrap`. It is off by default, and does not
    /// change the trees.
    pub importance: bool,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            trees: 500,
            feature_share: 1.0 / 3.0,
            min_split: 6,
            max_depth: None,
            bootstrap: true,
            importance: false,
        }
    }
}

impl Forest {
    pub(super) fn check(&self, rows: usize) -> Result<(), Error> {
        check_count("trees", self.trees, 1, rows)?;
        self.limits().check()?;
        require(
            self.bootstrap || !self.importance,
            "importance",
            "is measured on the rows that a tree did not draw, so it needs `bootstrap`",
        )
    }

    fn limits(&self) -> Limits {
        Limits { feature_share: self.feature_share, min_split: self.min_split, max_depth: self.max_depth }
    }
}

impl Learner for Forest {
    type Input = Table;
    type Target = f64;
    type Model = ForestModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<ForestModel, Error> {
        self.check(data.target().len())?;
        Ok(Training::new(data)?.fit(self.clone(), seed))
    }
}

impl Tunable for Forest {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        vec![
            Dimension {
                name: "feature_share",
                domain: Domain::Uniform(0.05, 1.0),
                values: FEATURE_SHARES.to_vec(),
                set: |forest, share| forest.feature_share = share,
            },
            Dimension {
                name: "min_split",
                domain: Domain::Whole(2, 30),
                values: MIN_SPLITS.map(|rows| rows as f64).to_vec(),
                set: |forest, rows| forest.min_split = rows as usize,
            },
        ]
    }
}

/// A training set, made ready for any number of forests.
pub(super) struct Training<'a> {
    encoder: Encoder,
    matrix: Mat<f64>,
    columns: Vec<BinnedColumn>,
    criterion: SquaredError<'a>,
}

impl<'a> Training<'a> {
    pub(super) fn new(data: &'a Dataset) -> Result<Self, Error> {
        let (encoder, matrix) = Encoder::fit(data)?;
        let criterion = SquaredError { target: data.target(), weights: data.weights() };
        Ok(Self { encoder, columns: bin_columns(&matrix), matrix, criterion })
    }

    pub(super) fn fit(self, settings: Forest, seed: u64) -> ForestModel {
        let (trees, out_of_bag) = self.grow(&settings, seed);
        let names = self.encoder.features().map(|(feature, _)| feature.name.clone());
        let importance = out_of_bag
            .rises()
            .map(|rises| names.zip(rises).map(|(name, rise)| Importance { name, rise }).collect());
        let out_of_bag_rmse = out_of_bag.squared_error().map(f64::sqrt);
        ForestModel { settings, encoder: self.encoder, out_of_bag_rmse, importance, trees }
    }

    /// With one seed, forests of any settings draw the same rows for their first trees, which sharpens comparisons.
    pub(super) fn grow(&self, settings: &Forest, seed: u64) -> (Vec<Tree<f64>>, OutOfBag<'_>) {
        let (features, owners) = (self.encoder.features().count(), owners(&self.encoder));
        let blank = || OutOfBag::new(&self.matrix, &self.criterion, features);
        let grow = |grower: &mut Grower<SquaredError>,
                    out_of_bag: &mut OutOfBag,
                    draws: &[u32],
                    random: &mut Pcg64Mcg| {
            let tree = grower.grow(draws, self.criterion.weights, random);
            let unseen: Vec<usize> = (0..draws.len()).filter(|&row| draws[row] == 0).collect();
            let predictions = out_of_bag.test(&tree, &unseen);
            if settings.importance {
                out_of_bag.permute(&tree, &unseen, &predictions, &owners, random);
            }
            tree
        };
        let Forest { trees, bootstrap, .. } = *settings;
        let bagging = Bagging { trees, rows: self.matrix.nrows(), bootstrap, parts: PARTS, seed };
        let grower = || Grower::new(&self.columns, self.criterion, settings.limits());
        let (trees, parts) = bagging.run(grower, blank, grow);
        let mut out_of_bag = blank();
        parts.into_iter().for_each(|part| out_of_bag.merge(part));
        (trees, out_of_bag)
    }
}

/// How much a forest relies on one column of the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Importance {
    /// The column's name.
    pub name: String,
    /// The rise in a tree's mean squared error on the rows that it did not draw, when the column is permuted among
    /// them, averaged over the trees. It is in the target's units squared, and may be slightly negative by chance.
    pub rise: f64,
}

/// A fitted [`Forest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestModel {
    settings: Forest,
    encoder: Encoder,
    out_of_bag_rmse: Option<f64>,
    importance: Option<Vec<Importance>>,
    trees: Vec<Tree<f64>>,
}

impl ForestModel {
    /// The settings that it was grown with. After [`ForestOob`](super::ForestOob), they are the chosen ones.
    pub fn settings(&self) -> &Forest {
        &self.settings
    }

    /// The weighted root mean squared error when each training row is predicted by the trees that did not draw it.
    ///
    /// Rows that every tree drew are left out; it is `None` if that is all of them, as it is without `bootstrap`.
    /// Rows are drawn one by one, so it flatters the forest if rows of one group resemble each other.
    pub fn out_of_bag_rmse(&self) -> Option<f64> {
        self.out_of_bag_rmse
    }

    /// The permutation importance of each column of the training table, in its order. A factor is permuted whole.
    ///
    /// It is `None` unless [`Forest::importance`] was set and some tree left out a row. Correlated columns share
    /// their importance.
    pub fn importance(&self) -> Option<&[Importance]> {
        self.importance.as_deref()
    }
}

impl Model for ForestModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        let matrix = self.encoder.encode(input)?;
        if self.trees.is_empty()
            || self.trees.len() != self.settings.trees
            || !self.trees.par_iter().all(|tree| tree.fits(matrix.ncols(), |_| true))
        {
            return Err(Error::Saved(
                "the saved forest is damaged: its trees do not match its settings or columns; fit it again"
                    .into(),
            ));
        }
        let mut predictions = vec![0.0; matrix.nrows()];
        predictions.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sums)| {
            for tree in &self.trees {
                for (sum, row) in sums.iter_mut().zip(block * BLOCK..) {
                    *sum += tree.predict(|column| matrix[(row, column)]);
                }
            }
            sums.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64);
        });
        Ok(predictions)
    }

    /// Always true, since nothing is iterated.
    fn converged(&self) -> bool {
        true
    }
}
