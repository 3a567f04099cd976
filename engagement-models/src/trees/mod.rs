//! Decision trees and forests of them.
//!
//! `bins` ranks each column once. `grower` grows a `tree` on those ranks, with cuts that `search` finds and that a
//! `criterion` scores; only the criterion knows what the target is. The other files make the regression forest.

mod bins;
mod criterion;
mod forest;
mod grower;
mod out_of_bag;
mod search;
mod tree;
mod tuned;

pub use forest::{Forest, ForestModel, Importance};
pub use tuned::ForestOob;
