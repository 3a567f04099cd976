//! Communities among the rows of any data matrix, and measures and drawings of any graph.
//!
//! [`Communities`] cleans the rows' correlations of noise ([`Cleaning`]), spans them with a tree, and cuts the tree
//! ([`Graph::girvan_newman`]). The matrix of all pairs is never formed. [`StructureTest`] and [`Stability`] say how
//! far to trust the result. [`Graph`] also has PageRank, centralities, modularity and a layout. Results are the same
//! on any number of threads.
//!
//! ```
//! use engagement_graph::{Communities, Matrix, Progress};
//!
//! // All rows share a trend. Even and odd rows also favour different columns.
//! let cell = |row: usize, column: usize| {
//!     let style = if column % 2 == row % 2 { 8 } else { 0 };
//!     (column / 10 + style + (row + 3) * column * column % 7) as f64
//! };
//! let rows = (0..12).map(|row| (0..200).map(|column| cell(row, column)).collect::<Vec<_>>());
//! let method = Communities { k: 2, ..Communities::default() };
//! let found = method.run(&Matrix::from_dense(rows)?, Progress::NONE)?;
//! assert_eq!(found.labels, [Some(0), Some(1)].repeat(6));
//! # Ok::<(), engagement_graph::Error>(())
//! ```
//!
//! The feature `lapack` adds a [`Solver`] that links the system's OpenBLAS. It never changes the default.
//!
//! The numerical code is slow unless it is optimised, so a dependant's `Cargo.toml` should have:
//!
//! ```toml
//! [profile.dev.package.engagement-graph]
//! opt-level = 3
//! ```

mod centrality;
mod cleaning;
mod communities;
mod eigen;
mod error;
mod girvan_newman;
mod graph;
mod layout;
mod marchenko_pastur;
mod matrix;
mod resampling;
mod solver;
mod spectrum;
mod stability;
mod standardised;
mod strands;
mod structure;
mod tree;

pub use cleaning::{Cleaned, Cleaning, Sigma};
pub use communities::{Communities, Partition};
pub use eigen::{BLOCK, Eigenpairs, Lanczos, Lanes, Wanted};
pub use engagement_stats::Progress;
pub use error::{Error, Result};
pub use girvan_newman::{Dendrogram, Split};
pub use graph::{Edge, Graph};
pub use marchenko_pastur::MarchenkoPastur;
pub use matrix::Matrix;
pub use petgraph;
pub use solver::Solver;
pub use spectrum::Spectrum;
pub use stability::{Resample, Stability};
pub use structure::{Structure, StructureTest};
