//! The cells of a table.

use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{
    bands::{bands, mean},
    format::{MISSING, number},
    text::ems,
};

/// Text wider than this many ems may wrap. Shorter text, such as a name or a date, stays on one line.
const LONG: f64 = 13.0;
/// Text wider than this many ems is taken for sentences.
const PROSE: f64 = 40.0;
const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const MOST_SPARK_BARS: usize = 60;
const SPARK_HEIGHT: f64 = 18.0;

/// How much attention a badge asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// A plain grey label.
    Neutral,
    /// An amber label with an exclamation mark.
    Warning,
}

/// One cell of a [`DataTable`](crate::DataTable).
#[derive(Clone, Debug)]
#[must_use]
pub struct Cell {
    text: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Text,
    Number,
    Bar { share: f64 },
    Sorted { key: f64 },
    Badge(Tone),
    Link { address: String },
    Spark { path: String, bars: usize, sum: f64 },
}

impl Cell {
    /// Text, which sorts alphabetically with runs of digits in numeric order.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Text }
    }

    /// A right-aligned number, written by [`number`]. It sorts by the value shown.
    pub fn number(value: f64, decimals: usize) -> Self {
        Self { text: number(value, decimals), kind: Kind::Number }
    }

    /// A number with a small bar, which is empty at zero and full at `max`.
    pub fn bar(value: f64, max: f64, decimals: usize) -> Self {
        Self { kind: Kind::Bar { share: share(value, max) }, ..Self::number(value, decimals) }
    }

    /// Text that sorts by `key`, such as a date. A missing key sorts last.
    pub fn sorted(text: impl Into<String>, key: f64) -> Self {
        Self { text: text.into(), kind: Kind::Sorted { key } }
    }

    /// Text that links to a file near the page. `path` is the names of its folders and then its own.
    ///
    /// Each name is escaped, so no name can make the link lead to another site or run a script.
    pub fn link(text: impl Into<String>, path: &[&str]) -> Self {
        let address = path
            .iter()
            .fold(".".into(), |address, name| format!("{address}/{}", utf8_percent_encode(name, IN_LINK)));
        Self { text: text.into(), kind: Kind::Link { address } }
    }

    /// A short label that stands out. Empty text gives an empty cell.
    pub fn badge(text: impl Into<String>, tone: Tone) -> Self {
        let text = text.into();
        Self { kind: if text.is_empty() { Kind::Text } else { Kind::Badge(tone) }, text }
    }

    /// A tiny bar chart, clipped at `max`, which sorts by the sum of its values.
    ///
    /// Above 60 values, neighbours are averaged. If every value is missing, the cell is a dash.
    pub fn spark(values: Vec<f64>, max: f64) -> Self {
        let Some(sum) = values.iter().copied().filter(|value| value.is_finite()).reduce(|a, b| a + b) else {
            return Self::text(MISSING);
        };
        let bands = bands(values.len(), MOST_SPARK_BARS);
        // Rounding up keeps the least activity distinct from none.
        let heights =
            bands.iter().map(|band| (share(mean(&values[band.clone()]), max) * SPARK_HEIGHT).ceil());
        let drawn = (1..).zip(heights).filter(|&(_, height)| height > 0.0);
        let path = drawn.map(|(x, height)| format!("M{x} 0V{height}")).collect();
        Self { text: String::new(), kind: Kind::Spark { path, bars: bands.len(), sum } }
    }

    pub(crate) fn is_right_aligned(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Bar { .. })
    }

    pub(crate) fn is_prose(&self) -> bool {
        ems(&self.text) > PROSE
    }

    /// The least width, in ems, that the style sheet lets this cell take.
    pub(crate) fn least_width(&self) -> f64 {
        let text = ems(&self.text);
        match self.kind {
            Kind::Text | Kind::Sorted { .. } | Kind::Link { .. } => text.min(LONG),
            Kind::Number => text,
            Kind::Bar { .. } => text + 4.0,
            Kind::Badge(_) => text + 2.5,
            Kind::Spark { .. } => 7.5,
        }
    }

    /// End tags are optional for cells, and class names are one letter, because a table may have 100,000.
    pub(crate) fn render(&self) -> Markup {
        let class = if ems(&self.text) > LONG { "t l" } else { "t" };
        let key = |key: f64| if key.is_finite() { key.to_string() } else { String::new() };
        html! {
            @match &self.kind {
                Kind::Text => { td class=(class); (self.text) }
                Kind::Number => { td; (self.text) }
                Kind::Link { address } => { td class=(class); a href=(address) { (self.text) } }
                Kind::Bar { share } => { td.b style=(format!("--v:{:.0}%", share * 100.0)); (self.text) }
                Kind::Sorted { key: value } => { td class=(class) data-k=(key(*value)); (self.text) }
                Kind::Badge(tone) => { td.t; span.badge.warning[*tone == Tone::Warning] { (self.text) } }
                Kind::Spark { path, bars, sum } => {
                    td.t data-k=(key(*sum));
                    svg viewBox=(format!(".5 0 {bars} {SPARK_HEIGHT}")) preserveAspectRatio="none" { path d=(path) {} }
                }
            }
        }
    }
}

/// How far `value` is from zero to `max`, between 0 and 1. It is 0 if either is missing.
fn share(value: f64, max: f64) -> f64 {
    if value.is_finite() && value > 0.0 && max > 0.0 { (value / max).min(1.0) } else { 0.0 }
}
