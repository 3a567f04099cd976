//! How well one author's sentences and posts hang together.

use std::ops::Range;

use rayon::prelude::*;

use super::tally::{Mean, mean_of};
use crate::space::embed;
use crate::{Result, Space, Vectors, sentences};

/// The sentences of this many posts go to the space together.
const BATCH: usize = 64;
/// The error of a mean cosine in single precision.
const ROUNDING: f64 = 2e-6;

/// Mean cosines. A text that the space knows nothing of is in no pair.
#[derive(Clone, Copy, Default)]
pub(super) struct Cohesion {
    pub adjacent_sentences: Option<f64>,
    pub within_posts: Option<f64>,
    pub adjacent_posts: Option<f64>,
    pub between_posts: Option<f64>,
    pub first_and_last: Option<f64>,
}

impl Cohesion {
    pub(super) fn of(posts: &[&str], space: &dyn Space) -> Result<Self> {
        let batches =
            posts.par_chunks(BATCH).map(|posts| inside(posts, space)).collect::<Result<Vec<_>>>()?;
        let vectors = embed(if posts.len() > 1 { posts } else { &[] }, space)?;
        let all = 0..vectors.len();
        let mut known = all.clone().filter(|&post| !vectors.is_zero(post));
        let ends = known.next().zip(known.next_back());
        Ok(Self {
            adjacent_sentences: batches.iter().map(|batch| batch.0).sum::<Mean>().get(),
            within_posts: batches.iter().map(|batch| batch.1).sum::<Mean>().get(),
            adjacent_posts: mean_of(neighbours(&vectors, all.clone())),
            between_posts: all_pairs(&vectors, all),
            first_and_last: ends.map(|(first, last)| vectors.cosine(first, last).into()),
        })
    }
}

/// The mean over neighbouring sentences, and the mean over posts of the mean over all their pairs of sentences.
fn inside(posts: &[&str], space: &dyn Space) -> Result<(Mean, Mean)> {
    let (mut texts, mut runs) = (Vec::new(), Vec::new());
    for post in posts {
        let start = texts.len();
        texts.extend(sentences(post));
        if texts.len() - start > 1 {
            runs.push(start..texts.len());
        } else {
            texts.truncate(start);
        }
    }
    let vectors = embed(&texts, space)?;
    let (mut adjacent, mut within) = (Mean::default(), Mean::default());
    for run in runs {
        adjacent.extend(neighbours(&vectors, run.clone()));
        within.extend(all_pairs(&vectors, run));
    }
    Ok((adjacent, within))
}

/// The cosine of each known text with the next known one.
fn neighbours(vectors: &Vectors, rows: Range<usize>) -> impl Iterator<Item = f64> {
    let known = rows.filter(|&row| !vectors.is_zero(row));
    known.clone().zip(known.skip(1)).map(|(first, second)| vectors.cosine(first, second).into())
}

/// The mean cosine of all pairs, in linear time: for n unit vectors with the sum s, it is (|s|² − n) / (n² − n).
fn all_pairs(vectors: &Vectors, rows: Range<usize>) -> Option<f64> {
    let n = rows.clone().filter(|&row| !vectors.is_zero(row)).count() as f64;
    (n > 1.0).then(|| {
        let length: f64 = vectors.cosines_with_sum(rows).into_iter().map(f64::from).sum();
        let mean = (length * length - n) / (n * n - n);
        // Texts with nothing in common must tie at 0, and not be ranked by rounding.
        if mean.abs() < ROUNDING { 0.0 } else { mean.clamp(-1.0, 1.0) }
    })
}
