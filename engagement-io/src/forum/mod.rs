//! Reads Moodle's forum export.

mod markup;
mod summary;

pub use summary::ForumSummary;

use std::path::Path;

use engagement_core::Time;
use engagement_core::forum::{Forum, ForumBuilder, RawPost};
use foldhash::HashSet;
use indexmap::IndexMap;
use jiff::tz::TimeZone;
use rayon::prelude::*;

use crate::dates::{Clues, Reading, Spelling, Stamp};
use crate::error::quote;
use crate::number::is_missing;
use crate::read::{Decoder, Header, Sheet};
use crate::{Error, LogOptions, Unreadable};

/// Two million posts in Moodle's twenty columns.
const MOST_CELLS: usize = 40_000_000;

/// The columns that are read, in the order of [`HEADINGS`].
#[derive(Clone, Copy)]
enum Column {
    Id,
    Discussion,
    Parent,
    UserId,
    UserName,
    Created,
    Subject,
    Message,
    Format,
    Deleted,
    PrivateTo,
}

const HEADINGS: [&str; 11] = [
    "id",
    "discussion",
    "parent",
    "userid",
    "userfullname",
    "created",
    "subject",
    "message",
    "messageformat",
    "deleted",
    "privatereplyto",
];

struct Row {
    line: u64,
    /// Empty where the file lacks the column.
    cells: [Box<[u8]>; HEADINGS.len()],
}

impl Row {
    fn cell(&self, column: Column) -> &[u8] {
        &self.cells[column as usize]
    }

    /// An id or a flag, which is empty if it is missing. pandas writes `7.0` in a column that has gaps.
    fn code(&self, column: Column, decoder: Decoder) -> String {
        let text = decoder.text(self.cell(column));
        if is_missing(&text) { String::new() } else { text.strip_suffix(".0").unwrap_or(&text).to_owned() }
    }

    fn is_set(&self, column: Column, decoder: Decoder) -> bool {
        !["", "0", "false", "no", "f", "n", "null"]
            .contains(&self.code(column, decoder).to_lowercase().as_str())
    }
}

fn columns(header: &Header) -> [Option<usize>; HEADINGS.len()] {
    HEADINGS.map(|name| header.find(&[name]))
}

fn open(path: &Path) -> Result<Sheet, Error> {
    Sheet::open(path, |header| columns(header).iter().flatten().count())
}

/// Whether a file is a forum export: a table with a `discussion` column, and `message` or `parent`.
pub fn is_forum(path: impl AsRef<Path>) -> bool {
    open(path.as_ref()).is_ok_and(|Sheet { header, .. }| {
        header.find(&["discussion"]).and(header.find(&["message", "parent"])).is_some()
    })
}

