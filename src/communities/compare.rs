//! Cohorts side by side.

use engagement_stats::{MannWhitney, holm, mann_whitney};
use serde::Serialize;

use super::days::keep_ties;
use super::{CohortGrouping, Grouping, STAGES};

/// Whether two cohorts differ in the variation of their students' daily entropy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The week after which they are compared, or `None` for the end of each.
    pub week: Option<u32>,
    /// Their places in [`cohorts`](super::CommunityStudy::cohorts).
    pub cohorts: [usize; 2],
    /// The test.
    pub test: MannWhitney,
    /// Its p-value, with Holm's correction for all the comparisons.
    pub adjusted_p: f64,
}

impl Grouping {
    /// Each student's variation of daily entropy at one of the [`STAGES`].
    pub(super) fn covs(&self, stage: usize) -> Vec<f64> {
        self.students.iter().filter_map(|member| member.covs[stage]).map(keep_ties).collect()
    }
}

/// Every pair of cohorts at each stage that both reach.
pub(super) fn pairs(cohorts: &[CohortGrouping]) -> Vec<Comparison> {
    let mut found = Vec::new();
    for (stage, week) in STAGES.into_iter().enumerate() {
        let covs: Vec<_> = cohorts.iter().map(|cohort| cohort.grouping.covs(stage)).collect();
        for cohorts in
            (0..covs.len()).flat_map(|first| (first + 1..covs.len()).map(move |second| [first, second]))
        {
            let test = mann_whitney(&covs[cohorts[0]], &covs[cohorts[1]]);
            found.extend(test.map(|test| Comparison { week, cohorts, test, adjusted_p: test.p_value }));
        }
    }
    let adjusted = holm(&found.iter().map(|pair| pair.test.p_value).collect::<Vec<_>>());
    found.into_iter().zip(adjusted).map(|(pair, adjusted_p)| Comparison { adjusted_p, ..pair }).collect()
}
