//! Estimates with their uncertainty, one to a row.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Scale},
    canvas::{BLUE, Canvas, px, segment},
    frame::is_known,
    rows::{Marks, Row, Tracks, axis_method},
};

/// A dot for each estimate and a line for its interval, against a line at zero.
#[derive(Clone, Debug)]
#[must_use]
pub struct Intervals {
    pub(super) title: String,
    rows: Vec<Row<Estimate>>,
    label: String,
    range: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
struct Estimate {
    value: f64,
    interval: Option<(f64, f64)>,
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
        let marks = Estimate { value: estimate, interval: interval.filter(is_known) };
        self.rows.push(Row { label: label.into(), marks, note: note.into() });
        self
    }

    axis_method!();

    /// Shows at least this range, in place of one that includes zero. Rows beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }

    fn extent(&self) -> Axis {
        let ends =
            self.rows.iter().filter_map(|row| row.marks.interval).chain([self.range.unwrap_or_default()]);
        let values = ends.flat_map(<[f64; 2]>::from).chain(self.rows.iter().map(|row| row.marks.value));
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
        Tracks { axis, label: &self.label, heading: "", detail: axis }.draw(canvas, &self.rows);
    }
}

impl Marks for Estimate {
    fn value(&self) -> f64 {
        self.value
    }

    fn draw(&self, canvas: &mut Canvas, scale: Scale, middle: f64) {
        canvas.push(html! {
            @if let Some((low, high)) = self.interval {
                path d=(segment((scale.at(low), middle), (scale.at(high), middle)))
                    stroke=(BLUE) stroke-width="2.5" stroke-linecap="round" {}
            }
            @if self.value.is_finite() {
                circle cx=(px(scale.at(self.value))) cy=(px(middle)) r="5.5" fill=(BLUE) stroke="#fff" {}
            }
        });
    }
}
