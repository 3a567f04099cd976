//! Wall-clock time, in four bytes.

use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, date};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Seconds in a day. Wall-clock days all have this length, whatever daylight saving does.
pub(crate) const DAY: u32 = 86_400;
const EPOCH: Date = date(1970, 1, 1);

/// A local wall-clock time from 1970 to 2099, to the second.
///
/// It has no time zone, since "which day?" means the student's day. Convert instants to the course's zone first.
///
/// ```
/// use engagement_core::Time;
///
/// let time: Time = "2024-09-30 14:05".parse()?;
/// assert_eq!(time.to_string(), "2024-09-30T14:05:00");
/// assert_eq!(Time::from_seconds(time.seconds())?, time);
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "DateTime", into = "DateTime")]
pub struct Time(pub(crate) u32);

impl Time {
    /// 1970-01-01T00:00:00.
    pub const MIN: Self = Self(0);
    /// 2099-12-31T23:59:59.
    pub const MAX: Self = Self(4_102_444_799);

    /// The time this many seconds after 1970-01-01T00:00:00. A Unix time gives the wall clock of UTC.
    ///
    /// # Errors
    ///
    /// If it is before [`MIN`](Self::MIN) or after [`MAX`](Self::MAX), as a time in milliseconds is.
    #[inline]
    pub fn from_seconds(seconds: i64) -> Result<Self, Error> {
        match u32::try_from(seconds) {
            Ok(seconds) if seconds <= Self::MAX.0 => Ok(Self(seconds)),
            _ => Err(Error::Time(seconds.to_string())),
        }
    }

    /// Seconds since 1970-01-01T00:00:00.
    #[inline]
    pub fn seconds(self) -> i64 {
        self.0.into()
    }

    /// The calendar day.
    pub fn date(self) -> Date {
        DateTime::from(self).date()
    }

    /// Days since 1970-01-01.
    #[inline]
    pub(crate) fn day(self) -> i32 {
        (self.0 / DAY) as i32
    }
}

/// Days from 1970-01-01 to `date`.
pub(crate) fn day_of(date: Date) -> i32 {
    (date.duration_since(EPOCH).as_secs() / i64::from(DAY)) as i32
}

/// The date this many days after 1970-01-01.
pub(crate) fn date_of(day: i32) -> Date {
    EPOCH.saturating_add(SignedDuration::from_secs(midnight(day)))
}

/// The second at which a day since 1970-01-01 begins.
pub(crate) fn midnight(day: i32) -> i64 {
    i64::from(day) * i64::from(DAY)
}

/// Fractions of a second are dropped.
impl TryFrom<DateTime> for Time {
    type Error = Error;

    fn try_from(time: DateTime) -> Result<Self, Error> {
        Self::from_seconds(time.duration_since(EPOCH.into()).as_secs())
            .map_err(|_| Error::Time(time.to_string()))
    }
}

/// The midnight that begins the day.
impl TryFrom<Date> for Time {
    type Error = Error;

    fn try_from(date: Date) -> Result<Self, Error> {
        DateTime::from(date).try_into()
    }
}

impl From<Time> for DateTime {
    fn from(time: Time) -> Self {
        DateTime::from(EPOCH).saturating_add(SignedDuration::from_secs(time.seconds()))
    }
}

/// Reads ISO 8601, with `T` or a space, with or without seconds or a time of day.
///
/// A time with an offset is the wall clock as written. `Z` is refused, since UTC is seldom the local time.
impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.trim().parse::<DateTime>().map_err(|_| Error::Time(text.to_owned()))?.try_into()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        DateTime::from(*self).fmt(f)
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_unix_time() {
        assert_eq!("2001-09-09 01:46:40".parse::<Time>().unwrap().seconds(), 1_000_000_000);
        assert_eq!(Time::MAX.to_string(), "2099-12-31T23:59:59");
        assert_eq!((day_of(date(1969, 12, 29)), date_of(-3)), (-3, date(1969, 12, 29)));
    }

    #[test]
    fn refuses_times_out_of_range() {
        for text in ["1969-12-31 23:59:59", "2100-01-01", "9999-01-01", "2018-02-29", "soon"] {
            assert!(matches!(text.parse::<Time>(), Err(Error::Time(_))), "{text}");
        }
    }
}
