//! Neural networks, in single precision.
//!
//! `trainer` and `optimiser` train any network that gives a loss and a gradient. `perceptron` is such a network, and
//! spends its time in `kernels`.

mod activation;
mod kernels;
mod layout;
mod model;
mod optimiser;
mod perceptron;
mod settings;
mod trainer;

pub use activation::Activation;
pub use model::MlpModel;
pub use optimiser::Optimiser;
pub use settings::Mlp;
