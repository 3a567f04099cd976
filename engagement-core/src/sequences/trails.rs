//! Each student's way through the course.

use std::collections::BTreeSet;

use engagement_stats::median;
use foldhash::HashMap;
use rayon::prelude::*;

use super::catalogue::{Catalogue, course_code};
use super::{Entry, Imputation, OptimalPath, Rules, Token};
use crate::{Error, Events, Time, Unmatched, View};

/// The inferred path has the items with at least one in so many of the openers of the most opened item.
const COMMON: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Trail<'a> {
    pub events: Events<'a>,
    pub sequence: Vec<Token>,
    /// When each item was first opened, earliest first.
    firsts: Vec<(Token, Time)>,
}

/// A view's catalogue of items, and each student's sequence of them.
///
/// A sequence has the course material that a student clicked, in order. The course's own page and the blocklist are
/// left out, and then consecutive clicks on one item are one token. Students are numbered as in [`View::students`],
/// and a method that is given a number past the last panics.
#[derive(Clone, Debug)]
pub struct Trails<'a> {
    pub(super) catalogue: Catalogue,
    pub(super) students: Vec<Trail<'a>>,
    pub(super) imputation: Imputation,
    order: Vec<Token>,
    by_key: HashMap<String, Token>,
}

impl<'a> Trails<'a> {
    /// Follows the rules in the view's settings.
    ///
    /// # Errors
    ///
    /// Those of [`with_rules`](Self::with_rules).
    pub fn of(view: &View<'a>) -> Result<Self, Error> {
        Self::with_rules(view, &view.settings().sequences)
    }

    /// Follows other rules than those in the view's settings.
    ///
    /// # Errors
    ///
    /// If the log has dates only, a rule is impossible, or the path names an item that is blocked, ambiguous or not in
    /// the log. If the log stops before the course's last week, an unknown item may be yet to come, so it is only
    /// [`unmatched`](Self::unmatched).
    pub fn with_rules(view: &View<'a>, rules: &Rules) -> Result<Self, Error> {
        rules.check()?;
        if view.has_dates_only() {
            return Err(Error::DatesOnly);
        }
        let catalogue = Catalogue::new(view, rules)?;
        let items = catalogue.entries.len();
        let students =
            view.measure(|| vec![false; items], |seen, events| Trail::new(events, &catalogue, seen));
        let by_key = catalogue.entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        let imputation = rules.imputation.unwrap_or_default();
        let mut trails = Self { catalogue, students, imputation, order: Vec::new(), by_key };

        for (token, openers) in trails.openings(&trails.everyone()) {
            trails.catalogue.entries[token as usize].students = openers;
            trails.order.push(token);
        }
        trails.catalogue.label(&trails.order, &rules.code.clone().unwrap_or_else(|| course_code(view)));
        Ok(trails)
    }

    /// The items that students opened, and any others on the teacher's path. A [`Token`] is an index into it.
    pub fn catalogue(&self) -> &[Entry] {
        &self.catalogue.entries
    }

    /// Every token, in the order in which the class first opened the items.
    pub fn order(&self) -> &[Token] {
        &self.order
    }

    /// The token of the item with this [`key`](Entry::key), which may be from another cohort.
    pub fn find(&self, key: &str) -> Option<Token> {
        self.by_key.get(key).copied()
    }

    /// The number of every student.
    pub fn everyone(&self) -> Vec<usize> {
        (0..self.students.len()).collect()
    }

    /// One student's sequence, which may be empty.
    pub fn sequence(&self, student: usize) -> &[Token] {
        &self.students[student].sequence
    }

