//! The command line.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use engagement::core::Date;
use engagement::io::{CourseSource, DateOrder, Error, Key, People, RosterFile, TableFormat, TimeZone};

/// Student engagement from Moodle's click logs.
///
/// Start with `engagement report LOG.csv --out DIR`, and open DIR/index.html.
#[derive(Parser)]
#[command(name = "engagement", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The seed of anything random
    #[arg(long, global = true, default_value_t = 1, help_heading = "General")]
    pub seed: u64,
    /// The number of threads, which never changes a result [default: one a core]
    #[arg(long, global = true, value_parser = value_parser!(u16).range(1..=1024), help_heading = "General")]
    pub threads: Option<u16>,
    /// Replace names, ids and e-mail addresses with pseudonyms that are made from the secret in this file
    #[arg(long, global = true, alias = "pseudonymize", value_name = "KEYFILE", help_heading = PRIVACY)]
    pub pseudonymise: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a report that opens in a browser, on one course or on a log or folder of many
    Report {
        #[command(flatten)]
        study: Study,
        /// Add the studies that fit models, which take longer
        #[arg(long)]
        full: bool,
        /// For many courses: the last report's folder, against which alerts are new, continuing or cleared
        #[arg(long, value_name = "DIR")]
        previous: Option<PathBuf>,
    },
    /// Write the scores as tables, for one course or for a log or folder of many
    Metrics {
        #[command(flatten)]
        study: Study,
        /// Also write sessions, chapters, days, transitions and IDF by week
        #[arg(long)]
        all: bool,
    },
    /// Compare nine models, and find which weeks and resources go with engagement or grades
    Drivers(crate::drivers::Arguments),
    /// List the students who may need help, train a model for that, or test it on past cohorts
    #[command(subcommand)]
    Risk(crate::risk::Command),
    /// Group the students who study alike, and describe each group
    Communities(crate::communities::Arguments),
    /// Compare each student's path through the course with the intended one, and predict grade bands
    Sequences(crate::sequences::Arguments),
    /// Show who talks to whom in the forum, who is isolated, and which questions have no answer
    Forum(crate::forum::Arguments),
    /// Search for the best classifier of any CSV table; Ctrl-C stops with the best so far
    Tune(crate::tables::TuneArguments),
    /// Tune and fit one regression model on any CSV table
    Fit(crate::tables::FitArguments),
    /// Predict a CSV table with a model that `fit` saved
    Predict(crate::tables::PredictArguments),
    /// Write a copy of a course under pseudonyms, to share or to keep
    #[command(alias = "pseudonymize")]
    Pseudonymise {
        /// A log, a forum export or a course file
        course: PathBuf,
        /// The file that holds the secret; the same as --pseudonymise
        #[arg(long, value_name = "KEYFILE")]
        key: Option<PathBuf>,
        /// The folder to write to
        #[arg(long, value_name = "DIR", default_value = "pseudonymised")]
        out: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Show whom pseudonyms stand for, given the key and the original course
    Identify {
        /// The original log, forum export or course file
        course: PathBuf,
        /// Pseudonyms, names or ids [default: everyone]
        #[arg(value_name = "WHO")]
        wanted: Vec<String>,
        /// The file that holds the secret
        #[arg(long, value_name = "KEYFILE")]
        key: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Show how a file is understood, before anything is left out
    Inspect {
        /// A log, a forum export, a gradebook or a course file
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write a made-up course: a Moodle log, a forum, a roster and a course file
    Simulate {
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The students in each cohort
        #[arg(long, default_value_t = 200)]
        students: usize,
        /// The number of cohorts; several get a folder each
        #[arg(long, default_value_t = 1)]
        cohorts: usize,
        /// The length of the course; the middle week is a break if there are over four
        #[arg(long, default_value_t = 14)]
        weeks: u32,
        /// The number of chapters
        #[arg(long, default_value_t = 10)]
        chapters: u32,
        /// The weeks whose study decides the grade, such as 2,5 [default: all]
        #[arg(long, value_delimiter = ',', value_name = "WEEKS")]
        grade_weeks: Vec<u32>,
    },
}

#[derive(Args)]
pub(crate) struct Folder {
    /// The folder to write to
    #[arg(long = "out", value_name = "DIR", default_value = "results")]
    path: PathBuf,
    /// The kind of file for tables
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Folder {
    pub(crate) fn folder(&self, is_pseudonymised: bool) -> engagement::io::Folder {
        let format = match self.format {
            Format::Csv => TableFormat::Csv,
            #[cfg(feature = "parquet")]
            Format::Parquet => TableFormat::Parquet,
        };
        let folder = engagement::io::Folder::new(&self.path, format);
        if is_pseudonymised { folder.pseudonymised() } else { folder }
    }
}

#[derive(Args)]
pub(crate) struct Study {
    /// A log or a course file; several are cohorts of one course, scored on one scale
    #[arg(required = true, value_name = "COURSE")]
    pub courses: Vec<PathBuf>,
    #[command(flatten)]
    pub out: Folder,
    /// See the course as it stood at the end of this week
    #[arg(long, value_name = "N")]
    pub week: Option<u32>,
    #[command(flatten)]
    pub reading: Reading,
    /// The course's length
    #[arg(long, value_name = "N", help_heading = OVERRIDES)]
    weeks: Option<u32>,
    /// A longer gap between two clicks opens a new study session
    #[arg(long, value_name = "MINUTES", help_heading = OVERRIDES)]
    session_gap: Option<f64>,
}

const OVERRIDES: &str = "Instead of the course file's keys";
const PRIVACY: &str = "Privacy";

#[derive(Args)]
pub(crate) struct Reading {
    /// The course's first day, such as 2024-09-30; it also gives the year to dates without one
    #[arg(long, value_name = "DATE", value_parser = date, help_heading = OVERRIDES)]
    pub start: Option<Date>,
    /// day-first, month-first or year-first, where the file cannot settle it
    #[arg(long, value_name = "ORDER", help_heading = OVERRIDES)]
    date_order: Option<DateOrder>,
    /// The zone for Unix times and times with an offset, such as Europe/London [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get, help_heading = OVERRIDES)]
    time_zone: Option<TimeZone>,
    /// A gradebook, a participants export, or a list of students with any of: role, joined, left, grade, at_risk
    #[arg(long, value_name = "FILE", help_heading = OVERRIDES)]
    pub roster: Option<PathBuf>,
    /// Moodle's export of the forum
    #[arg(long, value_name = "FILE", help_heading = OVERRIDES)]
    pub forum: Option<PathBuf>,
    /// The course to read, where the log holds several
    #[arg(long = "course", value_name = "NAME", help_heading = OVERRIDES)]
    course_name: Option<String>,
    // clap hands a global value only to the first field that asks, so no other may.
    #[arg(from_global)]
    pseudonymise: Option<PathBuf>,
    /// Leave this person out of everything, by name, user id or e-mail address; repeat it for more
    #[arg(long, value_name = "WHO", help_heading = PRIVACY)]
    exclude: Vec<String>,
    /// Read only these, and score them all: any of students, teachers, administrators
    #[arg(long, value_name = "ROLES", value_delimiter = ',', help_heading = PRIVACY)]
    keep: Vec<People>,
    /// Do not read these: any of students, teachers, administrators
    #[arg(long, value_name = "ROLES", value_delimiter = ',', help_heading = PRIVACY)]
    drop: Vec<People>,
}

fn date(text: &str) -> Result<Date, &'static str> {
    text.parse().map_err(|_| "write a date like 2024-09-30")
}

impl Reading {
    pub(crate) fn open(&self, path: &Path) -> Result<CourseSource, Error> {
        let mut source = CourseSource::open(path)?;
        source.settings.start = self.start.or(source.settings.start);
        source.date_order = self.date_order.or(source.date_order);
        source.time_zone = self.time_zone.clone().or(source.time_zone);
        source.forum = self.forum.clone().or(source.forum);
        source.course = self.course_name.clone().or(source.course);
        if let Some(file) = self.roster.clone() {
            source.roster = Some(RosterFile { file, ..source.roster.unwrap_or_default() });
        }
        let privacy = &mut source.privacy;
        privacy.key = self.pseudonymise.as_ref().map(Key::read).transpose()?;
        // A flag must never bring back someone whom the course file excludes.
        privacy.exclude.extend(self.exclude.iter().cloned());
        if !self.keep.is_empty() || !self.drop.is_empty() {
            (privacy.keep, privacy.drop) = (self.keep.clone(), self.drop.clone());
        }
        Ok(source)
    }
}

impl Study {
    pub(crate) fn folder(&self) -> engagement::io::Folder {
        self.out.folder(self.reading.pseudonymise.is_some())
    }

    pub(crate) fn open(&self, path: &Path) -> Result<CourseSource, Error> {
        let mut source = self.reading.open(path)?;
        source.settings.weeks = self.weeks.or(source.settings.weeks);
        source.settings.session_gap_minutes = self.session_gap.or(source.settings.session_gap_minutes);
        Ok(source)
    }
}
