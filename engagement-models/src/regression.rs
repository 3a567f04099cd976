//! The regression learners behind one type, for choosing among them at run time.

use engagement_stats::{Table, nearest};
use serde::{Deserialize, Serialize};

use crate::{
    Dataset, ElasticNetCv, Error, Forest, ForestModel, ForestOob, Gam, GamModel, Learner, LinearModel, Model,
    PcrCv, ReducedGam, ReducedGamModel, SvrCv, SvrModel,
};

/// Any of the regression learners that need no tuning from outside. Parse one of [`NAMES`](Self::NAMES) for its
/// default settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Regression {
    /// `ridge`, `lasso` or `elastic-net`.
    ElasticNet(ElasticNetCv),
    /// `pcr`.
    Pcr(PcrCv),
    /// `svr-linear` or `svr-rbf`.
    Svr(SvrCv),
    /// `forest`.
    Forest(Forest),
    /// A forest that is tuned out of bag.
    ForestOob(ForestOob),
    /// `gam`.
    Gam(Gam),
    /// `reduced-gam`.
    ReducedGam(ReducedGam),
}

/// A fitted [`Regression`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RegressionModel {
    /// A penalised or principal component regression.
    Linear(LinearModel),
    /// A support vector regression.
    Svr(SvrModel),
    /// A random forest.
    Forest(ForestModel),
    /// A generalised additive model.
    Gam(GamModel),
    /// The same, with the features that were selected.
    ReducedGam(ReducedGamModel),
}

impl Regression {
    /// The names that can be parsed.
    pub const NAMES: [&str; 9] =
        ["ridge", "lasso", "elastic-net", "pcr", "svr-linear", "svr-rbf", "forest", "gam", "reduced-gam"];
}

impl std::str::FromStr for Regression {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name {
            "ridge" => Self::ElasticNet(ElasticNetCv::ridge()),
            "lasso" => Self::ElasticNet(ElasticNetCv::lasso()),
            "elastic-net" => Self::ElasticNet(ElasticNetCv::default()),
            "pcr" => Self::Pcr(PcrCv::default()),
            "svr-linear" => Self::Svr(SvrCv::linear()),
            "svr-rbf" => Self::Svr(SvrCv::rbf()),
            "forest" => Self::Forest(Forest::default()),
            "gam" => Self::Gam(Gam::default()),
            "reduced-gam" => Self::ReducedGam(ReducedGam::default()),
            _ => {
                let remedy = nearest(name, Self::NAMES)
                    .map_or(format!("use one of {}", Self::NAMES.join(", ")), |near| {
                        format!("did you mean `{near}`?")
                    });
                return Err(Error::Setting {
                    name: "model",
                    problem: format!("cannot be `{name}`; {remedy}"),
                });
            }
        })
    }
}

impl Learner for Regression {
    type Input = Table;
    type Target = f64;
    type Model = RegressionModel;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<RegressionModel, Error> {
        match self {
            Self::ElasticNet(learner) => learner.fit(data, seed).map(RegressionModel::Linear),
            Self::Pcr(learner) => learner.fit(data, seed).map(RegressionModel::Linear),
            Self::Svr(learner) => learner.fit(data, seed).map(RegressionModel::Svr),
            Self::Forest(learner) => learner.fit(data, seed).map(RegressionModel::Forest),
            Self::ForestOob(learner) => learner.fit(data, seed).map(RegressionModel::Forest),
            Self::Gam(learner) => learner.fit(data, seed).map(RegressionModel::Gam),
            Self::ReducedGam(learner) => learner.fit(data, seed).map(RegressionModel::ReducedGam),
        }
    }
}

impl Model for RegressionModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        match self {
            Self::Linear(model) => model.predict(input),
            Self::Svr(model) => model.predict(input),
            Self::Forest(model) => model.predict(input),
            Self::Gam(model) => model.predict(input),
            Self::ReducedGam(model) => model.predict(input),
        }
    }

    fn converged(&self) -> bool {
        match self {
            Self::Linear(model) => model.converged(),
            Self::Svr(model) => model.converged(),
            Self::Forest(model) => model.converged(),
            Self::Gam(model) => model.converged(),
            Self::ReducedGam(model) => model.converged(),
        }
    }
}
