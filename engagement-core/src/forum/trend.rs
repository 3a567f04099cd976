//! How a weekly series changes over a course.

use engagement_stats::{mean, sd};
use serde::Serialize;

/// The longitudinal indices of one weekly series v₀ … v₍T−1₎, such as a student's clicks or contribution.
///
/// A week is active if its value is not 0.
///
/// ```
/// use engagement_core::forum::Trend;
///
/// let trend = Trend::of(&[0.0, 0.0, 3.0, 0.0]).unwrap();
/// assert_eq!((trend.mean, trend.extrema, trend.activity, trend.recurrence), (0.75, 1, 0.25, 1.5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trend {
    /// The mean.
    pub mean: f64,
    /// The population standard deviation.
    pub sd: f64,
    /// The least-squares change a week, Σ(t − t̄)(vₜ − v̄) / Σ(t − t̄)². It is 0 for a single week.
    pub slope: f64,
    /// The weeks that are strictly above both neighbours, or strictly below both. A lone spike counts once.
    pub extrema: usize,
    /// The mean length of the idle runs. There is one before each active week and one after the last, each of
    /// which may be empty. A series that is never active has a single run of T − 1.
    pub recurrence: f64,
    /// The population standard deviation of those lengths.
    pub recurrence_sd: f64,
    /// The share of weeks that are active, from 0 to 1.
    pub activity: f64,
}

impl Trend {
    /// The names of the [`values`](Self::values).
    pub const NAMES: [&str; 7] =
        ["mean", "sd", "slope", "extrema", "recurrence", "recurrence_sd", "activity"];

    /// The indices of a series with 0 for its idle weeks, unless it is empty or has a value that is not finite.
    pub fn of(series: &[f64]) -> Option<Self> {
        if series.is_empty() || series.iter().any(|value| !value.is_finite()) {
            return None;
        }
        let weeks = series.len() as f64;
        let (level, sd) = mean_and_sd(series);
        let middle = (weeks - 1.0) / 2.0;
        let rise: f64 =
            series.iter().enumerate().map(|(t, value)| (t as f64 - middle) * (value - level)).sum();
        let turns = |v: &&[f64]| (v[1] > v[0] && v[1] > v[2]) || (v[1] < v[0] && v[1] < v[2]);
        let runs: Vec<f64> = series.split(|&value| value != 0.0).map(|run| run.len() as f64).collect();
        let active = runs.len() - 1;
        let (recurrence, recurrence_sd) = if active == 0 { (weeks - 1.0, 0.0) } else { mean_and_sd(&runs) };
        Some(Self {
            mean: level,
            sd,
            slope: if series.len() > 1 { 12.0 * rise / (weeks * (weeks * weeks - 1.0)) } else { 0.0 },
            extrema: series.windows(3).filter(turns).count(),
            recurrence,
            recurrence_sd,
            activity: active as f64 / weeks,
        })
    }

    /// Every index, in the order of [`NAMES`](Self::NAMES).
    pub fn values(&self) -> [f64; 7] {
        let Self { mean, sd, slope, extrema, recurrence, recurrence_sd, activity } = *self;
        [mean, sd, slope, extrema as f64, recurrence, recurrence_sd, activity]
    }
}

fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    (mean(values.iter().copied()), sd(values))
}
