//! The communities as files.

use std::path::PathBuf;

use engagement_core::{Table, TableError};
use engagement_io::{Folder, Output, write_graphml};

use super::{CommunityStudy, Grouping, Half, STAGES};
use crate::cohort::folders;
use crate::rows::Rows;
use crate::{Error, output};

impl CommunityStudy {
    /// Writes `communities.csv`, `groups.csv` and `tree.graphml` into `folder`, or into a folder each for several
    /// cohorts, and `result.json` and `index.html`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is one of the inputs. Then none is.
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
    /// `communities.csv`: a row for each student. Those who are unplaced have no community.
    ///
    /// # Errors
    ///
    /// Only those of [`Table::with`].
    pub fn students_table(&self) -> Result<Table, TableError> {
        Rows::new(&self.students)
            .text("student", |member| &member.student)
            .optional("community", |member| member.community)
            .optional("early_lagger", |member| member.is_early_lagger)
            .optional("entropy_cov", |member| member.covs[STAGES.len() - 1])
            .table
    }

    /// `groups.csv`: a row for each community.
    ///
    /// # Errors
    ///
    /// Only those of [`Table::with`].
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
}
