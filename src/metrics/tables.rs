//! The scores as tables.

use engagement_core::{Entropy, Factor, Item, Period, Table, TableError, Transition};

use super::{Scored, Status};
use crate::rows::Rows;

impl<T> Rows<T> {
    /// All clicks, then each resource's. These come last, so that a resource cannot take another column's name.
    fn clicks<'p>(self, resources: &[String], period: impl Fn(&T) -> Period<'p>) -> Self {
        let all = self.number("clicks", |row| period(row).clicks);
        resources.iter().enumerate().fold(all, |rows, (resource, name)| {
            let mut name = name.clone();
            while rows.table.as_ref().is_ok_and(|table| table.column(&name).is_some()) {
                name += " (resource)";
            }
            rows.number(&name, |row| period(row).by_resource[resource])
        })
    }
}

impl Scored<'_> {
    /// Starts a table with the rows that `of_student` gives for each student's index.
    fn rows<T, R: IntoIterator<Item = T>>(&self, of_student: impl Fn(usize) -> R) -> Rows<T> {
        let (students, mut rows, mut codes) = (self.view.students(), Vec::new(), Vec::new());
        for student in 0..students.len() {
            rows.extend(of_student(student));
            codes.resize(rows.len(), Some(student as u32));
        }
        let names = Factor::new(students.iter().map(|student| student.name.clone()).collect(), codes);
        Rows::new(rows).try_with("student", names)
    }

    /// A row for every student: the fields of [`Scores`](engagement_core::Scores), `status` and, with a roster,
    /// `on_roster`, `grade` and `at_risk`.
    pub fn students_table(&self) -> Result<Table, TableError> {
        let rows = self
            .rows(|i| [(&self.metrics.students[i], &self.view.students()[i])])
            .number("events", |(scores, _)| scores.events)
            .number("sessions", |(scores, _)| scores.sessions)
            .number("idf", |(scores, _)| scores.idf)
            .optional("entropy", |(scores, _)| scores.entropy)
            .optional("entropy_cov", |(scores, _)| scores.entropy_cov)
            .number("active_days", |(scores, _)| scores.active_days)
            .time("last_seen", |(scores, _)| scores.last_seen)
            .number("chapters_opened", |(scores, _)| scores.chapters_opened)
            .text("status", |(_, student)| match self.status(student) {
                Status::Active => "active",
                Status::Silent => "silent",
                Status::NeverClicked => "never_clicked",
                Status::Left => "left",
            });
        if !self.view.has_roster() {
            return rows.table;
        }
        rows.number("on_roster", |(_, student)| student.attributes.is_some())
            .optional("grade", |(_, student)| student.grade)
            .optional("at_risk", |(_, student)| student.at_risk)
            .table
    }

    /// A row for each week in which a student was active: `week`, `clicks` and each resource's clicks.
    pub fn weekly_table(&self) -> Result<Table, TableError> {
        let rows = self.rows(|i| self.weekly[i].periods());
        rows.number("week", |week| week.number).clicks(self.resources.names(), |week| *week).table
    }

    /// A row for each day on which a student was active: `day`, `date`, `entropy`, `entropy_cov` so far, `clicks`
    /// and each resource's clicks.
    pub fn days_table(&self) -> Result<Table, TableError> {
        let (daily, entropies, days) =
            (self.resources.daily(&self.view), Entropy::of(&self.view), self.view.days());
        let of_student = |i: usize| {
            let by_day =
                |entropy: &Entropy| entropy.by_day(days).zip(entropy.running_cov(days)).collect::<Vec<_>>();
            let by_day = entropies.as_ref().map(|entropies| by_day(&entropies[i])).unwrap_or_default();
            daily[i].periods().map(move |day| {
                (day, usize::try_from(day.number).ok().and_then(|day| by_day.get(day).copied()))
            })
        };
        self.rows(of_student)
            .number("day", |(day, _)| day.number)
            .date("date", |(day, _)| Some(self.view.calendar().date(day.number)))
            .optional("entropy", |(_, entropy)| entropy.map(|(entropy, _)| entropy))
            .optional("entropy_cov", |(_, entropy)| entropy.and_then(|(_, cov)| cov))
            .clicks(self.resources.names(), |(day, _)| *day)
            .table
    }

    /// A row for each chapter that a study session touched: `session`, `chapter`, `start`, `end` and `clicks`.
    /// A session's events with no chapter have a row of their own.
    pub fn sessions_table(&self) -> Result<Table, TableError> {
        let of_student = |i: usize| {
            let sessions = (1_u32..).zip(self.metrics.sessionizer.sessions(self.view.students()[i].events));
            sessions.flat_map(|(number, session)| {
                self.metrics.chapters.split(session).into_iter().map(move |part| (number, part))
            })
        };
        self.rows(of_student)
            .number("session", |&(number, _)| number)
            .optional("chapter", |(_, part)| part.chapter)
            .time("start", |(_, part)| Some(part.start))
            .time("end", |(_, part)| Some(part.end))
            .number("clicks", |(_, part)| part.clicks)
            .table
    }

    /// A row for each chapter that a student opened: `chapter`, the raw `first_day`, `activities` and `sessions`, and
    /// the scaled `immediacy`, `diversity` and `frequency`.
    pub fn chapters_table(&self) -> Result<Table, TableError> {
        self.rows(|i| {
            self.metrics.studies[i].chapters.iter().map(|study| (study, self.metrics.scale.parts(study)))
        })
        .number("chapter", |(study, _)| study.chapter)
        .number("first_day", |(study, _)| study.first_day)
        .number("activities", |(study, _)| study.activities)
        .number("sessions", |(study, _)| study.sessions)
        .number("immediacy", |(_, parts)| parts.immediacy)
        .number("diversity", |(_, parts)| parts.diversity)
        .number("frequency", |(_, parts)| parts.frequency)
        .table
    }

    /// A row for each pair of items that a student moved between: `from`, `to` and `count`. `None` if the log has
    /// dates only.
    pub fn transitions_table(&self) -> Result<Option<Table>, TableError> {
        let Some(transitions) = Transition::of(&self.view) else { return Ok(None) };
        let label = |namesakes: &[Item], item: &Item| match &item.id {
            Some(id) if namesakes.len() > 1 => format!("{} ({id})", item.name),
            _ => item.name.clone(),
        };
        let by_name = self.view.items().chunk_by(|a, b| a.name == b.name);
        let labels: Vec<String> =
            by_name.flat_map(|namesakes| namesakes.iter().map(|item| label(namesakes, item))).collect();
        let rows = self
            .rows(|i| &transitions[i])
            .text("from", |found| &labels[found.from])
            .text("to", |found| &labels[found.to]);
        rows.number("count", |found| found.count).table.map(Some)
    }

    pub(super) fn running_table(&self, running: &[Vec<f64>]) -> Result<Table, TableError> {
        let rows = self.rows(|i| (1_u32..).zip(&running[i]));
        rows.number("week", |&(week, _)| week).number("idf", |&(_, &idf)| idf).table
    }
}
