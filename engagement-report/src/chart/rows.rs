//! Labelled rows over one horizontal axis, each with a printed value.

use super::{
    axis::{Axis, Scale},
    canvas::{Anchor, Canvas, FONT, GRID, INK, LINE, SOFT, widest, width_of},
    frame::bottom_axis,
};
use crate::{format::to_step, text::wrap};

const GAP: f64 = 14.0;

/// What a row draws on its track.
pub(super) trait Marks {
    /// The number printed beside the track.
    fn value(&self) -> f64;

    /// Draws the marks, centred on the height `middle`.
    fn draw(&self, canvas: &mut Canvas, scale: Scale, middle: f64);
}

#[derive(Clone, Debug)]
pub(super) struct Row<M> {
    pub label: String,
    pub marks: M,
    pub note: String,
}

/// Gives a builder with a `label` field its `axis` method.
macro_rules! axis_method {
    () => {
        /// Says what the values measure.
        pub fn axis(mut self, label: impl Into<String>) -> Self {
            self.label = label.into();
            self
        }
    };
}
pub(super) use axis_method;

/// What goes around the rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tracks<'a> {
    pub axis: Axis,
    pub label: &'a str,
    /// Stands above the printed values, unless it is empty.
    pub heading: &'a str,
    /// The range within which printed values should be told apart.
    pub detail: Axis,
}

impl Tracks<'_> {
    pub(super) fn draw<M: Marks>(self, canvas: &mut Canvas, rows: &[Row<M>]) {
        // Two decimals for anything like a correlation, and about three digits of the range otherwise.
        let span = self.detail.high - self.detail.low;
        let step = if (0.1..1.0).contains(&span) { 0.01 } else { span / 100.0 };
        let values: Vec<_> = rows.iter().map(|row| to_step(row.marks.value(), step)).collect();

        // A phone has no room for labels beside the plot, so there they go above each row.
        let stacked = canvas.is_narrow();
        let label_width = widest(rows.iter().map(|row| &row.label)).min(canvas.width * 0.33);
        let note_width = widest(rows.iter().map(|row| &row.note)).min(canvas.width * 0.25);
        let notes_left = canvas.width - note_width;
        let values_right = notes_left - note_width.min(GAP * 0.7);
        let left = if stacked { 6.0 } else { label_width + GAP * 1.5 };
        let value_width = widest(&values).max(width_of(self.heading)).min(90.0);
        let scale = self.axis.onto(left, values_right - value_width - GAP);

        if !self.heading.is_empty() {
            let y = canvas.next_line();
            canvas.text((values_right, y), Anchor::End, self.heading);
        }
        canvas.y += 4.0;
        for (row, value) in rows.iter().zip(&values) {
            let mut label = Vec::new();
            if stacked {
                canvas.y += 5.0;
                canvas.coloured(INK, |canvas| canvas.caption(&row.label));
            } else {
                label = wrap(&row.label, label_width / FONT);
            }
            let note = wrap(&row.note, note_width / FONT);
            let height = label.len().max(note.len()).max(1) as f64 * LINE + if stacked { 0.0 } else { 12.0 };
            let (top, middle) = (canvas.y, canvas.y + height / 2.0);
            canvas.rule((scale.from, middle), (scale.to, middle), GRID);
            if scale.axis.holds(0.0) {
                canvas.rule((scale.at(0.0), top), (scale.at(0.0), top + height), SOFT);
            }
            row.marks.draw(canvas, scale, middle);
            canvas.coloured(INK, |canvas| {
                block(canvas, 0.0, middle, &label);
                canvas.text((values_right, middle), Anchor::End, value);
            });
            block(canvas, notes_left, middle, &note);
            canvas.y += height;
        }
        bottom_axis(canvas, scale, self.label);
    }
}

/// Lines of text that start at `x` and are centred on the height `middle`.
fn block(canvas: &mut Canvas, x: f64, middle: f64, lines: &[&str]) {
    for (index, line) in lines.iter().enumerate() {
        let y = middle + (index as f64 + 0.5 - lines.len() as f64 / 2.0) * LINE;
        canvas.text((x, y), Anchor::Start, line);
    }
}
