//! Neural networks, in single precision.
//!
//! `trainer` and `optimiser` train any network that gives a loss and a gradient. `perceptron` and `lstm` are such
//! networks, and spend their time in `kernels`.

mod activation;
mod kernels;
mod layout;
mod lstm;
mod model;
mod optimiser;
mod perceptron;
mod settings;
mod trainer;

pub use activation::Activation;
pub use lstm::{Lstm, LstmModel};
pub use model::MlpModel;
pub use optimiser::Optimiser;
pub use settings::Mlp;
