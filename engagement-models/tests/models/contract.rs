//! What every learner promises.

use engagement_models::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::assert_close;

/// Made-up counts `x0`, `x1`, … and a factor, with a target that follows the first two counts.
pub(crate) fn counts(rows: usize, columns: usize, seed: u64) -> Dataset {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let mut table = Table::new()
        .with("kind", (0..rows).map(|row| Some(["a", "b", "c"][row % 3])).collect::<Factor>())
        .unwrap();
    let mut target: Vec<f64> = (0..rows).map(|_| 50.0 + rng.random::<f64>()).collect();
    for column in 0..columns {
        let values: Vec<f64> = (0..rows).map(|_| (40.0 * rng.random::<f64>().powi(2)).floor()).collect();
        target.iter_mut().zip(&values).filter(|_| column < 2).for_each(|(y, x)| *y += 3.0 * x.sqrt());
        table = table.with(format!("x{column}"), values).unwrap();
    }
    Dataset::new(table, target).unwrap()
}

fn with_column(data: &Dataset, name: &str, values: Vec<f64>) -> Dataset {
    Dataset::new(data.input().clone().with(name, values).unwrap(), data.target().to_vec()).unwrap()
}

fn keeps_the_contract<L: Learner<Input = Table, Target = f64, Model: Model<Output = f64>>>(learner: L) {
    let (data, unseen) = (counts(60, 4, 1), counts(30, 4, 2));
    let fit_and_predict = |data: &Dataset| learner.fit(data, 7).and_then(|model| model.predict(data.input()));
    let model = learner.fit(&data, 7).unwrap();
    let expected = model.predict(unseen.input()).unwrap();
    assert!(
        model.converged() && Accuracy::of(unseen.target().iter().copied().zip(expected.clone())).r2 > 0.4
    );

    // Saving, loading and the number of threads change nothing.
    let saved = save(&model).unwrap();
    assert_eq!(load::<L::Model>(&saved).unwrap().predict(unseen.input()).unwrap(), expected);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| save(&learner.fit(&data, 7).unwrap()).unwrap()) == saved);
    }

    // Columns and levels match by name.
    let reversed: Vec<usize> = (0..30).rev().collect();
    let kinds: Factor = reversed.iter().map(|row| Some(["a", "b", "c"][row % 3])).collect();
    let mut other = Table::new().with("extra", vec![f64::NAN; 30]).unwrap();
    for name in ["x3", "x2", "x1", "x0"] {
        other = other.with(name, unseen.input().select(&reversed).numeric(name).unwrap().to_vec()).unwrap();
    }
    assert_close(
        &model.predict(&other.with("kind", kinds).unwrap()).unwrap(),
        &expected.select(&reversed),
        1e-9,
    );
    let lacking = unseen.input().clone().retain(|name, _| name != "x0");
    assert!(matches!(model.predict(&lacking), Err(Error::Column { name, .. }) if name == "x0"));
    assert!(model.predict(&unseen.input().select(&[])).unwrap().is_empty());

    // A missing or infinite value is refused with its place.
    for bad in [f64::NAN, f64::INFINITY] {
        let column = |rows: usize| (0..rows).map(|row| if row == 5 { bad } else { 1.0 }).collect::<Vec<_>>();
        let is_placed = |result: Result<Vec<f64>, Error>, name: &str| matches!(result, Err(Error::Value { row: 5, column, .. }) if column == name);
        assert!(is_placed(fit_and_predict(&with_column(&data, "bad", column(60))), "bad"));
        assert!(is_placed(
            fit_and_predict(&Dataset::new(data.input().clone(), column(60)).unwrap()),
            "target"
        ));
        assert!(is_placed(model.predict(&lacking.clone().with("x0", column(30)).unwrap()), "x0"));
    }

    // Useless columns do no harm.
    let copy = data.input().numeric("x0").unwrap().to_vec();
    let cluttered = with_column(
        &with_column(&with_column(&data, "copy", copy), "zero", vec![0.0; 60]),
        "constant",
        vec![0.1; 60],
    );
    assert!(Accuracy::of(data.target().iter().copied().zip(fit_and_predict(&cluttered).unwrap())).r2 > 0.4);
    assert_close(
        &fit_and_predict(&Dataset::new(data.input().clone(), vec![2.5; 60]).unwrap()).unwrap(),
        &[2.5; 60],
        1e-9,
    );
    let weighted = data.clone().with_weights((1..=60).map(f64::from).collect()).unwrap();
    assert_ne!(fit_and_predict(&weighted).unwrap(), fit_and_predict(&data).unwrap());

    // Awkward shapes work, or say why not.
    for awkward in [
        counts(12, 30, 3),
        counts(2, 3, 4),
        Dataset::new(Table::with_rows(60), data.target().to_vec()).unwrap(),
    ] {
        match fit_and_predict(&awkward) {
            Ok(predictions) => {
                assert!(predictions.iter().all(|value| (40.0..100.0).contains(value)), "{predictions:?}");
            }
            Err(error) => assert!(matches!(error, Error::Data(_)) && awkward.target().len() == 2, "{error}"),
        }
    }
    assert!(matches!(fit_and_predict(&counts(1, 3, 5)), Err(Error::Data(_))));
}

