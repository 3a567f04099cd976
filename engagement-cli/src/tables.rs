//! The commands `tune`, `fit` and `predict`, which work on any table.

use std::error::Error;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use engagement::core::Progress;
use engagement::fit::{Fit, Fitted};
use engagement::io::Key;
use engagement::models::{Classifier, Pipeline, Regression, Search, Strategy};
use engagement::tune::Tune;

use crate::arguments::Folder;
use crate::terminal::Terminal;

#[derive(Args)]
pub(crate) struct Budget {
    /// The genetic search's candidates of each family in a generation
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub population: usize,
    /// The genetic search's generations
    #[arg(long, value_name = "N", default_value_t = 50)]
    pub generations: usize,
}

#[derive(Args)]
pub(crate) struct TuneArguments {
    /// The table to learn from
    table: PathBuf,
    /// The column of classes; all the others are features
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The families that compete [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(Classifier::NAMES).try_map(|name| name.parse::<Classifier>()))]
    family: Vec<Classifier>,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    out: Folder,
}

#[derive(Args)]
pub(crate) struct FitArguments {
    /// The table to learn from
    train: PathBuf,
    /// The column to predict; all the others are features
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The kind of model
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(Regression::NAMES).try_map(|name| name.parse::<Regression>()))]
    model: Regression,
    /// A table to predict, into predictions.csv
    #[arg(long, value_name = "FILE")]
    predict: Option<PathBuf>,
    /// Save the model, for `engagement predict`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Fill in missing values with the training median, or the commonest level
    #[arg(long)]
    impute: bool,
    #[command(flatten)]
    out: Folder,
}

#[derive(Args)]
pub(crate) struct PredictArguments {
    /// The table to predict
    table: PathBuf,
    /// The saved model
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    out: Folder,
}

pub(crate) fn tune(
    TuneArguments { table, target, family, budget: Budget { population, generations }, out }: TuneArguments,
    seed: u64,
    key: Option<&Key>,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let families = if family.is_empty() { Classifier::defaults().into() } else { family };
    let search = Search { strategy: Strategy::Genetic { population, generations }, ..Search::default() };
    terminal.cancel_on_interrupt()?;
    let tuning = Tune { table: &table, target: &target, families, search, seed, key }.run(progress)?;
    terminal.say(&tuning.to_string());
    Ok(tuning.write(out.folder(key.is_some()))?)
}

pub(crate) fn fit(
    FitArguments { train, target, model, predict, save, impute, out }: FitArguments,
    seed: u64,
    key: Option<&Key>,
    terminal: &Terminal,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let pipeline = Pipeline { impute, ..Pipeline::new(model) };
    let mut fitted = Fit { train: &train, target: &target, pipeline, seed, key }.run()?;
    if let Some(table) = predict {
        fitted.predict(&table)?;
    }
    terminal.say(&fitted.summary().to_string());
    Ok(fitted.write(out.folder(key.is_some()), save.as_deref())?)
}

pub(crate) fn predict(
    PredictArguments { table, model, out }: PredictArguments,
    key: Option<&Key>,
    terminal: &Terminal,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut fitted = Fitted::load(&model)?.with_key(key);
    fitted.predict(&table)?;
    terminal.say(&fitted.summary().to_string());
    Ok(fitted.write(out.folder(key.is_some()), None)?)
}
