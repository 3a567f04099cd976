//! Tables as CSV.

use std::io::{self, Write};

use engagement_core::{Column, Table, Time};
use rayon::prelude::*;

/// Writes a table as CSV, in UTF-8 with LF line ends.
///
/// A missing value is an empty cell, numbers keep every digit, and dates and times are ISO 8601. Text that a
/// spreadsheet would run as a formula gets an apostrophe in front.
///
/// ```
/// use engagement_core::{Factor, Table};
///
/// let names: Factor = [Some("=1+1"), Some("B, A")].into_iter().collect();
/// let table = Table::new().with("student", names)?.with("idf", vec![0.5, f64::NAN])?;
/// let mut csv = Vec::new();
/// engagement_io::write_table(&mut csv, &table)?;
/// assert_eq!(csv, b"student,idf\n'=1+1,0.5\n\"B, A\",\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If `file` fails.
pub fn write_table(mut file: impl Write, table: &Table) -> io::Result<()> {
    writeln!(file, "{}", table.columns().map(|(name, _)| text_cell(name)).collect::<Vec<_>>().join(","))?;
    let levels = |column: &Column| match column {
        Column::Factor(factor) => factor.levels().iter().map(|level| text_cell(level)).collect(),
        _ => Vec::new(),
    };
    let columns: Vec<(&Column, Vec<String>)> =
        table.columns().map(|(_, column)| (column, levels(column))).collect();
    write_rows(file, table.rows(), |line, row| {
        for (column, levels) in &columns {
            match column {
                Column::Numeric(values) => push_number(line, values[row]),
                Column::Factor(factor) => {
                    factor.codes()[row].iter().for_each(|&code| line.extend(levels[code as usize].bytes()));
                }
                Column::Date(days) => time(days[row].map(|day| i64::from(day) * 86_400))
                    .iter()
                    .try_for_each(|time| write!(line, "{}", time.date()))?,
                Column::Time(seconds) => {
                    time(seconds[row]).iter().try_for_each(|time| write!(line, "{time}"))?;
                }
            }
            line.push(b',');
        }
        line.pop();
        Ok(())
    })
}

fn time(seconds: Option<i64>) -> Option<Time> {
    Time::from_seconds(seconds?).ok()
}

/// Formats rows in parallel, a limited number at a time, and writes them in order.
pub(super) fn write_rows(
    mut file: impl Write,
    rows: usize,
    format: impl Fn(&mut Vec<u8>, usize) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const BLOCK: usize = 2048;
    let block = |first: &usize| {
        let mut text = Vec::new();
        for row in *first..rows.min(first + BLOCK) {
            format(&mut text, row)?;
            text.push(b'\n');
        }
        Ok(text)
    };
    for round in (0..rows).step_by(BLOCK).collect::<Vec<_>>().chunks(32) {
        let blocks: io::Result<Vec<Vec<u8>>> = round.par_iter().map(block).collect();
        blocks?.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}

#[inline]
fn push_number(line: &mut Vec<u8>, value: f64) {
    if value as i32 as f64 == value {
        line.extend_from_slice(itoa::Buffer::new().format(value as i32).as_bytes());
    } else if value.is_finite() {
        line.extend_from_slice(zmij::Buffer::new().format_finite(value).trim_end_matches(".0").as_bytes());
    }
}

/// Text as a CSV cell that no spreadsheet will run. A negative number, such as an id, is left as it is.
pub(super) fn text_cell(text: &str) -> String {
    let is_number = text
        .strip_prefix('-')
        .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit()));
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number { "'" } else { "" };
    // Where the list separator is a semicolon, an unquoted one would start a cell that could be a formula.
    if text.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
