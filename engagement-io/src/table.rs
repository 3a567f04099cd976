//! Reads a table of numbers and labels, for fitting models.

use std::path::Path;

use engagement_core::{Column, Directory, Factor, Table};
use foldhash::HashMap;
use indexmap::IndexMap;

use crate::Error;
use crate::dates::whole_number;
use crate::error::quote;
use crate::number::{Number, is_missing, is_summary};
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

/// Which decimal sign a file's numbers show: the one that usually goes with its separator, or else the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Usual,
    Other,
    Neither,
}

/// Reads a CSV table. `expected` are some headings by which its header can be told from a title, and which are
/// found in any letter case.
///
/// A column that is mostly numbers is numeric, and any other is a factor. Blanks, `-` and `NA` are missing. A column
/// with no heading, such as the row numbers that pandas and R add, is left out.
///
/// # Errors
///
/// If a numeric column has other text in it, its numbers could be either decimals or thousands, two columns have
/// one heading, or the last row is such as `Total`.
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
            others.extend((number.is_none() && !cell.is_empty()).then(|| (numbers.len(), cell.into())));
            numbers.push(number.unwrap_or(f64::NAN));
        }
    })?;

    let decoder = Decoder::of(columns.iter().flat_map(|cells| &cells.others).map(|(_, cell)| &**cell));
    let shown = if columns.iter().any(|cells| cells.shows(decimal_sign)) {
        Shown::Usual
    } else if columns.iter().any(|cells| cells.shows_other(decimal_sign)) {
        Shown::Other
    } else {
        Shown::Neither
    };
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
        let column = cells.settle(decoder, decimal_sign, shown).map_err(|(row, text, problem)| {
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

    /// Whether some number here can only be read with the other sign.
    fn shows_other(&self, decimal_sign: char) -> bool {
        let is_clear = |text: &str| {
            text.contains([',', '.'])
                && !text.contains(decimal_sign)
                && matches!(Number::parse(text), Some(Number::Clear(value)) if value.fract() != 0.0)
        };
        self.others.iter().any(|(_, cell)| str::from_utf8(cell).is_ok_and(is_clear))
    }

    /// The column, or the row, the text and the problem of a cell that spoils it.
    fn settle(
        mut self,
        decoder: Decoder,
        decimal_sign: char,
        shown: Shown,
    ) -> Result<Column, (usize, String, &'static str)> {
        let (mut texts, mut doubtful) = (Vec::new(), Vec::new());
        let others = self.others.iter().map(|(row, cell)| (*row, decoder.text(cell)));
        for (row, text) in others.filter(|(_, text)| !is_missing(text)) {
            let number = Number::parse(&text);
            self.numbers[row] = number.map_or(f64::NAN, Number::decimal);
            match number {
                None => texts.push((row, text)),
                Some(Number::Either { mark, grouped, .. }) => {
                    doubtful.extend((mark != decimal_sign).then_some((row, text, grouped)));
                }
                Some(Number::Clear(_)) => {}
            }
        }
        if texts.len() > self.numbers.iter().filter(|number| !number.is_nan()).count() {
            let is_once = |text: &String| texts.iter().filter(|(_, other)| other == text).count() == 1;
            let last = texts.last().filter(|(row, _)| row + 1 == self.numbers.len());
            return match last.filter(|(_, text)| is_summary(text) && is_once(text)) {
                Some((row, text)) => {
                    Err((*row, text.clone(), "seems to sum up the other rows; remove this row"))
                }
                None => Ok(self.into_factor(texts).into()),
            };
        }
        if let Some((row, text)) = texts.into_iter().next() {
            return Err((
                row,
                text,
                "is not a finite number, as the others are; correct it, or leave it blank",
            ));
        }
        if doubtful.is_empty() || shown == Shown::Other || self.shows_other(decimal_sign) {
            return Ok(self.numbers.into());
        }
        for (row, text, grouped) in doubtful {
            if shown == Shown::Neither {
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

    /// Labels that differ only in letter case, spacing or the encoding of accents are one level, spelt as it most often is.
    fn into_factor(self, texts: Vec<(usize, String)>) -> Factor {
        let mut labels: Vec<_> =
            self.numbers.iter().map(|number| (!number.is_nan()).then(|| number.to_string())).collect();
        texts.into_iter().for_each(|(row, text)| labels[row] = Some(text));
        let mut uses = IndexMap::<&str, usize>::new();
        labels.iter().flatten().for_each(|label| *uses.entry(label).or_default() += 1);
        // Of several entries for one key, the last stays.
        let spellings: HashMap<String, &str> =
            uses.sorted_by(|_, a, _, b| a.cmp(b)).map(|(label, _)| (Directory::fold(label), label)).collect();
        labels.iter().map(|label| spellings.get(&Directory::fold(label.as_ref()?)).copied()).collect()
    }
}
