//! Each student's transitions as a matrix, and the made-up classes that it is checked against.

use std::collections::BTreeMap;

use engagement_core::{Chapters, Student, Transition, View};
use engagement_graph::{Matrix, Result as Drawn};
use foldhash::{HashMap, HashSet};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::Error;

/// A student's steps are resampled in runs of this many, as one step depends on those before it.
const RUN: usize = 16;

/// How often each of the view's students, a row each, went from one item to another. There is a column for each pair
/// of items that someone went between, in the order of the items.
///
/// # Errors
///
/// [`Error::TooLittle`] if the log has dates only, and so no order.
pub fn transition_counts(view: &View<'_>) -> Result<Matrix, Error> {
    Ok(Columns::count(view)?.1)
}

/// The column of each pair of items.
pub(super) struct Columns(HashMap<(usize, usize), usize>);

impl Columns {
    pub(super) fn count(view: &View<'_>) -> Result<(Self, Matrix), Error> {
        let no_order = "communities need the order of each student's clicks, but this log has dates only; use an export with times of day";
        let counts = Transition::of(view).ok_or_else(|| Error::TooLittle(no_order.into()))?;
        let mut seen = HashSet::default();
        counts.iter().flatten().for_each(|step| _ = seen.insert((step.from, step.to)));
        let mut pairs: Vec<_> = seen.into_iter().collect();
        pairs.sort_unstable();
        let columns = Self(pairs.into_iter().zip(0..).collect());
        let cell = |step: Transition| (columns.0[&(step.from, step.to)], step.count as f64);
        let matrix =
            Matrix::from_sparse(columns.len(), counts.into_iter().map(|own| own.into_iter().map(cell)))?;
        Ok((columns, matrix))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

/// A student's steps, in order, in each chapter that they were in.
type ByChapter = BTreeMap<Option<u32>, Vec<u32>>;

/// Every step of a class, as its column.
pub(super) struct Steps {
    columns: usize,
    students: Vec<ByChapter>,
}

impl Steps {
    pub(super) fn of(view: &View<'_>, chapters: &Chapters, columns: &Columns) -> Self {
        let by_chapter = |student: &Student| {
            let (mut steps, mut chapter) = (ByChapter::new(), None);
            for &[from, to] in student.events.activities().array_windows() {
                // A step to the course's front page belongs to the chapter that was left.
                chapter = chapters.of_activity(to).or(chapters.of_activity(from)).or(chapter);
                let [from, to] = [from, to].map(|what| view.activities()[what.index()].item);
                steps.entry(chapter).or_default().push(columns.0[&(from, to)] as u32);
            }
            steps
        };
        Self { columns: columns.len(), students: view.students().par_iter().map(by_chapter).collect() }
    }

    /// A class with one style: in each chapter, everyone's runs are shuffled and dealt out again. Each student keeps
    /// their number of steps in each chapter, so to do little, or to stop early, does not pass for a style.
    pub(super) fn dealt(&self, seed: u64) -> Drawn<Matrix> {
        let (mut runs, mut random) = (BTreeMap::<_, Vec<&[u32]>>::new(), Pcg64::seed_from_u64(seed));
        for (chapter, steps) in self.students.iter().flatten() {
            runs.entry(chapter).or_default().extend(steps.chunks(RUN));
        }
        runs.values_mut().for_each(|runs| runs.shuffle(&mut random));
        let mut decks: BTreeMap<_, _> =
            runs.into_iter().map(|(chapter, runs)| (chapter, runs.into_iter().flatten())).collect();
        self.matrix(|own, hand| {
            for (chapter, steps) in own {
                decks.get_mut(chapter).into_iter().for_each(|deck| hand.extend(deck.take(steps.len())));
            }
        })
    }

    /// The same class as it might have gone: each student's runs are drawn from their own, with replacement.
    pub(super) fn redrawn(&self, seed: u64) -> Drawn<Matrix> {
        let mut random = Pcg64::seed_from_u64(seed);
        self.matrix(|own, hand| {
            let runs: Vec<&[u32]> = own.values().flat_map(|steps| steps.chunks(RUN)).collect();
            runs.iter().for_each(|_| hand.extend(runs[random.random_range(0..runs.len())]));
        })
    }

    fn matrix(&self, mut draw: impl FnMut(&ByChapter, &mut Vec<u32>)) -> Drawn<Matrix> {
        let mut hand = Vec::new();
        let row = |own| {
            hand.clear();
            draw(own, &mut hand);
            hand.sort_unstable();
            hand.chunk_by(PartialEq::eq).map(|same| (same[0] as usize, same.len() as f64)).collect::<Vec<_>>()
        };
        Matrix::from_sparse(self.columns, self.students.iter().map(row))
    }
}
