//! A folder of results that appear only once they are all written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use engagement_core::Table;
use tempfile::TempDir;

use crate::{Error, write_table};

/// Files on their way into a folder.
///
/// They are written to a hidden folder inside it, and moved into place by [`commit`](Self::commit). If this is
/// dropped instead, what the folder held before is untouched.
#[derive(Debug)]
pub struct Output {
    folder: PathBuf,
    staging: TempDir,
    inputs: Vec<PathBuf>,
    names: Vec<PathBuf>,
}

impl Output {
    /// Makes the folder if need be. None of `inputs` will be overwritten, under whatever name.
    pub fn create<'a>(
        folder: impl AsRef<Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Error> {
        let folder =
            Some(folder.as_ref()).filter(|folder| *folder != "").unwrap_or(Path::new(".")).to_owned();
        let staging =
            fs::create_dir_all(&folder).and_then(|()| TempDir::with_prefix_in(".writing-", &folder));
        let staging = staging.map_err(|cause| Error::writing(&folder, &cause))?;
        Ok(Self {
            folder,
            staging,
            inputs: inputs.into_iter().map(Path::to_owned).collect(),
            names: Vec::new(),
        })
    }

    /// Writes one file, whose name may have folders in it.
    pub fn file(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let target = self.folder.join(&name);
        if self.inputs.iter().any(|input| same_file::is_same_file(input, &target).unwrap_or(false)) {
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
        self.names.push(name.as_ref().to_owned());
        Ok(())
    }

    /// Writes a table with [`write_table`].
    pub fn table(&mut self, name: impl AsRef<Path>, table: &Table) -> Result<(), Error> {
        self.file(name, |file| write_table(file, table))
    }

    /// Refuses another output that would put a file where this one does.
    pub fn check_apart(&self, other: &Self) -> Result<(), Error> {
        let shared = self.names.iter().find(|name| other.names.contains(name));
        match shared.filter(|_| same_file::is_same_file(&self.folder, &other.folder).unwrap_or(false)) {
            Some(name) => {
                Err(Error::invalid(&self.folder.join(name), "would be written twice; choose another name"))
            }
            None => Ok(()),
        }
    }

    /// Moves the files into place, and returns their paths.
    pub fn commit(self) -> Result<Vec<PathBuf>, Error> {
        let targets: Vec<PathBuf> = self.names.iter().map(|name| self.folder.join(name)).collect();
        for folder in targets.iter().filter_map(|target| target.parent()) {
            fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, &cause))?;
        }
        for (index, target) in targets.iter().enumerate() {
            fs::rename(self.staged(index), target).map_err(|cause| Error::writing(target, &cause))?;
        }
        Ok(targets)
    }

    fn staged(&self, index: usize) -> PathBuf {
        self.staging.path().join(index.to_string())
    }
}
