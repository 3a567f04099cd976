//! The study as a page.

use engagement_report::{
    Bars, Boxes, Cell, Chart, Curve, DataTable, GroupedBars, Heading, HeatMap, Intervals, Page, Scatter,
    Section, number,
};
use engagement_stats::{mean, sd};

use super::design::CLICKS;
use super::findings::label;
use super::{Drivers, ModelResult, PredictorResult};
use crate::words::{count, list, p_value};

/// The most small charts in one figure.
const MOST_PANELS: usize = 6;
/// A smooth with fewer degrees of freedom has been shrunk to nothing, and its own axis would magnify that.
const LEAST_EDF: f64 = 0.1;

impl Drivers {
    /// The page. Its charts are also available one by one, as SVG, through [`Page::charts`].
    pub fn page(&self) -> Page {
        let so_far =
            self.options.week.map(|week| format!(", from the clicks up to week {week}")).unwrap_or_default();
        let page = crate::output::page(list(&self.cohorts), self.is_made_up)
            .subtitle(format!(
                "Which weeks and resources go with the {}{so_far}",
                self.options.target.label()
            ))
            .figure(number(self.predictions.len() as f64, 0), "students")
            .figure(
                number(self.predictors.iter().filter(|found| found.importance.is_some()).count() as f64, 0),
                "weekly counts",
            )
            .figure(
                number(self.best().map_or(f64::NAN, |best| best.pooled.r2), 2),
                "best R² on unseen students",
            );
        let findings = Section::new("Findings").findings(self.findings.clone());
        self.sections().into_iter().fold(page.section(findings), Page::section)
    }

    pub(crate) fn sections(&self) -> Vec<Section> {
        let mut sections = vec![self.importance(), self.shapes(), self.raw_data()];
        sections.extend((self.groups.len() > 1).then(|| self.delivery()));
        sections.extend([self.comparison(), self.quintiles()]);
        sections
    }

    fn target_axis(&self) -> String {
        let label = self.options.target.label();
        label[..1].to_uppercase() + &label[1..]
    }

    fn importance(&self) -> Section {
        let mut weeks: Vec<_> = self.weeks.iter().collect();
        weeks.sort_by_key(|week| week.week);
        let resources: Vec<&[PredictorResult]> =
            self.predictors.chunk_by(|a, b| a.resource == b.resource).collect();
        let map = |title: &str, value: fn(&PredictorResult) -> f64| {
            let cell = |row: &[PredictorResult], week| {
                row.iter()
                    .find(|found| found.week == week && found.importance.is_some())
                    .map_or(f64::NAN, value)
            };
            let values =
                resources.iter().flat_map(|row| weeks.iter().map(|week| cell(row, week.week))).collect();
            let (rows, columns) = (
                resources.iter().map(|row| row[0].resource.clone()),
                weeks.iter().map(|week| week.week.to_string()),
            );
            HeatMap::new(title, rows.collect(), columns.collect(), values)
                .axes("Week", "")
                .missing("Hardly used")
        };
        let classes = (0..)
            .map(f64::from)
            .zip(["Not kept", "Kept", "p < 0.01", "p < 0.001"].map(String::from))
            .collect();
        let significance = |found: &PredictorResult| {
            found.p_value.map_or(0, |p| 1 + [0.01, 0.001].iter().filter(|&&level| p < level).count()) as f64
        };
        let by_week =
            Bars::new("Importance of each week", weeks.iter().map(|week| week.importance.max(0.0)).collect());
        Section::new("Weeks and resources")
            .text(
                "Importance is how much the random forest's squared error rises when one count is shuffled among the students. Counts that move \
                 together share their importance, so a pale cell may repeat a neighbour rather than be irrelevant.",
            )
            .chart(by_week.positions(weeks.first().map_or(1.0, |week| week.week.into()), 1.0).axes("Week", "Importance"))
            .chart(map("Importance in the random forest", |found| found.importance.unwrap_or(0.0).max(0.0)).legend("Rise in squared error"))
            .chart(map("Significance in the reduced GAM", significance).classes(classes).legend("Evidence"))
            .note("The reduced GAM keeps a count if p < 0.1 in over half of ten folds. Its p-values come after that choice, so they overstate the evidence.")
    }

