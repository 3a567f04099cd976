//! Makes a report on a made-up course, in the folder `demo`.

#![expect(clippy::print_stdout)]

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::metrics::Scoring;
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let cohorts: Vec<Cohort> = Simulation::default().run()?.into_iter().map(Cohort::from).collect();
    Scoring::run(&cohorts, None)?.write_report("demo", Progress::NONE)?;
    println!("Open demo/index.html. The course in it is made up.");
    Ok(())
}
