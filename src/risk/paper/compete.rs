//! The searches and the untuned classifiers, on one week's data.

use engagement_core::{Cancelled, Progress};
use engagement_models::{Classifier, Contest, Labelled, Learner, Model, Search, Strategy};
use engagement_stats::auc;
use serde::Serialize;

use super::PaperOptions;
use crate::{Error, tune};

/// The searches, and then each family with its default settings.
pub(super) const METHODS: [&str; 8] =
    ["genetic", "grid", "random", "tree", "forest", "logistic", "adaboost", "mlp"];
pub(super) const SEARCHES: usize = 3;

/// How one of the paper's methods did in one week.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PaperEntry {
    /// `genetic`, `grid` or `random` for a search, or else the name of an untuned family.
    pub method: &'static str,
    /// Its AUC on students whom no search saw.
    pub auc: f64,
    /// The winner's fitness, which is what the paper reports.
    pub auc_in_search: Option<f64>,
    /// The number of candidates that it scored.
    pub candidates: usize,
    /// The classifier that was tested.
    pub winner: Classifier,
    /// The settings that the search chose, rounded.
    pub settings: String,
    #[serde(skip)]
    pub(super) scores: Vec<f64>,
}

/// An entry for each of [`METHODS`]. `test` holds both classes.
pub(super) fn run(
    train: &Labelled,
    test: &Labelled,
    options: &PaperOptions,
    progress: Progress<'_>,
) -> Result<Vec<PaperEntry>, Error> {
    let families = Classifier::defaults();
    let labels: Vec<bool> = test.target().iter().map(|&class| class == 1).collect();
    let measure = |method, winner: Classifier| {
        let predicted = winner.fit(train, options.seed)?.predict(test.input())?;
        let scores: Vec<f64> = predicted.into_iter().map(|classes| classes[1]).collect();
        let auc = auc(&scores, &labels).unwrap_or(f64::NAN);
        let settings = String::new();
        Ok::<_, Error>(PaperEntry {
            method,
            auc,
            auc_in_search: None,
            candidates: 1,
            winner,
            settings,
            scores,
        })
    };
    let search = |stage: usize, strategy: &dyn Fn(usize) -> Strategy| {
        let run = |family: usize| {
            let search = Search { strategy: strategy(family), ..Search::default() };
            let (part, parts) = (stage * families.len() + family, SEARCHES * families.len());
            let contest = progress.part("Trying settings", part, parts, |part| {
                Contest::run(&families[family..=family], &search, train, options.seed, part)
            })?;
            if contest.stopped_early { Err(Cancelled.into()) } else { Ok(contest) }
        };
        (0..families.len()).map(run).collect::<Result<Vec<Contest>, Error>>()
    };
    let &PaperOptions { population, generations, .. } = options;
    let genetic = search(0, &|_| Strategy::Genetic { population, generations })?;
    let grid = search(1, &|_| Strategy::Grid)?;
    let random = search(2, &|family| Strategy::Random { candidates: genetic[family].trials.len() })?;

    let mut entries = Vec::new();
    for (method, contests) in METHODS.into_iter().zip([genetic, grid, random]) {
        let best = contests.iter().rev().max_by(|a, b| a.winning.score.total_cmp(&b.winning.score));
        let Some(Contest { winner, winning, .. }) = best else { continue };
        entries.push(PaperEntry {
            auc_in_search: Some(winning.score),
            candidates: contests.iter().map(|contest| contest.trials.len()).sum(),
            settings: tune::short_settings(winning),
            ..measure(method, winner.clone())?
        });
    }
    for family in families {
        entries.push(measure(family.family(), family)?);
    }
    Ok(entries)
}
