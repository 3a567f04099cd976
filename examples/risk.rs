//! Learns from one made-up cohort who fails or leaves, and lists who may need help in week 4 of the next.

#![expect(clippy::print_stdout)]

use engagement::core::simulate::Simulation;
use engagement::risk::{RiskList, Trained};
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let cohorts = Simulation { cohorts: 2, ..Simulation::default() }.run()?;
    let cohorts: Vec<Cohort> = cohorts.into_iter().map(Cohort::from).collect();
    let model = Trained::train(&cohorts[..1], 4, None)?;
    let list = RiskList::new(&cohorts[1], Some(4), Some(&model), Some(10))?;
    list.write("demo/risk")?;
    println!("These cohorts are made up.\n{}", list.findings.join("\n"));
    Ok(())
}
