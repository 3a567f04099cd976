//! Reads a table of numbers and labels, for fitting models.

use std::path::Path;

use engagement_core::{Column, Factor, Table};
use foldhash::HashMap;
use indexmap::IndexMap;

use crate::Error;
use crate::dates::whole_number;
use crate::error::quote;
use crate::number::{Number, is_missing};
use crate::read::{Decoder, Sheet};

const MOST_CELLS: usize = 200_000_000;

/// A table, and where its rows were in the file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TableFile {
    /// The columns that have a heading.
    pub table: Table,
    /// Each row's line, counted from 1.
    pub lines: Vec<u64>,
}

/// One column as it is read: its plain numbers, and the row and text of every other cell.
#[derive(Clone, Default)]
struct Cells {
    numbers: Vec<f64>,
    others: Vec<(usize, Box<[u8]>)>,
}

/// Reads a CSV table. `expected` are some headings by which its header can be told from a title, and which are
/// found in any letter case.
///
/// A column that is mostly numbers is numeric, and any other is a factor. Blanks, `-` and `NA` are missing. A column
/// with no heading, such as the row numbers that pandas and R add, is left out.
///
/// # Errors
///
/// If a numeric column has other text in it, its numbers could be either decimals or thousands, or two columns have
/// one heading.
pub fn read_table(path: impl AsRef<Path>, expected: &[&str]) -> Result<TableFile, Error> {
    let path = path.as_ref();
    let sheet = Sheet::open(path, |header| {
        expected.iter().take(8).filter(|name| header.find(&[name]).is_some()).count()
    })?;
    let header = sheet.header.clone();
    // Where cells are separated by semicolons, it is because the decimal sign is a comma.
    let decimal_sign = if header.separator == b';' { ',' } else { '.' };
    let mut columns = vec![Cells::default(); header.names.len()];
    let mut lines = Vec::new();
    sheet.for_each_row(path, MOST_CELLS, |record, line| {
        // With a single column, a blank line between rows is a missing value.
        if let ([only], Some(&last)) = (&mut columns[..], lines.last()) {
            lines.extend(last + 1..line);
            only.numbers.resize(lines.len(), f64::NAN);
        }
        lines.push(line);
        for (index, Cells { numbers, others }) in columns.iter_mut().enumerate() {
            let cell = record.cell(index);
            let plain = || {
                str::from_utf8(cell)
                    .ok()?
                    .parse()
                    .ok()
                    .filter(|number: &f64| decimal_sign == '.' && number.is_finite())
            };
            let number = whole_number(cell).map(|number| number as f64).or_else(plain);
            others.extend(number.is_none().then(|| (numbers.len(), cell.into())));
            numbers.push(number.unwrap_or(f64::NAN));
        }
    })?;

    let decoder = Decoder::of(columns.iter().flat_map(|cells| &cells.others).map(|(_, cell)| &**cell));
    let shows_sign = columns.iter().any(|cells| cells.shows(decimal_sign));
    let mut names = header.names.clone();
    for name in expected.iter().filter(|name| !header.names.iter().any(|found| found == *name)) {
        // Never at the cost of another expected column.
        if let Some(column) =
            header.find(&[name]).filter(|&column| !expected.contains(&header.names[column].as_str()))
        {
            names[column] = (*name).to_owned();
        }
    }
    let mut table = Table::with_rows(lines.len());
    for (name, cells) in
        names.into_iter().zip(columns).filter(|(name, _)| !name.is_empty() && !name.starts_with("Unnamed: "))
    {
        let column = cells.settle(decoder, decimal_sign, shows_sign).map_err(|(row, text, problem)| {
            Error::invalid(path, format!("{} under {} {problem}", quote(text), quote(&name))).at(lines[row])
        })?;
        table = table.with(name, column).map_err(|error| Error::invalid(path, error).at(header.line))?;
    }
    Ok(TableFile { table, lines })
}

impl Cells {
    /// Whether some number here has this decimal sign.
    fn shows(&self, decimal_sign: char) -> bool {
        let has_sign = |text: &str| text.contains(decimal_sign) && Number::parse(text).is_some();
        // Only cells with a decimal point have been read as fractions so far.
        self.numbers.iter().any(|number| number.fract().abs() > 0.0)
            || self.others.iter().any(|(_, cell)| str::from_utf8(cell).is_ok_and(has_sign))
    }

    /// The column, or the row, the text and the problem of a cell that spoils it.
    fn settle(
        mut self,
        decoder: Decoder,
        decimal_sign: char,
        file_shows_sign: bool,
    ) -> Result<Column, (usize, String, &'static str)> {
        let (mut texts, mut doubtful, mut has_other_sign) = (Vec::new(), Vec::new(), false);
        let others = self.others.iter().map(|(row, cell)| (*row, decoder.text(cell)));
        for (row, text) in others.filter(|(_, text)| !is_missing(text)) {
            let number = Number::parse(&text);
            self.numbers[row] = number.map_or(f64::NAN, Number::decimal);
            match number {
                None => texts.push((row, text)),
                Some(Number::Either { mark, grouped, .. }) => {
                    doubtful.extend((mark != decimal_sign).then_some((row, text, grouped)));
                }
                Some(Number::Clear(value)) => {
                    has_other_sign |= value.fract() != 0.0 && !text.contains(decimal_sign);
                }
            }
        }
        if texts.len() > self.numbers.iter().filter(|number| !number.is_nan()).count() {
            return Ok(self.into_factor(texts).into());
        }
        if let Some((row, text)) = texts.into_iter().next() {
            return Err((
                row,
                text,
                "is not a finite number, as the others are; correct it, or leave it blank",
            ));
        }
        for (row, text, grouped) in doubtful.into_iter().filter(|_| !has_other_sign) {
            if !file_shows_sign {
                return Err((
                    row,
                    text,
                    "could be a decimal or thousands; save the numbers without marks for thousands",
                ));
            }
            self.numbers[row] = grouped;
        }
        Ok(self.numbers.into())
    }

    /// Labels that differ only in letter case are one level, spelt as it most often is.
    fn into_factor(self, texts: Vec<(usize, String)>) -> Factor {
        let mut labels: Vec<_> =
            self.numbers.iter().map(|number| (!number.is_nan()).then(|| number.to_string())).collect();
        texts.into_iter().for_each(|(row, text)| labels[row] = Some(text));
        let mut uses = IndexMap::<&str, usize>::new();
        labels.iter().flatten().for_each(|label| *uses.entry(label).or_default() += 1);
        // Of several entries for one key, the last stays.
        let spellings: HashMap<String, &str> =
            uses.sorted_by(|_, a, _, b| a.cmp(b)).map(|(label, _)| (label.to_lowercase(), label)).collect();
        labels.iter().map(|label| spellings.get(&label.as_ref()?.to_lowercase()).copied()).collect()
    }
}
