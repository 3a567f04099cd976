//! Line charts.

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{Canvas, Point},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
    marks::{colour, polyline, shapes},
};

const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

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
                let pixels = run.iter().map(|&point| frame.at(point));
                line += &polyline(pixels.clone());
                // Counting from the start of each run keeps a lone point visible.
                marks.extend(pixels.step_by(every.max(1)));
            }
            canvas.push(styled(index, &line, &marks));
            keys.push(Key { sample: styled(index, "M0 0H32", &[(16.0, 0.0)]), width: 32.0, label });
        }
        legend(canvas, keys);
    }
}

/// A line and its markers in the style of series `index`.
fn styled(index: usize, line: &str, marks: &[Point]) -> Markup {
    let (colour, dash) = (colour(index), DASHES[index % DASHES.len()]);
    html! {
        path d=(line) fill="none" stroke=(colour) stroke-width="2" stroke-linejoin="round" stroke-dasharray=(dash) {}
        path d=(shapes(index, marks)) fill=(colour) {}
    }
}
