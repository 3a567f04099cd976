//! The default space: words and runs of letters, weighted by how rare they are.

use std::fmt;

use rayon::prelude::*;

use super::vectors::with_slots;
use super::{Space, Vectors};
use crate::fold::fold;
use crate::{Result, words};

/// Features are hashed to this many bits.
const BITS: u32 = 18;
const DIMENSIONS: usize = 1 << BITS;

/// The default space.
#[derive(Clone, PartialEq)]
pub struct Grams {
    /// For each feature, the number of texts that have it.
    frequencies: Vec<u32>,
    /// The weight of each frequency, from 0 to the number of texts.
    weights: Vec<f32>,
}

/// How often each feature occurs in each of some texts.
struct Counts {
    starts: Vec<usize>,
    features: Vec<u32>,
    counts: Vec<f32>,
}

impl Counts {
    fn of(texts: &[&str]) -> Self {
        let (mut starts, mut features, mut counts) = (vec![0], Vec::new(), Vec::new());
        with_slots(DIMENSIONS, |slots| {
            for text in texts {
                let start = features.len();
                for word in words(text) {
                    each_feature(word, |feature| {
                        if slots[feature] == 0 {
                            features.push(feature as u32);
                        }
                        slots[feature] += 1;
                    });
                }
                counts.extend(
                    features[start..].iter().map(|&it| std::mem::take(&mut slots[it as usize]) as f32),
                );
                starts.push(features.len());
            }
        });
        Self { starts, features, counts }
    }
}

#[inline]
fn each_feature(word: &str, mut visit: impl FnMut(usize)) {
    let mix = |key: u64| key.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (mut recent, mut whole) = (u64::from(b' '), 0_u64);
    let mut push = |letter: char| {
        recent = recent << 16 ^ u64::from(letter);
        whole = mix(whole.rotate_left(23) ^ u64::from(letter));
        if recent >> 48 != 0 {
            visit((mix(recent) >> (64 - BITS)) as usize);
        }
    };
    fold(word, &mut push);
    push(' ');
    visit((whole >> (64 - BITS)) as usize);
}

impl Grams {
    /// Learns the weights from these texts.
    pub fn learn(texts: &[&str]) -> Self {
        let mut grams = Self { frequencies: vec![0; DIMENSIONS], weights: vec![0.0] };
        grams.add(texts);
        grams
    }

    pub(super) fn add(&mut self, texts: &[&str]) {
        for group in texts.chunks(4096) {
            let found: Vec<_> = group.par_chunks(32).map(|texts| Counts::of(texts).features).collect();
            found.iter().flatten().for_each(|&feature| self.frequencies[feature as usize] += 1);
        }
        let count = self.weights.len() - 1 + texts.len();
        self.weights =
            (0..=count).map(|having| ((count as f32 + 1.0) / (having as f32 + 0.5)).ln()).collect();
    }
}

impl Space for Grams {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let Counts { starts, features, counts: mut values } = Counts::of(texts);
        for (value, &feature) in values.iter_mut().zip(&features) {
            *value = value.sqrt() * self.weights[self.frequencies[feature as usize] as usize];
        }
        Vectors::from_parts(DIMENSIONS, starts, features, values)
    }
}

impl fmt::Debug for Grams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grams").field("texts", &(self.weights.len() - 1)).finish_non_exhaustive()
    }
}
