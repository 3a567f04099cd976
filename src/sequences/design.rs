//! The students to learn from, and their features in each fold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use engagement_core::sequences::{Bands, Yardstick};
use engagement_models::{self as models, Labelled, Split};

use super::class::Class;
use super::features::{Features, Timed, is_common};
use crate::words::count_verb;

const FEWEST_STUDENTS: usize = 20;
/// Then each outer fold has one of the band, and each inner fold too.
pub(super) const FEWEST_IN_BAND: usize = 5;
const MOST_ITEMS: usize = 200;

/// A student with a grade.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub cohort: usize,
    pub student: usize,
    pub band: usize,
}

/// What is learnt before any classifier is fitted.
pub(super) struct Preparation {
    /// One for each cohort.
    pub yardsticks: Vec<Yardstick>,
    pub items: Vec<Timed>,
}

pub(super) struct Design<'a> {
    pub classes: &'a [Class<'a>],
    pub bands: Bands,
    /// In the order of the cohorts.
    pub rows: Vec<Row>,
}

impl<'a> Design<'a> {
    /// Fails with a sentence on what the models would need.
    pub(super) fn new(classes: &'a [Class<'a>]) -> Result<Self, String> {
        let grades: Vec<Vec<f64>> = classes.iter().map(Class::grades).collect();
        let all = grades.concat();
        if all.len() < FEWEST_STUDENTS {
            return Err(format!(
                "Predicting grade bands needs a roster with the grades of at least {FEWEST_STUDENTS} students, but {} a grade.",
                if all.is_empty() {
                    "nobody has".into()
                } else {
                    count_verb(all.len(), "student", "has", "have")
                }
            ));
        }
        let mut given = classes.iter().map(|class| &class.rules.bands[..]).filter(|cuts| !cuts.is_empty());
        let cuts = given.next().unwrap_or_default();
        if given.any(|other| other != cuts) {
            return Err("Predicting grade bands needs the same “bands” in every cohort.".into());
        }
        let mut scales = grades.iter().filter(|grades| !grades.is_empty()).map(|grades| Bands::scale(grades));
        if cuts.is_empty() && scales.any(|scale| scale != Bands::scale(&all)) {
            return Err("Predicting grade bands needs one scale, and the cohorts' grades seem to be on several. Convert \
                        them or, if they are on one, give “bands”."
                .into());
        }
        let bands = Bands::new(&all, cuts, FEWEST_IN_BAND);
        if bands.cuts.is_empty() {
            return Err(format!(
                "Predicting grade bands needs two bands of at least {FEWEST_IN_BAND} students, but all or nearly all fall \
                 in one. Check the grades, or give other “bands”."
            ));
        }
        let mut rows = Vec::new();
        for (cohort, class) in classes.iter().enumerate() {
            let row = |&(student, grade): &(usize, Option<f64>)| {
                Some(Row { cohort, student, band: bands.of(grade?) })
            };
            rows.extend(class.members.iter().filter_map(row));
        }
        Ok(Self { classes, bands, rows })
    }

    /// Of equals, it is the lowest.
    pub(super) fn largest_band(&self) -> usize {
        let size = |&band: &usize| self.rows.iter().filter(|row| row.band == band).count();
        (0..=self.bands.cuts.len()).rev().max_by_key(size).unwrap_or(0)
    }

    /// Learns from everyone, graded or not, but the `held_out` rows.
    pub(super) fn prepare(&self, held_out: &[usize]) -> Preparation {
        let held_out: BTreeSet<_> =
            held_out.iter().map(|&row| (self.rows[row].cohort, self.rows[row].student)).collect();
        let (mut yardsticks, mut openers, mut students) = (Vec::new(), BTreeMap::new(), 0);
        for (cohort, Class { trails, .. }) in self.classes.iter().enumerate() {
            let mut training = trails.everyone();
            training.retain(|&student| !held_out.contains(&(cohort, student)));
            yardsticks.push(Yardstick::learn(trails, &training));
            if self.rows.iter().any(|row| row.cohort == cohort) {
                students += training.len();
                for (entry, count) in trails.catalogue().iter().zip(trails.openers(&training)) {
                    openers.entry(&entry.key).or_insert((0, &entry.name)).0 += count;
                }
            }
        }
        let mut items: Vec<_> =
            openers.into_iter().filter(|(_, (count, _))| is_common(*count, students)).collect();
        items.sort_by_key(|(_, (count, _))| Reverse(*count));
        let timed = items
            .into_iter()
            .take(MOST_ITEMS)
            .map(|(key, (_, name))| Timed { key: key.clone(), name: name.clone() });
        Preparation { yardsticks, items: timed.collect() }
    }

    pub(super) fn data(&self, prepared: &Preparation, rows: &[usize]) -> Result<Labelled, models::Error> {
        let rows: Vec<Row> = rows.iter().map(|&row| self.rows[row]).collect();
        let mut features = Features::new(&prepared.items);
        for rows in rows.chunk_by(|a, b| a.cohort == b.cohort) {
            let (cohort, students) = (rows[0].cohort, rows.iter().map(|row| row.student).collect::<Vec<_>>());
            features.add(&prepared.yardsticks[cohort], &self.classes[cohort].trails, &students);
        }
        Labelled::new(features.table()?, rows.iter().map(|row| row.band).collect())
    }

    pub(super) fn split(&self, split: &Split) -> Result<(Labelled, Labelled), models::Error> {
        let prepared = self.prepare(&split.test);
        Ok((self.data(&prepared, &split.train)?, self.data(&prepared, &split.test)?))
    }
}
