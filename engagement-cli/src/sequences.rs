//! The `sequences` command.

use std::error::Error;
use std::path::PathBuf;

use engagement::core::Progress;

use crate::arguments::Study;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    study: Study,
}

pub(crate) fn run(
    arguments: Arguments,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let _ = (crate::load(&arguments.study, progress)?, seed, terminal);
    Err("not built yet".into())
}
