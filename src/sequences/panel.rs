//! The paper's three classifiers as one learner, which tunes each and picks among them.

use std::collections::BTreeMap;

use engagement_core::{Progress, Table};
use engagement_models::{
    Balance, Balanced, Dimension, Domain, Error, Labelled, Learner, Model, Search, Strategy, Tunable,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::design::FEWEST_IN_BAND;
use super::{Choice, Classifier, ClassifierModel, Method, grove};

const INNER_FOLDS: usize = 3;
const DEPTHS: [usize; 3] = [6, 7, 8];
const NEIGHBOURS: [usize; 5] = [2, 4, 8, 10, 20];
/// Settings are picked on a sample of about this many students, which is more than the paper trained on.
const MOST_TO_TUNE: usize = 600;
/// Each student is compared with every neighbour, so a limit keeps the cost in proportion to the class.
const MOST_NEIGHBOURS: usize = 2000;

pub(super) const FAMILIES: [Method; 3] = [Method::Tree, Method::Forest, Method::Neighbours];

/// The best settings of each of [`FAMILIES`], and the index of the best family. Of equals, the last wins.
fn tune(data: &Labelled, seed: u64) -> Result<([Choice; 3], usize), Error> {
    let few = sample(data, MOST_TO_TUNE, seed);
    let choices = [
        search(&DEPTHS, |of, depth| of.learner = Classifier::Tree { depth: depth as usize }, &few, seed)?,
        grove::best(&DEPTHS, &few, INNER_FOLDS, seed)?,
        search(
            &NEIGHBOURS,
            |of, count| of.learner = Classifier::Neighbours { count: count as usize },
            &few,
            seed,
        )?,
    ];
    let best = (0..choices.len()).max_by(|&a, &b| choices[a].inner_auc.total_cmp(&choices[b].inner_auc));
    Ok((choices, best.unwrap_or(0)))
}

/// Tries the classifier that `set` makes of each of the `sizes`, with every way of balancing.
fn search(
    sizes: &[usize],
    set: fn(&mut Balanced<Classifier>, f64),
    data: &Labelled,
    seed: u64,
) -> Result<Choice, Error> {
    let blank = Balanced { learner: Classifier::Tree { depth: 0 }, balance: Balance::default() };
    let values = sizes.iter().map(|&size| size as f64).collect();
    let space =
        [vec![Dimension { name: "size", domain: Domain::Listed, values, set }], blank.space(0)].concat();
    let search = Search { strategy: Strategy::Grid, folds: INNER_FOLDS };
    let found = search.run_over(&space, &blank, data, seed, Progress::NONE)?;
    Ok(Choice { classifier: found.best.learner, balance: found.best.balance, inner_auc: found.winner.score })
}

fn fit(choice: &Choice, data: &Labelled, seed: u64) -> Result<ClassifierModel, Error> {
    match choice.classifier {
        Classifier::Neighbours { .. } => choice.learner().fit(&sample(data, MOST_NEIGHBOURS, seed), seed),
        _ => choice.learner().fit(data, seed),
    }
}

/// Tunes all three, and fits only the best.
pub(super) fn fit_best(data: &Labelled, seed: u64) -> Result<(Choice, ClassifierModel), Error> {
    let (choices, best) = tune(data, seed)?;
    Ok((choices[best], fit(&choices[best], data, seed)?))
}

pub(super) struct Panel;

#[derive(Serialize, Deserialize)]
pub(super) struct PanelModel {
    /// One for each of [`FAMILIES`].
    members: Vec<ClassifierModel>,
    best: usize,
}

/// What a [`PanelModel`] says of one student: a score for each band.
pub(super) struct Opinions {
    /// By each of [`FAMILIES`].
    pub families: Vec<Vec<f64>>,
    /// By the one that the inner folds favoured.
    pub chosen: Vec<f64>,
}

impl Learner for Panel {
    type Input = Table;
    type Target = usize;
    type Model = PanelModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<PanelModel, Error> {
        let (choices, best) = tune(data, seed)?;
        let members = choices.iter().map(|choice| fit(choice, data, seed)).collect::<Result<_, _>>()?;
        Ok(PanelModel { members, best })
    }
}

impl Model for PanelModel {
    type Input = Table;
    type Output = Opinions;

    fn predict(&self, input: &Table) -> Result<Vec<Opinions>, Error> {
        let found = self.members.iter().map(|member| member.predict(input)).collect::<Result<Vec<_>, _>>()?;
        let opinions = |row: usize| Opinions {
            families: found.iter().map(|scores| scores[row].clone()).collect(),
            chosen: found[self.best][row].clone(),
        };
        Ok((0..input.rows()).map(opinions).collect())
    }

    fn converged(&self) -> bool {
        true
    }
}

/// About `most` random rows, with the bands in proportion and none left too small.
fn sample(data: &Labelled, most: usize, seed: u64) -> Labelled {
    let mut bands = BTreeMap::<usize, Vec<usize>>::new();
    data.target().iter().enumerate().for_each(|(row, &band)| bands.entry(band).or_default().push(row));
    let (random, mut rows) = (&mut Pcg64::seed_from_u64(seed), Vec::new());
    for mut members in bands.into_values() {
        members.shuffle(random);
        members.truncate((members.len() * most).div_ceil(data.target().len()).max(FEWEST_IN_BAND));
        rows.extend(members);
    }
    // They stay shuffled within a band, so that a saved model does not list its students in the order of their names.
    data.select(&rows)
}
