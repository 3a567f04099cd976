//! The cells of an OpenDocument spreadsheet.

use std::io;

use super::xml::{Attributes, Package, Xml, append};
use super::{Grid, percentage};
use crate::read::limits::LONGEST_RECORD;

pub(super) fn read(package: &mut Package, grid: &mut Grid<'_>) -> io::Result<()> {
    let (mut row, mut column, mut row_repeats, mut cell_repeats) = (0_usize, 0_usize, 1, 1);
    let (mut text, mut has_value, mut paragraphs) = (String::new(), false, 0);
    let (mut is_in_paragraph, mut is_in_note) = (false, false);
    package.walk("content.xml", |xml| {
        let is_shown = !has_value && !is_in_note;
        match xml {
            Xml::Open("table", _) => (row, _) = (0, grid.begin_sheet()),
            Xml::Open("table-row", tag) => (column, row_repeats) = (0, count(tag, "number-rows-repeated")),
            Xml::Close("table-row") => {
                grid.end_row(row, row_repeats)?;
                row = row.saturating_add(row_repeats);
            }
            Xml::Open("table-cell" | "covered-table-cell", tag) => {
                text.clear();
                (cell_repeats, paragraphs) = (begin_cell(tag, &mut text), 0);
                has_value = !text.is_empty();
            }
            Xml::Close("table-cell" | "covered-table-cell") => {
                let columns = column..column.saturating_add(cell_repeats);
                column = columns.end;
                columns.take_while(|_| !text.is_empty()).try_for_each(|column| grid.cell(column, &text))?;
            }
            Xml::Open("annotation", _) => is_in_note = true,
            Xml::Close("annotation") => is_in_note = false,
            Xml::Open("p", _) if is_shown => {
                append(&mut text, if paragraphs > 0 { "\n" } else { "" })?;
                (is_in_paragraph, paragraphs) = (true, paragraphs + 1);
            }
            Xml::Close("p") => is_in_paragraph = false,
            _ if !is_in_paragraph => {}
            Xml::Text(more) => append(&mut text, more)?,
            Xml::Open("s", tag) => append(&mut text, &" ".repeat(count(tag, "c").min(LONGEST_RECORD)))?,
            Xml::Open("tab", _) => append(&mut text, "\t")?,
            Xml::Open("line-break", _) => append(&mut text, "\n")?,
            _ => {}
        }
        Ok(())
    })
}

fn count(tag: Attributes<'_>, name: &str) -> usize {
    tag.get(name).parse().unwrap_or(1)
}

/// Writes the value of a cell that is not text, and returns how many times the cell stands.
fn begin_cell(tag: Attributes<'_>, text: &mut String) -> usize {
    let (mut repeats, mut is_percentage, mut has_string) = (1, false, false);
    tag.each(|name, value| match name {
        "number-columns-repeated" => repeats = value.parse().unwrap_or(1),
        "value-type" => is_percentage = value == "percentage",
        "value" | "date-value" => value.clone_into(text),
        "boolean-value" => *text = value.to_ascii_uppercase(),
        "string-value" => has_string = true,
        _ => {}
    });
    if has_string {
        *text = tag.get("string-value");
    } else if let (true, Ok(fraction)) = (is_percentage, text.parse()) {
        *text = percentage(fraction);
    }
    repeats
}
