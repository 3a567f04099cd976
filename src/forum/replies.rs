//! Who has been answered, and which questions have not.

use engagement_core::Time;
use engagement_core::forum::Post;
use serde::Serialize;

use super::Role;
use super::people::People;
use super::scope::Scope;

/// Those of the Latin, Spanish, East Asian and Arabic scripts.
const QUESTION_MARKS: [char; 4] = ['?', '¿', '？', '؟'];

/// A post, not by staff, after which nobody else has written in its thread, in public or in private. It starts the
/// thread, or asks something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// The id of its thread or, under pseudonyms, the thread's number from 1.
    pub thread: String,
    /// The thread's subject. It is `None` under pseudonyms.
    pub subject: Option<String>,
    /// The name of its author, if they are known.
    pub author: Option<String>,
    /// When it was written.
    pub time: Time,
    /// Whether it comes later in a thread, and has a question mark. Otherwise it starts its thread.
    pub is_follow_up: bool,
}

/// The questions with no answer, newest first and at most one a thread. An answer after the last week counts too.
pub(super) fn unanswered(scope: &Scope<'_>, people: &People, is_private: bool) -> Vec<Question> {
    let (posts, threads) = (scope.known, scope.forum.threads());
    let author = |post: &Post| post.author.map(|author| &people.all[people.of_author[author]]);
    let mut waiting = vec![None::<usize>; threads.len()];
    for (index, post) in posts.iter().enumerate().skip(scope.range.start) {
        let slot = &mut waiting[post.thread];
        // Adding to one's own question does not answer it.
        *slot = slot.filter(|&asked| post.author.is_some() && posts[asked].author == post.author);
        let asks = || threads[post.thread].opening == Some(index) || asks(&post.text);
        let may_ask = || author(post).is_none_or(|person| person.role != Role::Staff);
        *slot = slot.or_else(|| (scope.range.contains(&index) && may_ask() && asks()).then_some(index));
    }
    let is_open = |&asked: &usize| {
        !scope.private_replies(posts[asked].thread).any(|(time, _)| time >= posts[asked].time)
    };
    let mut waiting: Vec<usize> = waiting.into_iter().flatten().filter(is_open).collect();
    waiting.sort_unstable_by(|a, b| b.cmp(a));
    let question = |index: usize| {
        let (post, thread) = (&posts[index], &threads[posts[index].thread]);
        let subject = || posts.get(thread.opening.unwrap_or(index)).unwrap_or(post).subject.clone();
        Question {
            // An id would lead straight to the post, and so to its author's name.
            thread: if is_private { (post.thread + 1).to_string() } else { thread.id.clone() },
            subject: (!is_private).then(subject),
            author: author(post).map(|person| person.name.clone()),
            time: post.time,
            is_follow_up: thread.opening != Some(index),
        }
    };
    waiting.into_iter().map(question).collect()
}

/// Whether the text has a question mark outside a web address.
fn asks(text: &str) -> bool {
    text.split_whitespace().any(|word| word.contains(QUESTION_MARKS) && (!word.contains("://") || word.ends_with('?')))
}

/// For each person, how many replies they gave to others and how many they got from others, private ones included.
///
/// `posts` are those of the network. A reply that has lost its parent answers its thread's first post.
pub(super) fn exchanges(scope: &Scope<'_>, people: &People, posts: &[Post]) -> Vec<[usize; 2]> {
    let (mut counts, mut firsts) = (vec![[0; 2]; people.all.len()], Vec::new());
    let private = (0..scope.forum.threads().len()).flat_map(|thread| scope.private_replies(thread));
    for (_, post) in private.filter(|(_, post)| scope.range.contains(post)) {
        scope.known[post].author.iter().for_each(|&author| counts[people.of_author[author]][1] += 1);
    }
    for (index, post) in posts.iter().enumerate() {
        if post.thread == firsts.len() {
            firsts.push(index);
        }
        let answered = posts[post.parent.unwrap_or(firsts[post.thread])].author;
        if answered != post.author {
            post.author.iter().for_each(|&author| counts[author][0] += 1);
            answered.iter().for_each(|&author| counts[author][1] += 1);
        }
    }
    counts
}
