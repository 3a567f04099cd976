//! How active and how steady groups of students are, day by day.

use engagement_core::Entropy;
use engagement_stats::{MannWhitney, mann_whitney, mean, median};
use rayon::prelude::*;
use serde::Serialize;

/// The level of each day's test.
const LEVEL: f64 = 0.05;

/// One group's study on one day.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupDay {
    /// The share of the group whose entropy that day was over 0.
    pub active: f64,
    /// The median variation of their daily entropy so far.
    pub median_cov: Option<f64>,
    /// Each one's, in rising order. Those who have had no entropy yet have no variation, and are left out.
    #[serde(skip)]
    pub covs: Vec<f64>,
}

/// One day of the course.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Day {
    /// The higher and the lower performers or, without those, the whole class.
    pub groups: Vec<GroupDay>,
    /// Whether the higher performers' variation differs from the lower performers'.
    pub test: Option<MannWhitney>,
}

/// Each of the first `days` days, for one or two groups that are not empty.
pub(super) fn of(groups: &[Vec<&Entropy>], days: u32) -> Vec<Day> {
    let series = |entropy: &&Entropy| {
        let covs = entropy.running_cov(days).map(|cov| cov.map_or(f64::NAN, keep_ties));
        entropy.by_day(days).map(|entropy| entropy > 0.0).zip(covs).collect::<Vec<_>>()
    };
    let groups: Vec<Vec<_>> = groups.iter().map(|group| group.par_iter().map(series).collect()).collect();
    let day = |day: usize| {
        let of_group = |group: &Vec<Vec<(bool, f64)>>| {
            let mut covs: Vec<f64> = group.iter().map(|own| own[day].1).filter(|cov| !cov.is_nan()).collect();
            // Sorted here, in parallel, they cost the chart nothing to sort.
            covs.sort_unstable_by(f64::total_cmp);
            let active = mean(group.iter().map(|own| own[day].0.into()));
            GroupDay { active, median_cov: median(covs.iter().copied()), covs }
        };
        let groups: Vec<_> = groups.iter().map(of_group).collect();
        let test = groups.get(1).and_then(|lower| mann_whitney(&groups[0].covs, &lower.covs));
        Day { groups, test }
    };
    (0..days as usize).into_par_iter().map(day).collect()
}

/// Rounds a variation for ranking. All who were active on one day have the same, and rounding errors must not
/// put them in an order.
pub(super) fn keep_ties(cov: f64) -> f64 {
    (cov * 1e9).round() / 1e9
}

/// The first day from which the groups differ on every day to the last, and always in the same direction.
pub(super) fn split_up(days: &[Day]) -> Option<usize> {
    let direction = |day: &Day| day.test.filter(|test| test.p_value < LEVEL).map(|test| test.effect < 0.5);
    let last = direction(days.last()?)?;
    Some(days.iter().rposition(|day| direction(day) != Some(last)).map_or(0, |day| day + 1))
}

/// Whether their entropy was over 0 on at most one of the first seven days.
pub(super) fn is_early_lagger(entropy: &Entropy) -> bool {
    entropy.by_day(7).filter(|&entropy| entropy > 0.0).count() <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_split_up_day_opens_the_last_run_of_like_differences() {
        let split = |tests: &[(f64, f64)]| {
            let day = |&(effect, p_value)| Day {
                groups: Vec::new(),
                test: Some(MannWhitney { u: 0.0, effect, p_value }),
            };
            split_up(&tests.iter().map(day).collect::<Vec<_>>())
        };
        assert_eq!(split(&[(0.2, 0.01), (0.4, 0.2), (0.2, 0.04), (0.1, 0.001)]), Some(2));
        assert_eq!(split(&[(0.8, 0.01), (0.2, 0.01)]), Some(1));
        assert_eq!(
            (split(&[(0.2, 0.01)]), split(&[(0.2, 0.01), (0.4, 0.05)]), split(&[])),
            (Some(0), None, None)
        );
    }
}
