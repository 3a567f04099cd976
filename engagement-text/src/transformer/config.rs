//! A model's files, as sentence-transformers lays them out.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::bert::Shape;
use crate::error::ensure;
use crate::{Error, Result};

const REMEDY: &str =
    "give a BERT model with mean pooling, as sentence-transformers saves it with safetensors";

/// Gives the path of one of a model's files.
pub(super) type Locate<'a> = &'a dyn Fn(&str) -> Result<PathBuf>;

/// The error for a file that cannot be used.
pub(super) fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::Data(format!("cannot use {}: {cause}; {REMEDY}", path.display()))
}

pub(super) struct Config {
    pub shape: Shape,
    /// The most tokens read from a text.
    pub longest: usize,
    pub lower_case: bool,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

#[derive(Deserialize)]
struct Reading {
    max_seq_length: Option<usize>,
    #[serde(default)]
    do_lower_case: bool,
}

impl Config {
    /// Refuses a model whose vectors would differ from Python's, before its weights are fetched.
    pub(super) fn read(locate: Locate) -> Result<Self> {
        let modules: Vec<Module> = json(&locate("modules.json")?)?;
        let classes: Vec<_> = modules.iter().filter_map(|module| module.class.rsplit('.').next()).collect();
        ensure!(
            matches!(classes[..], ["Transformer", "Pooling"] | ["Transformer", "Pooling", "Normalize"]),
            "the model's modules are {classes:?}; {REMEDY}"
        );

        let pooling: Map<String, Value> = json(&locate(&format!("{}/config.json", modules[1].path))?)?;
        // Older versions have a switch for each mode.
        let modes = pooling.iter().filter_map(|(key, value)| match key.strip_prefix("pooling_mode")? {
            "" => value.as_str(),
            mode => (value == true).then(|| mode.trim_start_matches('_')),
        });
        let modes: Vec<_> = modes.collect();
        ensure!(matches!(modes[..], ["mean" | "mean_tokens"]), "the model's pooling is {modes:?}; {REMEDY}");

        let path = locate("config.json")?;
        let network: Value = json(&path)?;
        for (key, known) in
            [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
        {
            let found = network[key].as_str().unwrap_or(known);
            ensure!(
                found == known,
                "the model's {key} is `{found}`, and only `{known}` is supported; {REMEDY}"
            );
        }
        let shape = Shape::deserialize(network).map_err(|cause| unusable(&path, cause))?;
        let (width, heads) = (shape.hidden_size.get(), shape.num_attention_heads.get());
        ensure!(
            width.is_multiple_of(heads),
            "the model's {heads} heads do not divide its width, {width}; {REMEDY}"
        );

        let reading: Reading = json(&locate("sentence_bert_config.json")?)?;
        let longest = match reading.max_seq_length {
            Some(longest) => longest,
            // Newer versions keep it with the tokenizer, as 1e30 if there is no limit.
            None => {
                let tokenizer: Value = json(&locate("tokenizer_config.json")?)?;
                tokenizer["model_max_length"].as_f64().map_or(usize::MAX, |longest| longest as usize)
            }
        };
        let longest = longest.min(shape.max_position_embeddings);
        ensure!(longest > 2, "the model reads only {longest} tokens of a text; raise its max_seq_length");
        Ok(Self { shape, longest, lower_case: reading.do_lower_case })
    }
}

fn json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|cause| unusable(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| unusable(path, cause))
}
