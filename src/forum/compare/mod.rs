//! Two cohorts' indices, side by side.

mod page;

use engagement_stats::{anova, holm, lilliefors, mann_whitney, mean, pearson, sd};
use serde::Serialize;

use super::{Discussion, Family};

/// The fewest values of which normality can be tested.
const FEWEST: usize = 5;
const LEVEL: f64 = 0.05;
const LEAST_COVERAGE: f64 = 0.2;
const MOST_CORRELATION: f64 = 0.9;

/// How the students who posted differ between two cohorts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The two cohorts' names.
    pub cohorts: [String; 2],
    /// How many students posted in each.
    pub students: [usize; 2],
    /// The indices that were tested, from the clearest difference to the faintest.
    pub differences: Vec<Difference>,
    /// The other indices: those that under five students of a cohort have, that never vary, that correlate above
    /// 0.9 with an earlier one, or that are about writing and are 0 for over four fifths of the students.
    pub untested: Vec<String>,
}

/// One index in two cohorts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The index's name.
    pub index: String,
    /// Its mean in each cohort.
    pub means: [f64; 2],
    /// Its sample standard deviation in each.
    pub sds: [f64; 2],
    /// The test that suited it.
    pub test: Test,
    /// F, or the first cohort's U.
    pub statistic: f64,
    /// The share of all pairs of students in which the second cohort's has the higher value. Ties count as half.
    pub second_higher: f64,
    /// The test's two-sided p-value.
    pub p_value: f64,
    /// That after Holm's correction for all the indices that were tested.
    pub adjusted_p_value: f64,
}

/// A test of a difference between two cohorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Test {
    /// One-way ANOVA, since Lilliefors' test rejects normality in neither cohort at 5%.
    Anova,
    /// The same on logarithms, which are of 1 + x if there are zeros.
    AnovaOnLogs,
    /// The Mann-Whitney U test, since neither is normal.
    MannWhitney,
}

impl Test {
    pub(super) fn name(self) -> &'static str {
        ["ANOVA", "ANOVA on logs", "Mann-Whitney"][self as usize]
    }
}

impl Comparison {
    pub(super) fn of(cohorts: [&Discussion; 2]) -> Self {
        let posters =
            cohorts.map(|cohort| cohort.scored().filter(|person| person.posts > 0).collect::<Vec<_>>());
        let (mut kept, mut differences, mut untested) = (Vec::<Vec<f64>>::new(), Vec::new(), Vec::new());
        for (at, index) in cohorts[0].indices.iter().enumerate() {
            let groups: [Vec<f64>; 2] = posters
                .each_ref()
                .map(|all| all.iter().map(|person| person.values[at].unwrap_or(f64::NAN)).collect());
            // These filters never see who is in which cohort, so they leave the tests fair.
            let pooled = groups.concat();
            let coverage = mean(pooled.iter().map(|value| f64::from(value.abs() > 0.0)));
            let is_like =
                |earlier: &Vec<f64>| pearson(earlier, &pooled).is_some_and(|r| r.abs() > MOST_CORRELATION);
            let is_useful =
                (index.family != Family::Writing || coverage >= LEAST_COVERAGE) && !kept.iter().any(is_like);
            match is_useful.then(|| Difference::of(&index.name, groups)).flatten() {
                Some(difference) => {
                    differences.push(difference);
                    kept.push(pooled);
                }
                None => untested.push(index.name.clone()),
            }
        }
        let adjusted = holm(&differences.iter().map(|found| found.p_value).collect::<Vec<_>>());
        differences.iter_mut().zip(adjusted).for_each(|(found, p)| found.adjusted_p_value = p);
        differences.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let students = posters.map(|all| all.len());
        Self { cohorts: cohorts.map(|cohort| cohort.name.clone()), students, differences, untested }
    }
}

impl Difference {
    fn of(index: &str, mut groups: [Vec<f64>; 2]) -> Option<Self> {
        groups.iter_mut().for_each(|group| group.retain(|value| !value.is_nan()));
        let all = || groups.iter().flatten().copied();
        let least = all().reduce(f64::min)?;
        if groups.iter().any(|group| group.len() < FEWEST) || all().all(|value| value == least) {
            return None;
        }
        let if_normal = |groups: &[Vec<f64>; 2], test: Test| {
            let is_normal = |group: &Vec<f64>| lilliefors(group).is_some_and(|found| found.p_value >= LEVEL);
            anova(groups).filter(|_| groups.iter().all(is_normal)).map(|found| (test, found.f, found.p_value))
        };
        let log = if least > 0.0 { f64::ln } else { f64::ln_1p };
        let logs = || groups.each_ref().map(|group| group.iter().copied().map(log).collect());
        let ranked = mann_whitney(&groups[0], &groups[1])?;
        let (test, statistic, p_value) = if_normal(&groups, Test::Anova)
            .or_else(|| if_normal(&(least >= 0.0).then(logs)?, Test::AnovaOnLogs))
            .unwrap_or((Test::MannWhitney, ranked.u, ranked.p_value));
        Some(Self {
            index: index.to_owned(),
            means: groups.each_ref().map(|group| mean(group.iter().copied())),
            sds: groups
                .each_ref()
                .map(|group| sd(group) * (group.len() as f64 / (group.len() - 1) as f64).sqrt()),
            test,
            statistic,
            second_higher: 1.0 - ranked.effect,
            p_value,
            adjusted_p_value: p_value,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected figures are scipy's `f_oneway` and `mannwhitneyu`.
    #[test]
    fn the_test_suits_the_shape_of_the_values() {
        let normal = [-1.7, -1.2, -0.8, -0.55, -0.3, -0.1, 0.1, 0.3, 0.55, 0.8, 1.2, 1.7];
        let test = |shape: fn(f64) -> f64| {
            Difference::of("x", [0.0, 1.0].map(|shift| normal.map(|z| shape(z + shift)).to_vec())).unwrap()
        };
        let (plain, skewed, lumpy) = (test(|z| z), test(|z| (3.0 * z).exp()), test(|z| f64::from(z > 0.6)));
        assert_eq!(
            [plain.test, skewed.test, lumpy.test],
            [Test::Anova, Test::AnovaOnLogs, Test::MannWhitney]
        );
        for found in [&plain, &skewed] {
            assert!(
                (found.statistic - 6.142_391_810).abs() < 1e-8
                    && (found.p_value - 0.021_349_992).abs() < 1e-8
            );
        }
        assert!(
            lumpy.statistic == 42.0
                && (lumpy.p_value - 0.048_630_471).abs() < 1e-8
                && lumpy.second_higher > 0.5
        );
        assert_eq!(Difference::of("x", [vec![1.0; 9], vec![1.0; 9]]), None);
    }
}
