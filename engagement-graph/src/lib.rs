//! Communities and centralities.

mod centrality;
mod eigen;
mod error;
mod graph;
mod layout;

pub use eigen::{BLOCK, Eigenpairs, Lanczos, Lanes, Wanted};
pub use engagement_stats::Progress;
pub use error::{Error, Result};
pub use graph::{Edge, Graph};
pub use petgraph;
