//! What is learnt from some students in order to measure others.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::durations::{Stopwatch, Tally, thresholds};
use super::imputation::{Donors, recruit};
use super::trails::group_size;
use super::{Imputation, Likeness, OptimalPath, Spent, Token, Trails};

/// One student's features.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// Their sequence against the optimal path.
    pub likeness: Likeness,
    /// Their time on each item that they opened, in the order of the tokens.
    pub times: Vec<Spent>,
}

/// What is usual for one item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Norm {
    /// In seconds.
    threshold: u32,
    /// The mean trusted duration in minutes, if there is one.
    minutes: Option<f64>,
    /// The same for each donor who has one.
    donors: Vec<(u16, f32)>,
}

/// The optimal path, the thresholds and the usual durations, as learnt from some students.
///
/// It knows items by their [`key`](super::Entry::key), so it measures other cohorts too. It holds no student's name
/// or id, nothing in the order of their names, and no durations of an item that only one student opened.
///
/// A doubtful duration becomes the mean for that item of the five nearest students who have it. Nearness is the mean
/// squared difference between two students' mean trusted durations, over the items that both have. In a large class
/// they are sought among 300 students, spread evenly over it. With fewer than five, or with [`Imputation::Mean`], it
/// becomes the item's mean trusted duration, and failing that the mean of all items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Yardstick {
    path: Vec<String>,
    norms: BTreeMap<String, Norm>,
    /// The mean of all trusted durations.
    minutes: f64,
}

impl Yardstick {
    /// Learns from these students alone.
    ///
    /// # Panics
    ///
    /// If a student is past the last.
    pub fn learn(trails: &Trails<'_>, students: &[usize]) -> Self {
        let entries = trails.catalogue();
        let thresholds = thresholds(trails, students);
        let new_watch = || Stopwatch::new(trails, &thresholds);
        let mut tallies = trails.total(students, new_watch, Stopwatch::add, Stopwatch::merge).tallies;
        tallies.truncate(entries.len());

        let donors = match trails.imputation {
            Imputation::Nearest => recruit(trails, students, new_watch()),
            Imputation::Mean => vec![Vec::new(); entries.len()],
        };
        let openers = trails.openers(students);
        let norm = |(token, donors): (usize, _)| {
            let norm =
                Norm { threshold: thresholds[token], minutes: mean_minutes(&tallies[token..=token]), donors };
            (openers[token] > 1).then(|| (entries[token].key.clone(), norm))
        };
        Self {
            path: trails
                .optimal_path(students)
                .iter()
                .map(|&token| entries[token as usize].key.clone())
                .collect(),
            norms: donors.into_iter().enumerate().filter_map(norm).collect(),
            minutes: mean_minutes(&tallies).unwrap_or(0.0),
        }
    }

    /// The path in the tokens of `trails`. If their teacher gave one, it is that. A step that their catalogue lacks
    /// has a token past its end.
    pub fn path(&self, trails: &Trails<'_>) -> Vec<Token> {
        match &trails.catalogue.given_path[..] {
            [] => self.path.iter().map(|key| trails.find(key).unwrap_or(Token::MAX)).collect(),
            given => given.to_vec(),
        }
    }

    /// Whether it has learnt anything of the item with this key.
    pub fn knows(&self, key: &str) -> bool {
        self.norms.contains_key(key)
    }

    /// For each token of `trails`, the longest duration that is believed, in minutes.
    ///
    /// It is the teacher's, if given. Otherwise it begins at 120 for quizzes, assignments, workshops and lessons, and
    /// 60 for the rest. With twenty durations above zero and within that, it is lowered to Tukey's fence of their
    /// logarithms, `Q3·(Q3/Q1)^1.5`, to the nearest minute and at least 5. For the quartiles, durations over two
    /// minutes are rounded up to whole minutes.
    pub fn thresholds(&self, trails: &Trails<'_>) -> Vec<f64> {
        self.seconds(trails).into_iter().map(|seconds| f64::from(seconds) / 60.0).collect()
    }

    fn seconds(&self, trails: &Trails<'_>) -> Vec<u32> {
        let threshold = |entry: &super::Entry| {
            let learnt = || self.norms.get(&entry.key).map_or(entry.first_threshold(), |norm| norm.threshold);
            entry.given_threshold.unwrap_or_else(learnt)
        };
        trails.catalogue().iter().map(threshold).collect()
    }

    /// Measures these students, in parallel. One student's profile does not depend on who else is measured.
    ///
    /// # Panics
    ///
    /// If a student is past the last.
    pub fn measure(&self, trails: &Trails<'_>, students: &[usize]) -> Vec<Profile> {
        let (path, thresholds) = (OptimalPath::new(&self.path(trails)), self.seconds(trails));
        let norms: Vec<Option<&Norm>> =
            trails.catalogue().iter().map(|entry| self.norms.get(&entry.key)).collect();
        let donors = Donors::new(norms.iter().map(|norm| norm.map_or(&[][..], |norm| &norm.donors)));
        let profile = |watch: &mut Stopwatch<'_, '_>, student: usize| {
            let mut times = watch.time(&trails.students[student]);
            let ranked = donors.rank(&times);
            for spent in times.iter_mut().filter(|spent| spent.doubtful > 0) {
                let token = spent.item as usize;
                let minutes = donors.lend(&ranked, token).or_else(|| norms[token]?.minutes);
                spent.imputed = f64::from(spent.doubtful) * minutes.unwrap_or(self.minutes);
            }
            Profile { likeness: path.compare(trails.sequence(student)), times }
        };
        let group = |students: &[usize]| {
            let mut watch = Stopwatch::new(trails, &thresholds);
            students.iter().map(|&student| profile(&mut watch, student)).collect::<Vec<_>>()
        };
        students.par_chunks(group_size(students)).flat_map_iter(group).collect()
    }
}

fn mean_minutes(tallies: &[Tally]) -> Option<f64> {
    let seconds: u64 = tallies.iter().map(|tally| tally.seconds).sum();
    let trusted: u64 = tallies.iter().map(|tally| u64::from(tally.trusted)).sum();
    (trusted > 0).then(|| seconds as f64 / 60.0 / trusted as f64)
}
