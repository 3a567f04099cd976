//! Reads a roster or a gradebook.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use engagement_core::{Date, Member, Role, Roster};
use indexmap::IndexMap;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::dates::{Clues, Reading, Spelling, Stamp};
use crate::error::quote;
use crate::number::{Number, is_missing};
use crate::read::{Decoder, Header, Sheet, heading};
use crate::{Error, LogOptions, course_file};

const MOST_CELLS: usize = 20_000_000;
/// Headings of the column that names the student, best first.
const STUDENT: [&str; 6] = ["student", "user full name", "full name", "name", "student id", "user id"];
/// What people write in the student column of a row that sums up the others.
const SUMMARIES: [&str; 9] =
    ["total", "totals", "grandtotal", "sum", "mean", "median", "average", "overallaverage", "classaverage"];
const STAFF_ROLES: [&str; 12] = [
    "staff",
    "teacher",
    "editingteacher",
    "tutor",
    "instructor",
    "lecturer",
    "professor",
    "manager",
    "admin",
    "administrator",
    "assistant",
    "ta",
];

/// Where a roster is and how to read it: the `[roster]` table of a course file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RosterFile {
    /// The CSV file. Its columns are found by name: `student`, `role`, `joined`, `left`, `grade` and `at_risk`.
    pub file: PathBuf,
    /// The heading of the student column, if it is something else.
    pub student: Option<String>,
    /// The heading of the grade column, if it is something else.
    pub grade: Option<String>,
    /// A lower grade means at risk, where there is no `at_risk` column.
    pub pass_mark: Option<f64>,
    /// Text grades that mean at risk.
    #[serde(default, deserialize_with = "course_file::texts", skip_serializing_if = "Vec::is_empty")]
    pub fail_values: Vec<String>,
}

/// How a roster was understood.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RosterSummary {
    /// The number of people on it.
    pub members: usize,
    /// Whether it is the whole class, because it has a `role`, `joined` or `left` column.
    pub is_enrolment_list: bool,
    /// The heading of the student column.
    pub student_column: String,
    /// The heading of the grade column.
    pub grade_column: Option<String>,
    /// The pass mark.
    pub pass_mark: Option<f64>,
    /// The grades that are neither numbers nor `fail_values`, and how many have each.
    pub text_grades: BTreeMap<String, usize>,
    /// The lines of rows that name nobody.
    pub nameless_lines: Vec<u64>,
}

/// A small table, as text.
struct Grid<'a> {
    path: &'a Path,
    header: Header,
    lines: Vec<u64>,
    rows: Vec<Vec<String>>,
}

