//! The REML score as a function of one smoothing parameter, with the others fixed.
//!
//! Let `aᵢ` be the eigenvalues of the smooth's block of `(XᵀWX + S)⁻¹`, `zᵢ` its coefficients along their eigenvectors,
//! and `D` the penalised sum of squares. If `λ` grows by `δ`, −2 × the restricted log-likelihood grows by exactly
//!
//! `Σ ln((1 + δaᵢ) · λ/(λ + δ)) + (n − M) · ln(1 + Σ δzᵢ²/(1 + δaᵢ) / D)`.

/// The range of `ln(λ/n)`. At the top a smooth has a millionth of a degree of freedom, and at the bottom the penalty
/// still outweighs the rounding of `XᵀWX`.
pub(super) const RANGE: (f64, f64) = (-23.0, 14.0);
/// The longest fall of `ln λ` for which rounding leaves the formula accurate.
const LONGEST_FALL: f64 = 23.0;
/// The spacing in `ln λ` of the search for the deepest valley. Valleys are several times as wide.
const SPACING: f64 = 1.5;
/// The spacing is halved this many times around the best point.
const HALVINGS: usize = 10;

pub(super) struct Profile<'a> {
    pub lambda: f64,
    pub variances: &'a [f64],
    pub coefficients: &'a [f64],
    pub deviance: f64,
    /// `n`.
    pub rows: f64,
    /// `n − M`, for `M` unpenalised coefficients.
    pub contrasts: f64,
}

impl Profile<'_> {
    /// `1 + δa`, in a form that rounding cannot make negative.
    pub(super) fn stretch(&self, variance: f64, lambda: f64) -> f64 {
        (1.0 - self.lambda * variance).max(0.0) + lambda * variance
    }

    /// How much the score grows if the smoothing parameter becomes `lambda`.
    fn change(&self, lambda: f64) -> f64 {
        let (mut logarithm, mut product, mut misfit) = (0.0, 1.0, 0.0);
        for (&variance, coefficient) in self.variances.iter().zip(self.coefficients) {
            let stretch = self.stretch(variance, lambda);
            misfit += coefficient * coefficient / stretch;
            // Logarithms are slow, so take one only when the product nears the ends of the floats.
            product *= stretch * (self.lambda / lambda);
            if !(1e-200..1e200).contains(&product) {
                logarithm += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        let growth = (misfit * (lambda - self.lambda) / self.deviance).max(-0.999_999);
        logarithm + product.ln() + self.contrasts * growth.ln_1p()
    }

    /// The best smoothing parameter in the whole range, and how much it lowers the score.
    pub(super) fn best(&self) -> (f64, f64) {
        let now = (self.lambda / self.rows).ln();
        let (low, high) = (RANGE.0.max(now - LONGEST_FALL), RANGE.1);
        let better = |best: (f64, f64), at: f64| {
            let at = at.max(low).min(high);
            let change = self.change(self.rows * at.exp());
            if change < best.1 { (at, change) } else { best }
        };
        let steps = ((high - low) / SPACING).ceil() as u32;
        let mut best = (0..=steps).map(|step| high - f64::from(step) * SPACING).fold((now, 0.0), better);
        let mut step = SPACING;
        for _ in 0..HALVINGS {
            step /= 2.0;
            best = [best.0 - step, best.0 + step].into_iter().fold(best, better);
        }
        (self.rows * best.0.exp(), -best.1)
    }
}
