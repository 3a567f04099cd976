//! From files to a course.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use engagement_core::forum::Forum;
use engagement_core::{Course, Directory, Log, Progress, Roster, Settings};
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::error::quote;
use crate::privacy::{self, Cast, Names};
use crate::read::read_text;
use crate::site::{Share, Site};
use crate::write::write_copy;
use crate::{
    DateOrder, Error, Field, ForumSummary, Identified, Key, LogOptions, LogSummary, Privacy, Removed,
    RosterFile, RosterSummary, course_file, is_forum, read_forum, read_logs,
};

const LARGEST_COURSE_FILE: u64 = 1 << 20;

/// A course's files and settings, before anything is read from the log. Change any field, then [`load`](Self::load).
#[derive(Clone, Debug)]
pub struct CourseSource {
    /// The log file, or several exports that may overlap. With none, the forum's posts are the log.
    pub logs: Vec<PathBuf>,
    /// See [`LogOptions::course`].
    pub course: Option<String>,
    /// The forum export.
    pub forum: Option<PathBuf>,
    /// The roster.
    pub roster: Option<RosterFile>,
    /// The settings.
    pub settings: Settings,
    /// See [`LogOptions::date_order`].
    pub date_order: Option<DateOrder>,
    /// See [`LogOptions::time_zone`].
    pub time_zone: Option<TimeZone>,
    /// See [`LogOptions::columns`].
    pub columns: BTreeMap<Field, String>,
    /// Who is read, and under what name.
    pub privacy: Privacy,
    /// The course file and its text, for the places of errors.
    pub(crate) course_file: Option<(PathBuf, String)>,
    /// For one course of a site-wide log, its rows.
    pub(crate) share: Option<Share>,
    /// The entries of [`Privacy::exclude`] that fit someone in another course of the site.
    pub(crate) found_elsewhere: Vec<String>,
}

/// How a course's files were understood.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// The name of the log file, without its folder.
    pub log_file: String,
    /// The log.
    pub log: LogSummary,
    /// Whether the course has no log of clicks, so that its events are the forum's posts.
    pub log_is_forum: bool,
    /// The roster, if there is one.
    pub roster: Option<RosterSummary>,
    /// The forum, if there is one.
    pub forum: Option<ForumSummary>,
    /// Whether names and ids were replaced with pseudonyms.
    pub is_pseudonymised: bool,
    /// Who was excluded or dropped by role.
    pub removed: Vec<Removed>,
    /// The staff who are scored like students, since [`Privacy::keep`] asks for them.
    pub scored_staff: Vec<String>,
}

/// What a course's files hold, before it is joined.
pub(crate) struct Contents {
    pub log: Log,
    pub roster: Option<Roster>,
    pub forum: Option<Forum>,
    pub settings: Settings,
    pub provenance: Provenance,
    /// How many people each entry of [`Privacy::exclude`] fitted.
    pub exclude_fits: Vec<usize>,
}

