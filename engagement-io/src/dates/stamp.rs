//! Cuts one cell into its date and its time of day.

use engagement_core::Time;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::whole_number;

/// Days from a spreadsheet's day 0 to 1970-01-01.
const SERIAL_OF_1970: f64 = 25_569.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stamp<'a> {
    /// A date as written, and seconds since midnight.
    Written(&'a [u8], u32),
    /// A time that can be read in one way only.
    Exact(Time),
}

impl<'a> Stamp<'a> {
    /// Reads a cell. An instant, such as a Unix time, becomes the wall-clock time in `zone`.
    #[inline(always)]
    pub(crate) fn parse(cell: &'a [u8], zone: &TimeZone) -> Option<Self> {
        let two_digits = |tens: u8, units: u8, below: u32| {
            let (tens, units) = (u32::from(tens.wrapping_sub(b'0')), u32::from(units.wrapping_sub(b'0')));
            (units < 10 && 10 * tens + units < below).then_some(10 * tens + units)
        };
        // What nearly every row of nearly every log looks like.
        let (date, h, m, s) = match *cell {
            [ref date @ .., b' ' | b'T', h0, h1, b':', m0, m1, b':', s0, s1] => {
                (date, [h0, h1], [m0, m1], [s0, s1])
            }
            [ref date @ .., b' ' | b'T', h0, h1, b':', m0, m1] => (date, [h0, h1], [m0, m1], *b"00"),
            _ => return Self::parse_any(cell.trim_ascii(), zone),
        };
        let minutes = 60 * two_digits(h[0], h[1], 24)? + two_digits(m[0], m[1], 60)?;
        Some(Self::Written(date, 60 * minutes + two_digits(s[0], s[1], 60)?))
    }

    #[inline(never)]
    fn parse_any(cell: &'a [u8], zone: &TimeZone) -> Option<Self> {
        let Some(mark) = cell.iter().position(|&byte| byte == b':').or_else(|| other_clock_mark(cell)) else {
            return Self::parse_number(cell, zone).unwrap_or(Some(Self::Written(cell, 0)));
        };
        let hour_digits = cell[..mark].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (date, clock) = cell.split_at(mark - hour_digits);
        let is_in_clock = |byte: &&u8| byte.is_ascii_digit() || **byte == cell[mark];
        let (clock, suffix) = clock.split_at(clock.iter().take_while(is_in_clock).count());
        let mut parts = clock.split(|&byte| byte == cell[mark]).map(whole_number);
        let (hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);

        let suffix = &suffix[suffix.iter().take_while(|byte| b"0123456789.,".contains(byte)).count()..];
        let hour = match suffix.trim_ascii_start() {
            [] => hour,
            [b'Z' | b'+' | b'-', ..] | [b'U', b'T', b'C', ..] | b"GMT" => {
                return Self::at(instant(str::from_utf8(cell).ok()?)?, zone);
            }
            b"AM" if hour <= 12 => hour % 12,
            b"PM" if hour <= 12 => hour % 12 + 12,
            word => hour_with_word(hour, word)?,
        };
        let is_valid = hour < 24 && minute < 60 && second < 60 && parts.next().is_none();
        is_valid.then(|| {
            Self::Written(
                date.strip_suffix(b"T").unwrap_or(date),
                (3600 * hour + 60 * minute + second) as u32,
            )
        })
    }

