//! Tests of terms, with `A = (XᵀWX + S)⁻¹` and the smoothing parameters taken as known.

use faer::Mat;

use super::algebra::{Spectrum, symmetric};
use super::design::Term;
use super::fit::Fit;
use super::tail::tail;
use crate::Error;

pub(super) struct Inference<'a> {
    fit: &'a Fit<'a>,
    /// The residual degrees of freedom.
    pub freedom: f64,
}

impl<'a> Inference<'a> {
    pub(super) fn new(fit: &'a Fit) -> Self {
        Self { fit, freedom: fit.residual_freedom().max(1.0) }
    }

    /// The term's block of `A`.
    pub(super) fn covariance(&self, term: &Term) -> Mat<f64> {
        block(&self.fit.inverse, term)
    }

    /// The test of the hypothesis that the term is zero.
    pub(super) fn p_value(&self, term: &Term) -> Result<f64, Error> {
        let Fit { inverse, penalties, coefficients, .. } = self.fit;
        let (start, size) = (term.columns.start, term.columns.len());
        let scaled = Mat::from_fn(size, 1, |i, _| coefficients[start + i] / self.fit.variance().sqrt());
        let root = Mat::from_fn(penalties.len(), size, |row, i| {
            symmetric(inverse, row, start + i) * penalties[row].sqrt()
        });
        // The term's block of ASA: the part of its covariance that is due to smoothing bias.
        let bias = root.transpose() * &root;
        if term.basis.has_free_line {
            self.wald_test(term, &scaled, &bias)
        } else {
            self.random_effect_test(term, &scaled, &bias)
        }
    }

    /// Wood's Wald test, whose rank is the term's part of `tr(2F − F²)` and need not be whole. For a linear term it is
    /// the t test.
    fn wald_test(&self, term: &Term, scaled: &Mat<f64>, bias: &Mat<f64>) -> Result<f64, Error> {
        let (start, size) = (term.columns.start, term.columns.len());
        let lost = (0..size).map(|i| self.fit.penalties[start + i] * bias[(i, i)]).sum::<f64>();
        let rank = ((size - usize::from(self.fit.aliased.contains(&start))) as f64 - lost).max(1.0);
        let root = Spectrum::new(block(&self.fit.products.lower, term).as_ref())?.scaled(f64::sqrt);
        let spectrum = Spectrum::new((root.transpose() * self.covariance(term) * &root).as_ref())?;
        let scores = (root * spectrum.scaled(|value| value.sqrt().recip())).transpose() * scaled;
        let scores: Vec<f64> = scores.col(0).iter().rev().copied().chain([0.0]).collect();

        let (whole, part) = ((rank as usize).min(size), rank.fract());
        let squares = scores[..whole].iter().map(|z| z * z).sum::<f64>() + part * scores[whole].powi(2);
        let cross = (2.0 * part * (1.0 - part)).sqrt() * scores[whole - 1] * scores[whole];
        let spread = (1.0 - part * part).sqrt();
        let mut weights = vec![1.0; whole - 1];
        weights.extend([(1.0 + part + spread) / 2.0, (1.0 + part - spread) / 2.0]);
        // An eigenvector's sign is arbitrary, so both are tried.
        Ok((tail(&weights, squares + cross, self.freedom) + tail(&weights, squares - cross, self.freedom))
            / 2.0)
    }

    /// Wood's test of a zero variance component, for a term that is penalised throughout. The statistic is
    /// `βᵀAⱼ⁻¹β`, and its null distribution follows from the coefficients' sampling covariance, `A − ASA`.
    fn random_effect_test(&self, term: &Term, scaled: &Mat<f64>, bias: &Mat<f64>) -> Result<f64, Error> {
        let covariance = self.covariance(term);
        let whiten = Spectrum::new(covariance.as_ref())?.scaled(|value| value.sqrt().recip());
        let weights = Spectrum::new((whiten.transpose() * (covariance - bias) * &whiten).as_ref())?.values;
        if weights.iter().all(|&weight| weight < 1e-12) {
            return Ok(1.0); // The other terms leave nothing for this one to explain.
        }
        Ok(tail(&weights, (whiten.transpose() * scaled).squared_norm_l2(), self.freedom))
    }
}

fn block(lower: &Mat<f64>, Term { columns, .. }: &Term) -> Mat<f64> {
    Mat::from_fn(columns.len(), columns.len(), |i, j| symmetric(lower, columns.start + i, columns.start + j))
}
