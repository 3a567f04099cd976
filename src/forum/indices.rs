//! Each participant's numbers, under their names.

use engagement_core::forum::Trend;
use engagement_text::{Indices, Week};
use rayon::prelude::*;
use serde::Serialize;

/// How many of [`Trend::NAMES`] describe each weekly index. The others describe the weekly posts.
const OF_EACH_INDEX: usize = 4;

/// A family of indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// Participation and initiation in the whole cohesion network.
    Network,
    /// How those change from week to week.
    Longitudinal,
    /// Textual complexity.
    Writing,
}

/// One of the numbers that each student has: a column of `participants.csv`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Index {
    /// Its name.
    pub name: String,
    /// Its family.
    pub family: Family,
    /// Why nobody has it, if it needs a resource that was not given.
    pub missing: Option<String>,
}

/// The network's indices and then the longitudinal ones.
pub(super) fn names() -> impl Iterator<Item = Index> {
    let (of_each, of_posts) = Trend::NAMES.split_at(OF_EACH_INDEX);
    let trends = Indices::NAMES[1..].iter().flat_map(move |index| of_each.iter().map(move |trend| format!("{index}_{trend}")));
    let trends = of_posts.iter().map(|&name| name.to_owned()).chain(trends).map(|name| (name, Family::Longitudinal));
    let network = Indices::NAMES.into_iter().map(|name| (name.to_owned(), Family::Network));
    network.chain(trends).map(|(name, family)| Index { name, family, missing: None })
}

/// For each participant, the weeks in which they posted or were answered, counted from 0, and their indices then.
pub(super) fn by_participant(weeks: &[Week], participants: usize) -> Vec<Vec<(usize, &Indices)>> {
    let mut found = vec![Vec::new(); participants];
    for (number, week) in weeks.iter().enumerate() {
        week.participants.iter().for_each(|(participant, indices)| found[*participant].push((number, indices)));
    }
    found
}

/// Each participant's values for [`names`].
pub(super) fn values(whole: &[Indices], weeks: &[Week]) -> Vec<Vec<Option<f64>>> {
    let values = |(whole, active): (&Indices, Vec<(usize, &Indices)>)| {
        let (mut values, mut series) = (whole.values().map(Some).to_vec(), vec![0.0; weeks.len()]);
        for index in 0..Indices::NAMES.len() {
            active.iter().for_each(|&(week, indices)| series[week] = indices.values()[index]);
            let trend = Trend::of(&series).map(|trend| trend.values());
            let wanted = if index == 0 { OF_EACH_INDEX..Trend::NAMES.len() } else { 0..OF_EACH_INDEX };
            values.extend(wanted.map(|at| Some(trend?[at])));
        }
        values
    };
    whole.par_iter().zip(by_participant(weeks, whole.len())).map(values).collect()
}
