//! Readers and writers. Python writes the other containers of a log, so `commands.py` times those.

use std::fs::{self, File};
use std::io::sink;

use engagement::core::Progress;
use engagement::io::{
    CourseSource, Key, LogOptions, RosterFile, read_forum, read_log, read_logs, read_table, write_graphml,
    write_table,
};
use engagement::metrics::Scoring;
use engagement::{Cohort, write_simulation};

use super::Watch;
use crate::Result;

pub(super) fn time(watch: &mut Watch) -> Result {
    let (scratch, simulation, options) = (tempfile::tempdir()?, watch.simulation(), LogOptions::default());
    let path = |name: &str| scratch.path().join(name);
    write_simulation(&simulation, &path("course"), Progress::NONE)?;
    let (log, source) = (path("course/log.csv"), CourseSource::open(path("course/course.toml"))?);
    fs::copy(&log, path("again.csv"))?;
    fs::write(path("key"), "a key that protects made-up students")?;
    let (key, mut private) = (Key::read(path("key"))?, source.clone());
    private.privacy.key = Some(key.clone());
    let cohorts = [Cohort::load(source.clone(), Progress::NONE)?];
    let scoring = Scoring::run(&cohorts, None)?;
    let (days, students) = (scoring.cohorts()[0].days_table()?, scoring.cohorts()[0].students_table()?);
    write_table(File::create(path("days.csv"))?, &days)?;
    let edges = (1..students.rows()).map(|node| (node / 2, node, 0.5));

    time! { watch,
        "read_log" => read_log(&log, &options, Progress::NONE)?,
        "read_logs, two that overlap" => read_logs(&[&log, &path("again.csv")], &options, Progress::NONE)?,
        "read_forum" => read_forum(path("course/discussion.csv"), &options)?,
        "RosterFile::read" => RosterFile::new(path("course/roster.csv")).read(&options)?,
        "read_table" => read_table(path("days.csv"), &[])?,
        "CourseSource::inspect" => source.inspect(Progress::NONE)?,
        "CourseSource::load" => source.load(Progress::NONE)?,
        "CourseSource::load, with a key" => private.load(Progress::NONE)?,
        "CourseSource::load_if_changed" => source.load_if_changed(None, Progress::NONE)?,
        "CourseSource::identify" => source.identify(&key, &[], Progress::NONE)?,
        "CourseSource::write_pseudonymised" => private.write_pseudonymised(path("copy"), Progress::NONE)?,
        "write_simulation" => write_simulation(&simulation, &path("other"), Progress::NONE)?,
        "write_table" => write_table(sink(), &days)?,
        "write_graphml" => write_graphml(sink(), &students, "weight", edges.clone())?,
    }
    #[cfg(feature = "parquet")]
    {
        use engagement::io::write_parquet;

        write_parquet(File::create(path("days.parquet"))?, &days)?;
        time! { watch,
            "write_parquet" => write_parquet(sink(), &days)?,
            "read_table, Parquet" => read_table(path("days.parquet"), &[])?,
        }
    }
    Ok(())
}
