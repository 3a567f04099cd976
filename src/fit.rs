//! One tuned regression on a table from a file.

use std::fmt;
use std::path::{Path, PathBuf};

use engagement_io::{Folder, Key, Output, TableFile};
use engagement_models::{
    Accuracy, Column, Dataset, GamModel, Learner, Model, Pipeline, PipelineModel, Regression,
    RegressionModel, Table,
};
use engagement_report::number;
use serde::Serialize;
use serde_json::{Value, json};

use crate::training::{self, Training, locate};
use crate::words::{count, count_verb, list};
use crate::{Error, output};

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
    /// Reads this table, and those that are predicted, [under pseudonyms](Key::read_table).
    pub key: Option<&'a Key>,
}

/// A model, fitted or loaded, with the files that it came from.
#[derive(Clone, Debug)]
pub struct Fitted {
    model: PipelineModel<RegressionModel>,
    summary: FitSummary,
    /// Each predicted row's prediction and line.
    predictions: Option<(Vec<f64>, Vec<u64>)>,
    inputs: Vec<PathBuf>,
    key: Option<Key>,
}

/// What a fit came to. It displays as the lines that a command would print.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FitSummary {
    /// The rows that were learnt from, unless the model was loaded.
    pub rows: Option<usize>,
    /// The column that was learnt, unless the model was loaded.
    pub target: Option<String>,
    /// The columns that the model uses.
    pub features: Vec<String>,
    /// Columns that were left out, as they look like names or ids.
    pub ignored: Vec<String>,
    /// Whether the fit reached its tolerance.
    pub converged: bool,
    /// The accuracy on the predicted table, if that has the target too.
    pub test: Option<Accuracy>,
    /// How many predicted rows lie well outside the training data. See [`PipelineModel::rows_beyond_range`].
    pub rows_beyond_range: usize,
    /// The chosen settings, and the coefficients, smooths or out-of-bag error that this kind of model has.
    pub model: Value,
}

impl Fit<'_> {
    /// Reads the table, and fits the model.
    ///
    /// # Errors
    ///
    /// If the table cannot be read, lacks a numeric target or any feature, or has a value that the model cannot take.
    /// The error gives the line.
    pub fn run(&self) -> Result<Fitted, Error> {
        let training = Training::read(self.train, self.target, self.key)?;
        let Column::Numeric(target) = &training.target else {
            let problem = format!(
                "the target `{}` holds text, but these models predict numbers; choose another",
                self.target
            );
            return Err(engagement_io::Error::invalid(self.train, problem).into());
        };
        let model =
            Dataset::new(training.input, target.clone()).and_then(|data| self.pipeline.fit(&data, self.seed));
        let mut fitted =
            Fitted::new(model.map_err(|error| locate(error, self.train, &training.lines, true))?, self.train);
        let (rows, target) = (Some(target.len()), Some(self.target.to_owned()));
        fitted.summary = FitSummary { rows, target, ignored: training.ignored, ..fitted.summary };
        Ok(fitted.with_key(self.key))
    }
}

impl Fitted {
    fn new(model: PipelineModel<RegressionModel>, source: &Path) -> Self {
        let features = model.columns().map(str::to_owned).collect();
        let summary = FitSummary {
            rows: None,
            features,
            ignored: Vec::new(),
            converged: model.converged(),
            test: None,
            target: None,
            rows_beyond_range: 0,
            model: describe(model.inner()),
        };
        Self { model, summary, predictions: None, inputs: vec![source.to_owned()], key: None }
    }

    /// Reads the tables to predict under this key, which must be the one that the model was fitted under.
    pub fn with_key(mut self, key: Option<&Key>) -> Self {
        self.inputs.extend(key.map(|key| key.path().to_owned()));
        Self { key: key.cloned(), ..self }
    }

