//! The graph of sentences, posts, threads and the community, and each post's importance in it.

use std::ops::Range;

use engagement_core::forum::Post;
use engagement_graph::{Edge, Graph};

use super::Week;
use super::indices::Tally;
use super::thread::Measured;
use crate::Result;

const COMMUNITY: usize = 0;

/// The network of a week's threads, given the thresholds for pairs of posts and for pairs of sentences.
pub(super) fn build(
    posts: &[Post],
    week: Range<usize>,
    threads: Vec<Measured>,
    [post_threshold, sentence_threshold]: [f32; 2],
) -> Result<Week> {
    let (mut edges, mut nodes, mut tally) = (Vec::new(), COMMUNITY + 1, Tally::default());
    let mut join = |from, to, weight: f32| edges.push(Edge { from, to, weight: weight.into() });
    // For each of the week's posts, its node; and its thread's first post, if that is of this week.
    let mut places = vec![(0, None); week.len()];
    for thread in threads {
        let Measured { members, old, to_parent, .. } = &thread;
        let (own, first_post, first_sentence) = (nodes, nodes + 1, nodes + 1 + members.len());
        nodes = first_sentence + thread.to_post.len();

        // PageRank shares a node's rank among its edges, so the weight of a thread's only edge is immaterial.
        join(own, COMMUNITY, f32::from(thread.to_thread.iter().any(|&weight| weight > 0.0)));
        for (place, &weight) in thread.to_thread.iter().enumerate() {
            join(first_post + place, own, weight);
        }
        for (sentence, &(place, weight)) in thread.to_post.iter().enumerate() {
            join(first_sentence + sentence, first_post + place, weight);
        }
        thread.sentences.each_over(sentence_threshold, |later, earlier, weight| {
            join(first_sentence + later, first_sentence + earlier, weight);
            join(first_sentence + earlier, first_sentence + later, weight);
        });

        let mut join_posts = |later: usize, earlier: usize, weight: f32, is_reply: bool| {
            join(first_post + later, first_post + earlier, weight);
            join(first_post + earlier, first_post + later, weight);
            if later >= *old {
                tally.link(&posts[members[later]], &posts[members[earlier]], weight.into(), is_reply);
            }
        };
        thread.posts.each_over(post_threshold, |later, earlier, weight| {
            if to_parent[later].is_none_or(|(parent, _)| parent != earlier) {
                join_posts(later, earlier, weight, false);
            }
        });
        for (later, parent) in to_parent.iter().enumerate() {
            if let &Some((earlier, weight)) = parent {
                join_posts(later, earlier, weight, true);
            }
        }
        for (place, &post) in members.iter().enumerate().skip(*old) {
            places[post - week.start] = (first_post + place, thread.is_new.then_some(members[0]));
        }
    }

    let ranks = Graph::directed(nodes, edges)?.pagerank();
    let importance: Vec<f64> = places.iter().map(|&(node, _)| ranks[node] * nodes as f64).collect();
    for ((post, &(_, opening)), &importance) in week.clone().zip(&places).zip(&importance) {
        tally.post(&posts[post], importance);
        if let Some(opening) = opening {
            tally.thread_post(&posts[opening], post == opening, importance);
        }
    }
    let (participants, links) = tally.finish()?;
    Ok(Week { posts: week, importance, participants, links })
}
