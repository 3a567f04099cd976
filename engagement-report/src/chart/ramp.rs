//! The colour steps of a heat map, and their key.

use maud::html;

use super::{
    axis::round_step,
    canvas::{Anchor, Canvas, widest},
    legend::{Key, legend},
};
use crate::format::to_step;

const ZERO: &str = "#f7f8f9";
pub(super) const MISSING: &str = "#b5b0a8";
const STEPS: usize = 8;
/// ColorBrewer's blues and oranges. Both darken steadily, so their order is plain to any eye.
const POSITIVE: [&str; STEPS] =
    ["#deebf7", "#c6dbef", "#9ecae1", "#6baed6", "#4292c6", "#2171b5", "#08519c", "#08306b"];
const NEGATIVE: [&str; STEPS] =
    ["#fee6ce", "#fdd0a2", "#fdae6b", "#fd8d3c", "#f16913", "#d94801", "#a63603", "#7f2704"];

/// A way to colour the values of a heat map.
pub(super) trait Colours {
    /// The colour of a value that is not missing.
    fn known(&self, value: f64) -> &'static str;

    /// Draws what the colours mean, ending with the key for missing cells if there is one.
    fn draw_key(&self, canvas: &mut Canvas, gaps: Option<Key>);

    fn colour(&self, value: f64) -> &'static str {
        if value.is_finite() { self.known(value) } else { MISSING }
    }
}

/// Whether text on a cell of this colour must be white.
pub(super) fn is_dark(colour: &str) -> bool {
    POSITIVE[5..].contains(&colour) || NEGATIVE[5..].contains(&colour)
}

/// The key for missing cells.
pub(super) fn gap_key(label: &str) -> Key<'_> {
    let sample = html! { path d="M0 0h13" stroke=(MISSING) stroke-width="12" stroke-dasharray="3 2" {} };
    Key { sample, width: 13.0, label }
}

/// The colour at `place`, when `count` steps are spread from the palest to the darkest.
fn spread(colours: &[&'static str; STEPS], place: usize, count: usize) -> &'static str {
    colours[(place * (STEPS - 1)).checked_div(count - 1).unwrap_or(STEPS / 2)]
}

/// The lower bounds and the names of one or more classes, palest first.
#[derive(Debug)]
pub(super) struct Classes<'a>(pub &'a [(f64, String)]);

impl Colours for Classes<'_> {
    fn known(&self, value: f64) -> &'static str {
        spread(&POSITIVE, self.0.iter().rposition(|(bound, _)| value >= *bound).unwrap_or(0), self.0.len())
    }

    fn draw_key(&self, canvas: &mut Canvas, gaps: Option<Key>) {
        let classes = self.0.iter().enumerate();
        let keys =
            classes.map(|(place, (_, label))| Key::swatch(spread(&POSITIVE, place, self.0.len()), label));
        legend(canvas, keys.chain(gaps));
    }
}

/// Equal steps away from zero, which has a colour to itself.
#[derive(Debug)]
pub(super) struct Ramp {
    step: f64,
    steps: usize,
    low: f64,
    high: f64,
}

impl Ramp {
    pub(super) fn new(values: &[f64]) -> Self {
        let known = || values.iter().copied().filter(|value| value.is_finite());
        let mut sizes: Vec<f64> = known().map(f64::abs).filter(|&size| size > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        // The top fiftieth may share the darkest step, or a few outliers would leave all else pale.
        let top = sizes.get(sizes.len() * 49 / 50).copied().unwrap_or(1.0);
        let least = if known().all(|value| value.fract() == 0.0) { 1.0 } else { 0.0 };
        let step = round_step(top / 10.0).max(least);
        Self {
            step,
            steps: level(top, step).min(STEPS),
            low: known().fold(0.0, f64::min),
            high: known().fold(0.0, f64::max),
        }
    }

    fn describe(&self, at: i32) -> String {
        let (end, within, beyond) = if at > 0 { (self.high, '≤', '>') } else { (self.low, '≥', '<') };
        let edge = |at: i32| to_step(f64::from(at) * self.step, self.step);
        if at == 0 {
            "0".into()
        } else if at.unsigned_abs() as usize == self.steps && level(end, self.step) > self.steps {
            format!("{beyond}{}", edge(at - at.signum()))
        } else {
            format!("{within}{}", edge(at))
        }
    }
}

impl Colours for Ramp {
    fn known(&self, value: f64) -> &'static str {
        if value == 0.0 {
            return ZERO;
        }
        let colours = if value > 0.0 { &POSITIVE } else { &NEGATIVE };
        spread(colours, level(value, self.step).min(self.steps) - 1, self.steps)
    }

    /// Draws a strip of the steps, each labelled with the value furthest from zero that it holds.
    fn draw_key(&self, canvas: &mut Canvas, gaps: Option<Key>) {
        let reach = |end: f64| if end == 0.0 { 0 } else { level(end, self.step).min(self.steps) as i32 };
        let levels = -reach(self.low)..=reach(self.high);
        let texts: Vec<String> = levels.clone().map(|level| self.describe(level)).collect();
        let room = widest(&texts) + 8.0;
        let width = room.max(36.0).min(canvas.width / texts.len() as f64);
        let every = (room / width).ceil() as i32;

        let top = canvas.y + 2.0;
        canvas.y += 14.0;
        let line = canvas.next_line();
        for (place, (level, text)) in levels.zip(&texts).enumerate() {
            let left = place as f64 * width;
            canvas.rect((left, top), (width - 1.0, 10.0), self.colour(f64::from(level) * self.step));
            if level % every == 0 {
                canvas.text((left + width / 2.0, line), Anchor::Middle, text);
            }
        }
        legend(canvas, gaps);
    }
}

/// How many steps it takes to reach a value that is not zero.
fn level(value: f64, step: f64) -> usize {
    ((value.abs() / step - 1e-9).ceil() as usize).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_missing_and_negative_values_have_colours_of_their_own() {
        let ramp = Ramp::new(&[-8.0, 8.0]);
        let colours = [0.0, f64::NAN, 1e-12, 1.0, 1.5, 8.0, -8.0].map(|value| ramp.colour(value));
        assert_eq!(colours, [ZERO, MISSING, POSITIVE[0], POSITIVE[0], POSITIVE[1], POSITIVE[7], NEGATIVE[7]]);
    }

    #[test]
    fn an_outlier_shares_the_darkest_step_and_the_key_says_so() {
        let mut values = vec![4.0; 100];
        values[0] = 1e6;
        let ramp = Ramp::new(&values);
        assert_eq!([4.0, 1e6].map(|value| ramp.colour(value)), [POSITIVE[7]; 2]);
        assert_eq!([0, 1, 3, 4].map(|level| ramp.describe(level)), ["0", "≤1", "≤3", ">3"]);
    }
}