    fn values(&self, predictor: &PredictorResult) -> &[f64] {
        self.table.numeric(&predictor.name).unwrap_or_default()
    }

    fn curve(&self, predictor: &PredictorResult) -> Chart {
        let values = self.values(predictor);
        let mean = mean(values.iter().copied());
        let far = mean + 2.0 * sd(values);
        let curve = Curve::new(
            title(predictor),
            predictor.curve.iter().map(|point| (point.x, point.effect)).collect(),
        )
        .band(predictor.curve.iter().map(|point| (point.low, point.high)).collect())
        .rug(values.to_vec())
        .axes(unit(predictor), "Effect")
        .marker(mean, "mean");
        if values.iter().any(|&value| value >= far) { curve.marker(far, "+2 SD") } else { curve }.into()
    }

    fn shapes(&self) -> Section {
        let section = Section::new("How they matter");
        let mut smooths: Vec<&PredictorResult> =
            self.predictors.iter().filter(|found| found.edf.is_some_and(|edf| edf > LEAST_EDF)).collect();
        smooths.sort_by(|a, b| b.importance.unwrap_or(0.0).total_cmp(&a.importance.unwrap_or(0.0)));
        let Some(richest) =
            self.weeks.iter().rev().max_by_key(|week| week.kept.len()).filter(|_| !smooths.is_empty())
        else {
            return section.text("The reduced GAM kept no smooth, so there are no shapes to show.");
        };
        let panels = |fits: &dyn Fn(&PredictorResult) -> bool| {
            let mut chosen: Vec<_> = smooths.iter().filter(|found| fits(found)).take(MOST_PANELS).collect();
            chosen.sort_by_key(|found| found.week);
            chosen.into_iter().map(|found| self.curve(found)).collect::<Vec<_>>()
        };
        let (clicks, one_week) =
            (panels(&|found| found.resource == CLICKS), panels(&|found| found.week == richest.week));
        let mut section = section.text(format!(
            "Each curve shows how the predicted {} changes with one count while the others stay the same. The band is its 95% interval, and the ticks \
             below are students: where they are few, trust the curve less. A curve that levels off means that more clicks tell no more.",
            self.options.target.label()
        ));
        for (heading, charts) in [
            ("Clicks in the most important weeks".into(), clicks),
            (format!("Week {}, in which the most resources are kept", richest.week), one_week),
        ] {
            if !charts.is_empty() {
                section = section.subheading(heading).charts(charts);
            }
        }
        let power = number(self.box_cox_power.unwrap_or(1.0), 2);
        section.note(format!("Effects are on a Box-Cox scale (λ = {power}), whose units are the original ones near the middle of the class."))
    }

    fn raw_data(&self) -> Section {
        let scatter = |predictor: &PredictorResult| -> Chart {
            let points = |group| {
                let rows = self.values(predictor).iter().zip(&self.predictions);
                rows.filter(|(_, row)| row.group == group).map(|(&value, row)| (value, row.actual)).collect()
            };
            let scatter = match &self.groups[..] {
                [_] => Scatter::new(title(predictor), points(0)),
                groups => (0..)
                    .zip(groups)
                    .fold(Scatter::new(title(predictor), Vec::new()), |scatter, (i, group)| {
                        scatter.group(&group.name, points(i))
                    }),
            };
            scatter.axes(unit(predictor), self.target_axis()).into()
        };
        let section = Section::new("The students themselves")
            .text("Each point is a student, in the two most important weeks.");
        self.weeks.iter().take(2).fold(section, |section, week| {
            let used =
                self.predictors.iter().filter(|found| found.week == week.week && found.importance.is_some());
            section.charts(used.take(MOST_PANELS).map(scatter).collect())
        })
    }

