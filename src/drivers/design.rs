//! The study's data: a row for each student, a column for each resource and week, and a target for each fold.

use engagement_core::{Chapters, Counts, IdfScale, Resources, Sessionizer, Settings, Study, View};
use engagement_models::{Dataset, Factor, Table};

use super::{Options, Target};
use crate::{Cohort, Error};

/// With fewer students, ten folds hold under two each.
const FEWEST_STUDENTS: usize = 20;
pub(super) const CLICKS: &str = "clicks";
/// The name of the factor's column.
pub(super) const GROUP: &str = "delivery";

/// One numeric column.
#[derive(Clone, Debug)]
pub(super) struct Predictor {
    pub name: String,
    pub resource: String,
    pub week: u32,
    /// Whether it is a share of the items on offer, not a count.
    pub is_share: bool,
}

/// One row.
pub(super) struct Row {
    pub name: String,
    pub cohort: usize,
    /// Their index among the cohort's students in the whole course.
    student: usize,
    grade: Option<f64>,
}

pub(super) struct Design<'a> {
    pub rows: Vec<Row>,
    pub predictors: Vec<Predictor>,
    pub table: Table,
    /// Each cohort's level of the factor. There is no such column if they are all the same.
    pub groups: Vec<String>,
    /// Whether the levels are ways of delivery, not the cohorts' names.
    pub has_delivery: bool,
    pub has_same_chapters: bool,
    target: Target,
    /// The whole of each cohort.
    views: Vec<View<'a>>,
    settings: &'a Settings,
}

impl<'a> Design<'a> {
    pub(super) fn new(cohorts: &'a [Cohort], options: &Options) -> Result<Self, Error> {
        let Some(settings) = cohorts.first().map(|cohort| cohort.course().settings()) else {
            return Err(Error::TooLittle("the study needs a cohort; give one or more".into()));
        };
        Cohort::check_distinct(cohorts)?;
        let whole: Vec<View> = cohorts.iter().map(|cohort| cohort.course().view()).collect();
        let seen = cohorts.iter().map(|cohort| cohort.view(options.week)).collect::<Result<Vec<_>, _>>()?;
        // This refuses cohorts that cannot share a scale.
        let metrics = Cohort::metrics(cohorts, &whole)?;
        let has_same_chapters =
            metrics.iter().all(|found| found.chapters.numbers() == metrics[0].chapters.numbers());

        let (mut rows, mut counts, mut resources) = (Vec::new(), Vec::<Counts>::new(), Vec::new());
        for (cohort, (whole, seen)) in whole.iter().zip(&seen).enumerate() {
            let found = Resources::of(seen).map_err(|error| cohorts[cohort].locate(error))?;
            for ((student, weekly), later) in
                seen.students().iter().zip(found.weekly(seen)).zip(seen.places_in(whole))
            {
                // Predicting for those who have left already would flatter a forecast.
                let row = later.filter(|_| options.week.is_none() || student.is_enrolled).map(|i| Row {
                    name: whole.students()[i].name.clone(),
                    cohort,
                    student: i,
                    grade: whole.students()[i].grade,
                });
                if let Some(row) = row.filter(|row| options.target == Target::Idf || row.grade.is_some()) {
                    rows.push(row);
                    counts.push(weekly);
                }
            }
            resources.push(found);
        }
        if rows.len() < FEWEST_STUDENTS {
            let (what, remedy) = match options.target {
                Target::Idf => ("students", "add more cohorts"),
                Target::Grade => (
                    "students with a grade",
                    "give a roster with a numeric grade column, or add more cohorts",
                ),
            };
            return Err(Error::TooLittle(format!(
                "the study needs {FEWEST_STUDENTS} {what}, but there are {}; {remedy}",
                rows.len()
            )));
        }

        let deliveries: Option<Vec<String>> =
            whole.iter().map(|view| view.settings().delivery.clone()).collect();
        let has_delivery = deliveries.is_some();
        let groups =
            deliveries.unwrap_or_else(|| cohorts.iter().map(|cohort| cohort.name().to_owned()).collect());
        let table = Table::with_rows(rows.len());
        let mut design = Self {
            rows,
            predictors: Vec::new(),
            table,
            groups,
            has_delivery,
            has_same_chapters,
            target: options.target,
            views: whole,
            settings,
        };
        design.add_counts(&seen, &resources, &counts)?;
        design.add_factor()?;
        Ok(design)
    }

