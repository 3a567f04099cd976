//! What was assumed, what was left out, and what looks wrong, in words.

use std::fmt;

use engagement_core::{ChapterSource, Reason, Scaling};
use engagement_io::{People, Provenance};
use serde::Serialize;

use super::{Scored, warnings};
use crate::words::{self, count, list, percent};

/// How a course was understood. It displays as the lines that a command would print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Notes {
    /// The rows of the log, unreadable ones too.
    pub rows: u64,
    /// The rows that the scores rest on. With those in `omissions`, they add up to `rows`.
    pub rows_scored: u64,
    /// The settings that the scores depend on.
    pub assumptions: Vec<Assumption>,
    /// What was left out, by reason.
    pub omissions: Vec<Omission>,
    /// What the user should look into.
    pub warnings: Vec<String>,
}

/// A setting that was given or inferred.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assumption {
    /// What it is about.
    pub subject: &'static str,
    /// Its value, and how it was found.
    pub value: String,
    /// Whether it was inferred from the log, not given.
    pub is_inferred: bool,
    /// The keys of the course file that set it.
    pub keys: &'static str,
}

/// Rows of the log that no score rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Omission {
    /// Why.
    pub reason: String,
    /// How many rows.
    pub rows: u64,
    /// How many people, if the reason is who they are.
    pub people: Option<usize>,
}

impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} read, {} scored",
            count(self.rows, "row"),
            engagement_report::number(self.rows_scored as f64, 0)
        )?;
        for Assumption { subject, value, keys, .. } in
            self.assumptions.iter().filter(|found| found.is_inferred)
        {
            writeln!(f, "inferred  {subject}: {value} (key: {keys})")?;
        }
        for Omission { reason, rows, people } in &self.omissions {
            let people = people.map(|people| format!("{}, ", count(people, "account"))).unwrap_or_default();
            writeln!(f, "left out  {reason}: {people}{}", count(*rows, "row"))?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning   {warning}"))
    }
}

/// Takes an [`Assumption`]'s subject, its keys, whether it is inferred, and its value.
type Add<'a> = dyn FnMut(&'static str, &'static str, bool, String) + 'a;

