//! BERT's encoder, on the matrix library that the crate has anyway: a tensor framework would take minutes to build.
//!
//! A matrix of states has a column for each token. The texts of a batch lie side by side, so no text is padded to
//! another's length.

use std::num::NonZeroUsize;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use fearless_simd::{Level, dispatch};
use serde::Deserialize;

use super::weights::{Linear, Norm, Weights, columns};

/// The sizes in a model's `config.json`.
#[derive(Deserialize)]
pub(super) struct Shape {
    pub hidden_size: NonZeroUsize,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    pub num_attention_heads: NonZeroUsize,
    type_vocab_size: NonZeroUsize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

pub(super) struct Bert {
    pub width: usize,
    inner_width: usize,
    words: Vec<f32>,
    positions: Vec<f32>,
    /// Every text is the first segment.
    segments: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    pub(super) fn new(shape: &Shape, weights: &Weights) -> Result<Self, String> {
        let width = shape.hidden_size.get();
        let table =
            |name, rows| weights.values(&format!("embeddings.{name}_embeddings.weight"), &[rows, width]);
        let layer = |number| Layer::new(shape, weights, &format!("encoder.layer.{number}"));
        Ok(Self {
            width,
            inner_width: shape.intermediate_size,
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            segments: table("token_type", shape.type_vocab_size.get())?,
            norm: weights.norm("embeddings", width, shape.layer_norm_eps)?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
        })
    }

    /// The sum of each text's outputs. Its tokens must be in the vocabulary, and no more than the positions.
    pub(super) fn summed_outputs(&self, texts: &[&[u32]]) -> Vec<Vec<f32>> {
        let mut count = 0;
        let span = |text: &&[u32]| {
            count += text.len();
            count - text.len()..count
        };
        let spans: Vec<_> = texts.iter().map(span).collect();
        let zeros = |rows| Mat::zeros(rows, count.next_multiple_of(COLUMNS));

        let mut states = zeros(self.width);
        let tokens = texts.iter().flat_map(|text| text.iter().zip(self.positions.chunks(self.width)));
        for (state, (&token, position)) in columns(&mut states).zip(tokens) {
            let word = &self.words[token as usize * self.width..];
            for (value, ((word, segment), position)) in
                state.iter_mut().zip(word.iter().zip(&self.segments).zip(position))
            {
                *value = word + segment + position;
            }
        }
        self.norm.apply(&mut states);

        let (mut narrow, mut wide) = ([self.width; 4].map(zeros), zeros(self.inner_width));
        for layer in &self.layers {
            layer.apply(&mut states, &spans, &mut narrow, &mut wide);
        }
        let sum = |span: Range<usize>| {
            (0..self.width).map(|row| span.clone().map(|token| states[(row, token)]).sum()).collect()
        };
        spans.into_iter().map(sum).collect()
    }
}

/// A batch is filled up to a multiple of this many columns. A very narrow product would take another path through
/// faer and round otherwise, so that a text's vector would depend on its company.
const COLUMNS: usize = 16;

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

impl Layer {
    fn new(shape: &Shape, weights: &Weights, name: &str) -> Result<Self, String> {
        let (width, wide) = (shape.hidden_size.get(), shape.intermediate_size);
        let linear = |part, inputs, outputs| weights.linear(&format!("{name}.{part}"), inputs, outputs);
        let norm = |part| weights.norm(&format!("{name}.{part}"), width, shape.layer_norm_eps);
        Ok(Self {
            heads: shape.num_attention_heads.get(),
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            attended: linear("attention.output.dense", width, width)?,
            attended_norm: norm("attention.output")?,
            widen: linear("intermediate.dense", width, wide)?,
            narrow: linear("output.dense", wide, width)?,
            norm: norm("output")?,
        })
    }

    /// `texts` are the columns of each text. The last two arguments are room to work in.
    fn apply(
        &self,
        states: &mut Mat<f32>,
        texts: &[Range<usize>],
        [queries, keys, values, context]: &mut [Mat<f32>; 4],
        wide: &mut Mat<f32>,
    ) {
        self.query.apply(states, queries);
        self.key.apply(states, keys);
        self.value.apply(states, values);
        let size = states.nrows() / self.heads;
        let scale = (size as f32).sqrt().recip();
        for text in texts {
            let mut attention = Mat::zeros(text.len(), text.len());
            for head in 0..self.heads {
                let rows = head * size..(head + 1) * size;
                let [queries, keys, values] =
                    [&*queries, keys, values].map(|all| all.get(rows.clone(), text.clone()));
                matmul(&mut attention, Accum::Replace, keys.transpose(), queries, scale, Par::Seq);
                columns(&mut attention).for_each(softmax);
                matmul(
                    context.get_mut(rows, text.clone()),
                    Accum::Replace,
                    values,
                    &attention,
                    1.0,
                    Par::Seq,
                );
            }
        }

        let update = queries;
        self.attended.apply(context, update);
        *states += &*update;
        self.attended_norm.apply(states);

        self.widen.apply(states, wide);
        for column in columns(wide) {
            dispatch!(Level::new(), _ => for value in column {
                *value = gelu(*value);
            });
        }
        self.narrow.apply(wide, update);
        *states += &*update;
        self.norm.apply(states);
    }
}

fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    // Weights below e⁻⁴⁰ change no sum, and would end as subnormal numbers, which are slow.
    scores.iter_mut().for_each(|score| *score = (*score - highest).max(-40.0).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// x Φ(x), by formula 7.1.28 of Abramowitz and Stegun. It has erf to 3e-7 with no exponential, so it vectorises.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    // Beyond this, the tail is under 1e-11.
    let z = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let high = 1.520_143e-4 + z * (2.765_672e-4 + z * 4.306_38e-5);
    let root = 1.0 + z * (7.052_308e-2 + z * (4.228_201e-2 + z * (9.270_527e-3 + z * high)));
    x.max(0.0) - 0.5 * x.abs() / root.powi(16)
}
