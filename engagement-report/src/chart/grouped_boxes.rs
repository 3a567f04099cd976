//! Upright box plots side by side, by category or by day.

use maud::html;

use super::{
    Plot,
    axis::Axis,
    boxes::Summary,
    canvas::{Canvas, Point, px, segment},
    frame::{Frame, Labels, axes_method, bottom_axis},
    grouped::label_groups,
    legend::{Key, legend},
    lines::dash,
    markers::{Markers, marker_method},
    marks::{colour, column, polyline, strokes},
};
use crate::{
    bands::{bands, mean},
    format::count,
};

const MOST_SERIES: usize = 8;
/// The most points along a band.
const MOST_POINTS: usize = 440;
/// A box needs this many pixels.
const NARROWEST: f64 = 4.5;

/// A box for each of up to eight series at each place, drawn as in [`Boxes`](crate::Boxes).
///
/// Where boxes cannot fit, a series is a line through its medians in a band between its quartiles.
#[derive(Clone, Debug)]
#[must_use]
pub struct GroupedBoxes {
    pub(super) title: String,
    /// None for places that are numbered.
    groups: Option<Vec<String>>,
    first: f64,
    series: Vec<(String, Vec<Option<Summary>>)>,
    markers: Markers,
    labels: Labels,
}

impl GroupedBoxes {
    /// A chart of the categories `groups`, with no boxes yet. For a marker, they lie at 0, 1, 2 and so on.
    pub fn new(title: impl Into<String>, groups: Vec<String>) -> Self {
        Self { groups: Some(groups), ..Self::numbered(title, 0.0) }
    }

    /// A chart whose places, such as days, lie at `first`, `first + 1` and so on.
    pub fn numbered(title: impl Into<String>, first: f64) -> Self {
        let (groups, series, markers, labels) = Default::default();
        let first = if first.is_finite() { first } else { 0.0 };
        Self { title: title.into(), groups, first, series, markers, labels }
    }

    /// Adds the values at each place. A place with none has no box; any beyond the categories are ignored.
    pub fn series(mut self, name: impl Into<String>, values: Vec<Vec<f64>>) -> Self {
        let most = self.groups.as_ref().map_or(usize::MAX, Vec::len);
        self.series.push((name.into(), values.into_iter().take(most).map(Summary::of).collect()));
        self
    }

    marker_method!();

    axes_method!();

    /// Draws series `index`, `shift` pixels to the right of each place.
    fn boxes(&self, canvas: &mut Canvas, frame: Frame, index: usize, shift: f64, half: f64) {
        let (mut whiskers, mut bodies, mut medians, mut outliers) =
            (String::new(), String::new(), String::new(), Vec::new());
        for (place, summary) in self.series[index].1.iter().enumerate() {
            let Some(summary) = summary else { continue };
            let x = frame.x.at(self.first + place as f64) + shift;
            let [low, median, high] = summary.quartiles.map(|value| frame.y.at(value));
            for (from, to) in [low, high].into_iter().zip(summary.whiskers) {
                whiskers += &segment((x, from), (x, frame.y.at(to)));
            }
            bodies += &column(x - half, x + half, low, high);
            medians += &segment((x - half, median), (x + half, median));
            outliers.extend(summary.outliers.iter().map(|&value| (x, frame.y.at(value))));
        }
        canvas.push(html! {
            g stroke=(colour(index)) {
                path d=(whiskers) {}
                path d=(bodies) fill=(colour(index)) fill-opacity=(depth(index)) {}
                g stroke-width=(px(half.clamp(2.0, 4.0))) stroke-linecap="round"
                    { (strokes(outliers, if half < 6.0 { 2.0 } else { 1.0 }, 0)) }
            }
            path d=(medians) stroke="#000" stroke-width="2" {}
        });
    }

