//! The `drivers` command.

use std::error::Error;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use engagement::core::Progress;
use engagement::drivers::{Drivers, Options, Target};
use engagement::metrics::Scoring;

use crate::arguments::Study;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// What to predict from the weekly clicks
    #[arg(long, default_value = "idf", value_parser = PossibleValuesParser::new(["idf", "grade"]).map(target))]
    target: Target,
    #[command(flatten)]
    study: Study,
}

fn target(name: String) -> Target {
    if name == "idf" { Target::Idf } else { Target::Grade }
}

pub(crate) fn run(
    Arguments { target, study }: Arguments,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let cohorts = crate::load(&study, progress)?;
    // What the whole cohorts' scores assume holds for this study too.
    crate::say_notes(&Scoring::run(&cohorts, None)?, terminal);
    let options = Options { target, week: study.week, seed, ..Options::default() };
    let drivers = Drivers::run(&cohorts, &options, progress)?;
    terminal.say(&drivers.findings.join("\n"));
    Ok(drivers.write(study.folder())?)
}
