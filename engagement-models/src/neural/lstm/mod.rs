//! An LSTM over weekly features, joined to global ones.
//!
//! Each lane of a vector holds one row, so that small layers waste no lanes. `layer` has the products, `passes` puts
//! them together, and `loss` is what the trainer sees.

mod inputs;
mod layer;
mod loss;
mod model;
mod passes;
mod settings;
mod shape;

pub use model::LstmModel;
pub use settings::Lstm;
