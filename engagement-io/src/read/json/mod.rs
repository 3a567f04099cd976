//! JSON and JSON Lines, a record at a time, so that a file of any length takes little memory.
//!
//! A record is an object, or a list of plain values. Records may stand in lists, one after another, or in an
//! envelope, such as an xAPI result. `serde_json` reads each record, and this module the brackets between them.

mod table;
mod value;
mod xapi;

use std::io::{self, Read};

use serde::de::IgnoredAny;

use super::count_lines;
use super::limits::{DEEPEST, LONGEST_RECORD, refuse};
use super::rows::Rows;
use table::Table;
use value::Value;

/// Whether a text begins like JSON, rather than with a heading such as `[id]`.
pub(super) fn begins(text: &[u8]) -> bool {
    let mut signs = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'['), Some(b'[' | b'{' | b']')) | (Some(b'{'), Some(b'"' | b'}'))
    )
}

pub(super) fn read(text: impl Read, rows: &mut Rows) -> io::Result<()> {
    let mut window = Window { text, bytes: Vec::new(), at: 0, is_last: false, lines: 0 };
    let (mut open, mut table) = (Vec::new(), Table::default());
    // Looking for an envelope reads an object twice, so it stops at the first that is none.
    let mut has_envelopes = true;
    while let Some(sign) = window.peek()? {
        let rest = &window.bytes[window.at..];
        let opens = match (sign, open.last()) {
            (b',', Some(_)) | (b':', Some(b'{')) => false,
            (b']', Some(b'[')) | (b'}', Some(b'{')) => open.pop().is_none(),
            (b'[', _) if matches!(rest[1..].trim_ascii_start(), [b'[' | b'{' | b']', ..]) => true,
            (b'{', None) if has_envelopes && is_envelope(rest) => true,
            (b'{' | b'[', _) | (_, Some(b'{')) => {
                let (record, len) = window.value()?;
                has_envelopes &= !open.is_empty();
                if open.last() != Some(&b'{') {
                    table.add(&record, rows)?;
                }
                window.at += len;
                continue;
            }
            _ => return Err(window.fault(0, "is not a record in JSON; mend it, or download the file again")),
        };
        open.extend(opens.then_some(sign));
        if open.len() > DEEPEST {
            return Err(window.fault(0, &format!("nests over {DEEPEST} deep, which is the limit")));
        }
        window.at += 1;
    }
    if open.is_empty() { table.flush(rows) } else { Err(window.fault(0, STOPS_SHORT)) }
}

const STOPS_SHORT: &str = "stops short, as a broken download does; download the file again";

/// Whether an object has a list of records under `statements`, as a record store's answer has, or under `data`.
fn is_envelope(object: &[u8]) -> bool {
    /// What follows a value, and the sign after it.
    fn after<'a>(text: &'a [u8], sign: &[u8]) -> Option<&'a [u8]> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(text[values.byte_offset()..].trim_ascii_start().strip_prefix(sign)?.trim_ascii_start())
    }
    let holds_records = |member: &[u8]| {
        let list = after(member, b":").and_then(|value| value.strip_prefix(b"["));
        member.starts_with(b"\"statements\"")
            || member.starts_with(b"\"data\"")
                && list.is_some_and(|list| list.trim_ascii_start().starts_with(b"{"))
    };
    let first = object[1..].trim_ascii_start();
    std::iter::successors(Some(first), |member| after(after(member, b":")?, b",")).any(holds_records)
}

/// The text from some place on: all that is left, or enough for the longest record.
struct Window<R> {
    text: R,
    bytes: Vec<u8>,
    at: usize,
    is_last: bool,
    /// The line ends before `bytes`.
    lines: u64,
}

impl<R: Read> Window<R> {
    /// Moves to the next byte that is not a space.
    fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            self.at = self.bytes.len() - self.bytes[self.at..].trim_ascii_start().len();
            if self.is_last || self.bytes.len() - self.at > LONGEST_RECORD {
                return Ok(self.bytes.get(self.at).copied());
            }
            self.lines += count_lines(&self.bytes[..self.at]);
            self.bytes.drain(..std::mem::take(&mut self.at));
            let more = 4 * LONGEST_RECORD;
            self.is_last = self.text.by_ref().take(more as u64).read_to_end(&mut self.bytes)? < more;
        }
    }

    /// The value that begins here, and its length.
    fn value(&self) -> io::Result<(Value<'_>, usize)> {
        let rest = &self.bytes[self.at..self.bytes.len().min(self.at + LONGEST_RECORD)];
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        match values.next() {
            Some(Ok(value)) => Ok((value, values.byte_offset())),
            Some(Err(error)) if !error.is_eof() => {
                let cause = error.to_string();
                let cause = cause.split(" at line").next().unwrap_or_default();
                let problem =
                    format!("cannot be read as JSON ({cause}); mend it, or download the file again");
                Err(self.fault(error.line().saturating_sub(1), &problem))
            }
            _ if rest.len() < LONGEST_RECORD => Err(self.fault(0, STOPS_SHORT)),
            _ => Err(self.fault(
                0,
                "begins a record of over 1 MB, which is the limit; a file must be a list of records",
            )),
        }
    }

    /// An error about the line that is `further` lines on.
    fn fault(&self, further: usize, problem: &str) -> io::Error {
        refuse(format!(
            "line {} {problem}",
            1 + self.lines + count_lines(&self.bytes[..self.at]) + further as u64
        ))
    }
}
