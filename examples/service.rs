//! A service that keeps a course in memory, adds each day's events and scores everyone again. It uses only the core.
//!
//! `cargo run --release --example service -- 7000` prints what a day costs with that many made-up students.

#![expect(clippy::print_stdout)]

use std::time::Instant;

use engagement_core::simulate::Simulation;
use engagement_core::{Course, Error, Event, LogBuilder, Metrics, Settings};

/// One course, as a service would hold it.
struct Service {
    log: LogBuilder,
    settings: Settings,
}

impl Service {
    /// Scores are relative to the class, so one day's events change everyone's.
    fn add_day(&mut self, events: &[Event<'_>]) -> Result<Metrics, Error> {
        events.iter().for_each(|&event| self.log.push(event));
        Metrics::of(&Course::new(self.log.clone().build(), None, self.settings.clone())?.view())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let students = std::env::args().nth(1).map_or(Ok(200), |text| text.parse())?;
    // This stands in for your database.
    let source = Simulation { students, ..Simulation::default() }.run()?.remove(0);
    let view = source.view();
    let mut days = vec![Vec::new(); view.days() as usize];
    for student in view.students() {
        for (time, what, _) in student.events.iter() {
            let activity = &view.activities()[what.index()];
            let event = Event::new(&student.name, time, &view.items()[activity.item].name);
            days[view.calendar().day(time).max(0) as usize]
                .push(event.component(&activity.component).action(&activity.action));
        }
    }

    let (mut service, mut so_far) =
        (Service { log: LogBuilder::new(), settings: source.settings().clone() }, 0);
    for (day, events) in (1..).zip(&days) {
        let began = Instant::now();
        let scored = service.add_day(events)?.students.len();
        so_far += events.len();
        if day % 14 == 0 {
            let (new, taken) = (events.len(), began.elapsed().as_secs_f64() * 1000.0);
            println!(
                "day {day}: {new} new events, {so_far} in all, {scored} students scored in {taken:.2} ms"
            );
        }
    }
    Ok(())
}
