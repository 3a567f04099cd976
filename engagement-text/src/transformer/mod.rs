//! Sentence transformers.

mod bert;
mod config;
mod hub;
mod weights;

use std::fmt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use engagement_core::Progress;
use foldhash::HashMap;
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Error, Result, Space, Vectors};
use bert::Bert;
use config::{Config, Locate, unusable};
use weights::Weights;

/// A batch is closed at this many tokens, so that its matrices stay in the processor's cache.
const BATCH_TOKENS: usize = 256;

/// The most texts whose vectors are kept, which is some 250 MB with the default model.
const REMEMBERED: usize = 1 << 17;

/// A text is cut to this many bytes for each token that the model reads, so a huge one costs no more.
const BYTES_A_TOKEN: usize = 64;

/// A sentence transformer: a BERT model whose outputs are averaged. It needs the feature `transformer`.
///
/// It runs on the processor, and no text leaves the machine. As in Python's sentence-transformers, a text is read only
/// up to the model's limit: 128 tokens for the default. A text with no letter or digit gets a zero vector.
///
/// A study asks for each text several times, so the vectors of the first 131,072 different texts are kept.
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
    /// Vectors by their texts' tokens.
    known: Mutex<HashMap<Vec<u32>, Vec<f32>>>,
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
    /// The model must be public. Its files are kept in `$HF_HOME/engagement`, by default under
    /// `~/.cache/huggingface`, so later calls need no network. `HF_ENDPOINT` names a mirror.
    ///
    /// # Errors
    /// As [`Transformer::open`], or if a download fails or is cancelled.
    pub fn download(name: &str, progress: Progress) -> Result<Self> {
        Self::load(&|file| hub::fetch(name, file, progress))
    }

    fn load(locate: Locate) -> Result<Self> {
        let config = Config::read(locate)?;

        let path = locate("tokenizer.json")?;
        let mut tokenizer = Tokenizer::from_file(&path).map_err(|cause| unusable(&path, cause))?;
        let truncation = TruncationParams { max_length: config.longest, ..Default::default() };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(|cause| unusable(&path, cause))?;

        let path = locate("model.safetensors")?;
        let bytes = std::fs::read(&path).map_err(|cause| unusable(&path, cause))?;
        let bert = Weights::new(&bytes)
            .and_then(|weights| Bert::new(&config.shape, &weights))
            .map_err(|cause| unusable(&path, cause))?;
        Ok(Self { config, tokenizer, bert, known: Mutex::default() })
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(BYTES_A_TOKEN * self.config.longest)];
        if !text.chars().any(char::is_alphanumeric) {
            return Ok(Vec::new());
        }
        let text = if self.config.lower_case { &text.to_lowercase() } else { text };
        let tokens = self.tokenizer.encode_fast(text, true).map_err(failed)?.get_ids().to_vec();
        let is_known = |&token: &u32| (token as usize) < self.config.shape.vocab_size;
        if tokens.len() > self.config.longest || !tokens.iter().all(is_known) {
            return Err(failed("the tokenizer does not fit the network"));
        }
        Ok(tokens)
    }
}

impl Space for Transformer {
    fn vectors(&self, texts: &[&str]) -> Result<Vectors> {
        let tokens = texts.par_iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let width = self.bert.width;
        let mut values = vec![0.0; texts.len() * width];

        let (mut batches, mut filled) = (Vec::<Vec<_>>::new(), BATCH_TOKENS);
        for (text, row) in tokens.iter().zip(values.chunks_mut(width)).filter(|(text, _)| !text.is_empty()) {
            if let Some(vector) = known().get(text) {
                row.copy_from_slice(vector);
            } else if let Some(batch) = batches.last_mut().filter(|_| filled < BATCH_TOKENS) {
                batch.push((text, row));
                filled += text.len();
            } else {
                batches.push(vec![(text, row)]);
                filled = text.len();
            }
        }
        batches.into_par_iter().for_each(|batch| {
            let texts: Vec<_> = batch.iter().map(|(text, _)| &text[..]).collect();
            let outputs = self.bert.summed_outputs(&texts);
            let mut known = known();
            for ((text, row), output) in batch.into_iter().zip(outputs) {
                row.copy_from_slice(&output);
                if known.len() < REMEMBERED {
                    known.insert(text.clone(), output);
                }
            }
        });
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
