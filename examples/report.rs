//! Makes a report on a made-up course, in the folder `demo`.

#![expect(clippy::print_stdout)]

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::overview::{Options, Overview};
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let cohorts: Vec<Cohort> = Simulation::default().run()?.into_iter().map(Cohort::from).collect();
    Overview::run(&cohorts, &Options::default(), Progress::NONE)?.write("demo")?;
    println!("Open demo/index.html. The course in it is made up.");
    Ok(())
}
