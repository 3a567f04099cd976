//! Forum posts, their authors and their threads.

use crate::Time;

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

/// A course's posts in the order in which they were written, so that those known at any time come first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forum {
    authors: Vec<Author>,
    posts: Vec<Post>,
}

impl Forum {
    /// Everyone who posted.
    pub fn authors(&self) -> &[Author] {
        &self.authors
    }

    /// The posts, oldest first.
    pub fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// The same forum with each author, and each subject and text, replaced.
    pub fn rewrite(mut self, author: impl Fn(&Author) -> Author, text: impl Fn(&str) -> String) -> Self {
        self.authors = self.authors.iter().map(author).collect();
        for post in &mut self.posts {
            (post.subject, post.text) = (text(&post.subject), text(&post.text));
        }
        self
    }
}
