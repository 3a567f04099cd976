//! The `communities` command.

use std::error::Error;
use std::path::PathBuf;

use engagement::communities::{CommunityStudy, Options};
use engagement::core::Progress;
use engagement::graph::{Cleaning, Sigma};
use engagement::metrics::Scoring;

use crate::arguments::Study;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    study: Study,
    /// The number of communities [default: 8, or one for every five students if that is fewer]
    #[arg(long, value_name = "N")]
    k: Option<usize>,
    /// Test for structure and measure stability even with over 1,000 students
    #[arg(long)]
    stability: bool,
    /// Fit the variance of the noise, instead of taking it as 1
    #[arg(long)]
    fit_sigma: bool,
}

pub(crate) fn run(
    Arguments { study, k, stability, fit_sigma }: Arguments,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let cohorts = crate::load(&study, progress)?;
    crate::say_notes(&Scoring::run(&cohorts, study.week)?, terminal);
    let cleaning =
        Cleaning { sigma: if fit_sigma { Sigma::Fitted } else { Sigma::One }, ..Cleaning::default() };
    let found =
        CommunityStudy::run(&cohorts, &Options { k, cleaning, stability, week: study.week, seed }, progress)?;
    for cohort in &found.cohorts {
        terminal.say(&format!("{}:\n{}", cohort.name, cohort.grouping.findings.join("\n")));
    }
    Ok(found.write(study.folder())?)
}
