//! Labelled vertical lines across a plot.

use super::{
    axis::Scale,
    canvas::{Canvas, FONT, LINE, Point},
    frame::Frame,
};
use crate::text::shorten;

/// The least distance between two labels.
const GAP: f64 = 2.0;

/// The x and the label of each line, from left to right.
#[derive(Clone, Debug, Default)]
pub(super) struct Markers(Vec<(f64, String)>);

/// Gives a builder with a `markers` field its `marker` method.
macro_rules! marker_method {
    () => {
        /// Adds a labelled vertical line, widening the axis to reach it. A missing `x` adds nothing.
        pub fn marker(mut self, x: f64, label: impl Into<String>) -> Self {
            self.markers.add(x, label.into());
            self
        }
    };
}
pub(super) use marker_method;

impl Markers {
    pub(super) fn add(&mut self, x: f64, label: String) {
        if x.is_finite() {
            self.0.insert(self.0.partition_point(|(other, _)| *other <= x), (x, label));
        }
    }

    pub(super) fn places(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|(x, _)| *x)
    }

    /// The height that the labels need above the plot.
    pub(super) fn headroom(&self, canvas: &Canvas, x: Scale) -> f64 {
        self.layout(canvas, x).last().map_or(0.0, |(_, rise)| rise + LINE)
    }

    /// The centre of each label, and how far it is raised above the lowest.
    ///
    /// Labels share one line if they can, which keeps the charts of a grid level. Otherwise each has its own.
    fn layout(&self, canvas: &Canvas, scale: Scale) -> Vec<Point> {
        let mut centres: Vec<_> = self.places().map(|x| scale.at(x)).collect();
        let patches: Vec<_> = self.0.iter().map(|(x, label)| canvas.patch(scale.at(*x), label)).collect();
        let mut level = patches.windows(2).all(|pair| pair[0].end + GAP <= pair[1].start);
        // Two labels can step apart and still be matched to their lines; more cannot.
        if let ([left, right], false) = (&patches[..], level) {
            let [first, second] = [left, right].map(|patch| patch.end - patch.start + GAP);
            level = first + second <= canvas.width;
            if level {
                let split = centres[0].midpoint(centres[1]).max(first).min(canvas.width - second);
                centres = vec![centres[0].min(split - first / 2.0), centres[1].max(split + second / 2.0)];
            }
        }
        let step = if level { 0.0 } else { LINE };
        centres.into_iter().enumerate().map(|(index, x)| (x, index as f64 * step)).collect()
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, frame: Frame) {
        let (layout, tip) = (self.layout(canvas, frame.x), frame.y.to - 4.0);
        for (x, (_, rise)) in self.places().zip(&layout) {
            canvas.dashed((frame.x.at(x), tip - rise), (frame.x.at(x), frame.y.from));
        }
        for ((_, label), (x, rise)) in self.0.iter().zip(layout) {
            canvas.callout((x, tip - rise - 11.0), &shorten(label, canvas.width / FONT - 1.0));
        }
    }
}
