//! A roster of many courses.

use std::collections::BTreeMap;
use std::path::Path;

use super::grid::Grid;
use super::{RosterFile, columns, parse_grade, range};
use crate::Error;
use crate::read::Header;

/// One course's rows.
#[derive(Clone)]
pub(crate) struct Excerpt {
    header: Header,
    lines: Vec<u64>,
    rows: Vec<Vec<String>>,
    /// The site's lowest and highest grade. Its pass mark is no mistake just because one course had no failure.
    pub(super) site_grades: Vec<f64>,
}

impl Excerpt {
    pub(crate) fn cells(&self) -> (&[String], &[Vec<String>]) {
        (&self.header.names, &self.rows)
    }

    pub(super) fn grid<'a>(&self, path: &'a Path) -> Grid<'a> {
        let Self { header, lines, rows, .. } = self.clone();
        Grid { path, header, lines, rows }
    }
}

impl RosterFile {
    /// Each course's rows, by its name in lower case.
    pub(crate) fn by_course(&self) -> Result<BTreeMap<String, Excerpt>, Error> {
        let grid = Grid::read(&self.file, |header| columns::score(header, self))?;
        let grades =
            columns::Grades::find(&grid, self)?.used.into_iter().flat_map(|column| grid.filled(column));
        let site_grades = range(grades.filter_map(parse_grade)).map(Vec::from).unwrap_or_default();
        let Grid { header, lines, rows, .. } = grid;
        let Some(course) = columns::course_of(&header) else {
            return Err(header.lacks(
                "course",
                "the log has several courses, so each row must say which it is of",
                &self.file,
            ));
        };
        let mut courses = BTreeMap::new();
        for (line, row) in lines.into_iter().zip(rows) {
            let empty = || Excerpt {
                header: header.clone(),
                lines: Vec::new(),
                rows: Vec::new(),
                site_grades: site_grades.clone(),
            };
            let own: &mut Excerpt = courses.entry(course(&row).to_lowercase()).or_insert_with(empty);
            own.lines.push(line);
            own.rows.push(row);
        }
        Ok(courses)
    }
}
