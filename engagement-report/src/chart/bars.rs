//! Upright bars along a numeric axis.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Tick},
    canvas::{BLUE, Canvas},
    frame::{Frame, Labels, axes_method},
    legend::{Key, legend},
    markers::{Markers, marker_method},
    marks::{bar, column},
};
use crate::format::to_step;

const GREY: &str = "#b4bcc6";

/// Evenly spaced bars that rise, or fall, from zero. A missing value leaves a gap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Bars {
    pub(super) title: String,
    values: Vec<f64>,
    first: f64,
    step: f64,
    labels: Labels,
    muted: Vec<usize>,
    muted_legend: String,
    markers: Markers,
    log: bool,
}

impl Bars {
    /// One bar for each value, at x = 1, 2, 3 and so on.
    pub fn new(title: impl Into<String>, values: Vec<f64>) -> Self {
        Self {
            title: title.into(),
            values,
            first: 1.0,
            step: 1.0,
            labels: Labels::default(),
            muted: Vec::new(),
            muted_legend: String::new(),
            markers: Markers::default(),
            log: false,
        }
    }

    /// Centres the first bar on `first_centre` and the rest `step` apart.
    ///
    /// A missing centre, or a step that is not above zero, is ignored.
    pub fn positions(mut self, first_centre: f64, step: f64) -> Self {
        if first_centre.is_finite() {
            self.first = first_centre;
        }
        if step.is_finite() && step > 0.0 {
            self.step = step;
        }
        self
    }

    axes_method!();

    /// Greys the bars at `indices`, counted from zero, and shades their columns so that empty ones show too.
    pub fn muted(mut self, indices: Vec<usize>, legend: impl Into<String>) -> Self {
        self.muted = indices.into_iter().filter(|&index| index < self.values.len()).collect();
        self.muted_legend = legend.into();
        self
    }

    marker_method!();

    /// Uses a logarithmic y axis, and says so in its label. Values of zero or less draw nothing.
    pub fn log_y(mut self) -> Self {
        self.log = true;
        self
    }

    /// The x of a bar's centre, or of its edges at `index` ± ½.
    fn position(&self, index: f64) -> f64 {
        self.first + index * self.step
    }

    fn x_axis(&self) -> Axis {
        let edges = [-0.5, self.values.len() as f64 - 0.5].map(|index| self.position(index));
        let whole = self.first.fract() == 0.0 && self.step.fract() == 0.0;
        Axis { whole, ..Axis::around(edges.into_iter().chain(self.markers.places())) }
    }

    fn draw_bars(&self, canvas: &mut Canvas, frame: Frame, heights: &[f64]) {
        let base = if self.log { frame.y.from } else { frame.y.at(0.0) };
        let [mut shade, mut grey, mut blue] = [const { String::new() }; 3];
        for (index, &height) in heights.iter().enumerate() {
            let [left, right] = [-0.5, 0.5].map(|side| frame.x.at(self.position(index as f64 + side)));
            let muted = self.muted.contains(&index);
            if muted {
                shade += &column(left, right, frame.y.from, frame.y.to);
            }
            if height.is_finite() && (self.log || height != 0.0) {
                // Gaps between very thin bars would only shimmer, and a lone bar should not become a wall.
                let slot = right - left;
                let gap = if slot < 4.0 { 0.0 } else { (slot * 0.09).max(slot / 2.0 - 48.0) };
                let (end, rises) = (frame.y.at(height), self.log || height > 0.0);
                *(if muted { &mut grey } else { &mut blue }) +=
                    &bar(left + gap, right - gap, base, end, rises);
            }
        }
        canvas.push(html! {
            path d=(shade) fill=(GREY) fill-opacity=".2" {}
            path d=(grey) fill=(GREY) {}
            path d=(blue) fill=(BLUE) {}
        });
    }
}

impl Plot for Bars {
    fn draw(&self, canvas: &mut Canvas) {
        if !self.values.iter().any(|value| value.is_finite()) {
            return;
        }
        let (mut labels, mut heights) = (self.labels.clone(), self.values.clone());
        let y = if self.log {
            labels.y += " (log scale)";
            heights.iter_mut().for_each(|height| *height = height.log10());
            log_axis(&heights)
        } else {
            Axis::around(heights.iter().copied().chain([0.0])).rounded()
        };
        let x = self.x_axis();
        let headroom = self.markers.headroom(canvas, Frame::across(canvas, x, &y.1));
        let frame = Frame::draw(canvas, &labels, x, y, headroom);
        self.draw_bars(canvas, frame, &heights);
        self.markers.draw(canvas, frame);
        legend(canvas, self.muted.first().map(|_| Key::swatch(GREY, &self.muted_legend)));
    }
}

/// An axis for base-ten logarithms. It starts below the lowest tick, so that a count of one has a bar.
fn log_axis(powers: &[f64]) -> (Axis, Vec<Tick>) {
    let known = || powers.iter().copied().filter(|power| power.is_finite());
    let low = known().reduce(f64::min).unwrap_or(0.0).floor();
    let high = known().fold(low + 1.0, f64::max).ceil();
    let ticks = (low as i32..=high as i32).step_by(((high - low) / 6.0).ceil() as usize).map(|power| {
        let value = 10f64.powi(power);
        (f64::from(power), to_step(value, value))
    });
    (Axis { low: low - 0.3, high, whole: true }, ticks.collect())
}
