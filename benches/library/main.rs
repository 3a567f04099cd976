//! Times the library from within: `cargo bench --bench library -- NAME ARGUMENT...`.
//!
//! `benches/performance.py` runs these beside their peers. They share one target, since each costs minutes of
//! link-time optimisation.

#![expect(clippy::print_stdout, clippy::print_stderr)]

mod communities;
mod features;
mod forum;
mod lstm;
mod metrics;
mod sequences;
mod tuner;

use std::hint::black_box;
use std::time::{Duration, Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "give one of:
  features [FILTER [SEED [SIZES]]]
  metrics COURSE
  communities COURSE
  sequences COURSE
  forum FORUM.csv network|lsa|weekly|keywords
  tuner TABLE.csv CANDIDATES
  lstm";

fn main() -> Result {
    // Cargo adds flags of its own.
    let arguments: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["features", ref options @ ..] => features::run(options),
        ["metrics", course] => metrics::run(course),
        ["communities", course] => communities::run(course),
        ["sequences", course] => sequences::run(course),
        ["forum", file, step] => forum::run(file, step),
        ["tuner", table, candidates] => tuner::run(table, candidates.parse()?),
        ["lstm"] => lstm::run(),
        [] => {
            eprintln!("{USAGE}");
            Ok(())
        }
        _ => Err(USAGE.replace('\n', "").into()),
    }
}

/// The least seconds of five runs, or of as many as begin within `patience`, and the last run's result.
fn fastest<T>(patience: Duration, work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let (first, mut least, mut runs) = (Instant::now(), f64::INFINITY, 0);
    loop {
        let began = Instant::now();
        let result = black_box(work()?);
        least = least.min(began.elapsed().as_secs_f64());
        runs += 1;
        if runs == 5 || first.elapsed() >= patience {
            return Ok((least, result));
        }
    }
}

/// Prints a line such as `reading 0.25`, with the fastest run's seconds.
fn show<T>(name: &str, work: impl Fn() -> Result<T>) -> Result<T> {
    let (seconds, result) = fastest(Duration::from_secs(2), work)?;
    println!("{name} {seconds}");
    Ok(result)
}
