//! The report as a page.

use engagement_report::{
    Bars, Cell, Chart, DataTable, Heading, HeatMap, Intervals, Lines, Page, Scatter, Section, Tone, number,
};
use engagement_stats::{Correlation, quantile};

use super::{CohortReport, Measure, Report, SILENT_DAYS, Status, StudentReport, Week};
use crate::risk::list_table;
use crate::words::{self, count, list};

/// How many of those who may need help show without a click.
const FIRST_LISTED: usize = 20;

impl Report {
    /// The page. Its charts are also available one by one, as SVG, through [`Page::charts`].
    pub fn page(&self) -> Page {
        self.page_with(|page, cohort| page.section(self.cohorts[cohort].quality("Data quality")))
    }

    /// The page without the notes on the data. `more` adds to it after the sections of each cohort.
    pub(crate) fn page_with(&self, more: impl Fn(Page, usize) -> Page) -> Page {
        let is_made_up = self.cohorts.iter().any(|cohort| cohort.is_made_up);
        let mut page = crate::output::page(list(self.cohorts.iter().map(|cohort| &cohort.name)), is_made_up);
        page = match &self.cohorts[..] {
            [only] => headline(page, only),
            several => page
                .subtitle(format!(
                    "Student engagement in {}{}",
                    count(several.len(), "cohort"),
                    as_of(self.week())
                ))
                .section(comparison(several)),
        };
        for (place, cohort) in self.cohorts.iter().enumerate() {
            if self.cohorts.len() > 1 {
                page = page.part(&cohort.name);
            }
            page = more(Sections { cohort }.all().into_iter().fold(page, Page::section), place);
        }
        page.footer(crate::output::CAUTION)
    }

    /// The week at whose end the cohorts were seen, if they were not seen whole.
    pub(crate) fn week(&self) -> Option<u32> {
        self.cohorts.first()?.as_of_week
    }
}

fn as_of(week: Option<u32>) -> String {
    week.map(|week| format!(", as it stood at the end of week {week}")).unwrap_or_default()
}

fn headline(page: Page, cohort: &CohortReport) -> Page {
    let span = cohort
        .last_day
        .map(|last| format!(", {} to {}", words::date(cohort.start), words::date(last)))
        .unwrap_or_default();
    let with = |status| number(cohort.with_status(status).len() as f64, 0);
    let page = page
        .subtitle(format!("Student engagement{span}{}", as_of(cohort.as_of_week)))
        .figure(
            number(cohort.students.len() as f64, 0),
            if cohort.students.len() == 1 { "student" } else { "students" },
        )
        .figure(number(cohort.clicks() as f64, 0), if cohort.clicks() == 1 { "click" } else { "clicks" })
        .figure(with(Status::Silent), "gone silent");
    if cohort.sees_silent_students {
        page.figure(with(Status::NeverClicked), "enrolled, never clicked")
    } else {
        page
    }
}

pub(super) fn headings<const N: usize>(names: [&str; N]) -> DataTable {
    DataTable::new(names.map(Heading::new).into())
}

fn comparison(cohorts: &[CohortReport]) -> Section {
    let row = |table: DataTable, cohort: &CohortReport| {
        let median = |measure: Measure| cohort.median(|scores| measure.of(scores));
        table.row(vec![
            Cell::text(&cohort.name),
            Cell::number(cohort.students.len() as f64, 0),
            Cell::number(cohort.chapters.len() as f64, 0),
            Cell::bar(median(Measure::Idf), cohort.highest_idf, 1),
            Cell::number(median(Measure::Clicks), 0),
            Cell::number(median(Measure::ActiveDays), 0),
            Cell::number(cohort.with_status(Status::Silent).len() as f64, 0),
        ])
    };
    let table = headings([
        "Cohort",
        "Students",
        "Chapters",
        "Median engagement",
        "Median clicks",
        "Median active days",
        "Gone silent",
    ]);
    let series = |lines: Lines, cohort: &CohortReport| {
        let share = |week: &Week| {
            (week.week.into(), 100.0 * week.active_students as f64 / cohort.students.len() as f64)
        };
        lines.series(&cohort.name, cohort.weeks.iter().map(share).collect())
    };
    Section::new("The cohorts side by side")
        .text(if cohorts.iter().all(|cohort| cohort.chapters == cohorts[0].chapters) {
            "All are scored on one scale, chapter by chapter, so they should be runs of the same course."
        } else {
            "These cohorts have different chapters, and each chapter adds to the score. Compare engagement only within a cohort."
        })
        .table(cohorts.iter().fold(table, row))
        .chart(
            cohorts
                .iter()
                .fold(Lines::new("Students active each week"), series)
                .axes("Week", "% of the cohort"),
        )
}

