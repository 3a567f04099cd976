//! From a course's transition counts to its communities.

use engagement::Cohort;
use engagement::communities::transition_counts;
use engagement::graph::{Communities, Progress};

use crate::{Result, show};

pub(crate) fn run(course: &str) -> Result {
    let counts = transition_counts(&Cohort::open(course)?.course().view())?;
    show("total", || Ok(Communities::default().run(&counts, Progress::NONE)?))?;
    Ok(())
}
