//! The paper's tables and figures.

use engagement_report::{Boxes, Cell, Chart, DataTable, Heading, Lines, Page, Scatter, Section, number};
use engagement_stats::{median, quantile};

use super::compete::{METHODS, SEARCHES};
use super::features::summary;
use super::{PaperEntry, PaperStudy};
use crate::output;
use crate::words::{self, list};

const KINDS: [&str; 2] = ["Not at risk", "At risk"];

fn label(method: usize) -> String {
    if method < SEARCHES {
        format!("{} search", METHODS[method])
    } else {
        format!("default {}", METHODS[method])
    }
}

fn table<const N: usize>(columns: [&str; N], rows: impl IntoIterator<Item = [Cell; N]>) -> DataTable {
    rows.into_iter()
        .fold(DataTable::new(columns.map(Heading::new).into()), |table, row| table.row(row.into()))
}

impl PaperStudy {
    fn by_week(&self, method: usize, value: fn(&PaperEntry) -> f64) -> Vec<f64> {
        self.weeks.iter().map(|week| value(&week.entries[method])).collect()
    }

    fn mean_auc(&self, method: usize) -> f64 {
        summary(&self.by_week(method, |entry| entry.auc))[1]
    }

    pub(super) fn findings(&self) -> Vec<String> {
        let tested = if self.is_split {
            format!("a third of {}", self.course)
        } else {
            format!("{}, after learning from the earlier cohorts", self.course)
        };
        let weeks = words::weeks(&self.weeks.iter().map(|week| week.week).collect::<Vec<_>>());
        let best =
            (0..METHODS.len()).max_by(|&a, &b| self.mean_auc(a).total_cmp(&self.mean_auc(b))).unwrap_or(0);
        let [genetic, grid, random, best_auc] =
            [0, 1, 2, best].map(|method| number(self.mean_auc(method), 3));
        let in_search =
            number(summary(&self.by_week(0, |entry| entry.auc_in_search.unwrap_or(f64::NAN)))[1], 3);
        let clearly = |is_clear: fn((f64, f64)) -> bool| {
            let found = (1..)
                .zip(&self.comparisons)
                .filter(|(_, other)| other.bootstrap.as_ref().is_some_and(|found| is_clear(found.interval)));
            Some(list(found.map(|(method, _)| format!("the {}", label(method)))))
                .filter(|names| !names.is_empty())
                .unwrap_or("none of the others".into())
        };
        vec![
            format!(
                "At risk means {} (label: {}). The methods were tested on {tested}, in {weeks}.",
                self.label.words(),
                self.label
            ),
            format!(
                "The highest mean AUC, {best_auc}, is that of the {}. The genetic search has {genetic}, the grid {grid}, and a random search of the same cost {random}.",
                label(best)
            ),
            format!(
                "By the paired bootstrap, the genetic search clearly beats {}, and clearly loses to {}.",
                clearly(|(low, _)| low > 0.0),
                clearly(|(_, high)| high < 0.0)
            ),
            format!(
                "Its own fitness, which is the figure that the paper reports, is {in_search}. The budget was {} candidates a family in each of {} generations.",
                self.options.population, self.options.generations
            ),
        ]
    }

    /// The page.
    pub fn page(&self) -> Page {
        let page = output::page(self.course.clone(), self.is_made_up)
            .subtitle("Does a genetic search find better classifiers of who is at risk?");
        let findings = Section::new("Findings").findings(self.findings.clone());
        [findings, self.methods(), self.winners(), self.dropouts(), self.clicks()]
            .into_iter()
            .fold(page, Page::section)
    }

    fn methods(&self) -> Section {
        let lines = |title: &str, methods: &[usize]| {
            let points = |method| {
                self.weeks
                    .iter()
                    .map(|week| week.week.into())
                    .zip(self.by_week(method, |entry| entry.auc))
                    .collect()
            };
            methods
                .iter()
                .fold(Lines::new(title), |lines, &method| lines.series(label(method), points(method)))
                .range(0.5, 0.8)
                .axes("Week", "AUC")
        };
        let summaries = (0..METHODS.len()).map(|method| {
            let aucs = self.by_week(method, |entry| entry.auc);
            let [_, mean, sd] = summary(&aucs);
            [
                Cell::text(label(method)),
                Cell::number(mean, 3),
                Cell::number(median(aucs).unwrap_or(f64::NAN), 3),
                Cell::number(sd, 3),
            ]
        });
        let tests = (1..).zip(&self.comparisons).map(|(method, other)| {
            let [lead, low, high, p] = other.bootstrap.as_ref().map_or([f64::NAN; 4], |found| {
                [found.estimate, found.interval.0, found.interval.1, found.p_value]
            });
            let [lead, low, high, p, tukey] =
                [lead, low, high, p, other.tukey.as_ref().map_or(f64::NAN, |pair| pair.p_value)]
                    .map(|value| Cell::number(value, 3));
            [Cell::text(label(method)), lead, low, high, p, tukey]
        });
        let anova = self.anova.as_ref().map(|found| {
            format!(" Its ANOVA gives F = {} and {}.", number(found.f, 2), words::p_value(found.p_value))
        });
        Section::new("The methods")
            .chart(lines("The three searches", &[0, 1, 2]))
            .chart(lines("The five classifiers, untuned", &[3, 4, 5, 6, 7]))
            .table(table(["Method", "Mean AUC", "Median", "SD"], summaries))
            .subheading("The genetic search's lead")
            .table(table(["Over", "Lead", "95% from", "95% to", "Bootstrap p", "Tukey p"], tests))
            .note(format!(
                "The bootstrap resamples students. The paper's tests take the weeks for independent, though they share their students.{}",
                anova.unwrap_or_default()
            ))
    }

