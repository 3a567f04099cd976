//! The study as a page.

use engagement_report::{Cell, DataTable, Heading, HeatMap, Intervals, Page, Section, number};

use super::compare::FOLDS;
use super::{Comparison, Sequences, TimeSpent};
use crate::output::CAUTION;
use crate::words::{list, percent};

impl Sequences {
    /// The page. Its charts are also available one by one, as SVG, through [`Page::charts`].
    pub fn page(&self) -> Page {
        let so_far = self.options.week.map(|week| format!(", up to week {week}")).unwrap_or_default();
        let students: usize = self.paths.iter().map(|paths| paths.students.len()).sum();
        let time: TimeSpent = self.paths.iter().map(|paths| paths.time).sum();
        let mut page = crate::output::page(list(&self.cohorts), self.is_made_up)
            .subtitle(format!("Activity sequences and time on task{so_far}"))
            .figure(number(students as f64, 0), "students")
            .figure(percent(time.doubtful_share().unwrap_or(0.0)), "of durations doubtful")
            .footer(CAUTION);
        if let Some(comparison) = &self.comparison {
            let label = format!("balanced accuracy; chance is {}", percent(comparison.chance()));
            page = page.figure(percent(comparison.model.balanced_accuracy), label);
        }
        page = self.warnings.iter().fold(page, Page::notice);
        let findings = |findings: Vec<String>| Section::new("Findings").findings(findings);
        if let [paths] = &self.paths[..] {
            let sections = [findings(self.findings.clone())].into_iter().chain(paths.sections());
            return sections.chain(self.model_sections()).fold(page, Page::section);
        }
        page = page.part("All cohorts").section(findings(self.model_findings()));
        page = self.model_sections().into_iter().fold(page, Page::section);
        self.cohorts.iter().zip(&self.paths).fold(page, |page, (name, paths)| {
            paths
                .sections()
                .into_iter()
                .fold(page.part(name).section(findings(paths.findings.clone())), Page::section)
        })
    }

    /// The sections on predicting grade bands, without those of [`Paths::sections`](super::Paths::sections). If there
    /// is no model, there is one that says what it would need.
    pub fn model_sections(&self) -> Vec<Section> {
        let sections = [
            self.without_model.as_ref().map(|need| Section::new("Predicting grade bands").text(need)),
            self.is_scored.then(|| self.predicted()),
            self.comparison.as_ref().map(|comparison| self.accuracy(comparison)),
        ];
        sections.into_iter().flatten().collect()
    }

    fn predicted(&self) -> Section {
        let (names, is_several) = (self.band_names(), self.cohorts.len() > 1);
        let cohort = is_several.then(|| Heading::new("Cohort"));
        let scores = names.iter().map(|name| Heading::new(format!("Score: {name}")));
        let headings =
            [Heading::new("Student")].into_iter().chain(cohort).chain([Heading::new("Predicted grade")]);
        let mut predictions: Vec<_> = self.predictions.iter().collect();
        predictions.sort_by(|a, b| a.predicted.cmp(&b.predicted).then(b.scores[0].total_cmp(&a.scores[0])));
        let table =
            predictions.into_iter().fold(DataTable::new(headings.chain(scores).collect()), |table, found| {
                let cohort = is_several.then(|| Cell::text(&self.cohorts[found.cohort]));
                let band = Cell::sorted(&names[found.predicted], found.predicted as f64);
                let cells = [Cell::text(&found.student)].into_iter().chain(cohort).chain([band]);
                table.row(cells.chain(found.scores.iter().map(|&score| Cell::bar(score, 1.0, 2))).collect())
            });
        Section::new("Predicted grade bands")
            .text("The scores add up to 1, but are not probabilities: the model learnt as if the bands were equally common.")
            .table(table.interactive())
    }

    fn accuracy(&self, comparison: &Comparison) -> Section {
        let names = self.band_names();
        let intervals = comparison.methods().fold(
            Intervals::new("Balanced accuracy, with 95% intervals"),
            |chart, found| {
                let note = format!("{} right overall", percent(found.accuracy));
                chart.row(found.method.to_string(), found.balanced_accuracy, found.interval, note)
            },
        );
        let counts = comparison.model.confusion.iter().flatten().map(|&count| count as f64).collect();
        let title = format!(
            "Students by actual and predicted grade: {}",
            comparison.model.method.to_string().to_lowercase()
        );
        let confusion = HeatMap::new(title, names.clone(), names.clone(), counts).axes("Predicted", "Actual");

        let mut table = DataTable::new(vec![
            Heading::new("Grade"),
            Heading::new("Method"),
            Heading::new("Precision").help("Of the students put in the band, the share who belong there."),
            Heading::new("Recall").help("Of the students in the band, the share who were found."),
            Heading::new("F1").help("The harmonic mean of the two."),
            Heading::new("Students"),
        ]);
        for (band, name) in names.iter().enumerate() {
            for found in comparison.methods() {
                let score = found.bands[band];
                let rates = [score.precision, score.recall, score.f1]
                    .map(|rate| Cell::number(rate.unwrap_or(f64::NAN), 2));
                let cells = [name.clone(), found.method.to_string()].map(Cell::text).into_iter().chain(rates);
                table = table.row(cells.chain([Cell::number(score.students as f64, 0)]).collect());
            }
        }
        let method = match &self.choice {
            Some(choice) if !self.is_scored => format!(
                "Each of {FOLDS} groups of students is predicted by models that learnt everything from the others: the \
                 inferred path, the thresholds, the imputed times, the balancing of the bands and the settings. “Chosen in \
                 training” is whichever classifier did best among those others. On all the students that is {choice}."
            ),
            _ => "The saved model's predictions are set against these students' grades.".into(),
        };
        Section::new("Predicting grade bands")
            .text(method)
            .text(
                "Balanced accuracy is the share of a band's students that is found, averaged over the bands.",
            )
            .chart(intervals.range(0.0, 1.0))
            .chart(confusion.print_values(0))
            .table(table)
    }
}
