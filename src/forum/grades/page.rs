//! The grade models, in sentences and sections.

use engagement_models::Accuracy;
use engagement_report::{Cell, DataTable, Heading, Histogram, Scatter, Section, number};
use engagement_stats::sd;

use super::{GradeModel, Grades, Part, Score, Transfer};
use crate::words::{count, list};

/// `without writing`, `without weekly clicks and weekly forum indices`.
pub(super) fn without(parts: &[Part]) -> String {
    format!("without {}", list(parts.iter().map(|part| part.label())))
}

fn cells(found: &Accuracy) -> [Cell; 2] {
    [Cell::number(found.rmse, 3), Cell::number(found.r2, 2)]
}

fn headings<const N: usize>(first: [&str; N]) -> Vec<Heading> {
    let last = [Heading::new("Test RMSE"), Heading::new("Test R²")];
    first.into_iter().map(Heading::new).chain(last).collect()
}

impl Grades {
    pub(super) fn findings(&self) -> Vec<String> {
        let within = self.cohorts.iter().map(|cohort| cohort.finding());
        let across = self.transfers.iter().map(|Transfer { from, to, lstm, ridge, .. }| {
            let [lstm, ridge] = [lstm, ridge].map(|found| number(found.r2, 2));
            format!("Fitted on {from} and tested on {to}, the LSTM has an R² of {lstm}, and ridge regression {ridge}.")
        });
        within.chain(across).collect()
    }

    pub(in crate::forum) fn sections(&self) -> Vec<Section> {
        let rows = self.transfers.iter().flat_map(|Transfer { from, to, lstm, ridge, mean }| {
            let row = |(model, found)| {
                [from.as_str(), to, model].map(Cell::text).into_iter().chain(cells(found)).collect()
            };
            [("LSTM", lstm), ("Ridge regression", ridge), ("The first cohort's mean", mean)].map(row)
        });
        let transfer = Section::new("From one cohort to the next")
            .text("Each model is fitted on all of one cohort, and tested on all of the next, over the weeks that both have.")
            .table(rows.fold(DataTable::new(headings(["Fitted on", "Tested on", "Model"])), DataTable::row));
        let within = self.cohorts.iter().map(|cohort| cohort.section(self.cap));
        within.chain((!self.transfers.is_empty()).then_some(transfer)).collect()
    }
}

impl GradeModel {
    fn finding(&self) -> String {
        let [lstm, ridge] = [&self.lstm, &self.ridge].map(|score| number(score.pooled.r2, 2));
        let verdict = match self.lstm_gain.as_ref().map(|gain| gain.interval) {
            _ if self.lstm.pooled.r2.max(self.ridge.pooled.r2) <= 0.0 => "Neither is of any use",
            Some((low, _)) if low > 0.0 => "The LSTM does better",
            Some((_, high)) if high < 0.0 => "The simpler model does better",
            _ => "The gap between the two may be chance",
        };
        // Otherwise the forum would get the credit for what the clicks predict.
        let forum_alone =
            self.ablations.iter().find(|(parts, _)| parts[..] == [Part::WeeklyClicks]).map(|(_, score)| {
                format!(
                    " Both use the clicks too: from the forum alone, the LSTM's is {}.",
                    number(score.pooled.r2, 2)
                )
            });
        format!(
            "In {}, the LSTM predicts the grades of students whom it has not seen with an R² of {lstm}, and ridge \
             regression with {ridge}. {verdict}.{}",
            self.cohort,
            forum_alone.unwrap_or_default()
        )
    }

    fn section(&self, cap: f64) -> Section {
        let column = |value: fn(&super::GradePrediction) -> f64| self.predictions.iter().map(value).collect();
        let given = Histogram::new("Grades as given", column(|row| row.grade)).axes("Grade", "Students");
        let scaled =
            Histogram::new(format!("Capped at {cap}, and divided by that"), column(|row| row.actual));
        let points = self.predictions.iter().map(|row| (row.actual, row.lstm)).collect();

        let main = [("LSTM", &self.lstm), ("Ridge regression", &self.ridge), ("The mean grade", &self.mean)];
        let ablations =
            self.ablations.iter().map(|(parts, score)| (format!("LSTM {}", without(parts)), score));
        let row = |(name, score): (String, &Score)| {
            let spread = sd(&score.repeats.iter().map(|repeat| repeat.rmse).collect::<Vec<_>>());
            [Cell::text(name)]
                .into_iter()
                .chain(cells(&score.pooled))
                .chain([Cell::number(spread, 3)])
                .collect()
        };
        let mut columns = headings(["Model"]);
        columns.push(Heading::new("SD").help("The standard deviation of the test RMSE over the repeats"));
        let models = main.map(|(name, score)| (name.to_owned(), score)).into_iter().chain(ablations).map(row);

        let sizes = self.sizes.iter().map(|size| {
            let [lstm, hidden, chosen] =
                [size.cells, size.hidden, size.chosen].map(|n| Cell::number(n as f64, 0));
            [lstm, hidden, Cell::number(size.validation_rmse, 3), chosen]
                .into_iter()
                .chain(cells(&size.test.pooled))
                .collect()
        });
        let size_table =
            DataTable::new(headings(["LSTM cells", "Hidden units", "Validation RMSE", "Times chosen"]));

        Section::new(format!("Predicting the grades of {}", self.cohort))
            .text(format!(
                "Each of {} holds out its own share of the {} with a grade, whether they posted or not. A fifth of the \
                 rest choose the size of the network. Errors are on the scale from 0 to 1. These models show what goes \
                 with grades, not what causes them.",
                count(self.lstm.repeats.len(), "repeat"),
                count(self.predictions.len(), "student"),
            ))
            .charts(vec![given.into(), scaled.range(0.0, 1.0).axes("Scaled grade", "Students").into()])
            .table(models.fold(DataTable::new(columns), DataTable::row))
            .details("Each size of network", sizes.fold(size_table, DataTable::row))
            .chart(Scatter::new("The LSTM's predictions", points).axes("Scaled grade", "Predicted"))
    }
}
