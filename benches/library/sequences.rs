//! Reading a course, and then all the features that a classifier of its sequences needs: the catalogue, the path, the
//! distances and the imputed times.

use engagement::Cohort;
use engagement::core::sequences::{Trails, Yardstick};

use crate::{Result, show};

pub(crate) fn run(course: &str) -> Result {
    let cohort = show("reading", || Ok(Cohort::open(course)?))?;
    let view = cohort.course().view();
    show("features", || {
        let trails = Trails::of(&view)?;
        let everyone = trails.everyone();
        Ok(Yardstick::learn(&trails, &everyone).measure(&trails, &everyone))
    })?;
    Ok(())
}
