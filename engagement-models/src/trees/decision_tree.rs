//! A single classification tree.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::bins::bin_columns;
use super::classifier::{ClassTree, average, grower};
use super::grower::Limits;
use super::impurity::{Classes, Impurity};
use crate::classes::Examples;
use crate::error::require;
use crate::prepare::Encoder;
use crate::{Dimension, Domain, Error, Labelled, Learner, Model, Table, Tunable};

/// A classification tree (CART), without pruning.
///
/// A node takes the cut that most lowers the weighted [`Impurity`], with its threshold midway between the node's
/// values on either side; the seed decides among equal cuts. A leaf predicts each class's share of its weight, so a
/// class with no rows gets 0. Columns are treated as in a [`Forest`](super::Forest); if none varies, the tree is one
/// leaf.
///
/// # Errors
///
/// Besides the errors of every [`Learner`], fitting fails if all the rows are of one class.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, DecisionTree, Learner, Model, Table};
///
/// let warmth: Vec<f64> = (-30..30).map(f64::from).collect();
/// let is_frozen = warmth.iter().map(|&warmth| usize::from(warmth < 0.0)).collect();
/// let data = Dataset::new(Table::new().with("warmth", warmth)?, is_frozen)?;
///
/// let model = DecisionTree::default().fit(&data, 1)?;
/// let probabilities = model.predict(&Table::new().with("warmth", vec![-12.0, 12.0])?)?;
/// assert!(probabilities[0][1] > 0.8 && probabilities[1][1] < 0.2);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionTree {
    /// What a cut lowers. The default is Gini's impurity.
    pub impurity: Impurity,
    /// The most splits between the root and a leaf, at least 1. By default there is no limit.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf, whatever their weights: at least 1, which is the default.
    pub min_leaf: usize,
    /// The share of the features that a node draws, over 0 and at most 1, which is the default. Their number is
    /// rounded down, but is at least one. If none of them allows a cut, more are drawn until one does.
    pub feature_share: f64,
    /// Whether to scale the weights so that every class has the same total. It is off by default.
    pub balance: bool,
}

impl Default for DecisionTree {
    fn default() -> Self {
        Self { impurity: Impurity::Gini, max_depth: None, min_leaf: 1, feature_share: 1.0, balance: false }
    }
}

impl DecisionTree {
    pub(super) fn check(&self) -> Result<(), Error> {
        require(self.min_leaf >= 1, "min_leaf", "must be at least 1")?;
        self.limits().check()
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { feature_share: self.feature_share, min_split: 2, max_depth: self.max_depth }
    }

    pub(super) fn classes<'a>(&self, examples: &Examples<'a>) -> Classes<'a> {
        Classes {
            labels: examples.labels,
            count: examples.classes,
            impurity: self.impurity,
            min_leaf: self.min_leaf,
        }
    }
}

impl Learner for DecisionTree {
    type Input = Table;
    type Target = usize;
    type Model = DecisionTreeModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<DecisionTreeModel, Error> {
        self.check()?;
        let examples = Examples::new(data, self.balance)?;
        let columns = bin_columns(&examples.matrix);
        let mut grow = grower(&columns, self.classes(&examples), self.limits());
        let draws = vec![1; examples.labels.len()];
        let tree = grow(&draws, examples.weights.as_deref(), &mut Pcg64Mcg::seed_from_u64(seed));
        Ok(DecisionTreeModel { settings: self.clone(), encoder: examples.encoder, tree })
    }
}

/// The dimensions that a tree and a forest share, for any learner with these fields.
macro_rules! tree_dimensions {
    (depths: $depths:expr) => {
        [
            Dimension::<Self> {
                name: "impurity",
                domain: Domain::Named(&["gini", "entropy"]),
                values: vec![0.0, 1.0],
                set: |learner, index| {
                    learner.impurity = if index == 0.0 { Impurity::Gini } else { Impurity::Entropy }
                },
            },
            Dimension {
                name: "max_depth",
                domain: Domain::Whole(1, 20),
                values: $depths.to_vec(),
                set: |learner, depth| learner.max_depth = Some(depth as usize),
            },
            Dimension {
                name: "min_leaf",
                domain: Domain::Whole(1, 30),
                values: vec![1.0, 15.0],
                set: |learner, rows| learner.min_leaf = rows as usize,
            },
            Dimension {
                name: "balance",
                domain: Domain::Named(&["no", "yes"]),
                values: vec![0.0, 1.0],
                set: |learner, index| learner.balance = index != 0.0,
            },
        ]
    };
}
pub(super) use tree_dimensions;

impl Tunable for DecisionTree {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let mut space = Vec::from(tree_dimensions!(depths: [3.0, 6.0, 12.0]));
        space.push(Dimension {
            name: "feature_share",
            domain: Domain::Uniform(0.1, 1.0),
            values: vec![1.0],
            set: |tree, share| tree.feature_share = share,
        });
        space
    }
}

/// A fitted [`DecisionTree`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionTreeModel {
    settings: DecisionTree,
    encoder: Encoder,
    tree: ClassTree,
}

impl DecisionTreeModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &DecisionTree {
        &self.settings
    }
}

impl Model for DecisionTreeModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        average(std::slice::from_ref(&self.tree), &self.encoder.encode(input)?)
    }

    /// Always true, since there is no tolerance to reach.
    fn converged(&self) -> bool {
        true
    }
}
