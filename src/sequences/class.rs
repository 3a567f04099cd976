//! A cohort as the study sees it.

use engagement_core::View;
use engagement_core::sequences::{Rules, Trails};

use super::{Options, paths};
use crate::{Cohort, Error};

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
    pub(super) fn of_each(
        cohorts: &'a [Cohort],
        options: &Options,
        fallback: &Rules,
    ) -> Result<Vec<Self>, Error> {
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