    fn winners(&self) -> Section {
        let rows = self.weeks.iter().map(|week| {
            let winner = &week.entries[0];
            let untuned = week
                .entries
                .iter()
                .find(|entry| entry.method == winner.winner.family())
                .map_or(f64::NAN, |entry| entry.auc);
            let [fitness, auc, untuned] = [winner.auc_in_search.unwrap_or(f64::NAN), winner.auc, untuned]
                .map(|auc| Cell::number(auc, 3));
            [
                Cell::number(week.week.into(), 0),
                Cell::text(winner.winner.family()),
                Cell::text(&winner.settings),
                fitness,
                auc,
                untuned,
            ]
        });
        Section::new("The genetic search's winners")
            .table(table(["Week", "Family", "Settings", "Fitness", "AUC", "AUC untuned"], rows))
    }

    fn dropouts(&self) -> Section {
        let (students, mut gone) = (self.description.students, 0);
        let length = self.description.dropouts.len().div_ceil(5).max(1);
        let rows = self.description.dropouts.chunks(length).enumerate().map(|(period, weeks)| {
            let (present, leaving) = (students - gone, weeks.iter().sum::<usize>());
            gone += leaving;
            let rate = |part: usize, whole: usize| Cell::number(100.0 * part as f64 / whole as f64, 1);
            let [present_cell, leaving_cell, gone_cell] =
                [present, leaving, gone].map(|n| Cell::number(n as f64, 0));
            [
                Cell::text(format!("{}–{}", period * length + 1, period * length + weeks.len())),
                present_cell,
                leaving_cell,
                rate(leaving, present),
                gone_cell,
                rate(gone, students),
            ]
        });
        Section::new("When students drop out")
            .text("A student drops out in the week that begins their first six silent weeks, breaks aside. So none can in the last five.")
            .table(table(["Weeks", "Students", "Dropped out", "%", "In all", "% in all"], rows))
    }

    fn clicks(&self) -> Section {
        let (found, last) = (&self.description, self.description.dropouts.len());
        let course = |(statistic, title): (usize, &str)| -> Chart {
            let points = |kind| {
                (1..=last).map(|week| (week as f64, summary(&found.in_week(kind, week))[statistic])).collect()
            };
            (0..2)
                .fold(Lines::new(title), |lines, kind| lines.series(KINDS[kind], points(kind)))
                .axes("Week", "Clicks")
                .into()
        };
        let totals = |kind: usize| found.clicks[kind].iter().map(|weeks| weeks.iter().sum()).collect();
        let mut shown: Vec<usize> = (0..4).map(|quarter| 1 + quarter * last / 4).collect();
        shown.dedup();
        let density = |&week: &usize| -> Chart {
            let width = (quantile(found.in_week(0, week), 0.95).unwrap_or(0.0) / 10.0).ceil().max(1.0);
            let points = |kind| {
                let clicks = found.in_week(kind, week);
                let share = |bin: f64| {
                    100.0 * clicks.iter().filter(|&&value| (value / width).floor() == bin).count() as f64
                        / clicks.len() as f64
                };
                (0..=10).map(f64::from).map(|bin| ((bin + 0.5) * width, share(bin))).collect()
            };
            (0..2)
                .fold(Lines::new(format!("Week {week}")), |lines, kind| {
                    lines.series(KINDS[kind], points(kind))
                })
                .axes("Clicks", "Students, %")
                .into()
        };
        let pair = |(a, b): (usize, usize)| -> Chart {
            let points = |kind: usize| {
                found.clicks[kind]
                    .iter()
                    .filter_map(|weeks| Some((*weeks.get(a - 1)?, *weeks.get(b - 1)?)))
                    .collect()
            };
            let scatter = (0..2)
                .fold(Scatter::new(format!("Weeks {a} and {b}"), Vec::new()), |scatter, kind| {
                    scatter.group(KINDS[kind], points(kind))
                });
            scatter.axes(format!("Clicks in week {a}"), format!("Clicks in week {b}")).into()
        };
        let pairs = shown.iter().flat_map(|&a| shown.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
        Section::new("How much they click")
            .text("A student is counted until they drop out.")
            .charts(["Total", "Mean", "Standard deviation"].into_iter().enumerate().map(course).collect())
            .chart(
                (0..2)
                    .fold(Boxes::new("Clicks in the whole course"), |boxes, kind| {
                        boxes.row(KINDS[kind], totals(kind))
                    })
                    .axis("Clicks"),
            )
            .charts(shown.iter().map(density).collect())
            .charts(pairs.map(pair).collect())
    }
}
