//! Boosted classification trees.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::bagging::check_count;
use super::bins::bin_columns;
use super::classifier::{grower, pool, require_sound};
use super::decision_tree::DecisionTree;
use super::tree::Tree;
use crate::classes::Examples;
use crate::error::require;
use crate::prepare::Encoder;
use crate::{Dimension, Domain, Error, Labelled, Learner, Model, Table, Tunable};

const HIGHEST_RATE: f64 = 100.0;

/// AdaBoost for two or more classes (SAMME): a vote of small [`DecisionTree`]s, each of which attends to the rows
/// that those before it got wrong.
///
/// With K classes that have rows, a tree that misclassifies a share e of the weight gets a vote of
/// α = rate × (ln((1 − e) / e) + ln(K − 1)), and the weights of its mistakes are multiplied by exp(α). Boosting ends
/// early at a tree with no mistakes, which gets a vote of 1, or at one that is no better than chance, which is dropped.
///
/// If class k has a share sₖ of the votes, its probability is proportional to exp(K sₖ / (K − 1)²), as in
/// scikit-learn. That ranks rows well but is not calibrated: with two classes it stays between 0.11 and 0.89. A class
/// with no rows gets 0, and if no tree beats chance, the others are equally likely.
///
/// # Errors
///
/// Besides the errors of every [`Learner`], fitting fails if all the rows are of one class, or if rows times rounds
/// exceed 10⁹.
///
/// # Examples
///
/// ```
/// use engagement_models::{Dataset, AdaBoost, Learner, Model, Table};
///
/// let warmth: Vec<f64> = (-30..30).map(f64::from).collect();
/// let is_frozen = warmth.iter().map(|&warmth| usize::from(warmth < 0.0)).collect();
/// let data = Dataset::new(Table::new().with("warmth", warmth)?, is_frozen)?;
///
/// let model = AdaBoost::default().fit(&data, 1)?;
/// let probabilities = model.predict(&Table::new().with("warmth", vec![-12.0, 12.0])?)?;
/// assert!(probabilities[0][1] > 0.8 && probabilities[1][1] < 0.2);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdaBoost {
    /// The most trees, from 1 to 100,000. The default is 50.
    pub rounds: usize,
    /// The factor on each vote, over 0 and at most 100. The default is 1; lower rates need more rounds.
    pub rate: f64,
    /// The most splits between a tree's root and a leaf: at least 1, which is the default.
    pub max_depth: usize,
}

impl Default for AdaBoost {
    fn default() -> Self {
        Self { rounds: 50, rate: 1.0, max_depth: 1 }
    }
}

impl AdaBoost {
    /// The trees, and their votes. `classes` counts only those that have rows.
    fn boost(&self, examples: &Examples, classes: f64, seed: u64) -> (Vec<Tree<usize>>, Vec<f64>) {
        let (Examples { matrix, labels, .. }, random) = (examples, &mut Pcg64Mcg::seed_from_u64(seed));
        let settings = DecisionTree { max_depth: Some(self.max_depth), ..DecisionTree::default() };
        let (columns, draws) = (bin_columns(matrix), vec![1; labels.len()]);
        let mut grow = grower(&columns, settings.classes(examples), settings.limits());
        let mut weights = examples.weights.clone().unwrap_or_else(|| vec![1.0; labels.len()]);
        let (mut trees, mut votes) = (Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            let total: f64 = weights.iter().sum();
            // The floor lets a row that has long been easy matter again.
            weights.iter_mut().for_each(|weight| *weight = (*weight / total).max(f64::EPSILON));
            let tree = grow(&draws, Some(&weights), random).map(likeliest);
            let is_right = |(row, label)| usize::from(tree.predict(|column| matrix[(row, column)]) == label);
            let outcomes: Vec<usize> = labels.iter().enumerate().map(is_right).collect();
            let mut sums = [0.0; 2];
            outcomes.iter().zip(&weights).for_each(|(&outcome, weight)| sums[outcome] += weight);
            let [wrong, right] = sums;
            let odds = right / wrong * (classes - 1.0);
            // The margin keeps rounding from passing chance off as skill.
            if odds <= 1.0 + 1e-12 {
                break;
            }
            trees.push(tree);
            if wrong == 0.0 {
                votes.push(1.0);
                break;
            }
            let vote = self.rate * odds.ln();
            votes.push(vote);
            // Lowering the rows that were right cannot overflow, as raising the others could.
            let factors = [1.0, (-vote).exp()];
            weights.iter_mut().zip(outcomes).for_each(|(weight, outcome)| *weight *= factors[outcome]);
        }
        (trees, votes)
    }
}

