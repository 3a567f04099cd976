//! Learns grade bands from the first six weeks of two made-up cohorts, scores a third, and writes both studies to
//! `demo/sequences`.

#![expect(clippy::print_stdout)]

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::sequences::{Options, Sequences};
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let simulation = Simulation { students: 80, cohorts: 3, ..Simulation::default() };
    let cohorts: Vec<Cohort> = simulation.run()?.into_iter().map(Cohort::from).collect();
    let (past, new) = cohorts.split_at(2);

    let study = Sequences::run(past, &Options { week: Some(6), ..Options::default() }, Progress::NONE)?;
    study.write("demo/sequences/past")?;
    let scored = Sequences::score(new, study.trained()?, &Options::default())?;
    scored.write("demo/sequences/new")?;
    println!("These cohorts are made up.\n{}", scored.findings.join("\n"));
    Ok(())
}
