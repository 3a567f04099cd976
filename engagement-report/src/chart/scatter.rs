//! Scatter plots.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{BLUE, Canvas, FONT, Point, px, width_of},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
    marks::{colour, merge, shapes, strokes},
};
use crate::text::shorten;

/// Above this many points, marks are merged.
const MOST_DOTS: usize = 1000;
/// The side, in pixels, of the squares within which marks merge.
const SQUARE: f64 = 3.0;

/// A cloud of points. Above 1,000, near neighbours merge into one mark, darker for more points.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scatter {
    pub(super) title: String,
    /// The points given to `new`, without a name, if there are any; then the groups.
    series: Vec<(String, Vec<Point>)>,
    labels: Labels,
    guides: Vec<(f64, String)>,
}

impl Scatter {
    /// Plots the `(x, y)` points, leaving out those with a missing coordinate.
    pub fn new(title: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        let (series, labels, guides) = Default::default();
        let chart = Self { title: title.into(), series, labels, guides };
        if points.is_empty() { chart } else { chart.group("", points) }
    }

    /// Adds points with a colour and a shape of their own, and `name` in the legend.
    ///
    /// Styles follow the order of the calls, so a group without points still takes its turn.
    pub fn group(mut self, name: impl Into<String>, mut points: Vec<(f64, f64)>) -> Self {
        points.retain(is_known);
        self.series.push((name.into(), points));
        self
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
        let points = || self.series.iter().flat_map(|(_, points)| points);
        if points().next().is_none() {
            return;
        }
        let x = Axis::around(points().map(|point| point.0)).padded();
        let y = Axis::around(points().map(|point| point.1).chain(self.guides.iter().map(|(y, _)| *y)));
        let frame = Frame::draw(canvas, &self.labels, x, y.rounded(), 0.0);
        let pixels: Vec<Point> = points().map(|&point| frame.at(point)).collect();
        let look = Look::new(pixels.len(), canvas.is_narrow());
        if self.series.len() == 1 {
            canvas.push(look.cloud(&pixels));
        } else {
            // The largest group goes underneath, where it hides no other.
            let mut order: Vec<_> = self.series.iter().map(|(_, points)| points).enumerate().collect();
            order.sort_by_key(|(_, points)| Reverse(points.len()));
            for (index, points) in order {
                canvas.push(look.group(index, points.iter().map(|&point| frame.at(point))));
            }
        }
        for (y, label) in &self.guides {
            let y = frame.y.at(*y);
            canvas.dashed((frame.x.from, y), (frame.x.to, y));
            let label = shorten(label, (frame.x.to - frame.x.from) / FONT - 1.0);
            canvas.callout(emptiest_place(frame, y, width_of(&label) + 6.0, &pixels), &label);
        }
        let keys = self.series.iter().enumerate().map(|(index, (label, _))| Key::shape(index, label));
        legend(canvas, keys);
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

/// The size and strength of marks, which both fall as a chart fills.
#[derive(Clone, Copy, Debug)]
struct Look {
    radius: f64,
    opacity: f64,
}

impl Look {
    fn new(count: usize, narrow: bool) -> Self {
        let crowding = (count as f64).log(MOST_DOTS as f64).min(1.0);
        let radius = px((5.0 - 2.2 * crowding) * if narrow { 0.85 } else { 1.0 });
        Self { radius, opacity: px(0.9 - 0.5 * crowding) }
    }

    /// The dots of a chart with one series. A merged dot is a stroke of no length with round ends.
    fn cloud(self, pixels: &[Point]) -> Markup {
        html! {
            @if pixels.len() <= MOST_DOTS {
                g fill=(BLUE) fill-opacity=(self.opacity) {
                    @for &(x, y) in pixels { circle cx=(px(x)) cy=(px(y)) r=(self.radius) {} }
                }
            } @else {
                g stroke=(BLUE) stroke-width=(SQUARE + 1.0) stroke-linecap="round" {
                    (strokes(pixels.iter().copied(), SQUARE, 0))
                }
            }
        }
    }

    /// The marks of series `index`. Shapes need more room and more ink than dots to be told apart.
    fn group(self, index: usize, pixels: impl ExactSizeIterator<Item = Point>) -> Markup {
        let zoom = px(self.radius / 3.2);
        let pixels = pixels.map(|(x, y)| (x / zoom, y / zoom));
        let layers = if pixels.len() <= MOST_DOTS {
            pixels.map(|pixel| (self.opacity.max(0.7), vec![pixel])).collect()
        } else {
            merge(pixels, 2.0 * SQUARE)
        };
        html! {
            g fill=(colour(index)) transform=(format!("scale({zoom})")) {
                @for (opacity, pixels) in layers { path d=(shapes(index, &pixels)) fill-opacity=(opacity.max(0.5)) {} }
            }
        }
    }
}
