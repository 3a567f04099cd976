//! Sequences of tokens, against the order in which they were meant to come.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use maud::html;

use super::{
    Plot,
    canvas::{Anchor, BASELINE, Canvas, FONT, INK, px, widest, width_of},
    legend::{Key, legend},
    marks::Pen,
};
use crate::{
    bands::evenly,
    format::count,
    text::{shorten, tip},
};

const MOST_ROWS: usize = 300;
const MOST_NAMED_ROWS: usize = 60;
/// The cells that all rows together may draw.
const BUDGET: usize = 24_000;
const MOST_TITLES: usize = 1000;
const OFF_PATH: &str = "#b5b0a8";
/// Stops along viridis, which darkens steadily, so that its order is plain to any eye.
const STOPS: [[f64; 3]; 5] =
    [[253.0, 231.0, 37.0], [94.0, 201.0, 98.0], [33.0, 145.0, 140.0], [59.0, 82.0, 139.0], [68.0, 1.0, 84.0]];

/// A strip for each sequence, under one for the optimal path. Hovering names a token.
///
/// A token's colour is its first place in the path, and one that is not in the path is thin and grey. Every
/// strip is stretched to the full width, with its length beside it. Of a sequence too long for its strip, and
/// of more than 300 rows, an evenly spaced sample is drawn, and the chart says so. Above 60 rows, names show
/// on hovering over the lengths.
#[derive(Clone, Debug)]
#[must_use]
pub struct Strips {
    pub(super) title: String,
    labels: Vec<String>,
    path: (String, Vec<usize>),
    rows: Vec<(String, Vec<usize>)>,
}

impl Strips {
    /// A chart with only the `path`. A token is an index into `labels`; one beyond them has no name.
    pub fn new(title: impl Into<String>, labels: Vec<String>, path: Vec<usize>) -> Self {
        Self { title: title.into(), labels, path: ("Optimal path".into(), path), rows: Vec::new() }
    }

    /// Names the first row, in place of "Optimal path".
    pub fn path_name(mut self, name: impl Into<String>) -> Self {
        self.path.0 = name.into();
        self
    }

    /// Adds a sequence.
    pub fn row(mut self, name: impl Into<String>, tokens: Vec<usize>) -> Self {
        self.rows.push((name.into(), tokens));
        self
    }

    /// Draws the strokes of each token as one path, which carries its name.
    fn paint(&self, canvas: &mut Canvas, pens: BTreeMap<usize, Pen>, height: f64) {
        let places: BTreeMap<_, _> =
            self.path.1.iter().enumerate().rev().map(|(place, token)| (token, place)).collect();
        let last = self.path.1.len().saturating_sub(1).max(1) as f64;
        let mut pens: Vec<_> = pens.into_iter().collect();
        pens.sort_by_key(|(_, pen)| Reverse(pen.data.len()));
        let mut paths = BTreeMap::<_, String>::new();
        for (rank, (token, pen)) in pens.into_iter().enumerate() {
            let colour = places.get(&token).map(|&place| shade(place as f64 / last));
            let label = self.labels.get(token).filter(|_| rank < MOST_TITLES);
            *paths.entry((colour, label)).or_default() += &format!("M0 0{}", pen.data);
        }
        canvas.push(html! {
            g stroke-width=(height) shape-rendering="crispEdges" {
                @for ((colour, label), data) in paths {
                    path d=(data) stroke=(colour.as_deref().unwrap_or(OFF_PATH))
                        stroke-width=[colour.is_none().then(|| px(height * 0.4))] {
                        @if let Some(label) = label { title { (tip(label)) } }
                    }
                }
            }
        });
    }
}

