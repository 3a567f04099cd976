//! From a table to the numbers that a learner works on. Everything here is fitted on training rows alone.

mod box_cox;
mod encoder;
mod pipeline;
mod screen;
mod standardiser;

pub use box_cox::BoxCox;
pub(crate) use encoder::Encoder;
pub use pipeline::{Pipeline, PipelineModel};
pub use screen::{Screen, ScreenModel};
pub(crate) use standardiser::{Scale, Standardiser};
