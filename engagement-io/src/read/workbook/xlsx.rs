//! The cells of an Excel workbook.

use std::borrow::Cow;
use std::io;

use foldhash::HashMap;
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use super::xml::{Package, Xml, append};
use super::{Grid, percentage};
use crate::read::limits::refuse;

/// The most bytes of text that the sheets may share, all of which is held in memory.
const MOST_SHARED: usize = 1 << 30;
/// The most sheets, parts or formats that are taken note of.
const MOST_NAMED: usize = 1 << 16;

/// How a number is shown.
#[derive(Clone, Copy, Default)]
enum Style {
    #[default]
    Plain,
    Date,
    Percentage,
}

/// What the sheets refer to.
#[derive(Default)]
struct Book {
    /// The files of the sheets that are not hidden.
    sheets: Vec<String>,
    counts_from_1904: bool,
    styles: Vec<Style>,
    /// The shared strings, one after another, and where each ends.
    strings: String,
    ends: Vec<u32>,
}

pub(super) fn read(package: &mut Package, grid: &mut Grid<'_>) -> io::Result<()> {
    let book = Book::open(package)?;
    for sheet in &book.sheets {
        if grid.begin_sheet() {
            book.read_sheet(package, sheet, grid)?;
        }
    }
    Ok(())
}

/// Gathers the text of a cell or a shared string, without its formula or its guide to pronunciation.
#[derive(Default)]
struct Text {
    text: String,
    is_inside: bool,
    is_phonetic: bool,
}

impl Text {
    #[inline]
    fn take_in(&mut self, xml: &Xml<'_>) -> io::Result<()> {
        match xml {
            Xml::Open("t" | "v", _) => self.is_inside = !self.is_phonetic,
            Xml::Close("t" | "v") => self.is_inside = false,
            Xml::Open("rPh", _) => self.is_phonetic = true,
            Xml::Close("rPh") => self.is_phonetic = false,
            Xml::Text(text) if self.is_inside => append(&mut self.text, text)?,
            _ => {}
        }
        Ok(())
    }

    /// The text, in which `_x000D_` stands for a character that XML cannot hold.
    fn unescaped(&self) -> Cow<'_, str> {
        if memchr::memchr(b'_', self.text.as_bytes()).is_none() {
            return Cow::Borrowed(&self.text);
        }
        let (mut text, mut rest) = (String::new(), self.text.as_str());
        while let Some((before, after)) = rest.split_once("_x") {
            let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
            text.push_str(before);
            match code.and_then(char::from_u32) {
                Some(character) => (rest, ()) = (&after[5..], text.push(character)),
                None => (rest, ()) = (after, text.push_str("_x")),
            }
        }
        Cow::Owned(text + rest)
    }
}

impl Book {
    fn open(package: &mut Package) -> io::Result<Self> {
        let (mut book, mut files, mut styles, mut strings) =
            (Self::default(), HashMap::default(), None, None);
        package.walk("xl/_rels/workbook.xml.rels", |xml| {
            if let Xml::Open("Relationship", tag) = xml {
                let target = tag.get("Target");
                let file = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
                match tag.get("Type").rsplit('/').next() {
                    Some("worksheet") if files.len() < MOST_NAMED => _ = files.insert(tag.get("Id"), file),
                    Some("styles") => styles = Some(file),
                    Some("sharedStrings") => strings = Some(file),
                    _ => {}
                }
            }
            Ok(())
        })?;
        package.walk("xl/workbook.xml", |xml| {
            match xml {
                Xml::Open("workbookPr", tag) => {
                    book.counts_from_1904 |= ["1", "true"].contains(&tag.get("date1904").as_str());
                }
                Xml::Open("sheet", tag) if ["", "visible"].contains(&tag.get("state").as_str()) => {
                    book.sheets.extend(files.remove(&tag.get("id")));
                }
                _ => {}
            }
            Ok(())
        })?;
        if let Some(file) = styles.filter(|file| package.has(file)) {
            book.read_styles(package, &file)?;
        }
        if let Some(file) = strings.filter(|file| package.has(file)) {
            book.read_strings(package, &file)?;
        }
        Ok(book)
    }

