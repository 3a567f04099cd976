//! Where students go next, and what they come back to.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use super::trails::Trail;
use super::{Token, Trails};

/// One item straight after another in a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// The earlier item.
    pub from: Token,
    /// The later one.
    pub to: Token,
    /// How often it happened.
    pub times: u64,
}

/// Visits to an item by students who had opened it before, and something else since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Returns {
    /// The item.
    pub item: Token,
    /// How many such visits it had.
    pub times: u64,
}

/// A class's transitions and returns, the commonest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moves {
    /// Every transition that occurs.
    pub transitions: Vec<Move>,
    /// Every item that anyone came back to.
    pub returns: Vec<Returns>,
}

impl Moves {
    /// Counts those of all the students.
    pub fn of(trails: &Trails<'_>) -> Self {
        type Counts = HashMap<[Token; 2], u64>;
        let add = |counts: &mut Counts, trail: &Trail<'_>| {
            trail.sequence.array_windows().for_each(|&pair| *counts.entry(pair).or_default() += 1);
        };
        let merge = |mut all: Counts, more: Counts| {
            more.into_iter().for_each(|(pair, times)| *all.entry(pair).or_default() += times);
            all
        };
        let counts = trails.total(&trails.everyone(), Counts::default, add, merge);
        let mut transitions: Vec<Move> =
            counts.into_iter().map(|([from, to], times)| Move { from, to, times }).collect();
        transitions.sort_unstable_by_key(|found| (Reverse(found.times), found.from, found.to));

        // A visit begins a sequence or ends a transition, and all but each opener's first are returns.
        let mut visits = vec![0; trails.catalogue().len()];
        transitions.iter().for_each(|found| visits[found.to as usize] += found.times);
        let starts = trails.students.iter().filter_map(|trail| trail.sequence.first());
        starts.for_each(|&token| visits[token as usize] += 1);
        let mut returns: Vec<Returns> = (0..)
            .zip(trails.catalogue().iter().zip(visits))
            .map(|(item, (entry, visits))| Returns { item, times: visits - entry.students as u64 })
            .filter(|found| found.times > 0)
            .collect();
        returns.sort_by_key(|found| Reverse(found.times));
        Self { transitions, returns }
    }
}
