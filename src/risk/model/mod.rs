//! The signals, the ranking that needs no training, and the trained model.

mod clock;
mod measure;
mod profile;
mod score;
mod signal;
mod trained;

pub use score::{Assessment, Reason, rank};
pub use trained::RiskModel;
