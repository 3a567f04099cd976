//! Whether a difference is more than chance.

mod anova;
mod bootstrap;
mod multiple;
mod normality;
mod range;
mod ranked;

pub use anova::{Anova, Tukey, anova, tukey};
pub use bootstrap::{Bootstrap, paired_bootstrap};
pub use multiple::holm;
pub use normality::{Lilliefors, lilliefors};
pub use ranked::{MannWhitney, mann_whitney};
