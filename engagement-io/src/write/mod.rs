//! Writes tables and courses, and never leaves half a file.

mod copy;
mod export;
mod graphml;
mod output;
mod table;

pub(crate) use copy::write_copy;
pub use export::export_course;
pub use graphml::write_graphml;
pub use output::Output;
pub use table::write_table;
