//! Heat maps.

use std::{collections::BTreeMap, ops::Range};

use maud::{Markup, html};

use super::{
    Plot,
    canvas::{Anchor, BASELINE, Canvas, FONT, px, widest},
    frame::{Labels, axes_method},
    ramp::{MISSING, Ramp},
};
use crate::{
    bands::{bands, mean},
    number,
    text::shorten,
};

const MOST_ROWS: usize = 120;
const MOST_COLUMNS: usize = 250;
const MOST_LABELLED_ROWS: usize = 40;

/// A grid of values shown as colours: palest at zero, grey where missing, orange below zero.
///
/// Above 120 rows or 250 columns, neighbours are averaged into bands, and the chart says so.
/// Rows are labelled if there are at most 40.
#[derive(Clone, Debug)]
pub struct HeatMap {
    pub(super) title: String,
    columns: Vec<String>,
    rows: Vec<String>,
    row_bands: Vec<Range<usize>>,
    column_bands: Vec<Range<usize>>,
    /// One for each pair of bands, row by row.
    means: Vec<f64>,
    labels: Labels,
    legend: String,
}

impl HeatMap {
    /// Takes `values` row by row. If there are too few the rest are missing; any extra are ignored.
    pub fn new(title: impl Into<String>, rows: Vec<String>, columns: Vec<String>, values: Vec<f64>) -> Self {
        let (row_bands, column_bands) = (bands(rows.len(), MOST_ROWS), bands(columns.len(), MOST_COLUMNS));
        let mut means = Vec::new();
        for down in &row_bands {
            for across in &column_bands {
                let starts = down.clone().map(|row| row * columns.len() + across.start);
                means.push(mean(starts.flat_map(|start| values.iter().skip(start).take(across.len()))));
            }
        }
        let (labels, legend) = Default::default();
        Self { title: title.into(), columns, rows, row_bands, column_bands, means, labels, legend }
    }

    axes_method!();

    /// Says what the colours measure.
    pub fn legend(mut self, label: impl Into<String>) -> Self {
        self.legend = label.into();
        self
    }

    /// One path for each colour, in units of cells. A run of equal cells is a single thick stroke.
    fn cells(&self, ramp: &Ramp, cell_width: f64) -> Markup {
        let mut paths = BTreeMap::<_, (String, [isize; 2])>::new();
        for (y, row) in (0..).zip(self.means.chunks(self.column_bands.len())) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| ramp.colour(*a) == ramp.colour(*b)) {
                let (path, pen) = paths.entry(ramp.colour(run[0])).or_default();
                *path += &format!("m{} {}h{}", x - pen[0], y - pen[1], run.len());
                x += run.len().cast_signed();
                *pen = [x, y];
            }
        }
        // Stripes tell a missing cell from a middling one on a page printed without colour.
        let stripes = (cell_width >= 8.0).then(|| format!("{:.4}", 0.5 / (cell_width / 5.0).round()));
        html! {
            @for (&colour, (path, _)) in &paths {
                path d=(path) stroke=(colour) stroke-dasharray=[stripes.as_ref().filter(|_| colour == MISSING)] {}
            }
        }
    }

    /// Labels as many columns as fit, at even intervals.
    fn label_columns(&self, canvas: &mut Canvas, left: f64, cell_width: f64) {
        let pitch = cell_width / self.column_bands[0].len() as f64;
        let room = widest(&self.columns).min(pitch.max(110.0) - 10.0);
        // The first label may be pushed in from the edge, so all keep that much more distance.
        let push = (room / 2.0 - left - pitch / 2.0).max(0.0);
        let every = ((room + push + 10.0) / pitch - 1e-9).ceil() as usize;
        let top = canvas.y;
        canvas.y += 5.0;
        let line = canvas.next_line();
        for (index, label) in self.columns.iter().enumerate().step_by(every) {
            let x = left + (index as f64 + 0.5) * pitch;
            if x + room / 2.0 <= canvas.width + push {
                canvas.rule((x, top), (x, top + 4.0), BASELINE);
                canvas.centred((x, line), &shorten(label, room / FONT));
            }
        }
    }

    fn banding_note(&self) -> Option<String> {
        let sizes = [(self.row_bands[0].len(), "rows"), (self.column_bands[0].len(), "columns")];
        let banded = sizes.iter().filter(|(size, _)| *size > 1);
        let parts: Vec<_> =
            banded.map(|(size, unit)| format!("{} {unit}", number(*size as f64, 0))).collect();
        (!parts.is_empty()).then(|| format!("Each band is the mean of {}.", parts.join(" and ")))
    }
}

