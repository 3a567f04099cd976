//! The model matrix, which is never held whole, and its cross products.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::algebra::add_lower;
use super::basis::Basis;
use super::{Gam, GamTransform};
use crate::prepare::{Encoder, Scale};
use crate::{Dataset, Error};

const MOST_COEFFICIENTS: usize = 4_000;
/// Rows are spelt out this many at a time, so that they stay in the cache.
const BATCH: usize = 192;
/// Cross products are summed in a fixed number of parts, so that the threads cannot change the rounding.
const PARTS: usize = 4;

/// The part of the model that one column of the encoded table makes.
pub(super) struct Term {
    /// The column of the encoded table.
    pub source: usize,
    pub basis: Basis,
    /// Its columns in the model matrix.
    pub columns: Range<usize>,
}

impl Term {
    pub(super) fn penalised(&self) -> Range<usize> {
        self.columns.start + usize::from(self.basis.has_free_line)..self.columns.end
    }
}

/// The model matrix `X`, whose first column is the intercept, and the standardised target `y`.
pub(super) struct Design<'a> {
    pub data: &'a Dataset,
    pub encoder: Encoder,
    pub terms: Vec<Term>,
    /// The number of columns in `X`.
    pub width: usize,
    /// The target is `centre + unit · y`.
    pub centre: f64,
    pub unit: f64,
}

/// All that a fit needs to know of some rows.
pub(super) struct Products {
    /// The lower triangle of `[X y]ᵀ W [X y]`.
    pub lower: Mat<f64>,
    pub rows: usize,
}

impl Products {
    /// The products of the rows that are not in `part`.
    pub(super) fn without(&self, part: &Self) -> Self {
        Self { lower: &self.lower - &part.lower, rows: self.rows - part.rows }
    }
}

impl<'a> Design<'a> {
    pub(super) fn new(settings: &Gam, data: &'a Dataset) -> Result<Self, Error> {
        settings.check(data.input())?;
        let (encoder, matrix) = Encoder::fit(data)?;
        let line = Gam { knots: 2, ..settings.clone() };
        let indicator = Gam { transform: GamTransform::Raw, ..line.clone() };
        let mut sources = Vec::new();
        for (feature, columns) in encoder.features() {
            let shape = match feature.levels {
                Some(_) => &indicator,
                None if settings.linear.contains(&feature.name) => &line,
                None => settings,
            };
            sources.extend(columns.map(|source| (source, shape)));
        }

        let (mut terms, mut width) = (Vec::new(), 1);
        // A batch at a time, so that too wide a model is refused before all of it is built.
        for batch in sources.chunks(BATCH) {
            let basis = |&(source, shape): &(usize, &Gam)| Basis::new(matrix.col_as_slice(source), shape);
            for (basis, &(source, _)) in
                batch.par_iter().map(basis).collect::<Vec<_>>().into_iter().zip(batch)
            {
                let Some(basis) = basis? else { continue };
                let columns = width..width + basis.splines.ncols();
                width = columns.end;
                terms.push(Term { source, basis, columns });
            }
            if width > MOST_COEFFICIENTS {
                return Err(Error::Data(format!(
                    "the GAM would have over {MOST_COEFFICIENTS} coefficients; use fewer columns or fewer knots"
                )));
            }
        }
        let Scale { mean, sd } = Scale::fit(data.target(), data.weights());
        Ok(Self { data, encoder, terms, width, centre: mean, unit: if sd > 0.0 { sd } else { 1.0 } })
    }

    pub(super) fn all_products(&self) -> Products {
        let rows: Vec<usize> = (0..self.data.target().len()).collect();
        let size = rows.len().div_ceil(PARTS).max(2 * BATCH);
        let mut parts: Vec<Products> = rows.par_chunks(size).map(|rows| self.products(rows)).collect();
        let mut lower = parts.remove(0).lower;
        parts.iter().for_each(|part| lower += &part.lower);
        Products { lower, rows: rows.len() }
    }

    pub(super) fn products(&self, rows: &[usize]) -> Products {
        let mut lower = Mat::zeros(self.width + 1, self.width + 1);
        let mut matrix = Mat::zeros(BATCH.min(rows.len()), self.width + 1);
        for rows in rows.chunks(BATCH) {
            let root = |&row: &usize| self.data.weights().map_or(1.0, |weights| weights[row].sqrt());
            let roots: Vec<f64> = rows.iter().map(root).collect();
            fill(matrix.col_as_slice_mut(0), std::iter::repeat(1.0), &roots);
            for Term { basis, columns, .. } in &self.terms {
                for (spline, column) in columns.clone().enumerate() {
                    fill(matrix.col_as_slice_mut(column), basis.values(spline, rows), &roots);
                }
            }
            let target = rows.iter().map(|&row| (self.data.target()[row] - self.centre) / self.unit);
            fill(matrix.col_as_slice_mut(self.width), target, &roots);
            let filled = matrix.as_ref().subrows(0, rows.len()).transpose();
            add_lower(lower.as_mut(), filled, filled);
        }
        Products { lower, rows: rows.len() }
    }
}

fn fill(column: &mut [f64], values: impl Iterator<Item = f64>, roots: &[f64]) {
    column.iter_mut().zip(values).zip(roots).for_each(|((cell, value), root)| *cell = value * root);
}
