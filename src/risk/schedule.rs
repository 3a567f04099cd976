//! The order of the cohorts and the weeks that a backtest goes through.

use std::collections::BTreeSet;

use engagement_core::{Date, Progress};

use crate::{Cohort, Error};

pub(super) fn start(cohort: &Cohort) -> Date {
    cohort.course().calendar().start()
}

/// There is at least one.
pub(super) fn oldest_first(cohorts: &[Cohort]) -> Result<Vec<&Cohort>, Error> {
    if cohorts.is_empty() {
        return Err(Error::TooLittle("a backtest needs a cohort; give one or more".into()));
    }
    Cohort::check_distinct(cohorts)?;
    let mut sorted: Vec<&Cohort> = cohorts.iter().collect();
    sorted.sort_by_key(|cohort| start(cohort));
    Ok(sorted)
}

/// Tests each of the weeks that were `asked` for, once and in order, or else those of the `usual` ones that the data
/// allow. There is at least one result.
pub(super) fn each_week<T>(
    asked: Option<&[u32]>,
    usual: impl IntoIterator<Item = u32>,
    progress: Progress<'_>,
    mut test: impl FnMut(u32, Progress<'_>) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let weeks: BTreeSet<u32> =
        asked.map_or_else(|| usual.into_iter().collect(), |weeks| weeks.iter().copied().collect());
    let (mut results, mut first_refusal) = (Vec::new(), None);
    for (index, &week) in weeks.iter().enumerate() {
        let result = progress.part("Backtesting", index, weeks.len(), |part| {
            part.report("", 0, 1)?;
            test(week, part)
        });
        match result {
            Err(error @ (Error::TooLittle(_) | Error::Week { .. })) if asked.is_none() => {
                first_refusal.get_or_insert(error);
            }
            result => results.push(result?),
        }
    }
    if results.is_empty() {
        let no_weeks = || Error::TooLittle("a backtest needs a week; give one or more".into());
        return Err(first_refusal.unwrap_or_else(no_weeks));
    }
    Ok(results)
}

/// Refuses to test on students who are all of one kind.
pub(super) fn check_tested(labels: &[bool], cohort: &Cohort, week: u32) -> Result<(), Error> {
    let which = match (labels.contains(&true), labels.contains(&false)) {
        (true, true) => return Ok(()),
        (true, false) => "all",
        (false, _) => "none",
    };
    Err(Error::TooLittle(format!(
        "{which} of the students of {} who are tested in week {week} are at risk, so there is no AUC; check the \
         outcomes, or test another cohort",
        cohort.name()
    )))
}
