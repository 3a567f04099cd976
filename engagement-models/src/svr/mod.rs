//! Support vector regression with the ε-insensitive loss.

mod cache;
mod kernel;
mod model;
mod newton;
mod problem;
mod scan;
mod search;
mod settings;
mod smo;

pub use kernel::Kernel;
pub use model::SvrModel;
pub use search::{SvrCv, SvrTrial};
pub use settings::Svr;
