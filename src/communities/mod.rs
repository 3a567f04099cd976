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
//! println!("{}", found.communities[0].traits[0].text);
//! # Ok::<(), engagement::Error>(())
//! ```

mod days;
mod findings;
mod grouping;
mod page;
mod steps;
mod traits;

pub use days::{Day, GroupDay};
pub use grouping::{Community, Grouping, Half, Member};
pub use steps::transition_counts;
pub use traits::Trait;

use std::path::{Path, PathBuf};

use engagement_core::{Progress, Table, TableError};
use engagement_graph::Cleaning;
use engagement_io::{Folder, Output, write_graphml};
use engagement_stats::{MannWhitney, holm, mann_whitney};
use serde::Serialize;

use crate::cohort::folders;
use crate::rows::Rows;
use crate::{Cohort, Error, output};

/// A class with more students than this gets the resampling checks only if [`Options::stability`] asks for them.
pub const LARGE_CLASS: usize = 1000;
/// Cohorts are compared after these weeks, and at their ends.
const STAGES: [Option<u32>; 3] = [Some(3), Some(7), None];

/// The settings of a [`CommunityStudy`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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

/// Whether two cohorts differ in the variation of their students' daily entropy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The week after which they are compared, or `None` for the end of each.
    pub week: Option<u32>,
    /// Their places in [`CommunityStudy::cohorts`].
    pub cohorts: [usize; 2],
    /// The test.
    pub test: MannWhitney,
    /// Its p-value, with Holm's correction for all the comparisons.
    pub adjusted_p: f64,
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
            comparisons: compare(&grouped),
            cohorts: grouped,
            inputs: cohorts.iter().flat_map(Cohort::files).map(Path::to_owned).collect(),
        })
    }

    /// Writes `communities.csv`, `groups.csv` and `tree.graphml` into `folder`, or into a folder each for several
    /// cohorts, and `result.json` and `index.html`.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        for (cohort, place) in
            self.cohorts.iter().zip(folders(self.cohorts.iter().map(|cohort| &*cohort.name)))
        {
            let found = &cohort.grouping;
            output.table(place.join("communities.csv"), &found.students_table()?)?;
            output.table(place.join("groups.csv"), &found.communities_table()?)?;
            let nodes = Rows::new(&found.students)
                .text("label", |member| &member.student)
                .optional("community", |member| member.community)
                .optional("grade", |member| member.grade)
                .table?;
            let edges = found.tree.iter().copied();
            output.file(place.join("tree.graphml"), |file| write_graphml(file, &nodes, "distance", edges))?;
        }
        output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}

impl Grouping {
    /// A row for each student. Those who are unplaced have no community.
    pub fn students_table(&self) -> Result<Table, TableError> {
        Rows::new(&self.students)
            .text("student", |member| &member.student)
            .optional("community", |member| member.community)
            .optional("early_lagger", |member| member.is_early_lagger)
            .optional("entropy_cov", |member| member.covs[STAGES.len() - 1])
            .table
    }

    /// A row for each community.
    pub fn communities_table(&self) -> Result<Table, TableError> {
        Rows::new(&self.communities)
            .number("community", |found| found.number)
            .number("size", |found| found.size)
            .optional("mean_grade", |found| found.mean_grade)
            .text("performers", |found| found.half.map_or("", Half::word))
            .optional("stability", |found| found.stability)
            .text("description", |found| found.description())
            .table
    }

    /// Each student's variation of daily entropy at one of the [`STAGES`].
    fn covs(&self, stage: usize) -> Vec<f64> {
        self.students.iter().filter_map(|member| member.covs[stage]).collect()
    }
}

fn compare(cohorts: &[CohortGrouping]) -> Vec<Comparison> {
    let mut found = Vec::new();
    for (stage, week) in STAGES.into_iter().enumerate() {
        let covs: Vec<_> = cohorts.iter().map(|cohort| cohort.grouping.covs(stage)).collect();
        for cohorts in
            (0..covs.len()).flat_map(|first| (first + 1..covs.len()).map(move |second| [first, second]))
        {
            let test = mann_whitney(&covs[cohorts[0]], &covs[cohorts[1]]);
            found.extend(test.map(|test| Comparison { week, cohorts, test, adjusted_p: test.p_value }));
        }
    }
    let adjusted = holm(&found.iter().map(|pair| pair.test.p_value).collect::<Vec<_>>());
    found.into_iter().zip(adjusted).map(|(pair, adjusted_p)| Comparison { adjusted_p, ..pair }).collect()
}
