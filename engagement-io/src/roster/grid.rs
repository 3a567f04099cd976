//! A small table, as text.

use std::path::Path;

use engagement_core::Date;
use indexmap::IndexMap;
use jiff::tz::TimeZone;

use crate::dates::{Clues, Reading, Spelling, Stamp};
use crate::error::quote;
use crate::number::is_missing;
use crate::privacy::without_ips;
use crate::read::{Decoder, Header, Sheet};
use crate::{Error, LogOptions};

const MOST_CELLS: usize = 20_000_000;

pub(super) struct Grid<'a> {
    pub path: &'a Path,
    pub header: Header,
    pub lines: Vec<u64>,
    pub rows: Vec<Vec<String>>,
}

impl<'a> Grid<'a> {
    pub(super) fn read(path: &'a Path, score: impl Fn(&Header) -> usize) -> Result<Self, Error> {
        let sheet = Sheet::open(path, score)?;
        let (header, width) = (sheet.header.clone(), sheet.header.names.len());
        // In one buffer, so that a file past the limit is refused before it has taken much memory.
        let (mut lines, mut bytes, mut bounds) = (Vec::new(), Vec::new(), vec![0]);
        sheet.for_each_row(path, MOST_CELLS, |record, line| {
            lines.push(line);
            for column in 0..width {
                bytes.extend_from_slice(record.cell(column));
                bounds.push(bytes.len());
            }
        })?;
        let cell = |index: usize| &bytes[bounds[index]..bounds[index + 1]];
        let decoder = Decoder::of((0..lines.len() * width).map(cell));
        let text = |cell: &[u8]| {
            let text = decoder.text(cell);
            // Moodle guards text that looks like a formula with an apostrophe.
            let guarded =
                text.strip_prefix('\'').filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@']));
            without_ips(guarded.unwrap_or(&text)).into_owned()
        };
        let row = |row: usize| (row * width..(row + 1) * width).map(cell).map(text).collect();
        let rows = (0..lines.len()).map(row).collect();
        Ok(Self { path, header, lines, rows })
    }

    /// Keeps some rows, and returns the lines of the others.
    pub(super) fn retain(&mut self, keep: impl Fn(&[String]) -> bool) -> Vec<u64> {
        let all = std::mem::take(&mut self.lines).into_iter().zip(std::mem::take(&mut self.rows));
        let (kept, dropped): (Vec<_>, Vec<_>) = all.partition(|(_, row)| keep(row));
        (self.lines, self.rows) = kept.into_iter().unzip();
        dropped.into_iter().map(|(line, _)| line).collect()
    }

    /// A column's cells that are not missing.
    pub(super) fn filled(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row[column].as_str()).filter(|cell| !is_missing(cell))
    }

    /// A column's values, or all missing if there is no such column.
    pub(super) fn parse<'g, T>(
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

    pub(super) fn dates(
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