impl Scored<'_> {
    /// What was assumed and left out in scoring this cohort.
    pub fn notes(&self) -> Notes {
        let rows_scored = self.view.students().iter().map(|student| student.events.len() as u64).sum();
        let rows = match self.cohort.provenance() {
            Some(Provenance { log, removed, .. }) => {
                log.events
                    + log.unreadable_rows
                    + log.repeated_rows
                    + removed.iter().map(|removed| removed.rows).sum::<u64>()
            }
            None => self.cohort.course().log().len() as u64,
        };
        Notes {
            rows,
            rows_scored,
            assumptions: self.assumptions(),
            omissions: self.omissions(rows_scored),
            warnings: warnings::of(self),
        }
    }

    fn assumptions(&self) -> Vec<Assumption> {
        let mut all = Vec::new();
        let add: &mut Add<'_> = &mut |subject, keys, is_inferred, value| {
            all.push(Assumption { subject, value, is_inferred, keys });
        };
        if !self.cohort.course().log().is_empty() {
            self.about_files(add);
            self.about_calendar(add);
            self.about_staff(add);
            self.about_scores(add);
        }
        all
    }

    fn about_files(&self, add: &mut Add<'_>) {
        if let Some(log) = self.cohort.provenance().map(|provenance| &provenance.log) {
            if let Some((order, clue)) = log.date_order.zip(log.date_order_from) {
                add("Dates", "date_order", !clue.contains("date_order"), format!("{order}, going by {clue}"));
            }
            if log.year_from_start {
                add("Years", "start", true, "the log has none, so they follow from the start".into());
            }
        }
        if let Some(roster) = self.cohort.provenance().and_then(|provenance| provenance.roster.as_ref()) {
            let kind =
                if roster.is_enrolment_list { "the whole class" } else { "added to the log's students" };
            let grades = roster
                .grade_column
                .as_ref()
                .map_or("no column of grades".into(), |name| format!("grades from “{name}”"));
            add(
                "Roster",
                "[roster] student, grade",
                true,
                format!("{kind}, with names from “{}” and {grades}", roster.student_column),
            );
        }
        if let Some(Provenance { forum: Some(forum), log_is_forum, .. }) = self.cohort.provenance() {
            let left_out = match forum.deleted + forum.private {
                0 => String::new(),
                hidden => format!(", without {hidden} deleted or private"),
            };
            let as_log =
                if *log_is_forum { "; with no log of clicks, the posts are the only events" } else { "" };
            let (posts, threads) = (count(forum.posts, "post"), count(forum.threads, "thread"));
            add("Forum", "forum, log", true, format!("{posts} in {threads}{left_out}{as_log}"));
        }
        if self.cohort.is_pseudonymised() {
            add(
                "Names",
                "--pseudonymise",
                false,
                "pseudonyms; exact times can still identify a person".into(),
            );
        }
    }

    fn about_calendar(&self, add: &mut Add<'_>) {
        let (settings, calendar) = (self.view.settings(), self.view.calendar());
        add("Start", "start", settings.start.is_none(), words::date(calendar.start()));
        let end = words::date(calendar.date(7 * calendar.weeks() as i32 - 1));
        add(
            "Length",
            "weeks",
            settings.weeks.is_none(),
            format!("{}, to {end}", count(calendar.weeks(), "week")),
        );
        let breaks = match (&self.breaks[..], &settings.breaks) {
            ([], _) => "none".into(),
            (weeks, Some(_)) => words::weeks(weeks),
            (weeks, None) => {
                format!("{}, with under half the usual number of active students", words::weeks(weeks))
            }
        };
        add("Breaks", "breaks", settings.breaks.is_none(), breaks);
    }

    fn about_staff(&self, add: &mut Add<'_>) {
        let view = &self.view;
        let staff = view
            .left_out()
            .iter()
            .filter(|person| matches!(person.reason, Reason::NamedStaff | Reason::InferredStaff));
        // They are in the order of their reasons, so any who were inferred come last.
        let is_inferred =
            staff.clone().next_back().is_none_or(|person| person.reason == Reason::InferredStaff);
        let scored = self.cohort.provenance().map_or(&[][..], |provenance| &provenance.scored_staff);
        let value = match list(staff.map(|person| format!("“{}”", person.name))) {
            names if !names.is_empty() => names,
            _ if !scored.is_empty() => format!("scored like students, as `keep` asks: {}", list(scored)),
            _ if self.has_dropped_staff() => "dropped on reading".into(),
            _ if view.knows_events() => "nobody did anything that only staff can".into(),
            _ => "the log's event names do not show roles, so nobody was removed as staff".into(),
        };
        add("Staff", "staff, students", is_inferred, value);
    }

    fn about_scores(&self, add: &mut Add<'_>) {
        let settings = self.view.settings();
        let gap = match self.metrics.sessionizer.minutes() {
            None => "one for each active day, as the log has no times of day".into(),
            Some(minutes) => {
                let others = settings
                    .session_gaps
                    .iter()
                    .map(|(component, minutes)| format!(", or {minutes} after {component}"));
                format!("a gap of over {minutes} minutes starts a new one{}", others.collect::<String>())
            }
        };
        add("Study sessions", "session_gap_minutes", !self.is_gap_given, gap);

        let chapters = &self.metrics.chapters;
        let (is_inferred, how) = match chapters.source() {
            ChapterSource::Pattern(pattern) => (false, format!("by the pattern {pattern}")),
            ChapterSource::Series(words) => (
                true,
                format!(
                    "by the number after {} in titles",
                    list(words.iter().map(|word| format!("“{word}”")))
                ),
            ),
            ChapterSource::FirstOpened => {
                (true, "by the week in which students first opened each item".into())
            }
            _ => (false, "as listed".into()),
        };
        let (found, covered) = (chapters.numbers().len(), percent(chapters.coverage()));
        add(
            "Chapters",
            "[chapters]",
            is_inferred,
            format!("{found}, {how}, with {covered} of the clicks on course material"),
        );
        if settings.scaling == Scaling::Robust {
            add("Scaling", "[chapters] scaling", false, "capped at the 5th and 95th percentiles".into());
        }
        if !self.resources.names().is_empty() {
            add("Resources", "[resources]", settings.resources.is_empty(), list(self.resources.names()));
        }
    }

    fn has_dropped_staff(&self) -> bool {
        let mut removed = self.cohort.provenance().into_iter().flat_map(|provenance| &provenance.removed);
        removed.any(|removed| removed.role.is_some_and(|role| role != People::Students))
    }

    fn omissions(&self, rows_scored: u64) -> Vec<Omission> {
        let of_rows = |reason: &str, rows: u64| Omission { reason: reason.into(), rows, people: None };
        let mut all = Vec::new();
        if let Some(Provenance { log, removed, .. }) = self.cohort.provenance() {
            all.extend(removed.iter().map(|removed| Omission {
                reason: removed.role.map_or("Excluded".into(), |role| format!("Dropped as {role}")),
                rows: removed.rows,
                people: Some(removed.people),
            }));
            all.push(of_rows("Unreadable", log.unreadable_rows));
            all.push(of_rows("In another export too", log.repeated_rows));
            all.extend(log.skipped.iter().map(|(&skip, &rows)| of_rows(&skip.to_string(), rows)));
        }
        let mut in_view = rows_scored + self.view.events_outside() as u64;
        for people in self.view.left_out().chunk_by(|a, b| a.reason == b.reason) {
            let rows = people.iter().map(|person| person.events as u64).sum();
            in_view += rows;
            all.push(Omission { reason: people[0].reason.to_string(), rows, people: Some(people.len()) });
        }
        let before = self
            .view
            .settings()
            .count_from
            .map(|date| format!(" or before {}", words::date(date)))
            .unwrap_or_default();
        all.push(of_rows(
            &format!("After week {}{before}", self.view.calendar().weeks()),
            self.view.events_outside() as u64,
        ));
        let later = self.cohort.course().log().len() as u64 - in_view;
        all.extend(self.week.map(|week| of_rows(&format!("Later than week {week}"), later)));
        all.retain(|omission| omission.rows > 0 || omission.people.is_some());
        all
    }
}
