//! The grade models as CSV tables.

use engagement_io::Output;
use engagement_models::Accuracy;

use super::{Grades, Transfer, page};
use crate::Error;
use crate::rows::Rows;

impl Grades {
    pub(in crate::forum) fn write_tables(&self, output: &mut Output) -> Result<(), Error> {
        let mut scores: Vec<(&str, String, Option<usize>, &Accuracy)> = Vec::new();
        for cohort in &self.cohorts {
            let main = [("lstm", &cohort.lstm), ("ridge", &cohort.ridge), ("mean", &cohort.mean)];
            let sizes =
                cohort.sizes.iter().map(|size| (format!("lstm {}/{}", size.cells, size.hidden), &size.test));
            let ablations = cohort
                .ablations
                .iter()
                .map(|(parts, score)| (format!("lstm {}", page::without(parts)), score));
            for (model, score) in
                main.map(|(name, score)| (name.to_owned(), score)).into_iter().chain(sizes).chain(ablations)
            {
                let repeats = (1..).zip(&score.repeats);
                scores.extend(
                    repeats.map(|(repeat, found)| (&*cohort.cohort, model.clone(), Some(repeat), found)),
                );
            }
        }
        for Transfer { from, to, lstm, ridge, mean } in &self.transfers {
            let models = [("lstm", lstm), ("ridge", ridge), ("mean", mean)];
            scores.extend(
                models.map(|(model, found)| (to.as_str(), format!("{model} from {from}"), None, found)),
            );
        }
        let models = Rows::new(scores)
            .text("cohort", |row| row.0)
            .text("model", |row| row.1.clone())
            .optional("repeat", |row| row.2)
            .number("rmse", |row| row.3.rmse)
            .number("r2", |row| row.3.r2);
        let predictions =
            self.cohorts.iter().flat_map(|cohort| cohort.predictions.iter().map(move |row| (cohort, row)));
        let predictions = Rows::new(predictions)
            .text("student", |(_, row)| &row.student)
            .text("cohort", |(cohort, _)| &cohort.cohort)
            .number("repeat", |(_, row)| row.repeat)
            .number("actual", |(_, row)| row.actual)
            .number("lstm", |(_, row)| row.lstm)
            .number("ridge", |(_, row)| row.ridge);
        output.table("grade_models.csv", &models.table?)?;
        Ok(output.table("grade_predictions.csv", &predictions.table?)?)
    }
}
