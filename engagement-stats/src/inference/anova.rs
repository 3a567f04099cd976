//! Differences between the means of independent groups.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::range::StudentizedRange;

/// Every pair of groups costs a double integral.
const MOST_GROUPS: usize = 100;

/// A test of whether all the groups have one mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Anova {
    /// The mean square between the groups over that within them.
    pub f: f64,
    /// The chance of so large an `f` if the means are equal.
    pub p_value: f64,
    /// The number of groups, less one.
    pub between_df: usize,
    /// The number of values, less that of groups.
    pub within_df: usize,
}

/// A comparison of two groups that allows for all the others that were made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tukey {
    /// One group's index.
    pub first: usize,
    /// The other's, which is higher.
    pub second: usize,
    /// The first group's mean less the second's.
    pub difference: f64,
    /// Its confidence interval. All the pairs' intervals hold together with a chance of 95%.
    pub interval: (f64, f64),
    /// The chance that any pair differs by so many standard errors if all the means are equal.
    pub p_value: f64,
}

struct Group {
    index: usize,
    n: f64,
    mean: f64,
}

/// The groups that have values, and their common variance.
struct Pooled {
    groups: Vec<Group>,
    variance: f64,
    df: usize,
}

impl Pooled {
    fn new(samples: &[Vec<f64>]) -> Option<Self> {
        let (mut groups, mut squares, mut df) = (Vec::new(), 0.0, 0);
        for (index, sample) in samples.iter().enumerate() {
            let values = || sample.iter().filter(|value| !value.is_nan());
            let (Some(first), n) = (values().next(), values().count()) else { continue };
            // Measured from the first value, a constant group has a variance of exactly zero.
            let mean = first + values().map(|value| value - first).sum::<f64>() / n as f64;
            squares += values().map(|value| (value - mean).powi(2)).sum::<f64>();
            df += n - 1;
            groups.push(Group { index, n: n as f64, mean });
        }
        let variance = squares / df as f64;
        (groups.len() > 1 && variance.is_normal()).then_some(Self { groups, variance, df })
    }
}

/// One-way analysis of variance. It assumes independent, roughly normal values with one variance.
///
/// Missing values and empty groups are left out. Returns `None` if fewer than two groups remain, if none of them
/// varies, or if a value is infinite.
///
/// ```
/// let found = engagement_stats::anova(&[vec![1.0, 2.0, 3.0], vec![5.0, 6.0, 7.0]]).expect("the groups vary");
/// assert!(found.f == 24.0 && found.p_value < 0.01);
/// ```
pub fn anova(groups: &[Vec<f64>]) -> Option<Anova> {
    let Pooled { groups, variance, df: within_df } = Pooled::new(groups)?;
    let total =
        |term: &dyn Fn(f64) -> f64| groups.iter().map(|group| group.n * term(group.mean)).sum::<f64>();
    let (centre, between_df) = (total(&|mean| mean) / total(&|_| 1.0), groups.len() - 1);
    let f = total(&|mean| (mean - centre).powi(2)) / between_df as f64 / variance;
    let null = FisherSnedecor::new(between_df as f64, within_df as f64).ok()?;
    (f * between_df as f64).is_finite().then(|| Anova { f, p_value: null.sf(f), between_df, within_df })
}

/// Tukey's honestly significant differences, for every pair of groups, in Kramer's form for unequal sizes.
///
/// Each difference, over `sqrt(s²·(1/n₁ + 1/n₂)/2)` with the pooled variance `s²`, is referred to the studentized
/// range. The p-values are good to about 1e-9.
///
/// There are no pairs where [`anova`] is `None`, or for more than 100 groups.
pub fn tukey(groups: &[Vec<f64>]) -> Vec<Tukey> {
    let pooled = Pooled::new(groups).filter(|pooled| pooled.groups.len() <= MOST_GROUPS);
    let Some(Pooled { groups, variance, df }) = pooled else { return Vec::new() };
    let range = StudentizedRange::new(groups.len(), df);
    let critical = range.critical(0.05);
    let compare = |(first, second): (&Group, &Group)| {
        let difference = first.mean - second.mean;
        let error = (variance * (1.0 / first.n + 1.0 / second.n) / 2.0).sqrt();
        Tukey {
            first: first.index,
            second: second.index,
            difference,
            interval: (difference - critical * error, difference + critical * error),
            p_value: range.tail(difference.abs() / error),
        }
    };
    let pairs = groups.iter().enumerate().flat_map(|(i, a)| groups[i + 1..].iter().map(move |b| (a, b)));
    pairs.map(compare).collect()
}
