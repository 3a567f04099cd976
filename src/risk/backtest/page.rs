//! The backtest in words and as a page.

use engagement_report::{Cell, Chart, DataTable, Heading, Intervals, Lines, Page, Section, number};
use engagement_stats::mean;

use super::{Backtest, Method, MethodResult, Round};
use crate::output;
use crate::words::{self, list, percent};

impl Method {
    fn label(self) -> &'static str {
        ["Trained model", "Ranking, untrained", "Days since last click"][self as usize]
    }
}

pub(super) fn findings(backtest: &Backtest) -> Vec<String> {
    let average = |value: fn(&MethodResult) -> Option<f64>| {
        Method::ALL.map(|method| {
            mean(backtest.rounds.iter().filter_map(|round| value(&round.methods[method as usize])))
        })
    };
    let [model, ranking, rule] = average(|found| found.auc).map(|auc| number(auc, 3));
    let [precision, _, rule_precision] =
        average(|found| Some(found.top_tenth.as_ref()?.precision)).map(percent);
    let [recall, _, rule_recall] = average(|found| Some(found.top_tenth.as_ref()?.recall)).map(percent);
    let base =
        percent(mean(backtest.rounds.iter().map(|round| round.at_risk as f64 / round.students as f64)));
    let predicted = percent(mean(backtest.rounds.iter().map(|round| {
        round.methods[0].calibration.iter().map(|bin| bin.predicted * bin.n as f64).sum::<f64>()
            / round.students as f64
    })));
    let how = match backtest.is_cross_validated {
        true => {
            "With no earlier cohort, students were predicted from their own classmates' outcomes, so a later year may be harder"
        }
        false => "Each cohort was predicted from those that started before it",
    };
    let (label, weeks) = (backtest.label, words::weeks(&backtest.weeks()));
    let mut findings = vec![
        format!("At risk means {} (label: {label}). {how}.", label.words()),
        format!(
            "Over {weeks}, the model's mean AUC is {model}, and the untrained ranking's {ranking}, against {rule} for days since the last click. Guessing gives 0.5."
        ),
        format!(
            "Of the model's top tenth, {precision} were at risk, against {rule_precision} for that rule and {base} in the whole class. It finds {recall} of those at risk, and the rule {rule_recall}."
        ),
        format!("The model expected {predicted} of the students to be at risk, and {base} were."),
    ];
    if let Some(first) = backtest.skipped.first() {
        let all =
            list(backtest.skipped.iter().map(|round| format!("{} in week {}", round.course, round.week)));
        findings.push(format!("Not tested: {all}. {}", words::sentence(&first.cause)));
    }
    findings
}

impl Backtest {
    fn weeks(&self) -> Vec<u32> {
        self.rounds.chunk_by(|a, b| a.week == b.week).map(|rounds| rounds[0].week).collect()
    }

    /// The page.
    pub fn page(&self) -> Page {
        let page = output::page(list(&self.cohorts), self.is_made_up)
            .subtitle(format!("How early the risk of {} shows", self.label.words()));
        let findings = Section::new("Findings").findings(self.findings.clone());
        self.sections().into_iter().fold(page.section(findings), Page::section)
    }

    pub(crate) fn sections(&self) -> Vec<Section> {
        vec![self.ordering(), self.top_tenth(), self.calibration(), self.groups()]
    }

    fn ordering(&self) -> Section {
        let series = |lines: Lines, method: Method| {
            let point = |rounds: &[Round]| {
                (
                    rounds[0].week.into(),
                    mean(rounds.iter().filter_map(|round| round.methods[method as usize].auc)),
                )
            };
            lines.series(method.label(), self.rounds.chunk_by(|a, b| a.week == b.week).map(point).collect())
        };
        let intervals = |round: &Round| -> Chart {
            let row = |chart: Intervals, found: &MethodResult| {
                chart.row(found.method.label(), found.auc.unwrap_or(f64::NAN), found.interval, "")
            };
            round
                .methods
                .iter()
                .fold(Intervals::new(title(round)), row)
                .range(0.5, 1.0)
                .axis("AUC, with its 95% interval")
                .into()
        };
        Section::new("Ordering the class")
            .text("AUC is the chance that a student who turned out to be at risk was put above one who did not.")
            .chart(Method::ALL.into_iter().fold(Lines::new("Mean AUC by week"), series).range(0.5, 0.8).axes("Week", "AUC"))
            .charts(self.rounds.iter().map(intervals).collect())
    }

