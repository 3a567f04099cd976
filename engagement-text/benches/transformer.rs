//! Times a sentence transformer for `benches/performance.py`: `transformer MODEL TEXTS.json`.
#![allow(clippy::print_stdout)]

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use engagement_text::{Progress, Space, Transformer};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [model, file] = &arguments[..] else {
        println!("give a model's name and a JSON list of texts, or run benches/performance.py");
        return Ok(());
    };
    let texts: Vec<String> = serde_json::from_slice(&std::fs::read(file)?)?;
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let model = Transformer::download(model, Progress::NONE)?;
    let began = Instant::now();
    black_box(model.vectors(&texts)?);
    println!("total {}", began.elapsed().as_secs_f64());
    Ok(())
}
