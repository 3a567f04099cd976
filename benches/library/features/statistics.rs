//! Summaries, scores and tests.

use engagement::stats::{
    Confusion, adjusted_rand, anova, at_top, auc, auc_interval, brier, calibration, holm, lilliefors,
    mann_whitney, mean, median, nearest, paired_bootstrap, pearson, ranks, roc, sd, spearman, tukey,
};
use rand::RngExt;

use super::Watch;
use crate::Result;

pub(super) fn time(watch: &mut Watch) -> Result {
    let (size, seed, mut random) = (watch.size, watch.seed, watch.random());
    let groups = [(); 4].map(|()| (0..size).map(|_| random.random()).collect::<Vec<f64>>());
    let [x, y, ..] = &groups;
    let labels: Vec<bool> = x.iter().zip(y).map(|(x, y)| x > y).collect();
    let [first, second] = [x, y].map(|values| Vec::from_iter(values.iter().map(|at| (at * 8.0) as usize)));
    let names: Vec<String> = x.iter().map(|value| format!("Student {value:.6}")).collect();
    let mean_of = |rows: &[usize]| Some(mean(rows.iter().map(|&row| x[row] - y[row])));

    time! { watch,
        "mean and sd" => (mean(x.iter().copied()), sd(x)),
        "median" => median(x.iter().copied()),
        "ranks" => ranks(x),
        "pearson" => pearson(x, y),
        "spearman" => spearman(x, y),
        "auc" => auc(x, &labels),
        "auc_interval" => auc_interval(x, &labels),
        "roc" => roc(x, &labels),
        "at_top" => at_top(x, &labels, size / 10),
        "brier" => brier(x, &labels),
        "calibration" => calibration(x, &labels, 10),
        "Confusion" => Confusion::new(&first, &second),
        "adjusted_rand" => adjusted_rand(&first, &second),
        "anova" => anova(&groups),
        "tukey" => tukey(&groups),
        "mann_whitney" => mann_whitney(x, y),
        "lilliefors" => lilliefors(x),
        "holm" => holm(x),
        "paired_bootstrap, 200 resamples" => paired_bootstrap(size, 200, seed, mean_of),
        "nearest" => nearest("Studnet 0.5", names.iter().map(String::as_str)),
    }
    Ok(())
}
