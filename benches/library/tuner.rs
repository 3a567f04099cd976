//! Scores random candidates of each family by 10-fold AUC.
//!
//! The table's classes are 0 and 1, in the column `y`. It prints a line of JSON for each family, which `tuner.py`
//! replays in scikit-learn.

use std::time::Instant;

use engagement::core::Progress;
use engagement::io::read_table;
use engagement::models::{Classifier, Contest, Labelled, Search, Strategy};

use crate::Result;

pub(crate) fn run(path: &str, candidates: usize) -> Result {
    let table = read_table(path, &["y"])?.table;
    let classes = table.numeric("y")?.iter().map(|&class| class as usize).collect();
    let data = Labelled::new(table.retain(|name, _| name != "y"), classes)?;
    let search = Search { strategy: Strategy::Random { candidates }, folds: 10 };
    for family in Classifier::defaults() {
        let began = Instant::now();
        let contest = Contest::run(std::slice::from_ref(&family), &search, &data, 1, Progress::NONE)?;
        let seconds = began.elapsed().as_secs_f64();
        let trials: Vec<_> = contest.trials.iter().map(|(_, trial)| trial).collect();
        println!(
            "{}",
            serde_json::json!({ "family": family.family(), "seconds": seconds, "trials": trials })
        );
    }
    Ok(())
}
