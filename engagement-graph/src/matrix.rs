//! A data matrix, stored by its non-zero cells.

use crate::Result;
use crate::error::ensure;

/// The most columns. A product keeps several dense vectors of this length.
const MOST_COLUMNS: usize = 10_000_000;

/// A table of finite numbers, with a row for each thing to be compared. Zeros take no room.
///
/// ```
/// use engagement_graph::Matrix;
///
/// let sparse = Matrix::from_sparse(3, [vec![(2, 1.0), (0, 4.0), (2, 1.0)], vec![]])?;
/// assert_eq!(sparse, Matrix::from_dense([[4.0, 0.0, 2.0], [0.0, 0.0, 0.0]])?);
/// # Ok::<(), engagement_graph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    columns: usize,
    pub(crate) rows: Vec<Row>,
}

/// A row's non-zero cells, by rising column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) columns: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl Matrix {
    /// From each row's `(column, value)` pairs, in any order. Values in one cell add up. A column that no row
    /// mentions still counts, as zeros.
    ///
    /// # Errors
    /// If a value is not finite, a column is out of range, or there are over ten million columns.
    pub fn from_sparse(
        columns: usize,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self> {
        ensure!(columns <= MOST_COLUMNS, "the matrix has {columns} columns; the limit is {MOST_COLUMNS}");
        let mut cells = Vec::new();
        let rows = rows.into_iter().enumerate().map(|(index, row)| {
            cells.clear();
            cells.extend(row);
            cells.sort_by_key(|cell| cell.0);
            cells.dedup_by(|later, first| {
                let is_same = later.0 == first.0;
                first.1 += if is_same { later.1 } else { 0.0 };
                is_same
            });
            for &(column, value) in &cells {
                ensure!(
                    column < columns,
                    "row {index} names column {column}; columns must be below {columns}"
                );
                ensure!(
                    value.is_finite(),
                    "row {index}, column {column} is {value}; fill it in or drop the row"
                );
            }
            cells.retain(|cell| cell.1 != 0.0);
            let (columns, values) = cells.iter().map(|&(column, value)| (column as u32, value)).unzip();
            Ok(Row { columns, values })
        });
        Ok(Self { columns, rows: rows.collect::<Result<_>>()? })
    }

    /// From whole rows.
    ///
    /// # Errors
    /// If the rows differ in length, and as [`Matrix::from_sparse`].
    pub fn from_dense(rows: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        for (index, length) in rows.iter().map(|row| row.as_ref().len()).enumerate() {
            ensure!(length == columns, "row {index} has {length} values, but row 0 has {columns}");
        }
        Self::from_sparse(columns, rows.iter().map(|row| row.as_ref().iter().copied().enumerate()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// A row's non-zero `(column, value)` pairs, by rising column. A row out of range has none.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let cells = self.rows.get(row).into_iter().flat_map(|row| row.columns.iter().zip(&row.values));
        cells.map(|(&column, &value)| (column as usize, value))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self { columns: self.columns, rows: rows.iter().map(|&row| self.rows[row].clone()).collect() }
    }
}
