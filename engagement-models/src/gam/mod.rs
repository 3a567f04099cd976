//! Gaussian generalised additive models.
//!
//! Each column becomes a `basis` whose penalty is the identity. The `design` reduces the rows to their cross
//! products, `reml` chooses the smoothing parameters from those alone, and `inference` tests the terms.

mod algebra;
mod basis;
mod design;
mod distinct;
mod fit;
mod inference;
mod model;
mod pooled;
mod profile;
mod reduced;
mod reml;
mod settings;
mod spline;
mod tail;

pub use model::{Coefficient, CurvePoint, GamModel, Smooth};
pub use reduced::{ReducedGam, ReducedGamModel, Selection};
pub use settings::{Gam, GamTransform};
