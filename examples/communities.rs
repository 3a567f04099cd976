//! Finds who studies alike in a made-up course with four styles, and writes the study to `demo/communities`.

#![expect(clippy::print_stdout)]

use engagement::communities::{CommunityStudy, Options};
use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::{Cohort, Error};

fn main() -> Result<(), Error> {
    let cohorts = [Cohort::from(Simulation::default().run()?.remove(0))];
    let study = CommunityStudy::run(&cohorts, &Options { k: Some(4), ..Options::default() }, Progress::NONE)?;
    study.write("demo/communities")?;
    for community in &study.cohorts[0].grouping.communities {
        println!("{} made-up students: {}", community.size, community.description());
    }
    Ok(())
}
