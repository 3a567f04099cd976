//! Whether the top tenth treats groups of students alike.

use std::collections::BTreeMap;

use engagement_stats::mean;
use serde::Serialize;

use super::Scored;

/// Rates of a smaller group would be noise, and could point to its members.
const FEWEST: usize = 10;

/// Whether a student was at risk, and their share of a place in each method's top tenth.
type Member = (bool, [f64; 3]);

/// One group of students in one week, over all the scored cohorts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The week.
    pub week: u32,
    /// The roster's column.
    pub attribute: String,
    /// The group's value in it.
    pub group: String,
    /// The group's size, which is at least 10.
    pub students: usize,
    /// The share of them in the top tenth, by the model, the ranking and the rule.
    pub flag_rate: [f64; 3],
    /// The share of those at risk who were not in it. `None` if under 10 were at risk.
    pub miss_rate: Option<[f64; 3]>,
}

/// How much of a place in the top `k` each score has. Those who tie at the cut share what is left.
fn flags(scores: &[f64], k: usize) -> Vec<f64> {
    let mut sorted = scores.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let flag = |score: &f64| {
        let (above, through) =
            (sorted.partition_point(|other| other > score), sorted.partition_point(|other| other >= score));
        (k.saturating_sub(above) as f64 / (through - above) as f64).min(1.0)
    };
    scores.iter().map(flag).collect()
}

pub(super) fn of(cohorts: &[Scored<'_>], week: u32) -> Vec<Audit> {
    let mut groups = BTreeMap::<(&String, &String), Vec<Member>>::new();
    for cohort in cohorts {
        let flags = cohort.scores.each_ref().map(|scores| flags(scores, cohort.top_tenth()));
        for (i, student) in cohort.students.iter().enumerate() {
            for group in student.attributes.into_iter().flatten().filter(|(_, value)| !value.is_empty()) {
                groups
                    .entry(group)
                    .or_default()
                    .push((cohort.labels[i], flags.each_ref().map(|flags| flags[i])));
            }
        }
    }
    let flagged = |members: &[Member]| {
        (members.len() >= FEWEST)
            .then(|| [0, 1, 2].map(|method| mean(members.iter().map(|(_, flags)| flags[method]))))
    };
    let audit = |((attribute, group), mut members): ((&String, &String), Vec<Member>)| {
        let (students, flag_rate) = (members.len(), flagged(&members)?);
        members.retain(|&(at_risk, _)| at_risk);
        let miss_rate = flagged(&members).map(|rates| rates.map(|rate| 1.0 - rate));
        Some(Audit {
            week,
            attribute: attribute.clone(),
            group: group.clone(),
            students,
            flag_rate,
            miss_rate,
        })
    };
    groups.into_iter().filter_map(audit).collect()
}

#[test]
fn ties_at_the_cut_share_its_places() {
    assert_eq!(flags(&[5.0, 9.0, 5.0, 1.0, 5.0, 5.0], 3), [0.5, 1.0, 0.5, 0.0, 0.5, 0.5]);
}
