//! The signals, the ranking that needs no training, and the trained model.

mod clock;
mod measure;
mod profile;
mod score;
mod signal;
mod style;
mod trained;
mod weights;

pub use score::{Assessment, Reason, rank};
pub use trained::RiskModel;
pub(super) use trained::check_kinds;
