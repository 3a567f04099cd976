//! The axes, grid and labels around a plot of y against x.

use super::{
    axis::{Axis, Scale, Tick},
    canvas::{Anchor, BASELINE, Canvas, GRID, Point, SOFT, widest},
};

/// What the two axes measure.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    pub x: String,
    pub y: String,
}

/// Gives a builder with a `labels` field its `axes` method.
macro_rules! axes_method {
    () => {
        /// Says what the horizontal and the vertical axis show.
        pub fn axes(mut self, x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
            self.labels = Labels { x: x_label.into(), y: y_label.into() };
            self
        }
    };
}
pub(super) use axes_method;

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    /// Draws the frame, with `headroom` pixels left free above the plot.
    pub(super) fn draw(
        canvas: &mut Canvas,
        labels: &Labels,
        x: Axis,
        y: (Axis, Vec<Tick>),
        headroom: f64,
    ) -> Self {
        let frame = Self::grid(canvas, &labels.y, x, y, headroom);
        bottom_axis(canvas, frame.x, &labels.x);
        frame
    }

    /// Where `x` lies, beside a vertical axis with these `ticks`.
    pub(super) fn across(canvas: &Canvas, x: Axis, ticks: &[Tick]) -> Scale {
        x.onto(widest(ticks.iter().map(|(_, label)| label)).ceil() + 8.0, canvas.width - 4.0)
    }

    /// Draws all of the frame but its horizontal axis.
    pub(super) fn grid(
        canvas: &mut Canvas,
        y_label: &str,
        x: Axis,
        (y, ticks): (Axis, Vec<Tick>),
        headroom: f64,
    ) -> Self {
        // Above the axis, not turned beside it: easier to read, and it costs a phone no width.
        canvas.caption(y_label);
        let top = canvas.y + 12.0 + headroom;
        let bottom = top + if canvas.is_narrow() { 180.0 } else { 240.0 };
        let x = Self::across(canvas, x, &ticks);
        let y = y.onto(bottom, top);
        for (value, label) in &ticks {
            let height = y.at(*value);
            canvas.rule((x.from, height), (x.to, height), GRID);
            canvas.text((x.from - 8.0, height), Anchor::End, label);
        }
        canvas.y = bottom;
        Self { x, y }
    }

    pub(super) fn zero_line(self, canvas: &mut Canvas) {
        canvas.rule((self.x.from, self.y.at(0.0)), (self.x.to, self.y.at(0.0)), SOFT);
    }

    pub(super) fn at(self, (x, y): Point) -> Point {
        (self.x.at(x), self.y.at(y))
    }
}

/// Draws a horizontal axis at the start of the free space.
pub(super) fn bottom_axis(canvas: &mut Canvas, scale: Scale, label: &str) {
    let top = canvas.y;
    canvas.rule((scale.from, top), (scale.to, top), BASELINE);
    canvas.y += 6.0;
    let line = canvas.next_line();
    for (value, text) in scale.axis.ticks_across(scale.to - scale.from) {
        let x = scale.at(value);
        canvas.rule((x, top), (x, top + 4.0), BASELINE);
        canvas.centred((x, line), &text);
    }
    canvas.caption_at(scale.from.midpoint(scale.to), label);
}

/// Whether a point has both its coordinates.
pub(super) fn is_known((x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}
