//! The colours and shapes that tell series apart, and the merging of marks that crowd.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::canvas::{BLUE, Point, px};

/// Okabe and Ito's palette, without the yellow, which is too faint for a line on white; then five
/// more, mostly from Tol's muted palette.
const COLOURS: [&str; 12] = [
    BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000", "#882255", "#999933", "#6a51c4",
    "#8c510a", "#8993a0",
];
/// Circle, square, triangle, diamond and inverted triangle, as path data relative to the centre.
const SHAPES: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 0 0 7 0a3.5 3.5 0 0 0-7 0z",
    "m-3-3h6v6h-6z",
    "m0-4.5l4.5 8h-9z",
    "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
    "m0 4.5l4.5-8h-9z",
];
const SHADES: usize = 8;

/// The colour of series `index`, for marks that also differ in shape.
pub(super) fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

/// The colour of series `index`, for areas. Dark and light alternate, so that neighbours differ in grey too.
pub(super) fn fill(index: usize) -> &'static str {
    colour([0, 4, 2, 5, 6, 3, 1, 7, 8, 9, 11, 10][index % COLOURS.len()])
}

/// Path data for the shape of series `index` at each of `pixels`.
pub(super) fn shapes(index: usize, pixels: &[Point]) -> String {
    let shape = SHAPES[index % SHAPES.len()];
    pixels.iter().map(|&(x, y)| format!("M{} {}{shape}", px(x), px(y))).collect()
}

/// Path data for a line through `pixels`.
pub(super) fn polyline(pixels: impl IntoIterator<Item = Point>) -> String {
    let step = |(place, (x, y))| format!("{}{} {}", if place == 0 { 'M' } else { 'L' }, px(x), px(y));
    pixels.into_iter().enumerate().map(step).collect()
}

/// Path data for a rectangle between the heights `base` and `end`.
pub(super) fn column(left: f64, right: f64, base: f64, end: f64) -> String {
    format!("M{} {}V{}H{}V{}z", px(left), px(base), px(end), px(right), px(base))
}

/// A column at least a pixel long, since the smallest value must still differ from none at all.
pub(super) fn bar(left: f64, right: f64, base: f64, end: f64, rises: bool) -> String {
    column(left, right, base, if rises { end.min(base - 1.0) } else { end.max(base + 1.0) })
}

/// The nearest corner of a grid of squares with sides of `side` pixels.
pub(super) fn snap((x, y): Point, side: f64) -> [i32; 2] {
    [x, y].map(|pixel| ((pixel / side).round() * side) as i32)
}

/// Path data for separate straight lines between whole pixels, in relative steps, which are short to write.
#[derive(Debug, Default)]
pub(super) struct Pen {
    pub data: String,
    at: [i32; 2],
}

impl Pen {
    pub(super) fn line(&mut self, from: [i32; 2], to: [i32; 2]) {
        self.data += &format!("m{} {}", from[0] - self.at[0], from[1] - self.at[1]);
        self.data += &match [to[0] - from[0], to[1] - from[1]] {
            [0, down] => format!("v{down}"),
            [across, 0] => format!("h{across}"),
            [across, down] => format!("l{across} {down}"),
        };
        self.at = to;
    }
}

/// Keeps one of the `pixels` in each square, and sorts those by opacity, which grows with the number merged.
pub(super) fn merge(pixels: impl IntoIterator<Item = Point>, side: f64) -> Vec<(f64, Vec<Point>)> {
    let mut squares = BTreeMap::new();
    for pixel in pixels {
        let [x, y] = snap(pixel, side);
        squares.entry([y, x]).or_insert((pixel, 0.0)).1 += 1.0;
    }
    let most = squares.values().map(|(_, count)| *count).fold(8.0, f64::max);
    let last = (SHADES - 1) as f64;
    let mut shades: Vec<_> =
        (0..SHADES).map(|shade| (px(0.3 + 0.7 * shade as f64 / last), Vec::new())).collect();
    for (pixel, count) in squares.into_values() {
        shades[(count.log(most) * last).round() as usize].1.push(pixel);
    }
    shades.retain(|(_, pixels)| !pixels.is_empty());
    shades
}

/// Merged marks as one compact path for each shade. A mark is a stroke that runs `length` pixels down.
pub(super) fn strokes(pixels: impl IntoIterator<Item = Point>, side: f64, length: i32) -> Markup {
    let data = |pixels: Vec<Point>| {
        let mut pen = Pen::default();
        for [x, y] in pixels.into_iter().map(|pixel| snap(pixel, side)) {
            pen.line([x, y], [x, y + length]);
        }
        pen.data
    };
    html! { @for (opacity, pixels) in merge(pixels, side) { path d=(data(pixels)) stroke-opacity=(opacity) {} } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_in_one_square_become_one_darker_mark() {
        let pixels = [(10.2, 5.0); 8].into_iter().chain([(20.0, 5.0), (30.0, 5.0)]);
        assert_eq!(
            strokes(pixels, 1.0, 8).into_string(),
            r#"<path d="m20 5v8m10 -8v8" stroke-opacity="0.3"></path><path d="m10 5v8" stroke-opacity="1"></path>"#
        );
    }
}