/// Reads Moodle's forum export, with or without HTML, and with Unix or written dates.
///
/// It needs the columns `discussion`, `created`, `message`, and `userid` or `userfullname`. It also uses `id`,
/// `parent`, `subject`, `messageformat`, `deleted` and `privatereplyto`. Markup, scripts, styles and quotations are
/// dropped, and deleted and private posts are left out. [`ForumBuilder`] says how posts are ordered, merged and
/// linked. Of `options`, only those about dates apply.
///
/// ```
/// use engagement_io::{LogOptions, read_forum};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("discussion.csv");
/// std::fs::write(&path, "id,discussion,parent,userid,created,message\n1,1,0,7,1727773200,<p>Why <b>n</b>?</p>\n")?;
/// let (forum, summary) = read_forum(&path, &LogOptions::default())?;
/// assert_eq!((forum.posts()[0].text.as_str(), summary.users), ("Why n?", 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, lacks a needed column, has dates that `options` do not settle, or has no date or no
/// discussion in over a tenth of its rows (one such row is always forgiven, unless it is the only row).
pub fn read_forum(path: impl AsRef<Path>, options: &LogOptions) -> Result<(Forum, ForumSummary), Error> {
    let path = path.as_ref();
    let sheet = open(path)?;
    let (found, separator) = (check_columns(&sheet.header, path)?, sheet.header.separator.into());
    let mut rows = Vec::new();
    sheet.for_each_row(path, MOST_CELLS, |record, line| {
        let cells = found.map(|column| column.map_or_else(Box::default, |column| record.cell(column).into()));
        rows.push(Row { line, cells });
    })?;
    // Exports that were joined end to end repeat their header.
    rows.retain(|row| !row.cell(Column::Created).eq_ignore_ascii_case(b"created"));
    // Guessing is slow, and only cells that are not UTF-8 leave anything to guess.
    let cells = rows.iter().flat_map(|row| &row.cells).map(|cell| &**cell);
    let decoder = Decoder::of(cells.filter(|cell| str::from_utf8(cell).is_err()).take(2_000));
    let (times, reading) = times(path, &rows, options)?;
    let texts: Vec<String> = rows
        .par_iter_mut()
        .map(|row| {
            let message = decoder.text(&std::mem::take(&mut row.cells[Column::Message as usize]));
            markup::plain_text(&message, row.code(Column::Format, decoder) == "1")
        })
        .collect();

    let (encoding, date_order) = (decoder.0.name(), reading.order.map(|(order, _)| order));
    let mut summary = ForumSummary { separator, encoding, date_order, ..ForumSummary::default() };
    let (mut forum, mut users) = (ForumBuilder::new(), HashSet::default());
    for ((row, time), text) in rows.iter().zip(times).zip(texts) {
        let [id, thread, parent, user_id] = [Column::Id, Column::Discussion, Column::Parent, Column::UserId]
            .map(|column| row.code(column, decoder));
        let Some(time) = time.filter(|_| !thread.is_empty()) else {
            let cause = match time {
                None => format!("{} is not a date and time", quote(row.cell(Column::Created))),
                Some(_) => "the discussion is blank".to_owned(),
            };
            summary.unreadable.push(Unreadable { line: row.line, cause });
            continue;
        };
        let [name, subject] =
            [Column::UserName, Column::Subject].map(|column| decoder.text(row.cell(column)));
        let subject = html_escape::decode_html_entities(&subject);
        let post = RawPost::new(&id, &thread, time, &text).subject(&subject).parent(&parent);
        let post = post.author(&name).author_id(&user_id);
        users.extend(post.author_key().map(|(is_id, key)| (is_id, key.to_owned())));
        summary.events += 1;
        summary.first = Some(summary.first.map_or(time, |first| first.min(time)));
        summary.last = summary.last.max(Some(time));
        if row.is_set(Column::Deleted, decoder) {
            summary.deleted += 1;
        } else if row.is_set(Column::PrivateTo, decoder) {
            summary.private += 1;
            forum.push_private(post);
        } else {
            forum.push(post);
        }
    }
    check_readable(path, &summary)?;

    let (forum, repairs) = forum.build_with_repairs();
    let posts = forum.posts();
    summary.unreadable_rows = summary.unreadable.len() as u64;
    summary.unreadable.truncate(20);
    let summary = ForumSummary {
        users: users.len(),
        posts: posts.len(),
        threads: forum.threads().len(),
        repeated: repairs.repeated,
        merged: repairs.merged,
        unlinked: repairs.unlinked,
        anonymous: posts.iter().filter(|post| post.author.is_none()).count(),
        empty: posts.iter().filter(|post| post.text.is_empty()).count(),
        ..summary
    };
    Ok((forum, summary))
}

fn check_columns(header: &Header, path: &Path) -> Result<[Option<usize>; HEADINGS.len()], Error> {
    for names in [&["discussion"][..], &["created"], &["message"], &["userid", "userfullname"]] {
        let remedy = "export the forum from Moodle again, and keep its headings";
        header.find(names).ok_or_else(|| header.lacks(names[0], remedy, path))?;
    }
    let found = columns(header);
    found.iter().flatten().try_for_each(|&column| header.check_unique(column, path))?;
    Ok(found)
}

fn check_readable(path: &Path, summary: &ForumSummary) -> Result<(), Error> {
    let bad = summary.unreadable.len() as u64;
    let is_spoilt = summary.events == 0 || (bad > 1 && 10 * bad > bad + summary.events);
    let Some(Unreadable { line, cause }) = summary.unreadable.first().filter(|_| is_spoilt) else {
        return Ok(());
    };
    let problem = format!(
        "{cause}, and {bad} of {} rows cannot be read; export the forum again, without human-readable dates, and \
         do not save it from a spreadsheet",
        bad + summary.events
    );
    Err(Error::invalid(path, problem).at(*line))
}

/// When each row was written, if that can be read.
fn times(path: &Path, rows: &[Row], options: &LogOptions) -> Result<(Vec<Option<Time>>, Reading), Error> {
    let zone = options.time_zone.clone().unwrap_or(TimeZone::UTC);
    let stamps: Vec<_> = rows.iter().map(|row| Stamp::parse(row.cell(Column::Created), &zone)).collect();
    let mut written = IndexMap::new();
    for (stamp, row) in stamps.iter().zip(rows) {
        if let Some(Stamp::Written(text, _)) = *stamp {
            written.entry(text).or_insert_with(|| Some((text, Spelling::parse(text)?, row.line)));
        }
    }
    let dates: Vec<_> = written.values().flatten().copied().collect();
    let (order, start) = (options.date_order, options.start);
    let reading =
        Reading::settle(&Clues { path, dates: &dates, sequence: &Vec::new, is_moodle: false, order, start })?;
    let time = |stamp: Option<Stamp<'_>>| match stamp? {
        Stamp::Exact(time) => Some(time),
        Stamp::Written(text, seconds) => {
            Time::from_seconds(reading.midnight(written[text]?.1)?.seconds() + i64::from(seconds)).ok()
        }
    };
    Ok((stamps.into_iter().map(time).collect(), reading))
}
