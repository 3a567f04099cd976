//! Brings the account of a course's files into line with what is left of them.

use std::collections::BTreeMap;

use engagement_core::forum::Forum;

use super::Removed;
use super::cast::{Cast, Cause};
use super::mentions::{Mentions, Place};
use crate::Provenance;
use crate::course::Contents;

/// Counts those who were removed, and takes them out of the files' own figures.
pub(super) fn count_removed(old: &Contents, cast: &Cast<'_>, new: &mut Contents) {
    let mut removed = BTreeMap::<Cause, Removed>::new();
    let mut add = |who: usize, people: usize, rows: usize, posts: usize| {
        if let Some(role) = cast.all[who].removed {
            let all = removed.entry(role).or_insert(Removed { role, people: 0, rows: 0, posts: 0 });
            (all.people, all.rows, all.posts) =
                (all.people + people, all.rows + rows as u64, all.posts + posts);
        }
    };
    (0..cast.all.len()).for_each(|who| add(who, 1, 0, 0));
    old.log.people().enumerate().for_each(|(who, (_, events))| add(who, 0, events.len(), 0));
    let posts = old.forum.iter().flat_map(Forum::posts);
    posts.filter_map(|post| post.author).for_each(|author| add(cast.authors[author].1, 0, 0, 1));
    new.provenance.removed = removed.into_values().collect();

    // A time that was a removed person's gives way to the next.
    let shrink = |time: &mut Option<_>, before, after| *time = if *time == before { after } else { *time };
    let active = |contents: &Contents| contents.log.people().filter(|(_, events)| !events.is_empty()).count();
    let (fewer, [before, after]) =
        (active(old) - active(new), [old, &*new].map(|contents| contents.log.span().unzip()));
    let log = &mut new.provenance.log;
    log.events -= (old.log.len() - new.log.len()) as u64;
    log.users = log.users.saturating_sub(fewer);
    shrink(&mut log.first, before.0, after.0);
    shrink(&mut log.last, before.1, after.1);
    if let (Some(summary), Some(before), Some(after)) = (&mut new.provenance.forum, &old.forum, &new.forum) {
        summary.events -= (before.posts().len() - after.posts().len()) as u64;
        summary.users = summary.users.saturating_sub(before.authors().len() - after.authors().len());
        (summary.posts, summary.threads) = (after.posts().len(), after.threads().len());
        let [before, after] = [before, after]
            .map(|forum| [forum.posts().first(), forum.posts().last()].map(|post| Some(post?.time)));
        shrink(&mut summary.first, before[0], after[0]);
        shrink(&mut summary.last, before[1], after[1]);
    }
    if let Some((summary, roster)) = new.provenance.roster.as_mut().zip(new.roster.as_ref()) {
        summary.members = roster.members().len();
    }
}

pub(super) fn scrub(provenance: &mut Provenance, mentions: &Mentions<'_>) {
    let scrub = |text: &mut String| *text = mentions.scrub(text, Place::Title);
    scrub(&mut provenance.log_file);
    let courses = provenance.log.courses.iter().map(|(name, &rows)| (mentions.scrub_course(name), rows));
    provenance.log.courses = courses.collect();
    // Of several exports, a cause names its file.
    provenance.log.unreadable.iter_mut().for_each(|row| scrub(&mut row.cause));
    if let Some(roster) = &mut provenance.roster {
        roster.grade_column.iter_mut().for_each(scrub);
        for (mut grade, students) in std::mem::take(&mut roster.text_grades) {
            scrub(&mut grade);
            *roster.text_grades.entry(grade).or_default() += students;
        }
    }
}
