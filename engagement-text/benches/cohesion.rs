//! Times the steps of a forum study for `benches/forum.py`: `cohesion FORUM.csv STEP...`.
//!
//! The steps are `network`, `weekly`, `keywords` and `lsa`. Each runs once, and reading the file is not timed.
#![allow(clippy::print_stdout)]

#[path = "../tests/text/csv_forum.rs"]
mod csv_forum;

use std::hint::black_box;
use std::time::Instant;

use engagement_text::{Cohesion, CohesionSettings, KeywordSettings, Progress, Result, Semantics, keywords};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(file) = arguments.next() else {
        println!("give a forum's file and some steps, or run benches/forum.py");
        return Ok(());
    };
    let (posts, authors) = csv_forum::read(file);
    let (ends, settings) = (csv_forum::week_ends(&posts), CohesionSettings::default());
    let lsa = CohesionSettings { semantics: Semantics::LSA, ..settings };
    for step in arguments {
        let began = Instant::now();
        match step.as_str() {
            "network" => drop(black_box(Cohesion::of(&posts, authors, &settings, Progress::NONE)?)),
            "weekly" => drop(black_box(Cohesion::weekly(&posts, authors, &ends, &settings, Progress::NONE)?)),
            "keywords" => drop(black_box(keywords(&posts, &ends, &KeywordSettings::default())?)),
            "lsa" => drop(black_box(Cohesion::of(&posts, authors, &lsa, Progress::NONE)?)),
            other => panic!("there is no step {other:?}"),
        }
        println!("{step}: total {:.4} s", began.elapsed().as_secs_f64());
    }
    Ok(())
}
