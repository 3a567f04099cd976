//! The communities as a page.

use engagement_report::{
    Cell, DataTable, GroupedBoxes, Heading, HeatMap, Histogram, Lines, Network, Node, Page, Section, Tone,
    number,
};

use super::findings::{STABLE, UNSTABLE, grade};
use super::{Community, CommunityStudy, Comparison, Grouping, Member, STAGES};
use crate::output;
use crate::words::{count, list, p_value};

const DESCRIPTIVE: &str = "All this is descriptive. The communities come from the whole log and are ranked by grades afterwards, so \
    they neither predict a grade nor show what causes one.";

impl CommunityStudy {
    /// The page.
    pub fn page(&self) -> Page {
        let as_of = self.options.week.map(|week| format!(", by the end of week {week}")).unwrap_or_default();
        let mut page = output::page(list(self.cohorts.iter().map(|cohort| &cohort.name)), self.is_made_up)
            .subtitle(format!("Who studies alike{as_of}"));
        let is_several = self.cohorts.len() > 1;
        if is_several {
            page = page.section(self.side_by_side());
        }
        for cohort in &self.cohorts {
            if is_several {
                page = page.part(&cohort.name);
            }
            let found = &cohort.grouping;
            let days = found.day_by_day().subheading("Each student").chart(found.heat_map());
            let findings = Section::new("Findings").findings(found.findings.clone()).text(DESCRIPTIVE);
            let sections =
                [findings, found.who(Section::new("Communities")), days, found.evidence(), found.everyone()];
            page = sections.into_iter().fold(page, Page::section);
        }
        page.footer(output::CAUTION)
    }

    fn side_by_side(&self) -> Section {
        let stage = |week: Option<u32>| week.map_or("At the end".into(), |week| format!("After week {week}"));
        let boxes = GroupedBoxes::new("Unevenness of study in each cohort", STAGES.map(stage).into());
        let boxes = self.cohorts.iter().fold(boxes, |boxes, cohort| {
            boxes.series(&cohort.name, (0..STAGES.len()).map(|stage| cohort.grouping.covs(stage)).collect())
        });
        let row = |pair: &Comparison| {
            let [first, second] = pair.cohorts.map(|cohort| Cell::text(&self.cohorts[cohort].name));
            let (effect, p) =
                (Cell::number(100.0 * pair.test.effect, 0), Cell::text(p_value(pair.adjusted_p)));
            vec![Cell::text(stage(pair.week)), first, second, effect, p]
        };
        let table = DataTable::new(vec![
            Heading::new("When"),
            Heading::new("Cohort"),
            Heading::new("Against"),
            Heading::new("More uneven, %")
                .help("How often a student of the first is more uneven than one of the second."),
            Heading::new("Test").help("Mann-Whitney, with Holm's correction for all these comparisons."),
        ]);
        let differ = self.comparisons.iter().filter(|pair| pair.adjusted_p < 0.05).count();
        Section::new("The cohorts side by side")
            .text(format!(
                "The cohorts differ clearly in {differ} of {}. Where a test finds no difference, that does not show that they are alike.",
                count(self.comparisons.len(), "comparison")
            ))
            .chart(boxes.axes("", "Variation of daily entropy"))
            .table(self.comparisons.iter().map(row).fold(table, DataTable::row))
    }
}

impl Grouping {
    /// Its part of a page that has other studies too, without the findings.
    pub fn sections(&self) -> Vec<Section> {
        let who = self.who(Section::new("Communities").text(DESCRIPTIVE));
        vec![who.details("Each student's community", self.members()), self.day_by_day()]
    }

