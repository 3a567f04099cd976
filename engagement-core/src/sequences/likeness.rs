//! How like the optimal path a sequence is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use foldhash::HashMap;
use rapidfuzz::distance::{lcs_seq, levenshtein};
use serde::Serialize;

use super::Token;

/// The paper's five features of a sequence. They count tokens, so `T1` is no more like `T2` than like `A`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Likeness {
    /// The number of tokens.
    pub length: usize,
    /// The fewest insertions, deletions and replacements that turn it into the path: Levenshtein's distance.
    pub distance: usize,
    /// The highest `2·LCS(S, W) / (|S| + |W|)`, from 0 to 1, where LCS is the longest common subsequence, S is the
    /// path, and W is any stretch of the sequence that is as long as the path.
    ///
    /// A shorter sequence is compared whole, so that doing little never scores well. An empty one scores 0.
    pub similarity: f64,
    /// How many different pairs of consecutive tokens it shares with the path.
    pub bigrams: usize,
    /// The same for three tokens.
    pub trigrams: usize,
}

impl Likeness {
    /// The features' names, in the order of [`values`](Self::values).
    pub const NAMES: [&str; 5] = ["length", "distance", "similarity", "bigrams", "trigrams"];

    /// The features as numbers.
    pub fn values(&self) -> [f64; 5] {
        [self.length as f64, self.distance as f64, self.similarity, self.bigrams as f64, self.trigrams as f64]
    }
}

/// A path, prepared for comparison with many sequences.
///
/// ```
/// use engagement_core::sequences::OptimalPath;
///
/// let found = OptimalPath::new(&[1, 2, 3, 4]).compare(&[7, 1, 2, 3, 9, 4]);
/// assert_eq!((found.length, found.distance, found.similarity), (6, 2, 0.75));
/// assert_eq!((found.bigrams, found.trigrams), (2, 1));
/// ```
pub struct OptimalPath {
    steps: usize,
    /// The path's tokens are renumbered from 1, since rapidfuzz is fastest on small numbers. All others are 0.
    codes: HashMap<Token, u32>,
    edits: levenshtein::BatchComparator<u32>,
    common: lcs_seq::BatchComparator<u32>,
    bigrams: HashMap<[u32; 2], usize>,
    trigrams: HashMap<[u32; 3], usize>,
}

impl OptimalPath {
    /// The most steps in a path that [`Rules`](super::Rules) give, or that is inferred.
    pub const MAX: usize = 1000;

    /// Prepares a path.
    pub fn new(path: &[Token]) -> Self {
        let mut codes = HashMap::default();
        let code = |&token: &Token| {
            let next = codes.len() as u32 + 1;
            *codes.entry(token).or_insert(next)
        };
        let path: Vec<u32> = path.iter().map(code).collect();
        Self {
            steps: path.len(),
            codes,
            edits: levenshtein::BatchComparator::new(path.iter().copied()),
            common: lcs_seq::BatchComparator::new(path.iter().copied()),
            bigrams: path.array_windows().copied().zip(0..).collect(),
            trigrams: path.array_windows().copied().zip(0..).collect(),
        }
    }

    /// The features of a sequence, exactly. The time grows in proportion to its length.
    pub fn compare(&self, sequence: &[Token]) -> Likeness {
        let coded: Vec<u32> =
            sequence.iter().map(|token| self.codes.get(token).copied().unwrap_or(0)).collect();
        let window = self.steps.min(coded.len());
        let common = if window == 0 { 0 } else { self.most_in_common(&coded, window) };
        Likeness {
            length: coded.len(),
            distance: self.edits.distance(coded.iter().copied()),
            similarity: 2.0 * common as f64 / (self.steps + window).max(1) as f64,
            bigrams: self.shared(&self.bigrams, &coded),
            trigrams: self.shared(&self.trigrams, &coded),
        }
    }

    /// The longest common subsequence of the path and any window, by branch and bound.
    ///
    /// No window has more in common with the path than a stretch that holds it. So the most promising run of
    /// windows is halved until it is a single one, and most runs are never looked into.
    fn most_in_common(&self, coded: &[u32], window: usize) -> usize {
        let run = |first: usize, count: usize| {
            let stretch = &coded[first..first + count - 1 + window];
            (self.common.similarity(stretch.iter().copied()), Reverse(count), first)
        };
        let windows = coded.len() - window + 1;
        let mut runs: BinaryHeap<_> =
            (0..windows).step_by(window).map(|first| run(first, window.min(windows - first))).collect();
        while let Some((bound, Reverse(count), first)) = runs.pop() {
            if count == 1 {
                return bound;
            }
            runs.extend([run(first, count / 2), run(first + count / 2, count - count / 2)]);
        }
        0
    }

    fn shared<const N: usize>(&self, grams: &HashMap<[u32; N], usize>, coded: &[u32]) -> usize {
        let mut is_found = vec![false; self.steps];
        coded.array_windows().filter_map(|gram| grams.get(gram)).for_each(|&step| is_found[step] = true);
        is_found.into_iter().filter(|&is_found| is_found).count()
    }
}

impl fmt::Debug for OptimalPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OptimalPath").field("steps", &self.steps).finish_non_exhaustive()
    }
}