impl RosterFile {
    /// Reads the roster. Its dates are read as a log's would be under `options`.
    ///
    /// # Errors
    ///
    /// If a column is missing, a role, date or flag cannot be read, one student has two different rows, or the
    /// pass mark is outside the range of the grades.
    pub fn read(&self, options: &LogOptions) -> Result<(Roster, RosterSummary), Error> {
        let student_names = self.student.as_deref().map_or(STUDENT.to_vec(), |name| vec![name]);
        let grade_name = self.grade.as_deref().unwrap_or("grade");
        let columns = |header: &Header| {
            let [joined, left, grade, at_risk] =
                ["joined", "left", grade_name, "at_risk"].map(|name| header.find(&[name]));
            [header.find(&student_names), header.find(&["role", "roles"]), joined, left, grade, at_risk]
        };
        let halves =
            |header: &Header| header.find(&["first name"]).zip(header.find(&["last name", "surname"]));
        let mut grid = Grid::read(&self.file, |header| {
            columns(header).iter().flatten().count() + usize::from(halves(header).is_some())
        })?;
        if let (None, Some((first, last))) = (grid.header.find(&student_names), halves(&grid.header)) {
            grid.header.push("Full name");
            grid.rows
                .iter_mut()
                .for_each(|row| row.push(format!("{} {}", row[first], row[last]).trim().to_owned()));
        }
        let known @ [student, role, joined, left, grade, at_risk] = columns(&grid.header);
        let lacks = |key: &str, name: &str| {
            grid.header.lacks(
                name,
                &format!("name the column with `{key} = \"…\"` under `[roster]` in the course file"),
                &self.file,
            )
        };
        let student = student.ok_or_else(|| lacks("student", student_names[0]))?;
        if grade.is_none()
            && (self.grade.is_some() || self.pass_mark.is_some() || !self.fail_values.is_empty())
        {
            return Err(lacks("grade", grade_name));
        }
        known.iter().flatten().try_for_each(|&column| grid.header.check_unique(column, &self.file))?;
        let nameless_lines = grid.drop_rows_without(student);
        if grid.rows.is_empty() {
            let problem = format!(
                "names nobody under {}; add the students, or leave the roster out",
                quote(&grid.header.names[student])
            );
            return Err(Error::invalid(&self.file, problem).at(grid.header.line));
        }

        let roles = grid.parse(role, "is no role; write `student` or `staff`", parse_role)?;
        let flags = grid.parse(at_risk, "is not yes or no; write 1 or 0", parse_flag)?;
        let [joined_dates, left_dates] = grid.dates([joined, left], options)?;
        let (mut members, mut text_grades) = (Vec::new(), BTreeMap::new());
        for (i, row) in grid.rows.iter().enumerate() {
            let written = grade.map(|column| row[column].as_str()).filter(|text| !is_missing(text));
            let number = written.and_then(parse_grade);
            let fails = grade.is_some_and(|column| {
                self.fail_values.iter().any(|value| value.trim().to_lowercase() == row[column].to_lowercase())
            });
            if let (Some(text), None, false) = (written, number, fails) {
                *text_grades.entry(text.to_owned()).or_default() += 1;
            }
            let by_grade =
                fails.then_some(true).or(number.zip(self.pass_mark).map(|(grade, mark)| grade < mark));
            let is_attribute = |&(column, (name, _)): &(usize, (&String, &String))| {
                !known.contains(&Some(column)) && !name.is_empty()
            };
            let attributes = grid.header.names.iter().zip(row).enumerate().filter(is_attribute);
            members.push(Member {
                student: row[student].clone(),
                role: roles[i],
                joined: joined_dates[i],
                left: left_dates[i],
                grade: number,
                at_risk: if at_risk.is_some() { flags[i] } else { by_grade },
                attributes: attributes.map(|(_, (name, value))| (name.clone(), value.clone())).collect(),
            });
        }
        self.check_pass_mark(&members)?;

        let is_enrolment_list = role.or(joined).or(left).is_some();
        let roster =
            if is_enrolment_list { Roster::enrolment_list(members) } else { Roster::gradebook(members) };
        let roster = roster.map_err(|error| match error {
            engagement_core::Error::RepeatedMember { rows: (first, second), .. } => {
                Error::invalid(&self.file, format!("{error} (the other is on line {})", grid.lines[first]))
                    .at(grid.lines[second])
            }
            error => Error::invalid(&self.file, error),
        })?;
        let summary = RosterSummary {
            members: roster.members().len(),
            is_enrolment_list,
            student_column: grid.header.names[student].clone(),
            grade_column: grade.map(|column| grid.header.names[column].clone()),
            pass_mark: self.pass_mark,
            text_grades,
            nameless_lines,
        };
        Ok((roster, summary))
    }

