//! Early warning: who needs help this week, and why.

mod model;

pub use model::*;
