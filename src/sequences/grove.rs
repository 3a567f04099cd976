//! The paper's grid of forests, in which a larger forest reuses the trees of the smaller ones.

use engagement_core::{Progress, Table};
use engagement_models::{
    Balance, Balanced, Error, Fitness, Folds, HeldOut, Labelled, Learner, cross_validate,
};
use rayon::prelude::*;

use super::{Choice, Classifier, ClassifierModel};

const SIZES: [usize; 3] = [100, 150, 200];

/// Each fold's scores for its rows.
type Scores = Vec<HeldOut<usize, Vec<f64>>>;

/// The trees that take a forest from `grown` to `trees`.
struct Stand {
    grown: usize,
    trees: usize,
    depth: usize,
}

impl Learner for Stand {
    type Input = Table;
    type Target = usize;
    type Model = ClassifierModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<ClassifierModel, Error> {
        // The seed changes only here, after balancing, so that every stand sees the same rows and grows other trees.
        let seed = seed ^ ((self.grown as u64) << 32);
        Classifier::Forest { trees: self.trees - self.grown, depth: self.depth }.fit(data, seed)
    }
}

/// The forest with the highest AUC over the folds. Of equals, the first wins.
pub(super) fn best(depths: &[usize], data: &Labelled, folds: usize, seed: u64) -> Result<Choice, Error> {
    let folds = usize::folds(data, folds, seed)?;
    let judge = |(depth, balance): (usize, Balance)| -> Result<Vec<Choice>, Error> {
        let choice = |(trees, scores): (usize, Scores)| {
            Some(Choice {
                classifier: Classifier::Forest { trees, depth },
                balance,
                inner_auc: usize::score(&scores)?,
            })
        };
        Ok(SIZES.into_iter().zip(grow(depth, balance, data, &folds, seed)?).filter_map(choice).collect())
    };
    let balances = [Balance::Weights, Balance::Oversample, Balance::Undersample];
    let settings: Vec<_> =
        depths.iter().flat_map(|&depth| balances.map(|balance| (depth, balance))).collect();
    let found: Vec<_> = settings.into_par_iter().map(judge).collect();
    let found = found.into_iter().collect::<Result<Vec<_>, _>>()?;
    let best = found.into_iter().flatten().rev().max_by(|a, b| a.inner_auc.total_cmp(&b.inner_auc));
    best.ok_or_else(|| Error::Data("no forest has an AUC; check that the grades differ".into()))
}

/// The held-out scores of one forest at each of its [`SIZES`].
fn grow(
    depth: usize,
    balance: Balance,
    data: &Labelled,
    folds: &Folds,
    seed: u64,
) -> Result<Vec<Scores>, Error> {
    let (mut forests, mut grown) = (Vec::<Scores>::new(), 0);
    for trees in SIZES {
        let stand = Balanced { learner: Stand { grown, trees, depth }, balance };
        let mut scores = cross_validate(&stand, folds, seed, Progress::NONE, |split| Ok(data.split(split)))?;
        // A forest's score is the mean of its trees', and so the weighted mean of the old ones' and the new.
        let old = forests.last().into_iter().flatten().flat_map(|fold| &fold.predicted).flatten();
        for (new, old) in scores.iter_mut().flat_map(|fold| &mut fold.predicted).flatten().zip(old) {
            *new += (old - *new) * grown as f64 / trees as f64;
        }
        forests.push(scores);
        grown = trees;
    }
    Ok(forests)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forest_grown_in_stands_is_the_mean_of_all_their_trees() {
        let column = (0..30).map(|row| f64::from(row * 7 % 30)).collect::<Vec<_>>();
        let bands = (0..30).map(|row| usize::from(row % 3 == 0)).collect();
        let data = Labelled::new(Table::new().with("x", column).unwrap(), bands).unwrap();
        let (folds, balance) = (usize::folds(&data, 3, 1).unwrap(), Balance::Undersample);
        let flat =
            |scores: &Scores| scores.iter().flat_map(|fold| fold.predicted.concat()).collect::<Vec<_>>();
        let [first, second, third] = [(0, 100), (100, 150), (150, 200)].map(|(grown, trees)| {
            let stand = Balanced { learner: Stand { grown, trees, depth: 6 }, balance };
            flat(&cross_validate(&stand, &folds, 1, Progress::NONE, |split| Ok(data.split(split))).unwrap())
        });
        assert_ne!(second, third);

        let forests = grow(6, balance, &data, &folds, 1).unwrap();
        assert_eq!(flat(&forests[0]), first);
        for (i, found) in flat(&forests[2]).into_iter().enumerate() {
            assert!((found - (2.0 * first[i] + second[i] + third[i]) / 4.0).abs() < 1e-12);
        }
    }
}