impl Plot for Strips {
    fn draw(&self, canvas: &mut Canvas) {
        if self.path.1.is_empty() && self.rows.iter().all(|(_, tokens)| tokens.is_empty()) {
            return;
        }
        let rows: Vec<_> = evenly(self.rows.len(), MOST_ROWS).map(|row| &self.rows[row]).collect();
        let named = rows.len() <= MOST_NAMED_ROWS;
        let room = widest(rows.iter().map(|row| &row.0).chain([&self.path.0])).min(canvas.width * 0.28);
        let longest = rows.iter().map(|row| row.1.len()).fold(self.path.1.len(), usize::max);
        let left = if named { room.ceil() + 8.0 } else { 0.0 };
        let width = (canvas.width - left - width_of(&count(longest)).max(36.0) - 8.0).floor();
        let most = (width as usize / 2).min(BUDGET / rows.len().max(1));
        let trace = |pens: &mut BTreeMap<usize, Pen>, tokens: &[usize], y: f64, most: usize| {
            let cells: Vec<_> = evenly(tokens.len(), most).map(|place| tokens[place]).collect();
            let edge =
                |cell: usize| [(left + width * cell as f64 / cells.len() as f64).round() as i32, y as i32];
            let mut start = 0;
            for run in cells.chunk_by(PartialEq::eq) {
                pens.entry(run[0]).or_default().line(edge(start), edge(start + run.len()));
                start += run.len();
            }
        };
        let label = |canvas: &mut Canvas, (name, tokens): &(String, Vec<usize>), y: f64| {
            if named {
                canvas.text((left - 8.0, y), Anchor::End, &shorten(name, room / FONT));
            } else {
                // Only the path is labelled then, and a margin for one name would waste the width.
                canvas.centred((width / 2.0, y - 19.0), &shorten(name, (width - 80.0) / FONT));
            }
            canvas.text((canvas.width, y), Anchor::End, &count(tokens.len()));
        };

        let y = canvas.next_line();
        canvas.text((left, y), Anchor::Start, "First");
        canvas.text((left + width, y), Anchor::End, "Last");
        canvas.text((canvas.width, y), Anchor::End, "Steps");
        let (y, mut pens) = (canvas.y + 10.0, BTreeMap::new());
        trace(&mut pens, &self.path.1, y, width as usize);
        self.paint(canvas, pens, 18.0);
        canvas.coloured(INK, |canvas| label(canvas, &self.path, y));

        let (pitch, height) = if named { (18.0, 14.0) } else { (5.0, 4.0) };
        let mut pens = BTreeMap::new();
        canvas.y = y + 18.0;
        for row in &rows {
            let y = canvas.y + height / 2.0;
            trace(&mut pens, &row.1, y, most);
            if named {
                label(canvas, row, y);
            } else {
                let length = (canvas.width - left - width - 8.0) * row.1.len() as f64 / longest as f64;
                canvas.push(html! {
                    rect x=(left + width + 8.0) y=(canvas.y) width=(px(length.max(1.0))) height=(height)
                        fill=(BASELINE) {
                        title { (tip(&row.0)) ": " (count(row.1.len())) }
                    }
                });
            }
            canvas.y += pitch;
        }
        self.paint(canvas, pens, height);
        canvas.y += 4.0;
        let (early, late) = (shade(0.0), shade(1.0));
        let off = Key {
            sample: html! { path d="M0 0h12" stroke=(OFF_PATH) stroke-width="5" {} },
            width: 12.0,
            label: "Not in the path",
        };
        let on_path: BTreeSet<_> = self.path.1.iter().collect();
        let off = rows.iter().flat_map(|row| &row.1).any(|token| !on_path.contains(token)).then_some(off);
        let ends = [Key::swatch(&early, "Early in the path"), Key::swatch(&late, "Late in the path")];
        legend(canvas, ends.into_iter().chain(off));
        if rows.iter().any(|row| row.1.len() > most) {
            canvas.caption(&format!("A longer sequence shows {} evenly spaced steps.", count(most)));
        }
        if self.path.1.len() > width as usize {
            canvas.caption(&format!("The path shows {width} evenly spaced steps."));
        }
        if rows.len() < self.rows.len() {
            canvas.caption(&format!("Shows {MOST_ROWS} evenly spaced rows of {}.", count(self.rows.len())));
        }
    }

    fn describe(&self) -> String {
        let [rows, steps] = [self.rows.len(), self.path.1.len()].map(count);
        format!("{rows} sequences, each step coloured by its place in a path of {steps} steps.")
    }
}

/// The colour at `share` of the way along the path.
fn shade(share: f64) -> String {
    let place = share * (STOPS.len() - 1) as f64;
    let [from, to] = [place.floor(), place.ceil()].map(|stop| STOPS[stop as usize]);
    let [red, green, blue] =
        [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * place.fract()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
