//! XLSX and ODS workbooks, a row at a time, so that neither a long sheet nor a far-off cell takes memory.

mod ods;
mod xlsx;
mod xml;

use std::hash::BuildHasher;
use std::io;

use foldhash::quality::FixedState;

use super::limits::{Allowance, MOST_TITLE_ROWS, refuse};
use super::rows::{Row, Rows};
use super::source::Counted;
use xml::Package;

/// The most rows that a sheet can have in any spreadsheet.
const MOST_SHEET_ROWS: usize = 1 << 24;
/// Identical rows are common, so two sheets may well have a few in common where they meet.
const FEWEST_COPIED: usize = 5;

/// Writes the sheet of this number, counted from 0, and any later ones that carry its table on.
///
/// The error is of the kind `NotFound` if there is no such sheet.
pub(super) fn read(file: Counted, allowance: Allowance, first: usize, rows: &mut Rows) -> io::Result<()> {
    let mut package = Package::open(file, allowance)?;
    let mut grid = Grid::new(rows, allowance, first);
    if package.has("content.xml") {
        ods::read(&mut package, &mut grid)?;
    } else if package.has("xl/workbook.xml") {
        xlsx::read(&mut package, &mut grid)?;
    } else {
        return Err(refuse(
            "is a zip file, but no XLSX or ODS workbook; unpack it, or save the table as CSV",
        ));
    }
    grid.check_copies()?;
    if grid.sheets > first { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// What is being done with a sheet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Skipped,
    First,
    /// It comes after the first, and no row has shown yet whether it is more of the same.
    Undecided,
    Continuation,
}

/// The columns in which a row begins, and has its first cell that begins with a digit.
type Shape = (Option<usize>, Option<usize>);

/// Puts the cells of the sheets into rows.
struct Grid<'a> {
    rows: &'a mut Rows,
    /// A few bytes can stand for many repeated cells, so they count as unpacked.
    allowance: Allowance,
    first: usize,
    /// How many sheets have been begun.
    sheets: usize,
    sheet: Use,
    row: Row,
    shape: Shape,
    /// The rows of this sheet that have been passed, and those of them that were not empty.
    passed: usize,
    filled: usize,
    /// The first of the widest rows at the top of the first sheet.
    header: Row,
    last_shape: Shape,
    /// A hash of each row that was written, and the number of its sheet.
    written: Vec<(u64, usize)>,
}

impl<'a> Grid<'a> {
    fn new(rows: &'a mut Rows, allowance: Allowance, first: usize) -> Self {
        let (row, header, shape, last_shape) = Default::default();
        let sheet = Use::Skipped;
        Self {
            rows,
            allowance,
            first,
            sheets: 0,
            sheet,
            row,
            shape,
            passed: 0,
            filled: 0,
            header,
            last_shape,
            written: Vec::new(),
        }
    }

    /// Begins a sheet, and says whether its cells are wanted.
    fn begin_sheet(&mut self) -> bool {
        self.sheet = match self.sheets.cmp(&self.first) {
            std::cmp::Ordering::Less => Use::Skipped,
            std::cmp::Ordering::Equal => Use::First,
            std::cmp::Ordering::Greater => Use::Undecided,
        };
        (self.sheets, self.passed, self.filled) = (self.sheets + 1, 0, 0);
        self.sheet != Use::Skipped
    }

    fn cell(&mut self, column: usize, text: &str) -> io::Result<()> {
        if !text.is_empty() && self.sheet != Use::Skipped {
            self.shape.0.get_or_insert(column);
            self.shape.1 = self.shape.1.or(text.as_bytes()[0].is_ascii_digit().then_some(column));
            self.allowance.spend((column.saturating_sub(self.row.len()) + text.len()) as u64)?;
            self.row.pad(column)?;
            self.row.push(text.as_bytes())?;
        }
        Ok(())
    }

    /// Ends the row of this number, counted from 0, which stands `repeats` times.
    fn end_row(&mut self, number: usize, repeats: usize) -> io::Result<()> {
        let shape = std::mem::take(&mut self.shape);
        if self.row.len() == 0 {
            return Ok(());
        }
        if number.saturating_add(repeats) > MOST_SHEET_ROWS {
            return Err(refuse(format!("has a sheet of over {MOST_SHEET_ROWS} rows, which is the limit")));
        }
        if self.is_wanted(shape) {
            // Empty lines keep the numbers of the lines those of the rows.
            let gap = number.saturating_sub(self.passed);
            (0..gap).try_for_each(|_| self.rows.write(&Row::default()))?;
            self.row.pad(self.header.len())?;
            self.allowance.spend((gap + self.row.bytes() * (repeats.max(1) - 1) + self.row.len()) as u64)?;
            (0..repeats).try_for_each(|_| self.rows.write(&self.row))?;
            self.last_shape = shape;
            self.written.push((FixedState::default().hash_one(&self.row), self.sheets));
        }
        (self.passed, self.filled) = (number + repeats, self.filled + 1);
        self.row.clear();
        Ok(())
    }

    /// Refuses a sheet that is mostly a copy of rows on another, as after filtering, since they would count twice.
    fn check_copies(&mut self) -> io::Result<()> {
        if self.written.last().is_none_or(|&(_, sheet)| sheet == self.first + 1) {
            return Ok(());
        }
        self.written.sort_unstable();
        self.written.dedup();
        // For each sheet: its different rows, and those of them that are on another too.
        let mut sheets = std::collections::BTreeMap::<usize, (usize, usize)>::new();
        for same in self.written.chunk_by(|a, b| a.0 == b.0) {
            for &(_, sheet) in same {
                let (rows, copied) = sheets.entry(sheet).or_default();
                (*rows, *copied) = (*rows + 1, *copied + usize::from(same.len() > 1));
            }
        }
        match sheets.iter().rfind(|(_, (rows, copied))| *copied >= FEWEST_COPIED && 2 * copied > *rows) {
            Some((sheet, _)) => Err(refuse(format!(
                "most rows of sheet {sheet} are on another sheet too, and would count twice; delete the copy"
            ))),
            None => Ok(()),
        }
    }

    /// A later sheet carries the table on if it has the same header or, like Moodle's, begins with a row of data.
    fn is_wanted(&mut self, shape: Shape) -> bool {
        let (width, is_top) = (self.header.len(), self.filled <= MOST_TITLE_ROWS);
        match self.sheet {
            Use::First if is_top && self.row.len() > width && (width < 2 || shape.1.is_none()) => {
                self.header = self.row.clone();
            }
            Use::Undecided if self.row == self.header => {
                self.sheet = Use::Continuation;
                return false;
            }
            Use::Undecided => {
                let is_alike = shape.1.is_some() && shape == self.last_shape;
                if self.filled == 0 && is_alike && (width.saturating_sub(1)..=width).contains(&self.row.len())
                {
                    self.sheet = Use::Continuation;
                } else if !is_top {
                    self.sheet = Use::Skipped;
                }
            }
            _ => {}
        }
        matches!(self.sheet, Use::First | Use::Continuation)
    }
}

/// A fraction as a spreadsheet shows it in a percentage cell, and so as it would be in a CSV file.
fn percentage(fraction: f64) -> String {
    format!("{}%", (fraction * 1e14).round() / 1e12)
}