    fn read_styles(&mut self, package: &mut Package, file: &str) -> io::Result<()> {
        let (mut formats, mut is_for_cells) = (HashMap::default(), false);
        package.walk(file, |xml| {
            match xml {
                Xml::Open("numFmt", tag) if formats.len() < MOST_NAMED => {
                    formats.insert(tag.get("numFmtId"), Style::of_code(&tag.get("formatCode")));
                }
                Xml::Open("cellXfs", _) => is_for_cells = true,
                Xml::Close("cellXfs") => is_for_cells = false,
                Xml::Open("xf", tag) if is_for_cells => {
                    let id = tag.get("numFmtId");
                    self.styles.push(formats.get(&id).copied().unwrap_or_else(|| Style::built_in(&id)));
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn read_strings(&mut self, package: &mut Package, file: &str) -> io::Result<()> {
        let mut string = Text::default();
        package.walk(file, |xml| {
            if let Xml::Close("si") = xml {
                self.strings.push_str(&string.unescaped());
                self.ends.push(self.strings.len() as u32);
                string.text.clear();
            }
            if self.strings.len() + size_of_val(&self.ends[..]) > MOST_SHARED {
                return Err(refuse("has over 1 GB of different texts, which is the limit; save it as CSV"));
            }
            string.take_in(&xml)
        })
    }

    fn read_sheet(&self, package: &mut Package, file: &str, grid: &mut Grid<'_>) -> io::Result<()> {
        let (mut row, mut column, mut cell) = (0_usize, 0_usize, Text::default());
        let (mut kind, mut style) = (String::new(), Style::Plain);
        package.walk(file, |xml| {
            match xml {
                Xml::Open("row", tag) => {
                    (row, column) = (tag.get("r").parse().unwrap_or(row.saturating_add(1)), 0);
                }
                Xml::Close("row") => grid.end_row(row.saturating_sub(1), 1)?,
                Xml::Open("c", tag) => {
                    cell.text.clear();
                    kind.clear();
                    (column, style) = (column + 1, Style::Plain);
                    tag.each(|name, value| match name {
                        "r" => column = column_number(value),
                        "t" => kind.push_str(value),
                        "s" => {
                            style = value
                                .parse()
                                .ok()
                                .and_then(|id: usize| self.styles.get(id))
                                .map_or(style, |s| *s);
                        }
                        _ => {}
                    });
                }
                Xml::Close("c") if !cell.text.is_empty() => {
                    let text = self.value(&kind, style, &cell).ok_or(io::ErrorKind::InvalidData)?;
                    grid.cell(column.saturating_sub(1), &text)?;
                }
                _ => cell.take_in(&xml)?,
            }
            Ok(())
        })
    }

    /// What a cell would be in a CSV file, unless it refers to a string that there is not.
    fn value<'a>(&'a self, kind: &str, style: Style, cell: &'a Text) -> Option<Cow<'a, str>> {
        let number = || cell.text.trim().parse::<f64>().ok();
        Some(match kind {
            "s" => {
                let index: usize = cell.text.trim().parse().ok()?;
                let end = *self.ends.get(index)? as usize;
                self.strings[index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..end].into()
            }
            "b" => if number() == Some(0.0) { "FALSE" } else { "TRUE" }.into(),
            "" | "n" => match (style, number()) {
                (Style::Date, Some(days)) => {
                    self.date(days).map_or_else(|| days.to_string(), |date| date.to_string()).into()
                }
                (Style::Percentage, Some(fraction)) => percentage(fraction).into(),
                // Some programs write the id 123456789 as 1.23456789E8, and 7 as 7.0.
                (_, Some(number)) if number.fract() == 0.0 && cell.text.contains('.') => {
                    number.to_string().into()
                }
                _ => cell.text.as_str().into(),
            },
            _ => cell.unescaped(),
        })
    }

    fn date(&self, days: f64) -> Option<DateTime> {
        let day_0 = if self.counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        DateTime::from(day_0).checked_add(SignedDuration::from_secs((days * 86_400.0).round() as i64)).ok()
    }
}

/// 1 for `A7`, and 28 for `AB7`.
fn column_number(reference: &str) -> usize {
    let letters = reference.bytes().take(4).take_while(u8::is_ascii_alphabetic);
    letters.fold(0, |number, letter| 26 * number + usize::from(letter & 31))
}

impl Style {
    /// The formats that ECMA-376 numbers in its section 18.8.30.
    fn built_in(id: &str) -> Self {
        match id.parse() {
            Ok(9 | 10) => Self::Percentage,
            Ok(14..=17 | 22 | 27..=31 | 36 | 50..=58) => Self::Date,
            _ => Self::Plain,
        }
    }

    /// A format such as `dd/mm/yy\ hh:mm` or `[Red]0.0" days"`.
    fn of_code(code: &str) -> Self {
        let mut characters = code.chars();
        while let Some(character) = characters.next() {
            match character.to_ascii_lowercase() {
                '\\' | '_' | '*' => _ = characters.next(),
                '"' => _ = characters.find(|&end| end == '"'),
                '[' => _ = characters.find(|&end| end == ']'),
                'd' | 'y' => return Self::Date,
                '%' => return Self::Percentage,
                _ => {}
            }
        }
        Self::Plain
    }
}
