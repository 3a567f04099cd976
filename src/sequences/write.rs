//! The study as files.

use std::path::{Path, PathBuf};

use engagement_core::sequences::Likeness;
use engagement_core::{Factor, Table, TableError};
use engagement_io::{Folder, Output};

use super::{Comparison, Paths, Sequences, TimeSpent};
use crate::rows::Rows;
use crate::{Error, output};

type Made = Result<Table, TableError>;

impl Sequences {
    /// Writes `sequences.csv`, `strings.csv`, `activities.csv`, `times.csv`, `transitions.csv`, `predictions.csv`,
    /// `models.csv`, `result.json` and `index.html` into `folder`. Each table has all the cohorts. Without a model
    /// the last two tables are empty, so that an earlier run's cannot pass for this one's.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or is one of the study's inputs. Then none is.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        Ok(self.stage(folder.into())?.commit()?)
    }

    /// Does as [`write`](Self::write) does, and saves the [`trained`](Self::trained) model too, or else neither.
    ///
    /// # Errors
    ///
    /// Those of both.
    pub fn write_with_model(&self, folder: impl Into<Folder>, model: &Path) -> Result<Vec<PathBuf>, Error> {
        let model = output::stage_model(self.trained()?, model, &self.inputs)?;
        let results = self.stage(folder.into())?;
        results.check_apart(&model)?;
        Ok([results.commit()?, model.commit()?].concat())
    }

    fn stage(&self, folder: Folder) -> Result<Output, Error> {
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.table("sequences.csv", &self.features()?)?;
        output.table("strings.csv", &self.strings()?)?;
        output.table("activities.csv", &self.activities()?)?;
        output.table("times.csv", &self.times()?)?;
        output.table("transitions.csv", &self.transitions()?)?;
        output.table("predictions.csv", &self.predicted_bands()?)?;
        output.table("models.csv", &self.scores()?)?;
        output::write_result(&mut output, self, &self.page())?;
        Ok(output)
    }

    /// Some rows of every cohort, each with the cohort's name and paths.
    fn rows<'a, I: IntoIterator>(
        &'a self,
        of: impl Fn(&'a Paths) -> I,
    ) -> Rows<(&'a str, &'a Paths, I::Item)> {
        let cohorts = self.cohorts.iter().zip(&self.paths);
        Rows::new(
            cohorts
                .flat_map(|(name, paths)| of(paths).into_iter().map(move |row| (name.as_str(), paths, row))),
        )
    }

    fn features(&self) -> Made {
        let mut rows = self.rows(|paths| &paths.students).text("student", |row| &row.2.student);
        for (feature, name) in Likeness::NAMES.into_iter().enumerate() {
            rows = rows.number(name, |row| row.2.likeness.values()[feature]);
        }
        with_time(rows, |row| row.2.time).text("cohort", |row| row.0).table
    }

    fn strings(&self) -> Made {
        self.rows(|paths| &paths.students)
            .text("student", |row| &row.2.student)
            .text("cohort", |row| row.0)
            .text("sequence", |row| row.1.spell(&row.2.sequence))
            .table
    }

    fn activities(&self) -> Made {
        let rows = self
            .rows(|paths| paths.order.iter().zip(paths.in_order()))
            .text("id", |(.., (_, found))| &found.entry.id)
            .text("label", |(.., (_, found))| &found.entry.label)
            .text("name", |(.., (_, found))| &found.entry.name)
            .text("kind", |(.., (_, found))| &found.entry.kind)
            .optional("step", |(_, paths, (token, _))| {
                paths.path.iter().position(|step| step == *token).map(|step| step as u32 + 1)
            })
            .number("students", |(.., (_, found))| found.entry.students)
            .number("returns", |(.., (_, found))| found.returns)
            .number("threshold_minutes", |(.., (_, found))| found.threshold_minutes);
        with_time(rows, |(.., (_, found))| found.time).text("cohort", |row| row.0).table
    }

    fn times(&self) -> Made {
        let rows = self
            .rows(|paths| {
                paths
                    .students
                    .iter()
                    .flat_map(|student| student.times.iter().map(move |spent| (student, spent)))
            })
            .text("student", |(.., (student, _))| &student.student)
            .text("label", |(_, paths, (_, spent))| &paths.entry(spent.item).label)
            .text("name", |(_, paths, (_, spent))| &paths.entry(spent.item).name);
        with_time(rows, |&(.., (_, spent))| spent.into()).text("cohort", |row| row.0).table
    }

    fn transitions(&self) -> Made {
        self.rows(|paths| &paths.transitions)
            .text("from", |row| &row.1.entry(row.2.from).label)
            .text("to", |row| &row.1.entry(row.2.to).label)
            .number("times", |row| row.2.times)
            .text("from_name", |row| &row.1.entry(row.2.from).name)
            .text("to_name", |row| &row.1.entry(row.2.to).name)
            .text("cohort", |row| row.0)
            .table
    }

    fn predicted_bands(&self) -> Made {
        let names = self.band_names();
        let mut rows = Rows::new(&self.predictions)
            .text("student", |row| &row.student)
            .text("cohort", |row| &self.cohorts[row.cohort])
            .optional("fold", |row| row.fold)
            .with("actual", |rows| {
                rows.iter().map(|row| Some(names[row.actual?].as_str())).collect::<Factor>()
            })
            .text("predicted", |row| &names[row.predicted]);
        for (band, name) in names.iter().enumerate() {
            rows = rows.number(&format!("score_{}", name.replace(' ', "_")), |row| row.scores[band]);
        }
        rows.table
    }

    fn scores(&self) -> Made {
        let names = self.band_names();
        let methods = self.comparison.iter().flat_map(Comparison::methods);
        let bands = methods
            .flat_map(|found| names.iter().zip(&found.bands).map(move |(name, score)| (found, name, score)));
        Rows::new(bands)
            .text("model", |row| row.0.method.key())
            .text("band", |row| row.1)
            .number("students", |row| row.2.students)
            .optional("precision", |row| row.2.precision)
            .optional("recall", |row| row.2.recall)
            .optional("f1", |row| row.2.f1)
            .number("accuracy", |row| row.0.accuracy)
            .number("balanced_accuracy", |row| row.0.balanced_accuracy)
            .table
    }
}

fn with_time<T>(rows: Rows<T>, time: impl Fn(&T) -> TimeSpent) -> Rows<T> {
    rows.number("events", |row| time(row).events)
        .number("doubtful", |row| time(row).doubtful)
        .number("measured_minutes", |row| time(row).measured_minutes)
        .number("imputed_minutes", |row| time(row).imputed_minutes)
}
