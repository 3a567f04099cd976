//! A fitted curve, with its uncertainty and the data behind it.

use maud::html;

use super::{
    Plot,
    axis::Axis,
    canvas::{BLUE, Canvas, INK, Point},
    frame::{Frame, Labels, axes_method, bottom_axis, is_known},
    markers::{Markers, marker_method},
    marks::{polyline, strokes},
};

/// The length of a rug's strokes.
const RUG: i32 = 9;

/// One line against a line at zero, optionally with a band around it, a rug below it and vertical markers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Curve {
    pub(super) title: String,
    points: Vec<Point>,
    band: Vec<(f64, f64)>,
    rug: Vec<f64>,
    markers: Markers,
    labels: Labels,
}

impl Curve {
    /// A line through the `(x, y)` points, in the order given. A missing coordinate breaks it.
    pub fn new(title: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        let (band, rug, markers, labels) = Default::default();
        Self { title: title.into(), points, band, rug, markers, labels }
    }

    /// Shades between a low and a high bound at each point.
    ///
    /// Missing bounds, or too few, leave gaps; any extra are ignored.
    pub fn band(mut self, bounds: Vec<(f64, f64)>) -> Self {
        self.band = bounds;
        self
    }

    /// Marks where the observations lie, with one stroke to a pixel, darker for more of them.
    ///
    /// Those beyond the axis are left out, so that a far one does not squeeze the curve.
    pub fn rug(mut self, xs: Vec<f64>) -> Self {
        self.rug = xs;
        self
    }

    marker_method!();

    axes_method!();

    /// The lower and the upper edge of each unbroken stretch of the band.
    fn stretches(&self) -> Vec<(Vec<Point>, Vec<Point>)> {
        let pairs: Vec<_> = self.points.iter().zip(&self.band).collect();
        let runs = pairs.split(|(point, bounds)| !is_known(point) || !is_known(bounds));
        runs.filter(|run| !run.is_empty())
            .map(|run| run.iter().map(|&(&(x, _), &(low, high))| ((x, low), (x, high))).unzip())
            .collect()
    }
}

impl Plot for Curve {
    fn draw(&self, canvas: &mut Canvas) {
        let known = || self.points.iter().filter(|point| is_known(point));
        if known().next().is_none() {
            return;
        }
        let stretches = self.stretches();
        let edges = stretches.iter().flat_map(|(lower, upper)| lower.iter().chain(upper));
        let x = Axis::around(self.points.iter().map(|point| point.0).chain(self.markers.places())).padded();
        let y = Axis::around(known().chain(edges).map(|point| point.1).chain([0.0])).rounded();
        let headroom = self.markers.headroom(canvas, Frame::across(canvas, x, &y.1));
        let frame = Frame::grid(canvas, &self.labels.y, x, y, headroom);

        let trace = |points: &[Point]| polyline(points.iter().map(|&point| frame.at(point)));
        let outline = |(mut lower, upper): (Vec<Point>, Vec<Point>)| {
            lower.extend(upper.into_iter().rev());
            trace(&lower) + "z"
        };
        let band: String = stretches.into_iter().map(outline).collect();
        // A stroke of no length shows a lone point as a dot.
        let runs = self.points.split(|point| !is_known(point));
        let line: String = runs.map(|run| trace(run) + if run.len() == 1 { "h0" } else { "" }).collect();
        canvas.push(html! { path d=(band) fill=(BLUE) fill-opacity=".2" {} });
        frame.zero_line(canvas);
        self.markers.draw(canvas, frame);
        canvas.push(html! {
            path d=(line) stroke=(BLUE) fill="none" stroke-width="2.5" stroke-linejoin="round" stroke-linecap="round" {}
        });

        // The rug has a strip to itself, so that it never hides the curve.
        if !self.rug.is_empty() {
            let top = canvas.y + 4.0;
            let pixels =
                self.rug.iter().filter(|&&value| x.holds(value)).map(|&value| (frame.x.at(value), top));
            canvas.push(html! { g stroke=(INK) { (strokes(pixels, 1.0, RUG)) } });
            canvas.y = top + f64::from(RUG) + 2.0;
        }
        bottom_axis(canvas, frame.x, &self.labels.x);
    }
}
