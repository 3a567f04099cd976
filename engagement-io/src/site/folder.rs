//! The courses in a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use engagement_core::Progress;

use super::{Site, SiteCourse};
use crate::read::Sheet;
use crate::{CourseSource, Error, Folder};

const EXPORTS: [&str; 10] = ["csv", "tsv", "txt", "xlsx", "ods", "json", "jsonl", "ndjson", "gz", "parquet"];
const DEEPEST: usize = 8;

impl Site {
    /// Whether `path` is a folder of courses, rather than of one course or one Parquet table.
    pub fn is_folder(path: &Path) -> bool {
        path.is_dir() && !path.join("course.toml").exists() && !is_one_table(path)
    }

    /// Finds the courses in a folder and its subfolders: each course file, and each export that no course file names.
    /// `open` is [`CourseSource::open`], or that with changes of your own.
    ///
    /// # Errors
    ///
    /// If the folder cannot be read or has no course, or `progress` cancels.
    pub fn of_folder(
        folder: &Path,
        open: impl Fn(&Path) -> Result<CourseSource, Error>,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let mut paths = Vec::new();
        walk(folder, 0, &mut paths)?;
        let (files, exports): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| has_extension(path, "toml"));
        let course = |path: &PathBuf| {
            let source = open(path);
            let files = source.iter().flat_map(CourseSource::files);
            let size = files.filter_map(|file| Some(fs::metadata(file).ok()?.len())).sum();
            SiteCourse { name: name_in(folder, path), size, source }
        };
        let mut courses: Vec<SiteCourse> = files.iter().map(course).collect();
        let sources = courses.iter().flat_map(|course| &course.source);
        let named: BTreeSet<PathBuf> =
            sources.flat_map(CourseSource::files).filter_map(|file| file.canonicalize().ok()).collect();
        // A faulty course file names nothing, but its namesake is its log, which must not be scored without it.
        let faulty: BTreeSet<String> = courses
            .iter()
            .filter(|course| course.source.is_err())
            .map(|course| course.name.clone())
            .collect();
        let is_own = |path: &&PathBuf| {
            !path.canonicalize().is_ok_and(|path| named.contains(&path))
                && !faulty.contains(&name_in(folder, path))
        };
        let exports: Vec<&PathBuf> = exports.iter().filter(is_own).collect();
        courses.extend(exports.iter().copied().map(course));

        let mut seen = BTreeSet::new();
        for (course, path) in courses.iter_mut().zip(files.iter().chain(exports)) {
            if !seen.insert(course.name.to_lowercase()) {
                course.name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
                course.source =
                    Err(Error::invalid(path, "has the name of another course in the folder; rename one"));
            }
        }
        if courses.is_empty() {
            return Err(Error::invalid(folder, "holds no course file and no export; check the path"));
        }
        Self::new(title(folder), courses, progress)
    }
}

/// Whether a folder is one table in several Parquet files, rather than a file for each course.
fn is_one_table(folder: &Path) -> bool {
    let Ok(entries) = entries(folder) else { return false };
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_partition =
        |path: &PathBuf| path.is_dir() && name(path).contains('=') && !path.join("course.toml").exists();
    let is_part =
        |path: &PathBuf| ["part-", "part.", "data_"].iter().any(|start| name(path).starts_with(start));
    let has_courses = |path: &PathBuf| {
        Sheet::open(path, |_| 0)
            .is_ok_and(|sheet| sheet.header.find(&["course", "courseid", "code_module"]).is_some())
    };
    let are_parquet =
        !entries.is_empty() && entries.iter().all(|path| has_extension(path, "parquet") && path.is_file());
    has_extension(folder, "parquet")
        || entries.iter().any(is_partition)
        || are_parquet && (entries.iter().all(is_part) || has_courses(&entries[0]))
}

fn walk(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), Error> {
    if depth > DEEPEST {
        return Err(Error::invalid(
            folder,
            format!("is over {DEEPEST} folders deep, which is the limit; check for a link to itself"),
        ));
    }
    for path in entries(folder).map_err(|cause| Error::reading(folder, &cause))? {
        if !path.is_dir() {
            let is_readme = title(&path).eq_ignore_ascii_case("readme");
            found.extend(
                (!is_readme && EXPORTS.iter().chain(&["toml"]).any(|kind| has_extension(&path, kind)))
                    .then_some(path),
            );
        } else if path.join("course.toml").exists() {
            found.push(path.join("course.toml"));
        } else if Folder::holds_results(&path) {
            continue;
        } else if is_one_table(&path) {
            found.push(path);
        } else {
            walk(&path, depth + 1, found)?;
        }
    }
    Ok(())
}

/// What a folder holds, in order, but for hidden files, writers' markers and Excel's locks.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        !matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.' | b'_' | b'~', ..])
    });
    paths.sort();
    Ok(paths)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A file's or a folder's name, without the extensions that we know.
pub(super) fn title(path: &Path) -> String {
    let mut name = match path.file_name() {
        Some(name) => PathBuf::from(name),
        None => path.canonicalize().unwrap_or_default().file_name().unwrap_or_default().into(),
    };
    while EXPORTS.iter().chain(&["toml"]).any(|kind| has_extension(&name, kind)) {
        name.set_extension("");
    }
    name.to_string_lossy().into_owned()
}

/// `science-physics` for `science/physics.csv` and for `science/physics/course.toml`.
fn name_in(folder: &Path, path: &Path) -> String {
    let path = path.parent().filter(|_| path.ends_with("course.toml")).unwrap_or(path);
    let within = path.strip_prefix(folder).ok().and_then(Path::parent).into_iter().flatten();
    within.map(|name| name.to_string_lossy().into_owned()).chain([title(path)]).collect::<Vec<_>>().join("-")
}
