//! A GAM on the columns that are significant in most folds.

use std::ops::Deref;

use engagement_stats::Table;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::design::Design;
use super::fit::Fit;
use super::inference::Inference;
use super::{Gam, GamModel};
use crate::error::require;
use crate::{Dataset, Dimension, Domain, Error, Learner, Model, Tunable};

/// A [`Gam`] on the columns that are reliably significant.
///
/// It leaves out each fold of its training rows in turn and fits the full GAM to the rest. It keeps the numeric columns
/// whose p-value is under `level` in over half of those fits, and refits on them and all the rows. Factors always stay.
/// If nothing does, the model is the intercept alone. The folds share the knots and transforms of the whole training
/// set.
///
/// The final p-values and bands take no account of the selection, so they are too optimistic. A fit is refused when
/// [`Gam`] would refuse one of the folds.
///
/// ```
/// use engagement_models::{Dataset, Learner, ReducedGam, Table};
///
/// let cycle = |length: u32| (0..140).map(move |i| f64::from(i % length));
/// let crop = cycle(10).zip(0..).map(|(rain, i)| rain.sqrt() + 0.1 * f64::from(i).sin()).collect();
/// let table = Table::new()
///     .with("rain", cycle(10).collect::<Vec<_>>())?
///     .with("weekday", cycle(7).collect::<Vec<_>>())?;
///
/// let model = ReducedGam::default().fit(&Dataset::new(table, crop)?, 1)?;
/// assert_eq!(model.selection()[0].share, 1.0);
/// assert!(model.smooths().iter().map(|smooth| &smooth.name).eq(["rain"]));
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReducedGam {
    /// The settings of every fit.
    pub gam: Gam,
    /// The number of folds, at least 2. The default is 10.
    pub folds: usize,
    /// The p-value under which a column is significant, above 0 and at most 1. The default is 0.1.
    pub level: f64,
}

impl Default for ReducedGam {
    fn default() -> Self {
        Self { gam: Gam::default(), folds: 10, level: 0.1 }
    }
}

/// How one numeric column fared in the selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The column.
    pub name: String,
    /// The share of the folds in which it was significant.
    pub share: f64,
}

impl Selection {
    /// Whether the column is in the final model, which takes a share of over a half.
    pub fn is_kept(&self) -> bool {
        self.share > 0.5
    }
}

/// A fitted [`ReducedGam`]. It derefs to the final [`GamModel`], and predicts from the kept columns alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReducedGamModel {
    settings: ReducedGam,
    selection: Vec<Selection>,
    folds_converged: bool,
    model: GamModel,
}

impl ReducedGam {
    /// Each numeric column's share of the folds, and whether they all converged.
    fn select(&self, data: &Dataset, seed: u64) -> Result<(Vec<Selection>, bool), Error> {
        let design = Design::new(&self.gam, data)?;
        let folds = data.folds(self.folds, seed)?;
        let all = design.all_products();
        let whole = Fit::new(&self.gam, &design, &all)?;
        let vote = |fold| {
            let products = all.without(&design.products(&folds.split(fold).test));
            let fit = Fit::near(&whole, &self.gam, &design, &products)?;
            let inference = Inference::new(&fit);
            let p_values = design.terms.iter().map(|term| inference.p_value(term));
            Ok((p_values.collect::<Result<Vec<f64>, Error>>()?, fit.converged))
        };
        let (mut votes, mut converged) = (vec![0_u32; design.encoder.width()], true);
        for outcome in (0..folds.count()).into_par_iter().map(vote).collect::<Vec<Result<_, Error>>>() {
            let (p_values, fold_converged) = outcome?;
            design
                .terms
                .iter()
                .zip(p_values)
                .for_each(|(term, p)| votes[term.source] += u32::from(p < self.level));
            converged &= fold_converged;
        }
        let numeric = design.encoder.features().filter(|(feature, _)| feature.levels.is_none());
        let selection = numeric.map(|(feature, columns)| Selection {
            name: feature.name.clone(),
            share: f64::from(votes[columns.start]) / folds.count() as f64,
        });
        Ok((selection.collect(), converged))
    }
}

impl Learner for ReducedGam {
    type Input = Table;
    type Target = f64;
    type Model = ReducedGamModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<ReducedGamModel, Error> {
        require(self.level > 0.0 && self.level <= 1.0, "level", "must be above 0 and at most 1")?;
        let (selection, folds_converged) = self.select(data, seed)?;
        let stays = |name: &str| selection.iter().all(|column| column.is_kept() || column.name != name);
        let kept = data.replace(data.input().clone().retain(|name, _| stays(name)), data.target().to_vec());
        let mut gam = self.gam.clone();
        gam.linear.retain(|name| stays(name));
        Ok(ReducedGamModel {
            settings: self.clone(),
            model: gam.fit(&kept, seed)?,
            selection,
            folds_converged,
        })
    }
}

impl Tunable for ReducedGam {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        let set = |reduced: &mut Self, level| reduced.level = level;
        vec![Dimension {
            name: "level",
            domain: Domain::Log(0.001, 0.3),
            values: vec![0.01, 0.05, 0.1, 0.2],
            set,
        }]
    }
}

impl ReducedGamModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &ReducedGam {
        &self.settings
    }

    /// Every numeric training column, kept or not, in order.
    pub fn selection(&self) -> &[Selection] {
        &self.selection
    }
}

impl Deref for ReducedGamModel {
    type Target = GamModel;

    fn deref(&self) -> &GamModel {
        &self.model
    }
}

impl Model for ReducedGamModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        self.model.predict(input)
    }

    /// Whether the final fit and those of all the folds converged.
    fn converged(&self) -> bool {
        self.folds_converged && self.model.converged()
    }
}
