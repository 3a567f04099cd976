//! The week's list of students, in the order of their risk.

use std::path::{Path, PathBuf};

use engagement_core::View;
use engagement_io::{Folder, Output};
use engagement_report::{Cell, DataTable, Heading, Page, Section, number};
use serde::Serialize;

use super::{Assessment, Label, Reason, Trained, rank};
use crate::rows::Rows;
use crate::words::{self, count, count_verb};
use crate::{Cohort, Error, output};

/// One student on the list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Their name.
    pub student: String,
    /// Their probability, or without a model a score from 0 to 1 that only orders the class.
    pub risk: f64,
    /// Their place, from 1. Ties share the best place.
    pub rank: usize,
    /// What counts against them most.
    pub reasons: Vec<Reason>,
}

impl Listed {
    /// The assessed students, highest risk first.
    pub(crate) fn all(view: &View<'_>, mut assessments: Vec<Assessment>) -> Vec<Self> {
        assessments.sort_by(|a, b| b.risk.total_cmp(&a.risk));
        let mut listed = Vec::<Self>::new();
        for Assessment { student, risk, reasons, .. } in assessments {
            let rank =
                listed.last().filter(|last| last.risk == risk).map_or(listed.len() + 1, |last| last.rank);
            listed.push(Self { student: view.students()[student].name.clone(), risk, rank, reasons });
        }
        listed
    }

    pub(crate) fn reasons(&self) -> String {
        self.reasons.iter().map(|reason| reason.text.as_str()).collect::<Vec<_>>().join(". ")
    }
}

/// Every student who is enrolled at the end of a week: the source of `risk.csv`, `result.json` and the page.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RiskList {
    /// The course's name.
    pub course: String,
    /// Whether it came from the simulator.
    pub is_made_up: bool,
    /// The week.
    pub week: u32,
    /// What the risks are probabilities of. Without a model they are a ranking, and there is none.
    pub label: Option<Label>,
    /// How many students were asked for. Everyone whose rank is at most this is on the short list.
    pub top: usize,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Why the numbers may be off.
    pub warnings: Vec<String>,
    /// The students, highest risk first.
    pub students: Vec<Listed>,
    #[serde(skip)]
    inputs: Vec<PathBuf>,
}

impl RiskList {
    /// Scores a cohort at the end of `week`, by default the last that its log reaches. The short list has `top`
    /// students, by default a tenth of the class.
    ///
    /// # Errors
    ///
    /// If the log does not reach the week, or the model is damaged.
    pub fn new(
        cohort: &Cohort,
        week: Option<u32>,
        model: Option<&Trained>,
        top: Option<usize>,
    ) -> Result<Self, Error> {
        let week = week.unwrap_or_else(|| cohort.course().view().weeks().max(1));
        let view = cohort.view(Some(week))?;
        let students = Listed::all(
            &view,
            model.map_or_else(|| Ok(rank(&view)), |trained| trained.model().assess(&view))?,
        );
        let mut warnings = model.map(|trained| trained.warnings(&view, week)).unwrap_or_default();
        if !view.sees_silent_students() {
            warnings.push("Students who never clicked are missing, because the log does not say who is enrolled. A roster would add them.".into());
        }
        if view.days() < 7 * week {
            let last = words::date(view.calendar().date(view.days() as i32 - 1));
            warnings.push(format!(
                "The last event by the end of week {week} is on {last}, so the week may not be complete."
            ));
        }
        let mut list = Self {
            course: cohort.name().to_owned(),
            is_made_up: cohort.is_made_up(),
            week,
            label: model.map(Trained::label),
            top: top.unwrap_or(students.len().div_ceil(10)).min(students.len()),
            findings: Vec::new(),
            warnings,
            students,
            inputs: cohort
                .files()
                .map(Path::to_owned)
                .chain(model.iter().flat_map(|trained| trained.inputs.clone()))
                .collect(),
        };
        list.findings = list.findings();
        Ok(list)
    }

    /// The `top` students, and any who tie with the last of them.
    pub fn short_list(&self) -> &[Listed] {
        &self.students[..self.students.partition_point(|student| student.rank <= self.top)]
    }

    fn findings(&self) -> Vec<String> {
        let (short, enrolled) = (self.short_list(), count_verb(self.students.len(), "student", "is", "are"));
        let mut all = vec![format!(
            "At the end of week {}, {enrolled} enrolled, and the short list has {}.",
            self.week,
            short.len()
        )];
        if let Some(last) = short.last().filter(|_| short.len() > self.top) {
            let (tied, places) = (short.len() + 1 - last.rank, count(self.top + 1 - last.rank, "place"));
            all.push(format!("{tied} students tie for the last {places} of the {} asked for. Nothing in the log tells them apart, so all are listed.", self.top));
        }
        all.push(match self.label {
            Some(label) => {
                let expected = |students: &[Listed]| number(students.iter().map(|student| student.risk).sum(), 0);
                let (words, few, all) = (label.words(), expected(short), expected(&self.students));
                format!("Each risk is the probability of {words} (label: {label}). Going by past cohorts, expect that of about {few} on the short list, and {all} in the whole class.")
            }
            None => "This is a ranking, not a probability: it comes from this course's log alone, and says only who is less engaged than whom.".into(),
        });
        all
    }

    /// The page.
    pub fn page(&self) -> Page {
        let page = output::page(self.course.clone(), self.is_made_up)
            .subtitle(format!("Who may need help, at the end of week {}", self.week));
        let is_probability = self.label.is_some();
        self.warnings
            .iter()
            .fold(page, Page::notice)
            .section(Section::new("Findings").findings(self.findings.clone()))
            .section(Section::new("The short list").table(table(self.short_list(), is_probability)))
            .section(Section::new("Everyone").table(table(&self.students, is_probability).interactive()))
            .footer(output::CAUTION)
    }

    /// Writes `risk.csv`, `result.json` and `index.html` into `folder`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace an input.
    pub fn write(&self, folder: impl Into<Folder>) -> Result<Vec<PathBuf>, Error> {
        let label = self.label.map_or("ranking".into(), |label| label.to_string());
        let table = Rows::new(&self.students)
            .text("student", |found| &found.student)
            .number("risk", |found| found.risk)
            .number("rank", |found| found.rank)
            .text("reasons", |found| found.reasons())
            .number("short_list", |found| found.rank <= self.top)
            .text("label", |_| &label)
            .table?;
        let mut output = Output::create(folder, self.inputs.iter().map(PathBuf::as_path))?;
        output.table("risk.csv", &table)?;
        output::write_result(&mut output, self, &self.page())?;
        Ok(output.commit()?)
    }
}

/// Students with their reasons. A score that is no probability is not shown, lest it be read as one.
pub(crate) fn table(students: &[Listed], is_probability: bool) -> DataTable {
    let risk = is_probability.then(|| Heading::new("Risk, %"));
    let columns =
        [Some(Heading::new("Rank")), Some(Heading::new("Student")), risk, Some(Heading::new("Why"))];
    students.iter().fold(DataTable::new(columns.into_iter().flatten().collect()), |table, student| {
        let risk = is_probability.then(|| Cell::bar(100.0 * student.risk, 100.0, 0));
        let cells = [
            Some(Cell::number(student.rank as f64, 0)),
            Some(Cell::text(&student.student)),
            risk,
            Some(Cell::text(student.reasons())),
        ];
        table.row(cells.into_iter().flatten().collect())
    })
}
