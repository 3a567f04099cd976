//! The paper's grid of forests, in which a larger forest reuses the trees of the smaller ones.

use engagement_core::{Progress, Table};
use engagement_models::{
    Balance, Balanced, Error, Fitness, Folds, ForestClassifier, ForestClassifierModel, HeldOut, Labelled,
    Learner, cross_validate,
};
use rayon::prelude::*;

/// Each size of forest, with the size before it.
const SIZES: [(usize, usize); 3] = [(0, 100), (100, 150), (150, 200)];

/// The trees that are added to a forest that has `grown` already. They see the same balanced rows as those did.
struct Stand {
    forest: ForestClassifier,
    grown: usize,
}

impl Learner for Stand {
    type Input = Table;
    type Target = usize;
    type Model = ForestClassifierModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<ForestClassifierModel, Error> {
        self.forest.fit(data, seed ^ ((self.grown as u64) << 32))
    }
}

/// The forest with the highest AUC over the folds, and that AUC. Of equals, the first wins.
pub(super) fn best(
    depths: &[f64],
    data: &Labelled,
    folds: usize,
    seed: u64,
) -> Result<(Balanced<ForestClassifier>, f64), Error> {
    let folds = usize::folds(data, folds, seed)?;
    let balances = [Balance::Weights, Balance::Oversample, Balance::Undersample];
    let settings: Vec<_> =
        depths.iter().flat_map(|&depth| balances.map(|balance| (depth, balance))).collect();
    let found: Vec<_> = settings
        .into_par_iter()
        .map(|(depth, balance)| grow(depth as usize, balance, data, &folds, seed))
        .collect();
    let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    let best = found.into_iter().flatten().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    best.ok_or_else(|| Error::Data("no forest has an AUC; check that the grades differ".into()))
}

/// Every size of one forest, with its AUC.
fn grow(
    depth: usize,
    balance: Balance,
    data: &Labelled,
    folds: &Folds,
    seed: u64,
) -> Result<Vec<(Balanced<ForestClassifier>, f64)>, Error> {
    let forest = |trees| ForestClassifier { trees, max_depth: Some(depth), ..ForestClassifier::default() };
    let (mut so_far, mut scored) = (Vec::<HeldOut<usize, Vec<f64>>>::new(), Vec::new());
    for (grown, trees) in SIZES {
        let stand = Balanced { learner: Stand { forest: forest(trees - grown), grown }, balance };
        let mut found = cross_validate(&stand, folds, seed, Progress::NONE, |split| Ok(data.split(split)))?;
        let old = so_far.iter().flat_map(|fold| &fold.predicted).flatten();
        for (new, old) in found.iter_mut().flat_map(|fold| &mut fold.predicted).flatten().zip(old) {
            *new += (old - *new) * grown as f64 / trees as f64;
        }
        scored.extend(usize::score(&found).map(|auc| (Balanced { learner: forest(trees), balance }, auc)));
        so_far = found;
    }
    Ok(scored)
}
