//! One tuned regression on a table from a file.

use std::fmt;
use std::path::{Path, PathBuf};

use engagement_io::{Output, TableFile, read_table};
use engagement_models::{
    self as models, Accuracy, Column, Dataset, Learner, Model, Pipeline, PipelineModel, Regression,
    Regressor, Table,
};
use engagement_report::number;
use engagement_stats::nearest;
use serde::Serialize;

use crate::Error;
use crate::words::{count, list};

/// A column of text with more levels than this, or with no level twice, names rows rather than describes them.
const MOST_LEVELS: usize = 100;
const LARGEST_MODEL: u64 = 4 << 30;

/// What to fit, and on what.
#[derive(Clone, Debug)]
pub struct Fit<'a> {
    /// The CSV table to learn from. Every column but the target is a feature.
    pub train: &'a Path,
    /// The column to predict.
    pub target: &'a str,
    /// The learner and its preprocessing.
    pub pipeline: Pipeline<Regression>,
    /// The seed of folds and forests.
    pub seed: u64,
}

/// A model, fitted or loaded, with the files that it came from.
#[derive(Clone, Debug)]
pub struct Fitted {
    model: PipelineModel<Regressor>,
    summary: FitSummary,
    target: Option<String>,
    predictions: Option<Vec<f64>>,
    inputs: Vec<PathBuf>,
}

/// What a fit came to. It displays as the lines that a command would print.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FitSummary {
    /// The rows that were learnt from, unless the model was loaded.
    pub rows: Option<usize>,
    /// The columns that the model uses.
    pub features: Vec<String>,
    /// Columns of text that were left out, as they look like names or ids.
    pub ignored: Vec<String>,
    /// Whether the fit reached its tolerance.
    pub converged: bool,
    /// The accuracy on the predicted table, if that has the target too.
    pub test: Option<Accuracy>,
}

impl Fit<'_> {
    /// Reads the table, and fits the model.
    pub fn run(&self) -> Result<Fitted, Error> {
        let TableFile { table, lines, .. } = read_table(self.train, &[self.target])?;
        if table.numeric(self.target).is_err() {
            let problem = match (
                table.column(self.target),
                nearest(self.target, table.columns().map(|(name, _)| name)),
            ) {
                (Some(_), _) => "holds text, but these models predict numbers; choose another".into(),
                (None, Some(near)) => format!("is not a column; did you mean `{near}`?"),
                (None, None) => {
                    format!("is not a column; there are {}", list(table.columns().map(|(name, _)| name)))
                }
            };
            return Err(engagement_io::Error::invalid(
                self.train,
                format!("the target `{}` {problem}", self.target),
            )
            .into());
        }
        let (rows, mut ignored) = (table.rows(), Vec::new());
        let table = table.retain(|name, column| {
            let names_rows = matches!(column, Column::Factor(factor) if factor.levels().len() > MOST_LEVELS || factor.levels().len() == rows);
            ignored.extend(names_rows.then(|| name.to_owned()));
            !names_rows
        });
        let model =
            Dataset::from_table(table, self.target).and_then(|data| self.pipeline.fit(&data, self.seed));
        let mut fitted =
            Fitted::new(model.map_err(|error| locate(error, self.train, &lines, self.target))?, self.train);
        (fitted.summary.rows, fitted.summary.ignored, fitted.target) =
            (Some(rows), ignored, Some(self.target.to_owned()));
        Ok(fitted)
    }
}

impl Fitted {
    fn new(model: PipelineModel<Regressor>, source: &Path) -> Self {
        let features = model.columns().map(str::to_owned).collect();
        let summary = FitSummary {
            rows: None,
            features,
            ignored: Vec::new(),
            converged: model.converged(),
            test: None,
        };
        Self { model, summary, target: None, predictions: None, inputs: vec![source.to_owned()] }
    }

    /// Loads a model that [`write`](Self::write) saved.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let model = models::load(&engagement_io::read_text(path, LARGEST_MODEL)?);
        Ok(Self::new(model.map_err(|error| engagement_io::Error::invalid(path, error))?, path))
    }

    /// The model.
    pub fn model(&self) -> &PipelineModel<Regressor> {
        &self.model
    }

    /// What the fit came to.
    pub fn summary(&self) -> &FitSummary {
        &self.summary
    }

    /// Predicts each row of a CSV table, and keeps the predictions for [`write`](Self::write).
    pub fn predict(&mut self, path: &Path) -> Result<&[f64], Error> {
        let expected: Vec<&str> = self.model.columns().chain(self.target.as_deref()).collect();
        let TableFile { table, lines, .. } = read_table(path, &expected)?;
        let predictions = self.model.predict(&table).map_err(|error| locate(error, path, &lines, ""))?;
        let actual = self.target.as_ref().and_then(|target| table.numeric(target).ok()).unwrap_or_default();
        let known =
            actual.iter().copied().zip(predictions.iter().copied()).filter(|(actual, _)| !actual.is_nan());
        self.summary.test = Some(Accuracy::of(known)).filter(|accuracy| !accuracy.rmse.is_nan());
        self.inputs.push(path.to_owned());
        Ok(self.predictions.insert(predictions))
    }

    /// Writes `result.json` and any predictions, as `predictions.csv`, into `folder`; and the model to `save`.
    pub fn write(&self, folder: &Path, save: Option<&Path>) -> Result<Vec<PathBuf>, Error> {
        let inputs = || self.inputs.iter().map(PathBuf::as_path);
        let mut outputs = vec![Output::create(folder, inputs())?];
        outputs[0].file("result.json", |file| Ok(serde_json::to_writer(file, &self.summary)?))?;
        if let Some(predictions) = &self.predictions {
            outputs[0].table("predictions.csv", &Table::new().with("prediction", predictions.clone())?)?;
        }
        if let Some(path) = save {
            let (json, mut output) = (
                models::save(&self.model)?,
                Output::create(path.parent().unwrap_or(Path::new(".")), inputs())?,
            );
            output.file(path.file_name().unwrap_or_default(), |file| file.write_all(json.as_bytes()))?;
            outputs.push(output);
        }
        Ok(outputs.into_iter().map(Output::commit).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

/// Gives a model's error its file and line.
fn locate(error: models::Error, path: &Path, lines: &[u64], target: &str) -> engagement_io::Error {
    let models::Error::Value { row, column, found } = &error else {
        return engagement_io::Error::invalid(path, error);
    };
    let (column, can_impute) = if column == "target" && !target.is_empty() {
        (target, false)
    } else {
        (column.as_str(), found.starts_with("missing"))
    };
    let remedy = if can_impute {
        "fill it in, remove the row, or fit with `--impute`"
    } else {
        "correct it, or remove the row"
    };
    engagement_io::Error::invalid(path, format!("`{column}` is {found}; {remedy}"))
        .at(lines.get(*row).copied())
}

impl fmt::Display for FitSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let features = count(self.features.len(), "feature");
        match self.rows {
            Some(rows) => writeln!(f, "fitted on {} and {features}", count(rows, "row"))?,
            None => writeln!(f, "loaded a model of {features}")?,
        }
        if !self.ignored.is_empty() {
            writeln!(f, "left out, as they look like names: {}", list(&self.ignored))?;
        }
        if !self.converged {
            writeln!(f, "warning: the fit stopped at its iteration limit, so it is only approximate")?;
        }
        self.test
            .iter()
            .try_for_each(|test| writeln!(f, "test RMSE {}, R² {}", number(test.rmse, 4), number(test.r2, 3)))
    }
}
