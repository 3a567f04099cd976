//! The classification forest.

use serde::{Deserialize, Serialize};

use super::bagging::{Bagging, check_count};
use super::bins::bin_columns;
use super::classifier::{ClassTree, average, grower, require_sound};
use super::decision_tree::{DecisionTree, tree_dimensions};
use super::impurity::Impurity;
use crate::classes::Examples;
use crate::prepare::Encoder;
use crate::{Dimension, Domain, Error, Labelled, Learner, Model, Table, Tunable};

/// Enough to keep the threads busy. More would cost time, since growers must be set up for them.
const PARTS_PER_THREAD: usize = 4;

/// Breiman's random forest for classes: the mean of the probabilities of many [`DecisionTree`]s.
///
/// Each tree draws n of the n rows with replacement, and a row that is drawn twice has twice its weight. Weights do
/// not affect which rows are drawn, as they do in recent versions of scikit-learn.
///
/// # Errors
///
/// Besides the errors of every [`Learner`], fitting fails if all the rows are of one class, or if rows times trees
/// exceed 10⁹.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, ForestClassifier, Learner, Model, Table};
///
/// let warmth: Vec<f64> = (-30..30).map(f64::from).collect();
/// let is_frozen = warmth.iter().map(|&warmth| usize::from(warmth < 0.0)).collect();
/// let data = Dataset::new(Table::new().with("warmth", warmth)?, is_frozen)?;
///
/// let model = ForestClassifier::default().fit(&data, 1)?;
/// let probabilities = model.predict(&Table::new().with("warmth", vec![-12.0, 12.0])?)?;
/// assert!(probabilities[0][1] > 0.8 && probabilities[1][1] < 0.2);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestClassifier {
    /// The number of trees, from 1 to 100,000. The default is 100.
    pub trees: usize,
    /// See [`DecisionTree::impurity`].
    pub impurity: Impurity,
    /// See [`DecisionTree::max_depth`].
    pub max_depth: Option<usize>,
    /// See [`DecisionTree::min_leaf`]. A row that was drawn twice counts once.
    pub min_leaf: usize,
    /// See [`DecisionTree::feature_share`]. By default a node draws √p of the p features that vary.
    pub feature_share: Option<f64>,
    /// See [`DecisionTree::balance`]. The classes are balanced once, before any rows are drawn.
    pub balance: bool,
}

impl Default for ForestClassifier {
    fn default() -> Self {
        let DecisionTree { impurity, max_depth, min_leaf, balance, .. } = DecisionTree::default();
        Self { trees: 100, impurity, max_depth, min_leaf, feature_share: None, balance }
    }
}

impl ForestClassifier {
    fn tree(&self, features: usize) -> DecisionTree {
        let Self { impurity, max_depth, min_leaf, balance, .. } = *self;
        let feature_share = self.feature_share.unwrap_or((features.max(1) as f64).sqrt().recip());
        DecisionTree { impurity, max_depth, min_leaf, feature_share, balance }
    }
}

impl Learner for ForestClassifier {
    type Input = Table;
    type Target = usize;
    type Model = ForestClassifierModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<ForestClassifierModel, Error> {
        let rows = data.target().len();
        check_count("trees", self.trees, 1, rows)?;
        self.tree(1).check()?;
        let examples = Examples::new(data, self.balance)?;
        let columns = bin_columns(&examples.matrix);
        let tree = self.tree(columns.len());
        let parts = PARTS_PER_THREAD * rayon::current_num_threads();
        let (trees, _) = Bagging { trees: self.trees, rows, bootstrap: true, parts, seed }.run(
            || grower(&columns, tree.classes(&examples), tree.limits()),
            || (),
            |grow, (), draws, random| grow(draws, examples.weights.as_deref(), random),
        );
        Ok(ForestClassifierModel { settings: self.clone(), encoder: examples.encoder, trees })
    }
}

impl Tunable for ForestClassifier {
    fn space(&self, features: usize) -> Vec<Dimension<Self>> {
        let (least, most) = (0.05, 0.3);
        let mut space = Vec::from(tree_dimensions!(depths: [5.0, 15.0]));
        space.push(Dimension {
            name: "feature_share",
            domain: Domain::Uniform(least, most),
            values: vec![(features as f64).sqrt().recip().clamp(least, most)],
            set: |forest, share| forest.feature_share = Some(share),
        });
        space.push(Dimension {
            name: "trees",
            domain: Domain::Whole(10, 300),
            values: vec![150.0],
            set: |forest, trees| forest.trees = trees as usize,
        });
        space
    }
}

/// A fitted [`ForestClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestClassifierModel {
    settings: ForestClassifier,
    encoder: Encoder,
    trees: Vec<ClassTree>,
}

impl ForestClassifierModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &ForestClassifier {
        &self.settings
    }
}

impl Model for ForestClassifierModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        require_sound(self.trees.len() == self.settings.trees)?;
        average(&self.trees, &self.encoder.encode(input)?)
    }

    /// Always true, since there is no tolerance to reach.
    fn converged(&self) -> bool {
        true
    }
}
