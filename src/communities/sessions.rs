//! The made-up classes that a real one is checked against.
//!
//! They are made of whole study sessions. The steps within one depend on each other, so a class made of anything
//! smaller is too smooth, and beside it mere bursts pass for styles.

use std::collections::BTreeMap;
use std::ops::Range;

use engagement_core::{Chapters, Events, Sessionizer, View};
use engagement_graph::{Matrix, Result};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::steps::Columns;

/// A study session.
struct Session {
    /// The items with which it begins and ends.
    ends: [usize; 2],
    /// Its places in [`Sessions::steps`].
    steps: Range<usize>,
}

/// Every study session of a class.
pub(super) struct Sessions<'a> {
    columns: &'a Columns,
    /// The column of each step within a session.
    steps: Vec<u32>,
    sessions: Vec<Session>,
    /// Each student's sessions.
    students: Vec<Range<usize>>,
    /// Groups of sessions that are [alike](likeness).
    alike: Vec<Vec<usize>>,
}

impl<'a> Sessions<'a> {
    pub(super) fn of(view: &View<'_>, chapters: &Chapters, columns: &'a Columns) -> Self {
        let (sessionizer, mut alike) = (Sessionizer::of(view), BTreeMap::<_, Vec<usize>>::new());
        let (mut steps, mut sessions, mut students) = (Vec::new(), Vec::new(), Vec::new());
        for student in view.students() {
            let first = sessions.len();
            for session in sessionizer.sessions(student.events) {
                let item = |at: usize| view.activities()[session.activities()[at].index()].item;
                let start = steps.len();
                steps.extend((1..session.len()).map(|at| columns.of(item(at - 1), item(at)) as u32));
                alike.entry(likeness(view, chapters, session)).or_default().push(sessions.len());
                sessions
                    .push(Session { ends: [item(0), item(session.len() - 1)], steps: start..steps.len() });
            }
            students.push(first..sessions.len());
        }
        Self { columns, steps, sessions, students, alike: alike.into_values().collect() }
    }

    /// Whether most of the students who clicked have several sessions. A lone one is redrawn as itself, which would
    /// make any community look stable.
    pub(super) fn can_be_redrawn(&self) -> bool {
        let with = |least: usize| self.students.iter().filter(|own| own.len() >= least).count();
        2 * with(2) > with(1)
    }

    /// A class with one style: sessions that are alike are shuffled among the students. Everyone studies as often and
    /// about as long as they did, in the same weeks and chapters, so to do little or to stop early is not a style.
    pub(super) fn shuffled(&self, seed: u64) -> Result<Matrix> {
        let (mut stand_ins, mut random) = (vec![0; self.sessions.len()], Pcg64::seed_from_u64(seed));
        for group in &self.alike {
            let mut order = group.clone();
            order.shuffle(&mut random);
            group.iter().zip(order).for_each(|(&own, other)| stand_ins[own] = other);
        }
        self.matrix(|own| stand_ins[own].to_vec())
    }

    /// The same class as it might have gone: each student's sessions are drawn from their own, with replacement.
    pub(super) fn redrawn(&self, seed: u64) -> Result<Matrix> {
        let mut random = Pcg64::seed_from_u64(seed);
        self.matrix(|own| {
            let mut drawn: Vec<usize> = own.clone().map(|_| random.random_range(own.clone())).collect();
            drawn.sort_unstable();
            drawn
        })
    }

    /// Counts each student's steps within and between the sessions that `replace` gives for their own.
    fn matrix(&self, mut replace: impl FnMut(Range<usize>) -> Vec<usize>) -> Result<Matrix> {
        // Sessions that never were neighbours may be joined by a step that nobody took.
        let mut unseen = BTreeMap::<(usize, usize), usize>::new();
        let (mut taken, mut rows) = (Vec::<u32>::new(), Vec::<Vec<(usize, f64)>>::new());
        for own in &self.students {
            let chosen = replace(own.clone());
            taken.clear();
            for &session in &chosen {
                taken.extend_from_slice(&self.steps[self.sessions[session].steps.clone()]);
            }
            for pair in chosen.windows(2) {
                let (from, to) = (self.sessions[pair[0]].ends[1], self.sessions[pair[1]].ends[0]);
                let next = self.columns.len() + unseen.len();
                let column =
                    self.columns.find(from, to).unwrap_or_else(|| *unseen.entry((from, to)).or_insert(next));
                taken.push(column as u32);
            }
            taken.sort_unstable();
            rows.push(
                taken.chunk_by(PartialEq::eq).map(|same| (same[0] as usize, same.len() as f64)).collect(),
            );
        }
        Matrix::from_sparse(self.columns.len() + unseen.len(), rows)
    }
}

/// What sessions must share to stand in for each other: their week, their main chapter, and their length to within
/// a factor of two.
fn likeness(view: &View<'_>, chapters: &Chapters, session: Events<'_>) -> (Option<u32>, Option<u32>, u32) {
    let parts = chapters.split(session).into_iter().filter(|part| part.chapter.is_some());
    let chapter = parts.max_by_key(|part| part.clicks).and_then(|part| part.chapter);
    (session.first().map(|time| view.calendar().week(time)), chapter, session.len().ilog2())
}
