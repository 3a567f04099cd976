//! One row for each student across their courses, and how their alerts have changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use engagement_core::{Date, Directory, Table, TableError, Time};
use engagement_io::{Error, read_text};
use serde::{Deserialize, Serialize};

use super::course::Member;
use super::{FORMAT, Outcome};
use crate::rows::Rows;

const LARGEST_RESULT: u64 = 4 << 30;

/// One student, across their courses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Student {
    /// Their name, or `Name (id)` if they have a namesake in any course.
    pub student: String,
    /// Their name alone.
    pub name: String,
    /// Their user id, if any log has one.
    pub id: Option<String>,
    /// Their courses.
    pub courses: Vec<String>,
    /// Their clicks in all of those.
    pub clicks: u64,
    /// Their last click.
    pub last_seen: Option<Time>,
    /// The running courses in which they are on the short list.
    pub alerts: Vec<Alert>,
    /// How that compares with the previous report, if there is one and either has an alert.
    pub change: Option<Change>,
}

/// A place on one course's short list: the tenth of its class that has fallen furthest behind lately.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alert {
    /// The course.
    pub course: String,
    /// What counts against them most.
    pub reasons: String,
}

/// How a student's alerts compare with those of the previous report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// They have an alert, and had none.
    New,
    /// They have one, and had one, in any course.
    Continuing,
    /// They had one, and have none.
    Cleared,
}

impl Change {
    pub(super) fn word(self) -> &'static str {
        ["new", "continuing", "cleared"][self as usize]
    }
}

/// What is needed of an earlier `result.json`.
#[derive(Deserialize)]
pub(super) struct Previous {
    format: u32,
    last_day: Option<Date>,
    students: Vec<Student>,
    #[serde(skip)]
    path: PathBuf,
}

impl Previous {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = if folder.is_file() { folder.to_owned() } else { folder.join("result.json") };
        match serde_json::from_str::<Self>(&read_text(&path, LARGEST_RESULT)?) {
            Ok(previous) if previous.format <= FORMAT => Ok(Self { path, ..previous }),
            Ok(_) => Err(Error::invalid(
                &path,
                "is from a newer version; upgrade, or leave the previous report out",
            )),
            Err(_) => Err(Error::invalid(
                &path,
                "is not from a report on many courses; name the folder of the last such report",
            )),
        }
    }

    /// A run that replaces its own report on the same days, as after mending a course, is still compared with the report
    /// before that. Otherwise its new alerts would pass for old ones.
    pub(super) fn before(mut self, last_day: Option<Date>, out: &Path) -> Self {
        let is_replaced = self.path.canonicalize().ok() == out.join("result.json").canonicalize().ok();
        let is_rerun = is_replaced && self.last_day == last_day;
        for past in &mut self.students {
            past.change = past.change.filter(|_| is_rerun);
        }
        self
    }

    /// Marks each change, and returns how many who had an alert are now in no course.
    ///
    /// Those are only counted, never named: they may have been excluded since.
    fn compare(&self, students: &mut [Student], courses: &[Outcome]) -> Result<usize, Error> {
        let people = Directory::new(students.iter().map(|student| (&*student.name, student.id.as_deref())));
        let by_both: BTreeMap<_, _> =
            students.iter().zip(0..).map(|(student, at)| ((&student.name, &student.id), at)).collect();
        let find = |past: &Student| {
            let by_id = || people.with_id(past.id.as_deref()?);
            let by_name =
                || only(people.find(&past.name)).filter(|&at| past.id.is_none() || students[at].id.is_none());
            by_both.get(&(&past.name, &past.id)).copied().or_else(by_id).or_else(by_name)
        };
        let places: Vec<Option<usize>> = self.students.iter().map(find).collect();
        let named = |is_read: bool| {
            courses.iter().filter(move |found| found.error.is_none() == is_read).map(|found| &found.course)
        };
        let (read, failed): (BTreeSet<_>, BTreeSet<_>) = (named(true).collect(), named(false).collect());
        let should_be_here = self
            .students
            .iter()
            .zip(&places)
            .filter(|(past, _)| past.courses.iter().any(|course| read.contains(course)));
        let (expected, found) =
            should_be_here.fold((0, 0), |(all, found), (_, at)| (all + 1, found + usize::from(at.is_some())));
        if 2 * found < expected || expected == 0 && !self.students.is_empty() && !read.is_empty() {
            let problem = "is mostly of other students or courses; use a report on the same site, under the same key for pseudonyms";
            return Err(Error::invalid(&self.path, problem));
        }

        let was_listed =
            |past: &Student| past.change.map_or(!past.alerts.is_empty(), |change| change != Change::New);
        let (mut had_alert, mut lost) = (vec![false; students.len()], 0);
        for (past, at) in self.students.iter().zip(places).filter(|(past, _)| was_listed(past)) {
            let Some(at) = at else {
                lost += 1;
                continue;
            };
            had_alert[at] = true;
            // Nothing is known of a course that failed, so nothing in it has cleared.
            let carried = |alert: &Alert| Alert {
                course: alert.course.clone(),
                reasons: "Listed last time; the course failed this time".into(),
            };
            students[at]
                .alerts
                .extend(past.alerts.iter().filter(|alert| failed.contains(&alert.course)).map(carried));
        }
        for (student, had_alert) in students.iter_mut().zip(had_alert) {
            student.change = match (had_alert, !student.alerts.is_empty()) {
                (false, true) => Some(Change::New),
                (true, true) => Some(Change::Continuing),
                (true, false) => Some(Change::Cleared),
                (false, false) => None,
            };
        }
        Ok(lost)
    }
}