impl Plot for HeatMap {
    fn draw(&self, canvas: &mut Canvas) {
        if !self.means.iter().any(|mean| mean.is_finite()) {
            return;
        }
        let (rows, columns) = (self.row_bands.len(), self.column_bands.len());
        let names = if rows <= MOST_LABELLED_ROWS { &self.rows[..] } else { &[] };
        let room = widest(names).min((canvas.width * 0.3).max(130.0));
        let left = (room + room.min(8.0)).ceil();
        let width = ((canvas.width - left) / columns as f64).min(120.0);
        // Whole pixels keep the rows equally tall.
        let height = (400.0 / rows as f64).round().clamp(if names.is_empty() { 3.0 } else { 17.0 }, 28.0);

        canvas.caption(&self.labels.y);
        let top = canvas.y + 6.0;
        let (right, bottom) = (left + width * columns as f64, top + height * rows as f64);
        let ramp = Ramp::new(&self.means);
        let place = format!("translate({left} {})scale({width:.4} {height})", px(top + height / 2.0));
        canvas.push(
            html! { g transform=(place) fill="none" shape-rendering="crispEdges" { (self.cells(&ramp, width)) } },
        );
        for (row, name) in names.iter().enumerate() {
            let y = top + row as f64 * height;
            canvas.text((left - 8.0, y + height / 2.0), Anchor::End, &shorten(name, room / FONT));
            canvas.rule((left, y), (right, y), "#fff");
        }
        if !names.is_empty() && width >= 8.0 {
            for x in (1..columns).map(|column| left + column as f64 * width) {
                canvas.rule((x, top), (x, bottom), "#fff");
            }
        }
        canvas.y = bottom;
        self.label_columns(canvas, left, width);
        canvas.caption_at(left.midpoint(right), &self.labels.x);
        ramp.draw_key(canvas, &self.legend);
        canvas.caption(&self.banding_note().unwrap_or_default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(rows: usize, columns: usize, values: Vec<f64>) -> HeatMap {
        HeatMap::new("", vec![String::new(); rows], vec![String::new(); columns], values)
    }

    #[test]
    fn bands_hold_the_mean_of_their_cells() {
        // The value is linear in row and column, so a band's mean is the value at its centre.
        let values = (0..241).flat_map(|row| (0..500).map(move |column| f64::from(1000 * row + column)));
        let map = map(241, 500, values.collect());
        assert_eq!(map.means.len(), 81 * 250);
        assert_eq!([map.means[0], map.means[251], map.means[80 * 250]], [1000.5, 4002.5, 240_000.5]);
        assert_eq!(map.banding_note().unwrap(), "Each band is the mean of 3 rows and 2 columns.");
    }

    #[test]
    fn missing_cells_are_left_out_of_a_mean() {
        let map = map(240, 1, vec![f64::NAN, 6.0, 2.0]);
        assert_eq!(map.means[..2], [6.0, 2.0]);
        assert!(map.means[2].is_nan());
    }

    #[test]
    fn equal_neighbours_share_a_stroke() {
        let map = map(2, 3, vec![0.0, 0.0, 5.0, 5.0, 0.0, 0.0]);
        let cells = map.cells(&Ramp::new(&map.means), 10.0).into_string();
        assert!(cells.contains(r#""m0 0h2m-1 1h2""#) && cells.contains(r#""m2 0h1m-3 1h1""#), "{cells}");
        assert_eq!(map.banding_note(), None);
    }
}
