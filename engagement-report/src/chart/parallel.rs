//! Parallel coordinates.

use std::{cmp::Reverse, collections::BTreeMap};

use maud::html;

use super::{
    Plot,
    axis::Axis,
    canvas::{Anchor, Canvas, FONT, GRID, INK, LINE, Point, SOFT, px, width_of},
    frame::{Frame, is_known},
    graph::{group_legend, groups_method, hover},
    grouped::label_groups,
    legend::Key,
    lines::dash,
    marks::{colour, polyline},
};
use crate::{
    bands::evenly,
    format::count,
    text::{clamp_lines, shorten},
};

const MOST_AXES: usize = 54;
/// An upright axis with its own scale needs this many pixels.
const ROOMY: f64 = 70.0;
const MOST_LINES: usize = 600;

/// A line for each case, across up to 54 axes that each have their own scale. Hovering names a line.
///
/// Groups differ in colour and dash. Above 600 lines, the largest groups are thinned evenly, and the chart
/// says so. Where they would crowd, axes with their own scales lie one above another.
#[derive(Clone, Debug)]
#[must_use]
pub struct Parallel {
    pub(super) title: String,
    axes: Vec<String>,
    groups: Vec<String>,
    range: Option<(f64, f64)>,
    /// The labels and the values, by group.
    lines: BTreeMap<usize, Vec<(String, Vec<f64>)>>,
}

impl Parallel {
    /// A chart with these axes and no lines yet.
    pub fn new(title: impl Into<String>, axes: Vec<String>) -> Self {
        Self { title: title.into(), axes, groups: Vec::new(), range: None, lines: BTreeMap::new() }
    }

    groups_method!();

