//! Dates as people and programs write them.
//!
//! A cell is first cut into a date and a time of day. The date is kept as written, since only the whole file can
//! tell whether `3/4/21` is in March.

mod reading;
mod spelling;
mod stamp;

pub use reading::DateOrder;
pub(crate) use reading::{Clues, Reading};
pub(crate) use spelling::Spelling;
pub(crate) use stamp::Stamp;
#[cfg(feature = "parquet")]
pub(crate) use stamp::wall_clock;

/// The value of up to 18 ASCII digits.
#[inline]
pub(crate) fn whole_number(digits: &[u8]) -> Option<u64> {
    let digit = |number: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * number + u64::from(byte - b'0'));
    if (1..=18).contains(&digits.len()) { digits.iter().try_fold(0, digit) } else { None }
}