impl CourseSource {
    /// Opens a `.toml` course file, or a folder that holds a `course.toml`. Any other file, or a folder of Parquet,
    /// is taken as a log or a forum export, and stands for a course with every default.
    ///
    /// # Errors
    ///
    /// If a course file cannot be read, has an unknown key or an impossible value, or names no log or forum.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if Site::is_folder(path) {
            return Err(Error::invalid(
                path,
                "has no course.toml; name one course, or run all that are in it with `report` or `metrics`",
            ));
        }
        let path =
            Some(path.join("course.toml")).filter(|file| file.exists()).unwrap_or_else(|| path.to_owned());
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return course_file::parse(&path, read_text(&path, LARGEST_COURSE_FILE)?);
        }
        let (settings, columns, privacy) = Default::default();
        // A pipe can be read only once.
        let (logs, forum) =
            if path.is_file() && is_forum(&path) { (Vec::new(), Some(path)) } else { (vec![path], None) };
        Ok(Self {
            logs,
            course: None,
            forum,
            privacy,
            roster: None,
            settings,
            date_order: None,
            time_zone: None,
            columns,
            course_file: None,
            share: None,
            found_elsewhere: Vec::new(),
        })
    }

    /// Every file that the course is read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let others = [
            self.roster.as_ref().map(|roster| &roster.file),
            self.course_file.as_ref().map(|(path, _)| path),
        ];
        let files = others.into_iter().flatten().chain(&self.logs).chain(&self.forum).map(PathBuf::as_path);
        files.chain(self.privacy.key.as_ref().map(Key::path))
    }

    /// How the log is read.
    pub fn log_options(&self) -> LogOptions {
        let Self { date_order, time_zone, columns, course, .. } = self.clone();
        LogOptions { start: self.settings.start, date_order, time_zone, columns, course }
    }

    /// Reads the log, the roster and the forum, and applies [`privacy`](Self::privacy).
    ///
    /// # Errors
    ///
    /// Those of [`read_logs`], [`RosterFile::read`], [`read_forum`] and [`Course::new`]; and if an entry of
    /// [`Privacy::exclude`] fits nobody, or several people.
    pub fn load(&self, progress: Progress<'_>) -> Result<(Course, Provenance), Error> {
        self.load_with(self.read_log(progress)?, progress)
    }

    pub(crate) fn load_with(
        &self,
        log: Option<(Log, LogSummary)>,
        progress: Progress<'_>,
    ) -> Result<(Course, Provenance), Error> {
        let read = self.read_with(log, progress)?;
        self.check_excluded(&read, &[]).and_then(|()| self.join(read))
    }

    /// Loads several cohorts. Someone whom they all exclude need only be in one of them, and a key hides the people
    /// of each in the titles and posts of all, as a course is often copied from the year before.
    ///
    /// # Errors
    ///
    /// Those of [`load`](Self::load).
    pub fn load_all(sources: &[Self], progress: Progress<'_>) -> Result<Vec<(Course, Provenance)>, Error> {
        let (mut all, mut everyone) = (Vec::new(), Names::default());
        for source in sources {
            let read = source.read_files(source.read_log(progress)?)?;
            everyone.add_rows(source, &read.provenance.log.columns, progress)?;
            if sources.len() > 1 && source.privacy.key.is_some() {
                everyone.add_course(&read);
            }
            all.push(read);
        }
        let hide = |(source, read): (&Self, _)| source.hide(read, &everyone);
        let all: Vec<Contents> = sources.iter().zip(all).map(hide).collect::<Result<_, _>>()?;
        let entries = sources
            .iter()
            .zip(&all)
            .flat_map(|(source, read)| source.privacy.exclude.iter().zip(&read.exclude_fits));
        let found: Vec<&String> = entries.filter(|&(_, &fits)| fits > 0).map(|(entry, _)| entry).collect();
        let join = |(source, read): (&Self, Contents)| {
            source.check_excluded(&read, &found).and_then(|()| source.join(read))
        };
        sources.iter().zip(all).map(join).collect()
    }

    /// Writes the course under pseudonyms into `folder`, as `course.toml` with `log.csv`, `roster.csv` and
    /// `discussion.csv`, and returns the paths. Posts lose their subjects and text. Whatever needs neither is the
    /// same for the copy as for this course under its key.
    ///
    /// # Errors
    ///
    /// Those of [`load`](Self::load); if there is no [`Privacy::key`]; and if the folder has files of those names
    /// that are not from an earlier copy.
    pub fn write_pseudonymised(
        &self,
        folder: impl AsRef<Path>,
        progress: Progress<'_>,
    ) -> Result<Vec<PathBuf>, Error> {
        if self.privacy.key.is_none() {
            return Err(Error::invalid(
                self.main_file(),
                "cannot be given pseudonyms without a key; name a key file",
            ));
        }
        write_copy(self, &self.read_checked(progress)?, folder.as_ref())
    }

    /// Tells the holder of `key` whom some pseudonyms stand for, or the pseudonyms of some names or ids. With none
    /// `wanted`, it lists everyone.
    ///
    /// # Errors
    ///
    /// Those of reading the files, and if something that is wanted fits nobody.
    pub fn identify(
        &self,
        key: &Key,
        wanted: &[String],
        progress: Progress<'_>,
    ) -> Result<Vec<Identified>, Error> {
        let Contents { log, roster, forum, settings, .. } = &self.read_files(self.read_log(progress)?)?;
        let mut cast = Cast::new(log, roster.as_ref(), forum.as_ref(), settings, Some(key));
        cast.remove(&self.privacy);
        cast.identify(wanted).map_err(|unknown| {
            let problem =
                format!("has nobody who is {}; check the spelling, the key and the course", quote(unknown));
            Error::invalid(self.main_file(), problem)
        })
    }

    /// Gives an error about this course the file and the line that caused it.
    pub fn locate(&self, error: engagement_core::Error) -> Error {
        match (&error, &self.roster, &self.course_file) {
            (engagement_core::Error::RosterMismatch { .. }, Some(roster), _) => {
                Error::invalid(&roster.file, error)
            }
            (engagement_core::Error::Setting { key, .. }, _, Some((path, text))) => {
                Error::invalid(path, &error).at(course_file::line_of_key(text, key))
            }
            _ => Error::invalid(self.main_file(), error),
        }
    }

    fn main_file(&self) -> &Path {
        let main = self.logs.first().or(self.forum.as_ref()).map(PathBuf::as_path);
        main.or_else(|| self.files().next()).unwrap_or(Path::new("log"))
    }

    pub(crate) fn read_checked(&self, progress: Progress<'_>) -> Result<Contents, Error> {
        let read = self.read(progress)?;
        self.check_excluded(&read, &[]).map(|()| read)
    }

    pub(crate) fn read(&self, progress: Progress<'_>) -> Result<Contents, Error> {
        self.read_with(self.read_log(progress)?, progress)
    }

    fn read_with(&self, log: Option<(Log, LogSummary)>, progress: Progress<'_>) -> Result<Contents, Error> {
        let (read, mut others) = (self.read_files(log)?, Names::default());
        others.add_rows(self, &read.provenance.log.columns, progress)?;
        self.hide(read, &others)
    }

    /// Applies [`privacy`](Self::privacy). One course of a site knows the others already.
    fn hide(&self, read: Contents, others: &Names) -> Result<Contents, Error> {
        privacy::apply(read, self, self.share.as_ref().map_or(others, |share| &share.people))
    }

    /// The log, if there is one.
    pub(crate) fn read_log(&self, progress: Progress<'_>) -> Result<Option<(Log, LogSummary)>, Error> {
        self.settings.check().map_err(|error| self.locate(error))?;
        let log = match &self.share {
            Some(share) => share.log.read(share.course),
            None if self.logs.is_empty() => return Ok(None),
            None => read_logs(&self.logs, &self.log_options(), progress),
        };
        log.map(Some).map_err(|error| self.privacy.censor_error(error))
    }

    fn read_files(&self, log: Option<(Log, LogSummary)>) -> Result<Contents, Error> {
        let (options, censor) = (self.log_options(), |error| self.privacy.censor_error(error));
        let (forum, forum_summary) =
            self.forum.as_ref().map(|path| read_forum(path, &options)).transpose().map_err(censor)?.unzip();
        let (log, log_summary) = match (log, &forum, &self.roster) {
            (None, None, None) => {
                return Err(Error::invalid(self.main_file(), "has no log or forum; name one"));
            }
            (None, ..) => {
                let log = forum.as_ref().map(Forum::to_log).unwrap_or_default();
                let summary = summary_of_posts(&log, &forum_summary.clone().unwrap_or_default());
                (log, summary)
            }
            (Some(log), ..) => log,
        };
        let people =
            || Directory::new(log.people().map(|(person, _)| (person.name.as_str(), person.id.as_deref())));
        let roster = self.roster.as_ref().and_then(|roster| match &self.share {
            Some(share) => Some(roster.read_excerpt(share.roster.as_ref()?, &people(), &options)),
            None => Some(roster.read_for(&people(), &options)),
        });
        let (roster, roster_summary) = roster.transpose().map_err(censor)?.unzip();
        let provenance = Provenance {
            log_file: self.main_file().file_name().unwrap_or_default().to_string_lossy().into_owned(),
            log: log_summary,
            log_is_forum: self.logs.is_empty() && forum.is_some(),
            roster: roster_summary,
            forum: forum_summary,
            is_pseudonymised: false,
            removed: Vec::new(),
            scored_staff: Vec::new(),
        };
        Ok(Contents {
            log,
            roster,
            forum,
            settings: self.settings.clone(),
            provenance,
            exclude_fits: Vec::new(),
        })
    }

    /// A mistyped name would leave the student in. The message does not repeat it, as it is so nearly theirs.
    fn check_excluded(&self, read: &Contents, found_elsewhere: &[&String]) -> Result<(), Error> {
        for (number, (entry, &fits)) in (1..).zip(self.privacy.exclude.iter().zip(&read.exclude_fits)) {
            let problem = match fits {
                0 if !found_elsewhere.contains(&entry) && !self.found_elsewhere.contains(entry) => {
                    "matches nobody; write the name as the log spells it, or the user id".into()
                }
                2.. => format!("fits {fits} people; write the user id of the one who is meant"),
                _ => continue,
            };
            let problem = format!("has an entry, number {number}, that {problem}");
            return Err(self.locate(engagement_core::Error::Setting { key: "exclude", problem }));
        }
        Ok(())
    }

    fn join(&self, read: Contents) -> Result<(Course, Provenance), Error> {
        let Contents { log, roster, forum, mut settings, provenance, .. } = read;
        settings.students.extend(provenance.scored_staff.iter().cloned());
        let course = Course::new(log, roster, settings).map_err(|error| self.locate(error))?;
        Ok((forum.into_iter().fold(course, Course::with_forum), provenance))
    }
}

/// The summary of a log that was made from a forum's posts.
fn summary_of_posts(log: &Log, forum: &ForumSummary) -> LogSummary {
    let (first, last) = log.span().unzip();
    LogSummary {
        events: log.len() as u64,
        users: log.people().len(),
        first,
        last,
        separator: forum.separator,
        encoding: forum.encoding,
        ..LogSummary::default()
    }
}
