//! Scatter plots.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{BLUE, Canvas, FONT, Point, px, width_of},
    frame::{Frame, Labels, axes_method, is_known},
};
use crate::text::shorten;

/// Above this many points, marks are merged.
const MOST_DOTS: usize = 1000;
/// The side, in pixels, of the squares within which marks merge.
const SQUARE: f64 = 3.0;
const SHADES: usize = 8;

/// A cloud of points. Above 1,000, near neighbours merge into one mark, darker for more points.
#[derive(Clone, Debug)]
pub struct Scatter {
    pub(super) title: String,
    points: Vec<Point>,
    labels: Labels,
    guides: Vec<(f64, String)>,
}

impl Scatter {
    /// Plots the `(x, y)` points, leaving out those with a missing coordinate.
    pub fn new(title: impl Into<String>, mut points: Vec<(f64, f64)>) -> Self {
        points.retain(is_known);
        Self { title: title.into(), points, labels: Labels::default(), guides: Vec::new() }
    }

    axes_method!();

    /// Adds a labelled horizontal line, widening the axis to reach it. A missing `y` adds nothing.
    pub fn guide(mut self, y: f64, label: impl Into<String>) -> Self {
        self.guides.extend(y.is_finite().then(|| (y, label.into())));
        self
    }
}

impl Plot for Scatter {
    fn draw(&self, canvas: &mut Canvas) {
        if self.points.is_empty() {
            return;
        }
        let x = Axis::around(self.points.iter().map(|point| point.0)).padded();
        let y =
            Axis::around(self.points.iter().map(|point| point.1).chain(self.guides.iter().map(|(y, _)| *y)));
        let frame = Frame::draw(canvas, &self.labels, x, y.rounded(), 0.0);
        let pixels: Vec<Point> = self.points.iter().map(|&point| frame.at(point)).collect();
        canvas.push(if pixels.len() <= MOST_DOTS {
            dots(&pixels, canvas.is_narrow())
        } else {
            merged(&pixels)
        });
        for (y, label) in &self.guides {
            let y = frame.y.at(*y);
            canvas.dashed((frame.x.from, y), (frame.x.to, y));
            let label = shorten(label, (frame.x.to - frame.x.from) / FONT - 1.0);
            canvas.callout(emptiest_place(frame, y, width_of(&label) + 6.0, &pixels), &label);
        }
    }
}

/// Of the four places at the ends of a guide, the one where a label of `width` hides the fewest points.
fn emptiest_place(frame: Frame, y: f64, width: f64, pixels: &[Point]) -> Point {
    let (left, right) = (frame.x.from + width / 2.0, frame.x.to - width / 2.0);
    let hidden = |place: &Point| {
        let under = |point: &&Point| {
            (point.0 - place.0).abs() < width / 2.0 + 4.0 && (point.1 - place.1).abs() < 12.0
        };
        pixels.iter().filter(under).count()
    };
    let places = [(right, y - 10.0), (right, y + 10.0), (left, y - 10.0), (left, y + 10.0)];
    let inside = places.into_iter().filter(|place| (frame.y.to..frame.y.from - 8.0).contains(&place.1));
    inside.min_by_key(hidden).unwrap_or(places[0])
}

fn dots(pixels: &[Point], narrow: bool) -> Markup {
    let crowding = (pixels.len() as f64).log(MOST_DOTS as f64);
    let radius = px((5.0 - 2.2 * crowding) * if narrow { 0.85 } else { 1.0 });
    html! {
        g fill=(BLUE) fill-opacity=(px(0.9 - 0.5 * crowding)) {
            @for &(x, y) in pixels { circle cx=(px(x)) cy=(px(y)) r=(radius) {} }
        }
    }
}

/// One path for each shade, in which a mark is a stroke of no length with round ends.
fn merged(pixels: &[Point]) -> Markup {
    let mut counts = BTreeMap::new();
    for (x, y) in pixels {
        *counts.entry([y, x].map(|pixel| ((pixel / SQUARE).round() * SQUARE) as i32)).or_insert(0.0) += 1.0;
    }
    let most = counts.values().copied().fold(8.0, f64::max);
    let mut paths = [const { (String::new(), [0, 0]) }; SHADES];
    for ([y, x], count) in counts {
        let (path, pen) = &mut paths[(count.log(most) * (SHADES - 1) as f64).round() as usize];
        *path += &format!("m{} {}h0", x - pen[0], y - pen[1]);
        *pen = [x, y];
    }
    html! {
        g stroke=(BLUE) stroke-width=(SQUARE + 1.0) stroke-linecap="round" {
            @for (shade, (path, _)) in paths.iter().enumerate() {
                path d=(path) stroke-opacity=(px(0.3 + 0.7 * shade as f64 / (SHADES - 1) as f64)) {}
            }
        }
    }
}
