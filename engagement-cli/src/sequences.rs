//! The `sequences` command.

use std::error::Error;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use engagement::core::Progress;
use engagement::core::sequences::{Imputation, Rules};
use engagement::metrics::Scoring;
use engagement::sequences::{Options, Sequences, Trained};

use crate::arguments::Study;
use crate::terminal::Terminal;

const RULES: &str = "Instead of the course file's [sequences]";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Save the model, to score a later cohort with --model
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Predict grade bands with a saved model, by default at the week that it is for
    #[arg(long, value_name = "FILE", conflicts_with_all = ["save", "bands", "imputation"])]
    model: Option<PathBuf>,
    #[command(flatten)]
    study: Study,
    /// The next item of the optimal path; give it once for each step [default: the class's own order]
    #[arg(long, value_name = "ITEM", help_heading = RULES)]
    step: Vec<String>,
    /// Leave out an item, or a kind such as Forum; give it once for each
    #[arg(long, value_name = "ITEM", help_heading = RULES)]
    block: Vec<String>,
    /// The grades at which a new band begins, such as 40,60 [default: 45% and 60% of the scale]
    #[arg(long, value_name = "GRADES", value_delimiter = ',', allow_hyphen_values = true, help_heading = RULES)]
    bands: Vec<f64>,
    /// What replaces a doubtful duration: the nearest students' or the item's mean [default: nearest]
    #[arg(long, value_name = "HOW", help_heading = RULES, value_parser = PossibleValuesParser::new(["nearest", "mean"]).map(|name| if name == "mean" { Imputation::Mean } else { Imputation::Nearest }))]
    imputation: Option<Imputation>,
}

pub(crate) fn run(
    arguments: Arguments,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let Arguments { save, model, study, step, block, bands, imputation } = arguments;
    let model = model.as_deref().map(Trained::load).transpose()?;
    let cohorts = crate::load(&study, progress)?;
    let rules = Rules { optimal_path: step, blocklist: block, bands, imputation, ..Rules::default() };
    let options = Options { week: study.week, rules, seed };
    let found = match &model {
        Some(model) => Sequences::score(&cohorts, model, &options)?,
        None => Sequences::run(&cohorts, &options, progress)?,
    };
    for cohort in cohorts.chunks(1) {
        crate::say_notes(&Scoring::run(cohort, found.options.week)?, terminal);
    }
    terminal.say(&found.findings.join("\n"));
    found.warnings.iter().for_each(|warning| terminal.say(&format!("warning   {warning}")));
    Ok(match save {
        Some(path) => found.write_with_model(study.folder(), &path)?,
        None => found.write(study.folder())?,
    })
}
