//! Estimates with their uncertainty, one to a row.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Scale},
    canvas::{Anchor, BLUE, Canvas, FONT, GRID, INK, LINE, SOFT, px, segment, widest},
    frame::{bottom_axis, is_known},
};
use crate::{format::to_step, text::wrap};

const GAP: f64 = 14.0;

/// A dot for each estimate and a line for its interval, against a line at zero.
#[derive(Clone, Debug)]
pub struct Intervals {
    pub(super) title: String,
    rows: Vec<Row>,
    label: String,
    range: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
struct Row {
    label: String,
    estimate: f64,
    interval: Option<(f64, f64)>,
    note: String,
}

impl Intervals {
    /// A chart with no rows yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new(), label: String::new(), range: None }
    }

    /// Adds a row. The estimate is also printed, followed by `note`; a missing one is a dash with no dot.
    pub fn row(
        mut self,
        label: impl Into<String>,
        estimate: f64,
        interval: Option<(f64, f64)>,
        note: impl Into<String>,
    ) -> Self {
        let interval = interval.filter(is_known);
        self.rows.push(Row { label: label.into(), estimate, interval, note: note.into() });
        self
    }

    /// Says what the estimates measure.
    pub fn axis(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Shows at least this range, in place of one that includes zero. Rows beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }

    fn extent(&self) -> Axis {
        let ends = self.rows.iter().filter_map(|row| row.interval).chain([self.range.unwrap_or_default()]);
        let values = ends.flat_map(<[f64; 2]>::from).chain(self.rows.iter().map(|row| row.estimate));
        let axis = Axis { whole: false, ..Axis::around(values) };
        if self.range.is_some() { axis } else { axis.rounded().0 }
    }
}

impl Plot for Intervals {
    fn draw(&self, canvas: &mut Canvas) {
        if self.rows.is_empty() {
            return;
        }
        let axis = self.extent();
        // Two decimals for anything like a correlation, and about three digits of the range otherwise.
        let span = axis.high - axis.low;
        let step = if (0.1..1.0).contains(&span) { 0.01 } else { span / 100.0 };
        let estimates: Vec<_> = self.rows.iter().map(|row| to_step(row.estimate, step)).collect();

        // A phone has no room for labels beside the plot, so there they go above each row.
        let stacked = canvas.is_narrow();
        let label_width = widest(self.rows.iter().map(|row| &row.label)).min(canvas.width * 0.33);
        let note_width = widest(self.rows.iter().map(|row| &row.note)).min(canvas.width * 0.25);
        let notes_left = canvas.width - note_width;
        let estimates_right = notes_left - note_width.min(GAP * 0.7);
        let left = if stacked { 6.0 } else { label_width + GAP * 1.5 };
        let scale = axis.onto(left, estimates_right - widest(&estimates).min(90.0) - GAP);

        canvas.y += 4.0;
        for (row, estimate) in self.rows.iter().zip(&estimates) {
            let mut label = Vec::new();
            if stacked {
                canvas.y += 5.0;
                canvas.coloured(INK, |canvas| canvas.caption(&row.label));
            } else {
                label = wrap(&row.label, label_width / FONT);
            }
            let note = wrap(&row.note, note_width / FONT);
            let height = label.len().max(note.len()).max(1) as f64 * LINE + if stacked { 0.0 } else { 12.0 };
            let middle = canvas.y + height / 2.0;
            row.draw_marks(canvas, scale, height);
            canvas.coloured(INK, |canvas| {
                block(canvas, 0.0, middle, &label);
                canvas.text((estimates_right, middle), Anchor::End, estimate);
            });
            block(canvas, notes_left, middle, &note);
            canvas.y += height;
        }
        bottom_axis(canvas, scale, &self.label);
    }
}

impl Row {
    fn draw_marks(&self, canvas: &mut Canvas, scale: Scale, height: f64) {
        let (top, middle) = (canvas.y, canvas.y + height / 2.0);
        canvas.rule((scale.from, middle), (scale.to, middle), GRID);
        if (scale.axis.low..=scale.axis.high).contains(&0.0) {
            canvas.rule((scale.at(0.0), top), (scale.at(0.0), top + height), SOFT);
        }
        canvas.push(html! {
            @if let Some((low, high)) = self.interval {
                path d=(segment((scale.at(low), middle), (scale.at(high), middle)))
                    stroke=(BLUE) stroke-width="2.5" stroke-linecap="round" {}
            }
            @if self.estimate.is_finite() {
                circle cx=(px(scale.at(self.estimate))) cy=(px(middle)) r="5.5" fill=(BLUE) stroke="#fff" {}
            }
        });
    }
}

/// Lines of text that start at `x` and are centred on the height `middle`.
fn block(canvas: &mut Canvas, x: f64, middle: f64, lines: &[&str]) {
    for (index, line) in lines.iter().enumerate() {
        let y = middle + (index as f64 + 0.5 - lines.len() as f64 / 2.0) * LINE;
        canvas.text((x, y), Anchor::Start, line);
    }
}
