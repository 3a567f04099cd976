//! Which columns of a roster name the students, and which holds their grades.

use std::collections::BTreeMap;

use engagement_core::Directory;
use foldhash::HashSet;

use super::grid::Grid;
use super::headings::{IDS, NAMES, Word, halves, item_and_display};
use super::{RosterFile, parse_grade};
use crate::Error;
use crate::error::quote;
use crate::privacy::bare;
use crate::read::Header;

/// The headings of the role, the two dates and the outcome. `final_result` is OULAD's.
pub(super) const OTHERS: [&[&str]; 4] =
    [&["role", "roles"], &["joined"], &["left"], &["at_risk", "final_result"]];

/// How much a row looks like a roster's header.
pub(super) fn score(header: &Header, file: &RosterFile) -> usize {
    let [student, grade] = [(&file.student, "student"), (&file.grade, "grade")]
        .map(|(given, usual)| [given.as_deref().unwrap_or(usual)]);
    let plain =
        OTHERS.into_iter().chain([&student[..], &grade, &NAMES, &IDS]).filter_map(|names| header.find(names));
    let translated =
        [Word::FirstName, Word::LastName, Word::Email].into_iter().filter_map(|word| word.find(header));
    plain.chain(translated).chain(after_last_grade(header)).count()
}

/// The last column, if it follows one that is headed like a gradebook's grade in any language.
fn after_last_grade(header: &Header) -> Option<usize> {
    let last = header.names.iter().rposition(|name| !name.is_empty()).filter(|&last| last > 2)?;
    item_and_display(&header.names[last - 1]).map(|_| last)
}

fn lacks(grid: &Grid<'_>, key: &str, name: &str) -> Error {
    let remedy = format!("name the column with `{key} = \"…\"` under `[roster]` in the course file");
    grid.header.lacks(name, &remedy, grid.path)
}

/// The column in which a gradebook says when it was downloaded, in any language: its last, with one Unix time.
fn download_column(grid: &Grid<'_>) -> Option<usize> {
    let is_time = |cell: &str| {
        parse_grade(&cell.replace([',', ' '], "")).is_some_and(|seconds| (1e9..4e9).contains(&seconds))
    };
    after_last_grade(&grid.header).filter(|&last| grid.filled(last).next().is_some_and(is_time))
}

/// How to find a row's course, if the roster has columns for that.
pub(super) fn course_of(header: &Header) -> Option<impl Fn(&[String]) -> String + use<>> {
    let (course, run) =
        (header.find(&["code_module", "course", "courseid"])?, header.find(&["code_presentation"]));
    Some(move |row: &[String]| {
        run.map_or_else(|| row[course].clone(), |run| format!("{}-{}", row[course], row[run]))
    })
}

/// OULAD lists the students of every course in one file, and a site's roster may too.
pub(super) fn keep_one_course(
    grid: &mut Grid<'_>,
    wanted: Option<&str>,
    people: &Directory<'_>,
) -> Result<(), Error> {
    let Some(course) = course_of(&grid.header) else { return Ok(()) };
    let Some(student) =
        grid.header.find(&["id_student"]).filter(|_| grid.header.find(&["code_module"]).is_some())
    else {
        // Unless it has the course that was chosen, the column is something else, such as a degree programme.
        let is_wanted = |row: &[String]| {
            wanted.is_some_and(|wanted| course(row).to_lowercase() == wanted.trim().to_lowercase())
        };
        if grid.rows.iter().any(|row| is_wanted(row)) {
            grid.retain(is_wanted);
        }
        return Ok(());
    };
    let mut found = BTreeMap::<String, usize>::new();
    grid.rows
        .iter()
        .for_each(|row| *found.entry(course(row)).or_default() += people.find(&row[student]).len());
    let chosen = match wanted {
        Some(wanted) => found.keys().find(|name| bare(name) == bare(wanted)),
        None => found
            .iter()
            .filter(|&(_, &matches)| matches > 0 || found.len() == 1)
            .max_by_key(|(_, matches)| **matches)
            .map(|(name, _)| name),
    };
    match (chosen, found.keys().next()) {
        (Some(chosen), _) => _ = grid.retain(|row| course(row) == *chosen),
        (None, Some(example)) => {
            let problem = format!(
                "does not show which of its courses is meant; name one such as {} with `course` or `--course`",
                quote(example)
            );
            return Err(Error::invalid(grid.path, problem));
        }
        (None, None) => {}
    }
    Ok(())
}

