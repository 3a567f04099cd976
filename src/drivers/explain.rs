//! What the reduced GAM and the forest, fitted on everyone, say of each week and resource.

use std::collections::BTreeMap;

use engagement_models::{CurvePoint, Dataset, Forest, ForestOob, Learner, Model, ReducedGam};
use engagement_stats::{mean, median};
use serde::Serialize;

use super::design::{Design, GROUP, Predictor};
use super::prepared;
use crate::Error;

/// The points at which a smooth is drawn.
const CURVE_POINTS: u32 = 60;

/// One resource in one week.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PredictorResult {
    /// Its column's name.
    pub name: String,
    /// The resource, or `clicks` for all of them.
    pub resource: String,
    /// The week.
    pub week: u32,
    /// Whether it is counted as a share of the items on offer.
    pub is_share: bool,
    /// How much the forest's squared error rises when it is shuffled. `None` if under 1% of students have any.
    pub importance: Option<f64>,
    /// Its p-value, if the reduced GAM keeps it. It follows selection, so it is too small.
    pub p_value: Option<f64>,
    /// Its smooth's effective degrees of freedom.
    pub edf: Option<f64>,
    /// Its smooth, with a 95% band.
    pub curve: Vec<CurvePoint>,
}

/// One week.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WeekResult {
    /// The week.
    pub week: u32,
    /// The sum of its predictors' importances.
    pub importance: f64,
    /// The resources that the reduced GAM keeps in it.
    pub kept: Vec<String>,
}

/// The students who were taught in one way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The way of delivery, or the cohort's name.
    pub name: String,
    /// Their mean IDF score.
    pub mean_idf: f64,
    /// Their median IDF score.
    pub median_idf: f64,
    /// Each one's IDF score.
    pub idf: Vec<f64>,
}

/// How a group differs from the baseline in the reduced GAM.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contrast {
    /// The group.
    pub group: String,
    /// The difference in the transformed target.
    pub estimate: f64,
    /// Its 95% interval.
    pub interval: (f64, f64),
    /// Its p-value.
    pub p_value: f64,
}

pub(super) struct Explained {
    pub weeks: Vec<WeekResult>,
    pub predictors: Vec<PredictorResult>,
    pub contrasts: Vec<Contrast>,
    pub box_cox_power: Option<f64>,
    pub converged: bool,
}

pub(super) fn run(design: &Design<'_>, data: &Dataset, seed: u64) -> Result<Explained, Error> {
    let forest =
        ForestOob { forest: Forest { importance: true, ..Forest::default() }, ..ForestOob::default() };
    let (gam, forest) =
        rayon::join(|| prepared(ReducedGam::default()).fit(data, seed), || prepared(forest).fit(data, seed));
    let (gam, forest) = (gam?, forest?);
    let (box_cox_power, converged) =
        (gam.box_cox().map(|fitted| fitted.power()), gam.converged() && forest.converged());
    let (gam, importances) = (gam.inner(), forest.inner().importance().unwrap_or_default());
    let coefficient = |name: &str| gam.coefficients().iter().find(|found| found.name == name);

    let explain = |Predictor { name, resource, week, is_share }: Predictor| {
        let smooth = gam.smooths().iter().find(|smooth| smooth.name == name);
        let most = data.input().numeric(&name)?.iter().copied().fold(0.0, f64::max);
        // Closer together at the low end, where counts and their curves change fastest.
        let at: Vec<f64> = (0..=CURVE_POINTS)
            .map(|step| most * (f64::from(step) / f64::from(CURVE_POINTS)).powi(2))
            .collect();
        Ok(PredictorResult {
            importance: importances.iter().find(|found| found.name == name).map(|found| found.rise),
            p_value: smooth.map(|smooth| smooth.p_value).or(coefficient(&name).map(|found| found.p_value)),
            edf: smooth.map(|smooth| smooth.edf),
            curve: smooth.map(|_| gam.curve(&name, &at)).transpose()?.unwrap_or_default(),
            name,
            resource,
            week,
            is_share,
        })
    };
    let predictors = design.predictors.iter().cloned().map(explain).collect::<Result<Vec<_>, Error>>()?;

    let mut weeks = BTreeMap::new();
    for PredictorResult { week, resource, importance, p_value, .. } in &predictors {
        let total =
            weeks.entry(week).or_insert(WeekResult { week: *week, importance: 0.0, kept: Vec::new() });
        total.importance += importance.unwrap_or(0.0);
        total.kept.extend(p_value.map(|_| resource.clone()));
    }
    let mut weeks: Vec<WeekResult> = weeks.into_values().collect();
    weeks.sort_by(|a, b| b.importance.total_cmp(&a.importance));

    let contrast = |group: String| {
        let found = coefficient(&format!("{GROUP}={group}"))?;
        Some(Contrast { group, estimate: found.estimate, interval: found.interval, p_value: found.p_value })
    };
    Ok(Explained {
        weeks,
        predictors,
        contrasts: design.levels().into_iter().filter_map(contrast).collect(),
        box_cox_power,
        converged,
    })
}

pub(super) fn groups(design: &Design<'_>, idf: &[f64]) -> Vec<Group> {
    let group = |name: String| {
        let idf: Vec<f64> = design
            .rows
            .iter()
            .zip(idf)
            .filter(|(row, _)| design.groups[row.cohort] == name)
            .map(|(_, &idf)| idf)
            .collect();
        Group {
            name,
            mean_idf: mean(idf.iter().copied()),
            median_idf: median(idf.iter().copied()).unwrap_or(f64::NAN),
            idf,
        }
    };
    design.levels().into_iter().map(group).collect()
}
