//! A fitted GAM.

use engagement_stats::Table;
use faer::Mat;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Gam;
use super::algebra::{Spectrum, breakdown, symmetric};
use super::design::{Design, Term};
use super::distinct::Distinct;
use super::fit::Fit;
use super::inference::Inference;
use super::spline::{Axis, Knots, Points};
use super::tail::tail;
use crate::error::check_values;
use crate::prepare::Encoder;
use crate::{Error, Model};

/// The summary of one smooth term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smooth {
    /// Its column.
    pub name: String,
    /// Its effective degrees of freedom, its part of `tr((XᵀWX + S)⁻¹XᵀWX)`: 1 for a straight line, and near 0 if it
    /// has been shrunk away.
    pub edf: f64,
    /// The p-value for the smooth being zero everywhere, which is not a test of linearity.
    ///
    /// As in mgcv, it is from Wood's Wald test without [`shrink`](Gam::shrink), and from his test for a random effect
    /// with it. Both treat the smoothing parameters as known, and tend to be too small if columns are highly
    /// correlated.
    /// With a hundred unshrunk smooths on 640 rows, about one useless smooth in ten has a p-value under 0.05.
    pub p_value: f64,
}

/// The intercept, the slope of a linear term, or the contrast of a factor's level with its first level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    /// `(intercept)`, the column's name, or `name=level`.
    pub name: String,
    /// Its value. A slope is per unit of the column after its [`transform`](Gam::transform), so by default, for a
    /// column with no negative values, per unit of `ln(1 + x)`.
    pub estimate: f64,
    /// Its Bayesian standard error, which allows for smoothing bias.
    pub std_error: f64,
    /// Its 95% interval, from the t distribution on the residual degrees of freedom.
    pub interval: (f64, f64),
    /// The two-sided p-value for its being zero.
    pub p_value: f64,
}

/// One column's effect at one value, with a pointwise 95% band.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The value, on the column's original scale.
    pub x: f64,
    /// What the column adds to a prediction. Its mean over the training rows is zero.
    pub effect: f64,
    /// The band's lower edge.
    pub low: f64,
    /// The band's upper edge.
    pub high: f64,
}

/// A fitted [`Gam`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GamModel {
    settings: Gam,
    encoder: Encoder,
    /// The prediction when every effect is zero.
    mean: f64,
    effects: Vec<Effect>,
    smooths: Vec<Smooth>,
    coefficients: Vec<Coefficient>,
    edf: f64,
    reml: f64,
    iterations: usize,
    converged: bool,
}

/// One term's fitted spline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Effect {
    /// The column of the encoded table.
    source: usize,
    axis: Axis,
    knots: Knots,
    values: Vec<f64>,
    /// Splines whose squares add up to the square of the band's half-width.
    margins: Vec<Vec<f64>>,
}

impl Effect {
    fn at(&self, x: &[f64]) -> Result<Points<'_>, Error> {
        let count = self.knots.0.len();
        let is_whole =
            count >= 2 && self.margins.iter().chain([&self.values]).all(|values| values.len() == count);
        if is_whole { Ok(self.knots.at(&self.axis.positions(x))) } else { Err(damaged()) }
    }
}

fn damaged() -> Error {
    Error::Saved("the saved GAM is damaged; fit and save it again".into())
}

