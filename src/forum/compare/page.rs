//! A comparison, as a sentence and a section.

use engagement_report::{Cell, DataTable, Heading, Intervals, Section, Tone};

use super::{Comparison, Difference, FEWEST, LEVEL};
use crate::words::{count, list, p_value};

impl Comparison {
    pub(in crate::forum) fn finding(&self) -> String {
        let [first, second] = &self.cohorts;
        let clear = self.differences.iter().filter(|found| found.adjusted_p_value < LEVEL);
        let clear: Vec<String> = clear
            .map(|found| {
                format!("{} ({})", found.label(), if found.second_higher > 0.5 { "higher" } else { "lower" })
            })
            .collect();
        match (self.differences.len(), clear.len()) {
            (0, _) => {
                format!("{first} and {second} cannot be compared: each needs {FEWEST} students who posted.")
            }
            (tested, 0) => format!(
                "None of the {tested} indices tested differs clearly between {first} and {second}, once the number of \
                 tests is allowed for. That does not show that the two are alike."
            ),
            (tested, found) => format!(
                "{second} differs from {first} in {found} of the {tested} indices tested, once the number of tests is \
                 allowed for: {}.",
                list(clear)
            ),
        }
    }

    pub(in crate::forum) fn section(&self) -> Section {
        let [first, second] = &self.cohorts;
        let section = Section::new(format!("{first} and {second}")).text(self.finding());
        if self.differences.is_empty() {
            return section;
        }
        let headings = vec![
            Heading::new("Index"),
            Heading::new("Mean, first").help(first),
            Heading::new("SD, first"),
            Heading::new("Mean, second").help(second),
            Heading::new("SD, second"),
            Heading::new("Test")
                .help("ANOVA if both cohorts pass Lilliefors' test of normality, as they are or in logs"),
            Heading::new("F or U"),
            Heading::new("p"),
            Heading::new("Adjusted p").help("After Holm's correction for the number of tests"),
            Heading::new("Verdict"),
        ];
        let table = self.differences.iter().fold(DataTable::new(headings), |table, found| {
            let numbers = [found.means[0], found.sds[0], found.means[1], found.sds[1]]
                .map(|value| Cell::number(value, 3));
            let verdict =
                Cell::badge(if found.adjusted_p_value < LEVEL { "Differs" } else { "" }, Tone::Neutral);
            let p = [found.p_value, found.adjusted_p_value].map(|p| Cell::number(p, 3));
            let test = [Cell::text(found.test.name()), Cell::number(found.statistic, 1)];
            table.row([&[Cell::text(found.label())][..], &numbers, &test, &p, &[verdict]].concat())
        });
        let chart = Intervals::new(format!("Where {second} is furthest from {first}"))
            .range(-1.0, 1.0)
            .axis("Rank-biserial correlation: −1 if every student is lower, and 1 if every one is higher");
        let chart = self.differences.iter().take(8).fold(chart, |chart, found| {
            let note = format!("adjusted {}", p_value(found.adjusted_p_value));
            chart.row(found.label(), 2.0 * found.second_higher - 1.0, None, note)
        });
        section.chart(chart).details("Every test", table).note(format!(
            "These are the {} and the {} who posted. The other {} indices are not tested, being missing, nearly constant or \
             nearly copies of these. Students of one forum affect each other's indices, and a larger or longer course \
             shifts many of them, so a difference need not come from the teaching.",
            count(self.students[0], "student"),
            self.students[1],
            self.untested.len(),
        ))
    }
}

impl Difference {
    fn label(&self) -> String {
        self.index.replace("social_kb", "social knowledge building").replace("_sd", " SD").replace('_', " ")
    }
}
