//! Scores random candidates of each family by 10-fold AUC: `cargo bench --bench tuner -- TABLE.csv [CANDIDATES]`.
//!
//! The table's classes are 0 and 1, in the column `y`. It prints a line of JSON for each family, which `tuner.py`
//! replays in scikit-learn.

#![expect(clippy::print_stdout)]

use std::time::Instant;

use engagement::core::Progress;
use engagement::io::read_table;
use engagement::models::{Classifier, Contest, Labelled, Search, Strategy};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let Some(path) = arguments.next() else { return Ok(()) };
    let candidates = arguments.next().map_or(Ok(20), |count| count.parse())?;
    let table = read_table(path, &["y"])?.table;
    let classes = table.numeric("y")?.iter().map(|&class| class as usize).collect();
    let data = Labelled::new(table.retain(|name, _| name != "y"), classes)?;
    for family in Classifier::defaults() {
        let (search, began) =
            (Search { strategy: Strategy::Random { candidates }, folds: 10 }, Instant::now());
        let contest = Contest::run(std::slice::from_ref(&family), &search, &data, 1, Progress::NONE)?;
        let trials: Vec<_> = contest.trials.iter().map(|(_, trial)| trial).collect();
        println!(
            "{}",
            serde_json::json!({ "family": family.family(), "seconds": began.elapsed().as_secs_f64(), "trials": trials })
        );
    }
    Ok(())
}
