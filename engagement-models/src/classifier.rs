//! The five families of classifier behind one type, and the contest between them.

use std::fmt;
use std::str::FromStr;

use engagement_stats::{Progress, Table};
use serde::{Deserialize, Serialize};

use crate::{
    AdaBoost, AdaBoostModel, DecisionTree, DecisionTreeModel, Error, ForestClassifier, ForestClassifierModel,
    Labelled, Learner, Logistic, LogisticModel, Mlp, MlpModel, Model, Outcome, Search, Trial,
};

/// Declares the two enums, whose every method does the same for each family.
macro_rules! families {
    ($($name:literal: $family:ident($learner:ty) -> $model:ty,)*) => {
        /// Any of the classifiers. Parse one of [`NAMES`](Self::NAMES) for its default settings; it displays as that name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Classifier {
            $(#[doc = concat!("`", $name, "`.")] #[serde(rename = $name)] $family($learner),)*
        }

        /// A fitted [`Classifier`].
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum ClassifierModel {
            $(#[doc = concat!("`", $name, "`.")] #[serde(rename = $name)] $family($model),)*
        }

        impl Classifier {
            /// The names that can be parsed.
            pub const NAMES: [&str; 5] = [$($name),*];

            /// Each family with its default settings.
            pub fn defaults() -> [Self; 5] {
                [$(Self::$family(<$learner>::default())),*]
            }

            /// Its family's name.
            pub fn family(&self) -> &'static str {
                match self {
                    $(Self::$family(_) => $name,)*
                }
            }

            /// The best of its family, the trials, and whether the search stopped early.
            fn search(&self, search: &Search, data: &Labelled, seed: u64, progress: Progress<'_>) -> Result<(Self, Vec<Trial>, bool), Error> {
                match self {
                    $(Self::$family(learner) => {
                        let Outcome { best, trials, stopped_early, .. } = search.run(learner, data, seed, progress)?;
                        Ok((Self::$family(best), trials, stopped_early))
                    })*
                }
            }
        }

        impl Learner for Classifier {
            type Input = Table;
            type Target = usize;
            type Model = ClassifierModel;

            fn fit(&self, data: &Labelled, seed: u64) -> Result<ClassifierModel, Error> {
                match self {
                    $(Self::$family(learner) => learner.fit(data, seed).map(ClassifierModel::$family),)*
                }
            }
        }

        impl Model for ClassifierModel {
            type Input = Table;
            type Output = Vec<f64>;

            fn predict(&self, input: &Table) -> Result<Vec<Vec<f64>>, Error> {
                match self {
                    $(Self::$family(model) => model.predict(input),)*
                }
            }

            fn converged(&self) -> bool {
                match self {
                    $(Self::$family(model) => model.converged(),)*
                }
            }
        }
    };
}

families! {
    "tree": Tree(DecisionTree) -> DecisionTreeModel,
    "forest": Forest(ForestClassifier) -> ForestClassifierModel,
    "logistic": Logistic(Logistic) -> LogisticModel,
    "adaboost": AdaBoost(AdaBoost) -> AdaBoostModel,
    "mlp": Mlp(Mlp) -> MlpModel,
}

impl FromStr for Classifier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let problem = || format!("cannot be `{name}`; use one of {}", Self::NAMES.join(", "));
        Self::defaults()
            .into_iter()
            .find(|found| found.family() == name)
            .ok_or_else(|| Error::Setting { name: "family", problem: problem() })
    }
}

impl fmt::Display for Classifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.family())
    }
}

/// The result of searching several families, each on its own and on the same folds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The best of all.
    pub winner: Classifier,
    /// Its trial. The score is the highest of many, and so too high: measure the winner on other rows.
    pub winning: Trial,
    /// Every trial, with its family.
    pub trials: Vec<(&'static str, Trial)>,
    /// Whether `progress` stopped the search, so that this is the best so far.
    pub stopped_early: bool,
}

impl Contest {
    /// Searches each family's settings, and picks the highest cross-validated AUC.
    ///
    /// # Errors
    ///
    /// Those of [`Search::run`], or if there are no families.
    pub fn run(
        families: &[Classifier],
        search: &Search,
        data: &Labelled,
        seed: u64,
        progress: Progress<'_>,
    ) -> Result<Self, Error> {
        let (mut best, mut all, mut stopped_early) = (None::<(Classifier, Trial)>, Vec::new(), false);
        for (index, family) in families.iter().enumerate() {
            let run = |part: Progress<'_>| family.search(search, data, seed, part);
            let (learner, trials, stopped) =
                match progress.part("Trying settings", index, families.len(), run) {
                    Err(Error::Cancelled(_)) if best.is_some() => (family.clone(), Vec::new(), true),
                    found => found?,
                };
            let top = trials.iter().rev().max_by(|a, b| a.score.total_cmp(&b.score));
            if let Some(top) = top.filter(|top| best.as_ref().is_none_or(|(_, best)| top.score > best.score))
            {
                best = Some((learner, top.clone()));
            }
            all.extend(trials.into_iter().map(|trial| (family.family(), trial)));
            stopped_early = stopped;
            if stopped {
                break;
            }
        }
        let (winner, winning) = best
            .ok_or_else(|| Error::Setting { name: "families", problem: "must have at least one".into() })?;
        Ok(Self { winner, winning, trials: all, stopped_early })
    }
}
