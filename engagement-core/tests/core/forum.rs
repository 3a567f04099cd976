//! Raw posts become sound threads, and weekly series become trends.

use engagement_core::Time;
use engagement_core::forum::{Forum, ForumBuilder, RawPost, Trend};
use proptest::prelude::*;

use crate::{assert_close, at};

/// A post in the thread `t` whose text is its id.
fn post<'a>(id: &'a str, parent: &'a str, author: &'a str, second: i64) -> RawPost<'a> {
    RawPost::new(id, "t", after(second), id).parent(parent).author_id(author)
}

fn after(second: i64) -> Time {
    Time::from_seconds(at(0, 0).seconds() + second).unwrap()
}

fn builder<'a>(posts: impl IntoIterator<Item = RawPost<'a>>) -> ForumBuilder {
    let mut forum = ForumBuilder::new();
    posts.into_iter().for_each(|post| forum.push(post));
    forum
}

/// Each post as `id` or `id>parent`.
fn links(forum: &Forum) -> String {
    let posts = forum.posts();
    let links = posts
        .iter()
        .map(|post| post.parent.map_or(post.id.clone(), |at| format!("{}>{}", post.id, posts[at].id)));
    links.collect::<Vec<_>>().join(" ")
}

#[test]
fn posts_within_thirty_seconds_are_merged_and_replies_follow_them() {
    let day = 86_400;
    let posts = [
        post("1", "0", "a", 0),
        post("2", "1", "a", 30),
        post("3", "2", "a", 31), // Over 30 seconds after the kept post.
        post("4", "2", "b", 40),
        post("5", "4", "b", day + 50),
        post("6", "1", "0", day + 60), // Two unknown authors are not one person.
        post("7", "1", "0", day + 61),
    ];
    let (forum, repairs) = builder(posts.into_iter().rev()).build_with_repairs();
    assert_eq!(links(&forum), "1 3>1 4>1 5>4 6>1 7>1");
    assert_eq!((forum.posts()[0].text.as_str(), repairs.merged, forum.authors().len()), ("1\n\n2", 1, 2));
    assert_eq!(forum.to_log().len(), 4);
}

#[test]
fn broken_links_are_dropped_and_their_posts_kept() {
    let posts = [
        post("1", "99", "a", 0),
        post("2", "3", "b", 100),
        post("3", "2", "c", 200),
        post("4", "4", "d", 300),
        RawPost::new("5", "other", after(400), "").parent("1"),
    ];
    let (forum, repairs) = builder(posts).build_with_repairs();
    assert_eq!((links(&forum).as_str(), repairs.unlinked), ("1 2 3>2 4 5", 3));
    let openings: Vec<_> = forum.threads().iter().map(|thread| thread.opening).collect();
    assert_eq!(openings, [Some(3), None]);
}

#[test]
fn at_one_time_a_parent_comes_first_even_with_the_id_zero() {
    let forum = builder([post("a", "z", "1", 0), post("z", "0", "2", 0), post("0", "", "3", 0)]).build();
    assert_eq!(links(&forum), "0 z>0 a>z");
}

#[test]
fn a_repeat_is_kept_once_but_a_different_post_with_its_id_stays() {
    let posts =
        [post("1", "0", "a", 0), post("1", "0", "a", 0), post("1", "0", "b", 50), post("2", "1", "c", 99)];
    let (forum, repairs) = builder(posts).build_with_repairs();
    assert_eq!((forum.posts().len(), forum.posts()[2].parent, repairs.repeated), (3, Some(0), 1));
}

#[test]
fn subjects_that_a_forum_fills_in_count_for_nothing() {
    let subject_of = |subject| {
        let posts = [post("1", "0", "a", 0).subject("Help: week 2"), post("2", "1", "b", 9).subject(subject)];
        let forum = builder(posts).build();
        assert_eq!(forum.posts()[0].subject, "Help: week 2");
        forum.posts()[1].subject.clone()
    };
    for echo in [
        "Re: Help: week 2",
        "RE : old title",
        "AW: x",
        "Ca răspuns la: x",
        "回复：x",
        "Re Help: Week 2",
        "Help: week 2",
    ] {
        assert_eq!(subject_of(echo), "", "{echo}");
    }
    assert_eq!(subject_of("A better proof"), "A better proof");
}

#[test]
fn an_author_can_be_dropped_without_trace() {
    let posts = [post("1", "0", "a", 0), post("2", "1", "b", 60), post("3", "2", "c", 120)];
    let own = RawPost::new("4", "own", after(5), "").author_id("a");
    let forum = builder(posts.into_iter().chain([own])).build().without(|author| author.name == "a");
    assert_eq!(links(&forum), "2 3>2");
    assert_eq!(forum, builder(posts[1..].iter().copied()).build());
}

#[test]
fn trends_are_those_worked_by_hand() {
    // The idle runs are 1, 0, 2 and 0 weeks long; Σ(t − t̄)v is 3.5 and Σ(t − t̄)² is 17.5.
    let trend = Trend::of(&[0.0, 4.0, 1.0, 0.0, 0.0, 4.0]).unwrap();
    assert_close(trend.values(), &[1.5, 3.25_f64.sqrt(), 0.2, 1.0, 0.75, 0.6875_f64.sqrt(), 0.5]);
    assert_close(Trend::of(&[0.0; 5]).unwrap().values(), &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    assert_close(Trend::of(&[2.0]).unwrap().values(), &[2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(Trend::of(&[1.0, 3.0, 2.0, 5.0, 5.0, 1.0]).unwrap().extrema, 2);
    assert_eq!((Trend::of(&[]), Trend::of(&[1.0, f64::NAN])), (None, None));
}

proptest! {
    #[test]
    fn any_posts_make_sound_threads(rows in prop::collection::vec((0..12, 0..3, 0..14, 0..4, 0..5_i64), 0..30)) {
        let cells: Vec<_> = rows.iter().map(|&(a, b, c, d, _)| [a, b, c, d].map(|n: i32| n.to_string())).collect();
        let posts = cells.iter().zip(&rows).map(|([id, thread, parent, author], row)| {
            RawPost::new(id, thread, after(20 * row.4), "x").parent(parent).author_id(author)
        });
        let (forum, repairs) = builder(posts).build_with_repairs();
        let posts = forum.posts();
        prop_assert_eq!(posts.len() + repairs.merged + repairs.repeated, rows.len());
        prop_assert!(posts.is_sorted_by_key(|post| post.time));
        let mut threads = 0;
        for (index, post) in posts.iter().enumerate() {
            prop_assert!(post.parent.is_none_or(|at| at < index && posts[at].thread == post.thread));
            prop_assert!(post.thread <= threads && post.author.is_none_or(|at| at < forum.authors().len()));
            threads = threads.max(post.thread + 1);
        }
        prop_assert_eq!(threads, forum.threads().len());
    }
}
