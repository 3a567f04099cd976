//! The commands `report` and `metrics`, for one course, its cohorts, or a whole institution.

use std::error::Error;
use std::path::PathBuf;

use engagement::Cohort;
use engagement::core::Progress;
use engagement::institution::{Input, Institution, Options, Product};
use engagement::io::Site;
use engagement::metrics::Scoring;
use engagement::overview::{self, Overview};

use crate::arguments::Study;
use crate::terminal::Terminal;

pub(crate) fn run(
    study: &Study,
    options: &Options,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let input = match &study.courses[..] {
        [folder] if Site::is_folder(folder) => {
            if study.reading.roster.is_some() || study.reading.forum.is_some() {
                return Err("`--roster` and `--forum` suit one course only; give each course in the folder a course file".into());
            }
            Input::Site(Site::of_folder(folder, |path| study.open(path), progress)?)
        }
        [course] => Input::load(study.open(course)?, study.folder().path(), progress)?,
        _ => return cohorts(&crate::load(study, progress)?, study, options, terminal, progress),
    };
    let site = match input {
        Input::Course(cohort) => return cohorts(&[*cohort], study, options, terminal, progress),
        Input::Site(site) => site,
    };
    let found = Institution::run(site, options, study.folder(), progress)?;
    terminal.say(&found.findings.join("\n"));
    if let unchanged @ 1.. = found.courses.iter().filter(|course| course.is_unchanged).count() {
        terminal.say(&format!("skipped {unchanged} that had not changed"));
    }
    let failures: Vec<String> =
        found.failures().map(|(course, error)| format!("{course}: {error}")).collect();
    if failures.is_empty() {
        return Ok(found.written);
    }
    crate::say_written(&found.written, terminal);
    Err(format!("not every course could be run\n{}", failures.join("\n")).into())
}

fn cohorts(
    cohorts: &[Cohort],
    study: &Study,
    options: &Options,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let (&Options { week, seed, .. }, out) = (options, study.folder());
    if options.previous.is_some() {
        return Err(
            "`--previous` is for a log or a folder of many courses; for one, name the folder above its own"
                .into(),
        );
    }
    Ok(match options.product {
        Product::Report { full } => {
            let overview = Overview::run(cohorts, &overview::Options { week, full, seed }, progress)?;
            crate::say_notes(overview.scoring(), terminal);
            overview.write(out)?
        }
        Product::Tables { all } => {
            let scoring = Scoring::run(cohorts, week)?;
            crate::say_notes(&scoring, terminal);
            if all { scoring.write_all_tables(out, progress)? } else { scoring.write_tables(out)? }
        }
    })
}
