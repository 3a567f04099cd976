//! Tables, which may be searched and sorted.

use maud::{Markup, html};

use crate::{Cell, text::ems};

/// The heading of a column.
#[derive(Clone, Debug)]
#[must_use]
pub struct Heading {
    text: String,
    help: Option<String>,
}

impl Heading {
    /// A heading with no explanation.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), help: None }
    }

    /// Explains the column, both on hover and in a key under the table.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into()).filter(|text| !text.is_empty());
        self
    }
}

/// A table. If it is too wide, it scrolls sideways on screen and shrinks to fit in print.
///
/// On a phone, a last column of whole sentences goes on a line of its own under each row.
#[derive(Clone, Debug)]
#[must_use]
pub struct DataTable {
    columns: Vec<Heading>,
    rows: Vec<Vec<Cell>>,
    interactive: bool,
}

impl DataTable {
    /// A table with no rows yet.
    pub fn new(columns: Vec<Heading>) -> Self {
        Self { columns, rows: Vec::new(), interactive: false }
    }

    /// Adds a row. A short one is filled with empty cells, and cells beyond the last column are dropped.
    pub fn row(mut self, mut cells: Vec<Cell>) -> Self {
        cells.resize(self.columns.len(), Cell::text(""));
        self.rows.push(cells);
        self
    }

    /// Lets the reader search and sort, and shows 50 rows until they ask for more.
    ///
    /// Every row is shown in print, whatever the search, and when JavaScript is off.
    pub fn interactive(mut self) -> Self {
        self.interactive = true;
        self
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row[index])
    }

    /// The width in ems below which the table cannot wrap. The style sheet picks the print size from it.
    fn least_width(&self) -> f64 {
        const PADDING: f64 = 1.2;
        const BOLD: f64 = 1.08;
        let widths = self.columns.iter().enumerate().map(|(index, heading)| {
            let words = heading.text.split_whitespace().map(|word| ems(word) * BOLD);
            words.chain(self.column(index).map(Cell::least_width)).fold(0.0, f64::max) + PADDING
        });
        widths.fold(1.0, |sum, width| sum + width)
    }

    /// The number of columns before the last, if that holds sentences.
    fn columns_before_prose(&self) -> Option<usize> {
        let last = self.columns.len().checked_sub(1).filter(|&last| last > 0)?;
        self.column(last).any(Cell::is_prose).then_some(last)
    }

    pub(crate) fn render(&self) -> Markup {
        let leading = self.columns_before_prose();
        let style = format!("--ems:{:.0}", self.least_width().ceil());
        let style = leading.iter().fold(style, |style, leading| format!("{style};--leading:{leading}"));
        let explained: Vec<_> =
            self.columns.iter().filter_map(|heading| Some((&heading.text, heading.help.as_ref()?))).collect();
        html! {
            div.table.interactive[self.interactive] {
                @if self.interactive {
                    div.controls {
                        input type="search" placeholder="Search" aria-label="Search the table" autocomplete="off";
                        span role="status" {}
                    }
                }
                div.scroll tabindex="0" {
                    table class=[leading.map(|_| "prose")] style=(style) {
                        thead { tr {
                            @for (index, heading) in self.columns.iter().enumerate() {
                                @let left = !self.column(index).any(Cell::is_right_aligned);
                                th scope="col" class=[left.then_some("t")] title=[&heading.help] { (heading.text) }
                            }
                        } }
                        tbody { @for row in &self.rows { tr; @for cell in row { (cell.render()) } } }
                    }
                }
                @if self.rows.is_empty() { p.note { "No rows to show" } }
                @if self.interactive {
                    button.more type="button" hidden {}
                }
                @if !explained.is_empty() {
                    dl.key { @for (name, help) in explained { div { dt { (name) } " " dd { (help) } } } }
                }
            }
        }
    }
}
