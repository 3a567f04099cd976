//! What the grade models learn from: each student's indices for the whole course, and their numbers week by week.

use engagement_core::{Resources, Table, TableError, View};
use engagement_text::Indices;

use super::Part;
use crate::forum::{Discussion, Family, scope};
use crate::rows::Rows;
use crate::{Cohort, Error};

/// One feature, for each student.
#[derive(Clone)]
struct Feature {
    name: String,
    part: Part,
    /// A column for each week, or just one if it describes the whole course.
    columns: Vec<Vec<f64>>,
}

/// One cohort's students who have a grade.
#[derive(Clone)]
pub(super) struct Design {
    pub cohort: String,
    pub students: Vec<String>,
    pub grades: Vec<f64>,
    weeks: usize,
    features: Vec<Feature>,
}

/// Tames the long tails of counts and scores. It learns nothing, so it needs no fold.
fn squash(value: f64) -> f64 {
    value.abs().ln_1p().copysign(value)
}

impl Design {
    /// If the view hides later weeks, only those who are enrolled when it ends are kept.
    pub(super) fn of(cohort: &Cohort, view: &View<'_>, forum: &Discussion, is_partial: bool) -> Result<Self, Error> {
        let whole = cohort.course().view();
        let places = view.places_in(&whole);
        let graded = forum.participants.iter().enumerate().filter_map(|(at, person)| {
            let student = person.student.filter(|_| person.is_enrolled || !is_partial)?;
            Some((at, student, whole.students()[places[student]?].grade?))
        });
        let graded: Vec<(usize, usize, f64)> = graded.collect();
        let weeks = forum.weeks.len();

        let mut features = Vec::new();
        for (at, index) in forum.indices.iter().enumerate().filter(|(_, index)| index.missing.is_none()) {
            let values = graded.iter().map(|row| forum.participants[row.0].values[at].map_or(f64::NAN, squash));
            let part = match index.family {
                Family::Network => Part::Network,
                Family::Longitudinal => Part::Longitudinal,
                Family::Writing => Part::Writing,
            };
            features.push(Feature { name: index.name.clone(), part, columns: vec![values.collect()] });
        }
        for (at, name) in Indices::NAMES.into_iter().enumerate() {
            let column = |week: &engagement_text::Week| graded.iter().map(|row| squash(week.indices(row.0).values()[at])).collect();
            let columns = forum.weeks.iter().map(column).collect();
            features.push(Feature { name: format!("weekly {name}"), part: Part::WeeklyForum, columns });
        }
        if !scope::is_bare(cohort) {
            let students: Vec<usize> = graded.iter().map(|row| row.1).collect();
            features.extend(clicks(view, &students, weeks).map_err(|error| cohort.locate(error))?);
        }
        Ok(Self {
            cohort: forum.name.clone(),
            students: graded.iter().map(|row| forum.participants[row.0].name.clone()).collect(),
            grades: graded.iter().map(|row| row.2).collect(),
            weeks,
            features,
        })
    }

    /// The same with only the weeks and features that `other` has too.
    pub(super) fn shared_with(&self, other: &Self) -> Self {
        let mut shared = Self { weeks: self.weeks.min(other.weeks), ..self.clone() };
        shared.features.retain(|feature| other.features.iter().any(|found| found.name == feature.name));
        shared.features.iter_mut().for_each(|feature| feature.columns.truncate(shared.weeks));
        shared
    }

    pub(super) fn has(&self, part: Part) -> bool {
        self.features.iter().any(|feature| feature.part == part)
    }

    /// The features of the whole course, and a table for each week if any weekly feature is left.
    pub(super) fn tables(&self, without: &[Part]) -> Result<(Table, Vec<Table>), TableError> {
        let kept = self.features.iter().filter(|feature| !without.contains(&feature.part));
        let (weekly, whole): (Vec<_>, Vec<_>) = kept.partition(|feature| feature.part.is_weekly());
        let table = |features: &[&Feature], week: usize| {
            let empty = Table::with_rows(self.grades.len());
            features.iter().try_fold(empty, |table, feature| table.with(&feature.name, feature.columns[week].clone()))
        };
        let weeks = (0..if weekly.is_empty() { 0 } else { self.weeks }).map(|week| table(&weekly, week));
        Ok((table(&whole, 0)?, weeks.collect::<Result<_, _>>()?))
    }

    /// The same numbers side by side, for a model that knows nothing of order.
    pub(super) fn flat(&self) -> Result<Table, TableError> {
        let columns = self.features.iter().flat_map(|feature| {
            feature.columns.iter().enumerate().map(|(week, values)| (format!("{} {week}", feature.name), values))
        });
        columns.fold(Rows::new(&self.grades), |rows, (name, values)| rows.with(&name, |_| values.clone())).table
    }
}

/// All the weekly clicks, and those on each resource. Like posts, clicks from before the start count in week 1.
fn clicks(view: &View<'_>, students: &[usize], weeks: usize) -> Result<Vec<Feature>, engagement_core::Error> {
    let resources = Resources::of(view)?;
    let names = ["clicks".to_owned()].into_iter().chain(resources.names().iter().map(|name| format!("clicks on {name}")));
    let empty = |name| Feature { name, part: Part::WeeklyClicks, columns: vec![vec![0.0; students.len()]; weeks] };
    let (mut features, counts): (Vec<Feature>, _) = (names.map(empty).collect(), resources.weekly(view));
    for (row, &student) in students.iter().enumerate() {
        for period in counts[student].periods() {
            let week = period.number.max(1) as usize - 1;
            for (feature, &clicks) in features.iter_mut().zip([&period.clicks].into_iter().chain(period.by_resource)) {
                feature.columns.get_mut(week).into_iter().for_each(|column| column[row] += clicks as f64);
            }
        }
    }
    let values = features.iter_mut().flat_map(|feature| &mut feature.columns).flatten();
    values.for_each(|value| *value = squash(*value));
    Ok(features)
}
