//! Decision trees and forests of them.
//!
//! `bins` ranks each column once. `grower` grows a `tree` on those ranks, with cuts that `search` finds and that a
//! `criterion` scores; only the criterion knows what the target is. `impurity` has the criteria for classes, and
//! `bagging` grows the trees of both forests. The other files make the learners.

mod adaboost;
mod bagging;
mod bins;
mod classifier;
mod criterion;
mod decision_tree;
mod forest;
mod forest_classifier;
mod grower;
mod impurity;
mod out_of_bag;
mod search;
mod tree;
mod tuned;

pub use adaboost::{AdaBoost, AdaBoostModel};
pub use decision_tree::{DecisionTree, DecisionTreeModel};
pub use forest::{Forest, ForestModel, Importance};
pub use forest_classifier::{ForestClassifier, ForestClassifierModel};
pub use impurity::Impurity;
pub use tuned::ForestOob;
