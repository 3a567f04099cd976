//! Joins the cells of a row that were one, before a spreadsheet or a writer's escapes split them.

use super::LogFormat;
use super::layout::Layout;
use crate::read::{Record, Rejoined};

/// The mended row, if it has too many cells for a reason that we know.
#[cold]
pub(super) fn mend<'a>(layout: &Layout, record: Record<'_>, room: &'a mut Rejoined) -> Option<Record<'a>> {
    let surplus = record.len().saturating_sub(*layout.widths.end());
    // A spreadsheet gives the header empty cells to match the longest row.
    let spills = surplus > 0 || record.filled() > layout.headed;
    let is_report = layout.format == LogFormat::Moodle;
    // PHP and MySQL write a quote in a cell as `\"`, which seems to end the quoting until the cell's last quote.
    let is_escaped = |first: &usize| {
        let last = record.cell(first + surplus);
        record.cell(*first).contains(&b'\\') && last.ends_with(b"\"") && !last.ends_with(b"\\\"")
    };
    let escaped = (0..layout.headed)
        .take_while(|_| surplus > 0)
        .find(is_escaped)
        .map_or(0..0, |first| first..first + surplus);
    let has_lost_quotes =
        || !record.cell(layout.time).contains(&b':') && is_clock(record.cell(layout.time + 1));
    let joint = |cell: usize| match cell {
        _ if escaped.contains(&cell) => Some(layout.separator),
        _ if is_report && spills && cell == layout.time && has_lost_quotes() => Some(b','),
        _ if is_report && ends_in_entity(record.cell(cell)) => Some(b';'),
        _ if is_report && spills && cell == layout.what[0] && goes_on(record, cell) => Some(b';'),
        _ => None,
    };
    (0..record.len() - 1).any(|cell| joint(cell).is_some()).then(|| room.of(record, joint))
}

/// Whether it is the second half of a time such as `8/05/21, 10:01`.
fn is_clock(cell: &[u8]) -> bool {
    matches!(cell, [b' ', _, _, b':', ..])
}

/// Whether it is the first half of `Q &amp; A`.
fn ends_in_entity(cell: &[u8]) -> bool {
    let name = cell.iter().rev().take(8).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'#');
    let (before, name) = cell.split_at(cell.len() - name.count());
    before.ends_with(b"&") && matches!(name, b"amp" | b"nbsp" | b"quot" | b"lt" | b"gt" | [b'#', _, ..])
}

/// Whether the next cell begins with the space that follows a semicolon in a title.
fn goes_on(record: Record<'_>, cell: usize) -> bool {
    record.cell(cell + 1).starts_with(b" ") && !record.cell(cell).starts_with(b" ")
}
