//! The default space: parts of words, words and pairs of words, weighted by how rare they are.

use std::fmt;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::vectors::with_slots;
use super::{Space, Vectors};
use crate::fold::fold;
use crate::language::bare;
use crate::{Result, words};

/// Features are hashed to this many bits.
const BITS: u32 = 18;
const DIMENSIONS: usize = 1 << BITS;
/// This many letters of a word stand for its stem, in any language.
const STEM: usize = 5;
/// A stem weighs as much as this many other features. Stems have the dimensions below [`STEMS`] to themselves.
const STEM_WEIGHT: f32 = 2.0;
const STEMS: u32 = 1 << (BITS - 2);
const COUNT_POWER: f32 = 0.75;
const RARITY_POWER: f32 = 1.25;

/// The default space. It is learnt from a few texts or many, in any language or mix of them, and needs no files.
///
/// A text's features are each run of four letters in its [folded](crate::folded) words, counting the space on
/// either side; each word's first five letters; and each pair of those in a row. So inflected, compound and
/// misspelt words still match. A feature that occurs `c` times in the text, and in `d` of the `n` texts learnt
/// from, weighs `c^0.75 · ln((n + 1)/(d + 0.5))^1.25`, and twice that if it is a word's first letters. Features
/// are hashed into 2¹⁸ dimensions, so words that were never seen count too. It knows no synonyms.
///
/// ```
/// use engagement_text::{Grams, Space};
///
/// let texts = ["Când se predă tema?", "cand predam temele", "Examenul este vineri."];
/// let vectors = Grams::learn(&texts).vectors(&texts)?;
/// assert!(vectors.cosine(0, 1) > 0.1 && vectors.cosine(0, 2) == 0.0);
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Grams {
    /// For each feature, the number of texts that have it.
    frequencies: Vec<u32>,
    /// The weight of each frequency, from 0 to the number of texts.
    rarities: Vec<f32>,
}

impl Grams {
    /// Learns from these texts how rare each feature is.
    pub fn learn(texts: &[&str]) -> Self {
        let mut grams = Self { frequencies: vec![0; DIMENSIONS], rarities: vec![0.0] };
        grams.add(texts);
        grams
    }

    pub(super) fn add(&mut self, texts: &[&str]) {
        for group in texts.chunks(2048) {
            let found: Vec<_> = group.par_chunks(16).map(|texts| count(texts, |_, _| {}).1).collect();
            found.iter().flatten().for_each(|&feature| self.frequencies[feature as usize] += 1);
        }
        let all = self.rarities.len() - 1 + texts.len();
        let rarity = |having| ((all as f64 + 1.0) / (having as f64 + 0.5)).ln() as f32;
        self.rarities = (0..=all).map(|having| rarity(having).powf(RARITY_POWER)).collect();
    }
}

impl Space for Grams {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        fn damp(count: usize) -> f32 {
            (count as f32).powf(COUNT_POWER)
        }
        static DAMPED: LazyLock<[f32; 64]> = LazyLock::new(|| std::array::from_fn(damp));
        let (damped, mut values) = (&*DAMPED, Vec::with_capacity(texts.iter().map(|text| text.len()).sum()));
        let (starts, features) = count(texts, |feature, count| {
            let kind = if feature < STEMS { STEM_WEIGHT } else { 1.0 };
            let rarity = self.rarities[self.frequencies[feature as usize] as usize];
            values.push(kind * rarity * damped.get(count).copied().unwrap_or_else(|| damp(count)));
        });
        Vectors::from_parts(DIMENSIONS, starts, features, values)
    }
}

/// Lists each text's distinct features and where they start, and gives each to `visit` with its count.
fn count(texts: &[&str], mut visit: impl FnMut(u32, usize)) -> (Vec<usize>, Vec<u32>) {
    let mut features = Vec::with_capacity(texts.iter().map(|text| text.len() + 2).sum());
    let mut starts = vec![0];
    with_slots(DIMENSIONS, |counts| {
        for text in texts {
            let start = features.len();
            push_features(text, &mut features);
            // Repeats are too irregular for the processor to foresee, so they are overwritten without a branch.
            let mut end = start;
            for place in start..features.len() {
                let feature = features[place];
                features[end] = feature;
                end += usize::from(counts[feature as usize] == 0);
                counts[feature as usize] += 1;
            }
            features.truncate(end);
            for &feature in &features[start..] {
                visit(feature, std::mem::take(&mut counts[feature as usize]) as usize);
            }
            starts.push(end);
        }
    });
    (starts, features)
}

fn push_features(text: &str, features: &mut Vec<u32>) {
    let mix = |key: u64| key.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let within = |key: u64, size: u32| (((mix(key) >> 32) * u64::from(size)) >> 32) as u32;
    let other = |key: u64| STEMS + within(key ^ key >> 29, DIMENSIONS as u32 - STEMS);
    let mut previous = None;
    for word in words(text) {
        // The last four letters, in sixteen bits each.
        let (mut recent, mut stem, mut length) = (u64::from(b' '), 0_u64, 0);
        let mut push = |letter: char| {
            recent = recent << 16 ^ u64::from(letter);
            length += 1;
            if length <= STEM {
                stem = stem.rotate_left(13) ^ u64::from(letter);
            }
            if length >= 3 {
                features.push(other(recent));
            }
        };
        fold(bare(word), &mut push);
        push(' ');
        features.push(within(stem ^ stem >> 29, STEMS));
        features.extend(previous.replace(mix(stem).rotate_left(32)).map(|previous| other(previous ^ stem)));
    }
}

impl fmt::Debug for Grams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grams").field("texts", &(self.rarities.len() - 1)).finish_non_exhaustive()
    }
}
