//! Many courses at once: those of a site-wide log, or of a folder.

mod fingerprint;
mod folder;

pub use fingerprint::Fingerprint;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use engagement_core::{Course, Directory, Progress};

use crate::log::{Spill, Split, read_or_split};
use crate::privacy::Names;
use crate::roster::Excerpt;
use crate::{CourseSource, Error, Provenance, Unreadable};

/// Courses that are ready to be loaded one by one, on any thread.
///
/// ```
/// use engagement_core::Progress;
/// use engagement_io::{CourseSource, Loaded};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("site.csv");
/// std::fs::write(&path, "course,student,time\nMaths,s1,2024-09-30 09:00\nArt,s1,2024-09-30 10:00\n")?;
/// let Loaded::Many(site) = CourseSource::open(&path)?.load_or_split(folder.path(), Progress::NONE)? else { panic!() };
/// for course in site.courses {
///     let (course, _) = course.source?.load(Progress::NONE)?;
///     assert_eq!(course.log().len(), 1);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Site {
    /// The name in its course file, or else that of its log or folder.
    pub name: String,
    /// Its courses, in the order of their names.
    pub courses: Vec<SiteCourse>,
    /// The rows of the log that are of no course, such as those for logging in.
    pub rows_outside: u64,
    /// How many rows of the log could not be read well enough to tell their course.
    pub unreadable_rows: u64,
    /// The first of those.
    pub unreadable: Vec<Unreadable>,
}

/// One course of a [`Site`].
#[derive(Debug)]
#[non_exhaustive]
pub struct SiteCourse {
    /// Its value in the course column, without any name that a key hides, or its file's place in the folder. No other
    /// has it, in any letter case.
    pub name: String,
    /// Its rows, or its files' bytes: enough to tell large courses from small.
    pub size: u64,
    /// How to load it, unless its course file is faulty.
    pub source: Result<CourseSource, Error>,
}

/// What a log turned out to hold.
#[derive(Debug)]
pub enum Loaded {
    /// One course, and how its files were understood.
    One(Box<(Course, Provenance)>),
    /// Several.
    Many(Site),
}

/// One course's share of a site's files.
#[derive(Clone)]
pub(crate) struct Share {
    pub log: Arc<Spill>,
    pub course: usize,
    pub roster: Option<Excerpt>,
    /// Anybody on the site may be named in a title.
    pub people: Arc<Names>,
}

/// Only what is the course's own, since that goes into its fingerprint.
impl fmt::Debug for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Share")
            .field("roster", &self.roster.as_ref().map(Excerpt::cells))
            .finish_non_exhaustive()
    }
}

impl CourseSource {
    /// Does as [`load`](Self::load) does, unless the log has several courses and [`course`](Self::course) picks none.
    /// Then its rows are sorted by course into a nameless temporary file in `scratch`, at 12 bytes each, and every
    /// course gets these settings. A roster needs a `course` column too.
    ///
    /// # Errors
    ///
    /// Those of `load`; if `scratch` is full; and for several courses with a forum, or with a roster that does not
    /// tell them apart.
    pub fn load_or_split(&self, scratch: &Path, progress: Progress<'_>) -> Result<Loaded, Error> {
        if self.logs.is_empty() || self.course.is_some() {
            return self.load(progress).map(|loaded| Loaded::One(loaded.into()));
        }
        self.settings.check().map_err(|error| self.locate(error))?;
        let censor = |error| self.privacy.censor_error(error);
        match read_or_split(&self.logs, &self.log_options(), Some(scratch), progress).map_err(censor)? {
            Split::One(log) => self.load_with(Some(*log), progress).map(|loaded| Loaded::One(loaded.into())),
            Split::Many(log) => self.share_out(log, progress).map(Loaded::Many).map_err(censor),
        }
    }

