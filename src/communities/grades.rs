//! What grades add: the communities' order, their halves, and how mixed they are.

use std::cmp::Reverse;

use engagement_core::{Entropy, Progress, Student, View};
use engagement_graph::Partition;
use engagement_stats::{mean, median};
use serde::Serialize;

use super::{Community, Member, Trait, traits};
use crate::Error;

/// The mixed community rate is given for up to this many communities.
const MOST_RATES: usize = 16;
/// A community is mixed if this share of it has a grade at or above the median.
const MIXED: std::ops::Range<f64> = 0.3..0.7;

/// A half of the communities, by their mean grades.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Half {
    /// The higher performers.
    Higher,
    /// The lower performers.
    Lower,
}

impl Half {
    pub(super) fn word(self) -> &'static str {
        ["higher", "lower"][self as usize]
    }
}

/// The communities in the order of their numbers, and the number for each label.
pub(super) fn ranked(
    view: &View<'_>,
    members: &[(&Student<'_>, usize)],
    stability: Vec<Option<f64>>,
) -> (Vec<Community>, Vec<usize>) {
    let mut groups = vec![Vec::new(); stability.len()];
    members.iter().for_each(|&(student, label)| groups[label].push(student.grade));
    let community = |(label, traits): (usize, Vec<Trait>)| {
        let (size, grade) = (groups[label].len(), mean(groups[label].iter().flatten().copied()));
        let mean_grade = (!grade.is_nan()).then_some(grade);
        (label, Community { number: 0, size, mean_grade, half: None, stability: stability[label], traits })
    };
    let mut found: Vec<_> =
        traits::of(view, members, groups.len()).into_iter().enumerate().map(community).collect();
    let grade = |community: &Community| community.mean_grade.unwrap_or(f64::NEG_INFINITY);
    found.sort_by_key(|(_, community)| Reverse(community.size));
    found.sort_by(|(_, a), (_, b)| grade(b).total_cmp(&grade(a)));

    let middle = median(found.iter().filter_map(|(_, community)| community.mean_grade));
    let mut numbers = vec![0; found.len()];
    for (number, (label, community)) in (1..).zip(&mut found) {
        (numbers[*label], community.number) = (number, number);
        let apart = community.mean_grade.zip(middle).filter(|(own, middle)| own != middle);
        community.half = apart.map(|(own, middle)| if own > middle { Half::Higher } else { Half::Lower });
    }
    (found.into_iter().map(|(_, community)| community).collect(), numbers)
}

/// The entropies of the higher and the lower performers or, without both, of the whole class.
pub(super) fn halves<'a>(
    students: &[Member],
    communities: &[Community],
    entropies: &'a [Entropy],
) -> Vec<Vec<&'a Entropy>> {
    let of = |half: Half| {
        let is_in = |member: &Member| {
            member.community.is_some_and(|number| communities[number - 1].half == Some(half))
        };
        students
            .iter()
            .zip(entropies)
            .filter(|(member, _)| is_in(member))
            .map(|(_, entropy)| entropy)
            .collect()
    };
    let halves: [Vec<_>; 2] = [Half::Higher, Half::Lower].map(of);
    if halves.iter().any(Vec::is_empty) { vec![entropies.iter().collect()] } else { halves.into() }
}

/// The share of communities that are mixed, for each number of them. It is empty without grades.
pub(super) fn mixed_rates(
    found: &Partition,
    members: &[(&Student<'_>, usize)],
    progress: Progress<'_>,
) -> Result<Vec<(usize, f64)>, Error> {
    let grades = || members.iter().map(|(student, _)| student.grade);
    let Some(middle) = median(grades().flatten()) else { return Ok(Vec::new()) };
    let most = MOST_RATES.min(members.len());
    let dendrogram = found.tree.girvan_newman_until(most, progress)?;
    let rate = |k: usize| {
        let mut groups = vec![Vec::new(); k];
        for (label, grade) in dendrogram.cut(k).into_iter().zip(grades()) {
            groups[label].extend(grade.map(|grade| f64::from(grade >= middle)));
        }
        (k, mean(groups.into_iter().map(|is_high| f64::from(MIXED.contains(&mean(is_high))))))
    };
    Ok((2..=most).map(rate).collect())
}
