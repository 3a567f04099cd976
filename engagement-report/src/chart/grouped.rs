//! Bars side by side, by category.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Scale},
    canvas::{Canvas, FONT, LINE, widest, width_of},
    frame::{Frame, Labels, axes_method, is_known},
    legend::{Key, legend},
    marks::{bar, fill},
};
use crate::text::{clamp_lines, shorten};

const WIDEST_BAR: f64 = 48.0;
const MOST_LINES: usize = 3;

/// A group of bars for each category, one bar for each series. Made for one to four series.
#[derive(Clone, Debug)]
#[must_use]
pub struct GroupedBars {
    pub(super) title: String,
    groups: Vec<String>,
    series: Vec<(String, Vec<f64>)>,
    labels: Labels,
    range: Option<(f64, f64)>,
}

impl GroupedBars {
    /// A chart of the categories `groups`, with no bars yet.
    pub fn new(title: impl Into<String>, groups: Vec<String>) -> Self {
        Self { title: title.into(), groups, series: Vec::new(), labels: Labels::default(), range: None }
    }

    /// Adds one bar to each group. Missing values, or too few, leave gaps; any extra are ignored.
    ///
    /// The legend shows `name`, unless it is empty.
    pub fn series(mut self, name: impl Into<String>, mut values: Vec<f64>) -> Self {
        values.truncate(self.groups.len());
        self.series.push((name.into(), values));
        self
    }

    axes_method!();

    /// Shows at least this range and zero, so that charts can share an axis. Bars beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }
}

impl Plot for GroupedBars {
    fn draw(&self, canvas: &mut Canvas) {
        let values = || self.series.iter().flat_map(|(_, values)| values).copied();
        if !values().any(f64::is_finite) {
            return;
        }
        let (low, high) = self.range.unwrap_or_default();
        let mut y = Axis::around(values().chain([low, high, 0.0]));
        // Charts that share a range must share its ticks, whether or not their own values are whole.
        y.whole &= self.range.is_none();
        let x = Axis::around([-0.5, self.groups.len() as f64 - 0.5]);
        let frame = Frame::grid(canvas, &self.labels.y, x, y.rounded(), 0.0);

        let (slot, count) = (frame.x.at(0.5) - frame.x.from, self.series.len() as f64);
        let pitch = (slot * 0.72 / count).min(WIDEST_BAR);
        let half = if pitch < 4.0 { pitch } else { pitch - 1.0 } / 2.0;
        for (index, (_, values)) in self.series.iter().enumerate() {
            let shift = (index as f64 + 0.5 - count / 2.0) * pitch;
            let shown = values.iter().enumerate().filter(|(_, value)| value.is_finite() && **value != 0.0);
            let bars = shown.map(|(group, &value)| {
                let (x, y) = frame.at((group as f64, value));
                bar(x + shift - half, x + shift + half, frame.y.at(0.0), y, value > 0.0)
            });
            canvas.push(html! { path d=(bars.collect::<String>()) fill=(fill(index)) {} });
        }
        frame.zero_line(canvas);
        label_groups(canvas, &self.groups, frame.x, slot);
        canvas.caption_at(frame.x.from.midpoint(frame.x.to), &self.labels.x);
        legend(
            canvas,
            self.series.iter().enumerate().map(|(index, (name, _))| Key::swatch(fill(index), name)),
        );
    }
}

/// Names the groups under their marks, or every so many if they are too close for even a few letters.
pub(super) fn label_groups(canvas: &mut Canvas, groups: &[String], x: Scale, slot: f64) {
    let every = (((widest(groups) + 6.0).min(36.0) / slot).ceil() as usize).max(1);
    let (top, room) = (canvas.y + 6.0, slot * every as f64);
    for (index, label) in groups.iter().enumerate().step_by(every) {
        // Lines keep clear of their neighbours, but a long word may take all the room to stay whole.
        let word = label.split_whitespace().map(width_of).fold(room - 8.0, f64::max);
        let lines = clamp_lines(label, word / FONT, MOST_LINES);
        for (place, line) in lines.iter().enumerate() {
            let y = top + (place as f64 + 0.5) * (LINE - 2.0);
            canvas.centred((x.at(index as f64), y), &shorten(line, room / FONT));
            canvas.y = canvas.y.max(y + LINE / 2.0 + 1.0);
        }
    }
}
