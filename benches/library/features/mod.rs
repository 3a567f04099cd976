//! Every public feature at three sizes: `features [FILTER [SEED [SIZES]]]`.
//!
//! It times those whose `group: name` holds FILTER, in any case, on made-up inputs from SEED, by default a fresh one.
//! SIZES is how many of the three to run. The lines that it prints have tabs between their cells.

/// A table of names and the work that each stands for, in which `?` may be used.
macro_rules! time {
    ($watch:expr, $($name:literal => $work:expr,)*) => {
        $(if $watch.wants($name) {
            $watch.record($name, || Ok($work));
        })*
    };
}

mod charts;
mod files;
mod graphs;
mod metrics;
mod models;
mod statistics;
mod studies;
mod text;

use std::error::Error;
use std::time::{Duration, UNIX_EPOCH};

use engagement::core::simulate::Simulation;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::{Result, fastest};

/// A name, the unit of size, the sizes, and the function that times the group at one of them.
type Group = (&'static str, &'static str, [usize; 3], fn(&mut Watch) -> Result);

const GROUPS: [Group; 9] = [
    ("Files", "students", [30, 300, 3_000], files::time),
    ("Metrics", "students", [70, 700, 7_000], metrics::time),
    ("Statistics", "values", [100, 10_000, 100_000], statistics::time),
    ("Models", "rows", [50, 400, 4_000], models::time),
    ("Communities", "students", [70, 700, 7_000], graphs::time_communities),
    ("Graphs", "nodes", [30, 300, 3_000], graphs::time),
    ("Text", "posts", [100, 1_000, 10_000], text::time),
    ("Charts", "points", [50, 700, 7_000], charts::time),
    ("Studies", "students", [120, 300, 3_000], studies::time),
];

/// Work that takes longer than this is run once.
const PATIENCE: Duration = Duration::from_millis(200);

pub(crate) fn run(options: &[&str]) -> Result {
    let filter = options.first().unwrap_or(&"").to_lowercase();
    let seed = options.get(1).map_or(Ok(UNIX_EPOCH.elapsed()?.as_secs()), |seed| seed.parse())?;
    let count = options.get(2).map_or(Ok(3), |count| count.parse())?;
    for (group, unit, sizes, time) in GROUPS {
        let mut watch = Watch { size: 0, column: 0, seed, group, filter: &filter, rows: Vec::new() };
        for (column, size) in sizes.into_iter().enumerate().take(count) {
            (watch.size, watch.column) = (size, column);
            match time(&mut watch) {
                Err(error) => watch.report(group, &*error),
                Ok(()) if watch.rows.is_empty() => break,
                Ok(()) => {}
            }
        }
        if !watch.rows.is_empty() {
            println!("# {group}\t{}\tgrowth", sizes.map(|size| format!("{size} {unit}")).join("\t"));
        }
        for (name, [small, usual, large]) in watch.rows {
            println!("{name:<44}\t{small:.9}\t{usual:.9}\t{large:.9}\t{:.1}", large / usual);
        }
    }
    Ok(())
}

/// Times one group's features.
struct Watch<'a> {
    size: usize,
    /// Which of the three sizes that is.
    column: usize,
    seed: u64,
    group: &'a str,
    filter: &'a str,
    /// Each feature's seconds at each size, or NaN where it did not run.
    rows: Vec<(String, [f64; 3])>,
}

impl Watch<'_> {
    fn random(&self) -> Pcg64 {
        Pcg64::seed_from_u64(self.seed)
    }

    fn simulation(&self) -> Simulation {
        Simulation { students: self.size, seed: self.seed, ..Simulation::default() }
    }

    fn wants(&self, name: &str) -> bool {
        format!("{}: {name}", self.group).to_lowercase().contains(self.filter)
    }

    /// Times some work, and then a use of its result, such as a fit and its predictions.
    fn pair<T, U>(
        &mut self,
        name: &str,
        (first, make): (&str, impl Fn() -> Result<T>),
        (second, apply): (&str, impl Fn(&T) -> Result<U>),
    ) {
        let [first, second] = [first, second].map(|step| format!("{name}, {step}"));
        if self.wants(&first) || self.wants(&second) {
            let made = self.record(&first, make);
            self.record(&second, || apply(made.as_ref().ok_or("the step before failed")?));
        }
    }

    fn record<T>(&mut self, name: &str, work: impl Fn() -> Result<T>) -> Option<T> {
        let row = self.rows.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.rows.push((name.into(), [f64::NAN; 3]));
            self.rows.len() - 1
        });
        let (seconds, result) = fastest(PATIENCE, work).map_err(|error| self.report(name, &*error)).ok()?;
        self.rows[row].1[self.column] = seconds;
        Some(result)
    }

    /// A failure does not stop the other features.
    fn report(&self, name: &str, error: &dyn Error) {
        eprintln!("{name} failed at size {} with the seed {}: {error}", self.size, self.seed);
    }
}
