//! Line charts.

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{Canvas, Point},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
    markers::{Markers, marker_method},
    marks::{colour, polyline, shapes},
};

use crate::format::to_step;

/// A marker needs this many pixels of the width.
const MARKER_ROOM: f64 = 14.0;
const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

/// Lines that differ in colour, dash and marker. The y axis includes zero, unless it is given a range.
///
/// Where markers would crowd, the lines are thinner and have none.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lines {
    pub(super) title: String,
    series: Vec<(String, Vec<Point>)>,
    labels: Labels,
    markers: Markers,
    range: Option<(f64, f64)>,
    percent: bool,
}

impl Lines {
    /// A chart with no lines yet.
    pub fn new(title: impl Into<String>) -> Self {
        let (series, labels, markers, range, percent) = Default::default();
        Self { title: title.into(), series, labels, markers, range, percent }
    }

    /// Adds a line through `points`, in the order given. A missing coordinate breaks it.
    pub fn series(mut self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.series.push((name.into(), points));
        self
    }

    axes_method!();

    marker_method!();

    /// Shows at least this range of y, which need not include zero. Points beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }

    /// Labels the y axis in percent, for values that are shares: 0.25 is 25%.
    pub fn percent(mut self) -> Self {
        self.percent = true;
        self
    }
}

impl Plot for Lines {
    fn draw(&self, canvas: &mut Canvas) {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        if !points().any(is_known) {
            return;
        }
        let x = Axis::around(points().map(|point| point.0).chain(self.markers.places())).padded();
        let (low, high) = self.range.unwrap_or_default();
        let mut y =
            Axis::around(points().filter(|point| is_known(point)).map(|point| point.1).chain([low, high]));
        y.whole &= !self.percent && self.range.is_none();
        let (y, mut ticks) = y.rounded();
        if self.percent {
            let step = (y.high - y.low) / (ticks.len() as f64 - 1.0);
            for (value, label) in &mut ticks {
                *label = to_step(*value * 100.0, step * 100.0) + "%";
            }
        }
        let headroom = self.markers.headroom(canvas, Frame::across(canvas, x, &ticks));
        let frame = Frame::draw(canvas, &self.labels, x, (y, ticks), headroom);
        self.markers.draw(canvas, frame);
        let is_crowded =
            self.series.iter().any(|(_, points)| points.len() as f64 * MARKER_ROOM > canvas.width);
        let mut keys = Vec::new();
        for (index, (label, points)) in self.series.iter().enumerate() {
            let (mut line, mut marks) = (String::new(), Vec::new());
            for run in points.split(|point| !is_known(point)) {
                let pixels = run.iter().map(|&point| frame.at(point));
                line += &polyline(pixels.clone());
                // A lone point has no line to show it.
                marks.extend(pixels.filter(|_| !is_crowded || run.len() == 1));
            }
            canvas.push(styled(index, &line, &marks, is_crowded));
            keys.push(line_key(index, label, is_crowded));
        }
        legend(canvas, keys);
    }
}

/// The dash pattern of series `index`.
pub(super) fn dash(index: usize) -> &'static str {
    DASHES[index % DASHES.len()]
}

/// The key to the line of series `index`.
pub(super) fn line_key(index: usize, label: &str, is_crowded: bool) -> Key<'_> {
    let marks: &[Point] = if is_crowded { &[] } else { &[(16.0, 0.0)] };
    Key { sample: styled(index, "M0 0H32", marks, is_crowded), width: 32.0, label }
}

/// A line and its markers in the style of series `index`.
pub(super) fn styled(index: usize, line: &str, marks: &[Point], is_crowded: bool) -> Markup {
    let width = if is_crowded { 1.4 } else { 2.0 };
    let (colour, dash) = (colour(index), dash(index));
    html! {
        path d=(line) fill="none" stroke=(colour) stroke-width=(width) stroke-linejoin="round" stroke-dasharray=(dash) {}
        path d=(shapes(index, marks)) fill=(colour) {}
    }
}
