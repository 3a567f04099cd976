//! Reads a roster: a gradebook, a list of participants, or any table of students.

mod columns;
mod grid;
mod headings;
mod namesakes;
mod site;

pub(crate) use headings::Content;
pub(crate) use site::Excerpt;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use engagement_core::{Directory, Member, Role, Roster};
use serde::{Deserialize, Serialize};

use crate::error::quote;
use crate::number::{Number, is_missing, is_summary};
use crate::privacy::bare;
use crate::read::Sheet;
use crate::{Error, LogOptions, course_file};
use columns::{Grades, StudentColumn};
use grid::Grid;

/// The words for each role. Someone with several roles has the first.
const ROLES: [(Role, &str); 3] = [
    (
        Role::Staff,
        "staff teacher editingteacher tutor instructor lecturer professor assistant ta profesor enseignant trainer \
         dozent docente docent profesora professora enseignante creator faculty",
    ),
    (Role::Administrator, "admin administrator manager administrador administrateur gestor gestionnaire"),
    (
        Role::Student,
        "student learner estudiante etudiant etudiante estudante aluno aluna alumno alumna studente teilnehmer",
    ),
];

/// Where a roster is and how to read it: the `[roster]` table of a course file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RosterFile {
    /// Moodle's gradebook or participants export, OULAD's `studentInfo.csv`, or any table with a `student` column
    /// and perhaps `role`, `joined`, `left`, `grade` and `at_risk`.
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

/// How a roster was understood. It displays as one line a fact.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RosterSummary {
    /// The number of people on it.
    pub members: usize,
    /// Whether it is the whole class, because it has a `role`, `joined` or `left` column.
    pub is_enrolment_list: bool,
    /// The heading of the student column, or those of the first and last names with `+` between.
    pub student_column: String,
    /// The heading of the grade column.
    pub grade_column: Option<String>,
    /// Whether that column was taken for the course total only because it is a gradebook's last.
    pub is_grade_column_guessed: bool,
    /// The number of columns that hold grades. Only one is used.
    pub grade_columns: usize,
    /// The number of cells in those that have no grade.
    pub missing_grades: usize,
    /// The pass mark.
    pub pass_mark: Option<f64>,
    /// The grades that are neither numbers nor `fail_values`, and how many have each.
    pub text_grades: BTreeMap<String, usize>,
    /// The lines of rows that name nobody.
    pub nameless_lines: Vec<u64>,
    /// The lines of different people with one name. Nothing shows who is who in the log, so they count as one
    /// member, who has only what their rows agree on.
    pub namesake_lines: Vec<u64>,
}

impl fmt::Display for RosterSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: &dyn fmt::Display| writeln!(f, "{label:<11} {value}");
        line("users", &self.members)?;
        line("format", &if self.is_enrolment_list { "roster of the whole class" } else { "roster" })?;
        line("column", &format_args!("student from “{}”", self.student_column))?;
        self.grade_column.iter().try_for_each(|name| line("column", &format_args!("grade from “{name}”")))?;
        line(
            "grades",
            &format_args!("columns: {}, cells with none: {}", self.grade_columns, self.missing_grades),
        )
    }
}

impl RosterFile {
    /// A roster whose columns are found by their headings.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// Whether a file has first and last names, outcomes or dates of enrolment, as no log does.
    pub(crate) fn is_export(path: &Path) -> bool {
        let file = Self::new(path);
        path.is_file()
            && Sheet::open(path, |header| columns::score(header, &file)).is_ok_and(
                |Sheet { header, .. }| {
                    headings::halves(&header).is_some()
                        || header.find(&["final_result", "grade", "at_risk", "joined", "left"]).is_some()
                },
            )
    }

    /// Reads the roster. Its dates are read as a log's would be under `options`.
    ///
    /// # Errors
    ///
    /// If a column is missing, a role, date or flag cannot be read, one student has two different rows, or the
    /// pass mark is outside the range of the grades.
    pub fn read(&self, options: &LogOptions) -> Result<(Roster, RosterSummary), Error> {
        self.read_for(&Directory::new([]), options)
    }

    /// The same, but of the columns that could name the students it takes that which finds most of `people`.
    pub(crate) fn read_for(
        &self,
        people: &Directory<'_>,
        options: &LogOptions,
    ) -> Result<(Roster, RosterSummary), Error> {
        let grid = Grid::read(&self.file, |header| columns::score(header, self))?;
        self.understand(grid, &[], people, options)
    }

    /// The same for one course's rows, which have been read already.
    pub(crate) fn read_excerpt(
        &self,
        rows: &Excerpt,
        people: &Directory<'_>,
        options: &LogOptions,
    ) -> Result<(Roster, RosterSummary), Error> {
        self.understand(rows.grid(&self.file), &rows.site_grades, people, options)
    }

