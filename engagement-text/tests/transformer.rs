//! Sentence transformers, against Python's sentence-transformers.

#![cfg(feature = "transformer")]
#![expect(clippy::unwrap_used)]

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use engagement_text::{Error, Progress, Space, Transformer};
use rayon::prelude::*;
use serde_json::Value;

const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn tiny() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/transformer_tiny")
}

fn assert_matches_python(name: &str, model: &Transformer) {
    let fixture: Value =
        serde_json::from_str(include_str!("fixtures/transformer_vectors.json")).expect("JSON");
    let texts: Vec<_> =
        fixture["texts"].as_array().expect("texts").iter().filter_map(Value::as_str).collect();
    let expected: Vec<Vec<f32>> = serde_json::from_value(fixture["vectors"][name].clone()).expect("vectors");
    let found = model.vectors(&texts).expect("vectors");
    assert_eq!(found.len(), expected.len());
    for (row, expected) in expected.iter().enumerate() {
        let found = found.row(row).expect("dense");
        assert_eq!(found.len(), expected.len());
        let gap = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(gap < 1e-5, "{name} is {gap} from Python on {:?}", texts[row]);
    }
}

/// The tiny model, with one file's text changed.
fn edited(file: &str, from: &str, to: &str) -> Result<Transformer, Error> {
    let folder = tempfile::tempdir().expect("a folder");
    fs::create_dir(folder.path().join("1_Pooling")).expect("a folder");
    let names = fs::read_dir(tiny()).expect("the model").flatten().map(|entry| entry.file_name());
    for name in names.chain(["1_Pooling/config.json".into()]).filter(|name| tiny().join(name).is_file()) {
        fs::copy(tiny().join(&name), folder.path().join(&name)).expect("a copy");
    }
    let text = String::from_utf8_lossy(&fs::read(tiny().join(file)).expect("the file")).into_owned();
    assert!(text.contains(from));
    fs::write(folder.path().join(file), text.replace(from, to)).expect("an edit");
    Transformer::open(folder.path())
}

#[test]
fn a_model_in_a_folder_matches_python() {
    assert_matches_python("transformer_tiny", &Transformer::open(tiny()).unwrap());
}

#[test]
#[ignore = "downloads 90 MB"]
fn the_english_model_matches_python_and_repeats() {
    let load = || Transformer::download(ENGLISH, Progress::NONE).unwrap();
    assert_matches_python(ENGLISH, &load());
    assert_repeats(load);
}

#[test]
#[ignore = "downloads 480 MB"]
fn the_default_model_matches_python() {
    let model = Transformer::download(Transformer::DEFAULT, Progress::NONE).unwrap();
    assert_matches_python(Transformer::DEFAULT, &model);
}

/// A model remembers its vectors, so each way of asking gets a new one.
fn assert_repeats(load: impl Fn() -> Transformer + Sync) {
    let text = |n: u8| format!("{}{}", "a b ".repeat(usize::from(n % 7)), char::from(b'a' + n % 26));
    let texts: Vec<_> = (0..60).map(text).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let model = load();
    let together = model.vectors(&texts).unwrap();
    assert_eq!(together, model.vectors(&texts).unwrap());

    let (model, pool) = (load(), rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    let alone: Vec<_> =
        pool.install(|| texts.par_iter().map(|text| model.vectors(&[text]).unwrap()).collect());
    for (row, alone) in alone.iter().enumerate() {
        assert_eq!(alone.row(0), together.row(row), "{}", texts[row]);
    }
}

#[test]
fn a_vector_depends_on_neither_the_other_texts_nor_the_threads() {
    assert_repeats(|| Transformer::open(tiny()).unwrap());
}

#[test]
fn a_text_without_words_is_zero_and_a_huge_one_is_cut() {
    let model = Transformer::open(tiny()).unwrap();
    let found = model.vectors(&["", " ?! ", &"é a ".repeat(1_000_000), &"é a ".repeat(20)]).unwrap();
    assert!(found.is_zero(0) && found.is_zero(1));
    assert!(found.cosine(2, 3) > 0.999_999);
    assert!(model.vectors(&[]).unwrap().is_empty());
}

#[test]
fn a_model_that_would_give_other_vectors_is_refused() {
    for (file, from, to, said) in [
        ("1_Pooling/config.json", "\"mean\"", "\"cls\"", "pooling is [\"cls\"]"),
        (
            "1_Pooling/config.json",
            "\"pooling_mode\": \"mean\"",
            "\"pooling_mode_max_tokens\": true",
            "max_tokens",
        ),
        ("modules.json", "pooling.Pooling", "Dense", "Dense"),
        ("config.json", "\"bert\"", "\"mpnet\"", "model_type is `mpnet`"),
        ("config.json", "\"gelu\"", "\"relu\"", "hidden_act is `relu`"),
        ("config.json", "\"num_hidden_layers\": 2", "\"num_hidden_layers\": 3", "model.safetensors"),
        ("config.json", "\"num_attention_heads\": 2", "\"num_attention_heads\": 0", "config.json"),
        ("config.json", "\"num_attention_heads\": 2", "\"num_attention_heads\": 3", "do not divide"),
        ("config.json", "\"intermediate_size\": 12", "\"intermediate_size\": 13", "not (F32, [13, 8])"),
        ("tokenizer_config.json", "32", "1", "only 1 tokens"),
        ("tokenizer.json", "{", "", "tokenizer.json"),
        ("model.safetensors", "F32", "", "model.safetensors"),
    ] {
        let message = edited(file, from, to).unwrap_err().to_string();
        assert!(message.contains(said), "{message}");
    }
    assert!(Transformer::open("no-such-folder").unwrap_err().to_string().contains("modules.json"));
}

#[test]
fn a_token_that_the_network_lacks_is_an_error() {
    let model = edited("tokenizer.json", "\"##z\": 56", "\"##z\": 57").unwrap();
    assert!(model.vectors(&["quiz"]).unwrap_err().to_string().contains("does not fit"));
}

#[test]
fn a_download_can_be_cancelled_before_it_starts() {
    let cancelled = Transformer::download(ENGLISH, Progress::new(&|_| ControlFlow::Break(())));
    assert!(matches!(cancelled, Err(Error::Cancelled(_))));
}

#[test]
fn a_mistyped_folder_is_not_sought_online() {
    for name in ["./models/mini", "../mini", "my model", ""] {
        let message = Transformer::download(name, Progress::NONE).unwrap_err().to_string();
        assert!(message.contains("neither a folder nor"), "{message}");
    }
}