    /// Gives all axes one scale, of at least this range, as weeks need. Values beyond it widen it.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high)).filter(is_known);
        self
    }

    /// Adds a line to the group with this index. Missing values, or too few, break it; any extra are ignored.
    pub fn line(mut self, label: impl Into<String>, group: usize, mut values: Vec<f64>) -> Self {
        values.resize(self.axes.len().min(MOST_AXES), f64::NAN);
        self.lines.entry(group).or_default().push((label.into(), values));
        self
    }

    fn all(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.lines.values().flatten().map(|(_, values)| values)
    }

    /// Draws the lines, with `at` placing a value on an axis, and returns how many are shown.
    fn traces(&self, canvas: &mut Canvas, at: impl Fn(usize, f64) -> Point) -> usize {
        // Small groups take their share first, so that they stay whole, and are drawn last, on top.
        let mut groups: Vec<_> = self.lines.iter().collect();
        groups.sort_by_key(|(_, lines)| Reverse(lines.len()));
        let (mut shares, mut shown) = (vec![0; groups.len()], 0);
        for (place, (_, lines)) in groups.iter().enumerate().rev() {
            shares[place] = lines.len().min((MOST_LINES - shown) / (place + 1));
            shown += shares[place];
        }
        let trace = |values: &[f64]| -> String {
            let points: Vec<_> = values.iter().copied().enumerate().collect();
            // A stroke of no length shows a lone value as a dot.
            let run = |run: &[(usize, f64)]| {
                polyline(run.iter().map(|&(axis, value)| at(axis, value)))
                    + if run.len() == 1 { "h0" } else { "" }
            };
            points.split(|(_, value)| !value.is_finite()).map(run).collect()
        };
        for ((&group, lines), share) in groups.into_iter().zip(shares).filter(|(_, share)| *share > 0) {
            let opacity = px((3.0 / (share as f64).sqrt()).clamp(0.2, 0.9));
            canvas.push(html! {
                g.traces fill="none" stroke=(colour(group)) stroke-dasharray=(dash(group))
                    stroke-opacity=(opacity)
                    stroke-width=(if shown > 12 { 1.4 } else { 2.2 }) stroke-linecap="round"
                        stroke-linejoin="round" {
                    @for (label, values) in evenly(lines.len(), share).map(|line| &lines[line]) {
                        path d=(trace(values)) { title { (hover(label, group, &self.groups)) } }
                    }
                }
            });
        }

        shown
    }

    /// Draws upright axes beside one scale, and the lines across them.
    fn draw_shared(&self, canvas: &mut Canvas, names: &[String], y: Axis) -> usize {
        let frame = Frame::grid(canvas, "", Axis::around([-0.5, names.len() as f64 - 0.5]), y.rounded(), 0.0);
        for x in (0..names.len()).map(|axis| frame.x.at(axis as f64)) {
            canvas.rule((x, frame.y.from), (x, frame.y.to), GRID);
        }
        let shown = self.traces(canvas, |axis, value| frame.at((axis as f64, value)));
        label_groups(canvas, names, frame.x, frame.x.at(0.5) - frame.x.from);
        shown
    }

    /// Draws axes that each have their own scale, and the lines across them.
    fn draw_separate(&self, canvas: &mut Canvas, names: &[String]) -> usize {
        let axes: Vec<_> = (0..names.len())
            .map(|axis| Axis::around(self.all().map(|values| values[axis])).rounded())
            .collect();
        let upright = canvas.width / names.len() as f64 >= ROOMY;
        let (width, slot) = (canvas.width, canvas.width / names.len() as f64);
        let headings: Vec<_> = names.iter().map(|name| clamp_lines(name, (slot - 4.0) / FONT, 3)).collect();
        let top = canvas.y
            + if upright {
                headings.iter().map(Vec::len).max().unwrap_or(0) as f64 * 15.0 + 28.0
            } else {
                24.0
            };
        let bottom = top + if upright { 300.0 } else { (names.len() - 1) as f64 * 68.0 };
        let at = |axis: usize, value: f64| match upright {
            true => ((axis as f64 + 0.5) * slot, axes[axis].0.onto(bottom, top).at(value)),
            false => (axes[axis].0.onto(2.0, width - 2.0).at(value), top + axis as f64 * 68.0),
        };

        let shown = self.traces(canvas, at);
        for (index, (axis, ticks)) in axes.iter().enumerate() {
            let (from, to) = (at(index, axis.low), at(index, axis.high));
            canvas.rule(from, to, SOFT);
            let [low, high] = [ticks.first(), ticks.last()].map(|tick| tick.map_or("", |tick| &tick.1));
            if upright {
                for (place, line) in headings[index].iter().rev().enumerate() {
                    canvas.coloured(INK, |canvas| {
                        canvas.centred((to.0, top - 28.0 - place as f64 * 15.0), line);
                    });
                }
                canvas.centred((to.0, top - 10.0), high);
                canvas.centred((to.0, bottom + 11.0), low);
            } else {
                let room = width - 2.0 * width_of(low).max(width_of(high)) - 24.0;
                canvas.haloed(|canvas| {
                    canvas.text((0.0, to.1 - 10.0), Anchor::Start, low);
                    canvas.text((width, to.1 - 10.0), Anchor::End, high);
                    canvas.centred((width / 2.0, to.1 - 10.0), &shorten(&names[index], room / FONT));
                });
            }
        }
        canvas.y = bottom + if upright { LINE + 6.0 } else { 8.0 };
        shown
    }
}

impl Plot for Parallel {
    fn draw(&self, canvas: &mut Canvas) {
        if !self.all().flatten().any(|value| value.is_finite()) {
            return;
        }
        let names = &self.axes[..self.axes.len().min(MOST_AXES)];
        let shown = match self.range {
            Some((low, high)) => self.draw_shared(
                canvas,
                names,
                Axis::around(self.all().flatten().copied().chain([low, high])),
            ),
            None => self.draw_separate(canvas, names),
        };
        group_legend(canvas, &self.groups, self.lines.keys().copied(), |group, label| {
            let sample = html! { path d="M0 0H28" stroke=(colour(group)) stroke-width="2" stroke-dasharray=(dash(group)) {} };
            Key { sample, width: 28.0, label }
        });
        let total = self.all().count();
        if shown < total {
            canvas.caption(&format!(
                "Shows {} of {} lines: the largest groups are thinned evenly.",
                count(shown),
                count(total)
            ));
        }
        canvas.cut(names.len(), self.axes.len(), "axes");
    }

    fn describe(&self) -> String {
        format!("{} lines across {} parallel axes.", count(self.all().count()), count(self.axes.len()))
    }
}
