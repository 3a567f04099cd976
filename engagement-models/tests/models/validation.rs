//! Preprocessing, folds and searches.

use std::ops::ControlFlow;

use engagement_models::*;
use serde::{Deserialize, Serialize};

use crate::assert_close;

/// A learner from outside the crate. It predicts the column `x` plus an offset, and so shows what reaches it.
#[derive(Clone, Serialize, Deserialize)]
struct Echo(f64);

impl Learner for Echo {
    type Input = Table;
    type Target = f64;
    type Model = Self;

    fn fit(&self, _: &Dataset, _: u64) -> Result<Self, Error> {
        Ok(self.clone())
    }
}

impl Model for Echo {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        Ok(input.numeric("x")?.iter().map(|x| x + self.0).collect())
    }

    fn converged(&self) -> bool {
        true
    }
}

impl Tunable for Echo {
    fn space(&self, _: usize) -> Vec<Dimension<Self>> {
        vec![Dimension {
            name: "offset",
            domain: Domain::Listed,
            values: vec![0.0, 2.0, 5.0],
            set: |echo, offset| echo.0 = offset,
        }]
    }
}

fn data(x: &[f64], y: &[f64]) -> Dataset {
    Dataset::new(Table::new().with("x", x.to_vec()).unwrap(), y.to_vec()).unwrap()
}

#[test]
fn box_cox_matches_scipy() {
    // scipy.stats.boxcox of the values, and of 100 - 0.6 times them.
    let values = [3.0, 7.0, 1.0, 12.0, 45.0, 2.0, 9.0, 22.0, 5.0, 4.0, 130.0, 16.0, 8.0, 1.5, 60.0];
    let powers =
        [values, values.map(|value| 100.0 - 0.6 * value)].map(|values| BoxCox::fit(&values).unwrap().power());
    assert_close(&powers, &[-0.112_486_692_950_522_44, 4.511_442_280_862_962], 1e-5);
}

#[test]
fn box_cox_copes_with_zeros_and_wild_predictions() {
    let values = [-2.0, 0.0, 0.0, 1.0, 3.0, 50.0];
    let fitted = BoxCox::fit(&values).unwrap();
    assert_close(&values.map(|value| fitted.invert(fitted.apply(value))), &values, 1e-9);
    assert_close(&[fitted.invert(-1e9), fitted.invert(1e9)], &[-2.0, 50.0], 1e-9);
}

#[test]
fn a_pipeline_learns_its_steps_from_the_training_rows_alone() {
    let mut rare = vec![0.0; 4];
    rare[0] = 1.0;
    let kinds: Factor = [Some("a"), Some("b"), Some("b"), None].into_iter().collect();
    let table = data(&[1.0, 3.0, f64::NAN, 8.0], &[0.0; 4]).input().clone().with("rare", rare).unwrap();
    let table = table.with("blank", vec![f64::NAN; 4]).unwrap().with("kind", kinds).unwrap();
    let train = Dataset::new(table.clone(), vec![0.0, 1.0, 1.0, 1.0]).unwrap();
    let pipeline = Pipeline { impute: true, min_nonzero: 0.3, standardise: true, ..Pipeline::new(Echo(0.0)) };
    let model = pipeline.fit(&train, 0).unwrap();
    assert_eq!(model.columns().collect::<Vec<_>>(), ["x", "kind"]);
    // The median is 3, which makes the mean 3.75 and the variance 6.6875.
    assert_close(
        &model.predict(&table.select(&[2, 3])).unwrap(),
        &[-0.75, 4.25].map(|x| x / 6.6875_f64.sqrt()),
        1e-12,
    );

    let by_kind = Dataset::new(table.retain(|name, _| name == "kind"), train.target().to_vec()).unwrap();
    let model = Pipeline { impute: true, ..Pipeline::new(ElasticNet::ridge(0.0)) }.fit(&by_kind, 0).unwrap();
    assert_close(&model.predict(by_kind.input()).unwrap(), by_kind.target(), 1e-9);
}

#[test]
fn folds_are_even_and_keep_strata_and_groups() {
    let spread = |folds: &Folds, counts: &dyn Fn(usize) -> bool| {
        let sizes = || {
            (0..folds.count())
                .map(|fold| folds.split(fold).test.into_iter().filter(|&row| counts(row)).count())
        };
        sizes().max().unwrap() - sizes().min().unwrap()
    };
    for seed in 0..30 {
        let (rows, count) = (20 + 3 * seed as usize, 2 + seed as usize % 9);
        assert!(spread(&Folds::shuffled(rows, count, seed).unwrap(), &|_| true) <= 1);
        let strata: Vec<bool> = (0..rows).map(|row| row % 5 == 0).collect();
        let folds = Folds::stratified(&strata, count, seed).unwrap();
        assert!(spread(&folds, &|row| strata[row]) <= 1 && spread(&folds, &|_| true) <= 1);
        let groups: Vec<usize> = (0..rows).map(|row| row % 11).collect();
        let folds = Folds::grouped(&groups, count, seed).unwrap();
        assert!(
            (0..rows).all(|row| folds.of_rows()[row] == folds.of_rows()[row % 11])
                && spread(&folds, &|_| true) <= rows.div_ceil(11)
        );
    }
    assert_ne!(Folds::shuffled(50, 5, 1), Folds::shuffled(50, 5, 2));
    assert_eq!(Folds::shuffled(3, 10, 1).unwrap().count(), 3);
    assert!(Folds::shuffled(1, 10, 1).is_err() && Folds::shuffled(10, 1, 1).is_err());
}

#[test]
fn leaving_one_out_matches_its_closed_form() {
    // A model with no features predicts the mean of the other rows.
    let y = [1.0, 2.0, 4.0, 9.0];
    let data = Dataset::new(Table::with_rows(4), y.to_vec()).unwrap();
    let run = |progress| {
        cross_validate(&ElasticNet::default(), &data.folds(4, 1).unwrap(), 1, progress, |rows| {
            Ok(data.split(rows))
        })
    };
    for fold in run(Progress::NONE).unwrap() {
        assert_close(&fold.predicted, &[(16.0 - y[fold.rows[0]]) / 3.0], 1e-12);
    }
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(run(Progress::new(&cancel)), Err(Error::Cancelled(Cancelled)));
}

#[test]
fn accuracy_matches_scikit_learn() {
    let data =
        data(&[2.0, 2.0, 3.0, 6.0], &[1.0, 2.0, 4.0, 8.0]).with_weights(vec![1.0, 2.0, 3.0, 2.0]).unwrap();
    let held_out =
        cross_validate(
            &Echo(0.0),
            &data.folds(2, 1).unwrap(),
            1,
            Progress::NONE,
            |rows| Ok(data.split(rows)),
        )
        .unwrap();
    let found = Accuracy::pooled(&held_out);
    assert_close(
        &[found.r2, found.rmse, found.mean_residual],
        &[0.754_475_703_324_808_2, 1.224_744_871_391_589, 0.75],
        1e-12,
    );
}

#[test]
fn a_grid_search_tries_everything_and_keeps_the_best() {
    let model = GridSearch::new(Echo(0.0)).fit(&data(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]), 1).unwrap();
    let trials: Vec<_> =
        model.trials().iter().map(|trial| (trial.settings[0].1.as_str(), trial.score)).collect();
    assert_eq!((trials, model.inner().0), (vec![("2", 1.0), ("5", 2.0), ("0", 3.0)], 2.0));
}
