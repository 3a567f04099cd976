//! The paper's three classifiers as one learner, which tunes each and picks among them.

use std::collections::BTreeMap;
use std::fmt;

use engagement_core::{Progress, Table};
use engagement_models::{
    Balanced, DecisionTree, Dimension, Domain, Error, ForestClassifierModel, Labelled, Learner, Model,
    Neighbours, NeighboursModel, Search, Strategy, TreeModel, Tunable,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use super::design::FEWEST_IN_BAND;
use super::grove;
use crate::words::list;

const SEARCH: Search = Search { strategy: Strategy::Grid, folds: 3 };
const DEPTHS: [f64; 3] = [6.0, 7.0, 8.0];
/// Settings are picked on a sample of about this many students, which is more than the paper trained on.
const MOST_TO_TUNE: usize = 600;
/// Each student is compared with every neighbour, so a limit keeps the cost in proportion to the class.
const MOST_NEIGHBOURS: usize = 2000;

pub(super) const FAMILIES: [&str; 3] = ["tree", "forest", "neighbours"];

/// A classifier, with the settings that the inner folds picked for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// `tree`, `forest` or `neighbours`.
    pub family: String,
    /// Each setting's name and value.
    pub settings: Vec<(String, String)>,
    /// Its AUC in the inner folds, which is too high for having won.
    pub inner_auc: f64,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = self.settings.iter().map(|(name, value)| match (name.as_str(), value.as_str()) {
            ("balance", "weights") => "class weights".into(),
            ("balance", way) => format!("{}ing", way.trim_end_matches('e')),
            ("depth", _) => format!("depth {value}"),
            _ => format!("{value} {name}"),
        });
        write!(f, "{}, with {}", label(&self.family).to_lowercase(), list(settings))
    }
}

/// A method's name for readers.
pub(super) fn label(method: &str) -> &'static str {
    match method {
        "tree" => "Decision tree",
        "forest" => "Random forest",
        "neighbours" => "Nearest neighbours",
        "chosen" => "Chosen in training",
        "saved" => "Saved model",
        _ => "Always the largest band",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fitted {
    Tree(TreeModel),
    Forest(ForestClassifierModel),
    Neighbours(NeighboursModel),
}

/// One tuned classifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub choice: Choice,
    model: Fitted,
}

impl Member {
    pub(super) fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        match &self.model {
            Fitted::Tree(model) => model.predict(input),
            Fitted::Forest(model) => model.predict(input),
            Fitted::Neighbours(model) => model.predict(input),
        }
    }
}

pub(super) struct Panel;

#[derive(Serialize, Deserialize)]
pub(super) struct PanelModel([Member; 3]);

impl PanelModel {
    /// The one with the best inner score. Of equals, the last wins.
    fn chosen(&self) -> usize {
        (0..3).max_by(|&a, &b| self.0[a].choice.inner_auc.total_cmp(&self.0[b].choice.inner_auc)).unwrap_or(0)
    }

    pub(super) fn best(&self) -> Member {
        self.0[self.chosen()].clone()
    }
}

impl Learner for Panel {
    type Input = Table;
    type Target = usize;
    type Model = PanelModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<PanelModel, Error> {
        let few = sample(data, MOST_TO_TUNE, seed);
        let tree =
            [grid::<DecisionTree>("depth", &DEPTHS, |of, depth| of.learner.max_depth = Some(depth as usize))];
        let neighbours = [grid::<Neighbours>("neighbours", &[2.0, 4.0, 8.0, 10.0, 20.0], |of, k| {
            of.learner.count = k as usize;
        })];
        Ok(PanelModel([
            tune(FAMILIES[0], &tree, &few, data, seed, Fitted::Tree)?,
            tune_forest(&few, data, seed)?,
            tune(
                FAMILIES[2],
                &neighbours,
                &few,
                &sample(data, MOST_NEIGHBOURS, seed),
                seed,
                Fitted::Neighbours,
            )?,
        ]))
    }
}

impl Model for PanelModel {
    type Input = Table;
    /// The probabilities of each of [`FAMILIES`], and then those of the chosen one again.
    type Output = [Vec<f64>; 4];

    fn predict(&self, input: &Table) -> Result<Vec<Self::Output>, Error> {
        let found = self.0.iter().map(|member| member.predict(input)).collect::<Result<Vec<_>, _>>()?;
        let members = [0, 1, 2, self.chosen()];
        Ok((0..input.rows()).map(|row| members.map(|member| found[member][row].clone())).collect())
    }

    fn converged(&self) -> bool {
        true
    }
}

fn grid<L>(name: &'static str, values: &[f64], set: fn(&mut Balanced<L>, f64)) -> Dimension<Balanced<L>> {
    Dimension { name, domain: Domain::Listed, values: values.to_vec(), set }
}

/// Searches `space` and the ways of balancing on `few`, and fits the best on `all`.
fn tune<L>(
    family: &str,
    space: &[Dimension<Balanced<L>>],
    few: &Labelled,
    all: &Labelled,
    seed: u64,
    wrap: fn(L::Model) -> Fitted,
) -> Result<Member, Error>
where
    L: Learner<Input = Table, Target = usize, Model: Model<Output = Vec<f64>>> + Clone + Default + Send,
{
    let learner = Balanced::<L>::default();
    let space = [space, &learner.space(0)].concat();
    let found = SEARCH.run_over(&space, &learner, few, seed, Progress::NONE)?;
    let choice =
        Choice { family: family.into(), settings: found.winner.settings, inner_auc: found.winner.score };
    Ok(Member { choice, model: wrap(found.best.fit(all, seed)?) })
}

fn tune_forest(few: &Labelled, all: &Labelled, seed: u64) -> Result<Member, Error> {
    let (best, inner_auc) = grove::best(&DEPTHS, few, SEARCH.folds, seed)?;
    let settings = [
        ("trees", best.learner.trees.to_string()),
        ("depth", best.learner.max_depth.unwrap_or_default().to_string()),
        ("balance", format!("{:?}", best.balance).to_lowercase()),
    ];
    let settings = settings.map(|(name, value)| (name.to_owned(), value)).into();
    let choice = Choice { family: FAMILIES[1].into(), settings, inner_auc };
    Ok(Member { choice, model: Fitted::Forest(best.fit(all, seed)?) })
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
