//! Collects posts in any order, and makes sound threads of them.

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{Author, Forum, Post, Thread, subject};
use crate::Time;

/// An author's next post in a thread is part of the last one if it comes within this many seconds.
const MERGE_SECONDS: i64 = 30;

/// One post as a database or a file has it. See [`ForumBuilder::push`].
#[derive(Clone, Copy, Debug)]
pub struct RawPost<'a> {
    id: &'a str,
    thread: &'a str,
    time: Time,
    text: &'a str,
    subject: &'a str,
    parent: &'a str,
    author: &'a str,
    author_id: &'a str,
}

impl<'a> RawPost<'a> {
    /// A post by an unknown author that answers no other. `text` is plain, without markup or quotations.
    pub fn new(id: &'a str, thread: &'a str, time: Time, text: &'a str) -> Self {
        Self { id, thread, time, text, subject: "", parent: "", author: "", author_id: "" }
    }

    /// Its subject line.
    pub fn subject(self, subject: &'a str) -> Self {
        Self { subject, ..self }
    }

    /// The id of the post that it answers. An empty one means none, and so does `0` unless the thread has that post.
    pub fn parent(self, id: &'a str) -> Self {
        Self { parent: id, ..self }
    }

    /// The author's name.
    pub fn author(self, name: &'a str) -> Self {
        Self { author: name, ..self }
    }

    /// Identifies the author by id, which tells namesakes apart. The ids `0` and `-1` stand for nobody.
    pub fn author_id(self, id: &'a str) -> Self {
        Self { author_id: id, ..self }
    }

    /// What tells its author from others, unless they are unknown: whether it is an id, and the id or else the name.
    pub fn author_key(&self) -> Option<(bool, &'a str)> {
        match (self.author_id.trim(), self.author.trim()) {
            ("0" | "-1", _) | ("", "" | "-") => None,
            ("", name) => Some((false, name)),
            (id, _) => Some((true, id)),
        }
    }
}

/// What had to be done to the posts that were pushed. See [`ForumBuilder::build_with_repairs`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Repairs {
    /// Posts that were given more than once, and kept once.
    pub repeated: usize,
    /// Posts that were joined to their author's post of a moment before.
    pub merged: usize,
    /// Replies that were kept with no parent, since it is missing, later, or in another thread.
    pub unlinked: usize,
}

/// Makes a [`Forum`] from posts in any order.
///
/// - Posts are put in order of time. At one time, a post comes before its replies, and then lower ids come first.
/// - A post is joined to the one before it in its thread if both have the same known author and it comes at most
///   30 seconds later. Replies to it then answer the joined post.
/// - A reply whose parent is missing, later or in another thread stays in its own thread with no parent. That also
///   breaks any cycle.
/// - A post with the id, thread, author and time of an earlier one is a repeat, and is kept once. If different posts
///   of a thread share an id, replies answer the first.
/// - A reply's subject is dropped if it repeats the thread's or its parent's, or starts with a marker such as `Re:`.
///
/// ```
/// use engagement_core::forum::{ForumBuilder, RawPost};
///
/// let mut forum = ForumBuilder::new();
/// let answer = RawPost::new("2", "t1", "2024-10-01 09:30".parse()?, "Divide by n − 1.");
/// forum.push(answer.author("Tutor 01").subject("Re: Variance").parent("1"));
/// let question = RawPost::new("1", "t1", "2024-10-01 09:00".parse()?, "What do I divide by?");
/// forum.push(question.author("Student 0001").subject("Variance"));
/// let forum = forum.build();
///
/// let reply = &forum.posts()[1];
/// assert_eq!((reply.parent, reply.subject.as_str()), (Some(0), ""));
/// # Ok::<(), engagement_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ForumBuilder {
    /// Keyed by whether the text is an id, and the text.
    authors: IndexMap<(bool, String), Author, RandomState>,
    threads: IndexSet<String, RandomState>,
    /// Each post, not yet linked, and the id of its parent.
    drafts: Vec<(Post, String)>,
    /// The time of each, and the ids of its thread and its parent.
    private_replies: BTreeSet<(Time, String, String)>,
}

impl ForumBuilder {
    /// A builder with no posts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a post. If one author's id comes with several names, the first in alphabetical order is kept.
    pub fn push(&mut self, post: RawPost<'_>) {
        let draft = Post {
            id: post.id.trim().to_owned(),
            thread: self.threads.insert_full(post.thread.trim().to_owned()).0,
            parent: None,
            author: post.author_key().map(|key| self.author(key, post.author.trim())),
            time: post.time,
            subject: post.subject.trim().to_owned(),
            text: post.text.trim().to_owned(),
        };
        self.drafts.push((draft, post.parent.trim().to_owned()));
    }

    /// Notes that a post has an answer which the class cannot see. The reply itself does not become a post.
    pub fn push_private(&mut self, reply: RawPost<'_>) {
        self.private_replies.insert((reply.time, reply.thread.trim().to_owned(), reply.parent.trim().to_owned()));
    }

    fn author(&mut self, (is_id, key): (bool, &str), name: &str) -> usize {
        let entry = self.authors.entry((is_id, key.to_owned()));
        let index = entry.index();
        let author =
            entry.or_insert_with(|| Author { name: key.to_owned(), id: is_id.then(|| key.to_owned()) });
        if !name.is_empty() && (author.name == key || name < author.name.as_str()) {
            author.name = name.to_owned();
        }
        index
    }