impl GamModel {
    pub(super) fn new(settings: &Gam, design: &Design, fit: &Fit) -> Result<Self, Error> {
        let (inference, names) = (Inference::new(fit), design.encoder.names());
        let critical = StudentsT::new(0.0, 1.0, inference.freedom).map_err(breakdown)?.inverse_cdf(0.975);
        let noise = design.unit * fit.variance().sqrt();
        // `offset` plus a combination of the fit's coefficients, given as (column, multiple).
        let coefficient = |name: &str, offset: f64, parts: &[(usize, f64)]| {
            let estimate =
                offset + design.unit * parts.iter().map(|&(i, a)| a * fit.coefficients[i]).sum::<f64>();
            let pairs = parts.iter().flat_map(|first| parts.iter().map(move |second| (first, second)));
            let variance: f64 = pairs.map(|(&(i, a), &(j, b))| a * b * symmetric(&fit.inverse, i, j)).sum();
            let std_error = noise * variance.max(0.0).sqrt();
            let interval = (estimate - critical * std_error, estimate + critical * std_error);
            let p_value = tail(&[1.0], (estimate / std_error).powi(2).min(1e100), inference.freedom);
            Coefficient { name: name.to_owned(), estimate, std_error, interval, p_value }
        };

        let (mut effects, mut smooths, mut coefficients) = (vec![], vec![], vec![]);
        let (mut intercept, mut rescaling) = (vec![(0, 1.0)], 0.0);
        for term @ Term { source, basis, columns } in &design.terms {
            let (name, line) = (&names[*source], basis.splines.col(0));
            let is_estimated = basis.has_free_line && !fit.aliased.contains(&columns.start);
            if basis.is_smooth() {
                let (edf, p_value) = (fit.edf(columns.clone()), inference.p_value(term)?);
                smooths.push(Smooth { name: name.clone(), edf, p_value });
                rescaling += if is_estimated { line.norm_l2().ln() } else { 0.0 };
            } else if is_estimated {
                let (origin, span) = basis.axis.origin_and_span();
                let slope = (line[1] - line[0]) / (span * basis.knots.0[1]);
                coefficients.push(coefficient(name, 0.0, &[(columns.start, slope)]));
                intercept.push((columns.start, line[0] - slope * origin));
                rescaling += slope.ln();
            }
            let values =
                &basis.splines * Mat::from_fn(columns.len(), 1, |i, _| fit.coefficients[columns.start + i]);
            let errors =
                &basis.splines * Spectrum::new(inference.covariance(term).as_ref())?.scaled(f64::sqrt);
            effects.push(Effect {
                source: *source,
                axis: basis.axis,
                knots: basis.knots.clone(),
                values: values.col(0).iter().map(|value| value * design.unit).collect(),
                margins: errors
                    .col_iter()
                    .map(|error| error.iter().map(|e| e * noise * critical).collect())
                    .collect(),
            });
        }
        coefficients.insert(0, coefficient("(intercept)", design.centre, &intercept));
        // The likelihood depends on the units of the target, the weights and the unpenalised columns.
        let weighting: f64 = design.data.weights().unwrap_or_default().iter().map(|weight| weight.ln()).sum();
        Ok(Self {
            settings: settings.clone(),
            encoder: design.encoder.clone(),
            mean: design.centre + design.unit * fit.coefficients[0],
            effects,
            smooths,
            coefficients,
            edf: fit.edf(0..design.width),
            reml: (fit.score - weighting) / 2.0 + fit.contrasts * design.unit.ln() - rescaling,
            iterations: fit.iterations,
            converged: fit.converged,
        })
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Gam {
        &self.settings
    }

    /// The smooth terms, in the order of the training columns.
    pub fn smooths(&self) -> &[Smooth] {
        &self.smooths
    }

    /// The intercept, then the linear terms and factor levels in the order of the training columns.
    ///
    /// Those that are constant, or combinations of earlier ones, cannot be estimated and are left out. So a level with
    /// no training rows is predicted as the first level, and if the first has none, the last takes its place.
    pub fn coefficients(&self) -> &[Coefficient] {
        &self.coefficients
    }

    /// The effect of a smooth or linear term at each value of `at`, which is on the column's original scale.
    ///
    /// # Errors
    ///
    /// If the model has no such term, as when the column was constant, or if a value is missing or infinite.
    pub fn curve(&self, name: &str, at: &[f64]) -> Result<Vec<CurvePoint>, Error> {
        let source = self.encoder.names().iter().position(|known| known == name);
        let effect = self.effects.iter().find(|effect| Some(effect.source) == source).ok_or_else(|| {
            let problem =
                "has no curve in this model; choose one from `smooths()` or `coefficients()`".into();
            Error::Column { name: name.to_owned(), problem }
        })?;
        check_values(name, at)?;
        let points = effect.at(at)?;
        let margins: Vec<Vec<f64>> = effect.margins.iter().map(|margin| points.evaluate(margin)).collect();
        let point = |(i, effect): (usize, f64)| {
            let margin = margins.iter().fold(0.0, |total: f64, margin| total.hypot(margin[i]));
            CurvePoint { x: at[i], effect, low: effect - margin, high: effect + margin }
        };
        Ok(points.evaluate(&effect.values).into_iter().enumerate().map(point).collect())
    }

    /// The effective degrees of freedom of the whole model, the intercept included.
    pub fn edf(&self) -> f64 {
        self.edf
    }

    /// Minus the restricted log-likelihood, on mgcv's scale; lower is better. With `M` unpenalised coefficients, it is
    /// half of `(RSS + βᵀSβ)/σ² + (n − M)·ln(2πσ²) + ln|XᵀWX + S| − ln|S|₊ − Σ ln wᵢ`.
    ///
    /// It compares only models that have the same unpenalised terms.
    pub fn reml(&self) -> f64 {
        self.reml
    }

    /// The iterations that the winning search for the smoothing parameters took.
    pub fn iterations(&self) -> usize {
        self.iterations
    }
}

impl Model for GamModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        let matrix = self.encoder.encode(input)?;
        let mut predictions = vec![self.mean; input.rows()];
        for effect in &self.effects {
            if effect.source >= matrix.ncols() {
                return Err(damaged());
            }
            let Distinct { values, of_row } = Distinct::new(matrix.col_as_slice(effect.source));
            let effects = effect.at(&values)?.evaluate(&effect.values);
            predictions.iter_mut().zip(of_row).for_each(|(sum, index)| *sum += effects[index as usize]);
        }
        Ok(predictions)
    }

    fn converged(&self) -> bool {
        self.converged
    }
}
