//! Radar charts.

use std::f64::consts::TAU;

use maud::html;

use super::{
    Plot,
    axis::Axis,
    canvas::{Anchor, BASELINE, Canvas, FONT, GRID, INK, LINE, around, widest},
    frame::is_known,
    legend::legend,
    lines::{line_key, styled},
    marks::{colour, polyline},
};
use crate::{format::count, text::clamp_lines};

const MOST_AXES: usize = 54;
/// Above this many spokes, only short names fit round the rim.
const MOST_NAMED_AXES: usize = 16;
const MOST_SERIES: usize = 8;

/// Up to eight series over up to 54 spokes, enough for the weeks of a year.
///
/// Each spoke has its own scale, which includes zero and is printed under its name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Radar {
    pub(super) title: String,
    axes: Vec<String>,
    series: Vec<(String, Vec<f64>)>,
    range: Option<(f64, f64)>,
}

impl Radar {
    /// A chart with a spoke for each of `axes`, clockwise from the top, and no series yet.
    pub fn new(title: impl Into<String>, axes: Vec<String>) -> Self {
        Self { title: title.into(), axes, series: Vec::new(), range: None }
    }

    /// Adds an outline with a value on each spoke. Missing values, or too few, break it; any extra are
    /// ignored.
    pub fn series(mut self, name: impl Into<String>, mut values: Vec<f64>) -> Self {
        values.resize(self.axes.len().min(MOST_AXES), f64::NAN);
        self.series.push((name.into(), values));
        self
    }

    /// Gives all spokes one scale, of at least this range, as weeks need. Values beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }
}

impl Plot for Radar {
    fn draw(&self, canvas: &mut Canvas) {
        let series = &self.series[..self.series.len().min(MOST_SERIES)];
        let all = || series.iter().flat_map(|(_, values)| values).copied();
        if !all().any(f64::is_finite) {
            return;
        }
        let spokes = self.axes.len().min(MOST_AXES);
        let scale = |spoke: usize| {
            let (axis, ticks) = match self.range {
                Some((low, high)) => Axis::around(all().chain([low, high])),
                None => Axis::around(series.iter().map(|(_, values)| values[spoke]).chain([0.0])),
            }
            .rounded();
            let ends = ticks.first().zip(ticks.last()).map(|(low, high)| format!("{} to {}", low.1, high.1));
            (axis, ends.unwrap_or_default())
        };
        let scales: Vec<_> = (0..spokes).map(scale).collect();
        // Where there is no room for names round the rim, the spokes are numbered.
        let tight = canvas.is_narrow() || spokes > MOST_NAMED_AXES;
        let longest = widest(&self.axes[..spokes]);
        let numbered = tight && (self.range.is_none() || longest > 64.0);
        let reach = if numbered { 16.0 } else { longest.max(16.0) };
        let (radius, margin) =
            if tight { ((canvas.width / 2.0 - reach - 14.0).min(200.0), 30.0) } else { (180.0, 52.0) };
        let every =
            if tight { ((reach * 0.7 + 10.0) * spokes as f64 / (radius * TAU)).ceil() as usize } else { 1 };
        let centre = (canvas.width / 2.0, canvas.y + margin + radius);
        let at = |spoke: usize, reach: f64| around(centre, reach, spoke as f64 / spokes as f64);
        for ring in 1..=4 {
            let outline = polyline((0..=spokes).map(|spoke| at(spoke, radius * f64::from(ring) / 4.0)));
            canvas.push(
                html! { path d=(outline) fill="none" stroke=(if ring == 4 { BASELINE } else { GRID }) {} },
            );
        }
        for (spoke, (name, (_, ends))) in self.axes.iter().zip(&scales).enumerate() {
            canvas.rule(centre, at(spoke, radius), GRID);
            let (x, y) = at(spoke, radius + 14.0);
            if tight {
                let name = if numbered { &count(spoke + 1) } else { name };
                let x = x + (x - centre.0) / (radius + 14.0) * (reach / 2.0 - 6.0);
                if spoke % every == 0 && spoke + every <= spokes {
                    canvas.coloured(INK, |canvas| canvas.centred((x, y), name));
                }
                continue;
            }
            let anchor = match x - centre.0 {
                ..-1.0 => Anchor::End,
                1.0.. => Anchor::Start,
                _ => Anchor::Middle,
            };
            let upright = matches!(anchor, Anchor::Middle);
            let room = if upright && spokes > 12 { 130.0 } else { 240.0 };
            let lines = clamp_lines(name, room / FONT, if upright || spokes > 12 { 1 } else { 2 });
            let below = (lines.len() + usize::from(self.range.is_none())).saturating_sub(1) as f64 * 15.0;
            let top =
                y - below / 2.0 + if upright { (y - centre.1).signum() * (below / 2.0 + 8.0) } else { 0.0 };
            for (place, line) in lines.iter().enumerate() {
                canvas.coloured(INK, |canvas| canvas.text((x, top + place as f64 * 15.0), anchor, line));
            }
            if self.range.is_none() {
                canvas.text((x, top + below), anchor, ends);
            }
        }
        for (index, (_, values)) in series.iter().enumerate() {
            let corner = |spoke: usize| {
                let value = values[spoke % spokes];
                value.is_finite().then(|| at(spoke, scales[spoke % spokes].0.onto(0.0, radius).at(value)))
            };
            let corners: Vec<_> = (0..=spokes).map(corner).collect();
            let line: String =
                corners.split(Option::is_none).map(|run| polyline(run.iter().flatten().copied())).collect();
            if corners.iter().all(Option::is_some) {
                canvas.push(html! { path d=(line) fill=(colour(index)) fill-opacity=".07" {} });
            }
            canvas.push(styled(
                index,
                &line,
                &corners.into_iter().skip(1).flatten().collect::<Vec<_>>(),
                false,
            ));
        }
        canvas.y = at(spokes / 2, radius).1.max(centre.1) + margin - LINE / 3.0;
        legend(canvas, series.iter().enumerate().map(|(index, (name, _))| line_key(index, name, false)));
        canvas.y += 4.0;
        if numbered {
            let key = |(spoke, (name, (_, ends))): (usize, (&String, &(Axis, String)))| {
                let ends = if self.range.is_none() { format!(" ({ends})") } else { String::new() };
                format!("{}. {}{ends}", spoke + 1, clamp_lines(name, canvas.width / FONT, 2).join(" "))
            };
            let keys: Vec<_> = self.axes.iter().zip(&scales).enumerate().map(key).collect();
            canvas.columns(&keys);
        }
        if self.range.is_some() {
            canvas.caption(&format!("Each spoke runs from {}.", scales[0].1));
        }
        canvas.cut(spokes, self.axes.len(), "axes");
        canvas.cut(series.len(), self.series.len(), "series");
    }

    fn describe(&self) -> String {
        format!("A radar chart of {} series over {} axes.", count(self.series.len()), count(self.axes.len()))
    }
}