    fn share_out(&self, log: Arc<Spill>, progress: Progress<'_>) -> Result<Site, Error> {
        if let Some(forum) = &self.forum {
            return Err(Error::invalid(
                forum,
                "is one course's forum, but the log has several; choose one with `course`",
            ));
        }
        let rosters: BTreeMap<String, Excerpt> =
            self.roster.as_ref().map(|roster| roster.by_course()).transpose()?.unwrap_or_default();
        if let Some(roster) = self
            .roster
            .as_ref()
            .filter(|_| !log.courses().any(|(_, name, _)| rosters.contains_key(&name.to_lowercase())))
        {
            return Err(Error::invalid(
                &roster.file,
                "has none of the log's courses; write them as the log does",
            ));
        }
        let (people, mut taken) = (Arc::new(self.people_of_site(&log, &rosters, progress)?), BTreeSet::new());
        let course = |(course, name, rows): (usize, &str, usize)| {
            let roster = rosters.get(&name.to_lowercase()).cloned();
            let share = Share { log: Arc::clone(&log), course, roster, people: Arc::clone(&people) };
            let mut source = Self { course: Some(name.into()), share: Some(share), ..self.clone() };
            // Two courses may have been named after one person.
            let name = self.privacy.public_name(name, &people);
            let name = (1..)
                .map(|number| if number == 1 { name.clone() } else { format!("{name} ({number})") })
                .find(|name| taken.insert(name.to_lowercase()))
                .unwrap_or_default();
            source.settings.name = Some(name.clone());
            SiteCourse { name, size: rows as u64, source: Ok(source) }
        };
        let (outside, courses): (Vec<_>, Vec<_>) = log.courses().partition(|(_, name, _)| name.is_empty());
        let (unreadable_rows, mut unreadable) = log.strays().clone();
        // A row that is out of shape may have a name in any cell.
        unreadable
            .iter_mut()
            .filter(|_| self.privacy.hides_names())
            .for_each(|row| row.cause = "it cannot be read".into());
        let name = self.settings.name.clone().unwrap_or_else(|| folder::title(&self.logs[0]));
        let name = self.privacy.public_name(&name, &people);
        let site = Site::new(name, courses.into_iter().map(course).collect(), progress)?;
        Ok(Site {
            rows_outside: outside.iter().map(|&(.., rows)| rows as u64).sum(),
            unreadable_rows,
            unreadable,
            ..site
        })
    }

    /// Everyone in a site's log and roster, if a key is to hide them.
    fn people_of_site(
        &self,
        log: &Spill,
        rosters: &BTreeMap<String, Excerpt>,
        progress: Progress<'_>,
    ) -> Result<Names, Error> {
        let (mut people, options) = (Names::default(), self.log_options());
        people.add_rows(self, &log.headings(), progress)?;
        if let (Some(file), Some(_)) = (&self.roster, &self.privacy.key) {
            // Rows that cannot be read are reported when their course's turn comes.
            let read =
                rosters.values().flat_map(|rows| file.read_excerpt(rows, &Directory::new([]), &options));
            read.for_each(|(roster, _)| people.add_roster(&roster));
        }
        Ok(people)
    }
}

impl Site {
    fn new(name: String, mut courses: Vec<SiteCourse>, progress: Progress<'_>) -> Result<Self, Error> {
        courses.sort_by(|a, b| a.name.cmp(&b.name));
        let mut sources: Vec<_> =
            courses.iter_mut().filter_map(|course| course.source.as_mut().ok()).collect();
        let found = find_excluded(&sources, progress)?;
        for source in &mut sources {
            source.found_elsewhere =
                source.privacy.exclude.iter().filter(|entry| found.contains(*entry)).cloned().collect();
        }
        Ok(Self { name, courses, rows_outside: 0, unreadable_rows: 0, unreadable: Vec::new() })
    }
}

/// Someone whom several courses exclude need only be in one. That is settled first, so that a mistyped name stops
/// every course before the student is written anywhere.
fn find_excluded(sources: &[&mut CourseSource], progress: Progress<'_>) -> Result<BTreeSet<String>, Error> {
    let (mut uses, mut found) = (BTreeMap::<&String, usize>::new(), BTreeSet::new());
    sources
        .iter()
        .flat_map(|source| &source.privacy.exclude)
        .for_each(|entry| *uses.entry(entry).or_default() += 1);
    for source in sources {
        let entries = &source.privacy.exclude;
        if entries.iter().any(|entry| uses[entry] > 1 && !found.contains(entry)) {
            match source.read(progress) {
                Ok(read) => found.extend(
                    entries
                        .iter()
                        .zip(read.exclude_fits)
                        .filter(|&(_, fits)| fits > 0)
                        .map(|(entry, _)| entry.clone()),
                ),
                Err(error) if error.kind() == crate::ErrorKind::Cancelled => return Err(error),
                // It fails again when its turn comes, and is reported then.
                Err(_) => {}
            }
        }
    }
    Ok(found)
}