    fn who(&self, section: Section) -> Section {
        let has_grades = self.communities.iter().any(|community| community.mean_grade.is_some());
        let stability = "How well the community comes back when each student's study sessions are resampled: 1 is always and exactly.";
        let contrasts = "The clearest of many differences that were looked for. In a small community, some will be chance.";
        let headings = [
            Some(Heading::new("Community")),
            Some(Heading::new("Students")),
            has_grades.then(|| Heading::new("Mean grade")),
            self.has_stability().then(|| Heading::new("Stability").help(stability)),
            Some(Heading::new("Compared with the class").help(contrasts)),
        ];
        let row = |community: &Community| {
            let half = community.half.map(|half| format!(" ({})", half.word())).unwrap_or_default();
            let cells = [
                Some(Cell::number(community.number as f64, 0)),
                Some(Cell::number(community.size as f64, 0)),
                has_grades.then(|| {
                    Cell::text(community.mean_grade.map(|mean| grade(mean) + &half).unwrap_or_default())
                }),
                community.stability.map(trust),
                Some(Cell::text(community.description())),
            ];
            cells.into_iter().flatten().collect()
        };
        let table = DataTable::new(headings.into_iter().flatten().collect());
        let node = |member: &Member| {
            let [x, y] = member.position.unwrap_or([f64::NAN; 2]);
            Node::new(&member.student, member.community.map_or(0, |number| number - 1)).at(x, y)
        };
        let links = self.tree.iter().map(|&(from, to, _)| (from, to, 1.0)).collect();
        let tree = Network::new(
            "The tree of most similar students",
            self.students.iter().map(node).collect(),
            links,
        )
        .groups(self.communities.iter().map(|community| format!("Community {}", community.number)).collect());
        section
            .text("Students are alike if they take the same steps from one item to the next, once noise and what the whole class does are removed.")
            .table(self.communities.iter().map(row).fold(table, DataTable::row))
            .chart(tree)
            .note("Each dot is a student, linked to the most similar others. The communities are the branches that remain when the busiest links are cut.")
    }

    fn day_by_day(&self) -> Section {
        let has_halves = self.days.first().is_some_and(|day| day.groups.len() == 2);
        let names: &[&str] =
            if has_halves { &["Higher performers", "Lower performers"] } else { &["The class"] };
        let mut active = Lines::new("Students with varied study each day").percent();
        let mut uneven = GroupedBoxes::numbered("Unevenness of study so far", 0.0);
        for (group, &name) in names.iter().enumerate() {
            let days = || self.days.iter().map(|day| &day.groups[group]);
            active = active
                .series(name, (0..).zip(days()).map(|(day, found)| (day.into(), found.active)).collect());
            uneven = uneven.series(name, days().map(|day| day.covs.clone()).collect());
        }
        if let Some(day) = self.split_up_day {
            uneven = uneven.marker(day as f64, format!("Split-up day {day}"));
        }
        let section = Section::new("Day by day")
            .text(if has_halves {
                "The higher performers are the students in the half of the communities with the higher mean grades, whatever their own grades."
            } else {
                "With grades, and two communities whose mean grades differ, these charts compare the higher performers with the lower."
            })
            .chart(active.axes("Day", "Share with entropy over 0"))
            .note("A day's entropy measures how varied a student's steps were. It is over 0 once they take two different ones.")
            .chart(uneven.axes("Day", "Variation of daily entropy"));
        let tests = " The split-up day is the first from which a Mann-Whitney test tells the halves apart on every day (p < 0.05). Each day \
            includes those before it, so the tests are not independent.";
        section.note(format!(
            "Unevenness is high for those who study in rare bursts.{}",
            if has_halves { tests } else { "" }
        ))
    }

    fn heat_map(&self) -> HeatMap {
        let mut rows: Vec<_> = self.students.iter().zip(&self.entropies).collect();
        rows.sort_by_key(|(member, _)| member.community.unwrap_or(usize::MAX));
        let days = self.days.len() as u32;
        HeatMap::new(
            "Variety of each day's study",
            rows.iter().map(|(member, _)| member.student.clone()).collect(),
            (0..days).map(|day| day.to_string()).collect(),
            rows.iter().flat_map(|(_, entropy)| entropy.by_day(days)).collect(),
        )
        .axes("Day", "Students, from community 1 down")
        .legend("Entropy, bits")
    }

