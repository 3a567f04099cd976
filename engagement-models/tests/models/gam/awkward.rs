//! Degenerate data and impossible settings.

use engagement_models::{Dataset, Error, Factor, Gam, GamModel, Learner, Model, ReducedGam};

use super::{Random, table, unshrunk, variants};
use crate::assert_close;

/// Fits, and checks that the model converged and survives saving, which it would not with a NaN in it.
fn fit(gam: &Gam, data: &Dataset) -> GamModel {
    let model = gam.fit(data, 0).unwrap();
    assert!(model.converged());
    assert_eq!(serde_json::from_str::<GamModel>(&serde_json::to_string(&model).unwrap()).unwrap(), model);
    model
}

#[test]
fn constant_and_duplicate_columns_change_little() {
    let data = Random::new(1).data(90, 1);
    let (x, flag) = (data.input().numeric("x0").unwrap().to_vec(), [0.0, 1.0].repeat(45));
    let with = |columns| Dataset::new(table(columns), data.target().to_vec()).unwrap();
    let plain = with(vec![x.clone(), flag.clone()]);
    let padded = with(vec![x.clone(), flag.clone(), x, flag, vec![0.0; 90], vec![0.1; 90]]);
    for gam in variants() {
        let (expected, model) = (fit(&gam, &plain), fit(&gam, &padded));
        assert_close(
            &model.predict(padded.input()).unwrap(),
            &expected.predict(plain.input()).unwrap(),
            0.01,
        );
        assert_close(&[model.edf()], &[expected.edf()], 0.01);
        assert!(model.coefficients().iter().map(|term| &term.name).eq(["(intercept)", "x1"]));
        assert!(matches!(model.curve("x4", &[0.0]), Err(Error::Column { .. })));
    }
}

#[test]
fn no_columns_give_the_weighted_mean() {
    let empty = table(vec![vec![0.0; 2]]).retain(|_, _| false);
    let data = Dataset::new(empty, vec![1.0, 5.0]).unwrap().with_weights(vec![3.0, 1.0]).unwrap();
    assert_close(&fit(&Gam::default(), &data).predict(data.input()).unwrap(), &[2.0, 2.0], 1e-12);
}

#[test]
fn constant_and_noiseless_targets_are_fitted_exactly() {
    let input = Random::new(2).counts(60, 4);
    let line = input.numeric("x0").unwrap().iter().map(|x| 2.0 * x.ln_1p()).collect();
    for target in [vec![0.0; 60], vec![7.1; 60], line] {
        let data = Dataset::new(input.clone(), target).unwrap();
        for gam in [Gam::default(), unshrunk()] {
            let model = fit(&gam, &data);
            assert_close(&model.predict(&input).unwrap(), data.target(), 1e-4);
            assert!(model.smooths()[1..].iter().all(|smooth| smooth.p_value > 0.5));
        }
    }
}

#[test]
fn shrinkage_copes_with_more_columns_than_rows() {
    let data = Random::new(3).data(40, 60);
    let (model, new) = (fit(&Gam::default(), &data), Random::new(4).data(500, 60));
    let errors =
        model.predict(new.input()).unwrap().into_iter().zip(new.target()).map(|(a, b)| (a - b).powi(2));
    // The noise has a variance of 1, and the target of 9.
    assert!(errors.sum::<f64>() / 500.0 < 3.0);
    assert!(unshrunk().fit(&data, 0).unwrap_err().to_string().contains("fit all 40 rows exactly"));
}

#[test]
fn two_rows_leave_nothing_to_estimate_the_noise() {
    let data = Dataset::new(table(vec![vec![1.0, 2.0]]), vec![3.0, 5.0]).unwrap();
    assert!(matches!(Gam::default().fit(&data, 0), Err(Error::Data(_))));
    assert!(matches!(ReducedGam::default().fit(&data, 0), Err(Error::Data(_))));
}

#[test]
fn crowded_knots_and_outliers_are_survived() {
    for seed in 0..40 {
        let (mut random, rows) = (Random::new(seed), 8 + 3 * seed as usize);
        let spread = |z: &f64| (z * (1 + seed % 20) as f64).exp();
        let crowded = |(z, row): (&f64, u32)| f64::from(row % 3) + z * 0.1_f64.powi(seed as i32 % 16);
        let (a, b) = (random.normal(rows), random.normal(rows));
        let input = table(vec![a.iter().map(spread).collect(), b.iter().zip(0..).map(crowded).collect(), b]);
        let data = Dataset::new(input, a).unwrap();
        for gam in variants() {
            let model = fit(&Gam { knots: 3 + seed as usize % 11, ..gam }, &data);
            let predicted = model.predict(data.input()).unwrap();
            let squares: f64 =
                predicted.iter().zip(data.target()).map(|(fitted, y)| (fitted - y).powi(2)).sum();
            assert!(squares <= data.target().iter().map(|y| y * y).sum(), "seed {seed}");
        }
    }
}

#[test]
fn a_level_without_rows_is_predicted_as_the_first() {
    let site = |codes: &[u32]| {
        let levels = ["a", "b", "c"].map(String::from).to_vec();
        table(vec![])
            .with("site", Factor::new(levels, codes.iter().copied().map(Some).collect()).unwrap())
            .unwrap()
    };
    let model = fit(&Gam::default(), &Dataset::new(site(&[0, 0, 2, 2]), vec![1.0, 2.0, 5.0, 6.0]).unwrap());
    assert_close(&model.predict(&site(&[0, 1, 2])).unwrap(), &[1.5, 1.5, 5.5], 1e-12);
}

#[test]
fn impossible_settings_and_sizes_are_refused() {
    let (data, gam) = (Random::new(4).data(30, 2), Gam::default);
    let reduced = |gam| ReducedGam { gam, ..ReducedGam::default() };
    for (expected, learner) in [
        ("knots", reduced(Gam { knots: 2, ..gam() })),
        ("knots", reduced(Gam { knots: 101, ..gam() })),
        ("max_iterations", reduced(Gam { max_iterations: 0, ..gam() })),
        ("linear", reduced(Gam { linear: vec!["x9".into()], ..gam() })),
        ("folds", ReducedGam { folds: 1, ..reduced(gam()) }),
        ("level", ReducedGam { level: f64::NAN, ..reduced(gam()) }),
    ] {
        assert!(matches!(learner.fit(&data, 0), Err(Error::Setting { name, .. }) if name == expected));
    }
    assert!(
        gam().fit(&Random::new(5).data(20, 1100), 0).unwrap_err().to_string().contains("4000 coefficients")
    );
    assert!(matches!(fit(&gam(), &data).curve("x0", &[1.0, f64::NAN]), Err(Error::Value { row: 1, .. })));
}

#[test]
fn few_rows_of_noise_are_not_fitted() {
    let (mut pooled, mut apart, mut significant) = (0.0, 0.0, 0);
    for seed in 0..10 {
        let data = Dataset::new(
            Random::new(seed).counts(40, 50),
            Random::new(99 + seed).data(40, 3).target().to_vec(),
        )
        .unwrap();
        let model = fit(&Gam::default(), &data);
        significant += model.smooths().iter().filter(|smooth| smooth.p_value < 0.05).count();
        pooled += model.edf() / 10.0;
        apart += fit(&Gam { pool: false, ..Gam::default() }, &data).edf() / 10.0;
    }
    assert!(pooled < 10.0 && apart > 20.0 && significant <= 45, "{pooled} {apart} {significant}");
}