    /// A pass mark of 40 with grades out of 20 would put everyone at risk.
    fn check_pass_mark(&self, members: &[Member]) -> Result<(), Error> {
        let grades = || members.iter().filter_map(|member| member.grade);
        match (self.pass_mark, grades().reduce(f64::min), grades().reduce(f64::max)) {
            (Some(mark), Some(low), Some(high)) if !(low..=high).contains(&mark) => {
                let problem = format!(
                    "`pass_mark` is {mark}, but the grades run from {low} to {high}; correct it, or leave it out"
                );
                Err(Error::invalid(&self.file, problem))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Grid<'a> {
    fn read(path: &'a Path, score: impl Fn(&Header) -> usize) -> Result<Self, Error> {
        let sheet = Sheet::open(path, score)?;
        let (header, width, mut cells) =
            (sheet.header.clone(), sheet.header.names.len(), Vec::<Box<[u8]>>::new());
        let mut lines = Vec::new();
        sheet.for_each_row(path, MOST_CELLS, |record, line| {
            lines.push(line);
            cells.extend((0..width).map(|column| record.cell(column).into()));
        })?;
        let decoder = Decoder::of(cells.iter().map(|cell| &**cell));
        let rows =
            cells.chunks(width).map(|row| row.iter().map(|cell| decoder.text(cell)).collect()).collect();
        Ok(Self { path, header, lines, rows })
    }

    /// Removes the rows in which this column is blank or says "Total", and returns their lines.
    fn drop_rows_without(&mut self, column: usize) -> Vec<u64> {
        let all = std::mem::take(&mut self.lines).into_iter().zip(std::mem::take(&mut self.rows));
        let (dropped, kept): (Vec<_>, Vec<_>) = all.partition(|(_, row)| {
            !row[column].contains(char::is_alphanumeric)
                || SUMMARIES.contains(&heading(&row[column]).trim_end_matches(':'))
        });
        (self.lines, self.rows) = kept.into_iter().unzip();
        dropped.into_iter().map(|(line, _)| line).collect()
    }

    /// A column's values, or all missing if there is no such column.
    fn parse<'g, T>(
        &'g self,
        column: Option<usize>,
        problem: &str,
        parse: impl Fn(&'g str) -> Option<T>,
    ) -> Result<Vec<Option<T>>, Error> {
        let value = |(row, &line): (&'g Vec<String>, &u64)| {
            let Some(column) = column.filter(|&column| !is_missing(&row[column])) else { return Ok(None) };
            let problem =
                || format!("{} under {} {problem}", quote(&row[column]), quote(&self.header.names[column]));
            parse(&row[column]).map(Some).ok_or_else(|| Error::invalid(self.path, problem()).at(line))
        };
        self.rows.iter().zip(&self.lines).map(value).collect()
    }

    fn dates(
        &self,
        columns: [Option<usize>; 2],
        options: &LogOptions,
    ) -> Result<[Vec<Option<Date>>; 2], Error> {
        let zone = options.time_zone.clone().unwrap_or(TimeZone::UTC);
        let mut found = IndexMap::new();
        for (row, &line) in self.rows.iter().zip(&self.lines) {
            for &column in columns.iter().flatten() {
                if let Some(Stamp::Written(text, _)) = Stamp::parse(row[column].as_bytes(), &zone) {
                    found.entry(text).or_insert(line);
                }
            }
        }
        let dates: Vec<_> =
            found.into_iter().filter_map(|(text, line)| Some((text, Spelling::parse(text)?, line))).collect();
        let (order, start) = (options.date_order, options.start);
        let reading = Reading::settle(&Clues {
            path: self.path,
            dates: &dates,
            sequence: &Vec::new,
            is_moodle: false,
            order,
            start,
        })?;
        let date = |cell: &str| match Stamp::parse(cell.as_bytes(), &zone)? {
            Stamp::Written(text, _) => Some(reading.midnight(Spelling::parse(text)?)?.date()),
            Stamp::Exact(time) => Some(time.date()),
        };
        let [joined, left] =
            columns.map(|column| self.parse(column, "is not a date; write it like 2024-09-30", date));
        Ok([joined?, left?])
    }
}

fn parse_role(cell: &str) -> Option<Role> {
    let has = |roles: &[&str]| {
        let is_role =
            |word: String| roles.contains(&word.as_str()) || roles.contains(&word.trim_end_matches('s'));
        cell.split(|c: char| !c.is_alphabetic()).map(heading).any(is_role)
    };
    if has(&STAFF_ROLES) { Some(Role::Staff) } else { has(&["student", "learner"]).then_some(Role::Student) }
}

fn parse_flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "y" => Some(true),
        "false" | "no" | "n" => Some(false),
        _ => parse_grade(cell).filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    }
}

fn parse_grade(cell: &str) -> Option<f64> {
    Number::parse(cell).map(Number::decimal)
}
