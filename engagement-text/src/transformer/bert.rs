//! BERT's encoder. It is written out here because `candle-transformers` would build a hundred other models with it.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;

/// The sizes in a model's `config.json`.
#[derive(Deserialize)]
pub(super) struct Shape {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    intermediate_size: usize,
    num_attention_heads: std::num::NonZeroUsize,
    num_hidden_layers: usize,
    layer_norm_eps: f64,
}

pub(super) struct Bert {
    words: Embedding,
    /// Each position's embedding, plus that of the first segment.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub(super) fn new(shape: &Shape, weights: &VarBuilder) -> Result<Self> {
        let (width, inputs) = (shape.hidden_size, weights.pp("embeddings"));
        let positions = inputs.get((shape.max_position_embeddings, width), "position_embeddings.weight")?;
        let segments = inputs.get((shape.type_vocab_size, width), "token_type_embeddings.weight")?;
        let layer = |number| Layer::new(shape, &weights.pp(format!("encoder.layer.{number}")));
        Ok(Self {
            words: embedding(shape.vocab_size, width, inputs.pp("word_embeddings"))?,
            positions: positions.broadcast_add(&segments.get(0)?)?,
            norm: layer_norm(width, shape.layer_norm_eps, inputs.pp("LayerNorm"))?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// The mean output of each text. The texts have the same number of tokens, so nothing is padded or masked.
    pub(super) fn mean_outputs(&self, texts: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let length = texts.first().map_or(0, |text| text.len());
        let tokens = Tensor::from_vec(texts.concat(), (texts.len(), length), &Device::Cpu)?;
        let inputs = self.words.forward(&tokens)?.broadcast_add(&self.positions.narrow(0, 0, length)?)?;
        let first = self.norm.forward(&inputs)?;
        self.layers.iter().try_fold(first, |states, layer| layer.forward(&states))?.mean(1)?.to_vec2()
    }
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Residual,
    widen: Linear,
    narrow: Residual,
}

impl Layer {
    fn new(shape: &Shape, weights: &VarBuilder) -> Result<Self> {
        let (width, wide) = (shape.hidden_size, shape.intermediate_size);
        let attention = |name| linear(width, width, weights.pp("attention.self").pp(name));
        Ok(Self {
            heads: shape.num_attention_heads.get(),
            query: attention("query")?,
            key: attention("key")?,
            value: attention("value")?,
            attended: Residual::new(width, shape, &weights.pp("attention.output"))?,
            widen: linear(width, wide, weights.pp("intermediate.dense"))?,
            narrow: Residual::new(wide, shape, &weights.pp("output"))?,
        })
    }

    fn forward(&self, states: &Tensor) -> Result<Tensor> {
        let (texts, length, width) = states.dims3()?;
        let size = width / self.heads;
        let by_head = |map: &Linear| {
            map.forward(states)?.reshape((texts, length, self.heads, size))?.transpose(1, 2)?.contiguous()
        };
        let queries = (by_head(&self.query)? / (size as f64).sqrt())?;
        let attention = softmax_last_dim(&queries.matmul(&by_head(&self.key)?.t()?)?)?;
        let context = attention.matmul(&by_head(&self.value)?)?.transpose(1, 2)?.reshape(states.shape())?;
        let states = self.attended.forward(&context, states)?;
        self.narrow.forward(&self.widen.forward(&states)?.gelu_erf()?, &states)
    }
}

/// A linear map, added to a block's input and normalised.
struct Residual {
    dense: Linear,
    norm: LayerNorm,
}

impl Residual {
    fn new(inputs: usize, shape: &Shape, weights: &VarBuilder) -> Result<Self> {
        Ok(Self {
            dense: linear(inputs, shape.hidden_size, weights.pp("dense"))?,
            norm: layer_norm(shape.hidden_size, shape.layer_norm_eps, weights.pp("LayerNorm"))?,
        })
    }

    fn forward(&self, update: &Tensor, input: &Tensor) -> Result<Tensor> {
        self.norm.forward(&(self.dense.forward(update)? + input)?)
    }
}