/// Of equals, the first.
fn likeliest(shares: Vec<f64>) -> usize {
    (0..shares.len()).fold(0, |best, class| if shares[class] > shares[best] { class } else { best })
}

impl Learner for AdaBoost {
    type Input = Table;
    type Target = usize;
    type Model = AdaBoostModel;

    fn fit(&self, data: &Labelled, seed: u64) -> Result<AdaBoostModel, Error> {
        check_count("rounds", self.rounds, 1, data.target().len())?;
        let problem = format!("must be over 0 and at most {HIGHEST_RATE}");
        require(self.rate > 0.0 && self.rate <= HIGHEST_RATE, "rate", &problem)?;
        require(self.max_depth >= 1, "max_depth", "must be at least 1")?;
        let examples = Examples::new(data, false)?;
        let has_rows: Vec<bool> =
            (0..examples.classes).map(|class| examples.labels.contains(&class)).collect();
        let (trees, votes) = self.boost(&examples, count(&has_rows), seed);
        Ok(AdaBoostModel { settings: self.clone(), encoder: examples.encoder, has_rows, votes, trees })
    }
}

fn count(has_rows: &[bool]) -> f64 {
    has_rows.iter().copied().map(f64::from).sum()
}

impl Tunable for AdaBoost {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        vec![
            Dimension {
                name: "rounds",
                domain: Domain::Whole(10, 300),
                values: vec![50.0, 200.0],
                set: |boost, rounds| boost.rounds = rounds as usize,
            },
            Dimension {
                name: "rate",
                domain: Domain::Log(0.01, 2.0),
                values: vec![0.03, 0.2, 1.0],
                set: |boost, rate| boost.rate = rate,
            },
            Dimension {
                name: "max_depth",
                domain: Domain::Whole(1, 3),
                values: vec![1.0, 2.0, 3.0],
                set: |boost, depth| boost.max_depth = depth as usize,
            },
        ]
    }
}

/// A fitted [`AdaBoost`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdaBoostModel {
    settings: AdaBoost,
    encoder: Encoder,
    /// For each class.
    has_rows: Vec<bool>,
    votes: Vec<f64>,
    /// Their leaves are classes.
    trees: Vec<Tree<usize>>,
}

impl AdaBoostModel {
    /// The settings that it was fitted with.
    pub fn settings(&self) -> &AdaBoost {
        &self.settings
    }

    /// Each tree's vote α. There are fewer than [`AdaBoost::rounds`] if boosting ended early.
    pub fn votes(&self) -> &[f64] {
        &self.votes
    }
}

impl Model for AdaBoostModel {
    type Input = Table;
    type Output = Vec<f64>;

    fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
        let Self { has_rows, votes, trees, .. } = self;
        let (matrix, classes, total) =
            (self.encoder.encode(input)?, count(has_rows), votes.iter().sum::<f64>());
        require_sound(
            classes >= 2.0
                && votes.len() == trees.len()
                && total.is_finite()
                && votes.iter().all(|&vote| vote >= 0.0)
                && trees.iter().all(|tree| tree.fits(matrix.ncols(), |&class| class < has_rows.len())),
        )?;
        let mut rows = pool(trees, &matrix, has_rows.len(), |sums, tree, &class| sums[class] += votes[tree]);
        let scale = classes / (classes - 1.0).powi(2) / total.max(f64::MIN_POSITIVE);
        for row in &mut rows {
            row.iter_mut()
                .zip(has_rows)
                .for_each(|(sum, &has_rows)| *sum = f64::from(has_rows) * (scale * *sum).exp());
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|odds| *odds /= total);
        }
        Ok(rows)
    }

    /// Always true, since there is no tolerance to reach.
    fn converged(&self) -> bool {
        true
    }
}
