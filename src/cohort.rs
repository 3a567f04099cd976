//! A course, with where it came from.

use std::path::{Path, PathBuf};

use engagement_core::{Chapters, Course, Item, Metrics, Progress, View, simulate};
use engagement_io::{CourseSource, Provenance};

use crate::Error;

/// One run of a course, ready for a study. Open it from files, or convert a [`Course`] into one.
#[derive(Clone, Debug)]
pub struct Cohort {
    name: String,
    course: Course,
    files: Option<(CourseSource, Provenance)>,
}

impl Cohort {
    /// Reads a course file, a bare log or a forum export.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or understood, or a setting is impossible. The error names the file and the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(CourseSource::open(path)?, Progress::NONE)
    }

    /// Reads a course whose settings you may have changed, and reports progress.
    ///
    /// # Errors
    ///
    /// Those of [`open`](Self::open), or if `progress` cancels.
    pub fn load(source: CourseSource, progress: Progress<'_>) -> Result<Self, Error> {
        let loaded = source.load(progress)?;
        Ok(Self::of_files(source, loaded))
    }

    /// Reads several cohorts. Someone whom they all exclude need only be in one of them.
    ///
    /// # Errors
    ///
    /// Those of [`load`](Self::load).
    pub fn load_all(sources: Vec<CourseSource>, progress: Progress<'_>) -> Result<Vec<Self>, Error> {
        let loaded = CourseSource::load_all(&sources, progress)?;
        Ok(sources.into_iter().zip(loaded).map(|(source, loaded)| Self::of_files(source, loaded)).collect())
    }

    pub(crate) fn of_files(source: CourseSource, (course, provenance): (Course, Provenance)) -> Self {
        let name = name_of(&course).unwrap_or(&provenance.log_file).to_owned();
        Self { name, course, files: Some((source, provenance)) }
    }

    /// The name in its settings, or else that of the course in its log, or else that of the log file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The course.
    pub fn course(&self) -> &Course {
        &self.course
    }

    /// How its files were understood, if it came from files.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.files.as_ref().map(|(_, provenance)| provenance)
    }

    /// Whether it was read under a key, so that its people have pseudonyms.
    pub fn is_pseudonymised(&self) -> bool {
        self.provenance().is_some_and(|provenance| provenance.is_pseudonymised)
    }

    /// Whether it came from the simulator.
    pub fn is_made_up(&self) -> bool {
        self.name.starts_with(simulate::NAME)
    }

    /// The whole course, or the course as it was when `week` ended.
    pub(crate) fn view(&self, week: Option<u32>) -> Result<View<'_>, Error> {
        let whole = self.course.view();
        match week {
            None => Ok(whole),
            Some(week) if (1..=whole.weeks()).contains(&week) => Ok(self.course.at_week(week)),
            Some(week) => Err(Error::Week { course: self.name.clone(), week, last: whole.weeks() }),
        }
    }

    /// Scores a view of each cohort on one scale.
    pub(crate) fn metrics(cohorts: &[Self], views: &[View<'_>]) -> Result<Vec<Metrics>, Error> {
        Metrics::of_cohorts(views).map_err(|error| {
            match cohorts.iter().zip(views).find(|(_, view)| Chapters::of(view).is_err()) {
                Some((culprit, _)) => culprit.locate(error),
                None => error.into(),
            }
        })
    }

    /// Refuses a cohort whose log is that of an earlier one, under whatever name.
    pub(crate) fn check_distinct(cohorts: &[Self]) -> Result<(), Error> {
        fn outline(course: &Course) -> impl Iterator<Item = impl PartialEq> {
            course.log().people().map(|(person, events)| (&person.name, events.len(), events.last()))
        }
        let is_repeat = |(place, Self { course, .. }): &(usize, &Self)| {
            cohorts[..*place].iter().any(|other| {
                other.course.calendar().start() == course.calendar().start()
                    && outline(&other.course).eq(outline(course))
            })
        };
        let repeat = cohorts.iter().enumerate().find(is_repeat);
        repeat.map_or(Ok(()), |(_, cohort)| Err(Error::RepeatedCohort(cohort.name.clone())))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().flat_map(|(source, _)| source.files())
    }

    /// Does as [`locate`](Self::locate) does to a study's error, if that is about the course.
    pub(crate) fn place(&self, error: Error) -> Error {
        match error {
            Error::Course(error) => self.locate(error),
            other => other,
        }
    }

    /// Gives an error about this course its file and line.
    pub(crate) fn locate(&self, error: engagement_core::Error) -> Error {
        match &self.files {
            Some((source, _)) => source.locate(error).into(),
            None => error.into(),
        }
    }
}

impl From<Course> for Cohort {
    fn from(course: Course) -> Self {
        Self { name: name_of(&course).unwrap_or("Course").to_owned(), course, files: None }
    }
}

fn name_of(course: &Course) -> Option<&str> {
    let mut in_log =
        course.log().items().iter().filter(|item| Item::names_course(&item.name)).map(Item::title);
    let only = in_log.next().filter(|first| in_log.all(|other| other == *first));
    course.settings().name.as_deref().or(only)
}

/// A folder for each of several cohorts, named after it. A single cohort needs none.
pub(crate) fn folders<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Vec<PathBuf> {
    if names.len() == 1 {
        return vec![PathBuf::new()];
    }
    // The number keeps them distinct, in order, and clear of the names that Windows reserves.
    let folder = |(number, name): (usize, &str)| {
        let name: String = name.chars().take(40).flat_map(char::to_lowercase).collect();
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.fold(number.to_string(), |folder, word| folder + "-" + word).into()
    };
    (1..).zip(names).map(folder).collect()
}
