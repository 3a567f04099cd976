//! The penalised fit at given smoothing parameters, with `A = (XᵀWX + S)⁻¹`.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::{Mat, Par};

use super::algebra::{Spectrum, add_lower, breakdown, symmetric};
use super::design::{Design, Products};
use super::profile::Profile;
use crate::Error;

/// The variance added to the standardised target, so that a perfect fit still has a likelihood.
const NUGGET: f64 = 1e-10;
/// An unpenalised column is aliased if earlier ones leave less than this mean square of it.
const ALIASED: f64 = 1e-9;

/// A penalised least-squares fit, in the units of the standardised target.
#[derive(Clone)]
pub(super) struct Fit<'a> {
    pub products: &'a Products,
    /// The diagonal of `S`.
    pub penalties: Vec<f64>,
    /// Unpenalised columns that repeat earlier ones. Their coefficients and variances are 0.
    pub aliased: Vec<usize>,
    /// The lower triangle of `A`.
    pub inverse: Mat<f64>,
    pub coefficients: Vec<f64>,
    /// The penalised sum of squares.
    deviance: f64,
    /// The rows less the unpenalised coefficients.
    pub contrasts: f64,
    /// −2 × the restricted log-likelihood.
    pub score: f64,
    pub iterations: usize,
    pub converged: bool,
}

impl<'a> Fit<'a> {
    pub(super) fn at(design: &Design, products: &'a Products, penalties: Vec<f64>) -> Result<Self, Error> {
        let mut fit = Self::unsolved(design, products, penalties)?;
        fit.solve()?;
        Ok(fit)
    }

    /// The score alone. It needs no inverse, which is two thirds of a fit's cost.
    pub(super) fn score_at(
        design: &Design,
        products: &'a Products,
        penalties: Vec<f64>,
    ) -> Result<f64, Error> {
        let mut fit = Self::unsolved(design, products, penalties)?;
        fit.factorise()?;
        Ok(fit.score)
    }

    fn unsolved(design: &Design, products: &'a Products, penalties: Vec<f64>) -> Result<Self, Error> {
        let (free, rows) = (unpenalised(design), products.rows);
        let aliased = find_aliased(products, &free);
        let estimated = free.len() - aliased.len();
        if estimated >= rows {
            return Err(Error::Data(format!(
                "the GAM's intercept, factors and straight lines fit all {rows} rows exactly, which leaves none to \
                 estimate the noise; add rows, or drop factors and columns with two values"
            )));
        }
        Ok(Self {
            products,
            penalties,
            aliased,
            inverse: Mat::new(),
            coefficients: vec![],
            deviance: 0.0,
            contrasts: (rows - estimated) as f64,
            score: 0.0,
            iterations: 0,
            converged: false,
        })
    }

    /// The variance of the noise.
    pub(super) fn variance(&self) -> f64 {
        self.deviance / self.contrasts
    }

    /// The degrees of freedom of some columns: their part of the trace of `F = I − AS`.
    pub(super) fn edf(&self, columns: Range<usize>) -> f64 {
        let estimated = columns.filter(|i| !self.aliased.contains(i));
        estimated.map(|i| (1.0 - self.penalties[i] * self.inverse[(i, i)]).max(0.0)).sum()
    }

    /// The rows less the degrees of freedom of all the columns.
    pub(super) fn residual_freedom(&self) -> f64 {
        self.products.rows as f64 - self.edf(0..self.penalties.len())
    }

    /// Sets the deviance and the score, and returns the Cholesky factor that they come from.
    fn factorise(&mut self) -> Result<Mat<f64>, Error> {
        let width = self.penalties.len();
        // With the target as a last row, the factor's last pivot is the root of the deviance.
        let mut factor = self.products.lower.clone();
        self.penalties.iter().enumerate().for_each(|(i, penalty)| factor[(i, i)] += penalty);
        factor[(width, width)] += NUGGET * self.products.rows as f64;
        for &i in &self.aliased {
            factor.row_mut(i).fill(0.0);
            factor.col_mut(i).fill(0.0);
            factor[(i, i)] = 1.0;
        }
        let mut buffer = MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(
            width + 1,
            Par::Seq,
            Default::default(),
        ));
        let stack = MemStack::new(&mut buffer);
        llt::factor::cholesky_in_place(
            factor.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .map_err(breakdown)?;
        self.deviance = factor[(width, width)].powi(2);
        let determinant: f64 = (0..width).map(|i| 2.0 * factor[(i, i)].ln()).sum();
        let prior: f64 =
            self.penalties.iter().filter(|&&penalty| penalty > 0.0).map(|penalty| penalty.ln()).sum();
        self.score =
            self.contrasts * (1.0 + (std::f64::consts::TAU * self.variance()).ln()) + determinant - prior;
        Ok(factor)
    }

