//! Keeps results under pseudonyms apart from those that name people, as the folder would be shared as a whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Error, Folder};

/// The hidden file that lists the digest of each result in a folder that was written under pseudonyms.
pub(super) const VOUCHER: &str = ".pseudonymised";
const KINDS: [&str; 5] = ["csv", "parquet", "html", "graphml", "jsonl"];

/// The text of a folder's [`VOUCHER`] once the `new` files have moved in, or an error if a result would be left there
/// that it does not vouch for. `is_exempt` tells the inputs, and the files that will be replaced.
pub(super) fn vouch(
    folder: &Folder,
    new: impl Iterator<Item = PathBuf>,
    is_exempt: impl Fn(&Path) -> bool,
) -> Result<String, Error> {
    let digest = |path: &Path| digest(path).map_err(|cause| Error::reading(path, &cause));
    let voucher = fs::read_to_string(folder.path().join(VOUCHER)).unwrap_or_default();
    let mut digests: BTreeSet<String> = new.map(|path| digest(&path)).collect::<Result<_, _>>()?;
    for path in results(folder).into_iter().filter(|path| !is_exempt(path)) {
        let digest = digest(&path)?;
        if !voucher.contains(&digest) {
            let problem =
                "was not written under pseudonyms, and may name people; delete it, or write to a new folder";
            return Err(Error::invalid(&path, problem));
        }
        digests.insert(digest);
    }
    Ok(digests.into_iter().map(|digest| digest + "\n").collect())
}

/// The files that may be results, in the folder and in its cohorts' numbered subfolders.
fn results(folder: &Folder) -> BTreeSet<PathBuf> {
    let entries = |path: &Path| fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_cohort = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // A run over many courses has its own records of their folders.
        name.split_once('-').is_some_and(|(number, _)| number.parse::<u8>().is_ok())
            && !folder.records().join(format!("{name}.json")).exists()
    };
    let is_result = |path: &PathBuf| {
        let is_of_kind = KINDS.iter().any(|kind| path.extension().is_some_and(|found| found == *kind));
        (is_of_kind || path.ends_with("result.json")) && path.is_file()
    };
    let below = entries(folder.path()).filter(is_cohort).flat_map(|path| entries(&path));
    entries(folder.path()).chain(below).filter(is_result).collect()
}

fn digest(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let block @ [_, ..] = file.fill_buf()? {
        let length = block.len();
        hasher.update(block);
        file.consume(length);
    }
    Ok(hasher.finalize().into_iter().map(|byte| format!("{byte:02x}")).collect())
}