    fn top_tenth(&self) -> Section {
        let columns = [
            Heading::new("Cohort"),
            Heading::new("Week"),
            Heading::new("At risk, %"),
            Heading::new("Precision: model").help("The share of the top tenth who were at risk, in %."),
            Heading::new("Precision: rule").help("The rule is days since the last click."),
            Heading::new("Recall: model").help("The share of those at risk who were in the top tenth, in %."),
            Heading::new("Recall: rule"),
        ];
        let row = |round: &Round| {
            let [model, _, rule] = [0, 1, 2].map(|method| {
                round.methods[method]
                    .top_tenth
                    .as_ref()
                    .map_or([f64::NAN; 2], |top| [top.precision, top.recall])
            });
            let shares = [round.at_risk as f64 / round.students as f64, model[0], rule[0], model[1], rule[1]];
            [Cell::text(&round.course), Cell::number(round.week.into(), 0)]
                .into_iter()
                .chain(shares.map(share))
                .collect()
        };
        Section::new("Contacting the top tenth")
            .table(self.rounds.iter().map(row).fold(DataTable::new(columns.into()), DataTable::row))
    }

    fn calibration(&self) -> Section {
        let bins = self.rounds.iter().flat_map(|round| &round.methods).flat_map(|found| &found.calibration);
        let of_model =
            self.rounds.iter().flat_map(|round| &round.methods[Method::Model as usize].calibration);
        let shares = bins.map(|bin| bin.observed).chain(of_model.map(|bin| bin.predicted));
        let highest = 100.0 * shares.fold(0.0, f64::max);
        let chart = |round: &Round| -> Chart {
            let points = |method: Method, is_predicted: bool| {
                let bins = (1..).map(f64::from).zip(&round.methods[method as usize].calibration);
                bins.map(|(fifth, bin)| {
                    (fifth, 100.0 * if is_predicted { bin.predicted } else { bin.observed })
                })
                .collect()
            };
            Lines::new(title(round))
                .series("Model: expected", points(Method::Model, true))
                .series("Model: found", points(Method::Model, false))
                .series("Rule: found", points(Method::DaysSinceLastClick, false))
                .range(0.0, highest)
                .axes("Fifth, lowest risk first", "At risk, %")
                .into()
        };
        Section::new("Can the probabilities be believed?")
            .text("They can if what the model expected lies on what was found. The rule gives no probabilities, so only what was found is shown for it.")
            .charts(self.rounds.iter().map(chart).collect())
    }

    fn groups(&self) -> Section {
        let section = Section::new("Groups of students");
        if self.audits.is_empty() {
            return section.text("To see whether any group is flagged or missed more than others, add columns to the roster. No model reads them.");
        }
        let section = section.text(
            "Flagged is the share of a group in the top tenth, and missed the share of its students at risk who were not, both in %. \
             No model reads these columns. Groups of under ten are not shown.",
        );
        self.audits.chunk_by(|a, b| a.week == b.week).fold(section, |section, audits| {
            let columns = [
                "Column",
                "Group",
                "Students",
                "Flagged: model",
                "Flagged: rule",
                "Missed: model",
                "Missed: rule",
            ];
            let rows = audits.iter().map(|audit| {
                let missed = audit.miss_rate.unwrap_or([f64::NAN; 3]);
                let who = [
                    Cell::text(&audit.attribute),
                    Cell::text(&audit.group),
                    Cell::number(audit.students as f64, 0),
                ];
                who.into_iter()
                    .chain([audit.flag_rate[0], audit.flag_rate[2], missed[0], missed[2]].map(share))
                    .collect()
            });
            section.details(
                format!("Week {}", audits[0].week),
                rows.fold(DataTable::new(columns.map(Heading::new).into()), DataTable::row),
            )
        })
    }
}

fn title(round: &Round) -> String {
    format!("{}, week {}", round.course, round.week)
}

fn share(share: f64) -> Cell {
    Cell::number(100.0 * share, 0)
}