    /// Loads a model that [`write`](Self::write) saved.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, holds another kind of model, or is from a newer version.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(output::load_model(path)?, path))
    }

    /// The model.
    pub fn model(&self) -> &PipelineModel<RegressionModel> {
        &self.model
    }

    /// What the fit came to.
    pub fn summary(&self) -> &FitSummary {
        &self.summary
    }

    /// Predicts each row of a CSV table, and keeps the predictions for [`write`](Self::write).
    ///
    /// # Errors
    ///
    /// If the table cannot be read, lacks one of the model's columns, or has a missing value or an unknown level.
    pub fn predict(&mut self, path: &Path) -> Result<&[f64], Error> {
        let expected: Vec<&str> = self.model.columns().chain(self.summary.target.as_deref()).collect();
        let TableFile { table, lines, .. } = training::read(path, &expected, self.key.as_ref())?;
        let predictions = self.model.predict(&table).map_err(|error| locate(error, path, &lines, true))?;
        let actual =
            self.summary.target.as_ref().and_then(|target| table.numeric(target).ok()).unwrap_or_default();
        let known =
            actual.iter().copied().zip(predictions.iter().copied()).filter(|(actual, _)| !actual.is_nan());
        self.summary.test = Some(Accuracy::of(known)).filter(|accuracy| !accuracy.rmse.is_nan());
        self.inputs.push(path.to_owned());
        self.summary.rows_beyond_range = self.model.rows_beyond_range(&table);
        Ok(&self.predictions.insert((predictions, lines)).0)
    }

    /// Writes `result.json` and any predictions, as `predictions.csv`, into `folder`; and the model to `save`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn write(&self, folder: impl Into<Folder>, save: Option<&Path>) -> Result<Vec<PathBuf>, Error> {
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.file("result.json", |file| Ok(serde_json::to_writer(file, &self.summary)?))?;
        if let Some((predictions, lines)) = &self.predictions {
            let lines: Vec<f64> = lines.iter().map(|&line| line as f64).collect();
            output.table(
                "predictions.csv",
                &Table::new().with("prediction", predictions.clone())?.with("line", lines)?,
            )?;
        }
        let model = save.map(|path| output::stage_model(&self.model, path, &self.inputs)).transpose()?;
        model.iter().try_for_each(|model| output.check_apart(model))?;
        Ok([output].into_iter().chain(model).map(Output::commit).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn describe(model: &RegressionModel) -> Value {
    let by_name = |values: Vec<(String, f64)>| Value::from_iter(values);
    let gam = |model: &GamModel| json!({ "settings": model.settings(), "edf": model.edf(), "smooths": model.smooths(), "coefficients": model.coefficients() });
    match model {
        RegressionModel::Linear(model) => {
            json!({ "settings": model.settings(), "intercept": model.intercept(), "coefficients": by_name(model.coefficients()) })
        }
        RegressionModel::Svr(model) => {
            json!({ "settings": model.settings(), "support_vectors": model.support_vectors(), "trials": model.trials() })
        }
        RegressionModel::Forest(model) => {
            json!({ "settings": model.settings(), "out_of_bag_rmse": model.out_of_bag_rmse() })
        }
        RegressionModel::Gam(model) => gam(model),
        RegressionModel::ReducedGam(model) => gam(model),
        _ => Value::Null,
    }
}

impl fmt::Display for FitSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let features = count(self.features.len(), "feature");
        match self.rows {
            Some(rows) => writeln!(f, "fitted on {} and {features}", count(rows, "row"))?,
            None => writeln!(f, "loaded a model of {features}")?,
        }
        if !self.ignored.is_empty() {
            writeln!(f, "left out, as they look like names or ids: {}", list(&self.ignored))?;
        }
        if self.rows_beyond_range > 0 {
            let rows = count_verb(self.rows_beyond_range, "predicted row", "lies", "lie");
            writeln!(
                f,
                "warning: {rows} well outside the training data, where a GAM or a forest stays flat and any model guesses"
            )?;
        }
        if !self.converged {
            writeln!(f, "warning: the fit stopped at its iteration limit, so it is only approximate")?;
        }
        self.test
            .iter()
            .try_for_each(|test| writeln!(f, "test RMSE {}, R² {}", number(test.rmse, 4), number(test.r2, 3)))
    }
}
