//! The genetic search for a classifier, on a table from a file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use engagement_core::{Column, Progress};
use engagement_io::{Folder, Key, Output};
use engagement_models::{Classifier, Contest, Folds, Labelled, Learner, Model, Search, Trial, class_auc};
use engagement_report::number;
use serde::Serialize;

use crate::Error;
use crate::rows::Rows;
use crate::training::{Training, locate};
use crate::words::{count, list};

/// One row in this many is kept from the search, to measure its winner.
const HELD_OUT: usize = 5;
/// No classifier takes more.
const MOST_CLASSES: usize = 100;

/// What to search, and on what.
#[derive(Clone, Debug)]
pub struct Tune<'a> {
    /// The CSV table. Every column but the target is a feature.
    pub table: &'a Path,
    /// The column of classes: numbers or text.
    pub target: &'a str,
    /// The families that compete. One that is given twice is searched once.
    pub families: Vec<Classifier>,
    /// How each is searched.
    pub search: Search,
    /// The seed of the folds, the search and the fits.
    pub seed: u64,
    /// Reads the table [under pseudonyms](Key::read_table).
    pub key: Option<&'a Key>,
}

/// The search's result. It displays as the lines that a command would print.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The winner, and every candidate.
    pub contest: Contest,
    /// The classes, in the order of their numbers.
    pub classes: Vec<String>,
    /// Columns that were left out, as they look like names or ids.
    pub ignored: Vec<String>,
    /// The number of rows that the search never saw.
    pub held_out: usize,
    /// The winner's AUC on those.
    pub auc: Option<f64>,
    /// Its 95% interval, if there are two classes. A perfect AUC has none, as its width cannot be estimated.
    pub interval: Option<(f64, f64)>,
    #[serde(skip)]
    input: PathBuf,
}

impl Tune<'_> {
    /// Searches on four fifths of the rows, and measures the winner on the rest. If `progress` cancels, the winner
    /// is the best so far.
    ///
    /// # Errors
    ///
    /// If the table cannot be read, lacks the target or any feature, or has a missing value; if there is one class,
    /// over 100, or one with too few rows for the folds; or those of [`Contest::run`].
    pub fn run(&self, progress: Progress<'_>) -> Result<Tuning, Error> {
        let training = Training::read(self.table, self.target, self.key)?;
        let labels: Vec<String> = match &training.target {
            Column::Factor(factor) => {
                factor.codes().iter().flatten().map(|&code| factor.levels()[code as usize].clone()).collect()
            }
            Column::Numeric(values) => values.iter().map(f64::to_string).collect(),
            _ => Vec::new(),
        };
        let classes = Vec::from_iter(BTreeSet::from_iter(labels.iter().cloned()));
        let target: Vec<usize> =
            labels.iter().map(|label| classes.partition_point(|class| class < label)).collect();
        check_classes(&classes, &target, self.search.folds).map_err(|problem| {
            engagement_io::Error::invalid(self.table, format!("`{}` {problem}", self.target))
        })?;

        let mut families = Vec::new();
        for family in &self.families {
            families.extend((!families.contains(family)).then(|| family.clone()));
        }

        let run = || {
            let data = Labelled::new(training.input, target)?;
            // A quick fit finds bad values while their rows are still those of the file.
            "tree".parse::<Classifier>()?.fit(&data, self.seed)?;
            let (train, test) = data.split(&Folds::stratified(data.target(), HELD_OUT, self.seed)?.split(0));
            let contest = Contest::run(&families, &self.search, &train, self.seed, progress)?;
            let predicted = contest.winner.fit(&train, self.seed)?.predict(test.input())?;
            Ok((contest, predicted, test))
        };
        let (contest, predicted, test) =
            run().map_err(|error| locate(error, self.table, &training.lines, false))?;
        let (scores, is_last): (Vec<f64>, Vec<bool>) =
            predicted.iter().zip(test.target()).map(|(row, &class)| (row[1], class == 1)).unzip();
        Ok(Tuning {
            contest,
            ignored: training.ignored,
            held_out: predicted.len(),
            auc: class_auc(&predicted, test.target()),
            interval: engagement_stats::auc_interval(&scores, &is_last)
                .filter(|(low, high)| classes.len() == 2 && low < high),
            classes,
            input: self.table.to_owned(),
        })
    }
}

/// Each class needs a row in every fold, once some are held out.
fn check_classes(classes: &[String], target: &[usize], folds: usize) -> Result<(), String> {
    let needed = (folds * HELD_OUT).div_ceil(HELD_OUT - 1);
    let mut sizes = vec![0; classes.len()];
    target.iter().for_each(|&class| sizes[class] += 1);
    match (classes, sizes.iter().position(|&size| size < needed)) {
        ([only], _) => Err(format!(
            "has one class only, `{only}`, so there is nothing to tell apart; add rows of another"
        )),
        _ if classes.len() > (target.len() / 2).clamp(2, MOST_CLASSES) => Err(format!(
            "has {} different values, too many for classes; for a number, use `fit`",
            classes.len()
        )),
        (_, Some(rare)) => Err(format!(
            "is `{}` in only {}, but each class needs {needed}: one for each of the {folds} folds, and a fifth to hold out; \
             add rows, or merge classes",
            classes[rare],
            count(sizes[rare], "row")
        )),
        _ => Ok(()),
    }
}

/// `depth=3 leaf=5`, with every digit.
fn settings(trial: &Trial) -> String {
    trial.settings.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

/// The same to three significant digits, for people to read.
pub(crate) fn short_settings(trial: &Trial) -> String {
    let short = |value: &str| format!("{:.2e}", value.parse::<f64>().ok()?).parse::<f64>().ok();
    let round = |(name, value): &(String, String)| {
        (name.clone(), short(value).map_or(value.clone(), |value| value.to_string()))
    };
    let mut trial = trial.clone();
    trial.settings = trial.settings.iter().map(round).collect();
    settings(&trial)
}

impl Tuning {
    /// Writes `candidates.csv` and `result.json` into `folder`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let table = Rows::new(&self.contest.trials)
            .number("generation", |(_, trial)| trial.generation)
            .text("family", |(family, _)| *family)
            .number("auc", |(_, trial)| trial.score)
            .text("settings", |(_, trial)| settings(trial))
            .table?;
        let mut output = Output::create(folder, [self.input.as_path()])?;
        output.table("candidates.csv", &table)?;
        output.file("result.json", |file| Ok(serde_json::to_writer(file, self)?))?;
        Ok(output.commit()?)
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contest { winner, winning, trials, stopped_early, .. } = &self.contest;
        if !self.ignored.is_empty() {
            writeln!(f, "left out, as they look like names or ids: {}", list(&self.ignored))?;
        }
        let early = if *stopped_early { ", before the search was stopped" } else { "" };
        writeln!(
            f,
            "best of {}{early}: {winner} {}",
            count(trials.len(), "candidate"),
            short_settings(winning)
        )?;
        let interval = self
            .interval
            .map(|(low, high)| format!(" (95% interval {} to {})", number(low, 3), number(high, 3)));
        let (auc, rows) = (number(self.auc.unwrap_or(f64::NAN), 3), count(self.held_out, "row"));
        writeln!(f, "AUC {auc}{} on {rows} that the search never saw", interval.unwrap_or_default())?;
        writeln!(f, "AUC {} in the search, which flatters its winner", number(winning.score, 3))
    }
}
