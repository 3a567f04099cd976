//! The students to learn from, and their features in each fold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use engagement_core::sequences::{Bands, Likeness, Profile, Rules, Trails, Yardstick};
use engagement_core::{Table, View};
use engagement_models::{self as models, Labelled, Split};
use serde::{Deserialize, Serialize};

use super::{Options, paths};
use crate::words::count_verb;
use crate::{Cohort, Error};

const FEWEST_STUDENTS: usize = 20;
/// Then each outer fold has one of the band, and each inner fold too.
pub(super) const FEWEST_IN_BAND: usize = 5;
const MOST_ITEMS: usize = 200;

/// A cohort as of the study's week.
pub(super) struct Class<'a> {
    pub cohort: &'a Cohort,
    pub view: View<'a>,
    pub rules: Rules,
    pub trails: Trails<'a>,
    /// The students to predict for, each with their final grade.
    pub members: Vec<(usize, Option<f64>)>,
}

impl<'a> Class<'a> {
    /// A rule comes from the options, or else the cohort's settings, or else `fallback`.
    pub(super) fn of_each(cohorts: &'a [Cohort], options: &Options, fallback: &Rules) -> Result<Vec<Self>, Error> {
        options.rules.check()?;
        if cohorts.is_empty() {
            return Err(Error::TooLittle("there is no course to study; give at least one".into()));
        }
        let class = |cohort: &'a Cohort| {
            let (view, whole) = (cohort.view(options.week)?, cohort.course().view());
            let rules = either(&options.rules, &either(&view.settings().sequences, fallback));
            let trails = paths::trails(&view, &rules).map_err(|error| match error {
                Error::Course(error) if options.rules.optimal_path.is_empty() => cohort.locate(error),
                Error::TooLittle(problem) => Error::TooLittle(format!("{}: {problem}", cohort.name())),
                error => error,
            })?;
            let grades = view.places_in(&whole).into_iter().map(|place| whole.students()[place?].grade);
            let is_member = |&(i, _): &(usize, _)| options.week.is_none() || view.students()[i].is_enrolled;
            let members = grades.enumerate().filter(is_member).collect();
            Ok(Self { cohort, view, rules, trails, members })
        };
        cohorts.iter().map(class).collect()
    }

    pub(super) fn grades(&self) -> Vec<f64> {
        self.members.iter().filter_map(|&(_, grade)| grade).collect()
    }
}

/// Each rule of `first` that is given, and `second`'s for the rest.
fn either(first: &Rules, second: &Rules) -> Rules {
    fn pick<T: Clone + Default + PartialEq>(first: &T, second: &T) -> T {
        if *first == T::default() { second } else { first }.clone()
    }
    Rules {
        optimal_path: pick(&first.optimal_path, &second.optimal_path),
        blocklist: pick(&first.blocklist, &second.blocklist),
        thresholds: pick(&first.thresholds, &second.thresholds),
        imputation: pick(&first.imputation, &second.imputation),
        bands: pick(&first.bands, &second.bands),
        code: pick(&first.code, &second.code),
    }
}

/// A student with a grade.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub cohort: usize,
    pub student: usize,
    pub band: usize,
}

/// An item whose time is a feature.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Timed {
    pub key: String,
    pub name: String,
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
                if all.is_empty() { "nobody has".into() } else { count_verb(all.len(), "student", "has", "have") }
            ));
        }
        let mut given = classes.iter().map(|class| &class.rules.bands[..]).filter(|cuts| !cuts.is_empty());
        let cuts = given.next().unwrap_or_default();
        if given.any(|other| other != cuts) {
            return Err("Predicting grade bands needs the same `bands` in every cohort.".into());
        }
        let mut scales = grades.iter().filter(|grades| !grades.is_empty()).map(|grades| Bands::scale(grades));
        if cuts.is_empty() && scales.any(|scale| scale != Bands::scale(&all)) {
            return Err("Predicting grade bands needs one scale, and the cohorts' grades seem to be on several. Convert \
                        them or, if they are on one, give `bands`."
                .into());
        }
        let bands = Bands::new(&all, cuts, FEWEST_IN_BAND);
        if bands.cuts.is_empty() {
            return Err(format!(
                "Predicting grade bands needs two bands of at least {FEWEST_IN_BAND} students, but all or nearly all fall \
                 in one. Check the grades, or give other `bands`."
            ));
        }
        let mut rows = Vec::new();
        for (cohort, class) in classes.iter().enumerate() {
            let row = |&(student, grade): &(usize, Option<f64>)| Some(Row { cohort, student, band: bands.of(grade?) });
            rows.extend(class.members.iter().filter_map(row));
        }
        Ok(Self { classes, bands, rows })
    }

    /// Learns from everyone, graded or not, but the `held_out` rows.
    pub(super) fn prepare(&self, held_out: &[usize]) -> Preparation {
        let held_out: BTreeSet<_> = held_out.iter().map(|&row| (self.rows[row].cohort, self.rows[row].student)).collect();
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
        let mut items: Vec<_> = openers.into_iter().filter(|(_, (count, _))| is_common(*count, students)).collect();
        items.sort_by_key(|(_, (count, _))| Reverse(*count));
        let timed = items.into_iter().take(MOST_ITEMS).map(|(key, (_, name))| Timed { key: key.clone(), name: name.clone() });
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

/// Whether enough students opened an item for its time to be a feature: three, and one in twenty.
pub(super) fn is_common(openers: usize, students: usize) -> bool {
    openers >= 3 && 20 * openers >= students
}

/// The five features of the sequence, and the logarithm of one more than the minutes on each item.
pub(super) struct Features<'a> {
    items: &'a [Timed],
    columns: Vec<Vec<f64>>,
}

impl<'a> Features<'a> {
    pub(super) fn new(items: &'a [Timed]) -> Self {
        Self { items, columns: vec![Vec::new(); Likeness::NAMES.len() + items.len()] }
    }

    pub(super) fn add(&mut self, yardstick: &Yardstick, trails: &Trails<'_>, students: &[usize]) {
        let tokens: Vec<_> = self.items.iter().map(|item| trails.find(&item.key)).collect();
        for Profile { likeness, times, .. } in yardstick.measure(trails, students) {
            let time = |token| times.binary_search_by_key(&token, |spent| spent.item).ok().map(|place| times[place]);
            // Without the logarithm, one long sitting would decide who is whose neighbour.
            let times = tokens.iter().map(|token| token.and_then(time).map_or(0.0, |spent| (spent.measured + spent.imputed).ln_1p()));
            self.columns.iter_mut().zip(likeness.values().into_iter().chain(times)).for_each(|(column, value)| column.push(value));
        }
    }

    pub(super) fn table(self) -> Result<Table, models::Error> {
        let names = Likeness::NAMES.map(String::from).into_iter().chain(self.items.iter().map(|item| format!("time on {}", item.key)));
        Ok(names.zip(self.columns).try_fold(Table::new(), |table, (name, column)| table.with(name, column))?)
    }
}
