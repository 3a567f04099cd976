//! Finds the weeks that decide the grade in three made-up cohorts, and writes the study to `demo/drivers`.

#![expect(clippy::print_stdout)]

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::drivers::{Drivers, Options, Target};
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let simulation =
        Simulation { students: 100, cohorts: 3, grade_weeks: vec![3, 10], ..Simulation::default() };
    let cohorts: Vec<Cohort> = simulation.run()?.into_iter().map(Cohort::from).collect();
    let study =
        Drivers::run(&cohorts, &Options { target: Target::Grade, ..Options::default() }, Progress::NONE)?;
    study.write("demo/drivers")?;
    println!(
        "These cohorts are made up, and weeks 3 and 10 decide their grades.\n{}",
        study.findings.join("\n")
    );
    Ok(())
}
