//! What a folder of results remembers of each course, so that a later run can skip it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use engagement_io::{Error, Fingerprint, Folder, Output};
use serde::{Deserialize, Serialize};

use super::course::{Member, Summary};

/// The subfolder for the results of courses that have failed, or are no longer among the inputs.
pub(super) const ASIDE: &str = "_earlier";

/// One course's last run. If it cannot be read, the course is run again.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The options of the run. There are none while its files are being replaced.
    pub settings: Option<String>,
    pub fingerprint: Fingerprint,
    /// The course's files, within the folder.
    pub files: BTreeSet<PathBuf>,
    pub summary: Summary,
    pub members: Vec<Member>,
}

impl Record {
    pub(super) fn load(folder: &Folder, course: &str) -> Option<Self> {
        Self::read(&folder.records().join(file_name(course)))
    }

    fn read(path: &Path) -> Option<Self> {
        let mut record: Self = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        record.files.retain(|file| file.components().all(|part| matches!(part, Component::Normal(_))));
        Some(record)
    }

    pub(super) fn save(&self, folder: &Folder, course: &str) -> Result<(), Error> {
        let mut output = Output::create(folder.records(), [])?;
        output.file(file_name(course), |file| Ok(serde_json::to_writer(file, self)?))?;
        output.commit().map(drop)
    }
}

fn file_name(course: &str) -> String {
    Folder::name_for(course) + ".json"
}

/// Takes away the results of every course but the `current` ones, as they would pass for this run's, and returns how
/// many courses had any. They are moved aside, or deleted if they might show names that this run hides.
pub(super) fn retire<'a>(
    folder: &Folder,
    current: impl Iterator<Item = &'a str>,
    hides_names: bool,
) -> Result<usize, Error> {
    let current: BTreeSet<PathBuf> = current.map(|course| folder.records().join(file_name(course))).collect();
    let records = fs::read_dir(folder.records()).into_iter().flatten().flatten().map(|entry| entry.path());
    let others =
        records.filter(|path| !current.contains(path)).filter_map(|path| Some((Record::read(&path)?, path)));
    let (aside, mut retired) = (folder.path().join(ASIDE), 0);
    let failed = |cause| Error::writing(&aside, &cause);
    for (record, path) in others {
        for file in &record.files {
            let (from, to) = (folder.path().join(file), aside.join(file));
            if from.is_file() {
                to.parent()
                    .map_or(Ok(()), fs::create_dir_all)
                    .and_then(|()| fs::rename(&from, &to))
                    .map_err(failed)?;
            }
            // This only works once the course's folder is empty.
            _ = from.parent().map(fs::remove_dir);
        }
        fs::remove_file(path).map_err(failed)?;
        retired += 1;
    }
    if hides_names && aside.exists() {
        fs::remove_dir_all(&aside).map_err(failed)?;
    }
    Ok(retired)
}
