//! Cutting a forum's posts into weeks.

use std::ops::Range;

use engagement_core::Time;
use engagement_core::forum::Post;

use crate::error::{Result, ensure};

/// The posts of each week: those before its end, and not before the previous week's.
pub(crate) fn split(posts: &[Post], ends: &[Time]) -> Result<Vec<Range<usize>>> {
    ensure!(ends.is_sorted(), "the ends of the weeks must be in order, earliest first");
    ensure!(posts.is_sorted_by_key(|post| post.time), "the posts must be in order, oldest first");
    let mut start = 0;
    let week = |end: &Time| {
        let stop = posts.partition_point(|post| post.time < *end);
        std::mem::replace(&mut start, stop)..stop
    };
    Ok(ends.iter().map(week).collect())
}