    fn delivery(&self) -> Section {
        let (heading, kind) =
            if self.has_delivery { ("Delivery", "way of delivery") } else { ("Cohorts", "cohort") };
        let boxes = self.groups.iter().fold(Boxes::new(format!("Engagement by {kind}")), |boxes, group| {
            boxes.row(&group.name, group.idf.clone())
        });
        let title = format!("Difference from {}, for students with the same clicks", self.groups[0].name);
        let contrasts = self.contrasts.iter().fold(Intervals::new(title), |intervals, contrast| {
            intervals.row(
                &contrast.group,
                contrast.estimate,
                Some(contrast.interval),
                p_value(contrast.p_value),
            )
        });
        Section::new(heading)
            .chart(boxes.axis("Engagement score (IDF)"))
            .chart(contrasts.range(0.0, 0.0).axis(format!("{}, with its 95% interval", self.target_axis())))
            .note(match self.has_same_chapters {
 true => "The differences are from the reduced GAM. Cohorts differ in their students and their year too, so these are not effects of teaching alone.",
 false => "These cohorts have different chapters, so their engagement scores are on different scales.",
 })
    }

    fn comparison(&self) -> Section {
        let mut models: Vec<&ModelResult> = self.models.iter().collect();
        models.sort_by(|a, b| a.pooled.rmse.total_cmp(&b.pooled.rmse));
        let columns = vec![
            Heading::new("Model"),
            Heading::new("RMSE")
                .help("The typical error: the root of the mean squared error, over all students."),
            Heading::new("R²").help(
                "The share of the variation that is accounted for. Guessing the average gives about 0.",
            ),
        ];
        let rows = models
            .iter()
            .map(|model| (label(model.model), model.pooled))
            .chain([("The average alone", self.baseline)]);
        let table = rows.fold(DataTable::new(columns), |table, (name, found)| {
            table.row(vec![Cell::text(name), Cell::number(found.rmse, 2), Cell::number(found.r2, 3)])
        });
        let boxes = |title: &str, axis: &str, value: fn(&engagement_models::Accuracy) -> f64| {
            models
                .iter()
                .fold(Boxes::new(title), |boxes, model| {
                    boxes.row(label(model.model), model.folds.iter().map(value).collect())
                })
                .axis(axis)
        };
        Section::new("The nine models")
            .text(format!(
                "The students are split into {}. Each is predicted by models that learnt everything, down to their settings and their choice of counts, from \
                 the others. Where boxes overlap widely, do not take one model to be the better.",
                count(models.first().map_or(0, |model| model.folds.len()), "fold")
            ))
            .table(table)
            .chart(boxes("Error in each fold", "RMSE, lower is better", |found| found.rmse))
            .chart(boxes("Variation accounted for in each fold", "R², higher is better", |found| found.r2))
    }

    fn quintiles(&self) -> Section {
        let all = || self.models.iter().flat_map(|model| &model.quintiles);
        let (low, high) = (
            all().map(|found| found.mean_residual).fold(0.0, f64::min),
            all().map(|found| found.rmse).fold(0.0, f64::max),
        );
        let bars = |model: &ModelResult| -> Chart {
            GroupedBars::new(
                label(model.model),
                ["Very low", "Low", "Middle", "High", "Very high"].map(String::from).into(),
            )
            .series("Mean residual", model.quintiles.iter().map(|found| found.mean_residual).collect())
            .series("RMSE", model.quintiles.iter().map(|found| found.rmse).collect())
            .axes(self.target_axis(), "Error")
            .range(low, high)
            .into()
        };
        Section::new("Whom they get wrong")
            .text(format!(
                "The same errors, for each fifth of the students by {}. A mean residual below 0 means that the predictions are too high. \
                 That matters most on the left, among the students who may need help.",
                self.options.target.label()
            ))
            .charts(self.models.iter().map(bars).collect())
    }
}

fn title(predictor: &PredictorResult) -> String {
    format!("Week {}: {}", predictor.week, predictor.resource)
}

fn unit(predictor: &PredictorResult) -> &'static str {
    if predictor.is_share { "Clicks for each item on offer" } else { "Clicks" }
}
