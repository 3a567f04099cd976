//! The main points of a cohort, in sentences for a lecturer.

use engagement_report::number;
use engagement_stats::{Correlation, quantile};

use super::{CohortReport, Measure, SILENT_DAYS, Status, StudentReport, Week};
use crate::words::{self, count, count_verb, list, percent};

/// With fewer students, a share or a correlation says more about chance than about the course.
const ENOUGH_STUDENTS: usize = 10;

pub(super) fn of(cohort: &CohortReport) -> Vec<String> {
    if cohort.clicks() == 0 {
        let reason = if cohort.notes.rows == 0 {
            "The log has no events"
        } else {
            "The log has no clicks by students in this course"
        };
        let never = never_clicked(cohort).filter(|_| !cohort.students.is_empty());
        return [format!("{reason}, so there is nothing to score.")].into_iter().chain(never).collect();
    }
    let findings = [
        Some(silence(cohort)),
        open_break(cohort),
        never_clicked(cohort),
        Some(typical(cohort)),
        trend(cohort),
        grades(cohort),
        outcomes(cohort),
        checks(cohort),
    ];
    findings.into_iter().flatten().collect()
}

fn names(students: &[&StudentReport]) -> String {
    list(students.iter().map(|student| &student.scores.student))
}

fn silence(cohort: &CohortReport) -> String {
    let Some(last_day) =
        cohort.last_day.filter(|&last| (last - cohort.start).get_days() + 1 >= SILENT_DAYS as i32)
    else {
        return format!(
            "The log covers under {SILENT_DAYS} days of the course, so it is too early to say who has gone silent."
        );
    };
    let (silent, left) = (cohort.with_status(Status::Silent), cohort.with_status(Status::Left).len());
    let (when, staying) = (words::date(last_day), count(cohort.students.len() - left, "student"));
    let staying = if left == 0 { staying } else { format!("{staying} still in the course") };
    let aside = if cohort.weeks.iter().any(|week| week.is_break) { ", breaks aside" } else { "" };
    let mut text = match silent.len() {
        0 => format!("By {when}, no student had been silent for {SILENT_DAYS} days or more{aside}."),
        n => format!(
            "By {when}, {} of the {staying} had been silent for {SILENT_DAYS} days or more{aside}: {}.",
            number(n as f64, 0),
            names(&silent)
        ),
    };
    if left > 0 {
        text += &format!(" {} left.", count_verb(left, "student", "has", "have"));
    }
    text
}

/// A class that has stopped looks like a class on holiday, so neither is taken for granted.
fn open_break(cohort: &CohortReport) -> Option<String> {
    let weeks: Vec<u32> =
        cohort.weeks.iter().filter(|week| week.is_open_break).map(|week| week.week).collect();
    let last_day = cohort.last_day.filter(|_| !weeks.is_empty())?;
    let mut away = cohort.with_status(Status::Active);
    away.retain(|student| {
        student.scores.last_seen.is_some_and(|time| (last_day - time.date()).get_days() >= SILENT_DAYS as i32)
    });
    (!away.is_empty()).then(|| {
        let (weeks, who) = (words::weeks(&weeks), count_verb(away.len(), "more student", "has", "have"));
        format!("The log ends with few students active in {weeks}, which is taken as a break. If teaching went on, {who} gone silent: {}.", names(&away))
    })
}

fn never_clicked(cohort: &CohortReport) -> Option<String> {
    if !cohort.sees_silent_students {
        let blind = "This report cannot see students who never clicked, because the log does not say who is enrolled.";
        return Some(format!("{blind} A roster would show them."));
    }
    let never = cohort.with_status(Status::NeverClicked);
    let who = count_verb(never.len(), "student", "has", "have");
    (!never.is_empty()).then(|| format!("{who} never clicked: {}.", names(&never)))
}

