//! What a community's members do more and less than the class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use engagement_core::{Student, View};
use engagement_report::number;
use engagement_stats::{mean, ranks};
use rayon::prelude::*;
use serde::Serialize;

use crate::words::percent;

/// Only this many components, and as many items, are looked at: those with the most clicks.
const MOST_PLACES: usize = 40;
/// A trait is named if a member has more of it than a classmate outside in this share of pairs, or as often less.
const CLEAR: f64 = 0.65;
const MOST_TRAITS: usize = 4;
/// A component is left out if one item has this share of its clicks, as the item says the same more clearly.
const NEARLY_ALL: f64 = 0.9;

/// One way in which a community differs from the class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trait {
    /// The members' mean.
    pub value: f64,
    /// The mean of everyone who was placed.
    pub class_value: f64,
    /// The chance that a member has more of it than someone else, with ties as half.
    pub effect: f64,
    /// All that in words, such as `More use of “Quiz” (48% of clicks, class 31%)`.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind<'a> {
    Clicks,
    ActiveDays,
    LateShare,
    Component(&'a str),
    Item(&'a str),
}

impl Kind<'_> {
    fn say(self, is_more: bool, value: f64, class: f64) -> String {
        let (less, fewer) = if is_more { ("More", "More") } else { ("Less", "Fewer") };
        let counts = format!("({}, class {})", number(value, 0), number(class, 0));
        let show =
            |share: f64| if value.max(class) < 0.1 { number(100.0 * share, 1) + "%" } else { percent(share) };
        let shares = format!("({} of clicks, class {})", show(value), show(class));
        match self {
            Self::Clicks => format!("{fewer} clicks {counts}"),
            Self::ActiveDays => format!("{fewer} active days {counts}"),
            Self::LateShare => format!("{less} study in the second half of the course {shares}"),
            Self::Component(name) | Self::Item(name) => {
                format!("{less} use of “{name}” {shares}")
            }
        }
    }

    /// How many traits of this kind a description may have.
    fn allowance(self) -> (usize, usize) {
        match self {
            Self::Clicks | Self::ActiveDays => (0, 1),
            Self::LateShare => (1, 1),
            Self::Component(_) => (2, 3),
            Self::Item(_) => (3, 2),
        }
    }
}

/// The clearest traits of each of `count` communities. `members` has each placed student and their community.
pub(super) fn of(view: &View<'_>, members: &[(&Student<'_>, usize)], count: usize) -> Vec<Vec<Trait>> {
    let measure = |(kind, values): (Kind, Vec<f64>)| {
        let (mut sums, all) = (vec![(0.0, 0.0, 0.0); count], values.len() as f64);
        for ((&(_, community), value), rank) in members.iter().zip(&values).zip(ranks(&values)) {
            let (size, total, rank_sum) = sums[community];
            sums[community] = (size + 1.0, total + value, rank_sum + rank);
        }
        let class_value = mean(values);
        let of_community = |(size, total, rank_sum): (f64, f64, f64)| {
            let (value, effect) =
                (total / size, (rank_sum - size * (size + 1.0) / 2.0) / (size * (all - size)));
            let is_more = value > class_value;
            let is_clear = if is_more { effect >= CLEAR } else { effect <= 1.0 - CLEAR };
            let text = kind.say(is_more, value, class_value);
            is_clear.then_some((kind.allowance(), Trait { value, class_value, effect, text }))
        };
        sums.into_iter().map(of_community).collect::<Vec<_>>()
    };
    let found: Vec<_> = columns(view, members).into_par_iter().map(measure).collect();
    let describe = |community: usize| {
        let mut clear: Vec<_> = found.iter().filter_map(|traits| traits[community].clone()).collect();
        clear.sort_by(|(_, a), (_, b)| (b.effect - 0.5).abs().total_cmp(&(a.effect - 0.5).abs()));
        let mut used = [0; 4];
        clear.retain(|&((kind, most), _)| {
            used[kind] += 1;
            used[kind] <= most
        });
        clear.into_iter().take(MOST_TRAITS).map(|(_, found)| found).collect()
    };
    (0..count).map(describe).collect()
}

/// Each member's value of everything that could be a trait.
fn columns<'a>(view: &View<'a>, members: &[(&Student<'_>, usize)]) -> Vec<(Kind<'a>, Vec<f64>)> {
    let mut clicks = vec![0; view.activities().len()];
    for (_, what, count) in members.iter().flat_map(|(student, _)| student.events.iter()) {
        clicks[what.index()] += u64::from(count);
    }
    let (components, component_of) = commonest(varied_components(view, &clicks).into_iter(), &clicks);
    let (items, item_of) =
        commonest(view.activities().iter().map(|what| &*view.items()[what.item].name), &clicks);
    let halfway = view.days() as i32 / 2;
    let row = |&(&Student { events, .. }, _): &(&Student, usize)| {
        // The last place of each kind takes all the rarer ones.
        let (mut by_component, mut by_item, mut late) = ([0.0; MOST_PLACES + 1], [0.0; MOST_PLACES + 1], 0.0);
        for (time, what, count) in events.iter() {
            by_component[component_of[what.index()]] += f64::from(count);
            by_item[item_of[what.index()]] += f64::from(count);
            late += f64::from(count) * f64::from(view.calendar().day(time) >= halfway);
        }
        let all = events.clicks() as f64;
        let parts = [&[late], &by_component[..components.len()], &by_item[..items.len()]].concat();
        [all, events.active_days() as f64]
            .into_iter()
            .chain(parts.into_iter().map(|part| part / all))
            .collect()
    };
    let rows: Vec<Vec<f64>> = members.par_iter().map(row).collect();
    let places = components
        .iter()
        .map(|&name| Kind::Component(name))
        .chain(items.iter().map(|&name| Kind::Item(name)));
    let kinds = [Kind::Clicks, Kind::ActiveDays, Kind::LateShare].into_iter().chain(places);
    kinds.enumerate().map(|(i, kind)| (kind, rows.iter().map(|row| row[i]).collect())).collect()
}

/// Each activity's component, or no name if that is [nearly all](NEARLY_ALL) one item.
fn varied_components<'a>(view: &View<'a>, clicks: &[u64]) -> Vec<&'a str> {
    let mut components = BTreeMap::<&str, BTreeMap<usize, u64>>::new();
    for (what, clicks) in view.activities().iter().zip(clicks) {
        *components.entry(&what.component).or_default().entry(what.item).or_default() += clicks;
    }
    components.retain(|_, items| {
        let all = items.values().sum::<u64>() as f64;
        items.values().all(|&own| (own as f64) < NEARLY_ALL * all)
    });
    let names = view.activities().iter().map(|what| &*what.component);
    names.map(|name| if components.contains_key(name) { name } else { "" }).collect()
}

/// The names with the most clicks, and each activity's place among them, or else [`MOST_PLACES`].
fn commonest<'a>(names: impl Iterator<Item = &'a str> + Clone, clicks: &[u64]) -> (Vec<&'a str>, Vec<usize>) {
    let mut totals = BTreeMap::<&str, u64>::new();
    names.clone().zip(clicks).for_each(|(name, clicks)| *totals.entry(name).or_default() += clicks);
    let mut common: Vec<&str> = totals.keys().copied().filter(|name| !name.is_empty()).collect();
    common.sort_by_key(|name| Reverse(totals[name]));
    common.truncate(MOST_PLACES);
    let places =
        names.map(|name| common.iter().position(|&other| other == name).unwrap_or(MOST_PLACES)).collect();
    (common, places)
}
