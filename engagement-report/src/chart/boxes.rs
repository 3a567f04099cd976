//! Box plots, one to a row.

use maud::html;

use super::{
    Plot,
    axis::{Axis, Scale},
    canvas::{BLUE, Canvas, INK, TINT, px, segment},
    marks::{column, merge},
    rows::{Marks, Row, Tracks, axis_method},
};

/// Half the height of a box.
const HALF: f64 = 7.0;

/// Horizontal box plots on one axis, each with its median printed.
///
/// A box spans the quartiles, which are interpolated linearly, as NumPy does by default. Whiskers reach the
/// furthest values within 1.5 interquartile ranges of the box, and values beyond them are dots.
#[derive(Clone, Debug)]
#[must_use]
pub struct Boxes {
    pub(super) title: String,
    rows: Vec<Row<Option<Summary>>>,
    label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Summary {
    pub quartiles: [f64; 3],
    pub whiskers: [f64; 2],
    pub outliers: Vec<f64>,
}

impl Boxes {
    /// A chart with no boxes yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), rows: Vec::new(), label: String::new() }
    }

    /// Adds a box for the `values` that are not missing. If there are none, the row has a dash and no box.
    pub fn row(mut self, label: impl Into<String>, values: Vec<f64>) -> Self {
        self.rows.push(Row { label: label.into(), marks: Summary::of(values), note: String::new() });
        self
    }

    axis_method!();
}

impl Plot for Boxes {
    fn draw(&self, canvas: &mut Canvas) {
        let boxes = || self.rows.iter().flat_map(|row| &row.marks);
        if boxes().next().is_none() {
            return;
        }
        let axis = Axis::around(boxes().flat_map(|one| one.whiskers.iter().chain(&one.outliers)).copied());
        // A far outlier must not round the medians away.
        let detail = Axis::around(boxes().flat_map(|one| one.quartiles));
        Tracks { axis: axis.padded(), label: &self.label, heading: "Median", detail }
            .draw(canvas, &self.rows);
    }
}

impl Summary {
    pub(super) fn of(mut values: Vec<f64>) -> Option<Self> {
        values.retain(|value| value.is_finite());
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)? as f64;
        let quartiles @ [low, _, high] = [0.25, 0.5, 0.75].map(|share| {
            let place = share * last;
            let [below, above] = [place.floor(), place.ceil()].map(|index| values[index as usize]);
            // Weighting both ends cannot overflow, as their difference could.
            (below * (1.0 - place.fract()) + above * place.fract()).clamp(below, above)
        });
        let reach = 1.5 * (high - low);
        let (inside, outliers): (Vec<_>, _) =
            values.into_iter().partition(|value| (low - reach..=high + reach).contains(value));
        let whiskers =
            inside.into_iter().fold([low, high], |[from, to], value| [from.min(value), to.max(value)]);
        Some(Self { quartiles, whiskers, outliers })
    }
}

impl Marks for Option<Summary> {
    fn value(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, |summary| summary.quartiles[1])
    }

    fn draw(&self, canvas: &mut Canvas, scale: Scale, middle: f64) {
        let Some(summary) = self else { return };
        let [low, median, high] = summary.quartiles.map(|value| scale.at(value));
        let [from, to] = summary.whiskers.map(|value| scale.at(value));
        let upright = |x: f64, half: f64| segment((x, middle - half), (x, middle + half));
        let whiskers = [segment((from, middle), (to, middle)), upright(from, 4.0), upright(to, 4.0)].concat();
        let outliers = merge(summary.outliers.iter().map(|&value| (scale.at(value), middle)), 1.0);
        canvas.push(html! {
            path d=(whiskers) stroke=(BLUE) stroke-width="1.3" {}
            path d=(column(low, high, middle + HALF, middle - HALF)) fill=(TINT) stroke=(BLUE) {}
            path d=(upright(median, HALF + 0.5)) stroke=(INK) stroke-width="2.5" {}
            g fill=(BLUE) fill-opacity=".6" {
                @for (x, y) in outliers.into_iter().flat_map(|(_, pixels)| pixels) {
                    circle cx=(px(x)) cy=(px(y)) r="2.5" {}
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_lie_between_the_order_statistics() {
        // For 1 to n, the quantile at p is 1 + p (n - 1).
        for count in 1..=9 {
            let summary = Summary::of((1..=count).rev().map(f64::from).chain([f64::NAN]).collect()).unwrap();
            assert_eq!(summary.quartiles, [0.25, 0.5, 0.75].map(|p| 1.0 + p * f64::from(count - 1)));
            assert_eq!(summary.whiskers, [1.0, f64::from(count)]);
        }
    }

    #[test]
    fn a_value_on_the_fence_is_no_outlier() {
        let summary = Summary::of(vec![-1.5, 2.0, 3.0, 4.0, 7.0]).unwrap();
        assert_eq!(
            summary,
            Summary { quartiles: [2.0, 3.0, 4.0], whiskers: [2.0, 7.0], outliers: vec![-1.5] }
        );
    }

    #[test]
    fn a_whisker_never_ends_inside_its_box() {
        assert_eq!(Summary::of(vec![0.0, 0.0, 0.0, 100.0]).unwrap().whiskers, [0.0, 25.0]);
    }
}
