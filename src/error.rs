//! What can go wrong in a study.

use engagement_core::{Cancelled, TableError};

/// Why a study failed. It displays as one message for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] engagement_io::Error),
    /// A course could not be built or measured.
    #[error(transparent)]
    Course(#[from] engagement_core::Error),
    /// A model could not be fitted.
    #[error(transparent)]
    Model(#[from] engagement_models::Error),
    /// A graph or its communities could not be computed.
    #[error(transparent)]
    Graph(#[from] engagement_graph::Error),
    /// Posts could not be analysed.
    #[error(transparent)]
    Text(#[from] engagement_text::Error),
    /// The data hold too little for the study.
    #[error("{0}")]
    TooLittle(String),
    /// One cohort was given twice, so a model would be tested on students whom it had learnt from.
    #[error("{0} is given twice, so its students would count twice; give each cohort once")]
    RepeatedCohort(String),
    /// The week that was asked for has not begun in the log.
    #[error("{course} has no week {week}: {}", match last {
        0 => "its log has nothing from the start on; check the log and the start".to_owned(),
        last => format!("its log reaches week {last}; ask for a week from 1 to {last}"),
    })]
    Week {
        /// The course's name.
        course: String,
        /// The week that was asked for.
        week: u32,
        /// The last week that the log reaches.
        last: u32,
    },
    /// Simulating would overwrite a file that is not from a simulation.
    #[error("{0} exists and is not from a simulation, so it would be lost; choose an empty folder")]
    NotSimulated(std::path::PathBuf),
}

impl Error {
    /// Whether a progress callback stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::File(error) => error.kind() == engagement_io::ErrorKind::Cancelled,
            Self::Course(engagement_core::Error::Cancelled(_))
            | Self::Model(engagement_models::Error::Cancelled(_))
            | Self::Graph(engagement_graph::Error::Cancelled(_))
            | Self::Text(engagement_text::Error::Cancelled(_)) => true,
            _ => false,
        }
    }
}

impl From<TableError> for Error {
    fn from(error: TableError) -> Self {
        Self::Course(error.into())
    }
}

impl From<Cancelled> for Error {
    fn from(error: Cancelled) -> Self {
        Self::Course(error.into())
    }
}
