//! Evening out classes, on the training rows alone.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::{Dataset, Dimension, Domain, Error, Learner, Rows, Tunable};

/// How [`Balanced`] evens out the classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Balance {
    /// Scales the rows' weights so that every class has the same total.
    #[default]
    Weights,
    /// Keeps every row, and adds random copies until each class has as many as the largest.
    Oversample,
    /// Keeps, of each class, as many random rows as the smallest has.
    Undersample,
}

/// A classifier whose training rows are balanced first.
///
/// Copying rows before they are split into folds puts a test row's copies among the training rows, and pure noise
/// then scores well. As part of the learner, balancing happens inside every fold. A row and its copies are one
/// [group](Dataset::with_groups), so a learner that tunes itself keeps them together too.
///
/// The model is the inner learner's. Its probabilities are those of a world in which the classes are equally common.
///
/// ```
/// use engagement_models::{Balance, Balanced, Dataset, Learner, Model, Neighbours, Table};
///
/// let data = Dataset::new(Table::new().with("x", vec![1.0, 2.0, 3.0, 4.0])?, vec![0, 0, 0, 1])?;
/// let learner = Balanced { learner: Neighbours { count: 6 }, balance: Balance::Oversample };
/// assert_eq!(learner.fit(&data, 1)?.predict(data.input())?[0], [0.5, 0.5]);
/// # Ok::<(), engagement_models::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Balanced<L> {
    /// The classifier.
    pub learner: L,
    /// The way of balancing.
    pub balance: Balance,
}

impl<L: Learner<Input: Rows, Target = usize>> Learner for Balanced<L> {
    type Input = L::Input;
    type Target = usize;
    type Model = L::Model;

    fn fit(&self, data: &Dataset<L::Input, usize>, seed: u64) -> Result<L::Model, Error> {
        let mut classes = BTreeMap::<usize, Vec<usize>>::new();
        data.target().iter().enumerate().for_each(|(row, &class)| classes.entry(class).or_default().push(row));
        let sizes = classes.values().map(Vec::len);
        let (smallest, largest) = (sizes.clone().min().unwrap_or(0), sizes.max().unwrap_or(0));
        let random = &mut Pcg64::seed_from_u64(seed);
        let mut rows = Vec::new();
        for members in classes.values() {
            match self.balance {
                Balance::Weights => rows.extend(members),
                Balance::Oversample => {
                    let copies = (members.len()..largest).map(|_| members[random.random_range(0..members.len())]);
                    rows.extend(members.iter().copied().chain(copies));
                }
                Balance::Undersample => rows.extend(members.sample(random, smallest)),
            }
        }
        rows.sort_unstable();

        let mut picked = data.select(&rows);
        if self.balance == Balance::Weights {
            let weight = |row: usize| data.weights().map_or(1.0, |weights| weights[row]);
            let total = |(&class, members): (&usize, &Vec<usize>)| (class, members.iter().copied().map(weight).sum());
            let totals: BTreeMap<usize, f64> = classes.iter().map(total).collect();
            picked = picked.with_weights(rows.iter().map(|&row| weight(row) / totals[&data.target()[row]]).collect())?;
        } else if self.balance == Balance::Oversample && data.groups().is_none() {
            picked = picked.with_groups(rows.clone())?;
        }
        self.learner.fit(&picked, seed).map_err(|error| error.renumber(&rows))
    }
}

/// The space is the way of balancing. To search the inner learner's settings too, add dimensions for them.
impl<L: Learner<Input: Rows, Target = usize> + Clone + Send> Tunable for Balanced<L> {
    fn space(&self, _features: usize) -> Vec<Dimension<Self>> {
        vec![Dimension {
            name: "balance",
            domain: Domain::Named(&["weights", "oversample", "undersample"]),
            values: vec![0.0, 1.0, 2.0],
            set: |learner, index| {
                learner.balance = match index as usize {
                    0 => Balance::Weights,
                    1 => Balance::Oversample,
                    _ => Balance::Undersample,
                };
            },
        }]
    }
}