    fn add_counts(
        &mut self,
        views: &[View<'_>],
        resources: &[Resources],
        counts: &[Counts],
    ) -> Result<(), Error> {
        // Only the weeks that all cohorts have, or a column of zeros would stand for a cohort.
        let weeks = views.iter().map(View::weeks).min().unwrap_or(0) as usize;
        let mut names: Vec<Option<&String>> = vec![None];
        for name in resources.iter().flat_map(Resources::names) {
            names.extend((!names.contains(&Some(name))).then_some(Some(name)));
        }
        for name in names {
            let places: Vec<_> = resources
                .iter()
                .map(|found| found.names().iter().position(|found| Some(found) == name))
                .collect();
            let on_offer = |view: &View| {
                view.settings()
                    .resources
                    .iter()
                    .find(|found| Some(&found.name) == name)?
                    .available
                    .filter(|&n| n > 0)
            };
            let on_offer: Option<Vec<u32>> = views.iter().map(on_offer).collect();
            let mut columns = vec![vec![0.0; self.rows.len()]; weeks + 1];
            for (i, (row, counts)) in self.rows.iter().zip(counts).enumerate() {
                for week in counts.periods().filter(|week| week.number as usize <= weeks) {
                    let clicks = if name.is_none() {
                        week.clicks
                    } else {
                        places[row.cohort].map_or(0, |place| week.by_resource[place])
                    };
                    columns[week.number as usize][i] =
                        clicks as f64 / on_offer.as_ref().map_or(1.0, |items| items[row.cohort].into());
                }
            }
            let resource = match name.map(String::as_str) {
                None => CLICKS.to_owned(),
                Some(CLICKS) => format!("{CLICKS} (resource)"),
                Some(name) => name.to_owned(),
            };
            for (week, column) in (0..)
                .zip(columns)
                .filter(|(week, column)| *week > 0 || column.iter().any(|&clicks| clicks > 0.0))
            {
                let name = format!("{resource}_{week}");
                self.table = std::mem::take(&mut self.table).with(&name, column)?;
                self.predictors.push(Predictor {
                    name,
                    resource: resource.clone(),
                    week,
                    is_share: on_offer.is_some(),
                });
            }
        }
        Ok(())
    }

    /// The factor's levels. The first is the baseline: online if there is such a cohort, as in the paper.
    pub(super) fn levels(&self) -> Vec<String> {
        let mut levels = self
            .rows
            .iter()
            .map(|row| Some(self.groups[row.cohort].as_str()))
            .collect::<Factor>()
            .levels()
            .to_vec();
        levels.sort_by_key(|level| !level.eq_ignore_ascii_case("online"));
        levels
    }

    fn add_factor(&mut self) -> Result<(), Error> {
        let levels = self.levels();
        if levels.len() > 1 {
            let codes = self.rows.iter().map(|row| {
                levels.iter().position(|level| *level == self.groups[row.cohort]).map(|code| code as u32)
            });
            self.table =
                std::mem::take(&mut self.table).with(GROUP, Factor::new(levels.clone(), codes.collect())?)?;
        }
        Ok(())
    }

    /// Every row's IDF score, with the session threshold, chapters, release days and ranges of the `reference` rows.
    pub(super) fn idf(&self, reference: &[usize]) -> Result<Vec<f64>, Error> {
        let mut is_reference: Vec<Vec<bool>> =
            self.views.iter().map(|view| vec![false; view.students().len()]).collect();
        reference.iter().for_each(|&row| is_reference[self.rows[row].cohort][self.rows[row].student] = true);
        let known: Vec<View> =
            self.views.iter().zip(&is_reference).map(|(view, marks)| view.only(|i| marks[i])).collect();
        let (minutes, mut studies) = (Sessionizer::shared_gap(&known), Vec::new());
        for ((view, known), marks) in self.views.iter().zip(&known).zip(&is_reference) {
            let mut cohort = Study::of(view, &Chapters::of(known)?, &Sessionizer::with_gap(known, minutes));
            Study::set_delays(&mut cohort, |i| marks[i]);
            studies.push(cohort);
        }
        let study = |row: &Row| &studies[row.cohort][row.student];
        let scale = IdfScale::fit(reference.iter().map(|&row| study(&self.rows[row])), self.settings);
        Ok(self.rows.iter().map(|row| scale.score(study(row))).collect())
    }

    /// All the rows, with a target that owes nothing to those outside `reference`.
    pub(super) fn data(&self, reference: &[usize]) -> Result<Dataset, Error> {
        let target = match self.target {
            Target::Idf => self.idf(reference)?,
            Target::Grade => self.rows.iter().filter_map(|row| row.grade).collect(),
        };
        Ok(Dataset::new(self.table.clone(), target)?)
    }
}