/// The sections of one cohort.
struct Sections<'a> {
    cohort: &'a CohortReport,
}

impl Sections<'_> {
    fn all(&self) -> Vec<Section> {
        let mut sections = vec![Section::new("Findings").findings(self.cohort.findings.clone())];
        sections.extend((self.cohort.clicks() > 0 && self.cohort.ranking.len() > 1).then(|| self.ranking()));
        sections.extend((!self.cohort.students.is_empty()).then(|| self.students()));
        if self.cohort.clicks() > 0 {
            sections.extend([self.weeks(), self.chapters(), self.rhythm(), self.grades()]);
        }
        sections
    }

    fn ranking(&self) -> Section {
        let ranking = &self.cohort.ranking;
        // Those who tie with the last of the top tenth have as good a claim to a place.
        let listed =
            &ranking[..ranking.partition_point(|student| student.rank <= ranking.len().div_ceil(10))];
        let (first, rest) = listed.split_at(listed.len().min(FIRST_LISTED));
        let mut section = Section::new("Who may need help")
            .text(
                "The tenth of the enrolled students who have fallen furthest behind their classmates lately. This is a \
                 ranking, not a probability: somebody comes first in any class.",
            )
            .table(list_table(first, false));
        if !rest.is_empty() {
            let summary = format!("{} on the list", count(rest.len(), "more student"));
            section = section.details(summary, list_table(rest, false).interactive());
        }
        section.note("For the whole class, or for probabilities learnt from past cohorts, run “engagement risk score”.")
    }

    fn students(&self) -> Section {
        let cohort = self.cohort;
        let has_grades = cohort.students.iter().any(|student| student.grade.is_some());
        let mut columns = vec![
            Heading::new("Student"),
            Heading::new("Status").help(format!("Silent means no click for {SILENT_DAYS} days or more, not counting breaks.")),
            Heading::new("Engagement").help(format!(
                "The IDF score: each chapter gives up to a point each for immediacy, diversity and frequency, compared \
                 with classmates. {}",
                match cohort.highest_idf {
                    0.0 => "Here nobody differs from anybody else, so all score 0.".into(),
                    highest => format!("A full bar is {}.", number(highest, 0)),
                }
            )),
            Heading::new("By week").help("Clicks in each week, on the same scale for everyone."),
            Heading::new("Clicks"),
            Heading::new("Active days"),
            Heading::new("Chapters").help("The chapters in which they opened anything."),
            Heading::new("Last seen"),
        ];
        columns.extend(has_grades.then(|| Heading::new("Grade")));
        let weekly = |student: &StudentReport| {
            student.weekly_clicks.iter().map(|&clicks| clicks as f64).collect::<Vec<_>>()
        };
        let tall = quantile(cohort.students.iter().flat_map(weekly).filter(|&clicks| clicks > 0.0), 0.95)
            .unwrap_or(1.0);
        let row = |table: DataTable, student: &StudentReport| {
            let scores = &student.scores;
            let mut cells = vec![
                Cell::text(&scores.student),
                status(student),
                Cell::bar(scores.idf, cohort.highest_idf, 1),
                Cell::spark(weekly(student), tall),
                Cell::number(scores.events as f64, 0),
                Cell::number(scores.active_days as f64, 0),
                Cell::number(scores.chapters_opened as f64, 0),
                scores.last_seen.map_or(Cell::sorted("never", 0.0), |time| {
                    Cell::sorted(words::date(time.date()), time.seconds() as f64)
                }),
            ];
            let decimals = usize::from(student.grade.is_some_and(|grade| grade.fract() != 0.0));
            cells.extend(has_grades.then(|| Cell::number(student.grade.unwrap_or(f64::NAN), decimals)));
            table.row(cells)
        };
        let mut students: Vec<&StudentReport> = cohort.students.iter().collect();
        students.sort_by_key(|student| student.status == Status::Left);
        Section::new("Students")
            .text(
                "A student is engaged with a chapter if they open it early (immediacy), use many of its activities \
                 (diversity) and keep coming back to it (frequency). The least engaged come first, and those who have left \
                 last. Choose a heading to sort by it, or search for a name or a status such as “silent”.",
            )
            .table(students.into_iter().fold(DataTable::new(columns).interactive(), row))
    }

    fn weeks(&self) -> Section {
        let weeks = &self.cohort.weeks;
        let bars = |title: &str, unit: &str, value: fn(&Week) -> f64| {
            let breaks = weeks.iter().enumerate().filter(|(_, week)| week.is_break).map(|(i, _)| i).collect();
            let first = weeks.first().map_or(1, |week| week.week);
            Bars::new(title, weeks.iter().map(value).collect())
                .positions(first.into(), 1.0)
                .axes("Week", unit)
                .muted(breaks, "Break")
        };
        let mut section = Section::new("Week by week")
            .chart(bars("Students who clicked each week", "Students", |week| week.active_students as f64))
            .chart(bars("Clicks each week", "Clicks", |week| week.clicks as f64));
        if weeks.first().is_some_and(|week| week.week == 0) {
            section = section.note("Week 0 is everything before the course began.");
        }
        if let Some(week) = weeks.last().filter(|week| !week.is_finished) {
            section = section
                .note(format!("The log ends partway through week {}, so its bars may be short.", week.week));
        }
        section
    }

    /// A map with a row for each student, the most engaged at the top.
    fn heat_map(&self, title: &str, columns: Vec<String>, row: fn(&StudentReport) -> &Vec<f64>) -> HeatMap {
        let students = || self.cohort.students.iter().rev();
        let names = students().map(|student| student.scores.student.clone()).collect();
        HeatMap::new(title, names, columns, students().flat_map(row).copied().collect())
    }

    fn chapters(&self) -> Section {
        let columns = self.cohort.chapters.iter().map(u32::to_string).collect();
        let map = self.heat_map("Engagement with each chapter", columns, |student| &student.by_chapter);
        Section::new("Chapters")
            .text("Each row is a student, and darker is more engaged. A pale column is a chapter that few took up; a row that fades is a student who drifted away.")
            .chart(map.axes("Chapter", "Students, most engaged at the top").legend("Score, 0 to 3"))
    }

    fn rhythm(&self) -> Section {
        let section = Section::new("Study habits");
        let Some(minutes) = self.cohort.session_gap_minutes else {
            return section.text("This log has dates but no times of day, so the order of clicks and the gaps between them are unknown. Entropy needs both.");
        };
        if self.cohort.gaps_by_minute.iter().all(|&gaps| gaps == 0) {
            return section
                .text("No student clicked twice within two hours, so there are no habits to show.");
        }
        let days = self.cohort.students.first().map_or(0, |student| student.daily_entropy.len());
        let dates = std::iter::successors(Some(self.cohort.start), |date| date.tomorrow().ok());
        let map = self.heat_map(
            "Variety of each day's study",
            dates.take(days).map(|date| date.strftime("%-d %b").to_string()).collect(),
            |student| &student.daily_entropy,
        );
        let gaps = Bars::new(
            "Gaps between one click and the next",
            self.cohort.gaps_by_minute.iter().map(|&gaps| gaps as f64).collect(),
        );
        section
            .text(
                "Variety (entropy) is 0 on a day with no study or just one kind of step, and grows as a student moves between more items in more ways. \
                 Dark columns are days that drew in the whole class, such as labs and deadlines.",
            )
            .chart(map.axes("Day", "Students, most engaged at the top").legend("Entropy, bits"))
            .text(format!("After a gap of over {minutes} minutes, we take it that the student has stopped and come back: a new study session."))
            .chart(gaps.positions(0.5, 1.0).log_y().axes("Minutes", "Gaps").marker(minutes, format!("New session after {minutes} min")))
    }

    fn grades(&self) -> Section {
        let (cohort, section) = (self.cohort, Section::new("Grades"));
        if cohort.agreements.is_empty() {
            return section.text(match cohort.as_of_week {
                None if cohort.students.iter().any(|student| student.grade.is_some()) => {
                    "The grades are too few, or too alike, for any measure to be compared with them.".into()
                }
                Some(week) => format!(
                    "Final grades were not known in week {week}, so no measure is compared with them here."
                ),
                None => {
                    "To see how each measure relates to grades, give a roster with a numeric grade column."
                        .into()
                }
            });
        }
        let mut intervals = Intervals::new("How closely each measure follows the grade")
            .axis("Rank correlation (Spearman), with its 95% interval")
            .range(-1.0, 1.0);
        let mut scatters = Vec::<Chart>::new();
        let pass_mark =
            cohort.provenance.as_ref().and_then(|provenance| provenance.roster.as_ref()?.pass_mark);
        for agreement in &cohort.agreements {
            let (measure, Correlation { rho, n, interval }) = (agreement.measure, agreement.correlation);
            intervals = intervals.row(measure.label(), rho, interval, format!("n = {}", number(n as f64, 0)));
            let points = cohort
                .students
                .iter()
                .filter_map(|student| Some((measure.of(&student.scores), student.grade?)))
                .collect();
            let scatter = Scatter::new(format!("{}: {}", measure.label(), number(rho, 2)), points)
                .axes(measure.label(), "Grade");
            scatters.push(
                pass_mark.into_iter().fold(scatter, |scatter, mark| scatter.guide(mark, "Pass")).into(),
            );
        }
        let by_week = |found: fn(&Week) -> Option<Correlation>| {
            cohort
                .weeks
                .iter()
                .filter(|week| week.week > 0)
                .map(|week| (week.week.into(), found(week).map_or(f64::NAN, |found| found.rho)))
                .collect()
        };
        let lines = Lines::new("How early the link shows")
            .series("Engagement (IDF) so far", by_week(|week| week.idf_with_grade))
            .series("Clicks so far", by_week(|week| week.clicks_with_grade));
        section
            .text(
                "A rank correlation of 1 would mean that a measure orders the students exactly as their grades do, 0 that it tells nothing, and −1 that it \
                 orders them in reverse. Where intervals overlap widely, do not take one measure to be the better. A link does not show that clicking causes grades.",
            )
            .chart(intervals)
            .charts(scatters)
            .note("Unevenness is how much a student's daily variety swings: it is high for those who study in rare bursts.")
            .chart(lines.axes("End of week", "Correlation with the final grade"))
            .note("Each week's scores use only what had happened by then.")
    }
}

fn status(student: &StudentReport) -> Cell {
    let (status, tone) = match student.status {
        Status::Active => (None, Tone::Neutral),
        Status::Silent => (student.silent_days.map(|days| format!("Silent {days} days")), Tone::Warning),
        Status::NeverClicked => (Some("Never clicked".into()), Tone::Warning),
        Status::Left => (Some("Left".into()), Tone::Neutral),
    };
    let unlisted = (student.on_roster == Some(false)).then(|| "Not on roster".into());
    Cell::badge(status.into_iter().chain(unlisted).collect::<Vec<_>>().join(" · "), tone)
}
