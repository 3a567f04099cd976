//! The core's behaviour, against cases worked by hand and plain implementations of the definitions.

#![expect(clippy::unwrap_used)]

mod forum;
mod inference;
mod metrics;
mod properties;
mod roster;
mod sequences;

use engagement_core::{Course, Date, Event, LogBuilder, Settings, Time, View, date};

/// A Monday.
const START: Date = date(2024, 9, 30);
const VIEWED: &str = "Course module viewed";

/// The time at some minute of a day of the course.
fn at(day: i64, minute: i64) -> Time {
    Time::from_seconds(Time::try_from(START).unwrap().seconds() + 86_400 * day + 60 * minute).unwrap()
}

fn click<'a>(student: &'a str, day: i64, minute: i64, item: &'a str) -> Event<'a> {
    Event::new(student, at(day, minute), item).action(VIEWED)
}

fn builder<'a>(events: impl IntoIterator<Item = Event<'a>>) -> LogBuilder {
    let mut log = LogBuilder::new();
    events.into_iter().for_each(|event| log.push(event));
    log
}

fn weeks(weeks: u32) -> Settings {
    Settings { start: Some(START), weeks: Some(weeks), ..Settings::default() }
}

fn course<'a>(events: impl IntoIterator<Item = Event<'a>>, settings: Settings) -> Course {
    Course::new(builder(events).build(), None, settings).unwrap()
}

fn names(view: &View<'_>) -> Vec<String> {
    view.students().iter().map(|student| student.name.clone()).collect()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let agree =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(agree, "{found:?} is not {expected:?}");
}
