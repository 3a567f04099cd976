//! Sentence transformers.

mod bert;
mod config;

use std::fmt;
use std::path::Path;

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use engagement_core::Progress;
use hf_hub::api::sync::ApiBuilder;
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Error, Result, Space, Vectors};
use bert::Bert;
use config::{Config, Locate, unusable};

/// The most tokens in a batch, so that its matrices stay in the processor's cache.
const BATCH_TOKENS: usize = 512;

/// A text is cut to this many bytes for each token that the model reads, so a huge one costs no more.
const BYTES_A_TOKEN: usize = 64;

/// A sentence transformer: a BERT model whose outputs are averaged. It needs the feature `transformer`.
///
/// It runs on the processor, and no text leaves the machine. As in Python's sentence-transformers, a text is read only
/// up to the model's limit: 128 tokens for the default. A text with no letter or digit gets a zero vector.
///
/// ```no_run
/// use engagement_text::{Progress, Space, Transformer};
///
/// let model = Transformer::download(Transformer::DEFAULT, Progress::NONE)?;
/// let vectors = model.vectors(&["When is the exam?", "Când este examenul?"])?;
/// assert!(vectors.cosine(0, 1) > 0.8);
/// # Ok::<(), engagement_text::Error>(())
/// ```
pub struct Transformer {
    config: Config,
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Transformer {
    /// A model for some fifty languages. It is a download of 480 MB.
    pub const DEFAULT: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// Loads a model from a folder that sentence-transformers saved, or a copy of its repository.
    ///
    /// # Errors
    /// If a file is absent or malformed, or the model is not BERT with mean pooling.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::load(&|file| Ok(folder.as_ref().join(file)))
    }

    /// Loads a model by its name on Hugging Face, such as `sentence-transformers/all-MiniLM-L6-v2`.
    ///
    /// Files are kept in the cache that Python uses, so later calls need no network. `HF_ENDPOINT`, `HF_HOME` and
    /// `HF_HUB_CACHE` have their usual meanings. Progress is reported before each file.
    ///
    /// # Errors
    /// As [`Transformer::open`], or if a download fails or is cancelled.
    pub fn download(name: &str, progress: Progress) -> Result<Self> {
        let failed = |cause| {
            Error::Data(format!(
                "cannot download the model `{name}` ({cause}); check its name and the network, or give a folder"
            ))
        };
        let mut hub = ApiBuilder::from_env().with_progress(false);
        if let Some(cache) = std::env::var_os("HF_HUB_CACHE") {
            hub = hub.with_cache_dir(cache.into());
        }
        let model = hub.build().map_err(failed)?.model(name.into());
        Self::load(&|file| {
            progress.report("fetching the sentence transformer", 0, 0)?;
            model.get(file).map_err(failed)
        })
    }

    fn load(locate: Locate) -> Result<Self> {
        let config = Config::read(locate)?;

        let path = locate("tokenizer.json")?;
        let mut tokenizer = Tokenizer::from_file(&path).map_err(|cause| unusable(&path, cause))?;
        let truncation = TruncationParams { max_length: config.longest, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(|cause| unusable(&path, cause))?;

        let path = locate("model.safetensors")?;
        let weights = std::fs::read(&path).map_err(|cause| unusable(&path, cause))?;
        let bert = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)
            .and_then(|weights| Bert::new(&config.shape, &weights))
            .map_err(|cause| unusable(&path, cause))?;
        Ok(Self { config, tokenizer, bert })
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(BYTES_A_TOKEN * self.config.longest)];
        if !text.chars().any(char::is_alphanumeric) {
            return Ok(Vec::new());
        }
        let text = if self.config.lower_case { &text.to_lowercase() } else { text };
        Ok(self.tokenizer.encode_fast(text, true).map_err(failed)?.get_ids().to_vec())
    }
}

impl Space for Transformer {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let tokens = texts.par_iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        let length = |&text: &usize| tokens[text].len();
        let mut order: Vec<_> = (0..texts.len()).filter(|text| length(text) > 0).collect();
        order.sort_by_key(length);
        let batches: Vec<_> = order
            .chunk_by(|a, b| length(a) == length(b))
            .flat_map(|alike| alike.chunks(BATCH_TOKENS.div_ceil(length(&alike[0]))))
            .collect();
        let run = |batch: &&[usize]| {
            let texts: Vec<_> = batch.iter().map(|&text| &tokens[text][..]).collect();
            self.bert.mean_outputs(&texts).map_err(failed)
        };
        let outputs = batches.par_iter().map(run).collect::<Result<Vec<_>>>()?;

        let width = self.config.shape.hidden_size;
        let mut values = vec![0.0; texts.len() * width];
        for (text, output) in order.iter().zip(outputs.iter().flatten()) {
            values[text * width..][..width].copy_from_slice(output);
        }
        Vectors::dense(width, values)
    }
}

impl fmt::Debug for Transformer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transformer").field("longest", &self.config.longest).finish_non_exhaustive()
    }
}

fn failed(cause: impl fmt::Display) -> Error {
    Error::Data(format!("the sentence transformer failed ({cause}); check that its files belong together"))
}
