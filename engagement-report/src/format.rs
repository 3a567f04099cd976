//! Numbers as a reader sees them.

/// What stands in for a missing number.
pub(crate) const MISSING: &str = "–";

/// Rounds to `decimals` places and separates the thousands. A missing number is a dash.
///
/// ```
/// use engagement_report::number;
/// assert_eq!(number(-1234567.891, 1), "-1,234,567.9");
/// assert_eq!(number(999.6, 0), "1,000");
/// assert_eq!(number(-0.004, 2), "0.00");
/// assert_eq!(number(f64::NAN, 2), "–");
/// ```
pub fn number(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return MISSING.into();
    }
    // `format!` panics on a precision that does not fit 16 bits.
    let digits = format!("{:.*}", decimals.min(u16::MAX.into()), value.abs());
    let whole = digits.find('.').unwrap_or(digits.len());
    let negative = value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
    let mut text = String::from(if negative { "-" } else { "" });
    for (place, digit) in digits.char_indices() {
        if (1..whole).contains(&place) && (whole - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A whole number, with its thousands separated.
pub(crate) fn count(value: usize) -> String {
    number(value as f64, 0)
}

/// Writes `value` with the digits needed to tell it from a neighbour `step` away.
pub(crate) fn to_step(value: f64, step: f64) -> String {
    let power = |of: f64| (of.abs().log10() + 1e-9).floor();
    if (1e-6..1e12).contains(&step) && value.abs() < 1e15 {
        number(value, (-power(step)) as usize)
    } else if value == 0.0 || !value.is_finite() {
        number(value, 0)
    } else {
        format!("{value:.*e}", ((power(value) - power(step)) as usize).min(16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_step() {
        assert_eq!(to_step(0.1 + 0.2, 0.1), "0.3");
        assert_eq!(to_step(0.1, 0.05), "0.10");
        assert_eq!(to_step(4000.0, 2000.0), "4,000");
        assert_eq!(to_step(1.5e20, 5e19), "1.5e20");
        assert_eq!(to_step(0.0, 1e-9), "0");
    }
}
