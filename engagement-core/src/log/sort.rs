//! A stable, parallel counting sort of events by person.

use std::iter;
use std::ops::Range;

use rayon::prelude::*;

use super::{ActivityId, Batch};
use crate::Time;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Columns {
    /// Where each person's events lie.
    pub ranges: Vec<Range<usize>>,
    pub times: Vec<Time>,
    pub activities: Vec<ActivityId>,
    pub counts: Option<Vec<u32>>,
}

/// A stretch of the columns that one thread may write. `counts` is empty if the log has none.
#[derive(Default)]
struct Stretch<'a> {
    times: &'a mut [Time],
    activities: &'a mut [ActivityId],
    counts: &'a mut [u32],
}

impl Columns {
    fn stretch(&mut self) -> Stretch<'_> {
        let counts = self.counts.as_deref_mut().unwrap_or_default();
        Stretch { times: &mut self.times, activities: &mut self.activities, counts }
    }
}

impl Stretch<'_> {
    fn take(&mut self, len: usize) -> Self {
        Self {
            times: self.times.split_off_mut(..len).unwrap_or_default(),
            activities: self.activities.split_off_mut(..len).unwrap_or_default(),
            counts: self.counts.split_off_mut(..len).unwrap_or_default(),
        }
    }

    fn sort_by_time(self) {
        // Exports are in time order already.
        if self.times.is_sorted() {
            return;
        }
        let counts = self.counts.iter().copied().chain(iter::repeat(1));
        let mut events: Vec<_> =
            self.times.iter().copied().zip(self.activities.iter().copied().zip(counts)).collect();
        events.sort_by_key(|&(time, _)| time);
        for (i, (time, (activity, count))) in events.into_iter().enumerate() {
            (self.times[i], self.activities[i]) = (time, activity);
            if let Some(slot) = self.counts.get_mut(i) {
                *slot = count;
            }
        }
    }
}

/// Sorts the batches' rows, renumbering people and activities on the way.
pub(super) fn by_person_and_time(
    mut batches: Vec<Batch>,
    new_person: &[u32],
    new_activity: &[u32],
) -> Columns {
    let people = new_person.len();
    let has_counts = batches.iter().any(|batch| batch.counts.iter().any(|&count| count != 1));
    // A part is a run of batches, and owns its own stretch of each person's events: no locks are needed, and the
    // result is the same for any number of parts.
    let part_len = batches.len().div_ceil(rayon::current_num_threads().min(16)).max(1);
    let tally = |part: &[Batch]| {
        let mut events = vec![0; people];
        part.iter().flat_map(|batch| &batch.rows).for_each(|row| events[row.person.0 as usize] += 1);
        events
    };
    let tallies: Vec<Vec<usize>> = batches.par_chunks(part_len).map(tally).collect();

    let len = tallies.iter().flatten().sum();
    let mut columns = Columns {
        ranges: Vec::new(),
        times: rayon::iter::repeat_n(Time::MIN, len).collect(),
        activities: rayon::iter::repeat_n(ActivityId(0), len).collect(),
        counts: has_counts.then(|| vec![1; len]),
    };
    let mut old_person = vec![0; people];
    new_person.iter().enumerate().for_each(|(old, &new)| old_person[new as usize] = old);
    let mut stretches: Vec<Vec<(usize, Stretch)>> =
        tallies.iter().map(|_| iter::repeat_with(Default::default).take(people).collect()).collect();
    let (mut rest, mut ranges, mut end) = (columns.stretch(), Vec::with_capacity(people), 0);
    for person in old_person {
        let start = end;
        for (stretches, tally) in stretches.iter_mut().zip(&tallies) {
            stretches[person].1 = rest.take(tally[person]);
            end += tally[person];
        }
        ranges.push(start..end);
    }

    batches.par_chunks_mut(part_len).zip(stretches).for_each(|(part, mut stretches)| {
        for batch in part.iter_mut().map(std::mem::take) {
            for (i, row) in batch.rows.iter().enumerate() {
                let (filled, stretch) = &mut stretches[row.person.0 as usize];
                stretch.times[*filled] = row.time;
                stretch.activities[*filled] = ActivityId(new_activity[row.activity.index()]);
                if let Some(&count) = batch.counts.get(i).filter(|_| has_counts) {
                    stretch.counts[*filled] = count;
                }
                *filled += 1;
            }
        }
    });

    let mut rest = columns.stretch();
    let by_person: Vec<Stretch> = ranges.iter().map(|range| rest.take(range.len())).collect();
    by_person.into_par_iter().for_each(Stretch::sort_by_time);
    Columns { ranges, ..columns }
}
