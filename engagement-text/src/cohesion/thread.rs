//! The cosines within threads. Vectors live only while a few threads are measured, so memory stays small.

use std::ops::{Add, Range};

use engagement_core::forum::Post;
use foldhash::HashMap;
use rayon::prelude::*;

use super::CohesionSettings;
use crate::space::{embed, whole_text};
use crate::{Result, Space, Vectors, sentences};

/// Short threads go to the space together, up to this many posts.
const BATCH: usize = 48;

/// The posts of each thread.
pub(super) struct Threads<'a> {
    posts: &'a [Post],
    members: HashMap<usize, Vec<usize>>,
}

/// A thread as one week's graph holds it.
struct Excerpt {
    /// Its posts, oldest first.
    members: Vec<usize>,
    /// How many of them are from earlier weeks.
    old: usize,
    /// Whether the thread began in this week.
    is_new: bool,
}

/// The cohesion within an excerpt. Posts and sentences are numbered by their places in it.
pub(super) struct Measured {
    pub members: Vec<usize>,
    pub old: usize,
    pub is_new: bool,
    /// For each post, its cohesion with the thread.
    pub to_thread: Vec<f32>,
    /// For each post, the place of the post that it answers, and their cohesion.
    pub to_parent: Vec<Option<(usize, f32)>>,
    /// For each sentence, the place of its post, and their cohesion.
    pub to_post: Vec<(usize, f32)>,
    pub posts: Band,
    pub sentences: Band,
}

/// The cohesion of each text with the window of texts before it.
pub(super) struct Band {
    count: usize,
    window: usize,
    values: Vec<f32>,
    /// Of the pairs that no earlier week has counted.
    pub moments: Moments,
}

/// Sums that give the mean and SD of some pairs' cohesion.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl<'a> Threads<'a> {
    pub(super) fn of(posts: &'a [Post]) -> Self {
        let mut members: HashMap<_, Vec<_>> = HashMap::default();
        for (index, post) in posts.iter().enumerate() {
            members.entry(post.thread).or_default().push(index);
        }
        Self { posts, members }
    }

    /// Measures the threads that have a post in `week`, and reports how many of its posts each step took.
    pub(super) fn measure(
        &self,
        week: Range<usize>,
        space: &dyn Space,
        settings: &CohesionSettings,
        report: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<Vec<Measured>> {
        let (mut batches, mut size) = (Vec::<Vec<Excerpt>>::new(), 0);
        for excerpt in week.clone().filter_map(|post| self.excerpt(post, &week, settings.post_window)) {
            size += excerpt.members.len();
            match batches.last_mut() {
                Some(batch) if size <= BATCH => batch.push(excerpt),
                _ => {
                    size = excerpt.members.len();
                    batches.push(vec![excerpt]);
                }
            }
        }
        let measured = batches.into_par_iter().with_max_len(1).map(|batch| {
            let measured = self.measure_batch(batch, space, settings)?;
            report(measured.iter().map(|thread| thread.members.len() - thread.old).sum())?;
            Ok(measured)
        });
        Ok(measured.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The week's excerpt of a thread, if `post` is the thread's first in that week.
    fn excerpt(&self, post: usize, week: &Range<usize>, window: usize) -> Option<Excerpt> {
        let all = &self.members[&self.posts[post].thread];
        let [first, end] = [week.start, week.end].map(|bound| all.partition_point(|&other| other < bound));
        (all[first] == post).then(|| {
            let mut members = all[first.saturating_sub(window)..end].to_vec();
            members.extend(all[first..end].iter().filter_map(|&post| self.posts[post].parent));
            members.sort_unstable();
            members.dedup();
            Excerpt { old: members.len() - (end - first), is_new: first == 0, members }
        })
    }

    fn measure_batch(
        &self,
        batch: Vec<Excerpt>,
        space: &dyn Space,
        settings: &CohesionSettings,
    ) -> Result<Vec<Measured>> {
        let members = batch.iter().flat_map(|excerpt| &excerpt.members);
        let wholes: Vec<_> = members.map(|&post| whole_text(&self.posts[post])).collect();
        // The posts come first, then the sentences of each, which start at these rows.
        let mut texts: Vec<&str> = wholes.iter().map(AsRef::as_ref).collect();
        let mut starts = vec![texts.len()];
        for whole in &wholes {
            texts.extend(sentences(whole));
            starts.push(texts.len());
        }
        let vectors = embed(&texts, space)?;

        let mut next = 0;
        let measure = |Excerpt { members, old, is_new }| {
            let (first, end) = (next, next + members.len());
            next = end;
            let (starts, mut to_post) = (&starts[first..=end], Vec::new());
            for (place, span) in starts.windows(2).enumerate() {
                let cosines = vectors.cosines(first + place, span[0]..span[1]);
                to_post.extend(cosines.into_iter().map(|cosine| (place, cosine.max(0.0))));
            }
            let posts = Band::of(&vectors, first..end, old, settings.post_window);
            let to_parent = members.iter().enumerate().map(|(place, &post)| {
                let parent = members.binary_search(&self.posts[post].parent?).ok()?;
                Some((parent, vectors.cosine(first + place, first + parent).max(0.0)))
            });
            let sentences = starts[0]..starts[members.len()];
            Measured {
                to_thread: vectors.cosines_with_sum(first..end).into_iter().map(|it| it.max(0.0)).collect(),
                to_parent: to_parent.collect(),
                to_post,
                posts,
                sentences: Band::of(&vectors, sentences, starts[old] - starts[0], settings.sentence_window),
                members,
                old,
                is_new,
            }
        };
        Ok(batch.into_iter().map(measure).collect())
    }
}

impl Band {
    /// The first `old` of the `rows` are from earlier weeks.
    fn of(vectors: &Vectors, rows: Range<usize>, old: usize, window: usize) -> Self {
        let mut values = vectors.band(rows.clone(), window);
        values.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
        let counted: usize = (0..old).map(|place| place.min(window)).sum();
        let single =
            |&value: &f32| Moments { count: 1.0, sum: value.into(), squares: f64::from(value).powi(2) };
        let moments = values[counted..].iter().map(single).fold(Moments::default(), Add::add);
        Self { count: rows.len(), window, values, moments }
    }

    /// Gives the later place, the earlier place and the cohesion of each pair that is over the threshold.
    pub(super) fn each_over(&self, threshold: f32, mut visit: impl FnMut(usize, usize, f32)) {
        let mut values = self.values.iter();
        for later in 0..self.count {
            for (earlier, &value) in (later.saturating_sub(self.window)..later).zip(&mut values) {
                if value > threshold {
                    visit(later, earlier, value);
                }
            }
        }
    }
}

impl Moments {
    /// The mean plus the population SD, and a margin so that rounding cannot lift one of equal values over it.
    pub(super) fn threshold(self) -> f32 {
        let [mean, mean_square] = [self.sum, self.squares].map(|sum| sum / self.count.max(1.0));
        (mean + (mean_square - mean * mean).max(0.0).sqrt() + 1e-6) as f32
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }
}
