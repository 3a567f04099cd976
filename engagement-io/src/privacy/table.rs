//! A table for models, under pseudonyms.

use std::path::Path;

use engagement_core::{Column, Factor, Table};

use super::{Key, Privacy};
use crate::roster::Content;
use crate::{Error, TableFile, read_table};

impl Key {
    /// Reads a table as [`read_table`] does. Nothing there says which labels are names, so every label becomes a
    /// pseudonym, and so do whole numbers under a heading such as `student` or `user id`.
    ///
    /// # Errors
    ///
    /// Those of [`read_table`], without the cells that they quote.
    pub fn read_table(&self, path: impl AsRef<Path>, expected: &[&str]) -> Result<TableFile, Error> {
        let privacy = Privacy { key: Some(self.clone()), ..Privacy::default() };
        let file = read_table(&path, expected).map_err(|error| privacy.censor_error(error))?;
        let table =
            file.table.columns().try_fold(Table::with_rows(file.lines.len()), |table, (name, column)| {
                table.with(name, self.hide(name, column))
            });
        Ok(TableFile { table: table.map_err(|error| Error::invalid(path.as_ref(), error))?, ..file })
    }

    fn hide(&self, heading: &str, column: &Column) -> Column {
        match column {
            Column::Factor(factor) => {
                let labels: Vec<String> = factor.levels().iter().map(|label| self.pseudonym(label)).collect();
                let labels =
                    factor.codes().iter().map(|code| code.map(|code| labels[code as usize].as_str()));
                labels.collect::<Factor>().into()
            }
            Column::Numeric(ids)
                if Content::of(heading).is_some()
                    && ids.iter().all(|id| id.is_nan() || id.fract() == 0.0) =>
            {
                let label = |id: &f64| (!id.is_nan()).then(|| self.pseudonym(&id.to_string()));
                ids.iter()
                    .map(label)
                    .collect::<Vec<_>>()
                    .iter()
                    .map(Option::as_deref)
                    .collect::<Factor>()
                    .into()
            }
            other => other.clone(),
        }
    }
}
