//! Penalised logistic regression, by Newton's method.
//!
//! `objective` is what is minimised, `newton` steps towards its minimum, and `quadratic` finds each step exactly, with
//! a `cholesky` factor that follows the coefficients that are not 0.

mod cholesky;
mod model;
mod newton;
mod objective;
mod quadratic;
mod settings;

pub use model::LogisticModel;
pub use settings::{Logistic, Penalty};