fn typical(cohort: &CohortReport) -> String {
    let median = |measure: Measure| cohort.median(|scores| measure.of(scores)).round() as u64;
    let opened = match cohort.chapters.len() {
        0 => String::new(),
        chapters => format!(
            " and opened {} of {}",
            cohort.median(|scores| scores.chapters_opened as f64).round(),
            count(chapters, "chapter")
        ),
    };
    format!(
        "The typical student made {} on {}{opened}.",
        count(median(Measure::Clicks), "click"),
        count(median(Measure::ActiveDays), "day")
    )
}

fn trend(cohort: &CohortReport) -> Option<String> {
    let taught = || cohort.weeks.iter().filter(|week| week.week > 0 && week.is_finished && !week.is_break);
    let (peak, last): (&Week, &Week) =
        (taught().rev().max_by_key(|week| week.active_students)?, taught().next_back()?);
    let since = match last.week == peak.week {
        true => String::new(),
        false => format!(
            " In week {}, the last full teaching week, it was {}.",
            last.week,
            number(last.active_students as f64, 0)
        ),
    };
    (taught().count() > 1).then(|| {
        format!(
            "The number of active students was highest in week {}, at {}.{since}",
            peak.week,
            number(peak.active_students as f64, 0)
        )
    })
}

fn grades(cohort: &CohortReport) -> Option<String> {
    let of = |measure| {
        cohort.agreements.iter().find(|found| found.measure == measure).map(|found| found.correlation)
    };
    let Correlation { rho, n, interval } = of(Measure::Idf).filter(|found| found.n >= ENOUGH_STUDENTS)?;
    let (low, high) = interval.unwrap_or((rho, rho));
    let verdict = match rho {
        _ if low <= 0.0 && high >= 0.0 => "There is no clear link between engagement and grades",
        ..0.0 => "More engaged students tended to get lower grades",
        ..0.3 => "More engaged students tended to get slightly higher grades",
        _ => "More engaged students tended to get higher grades",
    };
    let [rho_text, low, high] = [rho, low, high].map(|value| number(value, 2));
    let mut text = format!(
        "{verdict}: the rank correlation is {rho_text} (95% interval {low} to {high}, {}).",
        count(n, "student")
    );
    if let Some((clicks, days)) = of(Measure::Clicks).zip(of(Measure::ActiveDays)) {
        let [clicks_text, days_text] = [clicks.rho, days.rho].map(|value| number(value, 2));
        let moral = if clicks.rho.max(days.rho) > rho - 0.02 {
            ", so here a simple count does about as well or better"
        } else {
            ""
        };
        text += &format!(" Clicks alone give {clicks_text} and active days {days_text}{moral}.");
    }
    Some(text)
}

fn outcomes(cohort: &CohortReport) -> Option<String> {
    let known: Vec<(f64, bool)> =
        cohort.students.iter().filter_map(|student| Some((student.scores.idf, student.at_risk?))).collect();
    let cut = quantile(known.iter().map(|&(idf, _)| idf), 0.2)?;
    let (lowest, rest): (Vec<_>, Vec<_>) = known.iter().partition(|&&(idf, _)| idf <= cut);
    let share = |group: &[&(f64, bool)]| {
        percent(group.iter().filter(|(_, at_risk)| *at_risk).count() as f64 / group.len() as f64)
    };
    (known.len() >= ENOUGH_STUDENTS && !rest.is_empty()).then(|| {
        let (lowest_count, rest_count) = (number(lowest.len() as f64, 0), number(rest.len() as f64, 0));
        format!("Of the {lowest_count} least engaged students, {} failed or withdrew, against {} of the other {rest_count}.", share(&lowest), share(&rest))
    })
}

fn checks(cohort: &CohortReport) -> Option<String> {
    let warnings = cohort.notes.warnings.len();
    (warnings > 0).then(|| {
        format!(
            "{} a look before you act on these numbers: see “Data quality”.",
            count_verb(warnings, "point", "needs", "need")
        )
    })
}
