//! The commands `risk train`, `risk score` and `risk backtest`.

use std::error::Error;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Subcommand};
use engagement::core::Progress;
use engagement::metrics::Scoring;
use engagement::risk::{Backtest, Label, PaperOptions, PaperStudy, RiskList, Trained};

use crate::arguments::Study;
use crate::tables::Budget;
use crate::terminal::Terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Learn from past cohorts, as they stood at the end of --week
    #[command(mut_arg("week", |week| week.required(true)), mut_arg("path", |out| out.hide(true)), mut_arg("format", |out| out.hide(true)))]
    Train {
        #[command(flatten)]
        study: Study,
        /// The file to save the model in
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        #[command(flatten)]
        label: Labelling,
    },
    /// List the students who are enrolled at the end of --week, by default the log's last
    #[command(mut_arg("courses", |courses| courses.num_args(1).action(ArgAction::Set).help("A log or a course file")))]
    Score {
        #[command(flatten)]
        study: Study,
        /// A model from `risk train`; without one, the list is a ranking and has no probabilities
        #[arg(long, value_name = "FILE")]
        model: Option<PathBuf>,
        /// How many students the staff can contact [default: a tenth]
        #[arg(long, value_name = "N")]
        top: Option<usize>,
    },
    /// Measure how well the lists would have done: each cohort is predicted from the earlier ones
    #[command(mut_arg("population", |size| size.requires("paper")), mut_arg("generations", |count| count.requires("paper")))]
    Backtest {
        #[command(flatten)]
        study: Study,
        /// The weeks to test [default: 2,4,8,12; with --paper, every second from 4]
        #[arg(long, value_name = "WEEKS", value_delimiter = ',', conflicts_with = "week")]
        at: Option<Vec<u32>>,
        #[command(flatten)]
        label: Labelling,
        /// Run the dropout paper's comparison of searches instead, which is slow at the default budget
        #[arg(long)]
        paper: bool,
        #[command(flatten)]
        budget: Budget,
    },
}

#[derive(Args)]
pub(crate) struct Labelling {
    /// At risk of failing or withdrawing, or of six silent weeks [default: outcome, if the roster has one]
    #[arg(long, value_parser = PossibleValuesParser::new(["outcome", "silence"]).map(label))]
    label: Option<Label>,
}

fn label(name: String) -> Label {
    if name == "outcome" { Label::Outcome } else { Label::Silence }
}

pub(crate) fn run(
    command: Command,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let (Command::Train { study, .. } | Command::Score { study, .. } | Command::Backtest { study, .. }) =
        &command;
    let (cohorts, week, out) = (crate::load(study, progress)?, study.week, study.folder());
    for cohort in cohorts.chunks(1) {
        crate::say_notes(&Scoring::run(cohort, week)?, terminal);
    }
    let (said, written) = match command {
        Command::Train { model, label, .. } => {
            let trained = Trained::train(&cohorts, week.unwrap_or_default(), label.label)?;
            (vec![trained.to_string()], trained.save(&model)?)
        }
        Command::Score { model, top, .. } => {
            let model = model.as_deref().map(Trained::load).transpose()?;
            let list = RiskList::new(&cohorts[0], week, model.as_ref(), top)?;
            let warnings = list.warnings.iter().map(|warning| format!("warning   {warning}"));
            (list.findings.iter().cloned().chain(warnings).collect(), list.write(out)?)
        }
        Command::Backtest { at, label: Labelling { label }, paper, budget, .. } => {
            let (weeks, Budget { population, generations }) = (at.or(week.map(|week| vec![week])), budget);
            if paper {
                let options = PaperOptions { weeks, label, population, generations, seed };
                let study = PaperStudy::run(&cohorts, &options, progress)?;
                (study.findings.clone(), study.write(out)?)
            } else {
                let backtest = Backtest::run(&cohorts, weeks.as_deref(), label, seed, progress)?;
                (backtest.findings.clone(), backtest.write(out)?)
            }
        }
    };
    terminal.say(&said.join("\n"));
    Ok(written)
}
