//! The settings of a logistic regression, and its fit.

use engagement_stats::Table;
use serde::{Deserialize, Serialize};

use super::model::{LogOdds, LogisticModel};
use super::newton::minimise;
use super::objective::Objective;
use crate::classes::{Examples, without_gaps};
use crate::error::require;
use crate::prepare::Standardiser;
use crate::{Dimension, Domain, Error, Labelled, Learner, Tunable};

/// The Hessian has the square of this many entries.
const MOST_PARAMETERS: usize = 5_000;

/// How a [`Logistic`] regression measures the size of its standardised coefficients, `β`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Penalty {
    /// `Σ|β|`, which sets some to exactly 0.
    L1,
    /// `Σβ²/2`, which shrinks them all.
    L2,
}

/// Penalised logistic regression, which is multinomial for more than two classes.
///
/// It minimises `c · Σ weight · −ln P(the row's class) + penalty` on standardised columns, as scikit-learn does after
/// a `StandardScaler`. The intercepts have no penalty. Two classes share one set of coefficients, and more have a set
/// each. A class with no rows gets a probability of 0.
///
/// A fit is refused if all rows are of one class, or if it has more than 5,000 coefficients in all.
///
/// ```
/// use engagement_models::{Dataset, Learner, Logistic, Model, Table};
///
/// let doses = Table::new().with("dose", vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let model = Logistic::default().fit(&Dataset::new(doses.clone(), vec![0, 0, 1, 0, 1, 1])?, 0)?;
/// assert!(model.coefficients(1)[0].1 > 0.0);
/// assert!(model.predict(&doses)?[5][1] > 0.7);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    /// The kind of penalty. The default is L2.
    pub penalty: Penalty,
    /// The weight of the loss against the penalty, from 1e-12 to 1e12: lower values shrink more. The default is 1.
    pub c: f64,
    /// Gives every class the same total weight. It is off by default.
    pub balance: bool,
    /// The fit ends when no slope of the objective, divided by `c` and the number of rows, is steeper than this. The
    /// default is 1e-4.
    pub tolerance: f64,
    /// The most Newton steps. The default is 100.
    pub max_iterations: usize,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { penalty: Penalty::L2, c: 1.0, balance: false, tolerance: 1e-4, max_iterations: 100 }
    }
}

impl Learner for Logistic {
    type Input = Table;
    type Target = usize;
    type Model = LogisticModel;

    fn fit(&self, data: &Labelled, _seed: u64) -> Result<LogisticModel, Error> {
        require((1e-12..=1e12).contains(&self.c), "c", "must be from 1e-12 to 1e12")?;
        require(
            self.tolerance > 0.0 && self.tolerance.is_finite(),
            "tolerance",
            "must be a positive number",
        )?;
        require(self.max_iterations > 0, "max_iterations", "must be at least 1")?;
        let Examples { encoder, mut matrix, labels, classes, weights } = Examples::new(data, self.balance)?;
        let (rows, width) = matrix.shape();
        let scales = Standardiser::fit(&mut matrix, data.weights());
        let (has_rows, labels) = without_gaps(labels, classes);
        let present: Vec<usize> = (0..classes).filter(|&class| has_rows[class]).collect();
        let strength = (self.c * rows as f64).recip();
        let objective = Objective {
            design: matrix,
            labels,
            classes: present.len(),
            weights: (0..rows)
                .map(|row| weights.as_ref().map_or(1.0, |all| all[row]) / rows as f64)
                .collect(),
            l1: if self.penalty == Penalty::L1 { strength } else { 0.0 },
            l2: if self.penalty == Penalty::L2 { strength } else { 0.0 },
        };
        let count = objective.scored() * width;
        if count > MOST_PARAMETERS {
            return Err(Error::Data(format!(
                "the logistic regression would have {count} coefficients, but the limit is {MOST_PARAMETERS}; \
                 leave out some columns, or merge some classes"
            )));
        }
        let (fitted, converged) = minimise(&objective, self.tolerance, self.max_iterations);
        let parameters = [vec![0.0; (present.len() - objective.scored()) * (width + 1)], fitted].concat();
        let mut log_odds = vec![None; classes];
        for (&class, own) in present.iter().zip(parameters.chunks_exact(width + 1)) {
            let against_first = |column: usize| own[column] - parameters[column];
            let coefficients: Vec<f64> = scales
                .0
                .iter()
                .zip(0..)
                .map(|(scale, column)| against_first(column) * scale.factor())
                .collect();
            let at_means: f64 =
                scales.0.iter().zip(&coefficients).map(|(scale, slope)| scale.mean * slope).sum();
            log_odds[class] = Some(LogOdds { intercept: against_first(width) - at_means, coefficients });
        }
        Ok(LogisticModel { encoder, log_odds, settings: self.clone(), converged })
    }
}

impl Tunable for Logistic {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        vec![
            Dimension {
                name: "penalty",
                domain: Domain::Named(&["l1", "l2"]),
                values: vec![0.0, 1.0],
                set: |logistic, index| {
                    logistic.penalty = if index == 0.0 { Penalty::L1 } else { Penalty::L2 }
                },
            },
            Dimension {
                name: "c",
                domain: Domain::Log(0.001, 100.0),
                values: vec![0.001, 0.01, 0.1, 1.0, 10.0, 100.0],
                set: |logistic, c| logistic.c = c,
            },
        ]
    }
}
