//! Writes tables and courses, and never leaves half a file.

mod copy;
mod export;
mod folder;
mod graphml;
mod leftovers;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod table;

#[cfg(feature = "parquet")]
pub use self::parquet::write_parquet;
pub(crate) use copy::write_copy;
pub use export::export_course;
pub use folder::{Folder, TableFormat};
pub use graphml::write_graphml;
pub use output::Output;
pub use table::write_table;