    fn evidence(&self) -> Section {
        let ([low, high], placed) = (self.noise.bounds(), self.tree.len() + 1);
        let mut section = Section::new("Signal and noise").text(format!(
            "{} took {}. Of the eigenvalues of their correlations, {} above the {} that noise could reach. Those are kept, and the \
             others averaged.",
            count(placed, "student"),
            count(self.transitions, "distinct step"),
            if self.eigenvalues.len() == 1 { "1 lies".into() } else { format!("{} lie", self.eigenvalues.len()) },
            number(high, 2)
        ));
        if let Some(spectrum) = &self.spectrum {
            // With more students than steps, the surplus eigenvalues are 0 and the law's area is that of the rest.
            let (shown, area) = (placed.min(self.transitions), self.noise.ratio().min(1.0));
            let point = |step: u8| low + (high - low) * f64::from(step) / 200.0;
            let curve = (0..=200).map(point).map(|x| (x, self.noise.density(x) / area)).collect();
            let chart = Histogram::new(
                "The eigenvalues against noise",
                spectrum.values.iter().copied().take(shown).collect(),
            )
            .curve("Noise (Marchenko-Pastur)", curve)
            .marker(high, "Bound");
            section = section.chart(chart.axes("Eigenvalue", "How many"));
            if !spectrum.exact {
                section =
                    section.note("In a class of this size, the eigenvalues under the bound are estimated.");
            }
        }
        if self.transitions < placed {
            section = section.note("There are more students than distinct steps, which the method's authors did not foresee. The eigenvalues that this makes 0 are averaged too, but not drawn.");
        }
        section = section.text(format!(
            "The communities' modularity is {}. Any tree can be cut to give a high one, so that is no evidence of structure.",
            number(self.modularity, 2)
        ));
        if self.mixed_rates.is_empty() {
            return section;
        }
        let rates = self.mixed_rates.iter().map(|&(k, rate)| (k as f64, rate)).collect();
        let lines = Lines::new("Mixed communities").series("", rates).percent().range(0.0, 1.0);
        section.chart(lines.marker(self.communities.len() as f64, "Shown here").axes("Number of communities", "Share that are mixed")).note(
            "A community is mixed if 30% to 70% of it have a grade at or above the class median. To choose the number of communities from \
             this chart would flatter their link with grades.",
        )
    }

    fn everyone(&self) -> Section {
        Section::new("Students")
            .text("Search for “unplaced” or “lagged” to list those students.")
            .table(self.members())
    }

    fn members(&self) -> DataTable {
        let row = |member: &Member| {
            let community = match member.community {
                Some(number) => Cell::sorted(number.to_string(), number as f64),
                None => Cell::sorted("Unplaced", f64::MAX),
            };
            let start =
                Cell::badge(if member.is_early_lagger == Some(true) { "Lagged" } else { "" }, Tone::Warning);
            vec![
                Cell::text(&member.student),
                community,
                start,
                Cell::number(member.covs[STAGES.len() - 1].unwrap_or(f64::NAN), 2),
            ]
        };
        let table = DataTable::new(vec![
            Heading::new("Student"),
            Heading::new("Community"),
            Heading::new("First week")
                .help("They lagged if they had varied study on at most one of the first seven days."),
            Heading::new("Unevenness").help("The standard deviation of their daily entropy, over its mean."),
        ]);
        self.students.iter().map(row).fold(table.interactive(), DataTable::row)
    }
}

fn trust(stability: f64) -> Cell {
    let (word, tone) = match stability {
        STABLE.. => ("stable", Tone::Neutral),
        UNSTABLE.. => ("loose", Tone::Neutral),
        _ => ("unstable", Tone::Warning),
    };
    Cell::badge(format!("{} {word}", number(stability, 2)), tone)
}
