//! Studies the forums of two made-up cohorts, and writes the study to `demo/forum`.

#![expect(clippy::print_stdout)]

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::forum::{ForumStudy, Options, Standing};
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let simulation = Simulation { students: 120, cohorts: 2, ..Simulation::default() };
    let cohorts: Vec<Cohort> = simulation.run()?.into_iter().map(Cohort::from).collect();
    let study = ForumStudy::run(&cohorts, &Options::default(), Progress::NONE)?;
    study.write("demo/forum")?;
    println!("These cohorts are made up.\n{}", study.findings.join("\n"));

    for student in study.cohorts[1].with_standing(Standing::Isolated) {
        println!("Nobody has answered {}.", student.name);
    }
    Ok(())
}
