//! The reduced GAM's selection.

use engagement_models::{Dataset, Factor, Gam, GamModel, Learner, Model, ReducedGam};

use super::{Random, table};
use crate::assert_close;

#[test]
fn shares_agree_with_separate_fits_of_the_folds() {
    // Every value is in every fold, and without shrinkage the centring is immaterial, so the bases are the same.
    let mut random = Random::new(1);
    let mut column = || random.normal(300).iter().map(|z| (2.0 + 1.5 * z).round().clamp(0.0, 4.0)).collect();
    let input = table((0..16).map(|_| column()).collect());
    let weights = (0..300).map(|row| f64::from(1 + row % 3)).collect();
    let data = Dataset::new(input, random.normal(300)).unwrap().with_weights(weights).unwrap();
    let gam = Gam { shrink: false, linear: vec!["x14".into(), "x15".into()], ..Gam::default() };
    let learner = ReducedGam { gam, folds: 4, level: 0.3 };

    let (folds, mut expected) = (data.folds(4, 9).unwrap(), vec![0.0; 16]);
    for fold in 0..4 {
        let model = learner.gam.fit(&data.select(&folds.split(fold).train), 0).unwrap();
        let smooths = model.smooths().iter().map(|smooth| smooth.p_value);
        let p_values = smooths.chain(model.coefficients()[1..].iter().map(|term| term.p_value));
        expected.iter_mut().zip(p_values).for_each(|(share, p)| *share += f64::from(p < 0.3) / 4.0);
    }
    assert!(expected.contains(&0.5) && expected.contains(&0.75), "{expected:?}");
    let model = learner.fit(&data, 9).unwrap();
    assert_eq!(model.selection().iter().map(|column| column.share).collect::<Vec<_>>(), expected);
    let kept = expected.iter().filter(|&&share| share > 0.5).count();
    assert_eq!(model.smooths().len() + model.coefficients().len() - 1, kept);
}

#[test]
fn the_final_model_is_a_gam_on_the_kept_columns_and_the_factors() {
    let data = Random::new(2).data(120, 6);
    let site: Factor = (0..120).map(|row| Some(["near", "far"][row % 2])).collect();
    // A column with one odd row is constant in one fold.
    let rare = (0..120).map(|row| f64::from(row == 0)).collect::<Vec<_>>();
    let input = data.input().clone().with("site", site).unwrap().with("rare", rare).unwrap();
    let with = |input| Dataset::new(input, data.target().to_vec()).unwrap();
    let model = ReducedGam { level: 0.001, ..ReducedGam::default() }.fit(&with(input.clone()), 0).unwrap();

    let kept = with(input.retain(|name, _| ["x0", "site"].contains(&name)));
    let expected: GamModel = Gam::default().fit(&kept, 0).unwrap();
    assert_eq!(*model, expected);
    assert_eq!(model.predict(kept.input()), expected.predict(kept.input()));
}

#[test]
fn selecting_nothing_leaves_the_mean() {
    let mut random = Random::new(3);
    let data = Dataset::new(random.counts(50, 3), random.normal(50)).unwrap();
    let model = ReducedGam { level: 1e-6, ..ReducedGam::default() }.fit(&data, 0).unwrap();
    assert!(model.smooths().is_empty() && model.converged());
    assert_close(
        &model.predict(data.input()).unwrap(),
        &[data.target().iter().sum::<f64>() / 50.0; 50],
        1e-12,
    );
}
