//! Horizontal bars, one to a row.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Scale},
    canvas::{BLUE, Canvas},
    marks::column,
    rows::{Marks, Row, Tracks, axis_method},
};

/// Half the height of a bar.
const HALF: f64 = 6.0;

/// Horizontal bars from zero, each with its value printed. Their names may be long, as they wrap and are never cut.
#[derive(Clone, Debug)]
#[must_use]
pub struct RowBars {
    pub(super) title: String,
    rows: Vec<Row<f64>>,
    label: String,
}

impl RowBars {
    /// A chart with no bars yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new(), label: String::new() }
    }

    /// Adds a bar below the others. A missing value is a dash with no bar.
    pub fn row(mut self, label: impl Into<String>, value: f64) -> Self {
        self.rows.push(Row { label: label.into(), marks: value, note: String::new() });
        self
    }

    axis_method!();
}

impl Plot for RowBars {
    fn draw(&self, canvas: &mut Canvas) {
        if self.rows.is_empty() {
            return;
        }
        let axis = Axis::around(self.rows.iter().map(|row| row.marks).chain([0.0]));
        // A range of at least a hundred prints counts without decimals.
        let detail = if axis.whole { Axis::around([axis.low, axis.high, 100.0]) } else { axis };
        Tracks { axis, label: &self.label, heading: "", detail }.draw(canvas, &self.rows);
    }
}

impl Marks for f64 {
    fn value(&self) -> f64 {
        *self
    }

    fn draw(&self, canvas: &mut Canvas, scale: Scale, middle: f64) {
        if self.is_finite() {
            let bar = column(scale.at(0.0), scale.at(*self), middle + HALF, middle - HALF);
            canvas.push(html! { path d=(bar) fill=(BLUE) {} });
        }
    }
}
