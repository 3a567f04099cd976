//! What must hold on any data.

use engagement_models::{Dataset, Factor, Gam, GamModel, GamTransform, Learner, Model, ReducedGam};

use super::{Random, table, unshrunk, variants};
use crate::assert_close;

#[test]
fn useless_smooths_are_seldom_significant() {
    for (gam, allowed) in [(unshrunk(), 0.02..0.09), (Gam::default(), 0.005..0.09)] {
        let (mut random, mut p_values) = (Random::new(1), Vec::new());
        for _ in 0..100 {
            let data = Dataset::new(random.counts(200, 10), random.normal(200)).unwrap();
            p_values.extend(gam.fit(&data, 0).unwrap().smooths().iter().map(|smooth| smooth.p_value));
        }
        let rate = p_values.iter().filter(|&&p| p < 0.05).count() as f64 / p_values.len() as f64;
        assert!(allowed.contains(&rate), "{rate} for {gam:?}");
    }
}

#[test]
fn intervals_cover_a_true_contrast() {
    let (mut random, mut covered) = (Random::new(2), 0);
    let site: Factor = (0..60).map(|row| Some(["near", "far"][row % 2])).collect();
    for _ in 0..400 {
        let data = random.data(60, 2);
        let target =
            data.target().iter().zip([0.0, 1.5].iter().cycle()).map(|(y, shift)| y + shift).collect();
        let data = Dataset::new(data.input().clone().with("site", site.clone()).unwrap(), target).unwrap();
        let contrast = Gam::default().fit(&data, 0).unwrap().coefficients()[1].clone();
        assert_eq!(contrast.name, "site=far");
        covered += u32::from((contrast.interval.0..contrast.interval.1).contains(&1.5));
    }
    assert!((366..394).contains(&covered), "{covered}");
}

#[test]
fn predictions_are_the_intercept_plus_centred_curves() {
    let data = Random::new(3).data(80, 3);
    for gam in variants() {
        let model = gam.fit(&data, 0).unwrap();
        let mut sums = vec![model.coefficients()[0].estimate; 80];
        for smooth in model.smooths() {
            let curve = model.curve(&smooth.name, data.input().numeric(&smooth.name).unwrap()).unwrap();
            assert!(curve.iter().map(|point| point.effect).sum::<f64>().abs() < 1e-9);
            sums.iter_mut().zip(curve).for_each(|(sum, point)| *sum += point.effect);
        }
        assert_close(&model.predict(data.input()).unwrap(), &sums, 1e-9);
    }
}

#[test]
fn the_default_is_flat_outside_the_training_range() {
    let data = Random::new(4).data(80, 1);
    let largest = data.input().numeric("x0").unwrap().iter().copied().fold(0.0, f64::max);
    let predicted =
        Gam::default().fit(&data, 0).unwrap().predict(&table(vec![vec![largest, 1e9, 0.0, -7.0]])).unwrap();
    assert_eq!((predicted[0], predicted[2]), (predicted[1], predicted[3]));
    assert!(predicted[0] > predicted[2] + 5.0);
}

#[test]
fn raw_fits_do_not_depend_on_units() {
    let (data, gam) = (Random::new(5).data(80, 1), Gam { transform: GamTransform::Raw, ..Gam::default() });
    let expected = gam.fit(&data, 0).unwrap().predict(data.input()).unwrap();
    for unit in [1e-40, 1e40] {
        let x = data.input().numeric("x0").unwrap().iter().map(|x| (x - 1e4) * unit).collect();
        let scaled = Dataset::new(table(vec![x]), data.target().iter().map(|y| y / unit).collect()).unwrap();
        let found = gam.fit(&scaled, 0).unwrap().predict(scaled.input()).unwrap();
        assert_close(&found.iter().map(|y| y * unit).collect::<Vec<_>>(), &expected, 1e-6);
    }
}

#[test]
fn threads_do_not_change_the_bytes() {
    let data = Random::new(6).data(900, 6);
    let saved = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        serde_json::to_string(&pool.install(|| ReducedGam::default().fit(&data, 1)).unwrap()).unwrap()
    };
    assert_eq!(saved(1), saved(3));
}

#[test]
fn a_fit_that_stops_early_says_so() {
    let data = Random::new(7).data(80, 5);
    let model = Gam { max_iterations: 1, ..Gam::default() }.fit(&data, 0).unwrap();
    assert_eq!((model.converged(), model.iterations()), (false, 1));
    assert!(
        !ReducedGam { gam: model.settings().clone(), ..ReducedGam::default() }
            .fit(&data, 0)
            .unwrap()
            .converged()
    );
}

#[test]
fn a_damaged_model_gives_an_error() {
    let data = Random::new(8).data(40, 1);
    let saved = serde_json::to_value(Gam::default().fit(&data, 0).unwrap()).unwrap();
    for (field, value) in [("source", "1"), ("knots", "[]"), ("values", "[1]"), ("margins", "[[1]]")] {
        let mut damaged = saved.clone();
        damaged["effects"][0][field] = value.parse().unwrap();
        let model: GamModel = serde_json::from_value(damaged).unwrap();
        assert!(model.predict(data.input()).unwrap_err().to_string().contains("damaged"));
        assert!(model.curve("x0", &[1.0]).is_err());
    }
}
