//! Where results go, and in what form.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use crate::Error;

/// The hidden folder in which a run over many courses notes what it has done.
const RECORDS: &str = ".courses";
/// What the name of a folder of unfinished files begins with.
pub(super) const STAGING: &str = ".writing-";
/// Names that Windows keeps for itself, and those of the other folders among the results.
const TAKEN: [&str; 12] = [
    "_earlier",
    "con",
    "prn",
    "aux",
    "nul",
    "students",
    "weekly",
    "sessions",
    "chapters",
    "days",
    "idf_by_week",
    "transitions",
];
const IN_PARTITION: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// The kind of file for tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// See [`write_table`](crate::write_table).
    #[default]
    Csv,
    /// See [`write_parquet`](crate::write_parquet).
    #[cfg(feature = "parquet")]
    Parquet,
}

/// A folder for results. Any path converts into one, with tables as CSV.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    path: PathBuf,
    format: TableFormat,
    course: Option<String>,
    is_pseudonymised: bool,
}

impl<P: AsRef<Path>> From<P> for Folder {
    fn from(path: P) -> Self {
        Self::new(path, TableFormat::Csv)
    }
}

impl Folder {
    /// The folder at `path`, which need not exist.
    pub fn new(path: impl AsRef<Path>, format: TableFormat) -> Self {
        let path = Some(path.as_ref()).filter(|path| *path != "").unwrap_or(Path::new("."));
        Self { path: path.to_owned(), format, course: None, is_pseudonymised: false }
    }

    /// The same folder, for results under pseudonyms. Writing fails if it would leave them beside a table or a page
    /// that was written without, and so may name people. The hidden file `.pseudonymised` tells which are which.
    pub fn pseudonymised(self) -> Self {
        Self { is_pseudonymised: true, ..self }
    }

    /// One course among many needs no such check, as its record lists its files.
    pub(super) fn checks_leftovers(&self) -> bool {
        self.is_pseudonymised && self.course.is_none()
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The kind of file that its tables are.
    pub fn format(&self) -> TableFormat {
        self.format
    }

    /// The place for one course among many. Its files go in the subfolder [`name_for`](Self::name_for) gives, but a
    /// Parquet table goes in `TABLE/course=NAME/`, so that all the courses open as one table.
    pub fn of_course(&self, name: &str) -> Self {
        Self { course: Some(name.to_owned()), ..self.clone() }
    }

    /// A course's subfolder. It is the course's name if that suits every file system, and otherwise its letters and
    /// digits with a digest. Either way it does not depend on the other courses.
    pub fn name_for(course: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
        let lower = course.to_lowercase();
        let is_taken = TAKEN.contains(&&*lower)
            || lower.len() == 4 && (lower.starts_with("com") || lower.starts_with("lpt"));
        if (1..=80).contains(&course.len())
            && course.chars().all(is_plain)
            && course.trim() == course
            && !is_taken
        {
            return course.to_owned();
        }
        let words: Vec<&str> =
            course.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let digest = Sha256::digest(course).into_iter().take(4).map(|byte| format!("{byte:02x}"));
        words.join("-").chars().take(40).collect::<String>() + "~" + &digest.collect::<String>()
    }

    /// Refuses to be inside an input that is a folder of Parquet files, as the results would become part of that table.
    ///
    /// # Errors
    ///
    /// If it is.
    pub fn check_outside<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
        let existing =
            || self.path.ancestors().chain([Path::new(".")]).find_map(|path| path.canonicalize().ok());
        let holds_it = |input: &&Path| {
            input.canonicalize().is_ok_and(|input| existing().is_some_and(|own| own.starts_with(input)))
        };
        match inputs.into_iter().filter(|input| input.is_dir()).find(holds_it) {
            Some(input) => Err(Error::invalid(
                &self.path,
                format!("is inside the input {}; write somewhere else", input.display()),
            )),
            None => Ok(()),
        }
    }

    /// Keeps other runs over many courses out until the result is dropped, and clears away what a killed one left.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or another run has it.
    pub fn lock(&self) -> Result<File, Error> {
        let failed = |cause| Error::writing(&self.path, &cause);
        let lock = fs::create_dir_all(self.records())
            .and_then(|()| File::create(self.records().join("lock")))
            .map_err(failed)?;
        // Where the file system has no locks, the run goes on without.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::invalid(
                &self.path,
                "is being written by another run; wait for that, or choose another folder",
            ));
        }
        for entry in [&self.path, &self.records()].into_iter().flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(STAGING.as_bytes()) {
                fs::remove_dir_all(entry.path()).map_err(failed)?;
            }
        }
        Ok(lock)
    }

    /// The hidden subfolder in which a run over many courses notes what it has done.
    pub fn records(&self) -> PathBuf {
        self.path.join(RECORDS)
    }

    pub(crate) fn holds_results(path: &Path) -> bool {
        path.join(RECORDS).is_dir()
    }

    /// Where a file of this name goes, within the folder.
    pub(super) fn place_of_file(&self, name: &Path) -> PathBuf {
        PathBuf::from(self.course.as_deref().map(Self::name_for).unwrap_or_default()).join(name)
    }

    /// The same for a table, whose name ends in `.csv`.
    pub(super) fn place_of_table(&self, name: &Path) -> PathBuf {
        match &self.course {
            _ if self.format == TableFormat::Csv => self.place_of_file(name),
            Some(course) => name
                .with_extension("")
                .join(format!("course={}", utf8_percent_encode(course, IN_PARTITION)))
                .join("part-0.parquet"),
            None => name.with_extension("parquet"),
        }
    }
}
