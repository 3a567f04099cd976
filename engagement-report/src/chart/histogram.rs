//! Histograms, with a density to compare them with.

use maud::html;

use super::{
    Plot,
    axis::{Axis, round_step},
    boxes::Summary,
    canvas::{BLUE, Canvas, GRID, Point, width_of},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
    markers::{Markers, marker_method},
    marks::{bar, colour, merge, polyline, shapes},
};
use crate::{
    bands::evenly,
    format::{count, to_step},
};

const BARS: &str = "#7fb8d8";
const MOST_POINTS: usize = 600;

/// How many values fall in each of equal bins. A bin holds its lower edge, and the last its upper edge too.
///
/// Values so far to the right that they would squeeze the rest, the curve and the markers into less than half
/// of the width are dots on a track of their own.
#[derive(Clone, Debug)]
#[must_use]
pub struct Histogram {
    pub(super) title: String,
    values: Vec<f64>,
    curve: (String, Vec<Point>),
    range: Option<(f64, f64)>,
    markers: Markers,
    labels: Labels,
}

impl Histogram {
    /// Counts the `values` that are not missing.
    pub fn new(title: impl Into<String>, mut values: Vec<f64>) -> Self {
        values.retain(|value| value.is_finite());
        values.sort_by(f64::total_cmp);
        let (curve, range, markers, labels) = Default::default();
        Self { title: title.into(), values, curve, range, markers, labels }
    }

    /// Draws a probability density through the `(x, density)` points, as the count that it expects in a bin.
    ///
    /// A missing coordinate breaks the line, and so does a peak far above the bars.
    pub fn curve(mut self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.curve = (name.into(), evenly(points.len(), MOST_POINTS).map(|index| points[index]).collect());
        self
    }

    /// Covers at least this range, such as the whole scale of a grade.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }

    marker_method!();

    axes_method!();

    /// The places that the axis must reach, whatever the values.
    fn landmarks(&self) -> impl Iterator<Item = f64> {
        let curve = self.curve.1.iter().filter(|point| is_known(point)).map(|point| point.0);
        curve.chain(self.markers.places()).chain(self.range.into_iter().flat_map(<[f64; 2]>::from))
    }

    /// The values to bin, and those far to their right.
    fn split(&self) -> (&[f64], &[f64]) {
        let whiskers = Summary::of(self.values.clone()).into_iter().flat_map(|summary| summary.whiskers);
        let Axis { low, high, .. } = Axis::around(whiskers.chain(self.landmarks()));
        let far = self.values.last().is_some_and(|last| last - high > high - low);
        let limit = if far { high + (high - low) * 0.25 } else { f64::INFINITY };
        self.values.split_at(self.values.partition_point(|value| *value <= limit))
    }

    /// The range of the bins, and the count in each.
    fn bins(&self, values: &[f64]) -> (Axis, Vec<f64>) {
        let axis = Axis::around(values.iter().copied().chain(self.landmarks()));
        let wanted = (2.5 * (values.len() as f64).sqrt()).clamp(10.0, 70.0);
        let whole = values.iter().all(|value| value.fract() == 0.0);
        let step = round_step((axis.high - axis.low) / wanted).max(if whole { 1.0 } else { 0.0 });
        let (low, high) = if whole && step == 1.0 {
            // Each whole number has a bar of its own, centred on it.
            (axis.low.round() - 0.5, axis.high.round() + 0.5)
        } else {
            ((axis.low / step + 1e-9).floor() * step, (axis.high / step - 1e-9).ceil() * step)
        };
        let mut counts = vec![0.0; (((high - low) / step).round() as usize).clamp(1, 100)];
        let last = counts.len() - 1;
        for value in values {
            counts[(((value - low) / step + 1e-9) as usize).min(last)] += 1.0;
        }
        (Axis { whole, ..Axis::around([low, high]) }, counts)
    }
}

impl Plot for Histogram {
    fn draw(&self, canvas: &mut Canvas) {
        if self.values.is_empty() {
            return;
        }
        let (bulk, far) = self.split();
        let (x, counts) = self.bins(bulk);
        let step = (x.high - x.low) / counts.len() as f64;
        let curve: Vec<_> =
            self.curve.1.iter().map(|&(x, y)| (x, y * step * self.values.len() as f64)).collect();
        let tallest = counts.iter().copied().fold(1.0, f64::max);
        let peaks =
            curve.iter().map(|point| point.1.ceil()).filter(|peak| (0.0..=tallest * 1.5).contains(peak));
        let y = Axis::around(peaks.chain([0.0, tallest])).rounded();
        let headroom = self.markers.headroom(canvas, Frame::across(canvas, x.padded(), &y.1));
        let frame = Frame::draw(canvas, &self.labels, x.padded(), y, headroom);

        let bars = counts.iter().enumerate().filter(|(_, count)| **count > 0.0).map(|(bin, &count)| {
            let [left, right] = [bin, bin + 1].map(|edge| frame.x.at(x.low + edge as f64 * step));
            bar(left + 0.4, right - 0.4, frame.y.from, frame.y.at(count), true)
        });
        canvas.push(html! { path d=(bars.collect::<String>()) fill=(BARS) {} });
        let runs = curve.split(|point| !is_known(point) || !frame.y.axis.holds(point.1));
        let line: String = runs.map(|run| polyline(run.iter().map(|&point| frame.at(point)))).collect();
        let stroke = |data: &str| html! { path d=(data) fill="none" stroke=(colour(1)) stroke-width="2.5" stroke-linejoin="round" {} };
        canvas.push(stroke(&line));
        self.markers.draw(canvas, frame);
        legend(canvas, [Key { sample: stroke("M0 0H24"), width: 24.0, label: &self.curve.0 }]);
        draw_far(canvas, frame, far);
    }

    fn describe(&self) -> String {
        format!("A histogram of {} values.", count(self.values.len()))
    }
}

/// Draws the sorted `values` beyond the axis as dots, with as many of them printed as fit.
fn draw_far(canvas: &mut Canvas, frame: Frame, values: &[f64]) {
    let Some(&first) = values.first() else { return };
    let print = |value: f64| to_step(value, (value.abs() / 100.0).min(value.abs().max(1e12) / 1e12));
    canvas.y += 8.0;
    if values.len() == 1 {
        return canvas.caption(&format!("One more value lies far to the right, at {}.", print(first)));
    }
    let (note, spread): (_, fn(f64) -> f64) =
        if first > 0.0 { (", on a log scale", f64::ln) } else { ("", |value| value) };
    canvas.caption(&format!("{} more values lie to the right{note}:", count(values.len())));
    let scale = Axis::around(values.iter().copied().map(spread)).padded().onto(frame.x.from, frame.x.to);
    let y = canvas.next_line();
    canvas.rule((scale.from, y), (scale.to, y), GRID);
    for (opacity, pixels) in merge(values.iter().map(|&value| (scale.at(spread(value)), y)), 3.0) {
        canvas.push(html! { path d=(shapes(0, &pixels)) fill=(BLUE) fill-opacity=(opacity.max(0.7)) {} });
    }
    let (line, mut free) = (canvas.next_line(), f64::INFINITY);
    for &value in values.iter().rev() {
        let (x, text) = (scale.at(spread(value)), print(value));
        if x + width_of(&text) / 2.0 + 8.0 < free {
            canvas.centred((x, line), &text);
            free = canvas.patch(x, &text).start;
        }
    }
}
