//! Heat maps.

use std::{collections::BTreeMap, ops::Range};

use maud::{Markup, html};

use super::{
    Plot,
    axis::Axis,
    canvas::{Anchor, BASELINE, Canvas, FONT, INK, LINE, Point, px, widest, width_of},
    frame::{Labels, axes_method},
    grouped::label_groups,
    legend::legend,
    ramp::{Classes, Colours, MISSING, Ramp, gap_key, is_dark},
};
use crate::{
    bands::{bands, mean},
    number,
    text::shorten,
};

const MOST_ROWS: usize = 120;
const MOST_COLUMNS: usize = 250;
const MOST_LABELLED_ROWS: usize = 40;
const MOST_STACKED_ROWS: usize = 12;
/// Narrower cells have no lines between them and no stripes.
const ROOMY: f64 = 8.0;
/// Narrower columns cannot each have a name.
const TABLE_CELL: f64 = 36.0;

/// A grid of values shown as colours: palest at zero, grey where missing, orange below zero.
///
/// Above 120 rows or 250 columns, neighbours are averaged into bands, and the chart says so.
/// Rows are labelled if there are at most 40.
#[derive(Clone, Debug)]
#[must_use]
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
    classes: Vec<(f64, String)>,
    missing: String,
    /// The decimals of the values printed in the cells.
    printed: Option<usize>,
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
        let (labels, legend, classes) = Default::default();
        let missing = "No data".into();
        Self {
            title: title.into(),
            columns,
            rows,
            row_bands,
            column_bands,
            means,
            labels,
            legend,
            classes,
            missing,
            printed: None,
        }
    }

    axes_method!();

    /// Says what the colours measure.
    pub fn legend(mut self, label: impl Into<String>) -> Self {
        self.legend = label.into();
        self
    }

    /// Colours by named classes, from palest to darkest, in place of the automatic steps.
    ///
    /// A value takes the last class whose bound it reaches, or the first if it reaches none. There are eight
    /// shades, so further classes share them. A class whose bound is `NaN` is ignored.
    pub fn classes(mut self, mut bounds_and_labels: Vec<(f64, String)>) -> Self {
        bounds_and_labels.retain(|(bound, _)| !bound.is_nan());
        self.classes = bounds_and_labels;
        self
    }

    /// Names missing cells in the key, in place of "No data". The key shows them only if there are any.
    pub fn missing(mut self, label: impl Into<String>) -> Self {
        self.missing = label.into();
        self
    }

    /// Prints each value in its cell, with this many decimals, as for a confusion table.
    ///
    /// The values take the place of the key. They are left out if any would not fit, or above 40 rows.
    pub fn print_values(mut self, decimals: usize) -> Self {
        self.printed = Some(decimals);
        self
    }

    /// Prints the values in cells of this size, the first centred on `first`. Returns whether they fit.
    fn print(&self, canvas: &mut Canvas, ramp: &dyn Colours, first: Point, (width, pitch): Point) -> bool {
        let Some(decimals) = self.printed.filter(|_| self.rows.len() <= MOST_LABELLED_ROWS) else {
            return false;
        };
        let known = || self.means.iter().copied().enumerate().filter(|(_, value)| value.is_finite());
        if known().any(|(_, value)| width_of(&number(value, decimals)) + 2.0 > width) {
            return false;
        }
        let columns = self.column_bands.len();
        for (dark, ink) in [(false, INK), (true, "#fff")] {
            canvas.coloured(ink, |canvas| {
                for (cell, value) in known().filter(|(_, value)| is_dark(ramp.colour(*value)) == dark) {
                    let place = (
                        first.0 + (cell % columns) as f64 * width,
                        first.1 + (cell / columns) as f64 * pitch,
                    );
                    canvas.text(place, Anchor::Middle, &number(value, decimals));
                }
            });
        }
        true
    }

    /// One path for each colour, in units of cells. A run of equal cells is a single thick stroke.
    fn cells(&self, ramp: &dyn Colours, cell_width: f64) -> Markup {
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
        let stripes = (cell_width >= ROOMY).then(|| format!("{:.4}", 0.5 / (cell_width / 5.0).round()));
        html! {
            @for (&colour, (path, _)) in &paths {
                path d=(path) stroke=(colour) stroke-dasharray=[stripes.as_ref().filter(|_| colour == MISSING)] {}
            }
        }
    }

    /// Labels as many columns as fit, at even intervals.
    fn label_columns(&self, canvas: &mut Canvas, left: f64, cell_width: f64) {
        let pitch = cell_width / self.column_bands[0].len() as f64;
        // A table is of no use unless every column is named.
        if self.printed.is_some() && pitch >= TABLE_CELL {
            let x = Axis::around([-0.5, self.columns.len() as f64 - 0.5])
                .onto(left, left + pitch * self.columns.len() as f64);
            return label_groups(canvas, &self.columns, x, pitch);
        }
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
        // Where a phone would cut the names or crush the cells, the names of a few rows go above them.
        let cell = if self.printed.is_some() { TABLE_CELL } else { ROOMY };
        let cramped = room < widest(names) || canvas.width - room - 8.0 < cell * columns as f64;
        let stacked = canvas.is_narrow() && rows <= MOST_STACKED_ROWS && room > 40.0 && cramped;
        let left = if stacked { 0.0 } else { (room + room.min(8.0)).ceil() };
        let width = ((canvas.width - left) / columns as f64).min(120.0);
        // Whole pixels keep the rows equally tall.
        let height = (400.0 / rows as f64).round().clamp(if names.is_empty() { 3.0 } else { 17.0 }, 28.0);
        let (height, above) = if stacked { (LINE, LINE + 8.0) } else { (height, 0.0) };
        let pitch = height + above;

        canvas.caption(&self.labels.y);
        let top = canvas.y + if stacked { LINE + 4.0 } else { 6.0 };
        let (right, bottom) = (left + width * columns as f64, top + pitch * rows as f64 - above);
        let ramp: &dyn Colours =
            if self.classes.is_empty() { &Ramp::new(&self.means) } else { &Classes(&self.classes) };
        let place = format!("translate({left} {})scale({width:.4} {pitch})", px(top + height / 2.0));
        canvas.push(html! {
            g transform=(place) fill="none" stroke-width=(height / pitch) shape-rendering="crispEdges" {
                (self.cells(ramp, width))
            }
        });
        if !names.is_empty() && width >= ROOMY {
            for x in (1..columns).map(|column| left + column as f64 * width) {
                canvas.rule((x, top), (x, bottom), "#fff");
            }
        }
        for (row, name) in names.iter().enumerate() {
            let y = top + row as f64 * pitch;
            if stacked {
                canvas.text((0.0, y - LINE / 2.0), Anchor::Start, &shorten(name, canvas.width / FONT));
            } else {
                canvas.text((left - 8.0, y + height / 2.0), Anchor::End, &shorten(name, room / FONT));
                canvas.rule((left, y), (right, y), "#fff");
            }
        }
        let printed = self.print(canvas, ramp, (left + width / 2.0, top + height / 2.0), (width, pitch));
        canvas.y = bottom;
        self.label_columns(canvas, left, width);
        canvas.caption_at(left.midpoint(right), &self.labels.x);
        canvas.y += 8.0;
        canvas.caption(&self.legend);
        let gaps = self.means.iter().any(|mean| !mean.is_finite());
        let gaps = gaps.then(|| gap_key(&self.missing));
        if printed {
            legend(canvas, gaps);
        } else {
            ramp.draw_key(canvas, gaps);
        }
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
