//! Participation and initiation indices, and the network of authors.

use std::collections::BTreeMap;

use engagement_core::forum::Post;
use engagement_graph::{Edge, Graph};
use serde::Serialize;

use crate::Result;

/// One author's participation and initiation indices (Dascalu and others, 2021, Table 1), and their posts.
///
/// The centralities are those of [`engagement_graph::Graph`] on the directed [links](Link), without weights, among
/// the authors who posted or were answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Indices {
    /// How many posts they wrote.
    pub posts: usize,
    /// The summed importance of their posts.
    pub contribution: f64,
    /// Social knowledge building: the summed cohesion of their posts with the earlier posts by others to which
    /// they are joined. It is `outdegree`, plus the cohesion with posts of unknown authors.
    pub social_kb: f64,
    /// The summed weight of the links to them: how much others take up what they wrote.
    pub indegree: f64,
    /// The summed weight of the links from them: how much they take up what others wrote.
    pub outdegree: f64,
    /// From 0 to 1: how many others reach them, and in how few links.
    pub closeness: f64,
    /// From 0 to 1: the share of the shortest paths between others that pass through them.
    pub betweenness: f64,
    /// From 0 to 1: high if central authors answer them.
    pub eigenvector: f64,
    /// How many threads they started.
    pub new_threads: usize,
    /// The summed importance of everyone's posts in those threads.
    pub overall_score: f64,
    /// The mean number of posts in those threads, the first included, or 0 if they started none.
    pub average_length: f64,
}

impl Indices {
    /// The names of the fields, in the order of [`Indices::values`].
    pub const NAMES: [&'static str; 11] = [
        "posts",
        "contribution",
        "social_kb",
        "indegree",
        "outdegree",
        "closeness",
        "betweenness",
        "eigenvector",
        "new_threads",
        "overall_score",
        "average_length",
    ];

    /// The fields as numbers, in the order of [`Indices::NAMES`].
    pub fn values(&self) -> [f64; 11] {
        [
            self.posts as f64,
            self.contribution,
            self.social_kb,
            self.indegree,
            self.outdegree,
            self.closeness,
            self.betweenness,
            self.eigenvector,
            self.new_threads as f64,
            self.overall_score,
            self.average_length,
        ]
    }
}

/// All that one author took up from another, by replying or by writing later in a thread on the same matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The author who answers.
    pub from: usize,
    /// The author who is answered, who is never the same one.
    pub to: usize,
    /// The summed cohesion of their joined posts. It is 0 if replies have nothing in common with their parents.
    pub weight: f64,
    /// How many of those joins are direct replies.
    pub replies: usize,
}

type Participants = Vec<(usize, Indices)>;

/// Credits posts and their joins to authors. Unknown authors get nothing.
#[derive(Default)]
pub(super) struct Tally {
    authors: BTreeMap<usize, Indices>,
    joins: Vec<Link>,
}

impl Tally {
    fn author(&mut self, post: &Post) -> Option<&mut Indices> {
        Some(self.authors.entry(post.author?).or_default())
    }

    pub(super) fn post(&mut self, post: &Post, importance: f64) {
        if let Some(author) = self.author(post) {
            author.posts += 1;
            author.contribution += importance;
        }
    }

    /// Credits a post to the starter of its thread.
    pub(super) fn thread_post(&mut self, opening: &Post, is_opening: bool, importance: f64) {
        if let Some(starter) = self.author(opening) {
            starter.new_threads += usize::from(is_opening);
            starter.overall_score += importance;
            starter.average_length += 1.0;
        }
    }

    pub(super) fn link(&mut self, later: &Post, earlier: &Post, weight: f64, is_reply: bool) {
        let Some(from) = later.author.filter(|_| later.author != earlier.author) else { return };
        self.authors.entry(from).or_default().social_kb += weight;
        if let Some(to) = earlier.author {
            self.authors.entry(to).or_default().indegree += weight;
            self.authors.entry(from).or_default().outdegree += weight;
            self.joins.push(Link { from, to, weight, replies: is_reply.into() });
        }
    }

    pub(super) fn finish(mut self) -> Result<(Participants, Vec<Link>)> {
        let ends = |link: &Link| (link.from, link.to);
        self.joins.sort_by_key(ends);
        let merge = |same: &[Link]| Link {
            weight: same.iter().map(|join| join.weight).sum(),
            replies: same.iter().map(|join| join.replies).sum(),
            ..same[0]
        };
        let links: Vec<_> = self.joins.chunk_by(|a, b| ends(a) == ends(b)).map(merge).collect();

        let mut participants: Participants = self.authors.into_iter().collect();
        let node = |author| participants.partition_point(|other| other.0 < author);
        let edges = links.iter().map(|link| Edge { from: node(link.from), to: node(link.to), weight: 1.0 });
        let graph = Graph::directed(participants.len(), edges.collect())?;
        let (closeness, betweenness, eigenvector) =
            (graph.closeness(), graph.betweenness(), graph.eigenvector());
        for (node, (_, indices)) in participants.iter_mut().enumerate() {
            indices.closeness = closeness[node];
            indices.betweenness = betweenness[node];
            indices.eigenvector = eigenvector[node];
            indices.average_length /= indices.new_threads.max(1) as f64;
        }
        Ok((participants, links))
    }
}