/// A classifier as a regression, so that it takes the same test: it learns whether a target is in the upper half,
/// and predicts the halves' means, weighted by their probabilities.
#[derive(Serialize, Deserialize)]
struct Halves<C>(Option<C>, [f64; 2]);

impl Learner for Halves<Classifier> {
    type Input = Table;
    type Target = f64;
    type Model = Halves<ClassifierModel>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model, Error> {
        // Classes are never missing or all alike, so the regressors' mean stands in for those cases.
        let mean = ElasticNet::lasso(1e9)
            .fit(&Dataset::new(Table::with_rows(data.target().len()), data.target().to_vec())?, 0)?
            .intercept();
        let classes: Vec<usize> = data.target().iter().map(|&y| usize::from(y > mean + 1e-9)).collect();
        if !classes.contains(&1) {
            return Ok(Halves(None, [mean; 2]));
        }
        let means = [0, 1].map(|class| {
            let members = || data.target().iter().zip(&classes).filter(|(_, own)| **own == class);
            members().map(|(y, _)| y).sum::<f64>() / members().count() as f64
        });
        let weights = data.weights().map_or(vec![1.0; classes.len()], <[f64]>::to_vec);
        let labelled = Labelled::new(data.input().clone(), classes)?.with_weights(weights)?;
        Ok(Halves(self.0.as_ref().map(|learner| learner.fit(&labelled, seed)).transpose()?, means))
    }
}

impl Model for Halves<ClassifierModel> {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        let Self(Some(model), [low, high]) = self else { return Ok(vec![self.1[0]; input.rows()]) };
        Ok(model.predict(input)?.iter().map(|row| row[0] * low + row[1] * high).collect())
    }

    fn converged(&self) -> bool {
        self.0.as_ref().is_none_or(Model::converged)
    }
}

fn halves(learner: Classifier) -> Halves<Classifier> {
    Halves(Some(learner), [0.0; 2])
}

macro_rules! contracts {
    ($($name:ident: $learner:expr,)*) => {$(
        #[test]
        fn $name() {
            keeps_the_contract($learner);
        }
    )*};
}

fn named(name: &str) -> Regression {
    name.parse().unwrap()
}

contracts! {
    ridge: named("ridge"),
    lasso: named("lasso"),
    elastic_net: named("elastic-net"),
    pcr: named("pcr"),
    svr_linear: named("svr-linear"),
    svr_rbf: named("svr-rbf"),
    forest: named("forest"),
    gam: named("gam"),
    reduced_gam: named("reduced-gam"),
    tree: halves(Classifier::Tree(DecisionTree { min_leaf: 4, ..DecisionTree::default() })),
    forest_classifier: halves("forest".parse().unwrap()),
    logistic: halves("logistic".parse().unwrap()),
    adaboost: halves(Classifier::AdaBoost(AdaBoost { rate: 0.1, ..AdaBoost::default() })),
    mlp: halves(Classifier::Mlp(Mlp { epochs: 3000, hidden: 10, alpha: 1.0, ..Mlp::default() })),
    forest_tuned_out_of_bag: ForestOob::default(),
    untuned_elastic_net: ElasticNet { penalty: 0.1, ..ElasticNet::default() },
    untuned_pcr: Pcr { components: 6 },
    untuned_svr: Svr::default(),
    pipeline: Pipeline { min_nonzero: 0.01, standardise: true, box_cox: true, ..Pipeline::new(named("ridge")) },
    grid_search: GridSearch { folds: 3, ..GridSearch::new(ElasticNet::default()) },
}

#[test]
fn a_fit_that_did_not_converge_says_so() {
    let data = counts(60, 8, 1);
    assert!(
        !ElasticNet { penalty: 1e-3, max_iterations: 1, ..ElasticNet::default() }
            .fit(&data, 0)
            .unwrap()
            .converged()
    );
    assert!(!Svr { max_iterations: 1, ..Svr::default() }.fit(&data, 0).unwrap().converged());
    assert!(!Pipeline::new(Gam { max_iterations: 1, ..Gam::default() }).fit(&data, 0).unwrap().converged());
}

#[test]
fn a_damaged_foreign_or_newer_model_is_refused() {
    let saved = save(&ElasticNet::default().fit(&counts(20, 2, 1), 0).unwrap()).unwrap();
    let refusal = |json: &str| load::<LinearModel>(json).unwrap_err().to_string();
    assert!(refusal(&saved[..saved.len() / 2]).contains("not a whole"));
    assert!(refusal(&saved.replace("\"version\":1", "\"version\":2")).contains("upgrade"));
    assert!(load::<ForestModel>(&saved).unwrap_err().to_string().contains("another type"));
}
