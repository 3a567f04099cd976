//! Cohesion network analysis: from the cosines of posts and sentences to indices of their authors.

mod indices;
mod network;
mod thread;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use engagement_core::forum::Post;
use engagement_core::{Progress, Time};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Result, ensure};
use crate::space::Learner;
use crate::{Semantics, weeks};
pub use indices::{Indices, Link};
use thread::{Measured, Moments, Threads};

/// How a cohesion network is built.
#[derive(Clone, Copy, Debug)]
pub struct CohesionSettings<'a> {
    /// The semantic space.
    pub semantics: Semantics<'a>,
    /// A post is compared with this many posts before it in its thread, and always with the one that it answers.
    /// The default is 20.
    pub post_window: usize,
    /// A sentence is compared with this many sentences before it in its thread. The default is 100.
    pub sentence_window: usize,
}

impl Default for CohesionSettings<'_> {
    fn default() -> Self {
        Self { semantics: Semantics::default(), post_window: 20, sentence_window: 100 }
    }
}

/// The cohesion network of a forum.
///
/// Cohesion is the cosine of two texts, floored at 0. The graph's nodes are the sentences, the posts, the threads
/// and the community, and each points to the whole that it is part of. Two posts or two sentences of one thread
/// are joined both ways if their cohesion is over the mean plus one SD of such pairs. A reply is always joined to
/// the post that it answers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cohesion {
    /// For each post, its weighted PageRank times the number of nodes, so that the average node has 1.
    pub importance: Vec<f64>,
    /// For each author, their indices. Those of an author without posts are 0.
    pub participants: Vec<Indices>,
    /// The links between authors, in the order of `from` and then `to`.
    pub links: Vec<Link>,
}

/// The cohesion network of one week, which nothing written later can change.
///
/// Its graph holds the week's posts, the posts that they answer, and the [window](CohesionSettings::post_window)
/// of posts before them in their threads. Only the week's own posts earn scores and make links, and only
/// the threads that began in it count in the indices of initiation.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Week {
    /// Which of the forum's posts were written in the week.
    pub posts: Range<usize>,
    /// The importance of each of those in the week's graph.
    pub importance: Vec<f64>,
    /// The authors who posted or were answered, in order, with their indices.
    pub participants: Vec<(usize, Indices)>,
    /// The links that the week's posts made, in the order of `from` and then `to`.
    pub links: Vec<Link>,
}

impl Week {
    /// An author's indices, which are 0 if they took no part in the week.
    pub fn indices(&self, author: usize) -> Indices {
        let found = self.participants.binary_search_by_key(&author, |participant| participant.0);
        found.map_or_else(|_| Indices::default(), |place| self.participants[place].1)
    }
}

impl Cohesion {
    /// The network of `posts`, whose authors are numbered below `authors`.
    ///
    /// # Errors
    /// If a post's author is not below `authors`, or its parent is not an earlier post of its thread. Also if the
    /// space fails, or the work is cancelled.
    pub fn of(
        posts: &[Post],
        authors: usize,
        settings: &CohesionSettings,
        progress: Progress,
    ) -> Result<Self> {
        let all = 0..posts.len();
        let whole = networks(posts, authors, &[all], settings, progress)?.pop().unwrap_or_default();
        let participants = (0..authors).map(|author| whole.indices(author)).collect();
        Ok(Self { importance: whole.importance, participants, links: whole.links })
    }

    /// A network for each of `ends`, of the posts before that time and not before the previous one.
    ///
    /// A week's thresholds come from the pairs up to its end. A learnt space is brought up to date at the end of
    /// each week in which the forum has grown by an eighth since the last time.
    ///
    /// # Errors
    /// As [`Cohesion::of`], and if the posts or the ends are out of order.
    pub fn weekly(
        posts: &[Post],
        authors: usize,
        ends: &[Time],
        settings: &CohesionSettings,
        progress: Progress,
    ) -> Result<Vec<Week>> {
        networks(posts, authors, &weeks::split(posts, ends)?, settings, progress)
    }
}

/// The network of each of some consecutive runs of posts, which start at the first post.
fn networks(
    posts: &[Post],
    authors: usize,
    weeks: &[Range<usize>],
    settings: &CohesionSettings,
    progress: Progress,
) -> Result<Vec<Week>> {
    check(posts, authors)?;
    let (threads, mut learner) = (Threads::of(posts), Learner::new(settings.semantics));
    let (done, total) = (AtomicU64::new(0), weeks.last().map_or(0, |week| week.end as u64));
    let report = |count: usize| {
        let done = done.fetch_add(count as u64, Ordering::Relaxed) + count as u64;
        Ok(progress.report("measuring cohesion", done, total)?)
    };
    let (mut found, mut so_far) = (Vec::with_capacity(weeks.len()), [Moments::default(); 2]);
    while let Some(first) = weeks.get(found.len()) {
        // Relearning at a fixed rate of growth makes all the lessons cost a fixed multiple of the last.
        let (learnt, rest) = (first.end, &weeks[found.len()..]);
        let space = learner.learn(&posts[..learnt], progress)?;
        let era = &rest[..rest.partition_point(|week| week.end - learnt <= learnt / 8)];
        let measure = |week: &Range<usize>| threads.measure(week.clone(), &*space, settings, &report);
        let measured: Vec<Vec<Measured>> = era.par_iter().map(measure).collect::<Result<_>>()?;
        let thresholds = measured.iter().map(|threads| {
            for thread in threads {
                so_far = [so_far[0] + thread.posts.moments, so_far[1] + thread.sentences.moments];
            }
            so_far.map(Moments::threshold)
        });
        let thresholds: Vec<_> = thresholds.collect();
        let weeks = (era, measured, thresholds).into_par_iter().map(|(week, threads, thresholds)| {
            report(0)?;
            network::build(posts, week.clone(), threads, thresholds)
        });
        found.extend(weeks.collect::<Result<Vec<_>>>()?);
    }
    Ok(found)
}

fn check(posts: &[Post], authors: usize) -> Result<()> {
    for (index, post) in posts.iter().enumerate() {
        ensure!(
            post.author.is_none_or(|author| author < authors),
            "the author of post {} is not one of the {authors} authors",
            post.id
        );
        ensure!(
            post.parent.is_none_or(|parent| parent < index && posts[parent].thread == post.thread),
            "post {} does not answer an earlier post of its thread; give a forum's posts from the first one on",
            post.id
        );
    }
    Ok(())
}