    /// Reads a Unix time, or a spreadsheet's serial date or time of day. The outer `None` is for any other cell.
    fn parse_number(cell: &[u8], zone: &TimeZone) -> Option<Option<Self>> {
        let (whole, rest) = cell.split_at(cell.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let days = || str::from_utf8(cell).ok()?.replace(',', ".").parse::<f64>().ok();
        match whole.len() {
            // In seconds, or thousandths, millionths or billionths of them.
            10 | 13 | 16 | 19 if rest.is_empty() || days().is_some() => {
                let seconds = Timestamp::from_second(whole_number(&whole[..10])? as i64);
                Some(seconds.ok().and_then(|instant| Self::at(instant, zone)))
            }
            1 => {
                let seconds = (days()? * 86_400.0).round();
                (seconds < 86_400.0).then_some(Some(Self::Written(&[], seconds as u32)))
            }
            // From the year 2000 on: a lower number is more likely a count of days or seconds.
            5 if whole_number(whole)? >= 36_526 => {
                let seconds = ((days()? - SERIAL_OF_1970) * 86_400.0).round();
                Some(Time::from_seconds(seconds as i64).ok().map(Self::Exact))
            }
            _ => None,
        }
    }

    fn at(instant: Timestamp, zone: &TimeZone) -> Option<Self> {
        wall_clock(instant, zone).map(Self::Exact)
    }
}

/// A time with an offset, as ISO 8601, a database or an e-mail writes it.
fn instant(text: &str) -> Option<Timestamp> {
    let tidied = || {
        let spellings = [(" UTC", "Z"), (" GMT", "Z"), (" Z", "Z"), (" +", "+"), (" -", "-"), ("/", "-")];
        spellings.iter().fold(text.to_owned(), |text, (found, iso)| text.replace(found, iso)).parse().ok()
    };
    let in_mail = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    text.parse().ok().or_else(tidied).or_else(in_mail)
}

/// What the clocks in `zone` show at an instant.
#[inline]
pub(crate) fn wall_clock(instant: Timestamp, zone: &TimeZone) -> Option<Time> {
    Time::from_seconds(instant.as_second() + i64::from(zone.to_offset(instant).seconds())).ok()
}

/// The hour of the day, given the word that follows the time.
fn hour_with_word(hour: u64, word: &[u8]) -> Option<u64> {
    let mut word = String::from_utf8_lossy(word).to_lowercase();
    word.retain(|c| !c.is_whitespace() && !".\u{fffd}".contains(c));
    match word.as_str() {
        "" | "uhr" | "h" => Some(hour),
        "am" | "πμ" | "öö" if hour <= 12 => Some(hour % 12),
        "pm" | "μμ" | "ös" if hour <= 12 => Some(hour % 12 + 12),
        _ => None,
    }
}

/// The place of the first mark in a time of day such as `17.09` or `17h09`, after a date.
fn other_clock_mark(cell: &[u8]) -> Option<usize> {
    let start = cell.iter().rposition(|&byte| byte == b' ')? + 1;
    let mark = start + cell[start..].iter().position(|byte| b".h".contains(byte))?;
    let is_clock = cell[mark + 1..].split(|&byte| byte == cell[mark]).all(|part| part.len() == 2);
    (is_clock && cell[..start].iter().any(u8::is_ascii_digit)).then_some(mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_of_day() {
        for (cell, date, seconds) in [
            ("8/05/21, 10:01:07", "8/05/21,", 36_067),
            ("11 May, 09:44", "11 May,", 35_040),
            ("5/8/2021 9:44", "5/8/2021 ", 35_040),
            ("5/8/2021 12:30 AM", "5/8/2021 ", 1_800),
            ("5/8/2021 12:30:01\u{202f}p.m.", "5/8/2021 ", 45_001),
            ("2021-05-08T23:59:59.999", "2021-05-08", 86_399),
            ("8.5.2021 9.44", "8.5.2021 ", 35_040),
            ("8 mai 2021 à 9h44", "8 mai 2021 à ", 35_040),
            ("8/5/2021 1:00 μ.μ.", "8/5/2021 ", 46_800),
            (" 2021-05-08 ", "2021-05-08", 0),
            ("0,75", "", 64_800),
            ("6.9444444444444447E-4", "", 60),
        ] {
            assert_eq!(
                Stamp::parse(cell.as_bytes(), &TimeZone::UTC),
                Some(Stamp::Written(date.as_bytes(), seconds)),
                "{cell}"
            );
        }
        for cell in ["1/1/21 24:00", "1/1/21 10:60", "1/1/21 13:00 PM", "1/1/21 1:2:3:4", "1/1/21 10:00 CET"]
        {
            assert_eq!(Stamp::parse(cell.as_bytes(), &TimeZone::UTC), None, "{cell}");
        }
    }

    #[test]
    fn instants_become_local_times() {
        // London is an hour ahead of UTC in summer only.
        let london = TimeZone::get("Europe/London").unwrap();
        for (cell, local) in [
            ("1000000000", "2001-09-09 02:46:40"),
            ("1000000000999", "2001-09-09 02:46:40"),
            ("2021-06-30T23:30:00Z", "2021-07-01 00:30"),
            ("2021-12-31 23:30:00 +02:00", "2021-12-31 21:30"),
            ("2021-12-31 23:30:00 UTC", "2021-12-31 23:30"),
            ("1000000000999999999", "2001-09-09 02:46:40"),
            ("2021/12/31 23:30:00 GMT", "2021-12-31 23:30"),
            ("Wed, 30 Jun 2021 23:30:00 +0000", "2021-07-01 00:30"),
            ("44197.75", "2021-01-01 18:00"),
        ] {
            assert_eq!(
                Stamp::parse(cell.as_bytes(), &london),
                Some(Stamp::Exact(local.parse().unwrap())),
                "{cell}"
            );
        }
    }
}