    /// Works out everything afresh from the penalties.
    pub(super) fn solve(&mut self) -> Result<(), Error> {
        let (factor, width) = (self.factorise()?, self.penalties.len());
        let mut buffer = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(width + 1, Par::Seq));
        let stack = MemStack::new(&mut buffer);
        self.inverse.resize_with(width, width, |_, _| 0.0);
        llt::inverse::inverse(self.inverse.as_mut(), factor.submatrix(0, 0, width, width), Par::Seq, stack);
        self.aliased.iter().for_each(|&i| self.inverse[(i, i)] = 0.0);

        self.coefficients = vec![0.0; width];
        for i in (0..width).rev() {
            let later = factor.col_as_slice(i)[i..width].iter().zip(&self.coefficients[i..]);
            self.coefficients[i] =
                (factor[(width, i)] - later.map(|(l, b)| l * b).sum::<f64>()) / factor[(i, i)];
        }
        Ok(())
    }

    /// Moves one smoothing parameter to its best value, unless the gain is negligible.
    pub(super) fn improve(&mut self, smooth: Range<usize>, tolerance: f64) -> Result<bool, Error> {
        let (start, size, width) = (smooth.start, smooth.len(), self.penalties.len());
        let Spectrum { values, vectors } = Spectrum::new(self.inverse.submatrix(start, start, size, size))?;
        let along = |i| vectors.col(i).iter().zip(&self.coefficients[start..]).map(|(u, b)| u * b).sum();
        let rotated: Vec<f64> = (0..size).map(along).collect();
        let profile = Profile {
            lambda: self.penalties[start],
            variances: &values,
            coefficients: &rotated,
            deviance: self.deviance,
            rows: self.products.rows as f64,
            contrasts: self.contrasts,
        };
        let (lambda, gain) = profile.best();
        if gain <= tolerance {
            return Ok(false);
        }

        // Woodbury's identity, in the eigenvectors' coordinates.
        let step = lambda - profile.lambda;
        let shrinkage: Vec<f64> =
            values.iter().map(|&value| profile.stretch(value, lambda).recip()).collect();
        let old = Mat::from_fn(width, size, |row, i| symmetric(&self.inverse, row, start + i)) * &vectors;
        let new = Mat::from_fn(width, size, |row, i| old[(row, i)] * shrinkage[i]);
        add_lower(self.inverse.as_mut(), (&new * -step).as_ref(), old.as_ref());
        for (i, coefficient) in rotated.iter().enumerate() {
            self.deviance += step * shrinkage[i] * coefficient * coefficient;
            let changes = self.coefficients.iter_mut().zip(new.col_as_slice(i));
            changes.for_each(|(other, new)| *other -= step * coefficient * new);
        }
        self.deviance = self.deviance.max(NUGGET * profile.rows);
        // The smooth's own entries may have shrunk a billionfold, which a product keeps accurate but a difference
        // does not.
        let own = new * vectors.transpose();
        for (i, column) in smooth.enumerate() {
            self.penalties[column] = lambda;
            for (row, &value) in own.col_as_slice(i).iter().enumerate() {
                self.inverse[(row.max(column), row.min(column))] = value;
            }
        }
        Ok(true)
    }
}

/// The unpenalised columns: the intercept, the linear terms, and last the straight parts of smooths.
fn unpenalised(design: &Design) -> Vec<usize> {
    let (smooth, linear): (Vec<_>, Vec<_>) =
        design.terms.iter().filter(|term| term.basis.has_free_line).partition(|term| term.basis.is_smooth());
    [0].into_iter().chain(linear.into_iter().chain(smooth).map(|term| term.columns.start)).collect()
}

/// The columns that are combinations of earlier ones: those that a Cholesky factorisation must skip.
fn find_aliased(products: &Products, columns: &[usize]) -> Vec<usize> {
    let (mut factor, mut aliased) = (Vec::<Vec<f64>>::new(), Vec::new());
    for (i, &column) in columns.iter().enumerate() {
        let mut rest: Vec<f64> =
            columns[i..].iter().map(|&row| symmetric(&products.lower, row, column)).collect();
        for earlier in &factor {
            let earlier = &earlier[earlier.len() - rest.len()..];
            rest.iter_mut().zip(earlier).for_each(|(rest, entry)| *rest -= earlier[0] * entry);
        }
        if rest[0] > ALIASED * products.lower[(0, 0)] {
            let pivot = rest[0].sqrt();
            factor.push(rest.into_iter().map(|entry| entry / pivot).collect());
        } else {
            aliased.push(column);
        }
    }
    aliased
}