    /// Draws series `index` as a band, with `places` cut into runs if there are too many.
    fn band(&self, canvas: &mut Canvas, frame: Frame, index: usize, places: usize) {
        let summaries = &self.series[index].1;
        let quartiles = bands(places, MOST_POINTS).into_iter().map(|run| {
            let within = || summaries.iter().skip(run.start).take(run.len()).flatten();
            let x = self.first + (run.start + run.end - 1) as f64 / 2.0;
            [0, 1, 2].map(|which| (x, mean(within().map(|summary| &summary.quartiles[which]))))
        });
        let quartiles: Vec<[Point; 3]> = quartiles.collect();
        let (mut area, mut line) = (String::new(), String::new());
        for run in quartiles.split(|points| points[1].1.is_nan()).filter(|run| !run.is_empty()) {
            // A lone place is given some width, or it would not show.
            let sides: &[f64] = if run.len() == 1 { &[-1.0, 1.0] } else { &[0.0] };
            let edge = |which: usize| {
                run.iter()
                    .map(move |points| frame.at(points[which]))
                    .flat_map(|(x, y)| sides.iter().map(move |side| (x + side, y)))
            };
            area += &(polyline(edge(0).chain(edge(2).rev())) + "z");
            line += &polyline(edge(1));
        }
        canvas.push(band_mark(index, &area, &line));
    }
}

impl Plot for GroupedBoxes {
    fn draw(&self, canvas: &mut Canvas) {
        let series = &self.series[..self.series.len().min(MOST_SERIES)];
        let summaries = || series.iter().flat_map(|(_, summaries)| summaries).flatten();
        if summaries().next().is_none() {
            return;
        }
        let longest = series.iter().map(|(_, summaries)| summaries.len()).max();
        let places = self.groups.as_ref().map(Vec::len).or(longest).unwrap_or(0);
        let ends = [self.first - 0.5, self.first + places as f64 - 0.5];
        let x = Axis { whole: true, ..Axis::around(ends.into_iter().chain(self.markers.places())) };
        let full =
            Axis::around(summaries().flat_map(|one| one.whiskers.iter().chain(&one.outliers)).copied())
                .rounded();
        let across = Frame::across(canvas, x, &full.1);
        let slot = (across.to - across.from) / (x.high - x.low);
        let pitch = (slot * 0.85 / series.len() as f64).min(44.0);
        let boxed = pitch >= NARROWEST;
        let y = if boxed { full } else { Axis::around(summaries().flat_map(|one| one.quartiles)).rounded() };
        let headroom = self.markers.headroom(canvas, Frame::across(canvas, x, &y.1));
        let frame = Frame::grid(canvas, &self.labels.y, x, y, headroom);

        for index in 0..series.len() {
            if boxed {
                self.boxes(
                    canvas,
                    frame,
                    index,
                    (index as f64 + 0.5 - series.len() as f64 / 2.0) * pitch,
                    pitch * 0.36,
                );
            } else {
                self.band(canvas, frame, index, places);
            }
        }
        self.markers.draw(canvas, frame);
        if let Some(groups) = &self.groups {
            label_groups(canvas, groups, frame.x, slot);
            canvas.caption_at(frame.x.from.midpoint(frame.x.to), &self.labels.x);
        } else {
            bottom_axis(canvas, frame.x, &self.labels.x);
        }
        let keys = series.iter().enumerate().map(|(index, (label, _))| {
            let swatch =
                html! { path d="M.5-6h12v12h-12z" fill=(colour(index)) fill-opacity=(depth(index)) stroke=(colour(index)) {} };
            let (sample, width) =
                if boxed { (swatch, 13.0) } else { (band_mark(index, "M0-6h28v12H0z", "M0 0H28"), 28.0) };
            Key { sample, width, label }
        });
        legend(canvas, keys);
        if !boxed {
            canvas.caption("Lines are medians, and bands hold the middle half.");
        }
        if places > MOST_POINTS {
            canvas.caption(&format!(
                "Each point is the mean of {} neighbours.",
                count(places.div_ceil(MOST_POINTS))
            ));
        }
        canvas.cut(series.len(), self.series.len(), "series");
    }

    fn describe(&self) -> String {
        format!("The medians and quartiles of {} series, side by side.", count(self.series.len()))
    }
}

/// How strongly the boxes of series `index` are filled, so that neighbours differ in grey too.
fn depth(index: usize) -> f64 {
    [0.15, 0.75, 0.4][index % 3]
}

fn band_mark(index: usize, area: &str, line: &str) -> maud::Markup {
    html! {
        path d=(area) fill=(colour(index)) fill-opacity=".2" {}
        path d=(line) fill="none" stroke=(colour(index)) stroke-width="1.8" stroke-linejoin="round"
            stroke-dasharray=(dash(index)) {}
    }
}
