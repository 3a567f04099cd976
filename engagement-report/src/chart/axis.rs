//! From data to pixels: ranges, round ticks and scales.

use super::canvas::width_of;
use crate::format::to_step;

/// Data is held within this size, so that the distance between two values cannot overflow.
const LIMIT: f64 = 1e300;

/// A value to mark on an axis, and its label.
pub(super) type Tick = (f64, String);

/// The smallest of 1, 2, 5, 10, 20 and so on (at any power of ten) that is at least `rough`.
pub(super) fn round_step(rough: f64) -> f64 {
    let rough = rough.clamp(1.0 / LIMIT, LIMIT);
    let power = 10f64.powf(rough.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough * (1.0 - 1e-9)).unwrap_or(10.0)
}

/// A range of values, never empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub low: f64,
    pub high: f64,
    /// Whether ticks keep to whole numbers.
    pub whole: bool,
}

impl Axis {
    /// The tightest range around the values that are not missing.
    pub(super) fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut whole) = (LIMIT, -LIMIT, true);
        for value in values.into_iter().filter(|value| value.is_finite()) {
            (low, high) = (low.min(value.max(-LIMIT)), high.max(value.min(LIMIT)));
            whole &= value.fract() == 0.0;
        }
        let size = low.abs().max(high.abs());
        if low > high || size < 1.0 / LIMIT {
            (low, high) = (0.0, 1.0);
        } else if high - low < size * 1e-12 {
            let room = (size / 10.0).max(if whole { 1.0 } else { 0.0 });
            (low, high) = (low - room, high + room);
        }
        Self { low, high, whole }
    }

    /// Whether `value` is within the range. A missing value is not.
    pub(super) fn holds(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Leaves room at both ends, so that marks there are not cut in half.
    pub(super) fn padded(self) -> Self {
        let room = (self.high - self.low) * 0.025;
        Self { low: self.low - room, high: self.high + room, ..self }
    }

    /// Widens the range to end on ticks, and returns those ticks too.
    pub(super) fn rounded(self) -> (Self, Vec<Tick>) {
        let step = self.step(6);
        let (low, high) = ((self.low / step + 1e-9).floor() * step, (self.high / step - 1e-9).ceil() * step);
        let axis = Self { low, high, ..self };
        (axis, axis.ticks(step))
    }

    /// As many ticks as can be read side by side in `width` pixels.
    pub(super) fn ticks_across(self, width: f64) -> Vec<Tick> {
        let fitting = (1..=(width / 36.0).min(16.0) as usize).rev().find_map(|parts| {
            let step = self.step(parts);
            let (ticks, apart) = (self.ticks(step), step / (self.high - self.low) * width);
            ticks.iter().all(|(_, label)| width_of(label) + 16.0 <= apart).then_some(ticks)
        });
        fitting.unwrap_or_default()
    }

    /// A round step that cuts the range into at most `parts`.
    fn step(self, parts: usize) -> f64 {
        let step = round_step((self.high - self.low) / parts as f64);
        if self.whole { step.max(1.0) } else { step }
    }

    fn ticks(self, step: f64) -> Vec<Tick> {
        let (first, last) =
            ((self.low / step - 1e-6).ceil() as i64, (self.high / step + 1e-6).floor() as i64);
        (first..=last).map(|index| index as f64 * step).map(|value| (value, to_step(value, step))).collect()
    }

    /// Puts the low end at pixel `from` and the high end at pixel `to`.
    pub(super) fn onto(self, from: f64, to: f64) -> Scale {
        Scale { axis: self, from, to }
    }
}

/// An axis with a place on the canvas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub axis: Axis,
    pub from: f64,
    pub to: f64,
}

impl Scale {
    /// The pixel for `value`, held within the ends.
    pub(super) fn at(self, value: f64) -> f64 {
        let share = (value - self.axis.low) / (self.axis.high - self.axis.low);
        self.from + share.clamp(0.0, 1.0) * (self.to - self.from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: Vec<Tick>) -> Vec<String> {
        ticks.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn a_rounded_axis_ends_on_ticks_outside_the_data() {
        assert_eq!(labels(Axis::around([3.0, 97.0]).rounded().1), ["0", "20", "40", "60", "80", "100"]);
        assert_eq!(
            labels(Axis::around([-0.11, 0.3]).rounded().1),
            ["-0.2", "-0.1", "0.0", "0.1", "0.2", "0.3"]
        );
    }

    #[test]
    fn whole_data_gets_whole_ticks() {
        assert_eq!(labels(Axis::around([1.0, 3.0]).ticks_across(800.0)), ["1", "2", "3"]);
        assert_eq!(labels(Axis::around([7.0, f64::NAN]).ticks_across(800.0)), ["6", "7", "8"]);
    }

    #[test]
    fn long_labels_get_fewer_ticks() {
        assert_eq!(labels(Axis::around([0.0, 1e6]).ticks_across(300.0)), ["0", "500,000", "1,000,000"]);
    }

    #[test]
    fn a_scale_is_linear_between_its_ends() {
        let scale = Axis::around([10.0, 30.0]).onto(200.0, 100.0);
        assert_eq!([10.0, 15.0, 30.0, 99.0].map(|value| scale.at(value)), [200.0, 175.0, 100.0, 100.0]);
    }
}
