//! From a log in memory to each student's scores and weekly counts: the median seconds of each step.

use std::hint::black_box;
use std::time::Instant;

use engagement::Cohort;
use engagement::core::{Course, Metrics, Resources};
use engagement::stats::median;

use crate::Result;

const RUNS: usize = 11;

pub(crate) fn run(course: &str) -> Result {
    let cohort = Cohort::open(course)?;
    let runs = (0..RUNS).map(|_| laps(cohort.course())).collect::<Result<Vec<_>>>()?;
    for (step, name) in ["course", "view", "scores", "weekly", "total"].into_iter().enumerate() {
        println!("{name} {}", median(runs.iter().map(|run| run[step])).unwrap_or(f64::NAN));
    }
    Ok(())
}

fn laps(given: &Course) -> Result<[f64; 5]> {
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