    fn understand(
        &self,
        mut grid: Grid<'_>,
        other_grades: &[f64],
        people: &Directory<'_>,
        options: &LogOptions,
    ) -> Result<(Roster, RosterSummary), Error> {
        let course = options.course.as_deref().filter(|&course| course != LogOptions::ALL_COURSES);
        columns::keep_one_course(&mut grid, course, people)?;
        let (student, grades) = (StudentColumn::choose(&grid, self, people)?, Grades::find(&grid, self)?);
        let [role, joined, left, at_risk] = columns::OTHERS.map(|names| grid.header.find(names));
        let known = [student.only(), role, joined, left, grades.used, at_risk];
        known.iter().flatten().try_for_each(|&column| grid.header.check_unique(column, &self.file))?;
        let student_column = student.heading(&grid.header);
        // Lists that were joined end to end repeat their header.
        let heading = student.of(&grid.header.names);
        let nameless_lines = grid.retain(|row| {
            let name = student.of(row);
            name.contains(char::is_alphanumeric) && name != heading && !is_summary(&name)
        });
        if grid.rows.is_empty() {
            let problem = format!(
                "names nobody under {}; add the students, or leave the roster out",
                quote(&student_column)
            );
            return Err(Error::invalid(&self.file, problem).at(grid.header.line));
        }

        let roles =
            grid.parse(role, "is no role; write `student`, `staff` or `administrator`", parse_role)?;
        let flags = grid.parse(at_risk, "is not yes or no; write 1 or 0", parse_flag)?;
        let [joined_dates, left_dates] = grid.dates([joined, left], options)?;
        let attributes =
            columns::attributes(&grid.header, |column| known.contains(&Some(column)) || grades.owns(column));
        let (mut members, mut text_grades) = (Vec::new(), BTreeMap::new());
        for (i, row) in grid.rows.iter().enumerate() {
            let written = grades.used.map(|column| row[column].as_str());
            let number = written.and_then(parse_grade);
            let fails = written.is_some_and(|written| {
                self.fail_values.iter().any(|value| value.trim().to_lowercase() == written.to_lowercase())
            });
            if let (Some(text), None, false) = (written.filter(|text| !is_missing(text)), number, fails) {
                *text_grades.entry(text.to_owned()).or_default() += 1;
            }
            let by_grade =
                fails.then_some(true).or(number.zip(self.pass_mark).map(|(grade, mark)| grade < mark));
            members.push(Member {
                student: student.of(row),
                role: roles[i].flatten(),
                joined: joined_dates[i],
                left: left_dates[i],
                grade: number,
                at_risk: if at_risk.is_some() { flags[i] } else { by_grade },
                attributes: attributes
                    .iter()
                    .map(|(column, name)| (name.clone(), row[*column].clone()))
                    .collect(),
            });
        }
        self.check_pass_mark(
            members.iter().filter_map(|member| member.grade).chain(other_grades.iter().copied()),
        )?;
        let namesake_lines = if student.is_name { namesakes::merge(&mut members) } else { Vec::new() };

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
            student_column,
            grade_column: grades.used.map(|column| grid.header.names[column].clone()),
            is_grade_column_guessed: grades.is_guessed,
            grade_columns: grades.all.len(),
            missing_grades: grades
                .all
                .iter()
                .map(|&column| grid.rows.len() - grid.filled(column).count())
                .sum(),
            pass_mark: self.pass_mark,
            text_grades,
            nameless_lines,
            namesake_lines: namesake_lines.into_iter().map(|row| grid.lines[row]).collect(),
        };
        Ok((roster, summary))
    }

    /// A pass mark of 40 with grades out of 20 would put everyone at risk.
    pub(crate) fn check_pass_mark(&self, grades: impl Iterator<Item = f64>) -> Result<(), Error> {
        match (self.pass_mark, range(grades)) {
            (Some(mark), Some([low, high])) if !(low..=high).contains(&mark) => {
                let problem = format!(
                    "`pass_mark` is {mark}, but the grades run from {low} to {high}; correct it, or leave it out"
                );
                Err(Error::invalid(&self.file, problem))
            }
            _ => Ok(()),
        }
    }
}

/// The inner `None` is Moodle's "No roles".
fn parse_role(cell: &str) -> Option<Option<Role>> {
    let words: Vec<String> = cell.split(|c: char| !c.is_alphabetic()).map(bare).collect();
    let has = |known: &str| words.iter().any(|word| word == known || word.trim_end_matches('s') == known);
    let role = ROLES.into_iter().find_map(|(role, known)| known.split(' ').any(has).then_some(role));
    (role.is_some() || bare(cell) == "noroles").then_some(role)
}

fn parse_flag(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "y" | "fail" | "withdrawn" => Some(true),
        "false" | "no" | "n" | "pass" | "distinction" => Some(false),
        _ => parse_grade(cell).filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    }
}

/// The lowest and the highest.
fn range(grades: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    grades.map(|grade| [grade; 2]).reduce(|[low, high], [grade, _]| [low.min(grade), high.max(grade)])
}

fn parse_grade(cell: &str) -> Option<f64> {
    Number::parse(cell).map(Number::decimal)
}
