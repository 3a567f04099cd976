//! How a forum export was understood.

use std::fmt;

use engagement_core::Time;
use serde::Serialize;

use crate::{DateOrder, Unreadable};

/// How a forum export was understood. `events` is the sum of `posts`, `deleted`, `private`, `repeated` and `merged`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ForumSummary {
    /// The posts that were read, before any is left out or merged.
    pub events: u64,
    /// The people who wrote them, staff too. An unknown author is not counted.
    pub users: usize,
    /// The earliest time.
    pub first: Option<Time>,
    /// The latest time.
    pub last: Option<Time>,
    /// The character between cells.
    pub separator: char,
    /// The encoding that text was read in. UTF-16 has become UTF-8 by then.
    pub encoding: &'static str,
    /// The order of dates that are three numbers, if there are any.
    pub date_order: Option<DateOrder>,
    /// The posts that are kept.
    pub posts: usize,
    /// The threads that they are in.
    pub threads: usize,
    /// Posts left out since they are marked as deleted.
    pub deleted: usize,
    /// Posts left out since they are private replies.
    pub private: usize,
    /// Posts left out since an earlier row has them.
    pub repeated: usize,
    /// Posts joined to their author's post of at most 30 seconds before.
    pub merged: usize,
    /// Kept replies whose parent is missing, later, or in another thread.
    pub unlinked: usize,
    /// Kept posts whose author is unknown.
    pub anonymous: usize,
    /// Kept posts with no text of their own, such as a picture alone.
    pub empty: usize,
    /// How many more rows could not be read.
    pub unreadable_rows: u64,
    /// The first twenty of those.
    pub unreadable: Vec<Unreadable>,
}

/// One line a fact.
impl fmt::Display for ForumSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = [("first", self.first), ("last", self.last)];
        let counts = [
            ("left out", "Deleted", self.deleted),
            ("left out", "Private replies", self.private),
            ("left out", "Repeats of another row", self.repeated),
            ("merged", "Within 30 seconds of their author's last post", self.merged),
            ("kept", "Replies whose parent is missing or out of place", self.unlinked),
            ("kept", "By an unknown author", self.anonymous),
            ("kept", "With no text of their own", self.empty),
        ];
        let mut lines = vec![("events", self.events.to_string()), ("users", self.users.to_string())];
        lines.extend(span.into_iter().filter_map(|(label, time)| Some((label, time?.to_string()))));
        lines.push((
            "format",
            format!("forum export in {}, separated by {:?}", self.encoding, self.separator),
        ));
        lines.extend(self.date_order.map(|order| ("dates", order.to_string())));
        lines.extend([("posts", self.posts.to_string()), ("threads", self.threads.to_string())]);
        lines.extend(
            counts.iter().filter(|line| line.2 > 0).map(|(label, what, n)| (*label, format!("{what}: {n}"))),
        );
        lines.push(("unreadable", self.unreadable_rows.to_string()));
        lines.extend(self.unreadable.iter().map(|row| ("", format!("line {}: {}", row.line, row.cause))));
        lines.iter().try_for_each(|(label, value)| writeln!(f, "{label:<11} {value}"))
    }
}