    /// Orders, merges and links the posts.
    pub fn build(self) -> Forum {
        self.build_with_repairs().0
    }

    /// The same as [`build`](Self::build), with a count of what was repaired.
    pub fn build_with_repairs(self) -> (Forum, Repairs) {
        let Self { authors, threads, mut drafts, private_replies } = self;
        let mut repairs = Repairs { repeated: drop_repeats(&mut drafts), ..Repairs::default() };
        // Shorter first puts ids that are numbers in their order.
        drafts.sort_by(|(a, _), (b, _)| (a.time, a.id.len(), &a.id).cmp(&(b.time, b.id.len(), &b.id)));
        let by_id = by_id(&drafts);
        let parent = |(at, (post, parent)): (usize, &(Post, String))| {
            by_id.get(&(post.thread, parent.as_str())).copied().filter(|&found| found != at)
        };
        let parents: Vec<Option<usize>> = drafts.iter().enumerate().map(parent).collect();
        let private_replies = private_replies.iter().filter_map(|(time, thread, parent)| {
            Some((*time, *by_id.get(&(threads.get_index_of(thread)?, parent.as_str()))?))
        });
        let private_replies: Vec<(Time, usize)> = private_replies.collect();

        let thread = |id| Thread { id, opening: None, private_replies: Vec::new() };
        let mut threads: Vec<Thread> = threads.into_iter().map(thread).collect();
        let mut posts: Vec<Post> = Vec::with_capacity(drafts.len());
        let (mut placed, mut latest) = (vec![None; drafts.len()], vec![None::<usize>; threads.len()]);
        let mut titles = vec![None; threads.len()];
        for index in parents_first(&drafts, &parents) {
            let (draft, parent_id) = &mut drafts[index];
            let has_parent = parents[index].is_some() || !["", "0", &draft.id].contains(&parent_id.as_str());
            let text = std::mem::take(&mut draft.text);
            let mut post = Post { text, parent: parents[index].and_then(|at| placed[at]), ..draft.clone() };
            let thread = &mut threads[post.thread];
            let is_reply = has_parent || thread.opening.is_some();
            let earlier =
                [titles[post.thread], parents[index]].map(|at| Some(drafts[at?].0.subject.as_str()));
            if subject::is_echo(&post.subject, is_reply, earlier) {
                post.subject.clear();
            }

            if let Some(last) = latest[post.thread].filter(|&last| is_reply && continues(&posts[last], &post))
            {
                let parts = [&posts[last].text, &post.subject, &post.text];
                let parts: Vec<&str> =
                    parts.into_iter().filter(|part| !part.is_empty()).map(|part| &**part).collect();
                posts[last].text = parts.join("\n\n");
                placed[index] = Some(last);
                repairs.merged += 1;
                continue;
            }
            repairs.unlinked += usize::from(has_parent && post.parent.is_none());
            let at = Some(posts.len());
            (placed[index], latest[post.thread]) = (at, at);
            if !is_reply {
                (thread.opening, titles[post.thread]) = (at, Some(index));
            }
            posts.push(post);
        }
        for (time, draft) in private_replies {
            threads[drafts[draft].0.thread].private_replies.extend(placed[draft].map(|post| (time, post)));
        }
        let forum = Forum { authors: authors.into_values().collect(), posts, threads };
        // This numbers the authors and threads by their first posts.
        (forum.retain(|_| true), repairs)
    }
}

fn continues(last: &Post, next: &Post) -> bool {
    last.author.is_some()
        && last.author == next.author
        && next.time.seconds() - last.time.seconds() <= MERGE_SECONDS
}

/// Keeps the first of each set of repeats, and counts the others. Posts with no id must have the same text too.
fn drop_repeats(drafts: &mut Vec<(Post, String)>) -> usize {
    let mut seen = HashSet::default();
    let is_first = drafts.iter().map(|(post, _)| {
        seen.insert((
            post.thread,
            post.author,
            post.time,
            if post.id.is_empty() { &post.text } else { &post.id },
        ))
    });
    let (mut is_first, all) = (is_first.collect::<Vec<_>>().into_iter(), drafts.len());
    drafts.retain(|_| is_first.next() == Some(true));
    all - drafts.len()
}

/// The first draft with each thread and id.
fn by_id(drafts: &[(Post, String)]) -> HashMap<(usize, &str), usize> {
    // Of several entries for one key, the last stays.
    let named = drafts.iter().enumerate().rev().filter(|(_, (post, _))| !post.id.is_empty());
    named.map(|(at, (post, _))| ((post.thread, post.id.as_str()), at)).collect()
}

/// The drafts' indices in order, but with each ahead of the replies that have the very same time.
fn parents_first(drafts: &[(Post, String)], parents: &[Option<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::with_capacity(drafts.len()), vec![false; drafts.len()]);
    for (index, (post, _)) in drafts.iter().enumerate() {
        let (from, mut next) = (order.len(), Some(index));
        while let Some(at) = next.filter(|&at| !is_seen[at] && drafts[at].0.time == post.time) {
            is_seen[at] = true;
            order.push(at);
            next = parents[at];
        }
        order[from..].reverse();
    }
    order
}
