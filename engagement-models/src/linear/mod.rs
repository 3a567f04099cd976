//! Ridge, lasso, elastic net and principal component regression.
//!
//! A `Design` holds the data, and makes a standardised `Problem` of all the rows or of a fold's. `descent` and
//! `spectrum` solve a problem at many settings at once, and the design scores their coefficients on held-out rows.

mod algebra;
mod descent;
mod design;
mod elastic_net;
mod elastic_net_cv;
mod model;
mod newton;
mod pcr;
mod problem;
mod spectrum;

pub(crate) use algebra::dot;
pub use elastic_net::ElasticNet;
pub use elastic_net_cv::ElasticNetCv;
pub use model::{LinearModel, LinearSettings, LinearTrial};
pub use pcr::{Pcr, PcrCv};
