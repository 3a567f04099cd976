//! The institution in sentences, and as a page.

use engagement_core::Date;
use engagement_io::Site;
use engagement_report::{Cell, DataTable, Heading, Page, Section, Tone, number};

use super::record::ASIDE;
use super::{Change, Institution, Outcome, Student, Summary};
use crate::output;
use crate::words::{self, count, count_verb, list};

/// The page lists this many students. The table beside it has them all.
const MOST_LISTED: usize = 5_000;

impl Institution {
    /// `lost` is how many of the previous report's alerts cannot be followed, if there is such a report.
    pub(super) fn describe(&self, site: &Site, lost: Option<usize>) -> Vec<String> {
        let (failed, all) = (self.failures().count(), count(self.courses.len(), "course"));
        let mut found = vec![match failed {
            0 => format!("{all} ran."),
            _ => format!("Of {all}, {failed} failed: {}.", list(self.failures().map(|(course, _)| course))),
        }];
        if !self.students.is_empty() {
            let several = self.students.iter().filter(|student| student.alerts.len() > 1).count();
            found.push(format!(
                "Of {}, the short lists of the running courses have {}, and {} more than once.",
                count(self.students.len(), "student"),
                number(self.alerted() as f64, 0),
                number(several as f64, 0)
            ));
            let [new, continuing, cleared] = [Change::New, Change::Continuing, Change::Cleared]
                .map(|change| number(self.with(change) as f64, 0));
            found.extend(lost.map(|_| format!("Since the previous report, alerts are new for {new}, continue for {continuing} and have cleared for {cleared}.")));
            found.extend(lost.filter(|&lost| lost > 0).map(|lost| {
                format!(
                    "{} an alert last time, and no place in any course that ran now.",
                    count_verb(lost, "more student", "had", "had")
                )
            }));
            if let over @ 1.. =
                self.courses.iter().filter(|course| course.error.is_none() && !course.is_running).count()
            {
                found.push(format!(
                    "{} no alerts, having ended over four weeks before the latest.",
                    count_verb(over, "course", "raises", "raise")
                ));
            }
        }
        if site.rows_outside > 0 {
            found.push(format!("The log has {} outside any course.", count(site.rows_outside, "row")));
        }
        found.extend(site.unreadable.first().map(|row| {
            format!(
                "It has {} of no known course. The first is on line {}: {}.",
                count(site.unreadable_rows, "unreadable row"),
                row.line,
                row.cause
            )
        }));
        found
    }

    fn alerted(&self) -> usize {
        self.students.iter().filter(|student| !student.alerts.is_empty()).count()
    }

    fn with(&self, change: Change) -> usize {
        self.students.iter().filter(|student| student.change == Some(change)).count()
    }

    /// The page. It links to each course's report, in the subfolders beside it.
    pub fn page(&self) -> Page {
        let mut summaries = self.courses.iter().filter_map(|course| course.summary.as_ref());
        let until = self.last_day.map(|day| format!(", up to {}", words::date(day)));
        let figure = |n: usize| number(n as f64, 0);
        let mut page = output::page(self.name.clone(), summaries.any(|summary| summary.is_made_up))
            .subtitle(format!("Student engagement in every course{}", until.unwrap_or_default()))
            .figure(figure(self.courses.len()), "courses")
            .figure(figure(self.students.len()), "students")
            .figure(figure(self.alerted()), "with an alert");
        let has_changes = self.students.iter().any(|student| student.change.is_some());
        if has_changes {
            page = page.figure(figure(self.with(Change::New)), "of them new");
        }
        page = page.section(Section::new("Findings").findings(self.findings.clone()));
        if self.failures().next().is_some() {
            let table = DataTable::new(["Course", "Why"].map(Heading::new).into());
            let rows = self.failures().map(|(course, error)| vec![Cell::text(course), Cell::text(error)]);
            page = page.section(Section::new("Courses that failed").table(rows.fold(table, DataTable::row)));
        }
        page.section(self.alerts(has_changes)).section(self.each_course()).footer(output::CAUTION)
    }

    fn alerts(&self, has_changes: bool) -> Section {
        let headings = [
            Some("Student"),
            has_changes.then_some("Change"),
            Some("Alerts"),
            Some("Courses"),
            Some("Last seen"),
            Some("Why"),
        ];
        let row = |student: &Student| {
            let tone = if student.change == Some(Change::New) { Tone::Warning } else { Tone::Neutral };
            let cells = [
                Some(Cell::text(&student.student)),
                has_changes.then(|| Cell::badge(student.change.map_or("", Change::word), tone)),
                Some(Cell::number(student.alerts.len() as f64, 0)),
                Some(Cell::number(student.courses.len() as f64, 0)),
                Some(student.last_seen.map_or(Cell::sorted("Never", 0.0), |time| day(time.date()))),
                Some(Cell::text(student.reasons())),
            ];
            cells.into_iter().flatten().collect()
        };
        let listed =
            self.students.partition_point(|student| !student.alerts.is_empty() || student.change.is_some());
        let table = DataTable::new(headings.into_iter().flatten().map(Heading::new).collect()).interactive();
        let cut = if listed > MOST_LISTED {
            format!("Only the first {} are shown. ", number(MOST_LISTED as f64, 0))
        } else {
            String::new()
        };
        Section::new("Who may need help")
            .text(
                "An alert is a place among the tenth of a class who have fallen furthest behind their classmates lately. Every \
                 class has such a tenth, so several alerts say more than one.",
            )
            .table(self.students[..listed.min(MOST_LISTED)].iter().map(row).fold(table, DataTable::row))
            .note(format!("{cut}The table “students” beside this page has everyone."))
    }

    fn each_course(&self) -> Section {
        let row = |(course, summary): (&Outcome, &Summary)| {
            let name = if summary.title.contains(&course.course) {
                summary.title.clone()
            } else {
                format!("{} ({})", summary.title, course.course)
            };
            let silent = 100.0 * summary.silent as f64 / summary.students as f64;
            let warnings =
                Some(summary.warnings.len()).filter(|&found| found > 0).map(|found| count(found, "warning"));
            vec![
                Cell::link(name, &[&course.folder, "index.html"]),
                Cell::number(summary.students as f64, 0),
                Cell::bar(silent, 100.0, 0),
                day(summary.start),
                summary.last_day.map_or(Cell::text(""), day),
                Cell::badge(if course.is_running { "" } else { "Over" }, Tone::Neutral),
                Cell::badge(warnings.unwrap_or_default(), Tone::Warning),
            ]
        };
        let table = DataTable::new(vec![
            Heading::new("Course"),
            Heading::new("Students"),
            Heading::new("Silent, %").help("No click for two weeks, breaks aside, or none at all."),
            Heading::new("Start"),
            Heading::new("Last day"),
            Heading::new("State"),
            Heading::new("Data").help("The course's own report says what each warning is."),
        ]);
        let ran = self.courses.iter().filter_map(|course| Some((course, course.summary.as_ref()?)));
        Section::new("Courses").table(ran.map(row).fold(table.interactive(), DataTable::row))
    }
}

/// Says what became of the earlier results of so many courses.
pub(super) fn retired(courses: usize, hides_names: bool) -> Option<String> {
    let fate = if hides_names {
        "deleted, as they might show names".into()
    } else {
        format!("moved to “{ASIDE}”")
    };
    (courses > 0).then(|| {
        format!("The earlier results of {} that did not run now were {fate}.", count(courses, "course"))
    })
}

fn day(date: Date) -> Cell {
    Cell::sorted(words::date(date), f64::from(date.year()) * 400.0 + f64::from(date.day_of_year()))
}
