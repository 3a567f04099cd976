//! Tables as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use engagement_core::{Column, Numbers, Table};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

/// Writes a table as Parquet, compressed with Snappy.
///
/// A column's type never depends on its values: numbers are `DOUBLE`, `BIGINT` or `BOOLEAN` as the table
/// [declares](Table::declare) them, and times are wall-clock `TIMESTAMP`s. A missing value is null.
///
/// # Errors
///
/// If `file` fails.
pub fn write_parquet(mut file: impl Write, table: &Table) -> io::Result<()> {
    let array = |(name, column): (&str, &Column)| {
        let array: ArrayRef = match column {
            Column::Numeric(values) => {
                let values = values.iter().map(|&value| value.is_finite().then_some(value));
                match table.numbers(name) {
                    Numbers::Real => Arc::new(values.collect::<Float64Array>()),
                    Numbers::Whole => {
                        Arc::new(values.map(|value| Some(value? as i64)).collect::<Int64Array>())
                    }
                    Numbers::Flags => {
                        Arc::new(values.map(|value| Some(value? != 0.0)).collect::<BooleanArray>())
                    }
                }
            }
            Column::Factor(factor) => Arc::new(
                factor
                    .codes()
                    .iter()
                    .map(|&code| Some(factor.levels()[code? as usize].as_str()))
                    .collect::<StringArray>(),
            ),
            Column::Date(days) => Arc::new(days.iter().collect::<Date32Array>()),
            Column::Time(seconds) => Arc::new(
                seconds
                    .iter()
                    .map(|&seconds| seconds?.checked_mul(1_000_000))
                    .collect::<TimestampMicrosecondArray>(),
            ),
        };
        (name.to_owned(), array, true)
    };
    let batch =
        RecordBatch::try_from_iter_with_nullable(table.columns().map(array)).map_err(io::Error::other)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
    writer.write(&batch)?;
    file.write_all(&writer.into_inner()?)
}
