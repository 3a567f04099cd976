//! Forum posts, their authors and their threads, and how a weekly series changes over a course.
//!
//! Push posts from anywhere into a [`ForumBuilder`] to get a [`Forum`]. [`Trend`] sums up any weekly series.

mod builder;
mod subject;
mod trend;

pub use builder::{ForumBuilder, RawPost, Repairs};
pub use trend::Trend;

use crate::{Event, Log, LogBuilder, Time};

/// Someone who posted, whether student or staff.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Author {
    /// The name, or the id if the forum has no name.
    pub name: String,
    /// The user id, if the forum has one.
    pub id: Option<String>,
}

/// One contribution to a thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Post {
    /// Its id in the source.
    pub id: String,
    /// Its thread. Threads are numbered from 0, in the order of their first posts.
    pub thread: usize,
    /// The index of the post that it answers, which is earlier and in the same thread.
    pub parent: Option<usize>,
    /// Its author's index in [`Forum::authors`], unless they are unknown.
    pub author: Option<usize>,
    /// When it was written.
    pub time: Time,
    /// Its own subject. It is empty if it only repeats the thread's, as `Re: …` does.
    pub subject: String,
    /// Plain text, without quotations. It may be empty.
    pub text: String,
}

/// One discussion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thread {
    /// Its id in the source.
    pub id: String,
    /// The index of the post that started it, unless that was deleted or left out.
    pub opening: Option<usize>,
    /// For each private reply, in order, its time and the index of the post that it answers. Nothing else is kept.
    pub private_replies: Vec<(Time, usize)>,
}

/// A course's posts in the order in which they were written, so that those known at any time come first.
///
/// Make one with a [`ForumBuilder`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forum {
    authors: Vec<Author>,
    posts: Vec<Post>,
    threads: Vec<Thread>,
}

impl Forum {
    /// Everyone who posted, in the order of their first posts.
    pub fn authors(&self) -> &[Author] {
        &self.authors
    }

    /// The posts, oldest first.
    pub fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// The threads, in the order of their first posts.
    pub fn threads(&self) -> &[Thread] {
        &self.threads
    }

    /// The same forum with each author, and each subject and text, replaced.
    pub fn rewrite(mut self, author: impl Fn(&Author) -> Author, text: impl Fn(&str) -> String) -> Self {
        self.authors = self.authors.iter().map(author).collect();
        for post in &mut self.posts {
            (post.subject, post.text) = (text(&post.subject), text(&post.text));
        }
        self
    }

    /// The same forum without some authors and their posts. Replies to those stay, with no parent.
    pub fn without(self, mut is_dropped: impl FnMut(&Author) -> bool) -> Self {
        let dropped: Vec<bool> = self.authors.iter().map(&mut is_dropped).collect();
        self.retain(|post| post.author.is_none_or(|author| !dropped[author]))
    }

    /// The same forum with only some posts, and only their authors and threads, numbered anew.
    pub fn retain(self, mut keep: impl FnMut(&Post) -> bool) -> Self {
        let mut kept = Self::default();
        let [mut new_post, mut new_author, mut new_thread] =
            [self.posts.len(), self.authors.len(), self.threads.len()].map(|len| vec![None; len]);
        for (index, mut post) in self.posts.into_iter().enumerate().filter(|(_, post)| keep(post)) {
            new_post[index] = Some(kept.posts.len());
            post.parent = post.parent.and_then(|parent| new_post[parent]);
            post.author =
                post.author.map(|old| carry(old, &self.authors, &mut new_author, &mut kept.authors));
            post.thread = carry(post.thread, &self.threads, &mut new_thread, &mut kept.threads);
            kept.posts.push(post);
        }
        for thread in &mut kept.threads {
            thread.opening = thread.opening.and_then(|post| new_post[post]);
            let replies = thread.private_replies.iter();
            thread.private_replies = replies.filter_map(|&(time, post)| Some((time, new_post[post]?))).collect();
        }
        kept
    }

    /// A log with one event for each post whose author is known, all on the item `Forum`. It holds no text.
    pub fn to_log(&self) -> Log {
        let mut log = LogBuilder::new();
        for (index, post) in self.posts.iter().enumerate() {
            let Some(Author { name, id }) = post.author.map(|author| &self.authors[author]) else { continue };
            let opens = self.threads[post.thread].opening == Some(index);
            let action = if opens { "Discussion created" } else { "Post created" };
            let event = Event::new(name, post.time, "Forum").component("Forum").action(action);
            log.push(id.as_deref().map_or(event, |id| event.student_id(id)));
        }
        log.build()
    }
}

/// The index in `kept` of `all[old]`, which is copied there the first time.
fn carry<T: Clone>(old: usize, all: &[T], new_index: &mut [Option<usize>], kept: &mut Vec<T>) -> usize {
    *new_index[old].get_or_insert_with(|| {
        kept.push(all[old].clone());
        kept.len() - 1
    })
}