/// One way of naming each row's student: a column, or two with something between.
#[derive(Clone, Copy)]
pub(super) struct StudentColumn {
    first: usize,
    second: Option<(&'static str, usize)>,
    /// Whether two people may have the same.
    pub is_name: bool,
    /// A university's number may equal somebody else's user id by chance.
    is_id_number: bool,
}

impl StudentColumn {
    /// The column that is named or headed `student`, or else the way that finds the most people in the log.
    pub(super) fn choose(grid: &Grid<'_>, file: &RosterFile, people: &Directory<'_>) -> Result<Self, Error> {
        let header = &grid.header;
        let one = |first| Self { first, second: None, is_name: false, is_id_number: false };
        let name = file.student.as_deref().unwrap_or("student");
        if file.student.is_some() || header.find(&[name]).is_some() {
            return header.find(&[name]).map(one).ok_or_else(|| lacks(grid, "student", name));
        }
        let named = || header.names.iter().position(|name| !name.is_empty()).map(|first| (first, first + 1));
        let halves = halves(header).or_else(|| download_column(grid).and_then(|_| named()));
        // Sites choose how a full name is put together.
        let orders = halves.into_iter().flat_map(|(first, last)| {
            [(first, " ", last), (last, " ", first), (last, ", ", first), (last, "", first)]
        });
        let joined = orders.map(|(first, between, second)| Self {
            second: Some((between, second)),
            is_name: true,
            ..one(first)
        });
        let whole = NAMES
            .iter()
            .filter_map(|name| header.find(&[name]))
            .map(|column| Self { is_name: true, ..one(column) });
        let ids = IDS.iter().filter_map(|name| header.find(&[name]));
        let ids = ids
            .chain([Word::Email, Word::Username].into_iter().filter_map(|word| word.find(header)))
            .map(one);
        let id_number = Word::IdNumber.find(header).map(|column| Self { is_id_number: true, ..one(column) });

        let mut best: Option<(usize, Self)> = None;
        for way in joined.chain(whole).chain(ids).chain(id_number) {
            let find = |row: &Vec<String>| {
                let name = way.of(row);
                match people.find(&name)[..] {
                    [only] if !way.is_id_number || people.with_id(&name).is_none() => Some(only),
                    _ => None,
                }
            };
            let found = grid.rows.iter().filter_map(find).collect::<HashSet<_>>().len();
            best = best.filter(|&(most, _)| most >= found).or(Some((found, way)));
        }
        best.map(|(_, way)| way).ok_or_else(|| lacks(grid, "student", name))
    }

    pub(super) fn of(self, row: &[String]) -> String {
        match self.second {
            Some((between, second)) => {
                [&*row[self.first], &row[second]].join(between).trim_matches([' ', ',']).into()
            }
            None => row[self.first].clone(),
        }
    }

    /// The column, unless there are two.
    pub(super) fn only(self) -> Option<usize> {
        self.second.is_none().then_some(self.first)
    }

    pub(super) fn heading(self, header: &Header) -> String {
        Self { second: self.second.map(|(_, second)| (" + ", second)), ..self }.of(&header.names)
    }
}

/// A roster's grades.
pub(super) struct Grades {
    pub used: Option<usize>,
    pub is_guessed: bool,
    /// Every column of grades.
    pub all: Vec<usize>,
    /// The other columns that a gradebook adds: feedback, and the time of the download.
    others: Vec<usize>,
}

impl Grades {
    /// Takes the column that is named or headed `grade`, or else the course total: as points if it can, then as a
    /// percentage, then as a letter.
    pub(super) fn find(grid: &Grid<'_>, file: &RosterFile) -> Result<Self, Error> {
        let (names, download) = (&grid.header.names, download_column(grid));
        let rank = |display: &str| {
            [Word::Real, Word::Percentage, Word::Letter, Word::Feedback]
                .iter()
                .position(|word| word.is(display))
        };
        let (mut items, mut others) = (Vec::new(), Vec::from_iter(download));
        for (column, (item, display)) in
            names.iter().enumerate().filter_map(|(column, name)| Some((column, item_and_display(name)?)))
        {
            let has_numbers = || grid.filled(column).all(|cell| parse_grade(cell).is_some());
            match rank(display) {
                Some(3) => others.push(column),
                Some(rank) => items.push((column, item, rank)),
                None if download.is_none() || Word::LastName.is(&names[column]) => {}
                None if has_numbers() => items.push((column, item, 0)),
                None => others.push(column),
            }
        }
        let best = |is_meant: &dyn Fn(&str) -> bool| {
            items
                .iter()
                .filter(|(_, item, _)| is_meant(item))
                .min_by_key(|(.., rank)| rank)
                .map(|&(column, ..)| column)
        };
        let name = file.grade.as_deref().unwrap_or("grade");
        let mut used = grid.header.find(&[name]).or_else(|| best(&|item| bare(item) == bare(name)));
        let mut is_guessed = false;
        if used.is_none() && file.grade.is_none() {
            used = best(&|item| Word::CourseTotal.is(item)).or_else(|| Word::CourseTotal.find(&grid.header));
            // The total comes last, and unlike an activity has no type before a colon.
            let last = download.and(items.last()).filter(|(_, item, _)| !item.contains([':', '：']));
            is_guessed = used.is_none() && last.is_some();
            used = used.or_else(|| best(&|item| last.is_some_and(|last| last.1 == item)));
        }
        if used.is_none()
            && (file.grade.is_some() || file.pass_mark.is_some() || !file.fail_values.is_empty())
        {
            return Err(lacks(grid, "grade", name));
        }
        let mut all: Vec<usize> = items.iter().map(|&(column, ..)| column).collect();
        all.extend(used.filter(|used| !all.contains(used)));
        Ok(Self { used, is_guessed, all, others })
    }

    /// Whether the column is about grades, and so says nothing of who a student is.
    pub(super) fn owns(&self, column: usize) -> bool {
        self.all.contains(&column) || self.others.contains(&column)
    }
}

/// The columns that are left over, and their headings. A repeated heading gets its column's number.
pub(super) fn attributes(header: &Header, is_taken: impl Fn(usize) -> bool) -> Vec<(usize, String)> {
    let mut seen = HashSet::default();
    let left =
        header.names.iter().enumerate().filter(|(column, name)| !is_taken(*column) && !name.is_empty());
    left.map(|(column, name)| {
        (column, if seen.insert(name) { name.clone() } else { format!("{name} {}", column + 1) })
    })
    .collect()
}