fn only<T>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    values.next().filter(|_| values.next().is_none())
}

/// Every student, and how many of the previous alerts are of people who are no longer there.
///
/// One person is one name with one id. A name with no id, as on a roster, is the person of that name if there is only one.
pub(super) fn list(
    courses: &[Outcome],
    members: &[Vec<Member>],
    previous: Option<&Previous>,
) -> Result<(Vec<Student>, usize), Error> {
    let mut ids = BTreeMap::<&str, BTreeSet<&str>>::new();
    members
        .iter()
        .flatten()
        .for_each(|member| ids.entry(&member.name).or_default().extend(member.id.as_deref()));
    let mut found = BTreeMap::<_, Student>::new();
    for (course, member) in courses
        .iter()
        .zip(members)
        .flat_map(|(course, members)| members.iter().map(move |member| (course, member)))
    {
        let id = member.id.as_deref().or_else(|| only(&ids[&*member.name]).copied());
        let student = found.entry((&*member.name, id)).or_default();
        student.courses.push(course.course.clone());
        (student.clicks, student.last_seen) =
            (student.clicks + member.clicks, student.last_seen.max(member.last_seen));
        let reasons = member.reasons.clone().filter(|_| course.is_running);
        student.alerts.extend(reasons.map(|reasons| Alert { course: course.course.clone(), reasons }));
    }
    let people = Directory::new(found.keys().copied());
    let named = |(((name, id), student), at): (((&str, Option<&str>), Student), usize)| Student {
        student: people.label(at),
        name: name.into(),
        id: id.map(Into::into),
        ..student
    };
    let mut students: Vec<Student> = found.into_iter().zip(0..).map(named).collect();
    let lost = previous.map_or(Ok(0), |previous| previous.compare(&mut students, courses))?;
    students.sort_by_key(|student| (Reverse(student.alerts.len()), student.change.is_none(), student.change));
    Ok((students, lost))
}

impl Student {
    pub(super) fn reasons(&self) -> String {
        let said = |Alert { course, reasons }: &Alert| {
            if reasons.is_empty() { format!("{course}.") } else { format!("{course}: {reasons}.") }
        };
        self.alerts.iter().map(said).collect::<Vec<_>>().join(" ")
    }
}

pub(super) fn table(students: &[Student]) -> Result<Table, TableError> {
    Rows::new(students)
        .text("student", |found| &found.student)
        .number("courses", |found| found.courses.len())
        .number("alerts", |found| found.alerts.len())
        .text("change", |found| found.change.map_or("", Change::word))
        .number("clicks", |found| found.clicks)
        .time("last_seen", |found| found.last_seen)
        .text("course_names", |found| found.courses.join("; "))
        .text("reasons", |found| found.reasons())
        .table
}
