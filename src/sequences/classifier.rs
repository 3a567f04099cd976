//! The paper's three classifiers, and their settings.

use std::fmt;

use engagement_core::Table;
use engagement_models::{
    Balance, Balanced, DecisionTree, DecisionTreeModel, Error, ForestClassifier, ForestClassifierModel,
    Labelled, Learner, Model, Neighbours, NeighboursModel,
};
use serde::{Deserialize, Serialize};

/// One of the paper's classifiers, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Classifier {
    /// A decision tree.
    Tree {
        /// The most splits from its root to a leaf.
        depth: usize,
    },
    /// A random forest.
    Forest {
        /// The number of trees.
        trees: usize,
        /// The most splits from a root to a leaf.
        depth: usize,
    },
    /// Nearest neighbours.
    Neighbours {
        /// How many vote.
        count: usize,
    },
}

/// A classifier and a way of balancing the bands, as the inner folds picked them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// The classifier.
    #[serde(flatten)]
    pub classifier: Classifier,
    /// How the bands are evened out among the training students.
    pub balance: Balance,
    /// Its AUC in the inner folds, which is too high for having won.
    pub inner_auc: f64,
}

impl Choice {
    pub(super) fn learner(&self) -> Balanced<Classifier> {
        Balanced { learner: self.classifier, balance: self.balance }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.classifier {
            Classifier::Tree { depth } => write!(f, "a decision tree of depth {depth}"),
            Classifier::Forest { trees, depth } => {
                write!(f, "a random forest of {trees} trees of depth {depth}")
            }
            Classifier::Neighbours { count } => write!(f, "the {count} nearest neighbours"),
        }?;
        f.write_str(match self.balance {
            Balance::Weights => ", with class weights",
            Balance::Oversample => ", with oversampling",
            Balance::Undersample => ", with undersampling",
        })
    }
}

/// A fitted [`Classifier`]. It gives each row a score for each band.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClassifierModel {
    /// A decision tree.
    Tree(DecisionTreeModel),
    /// A random forest.
    Forest(ForestClassifierModel),
    /// Nearest neighbours.
    Neighbours(NeighboursModel),
}

impl Learner for Classifier {
    type Input = Table;
    type Target = usize;
    type Model = ClassifierModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<ClassifierModel, Error> {
        match *self {
            Self::Tree { depth } => {
                let tree = DecisionTree { max_depth: Some(depth), ..DecisionTree::default() };
                tree.fit(data, seed).map(ClassifierModel::Tree)
            }
            Self::Forest { trees, depth } => {
                let forest =
                    ForestClassifier { trees, max_depth: Some(depth), ..ForestClassifier::default() };
                forest.fit(data, seed).map(ClassifierModel::Forest)
            }
            Self::Neighbours { count } => {
                Neighbours { count }.fit(data, seed).map(ClassifierModel::Neighbours)
            }
        }
    }
}

impl Model for ClassifierModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        match self {
            Self::Tree(model) => model.predict(input),
            Self::Forest(model) => model.predict(input),
            Self::Neighbours(model) => model.predict(input),
        }
    }

    fn converged(&self) -> bool {
        true
    }
}
