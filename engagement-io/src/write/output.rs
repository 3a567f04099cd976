//! A folder of results that appear only once they are all written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use engagement_core::Table;
use tempfile::TempDir;

use super::folder::STAGING;
use super::leftovers::{VOUCHER, vouch};
use crate::{Error, Folder, TableFormat, write_table};

/// Files on their way into a folder.
///
/// They are written to a hidden folder inside it, and moved into place by [`commit`](Self::commit). If this is
/// dropped instead, what the folder held before is untouched.
#[derive(Debug)]
pub struct Output {
    folder: Folder,
    staging: TempDir,
    inputs: Vec<PathBuf>,
    names: Vec<PathBuf>,
}

impl Output {
    /// Makes the folder if need be. None of `inputs` will be overwritten, under whatever name.
    ///
    /// # Errors
    ///
    /// If the folder cannot be written, or is inside an input.
    pub fn create<'a>(
        folder: impl Into<Folder>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        let (folder, inputs): (Folder, Vec<PathBuf>) =
            (folder.into(), inputs.into_iter().map(Path::to_owned).collect());
        folder.check_outside(inputs.iter().map(PathBuf::as_path))?;
        let staging =
            fs::create_dir_all(folder.path()).and_then(|()| TempDir::with_prefix_in(STAGING, folder.path()));
        let staging = staging.map_err(|cause| Error::writing(folder.path(), &cause))?;
        Ok(Self { folder, staging, inputs, names: Vec::new() })
    }

    /// Writes one file, whose name may have folders in it.
    ///
    /// # Errors
    ///
    /// If it is one of the inputs, or `write` or the disk fails.
    pub fn file(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.put(self.folder.place_of_file(name.as_ref()), write)
    }

    fn put(
        &mut self,
        name: PathBuf,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let target = self.folder.path().join(&name);
        if self.is_input(&target) {
            return Err(Error::invalid(
                &target,
                "is one of the inputs, and would be overwritten; write somewhere else",
            ));
        }
        let staged = self.staged(self.names.len());
        let attempt = || {
            if target.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut file = BufWriter::new(File::create(staged)?);
            write(&mut file)?;
            file.flush()
        };
        attempt().map_err(|cause| Error::writing(&target, &cause))?;
        self.names.push(name);
        Ok(())
    }

    /// Writes a table in the folder's [`TableFormat`]. Its name is the one that it has as CSV.
    ///
    /// # Errors
    ///
    /// Those of [`file`](Self::file).
    pub fn table(&mut self, name: impl AsRef<Path>, table: &Table) -> Result<(), Error> {
        let format = self.folder.format();
        self.put(self.folder.place_of_table(name.as_ref()), |file| match format {
            TableFormat::Csv => write_table(file, table),
            #[cfg(feature = "parquet")]
            TableFormat::Parquet => crate::write_parquet(file, table),
        })
    }

    /// Refuses another output that would put a file where this one does.
    ///
    /// # Errors
    ///
    /// If it would.
    pub fn check_apart(&self, other: &Self) -> Result<(), Error> {
        let shared = self.names.iter().find(|name| other.names.contains(name));
        match shared
            .filter(|_| same_file::is_same_file(self.folder.path(), other.folder.path()).unwrap_or(false))
        {
            Some(name) => Err(Error::invalid(
                &self.folder.path().join(name),
                "would be written twice; choose another name",
            )),
            None => Ok(()),
        }
    }

    /// Moves the files into place, and returns their paths.
    ///
    /// # Errors
    ///
    /// If a file cannot be moved, or the folder is for pseudonyms and would keep results with names.
    pub fn commit(self) -> Result<Vec<PathBuf>, Error> {
        let targets: Vec<PathBuf> = self.names.iter().map(|name| self.folder.path().join(name)).collect();
        if self.folder.checks_leftovers() {
            let staged = (0..targets.len()).map(|index| self.staged(index));
            let is_exempt = |path: &Path| targets.iter().any(|target| target == path) || self.is_input(path);
            let (voucher, path) = (vouch(&self.folder, staged, is_exempt)?, self.folder.path().join(VOUCHER));
            fs::write(&path, voucher).map_err(|cause| Error::writing(&path, &cause))?;
        }
        for folder in targets.iter().filter_map(|target| target.parent()) {
            fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, &cause))?;
        }
        for (index, target) in targets.iter().enumerate() {
            fs::rename(self.staged(index), target).map_err(|cause| Error::writing(target, &cause))?;
        }
        Ok(targets)
    }

    fn is_input(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false))
    }

    fn staged(&self, index: usize) -> PathBuf {
        self.staging.path().join(index.to_string())
    }
}
