//! Tells whether a course has changed since it was last loaded.

use std::fs::{self, File};
use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;

use engagement_core::{Course, Progress};
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

use crate::{CourseSource, Error, Provenance};

/// A digest of all that a course is loaded from. Another version of this crate, or another kind of machine, may give
/// another for the same course.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl CourseSource {
    /// The course's fingerprint and, unless that is the `known` one, the course.
    ///
    /// It covers the settings and the files' contents, whatever their dates. Of a site's log and roster it covers
    /// this course's rows alone.
    ///
    /// # Errors
    ///
    /// Those of [`load`](Self::load).
    pub fn load_if_changed(
        &self,
        known: Option<Fingerprint>,
        progress: Progress<'_>,
    ) -> Result<(Fingerprint, Option<(Course, Provenance)>), Error> {
        let (mut hasher, is_shared) = (FixedState::default().build_hasher(), self.share.is_some());
        let log = if is_shared { self.read_log(progress)? } else { None };
        // The lines of unreadable rows move when another course grows.
        let own = log.as_ref().map(|(log, summary)| {
            (log, summary.events, summary.unreadable_rows, &summary.skipped, summary.is_cut_short)
        });
        (format!("{self:?}"), own).hash(&mut hasher);
        let is_sites = |file: &Path| {
            self.logs.iter().chain(self.roster.as_ref().map(|roster| &roster.file)).any(|found| found == file)
        };
        for file in self.files().filter(|file| !(is_shared && is_sites(file))) {
            hash_contents(file, &mut hasher).map_err(|cause| Error::reading(file, &cause))?;
        }
        let fingerprint = Fingerprint(hasher.finish());
        let load = || self.load_with(if is_shared { log } else { self.read_log(progress)? }, progress);
        Ok((fingerprint, (known != Some(fingerprint)).then(load).transpose()?))
    }
}

fn hash_contents(path: &Path, hasher: &mut impl Hasher) -> io::Result<()> {
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        paths.hash(hasher);
        return paths.iter().try_for_each(|path| hash_contents(path, hasher));
    }
    let (mut file, mut block) = (File::open(path)?, Vec::with_capacity(1 << 18));
    while file.by_ref().take(1 << 18).read_to_end(&mut block)? > 0 {
        block.hash(hasher);
        block.clear();
    }
    Ok(())
}
