//! Durations borrowed from the students who are most alike.

use std::cmp::Reverse;

use super::durations::Stopwatch;
use super::{Spent, Token, Trails};

/// The most students whom others are compared with, so that the cost grows only in proportion to the class.
const DONORS: usize = 300;
const NEAREST: usize = 5;

/// Picks donors evenly among these students. For each token, it lists those who have a duration, by number, with
/// their mean trusted minutes.
pub(super) fn recruit(
    trails: &Trails<'_>,
    students: &[usize],
    mut watch: Stopwatch<'_, '_>,
) -> Vec<Vec<(u16, f32)>> {
    let active = students.iter().map(|&student| &trails.students[student]);
    let active: Vec<_> = active.filter(|trail| !trail.sequence.is_empty()).collect();
    let count = active.len().min(DONORS);
    let durations = |donor: usize| -> Vec<(Token, u32)> {
        let times = watch.time(active[donor * active.len() / count]);
        times.iter().filter_map(|spent| Some((spent.item, spent.usual()?.to_bits()))).collect()
    };
    let mut donors: Vec<_> = (0..count).map(durations).collect();
    // In the students' order, a saved model and a class list would tell whose durations are whose. Ties in nearness go
    // to the earlier donor, so those of whom most is known come first.
    donors.sort_unstable_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
    let mut by_token = vec![Vec::new(); trails.catalogue().len()];
    for (donor, durations) in (0..).zip(donors) {
        for (token, minutes) in durations {
            by_token[token as usize].push((donor, f32::from_bits(minutes)));
        }
    }
    by_token
}

/// Each donor's mean trusted minutes on one item, and 1 or 0 for whether they have any.
struct Column {
    minutes: Vec<f32>,
    has: Vec<f32>,
}

/// The donors' durations, laid out so that one student is compared with all of them at once.
pub(super) struct Donors {
    /// By token.
    columns: Vec<Option<Column>>,
    /// How many items each donor has.
    sizes: Vec<f32>,
}

impl Donors {
    /// Takes, for each token, the donors who have a duration, by number.
    pub(super) fn new<'a>(by_token: impl Iterator<Item = &'a [(u16, f32)]> + Clone) -> Self {
        let count = by_token.clone().flatten().map(|&(donor, _)| usize::from(donor) + 1).max().unwrap_or(0);
        let count = count.min(DONORS);
        let mut sizes = vec![0.0; count];
        let column = |durations: &[(u16, f32)]| {
            let mut column = (!durations.is_empty())
                .then(|| Column { minutes: vec![0.0; count], has: vec![0.0; count] })?;
            for (donor, minutes) in durations.iter().map(|&(donor, minutes)| (usize::from(donor), minutes)) {
                *sizes.get_mut(donor)? += 1.0;
                (column.minutes[donor], column.has[donor]) = (minutes, 1.0);
            }
            Some(column)
        };
        Self { columns: by_token.map(column).collect(), sizes }
    }

    /// The donors who share an item with a student, nearest first, by the mean squared difference on those items.
    ///
    /// A donor with exactly the student's durations is taken to be the student, and left out. Otherwise training
    /// students would borrow from themselves, and be measured differently from all others.
    pub(super) fn rank(&self, times: &[Spent]) -> Vec<usize> {
        let (mut squares, mut shared) = (vec![0.0_f32; self.sizes.len()], vec![0.0_f32; self.sizes.len()]);
        let mut size = 0.0;
        for spent in times {
            let (Some(own), Some(column)) = (spent.usual(), &self.columns[spent.item as usize]) else {
                continue;
            };
            size += 1.0;
            let theirs = column.minutes.iter().zip(&column.has);
            for ((squares, shared), (minutes, has)) in squares.iter_mut().zip(&mut shared).zip(theirs) {
                *squares += has * (own - minutes) * (own - minutes);
                *shared += has;
            }
        }
        let is_self =
            |donor: usize| squares[donor] == 0.0 && shared[donor] == size && self.sizes[donor] == size;
        // The bits of floats that are not negative sort as the floats do.
        let mut ranked: Vec<u64> = (0..self.sizes.len())
            .filter(|&donor| shared[donor] > 0.0 && !is_self(donor))
            .map(|donor| u64::from((squares[donor] / shared[donor]).to_bits()) << 32 | donor as u64)
            .collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|key| key as u32 as usize).collect()
    }

    /// The mean minutes of the first five `ranked` donors who have the item, if so many do.
    pub(super) fn lend(&self, ranked: &[usize], token: usize) -> Option<f64> {
        let column = self.columns[token].as_ref()?;
        let (mut found, mut minutes) = (0.0, 0.0);
        for &donor in ranked {
            found += column.has[donor];
            minutes += f64::from(column.minutes[donor]);
            if found == NEAREST as f32 {
                return Some(minutes / NEAREST as f64);
            }
        }
        None
    }
}