    /// Names in the rules that match nothing in the log.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.catalogue.unmatched
    }

    /// The teacher's path, or else the order in which these students first open things.
    ///
    /// That order is by the median time of first opening, so that one early visitor moves nothing. It leaves out an
    /// item with under a quarter of the openers of the most opened one, such as one group's test, and keeps the
    /// [`OptimalPath::MAX`] most opened.
    pub fn optimal_path(&self, students: &[usize]) -> Vec<Token> {
        if !self.catalogue.given_path.is_empty() {
            return self.catalogue.given_path.clone();
        }
        let openings = self.openings(students);
        let mut popular = openings.clone();
        popular.sort_by_key(|&(_, openers)| std::cmp::Reverse(openers));
        let most = popular.first().map_or(0, |&(_, openers)| openers).max(1);
        let common: BTreeSet<_> =
            popular.iter().take(OptimalPath::MAX).filter(|(_, openers)| COMMON * openers >= most).collect();
        openings.iter().filter(|opening| common.contains(opening)).map(|&(token, _)| token).collect()
    }

    /// How many of these students opened each item, by token.
    pub fn openers(&self, students: &[usize]) -> Vec<usize> {
        let mut openers = vec![0; self.catalogue().len()];
        let firsts = students.iter().flat_map(|&student| &self.students[student].firsts);
        firsts.for_each(|&(token, _)| openers[token as usize] += 1);
        openers
    }

    /// Every token with its number of openers, earliest first.
    fn openings(&self, students: &[usize]) -> Vec<(Token, usize)> {
        let mut found = vec![(Vec::new(), 0); self.catalogue().len()];
        for &student in students {
            for (place, &(token, time)) in self.students[student].firsts.iter().enumerate() {
                let (times, places) = &mut found[token as usize];
                times.push(time);
                *places += place;
            }
        }
        // A log in whole minutes has many ties, which the mean place among a student's items settles.
        let when = |(times, places): &(Vec<Time>, usize)| {
            let time = median(times.iter().map(|time| time.seconds() as f64)).unwrap_or(f64::INFINITY);
            (time, *places as f64 / times.len().max(1) as f64)
        };
        let when: Vec<(f64, f64)> = found.par_iter().map(when).collect();
        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by(|&a, &b| when[a].0.total_cmp(&when[b].0).then(when[a].1.total_cmp(&when[b].1)));
        order.into_iter().map(|token| (token as Token, found[token].0.len())).collect()
    }

    /// Adds up something over these students in parallel. `merge` must not depend on how they are grouped.
    pub(super) fn total<T: Send>(
        &self,
        students: &[usize],
        none: impl Fn() -> T + Sync + Send,
        add: impl Fn(&mut T, &Trail<'a>) + Sync + Send,
        merge: impl Fn(T, T) -> T + Sync + Send,
    ) -> T {
        let group = |students: &[usize]| {
            let mut total = none();
            students.iter().for_each(|&student| add(&mut total, &self.students[student]));
            total
        };
        students.par_chunks(group_size(students)).map(group).reduce_with(merge).unwrap_or_else(&none)
    }
}

/// Groups this large keep the threads busy, and set up their scratch space only a few times.
pub(super) fn group_size(students: &[usize]) -> usize {
    students.len().div_ceil(4 * rayon::current_num_threads()).max(64)
}

impl<'a> Trail<'a> {
    /// `seen` is all false, before and after.
    fn new(events: Events<'a>, catalogue: &Catalogue, seen: &mut [bool]) -> Self {
        let none = catalogue.entries.len() as Token;
        let (mut sequence, mut firsts) = (vec![none; events.len()], Vec::new());
        let (mut length, mut last) = (0, none);
        for (&time, activity) in events.times().iter().zip(events.activities()) {
            let token = catalogue.tokens[activity.index()];
            // Whether a click is kept is too hard to predict for a branch.
            let is_kept = (token != none) & (token != last);
            sequence[length] = token;
            length += usize::from(is_kept);
            last = std::hint::select_unpredictable(is_kept, token, last);
            if let Some(seen @ false) = seen.get_mut(last as usize) {
                *seen = true;
                firsts.push((last, time));
            }
        }
        firsts.iter().for_each(|&(token, _)| seen[token as usize] = false);
        sequence.truncate(length);
        sequence.shrink_to_fit();
        Self { events, sequence, firsts }
    }

    /// The items that the student opened, earliest first.
    pub(super) fn opened(&self) -> impl Iterator<Item = Token> {
        self.firsts.iter().map(|&(token, _)| token)
    }
}
