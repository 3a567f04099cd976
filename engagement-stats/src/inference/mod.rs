//! Whether a difference is more than chance.

mod anova;
mod bootstrap;
mod range;

pub use anova::{Anova, Tukey, anova, tukey};
pub use bootstrap::{Bootstrap, paired_bootstrap};
