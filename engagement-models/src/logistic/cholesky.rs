//! A Cholesky factor that gains and loses one variable at a time.

use fearless_simd::{Level, dispatch};

/// The lower triangular `L` of a matrix `L Lᵀ`. Each column starts at the diagonal.
pub(super) struct Cholesky {
    columns: Vec<Vec<f64>>,
    capacity: usize,
}

impl Cholesky {
    /// An empty factor, with room for this many variables.
    pub(super) fn new(capacity: usize) -> Self {
        Self { columns: Vec::with_capacity(capacity), capacity }
    }

    /// Adds a variable, given its entries against the others, and its own. Rounding cannot take its squared pivot
    /// below `floor`.
    pub(super) fn push(&mut self, mut entries: Vec<f64>, own: f64, floor: f64) {
        self.solve_lower(&mut entries);
        self.columns.iter_mut().zip(&entries).for_each(|(column, &entry)| column.push(entry));
        let explained: f64 = entries.iter().map(|entry| entry * entry).sum();
        let mut column = Vec::with_capacity(self.capacity - entries.len());
        column.push((own - explained).max(floor).sqrt());
        self.columns.push(column);
    }

    /// Removes a variable, and rotates its column into the later ones.
    pub(super) fn remove(&mut self, index: usize) {
        let mut spare = self.columns.remove(index);
        let (earlier, later) = self.columns.split_at_mut(index);
        for (start, column) in earlier.iter_mut().enumerate() {
            column.remove(index - start);
        }
        dispatch!(Level::new(), _ => for (done, column) in later.iter_mut().enumerate() {
            let spare = &mut spare[done + 1..];
            let length = (column[0] * column[0] + spare[0] * spare[0]).sqrt();
            let (cos, sin) = (column[0] / length, spare[0] / length);
            for (kept, spare) in column.iter_mut().zip(spare) {
                (*kept, *spare) = (cos * *kept + sin * *spare, cos * *spare - sin * *kept);
            }
        });
    }

    fn solve_lower(&self, values: &mut [f64]) {
        dispatch!(Level::new(), _ => for (index, column) in self.columns.iter().enumerate() {
            let solved = values[index] * column[0].recip();
            values[index..].iter_mut().zip(column).for_each(|(value, entry)| *value -= solved * entry);
            values[index] = solved;
        });
    }

    /// Multiplies `values` by the matrix's inverse.
    pub(super) fn solve(&self, values: &mut [f64]) {
        self.solve_lower(values);
        for (index, column) in self.columns.iter().enumerate().rev() {
            let known: f64 = values[index..].iter().zip(column).skip(1).rev().map(|(a, b)| a * b).sum();
            values[index] = (values[index] - known) / column[0];
        }
    }
}
