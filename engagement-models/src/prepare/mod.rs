//! From a table to the numbers that a learner works on. Everything here is fitted on training rows alone.

mod encoder;
mod standardiser;

pub(crate) use encoder::Encoder;
pub(crate) use standardiser::{Scale, Standardiser};
