//! Prints the seconds from a course's transition counts to its communities: the best of five runs, or of one if that
//! takes over five seconds.

#![expect(clippy::print_stdout)]

use std::time::Instant;

use engagement::Cohort;
use engagement::communities::transition_counts;
use engagement::graph::{Communities, Progress};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(course) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("give a course: cargo bench --bench communities -- course.toml");
        return Ok(());
    };
    let counts = transition_counts(&Cohort::open(course)?.course().view())?;
    let (first, mut best) = (Instant::now(), f64::INFINITY);
    for _ in (0..5).take_while(|_| first.elapsed().as_secs() < 5) {
        let began = Instant::now();
        std::hint::black_box(Communities::default().run(&counts, Progress::NONE)?);
        best = best.min(began.elapsed().as_secs_f64());
    }
    println!("{best}");
    Ok(())
}
