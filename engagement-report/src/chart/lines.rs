//! Line charts.

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{BLUE, Canvas, Point, px},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
};

/// Okabe and Ito's palette, without the yellow, which is too faint for a line on white.
const COLOURS: [&str; 7] = [BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];
const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];
/// Circle, square, triangle, diamond and inverted triangle, as path data relative to the centre.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 0 0 7 0a3.5 3.5 0 0 0-7 0z",
    "m-3-3h6v6h-6z",
    "m0-4.5l4.5 8h-9z",
    "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
    "m0 4.5l4.5-8h-9z",
];

/// Lines that differ in colour, dash and marker. The y axis always includes zero.
#[derive(Clone, Debug)]
pub struct Lines {
    pub(super) title: String,
    series: Vec<(String, Vec<Point>)>,
    labels: Labels,
}

impl Lines {
    /// A chart with no lines yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), series: Vec::new(), labels: Labels::default() }
    }

    /// Adds a line through `points`, in the order given. A missing coordinate breaks it.
    pub fn series(mut self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.series.push((name.into(), points));
        self
    }

    axes_method!();
}

impl Plot for Lines {
    fn draw(&self, canvas: &mut Canvas) {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        if !points().any(is_known) {
            return;
        }
        let x = Axis::around(points().map(|point| point.0)).padded();
        let y = Axis::around(points().filter(|point| is_known(point)).map(|point| point.1).chain([0.0]));
        let frame = Frame::draw(canvas, &self.labels, x, y.rounded(), 0.0);
        let mut keys = Vec::new();
        for (index, (label, points)) in self.series.iter().enumerate() {
            let every = (points.len() as f64 * 14.0 / canvas.width).ceil() as usize;
            let (mut line, mut marks) = (String::new(), Vec::new());
            for run in points.split(|point| !is_known(point)) {
                for (place, &point) in run.iter().enumerate() {
                    let (x, y) = frame.at(point);
                    line += &format!("{}{} {}", if place == 0 { 'M' } else { 'L' }, px(x), px(y));
                    // Counting from the start of each run keeps a lone point visible.
                    marks.extend(place.is_multiple_of(every).then_some((x, y)));
                }
            }
            canvas.push(styled(index, &line, &marks));
            keys.push(Key { sample: styled(index, "M0 0H32", &[(16.0, 0.0)]), width: 32.0, label });
        }
        legend(canvas, keys);
    }
}

/// A line and its markers in the style of series `index`.
fn styled(index: usize, line: &str, marks: &[Point]) -> Markup {
    let [colour, dash, shape] = [&COLOURS[..], &DASHES, &SHAPES].map(|styles| styles[index % styles.len()]);
    let marks: String = marks.iter().map(|&(x, y)| format!("M{} {}{shape}", px(x), px(y))).collect();
    html! {
        path d=(line) fill="none" stroke=(colour) stroke-width="2" stroke-linejoin="round" stroke-dasharray=(dash) {}
        path d=(marks) fill=(colour) {}
    }
}
