//! A headed part of a page.

use maud::{Markup, html};

use crate::{
    Chart, DataTable,
    chart::{HALF, NARROW, WIDE},
};

/// A heading and the blocks under it, in the order they were added.
#[derive(Clone, Debug)]
#[must_use]
pub struct Section {
    pub(crate) heading: String,
    blocks: Vec<Block>,
    pub(crate) charts: Vec<Chart>,
}

#[derive(Clone, Debug)]
enum Block {
    /// Its level depends on where the section is put.
    Subheading(String),
    Finished(Markup),
}

impl Section {
    /// An empty section.
    pub fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), blocks: Vec::new(), charts: Vec::new() }
    }

    /// Adds a smaller heading.
    pub fn subheading(mut self, text: impl Into<String>) -> Self {
        self.blocks.push(Block::Subheading(text.into()));
        self
    }

    /// Adds a paragraph.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(html! { p { (text.into()) } })
    }

    /// Adds a paragraph in smaller, quieter type.
    pub fn note(self, text: impl Into<String>) -> Self {
        self.with(html! { p.note { (text.into()) } })
    }

    /// Adds a prominent numbered list, for what the reader should take away.
    pub fn findings(self, items: Vec<String>) -> Self {
        self.with(html! { @if !items.is_empty() { ol.findings { @for item in items { li { (item) } } } } })
    }

    /// Adds a list with bullets.
    pub fn list(self, items: Vec<String>) -> Self {
        self.with(html! { @if !items.is_empty() { ul { @for item in items { li { (item) } } } } })
    }

    /// Adds a chart at full width.
    pub fn chart(mut self, chart: impl Into<Chart>) -> Self {
        let chart = chart.into();
        let block = figure(&chart, WIDE);
        self.charts.push(chart);
        self.with(block)
    }

    /// Adds small charts, up to three side by side. Two or four stand in pairs, so that they fill their rows.
    pub fn charts(mut self, charts: Vec<Chart>) -> Self {
        let block = html! {
            @match charts.len() {
                0 => {}
                2 | 4 => { div.grid.pairs { @for chart in &charts { (figure(chart, HALF)) } } }
                _ => { div.grid { @for chart in &charts { figure { (chart.render(NARROW, 0.0)) } } } }
            }
        };
        self.charts.extend(charts);
        self.with(block)
    }

    /// Adds a table.
    pub fn table(self, table: DataTable) -> Self {
        self.with(table.render())
    }

    /// Adds a table that is folded away under `summary` on screen, and open in print.
    pub fn details(self, summary: impl Into<String>, table: DataTable) -> Self {
        self.with(html! { details { summary { (summary.into()) } (table.render()) } })
    }

    fn with(mut self, block: Markup) -> Self {
        self.blocks.push(Block::Finished(block));
        self
    }

    /// Within a part, headings are one level lower.
    pub(crate) fn render(&self, id: &str, in_part: bool) -> Markup {
        html! {
            section id=(id) {
                @if in_part { h3 { (self.heading) } } @else { h2 { (self.heading) } }
                @for block in &self.blocks {
                    @match block {
                        Block::Subheading(text) if in_part => h4 { (text) },
                        Block::Subheading(text) => h3 { (text) },
                        Block::Finished(markup) => (markup),
                    }
                }
            }
        }
    }
}

/// A chart at `width`, and again for a phone. Shrinking one drawing would shrink its text too, so the style sheet
/// picks one of the two.
fn figure(chart: &Chart, width: f64) -> Markup {
    html! { figure { div.wide { (chart.render(width, 0.0)) } div.narrow { (chart.render(NARROW, 0.0)) } } }
}
