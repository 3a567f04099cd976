//! Latent semantic analysis.

use std::cmp::Reverse;
use std::fmt;

use engagement_core::Progress;
use engagement_graph::{BLOCK, Lanczos, Lanes, Wanted};
use rayon::prelude::*;

use super::{Space, Vectors};
use crate::error::{Result, ensure};
use crate::language::Lexicon;
use crate::words;

/// Only this many of the most widespread stems are kept, which bounds the time and the memory.
const MOST_TERMS: usize = 30_000;
const MOST_DIMENSIONS: usize = 1_000;

/// For each row of a sparse matrix, its columns and their values.
type Sparse = Vec<Vec<(usize, f64)>>;

/// Latent semantic analysis (Deerwester and others, 1990), in which words that occur together come to match.
///
/// A stem that occurs `c` times in a text, and in `d` of the `n` texts learnt from, weighs
/// `(1 + ln c) · (1 + ln((n + 1)/(d + 1)))`. Stop words are left out. A text's vector is its weights' projection
/// on the leading right singular vectors of the matrix of those texts, whose rows have length 1. Stems that were
/// not seen, or are not among the 30,000 most widespread, count for nothing.
///
/// ```
/// use engagement_text::{Lsa, Progress, Space};
///
/// let lsa = Lsa::learn(&["the exam and its grade", "the grade of a test", "a loop in the code"], 2, Progress::NONE)?;
/// assert!(lsa.vectors(&["exams", "tests"])?.cosine(0, 1) > 0.99);
/// # Ok::<(), engagement_text::Error>(())
/// ```
#[derive(Clone)]
pub struct Lsa {
    lexicon: Lexicon,
    dimensions: usize,
    /// For each term, its coordinates times its rarity. They are empty if it was not kept.
    terms: Vec<Vec<f32>>,
}

impl Lsa {
    /// Learns a space of `dimensions`, or fewer if the texts do not fill them.
    ///
    /// # Errors
    /// Unless `dimensions` is from 1 to 1,000, or if the work is cancelled.
    pub fn learn(texts: &[&str], dimensions: usize, progress: Progress) -> Result<Self> {
        ensure!(
            (1..=MOST_DIMENSIONS).contains(&dimensions),
            "LSA needs from 1 to {MOST_DIMENSIONS} dimensions, not {dimensions}"
        );
        let lexicon = Lexicon::of(texts, None);
        let counts: Sparse = texts.par_iter().map(|text| damped_counts(&lexicon, text)).collect();
        let mut columns = transpose(&counts, lexicon.len()).into_iter().enumerate().collect::<Vec<_>>();
        columns.sort_by_key(|(_, column)| Reverse(column.len()));
        columns.truncate(MOST_TERMS);
        let (kept, mut by_term): (Vec<usize>, Sparse) = columns.into_iter().unzip();

        let rarity = |column: &Vec<_>| 1.0 + ((texts.len() + 1) as f64 / (column.len() + 1) as f64).ln();
        let rarities: Vec<f64> = by_term.iter().map(rarity).collect();
        let mut squares = vec![0.0; texts.len()];
        for (column, rarity) in by_term.iter_mut().zip(&rarities) {
            for (text, value) in column {
                *value *= rarity;
                squares[*text] += *value * *value;
            }
        }
        by_term.iter_mut().flatten().for_each(|(text, value)| *value /= squares[*text].sqrt());

        let axes = singular_vectors(&by_term, &transpose(&by_term, texts.len()), dimensions, progress)?;
        let mut terms = vec![Vec::new(); lexicon.len()];
        for (place, (term, rarity)) in kept.into_iter().zip(rarities).enumerate() {
            terms[term] = axes.iter().map(|axis| (axis[place] * rarity) as f32).collect();
        }
        Ok(Self { lexicon, dimensions: axes.len().max(1), terms })
    }
}

impl Space for Lsa {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let mut values = vec![0.0; texts.len() * self.dimensions];
        for (text, vector) in texts.iter().zip(values.chunks_mut(self.dimensions)) {
            for (term, count) in damped_counts(&self.lexicon, text) {
                vector
                    .iter_mut()
                    .zip(&self.terms[term])
                    .for_each(|(sum, value)| *sum += count as f32 * value);
            }
            // Words that lie outside the space leave only the solver's error, which must not get a direction.
            if vector.iter().all(|value| value.abs() < 1e-4) {
                vector.fill(0.0);
            }
        }
        Vectors::dense(self.dimensions, values)
    }
}

/// Each term of the text, with 1 plus the logarithm of its count.
fn damped_counts(lexicon: &Lexicon, text: &str) -> Vec<(usize, f64)> {
    let mut terms: Vec<_> = words(text).filter_map(|word| lexicon.term(word)).collect();
    terms.sort_unstable();
    terms.chunk_by(PartialEq::eq).map(|same| (same[0], 1.0 + (same.len() as f64).ln())).collect()
}

fn transpose(rows: &Sparse, width: usize) -> Sparse {
    let mut columns = vec![Vec::new(); width];
    for (row, entries) in rows.iter().enumerate() {
        entries.iter().for_each(|&(column, value)| columns[column].push((row, value)));
    }
    columns
}

/// The leading singular vectors on the side of the terms, of a matrix given both ways.
fn singular_vectors(
    by_term: &Sparse,
    by_text: &Sparse,
    count: usize,
    progress: Progress,
) -> Result<Vec<Vec<f64>>> {
    // The solver's cost follows the length of its vectors, so it works on the shorter side.
    let on_texts = by_text.len() < by_term.len();
    let (short, long) = if on_texts { (by_text, by_term) } else { (by_term, by_text) };
    let mut between = vec![[0.0; BLOCK]; long.len()];
    let found =
        Lanczos { tolerance: 1e-4 }.solve(short.len(), Wanted::Top(count), progress, |input, output| {
            multiply(long, input, &mut between);
            multiply(short, &between, output);
        })?;
    let least = found.values.first().map_or(0.0, |largest| largest * 1e-9);
    let pairs = (found.values, found.vectors).into_par_iter().filter(|(value, _)| *value > least);
    let across = |value: f64, vector: &[f64]| {
        let product =
            |row: &Vec<(usize, f64)>| row.iter().map(|&(text, entry)| entry * vector[text]).sum::<f64>();
        by_term.iter().map(|row| product(row) / value.sqrt()).collect()
    };
    Ok(pairs.map(|(value, vector)| if on_texts { across(value, &vector) } else { vector }).collect())
}

fn multiply(matrix: &Sparse, input: &[Lanes], output: &mut [Lanes]) {
    output.par_iter_mut().zip(matrix).with_min_len(256).for_each(|(output, row)| {
        let add = |sum: Lanes, &(column, value): &(usize, f64)| {
            std::array::from_fn(|lane| sum[lane] + value * input[column][lane])
        };
        *output = row.iter().fold([0.0; BLOCK], add);
    });
}

impl fmt::Debug for Lsa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lsa").field("dimensions", &self.dimensions).finish_non_exhaustive()
    }
}
