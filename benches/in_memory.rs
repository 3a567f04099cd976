//! Times the metrics on a log that is already in memory: `cargo bench --bench in_memory -- COURSE`.
//!
//! It prints the median seconds of each step. With no course it uses a made-up one. `compare.py` sets the total
//! beside polars.

#![expect(clippy::print_stdout)]

use std::hint::black_box;
use std::time::Instant;

use engagement::core::simulate::Simulation;
use engagement::core::{Course, Metrics, Resources};
use engagement::stats::median;
use engagement::{Cohort, Error};

const RUNS: usize = 11;

fn main() -> Result<(), Error> {
    let cohort = match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(path) => Cohort::open(path)?,
        None => Simulation { students: 7000, ..Simulation::default() }.run()?.remove(0).into(),
    };
    let runs = (0..RUNS).map(|_| run(cohort.course())).collect::<Result<Vec<_>, _>>()?;
    for (step, name) in ["course", "view", "scores", "weekly", "total"].into_iter().enumerate() {
        println!("{name} {:.5}", median(runs.iter().map(|run| run[step])).unwrap_or(f64::NAN));
    }
    Ok(())
}

/// Everything from a log, a roster and settings to each student's scores and weekly counts.
fn run(given: &Course) -> Result<[f64; 5], Error> {
    let (log, roster, settings) = (given.log().clone(), given.roster().cloned(), given.settings().clone());
    let began = Instant::now();
    let mut last = began;
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
    let (course, to_course) = (Course::new(log, roster, settings)?, lap());
    let (view, to_view) = (course.view(), lap());
    let (_scores, to_scores) = (black_box(Metrics::of(&view)?), lap());
    let (_weekly, to_weekly) = (black_box(Resources::of(&view)?.weekly(&view)), lap());
    Ok([to_course, to_view, to_scores, to_weekly, began.elapsed().as_secs_f64()])
}
