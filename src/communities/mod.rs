//! Who studies alike: communities of students by the steps that they take between items.
//!
//! This is the method of Mai, Crane and Bezbradica (Entropy 25(8):1225). It describes a course, and predicts nothing.
//!
//! ```
//! use engagement::communities::{CommunityStudy, Options};
//! use engagement::core::{Progress, simulate::Simulation};
//!
//! let cohorts = [Simulation { students: 80, ..Simulation::default() }.run()?.remove(0).into()];
//! let study = CommunityStudy::run(&cohorts, &Options { k: Some(4), ..Options::default() }, Progress::NONE)?;
//! let found = &study.cohorts[0].grouping;
//! assert_eq!((found.has_structure, found.communities.len()), (Some(true), 4));
//! println!("{}", found.communities[0].description());
//! # Ok::<(), engagement::Error>(())
//! ```

mod compare;
mod days;
mod findings;
mod grades;
mod grouping;
mod page;
mod sessions;
mod steps;
mod traits;
mod write;

pub use compare::Comparison;
pub use days::{Day, GroupDay};
pub use grades::Half;
pub use grouping::{Community, Grouping, Member};
pub use steps::transition_counts;
pub use traits::Trait;

use std::path::{Path, PathBuf};

use engagement_core::Progress;
use engagement_graph::Cleaning;
use serde::Serialize;

use crate::{Cohort, Error};

/// A class with more students than this gets the resampling checks only if [`Options::stability`] asks for them.
pub const LARGE_CLASS: usize = 1000;
/// Cohorts are compared after these weeks, and at their ends.
const STAGES: [Option<u32>; 3] = [Some(3), Some(7), None];

/// The settings of a [`CommunityStudy`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Options {
    /// The number of communities. The default is 8, or one for every five students if that is fewer.
    pub k: Option<usize>,
    /// How the correlations between students are cleaned.
    pub cleaning: Cleaning,
    /// Whether to test for structure and measure stability even in a [large class](LARGE_CLASS).
    pub stability: bool,
    /// Sees each course as it stood at the end of this week, and so without grades.
    pub week: Option<u32>,
    /// The seed of the resampling and the drawing. The communities do not depend on it.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { k: None, cleaning: Cleaning::default(), stability: false, week: None, seed: 1 }
    }
}

/// One cohort's result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CohortGrouping {
    /// Its name.
    pub name: String,
    /// What was found in it.
    #[serde(flatten)]
    pub grouping: Grouping,
}

/// The result of the study: the source of the tables, `result.json` and the page.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommunityStudy {
    /// The settings.
    pub options: Options,
    /// Whether any cohort came from the simulator.
    pub is_made_up: bool,
    /// Each cohort, grouped on its own.
    pub cohorts: Vec<CohortGrouping>,
    /// Every pair of cohorts, after weeks 3 and 7 and at the end.
    pub comparisons: Vec<Comparison>,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

impl CommunityStudy {
    /// Groups each cohort, and compares them.
    ///
    /// # Errors
    ///
    /// Those of [`Grouping::of`], or if a log does not reach the week.
    pub fn run(cohorts: &[Cohort], options: &Options, progress: Progress<'_>) -> Result<Self, Error> {
        let group = |cohort: &Cohort| match Grouping::of(&cohort.view(options.week)?, options, progress) {
            Ok(grouping) => Ok(CohortGrouping { name: cohort.name().to_owned(), grouping }),
            Err(Error::TooLittle(cause)) => Err(Error::TooLittle(format!("{}: {cause}", cohort.name()))),
            Err(error) => Err(cohort.place(error)),
        };
        let grouped: Vec<_> = cohorts.iter().map(group).collect::<Result<_, _>>()?;
        Ok(Self {
            options: options.clone(),
            is_made_up: cohorts.iter().any(Cohort::is_made_up),
            comparisons: compare::pairs(&grouped),
            cohorts: grouped,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        })
    }
}
