//! Searches, on learners whose best settings are known.

use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use engagement_models::*;
use serde::{Deserialize, Serialize};

use crate::assert_close;

const SHAPES: [&str; 3] = ["round", "square", "broken"];

/// Predicts its distance from the best settings, which is thus its RMSE on zeros. The last shape cannot be fitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Bowl([f64; 5]);

/// Gives class 1 a probability that rises with `signal + self.0 · noise`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Blend(f64);

macro_rules! fits_as_itself {
    ($toy:ty, $target:ty, $output:ty, $fit:expr, $predict:expr) => {
        impl Learner for $toy {
            type Input = Table;
            type Target = $target;
            type Model = Self;

            fn fit(&self, data: &Dataset<Table, $target>, _: u64) -> Result<Self, Error> {
                $fit(self, data).map(|()| self.clone())
            }
        }

        impl Model for $toy {
            type Input = Table;
            type Output = $output;

            fn predict(&self, input: &Table) -> Result<Vec<$output>, Error> {
                $predict(self, input)
            }

            fn converged(&self) -> bool {
                true
            }
        }
    };
}

fits_as_itself!(
    Bowl,
    f64,
    f64,
    |bowl: &Bowl, _| if bowl.0[0] == 2.0 { Err(Error::Data("broken".into())) } else { Ok(()) },
    |&Bowl([shape, count, share, rate, step]), input: &Table| {
        let gaps: [f64; 5] =
            [shape - 1.0, (count - 7.0) / 10.0, share - 0.3, f64::log10(rate) / 3.0, step - 4.0];
        Ok(vec![gaps.map(f64::abs).iter().sum(); input.rows()])
    }
);

fits_as_itself!(Blend, usize, Vec<f64>, |_, _| Ok(()), |blend: &Blend, input: &Table| {
    let rows = input.numeric("signal")?.iter().zip(input.numeric("noise")?);
    let chances = rows.map(|(signal, noise)| 1.0 / (1.0 + (-signal - blend.0 * noise).exp()));
    Ok(chances.map(|chance| vec![1.0 - chance, chance]).collect())
});

fn dimension<L>(name: &'static str, domain: Domain, values: &[f64], set: fn(&mut L, f64)) -> Dimension<L> {
    Dimension { name, domain, values: values.to_vec(), set }
}

impl Tunable for Bowl {
    fn space(&self, _: usize) -> Vec<Dimension<Self>> {
        vec![
            dimension("shape", Domain::Named(&SHAPES), &[0.0, 1.0, 2.0], |bowl, gene| bowl.0[0] = gene),
            dimension("count", Domain::Whole(1, 20), &[7.0, 9.0, 7.0], |bowl, gene| bowl.0[1] = gene),
            dimension("share", Domain::Uniform(0.1, 1.0), &[0.3], |bowl, gene| bowl.0[2] = gene),
            dimension("rate", Domain::Log(1e-3, 1e3), &[1.0], |bowl, gene| bowl.0[3] = gene),
            dimension("step", Domain::Listed, &[3.0, 4.0], |bowl, gene| bowl.0[4] = gene),
        ]
    }
}

impl Tunable for Blend {
    fn space(&self, _: usize) -> Vec<Dimension<Self>> {
        let values = [9.0, f64::NAN, 0.1, 0.0, -9.0];
        vec![dimension("noise", Domain::Listed, &values, |blend, gene| blend.0 = gene)]
    }
}

fn zeros() -> Dataset {
    Dataset::new(Table::with_rows(4), vec![0.0; 4]).unwrap()
}

fn labelled(labels: Vec<usize>) -> Labelled {
    let signal: Vec<f64> = labels.iter().map(|&label| label as f64).collect();
    let noise: Vec<f64> = (0..labels.len()).map(|row| (row as f64).sin()).collect();
    Dataset::new(Table::new().with("signal", signal).unwrap().with("noise", noise).unwrap(), labels).unwrap()
}

fn genetic(population: usize, generations: usize) -> Strategy {
    Strategy::Genetic { population, generations }
}

fn search(strategy: Strategy, seed: u64, progress: Progress) -> Result<Outcome<Bowl>, Error> {
    Search { strategy, folds: 2 }.run(&Bowl::default(), &zeros(), seed, progress)
}

fn search_over(space: &[Dimension<Bowl>], strategy: Strategy) -> Result<Outcome<Bowl>, Error> {
    Search { strategy, folds: 2 }.run_over(space, &Bowl([1.0; 5]), &zeros(), 1, Progress::NONE)
}

#[test]
fn evolution_finds_the_optimum_and_beats_chance_at_equal_cost() {
    for seed in 0..3 {
        let found = search(Strategy::default(), seed, Progress::NONE).unwrap();
        assert_close(&found.best.0, &[1.0, 7.0, 0.3, 1.0, 4.0], 0.05);
        let candidates = found.trials.len() + found.failed;
        assert!(candidates <= 100 + 49 * 75 && !found.stopped_early);
        let chance = search(Strategy::Random { candidates }, seed, Progress::NONE).unwrap();
        assert_eq!(chance.trials.len() + chance.failed, candidates);
        assert!(found.winner.score < chance.winner.score);

        let distinct: HashSet<_> = found.trials.iter().map(|trial| &trial.settings).collect();
        assert_eq!(distinct.len(), found.trials.len());
        assert!(found.trials.is_sorted_by_key(|trial| trial.generation));
        assert_eq!((found.trials[0].generation, found.trials.last().unwrap().generation), (1, 50));
        assert!(found.trials.iter().all(|trial| trial.score >= found.winner.score));
    }
}

#[test]
fn a_generation_is_crossed_mutated_and_fresh_in_quarters() {
    // With so many continuous genes, each value shows where it came from.
    let space =
        vec![dimension("share", Domain::Uniform(0.0, 1.0), &[], |bowl: &mut Bowl, x| bowl.0[2] = x); 30];
    let mut first = search_over(&space, genetic(20, 2)).unwrap().trials;
    let second = first.split_off(20);
    first.sort_by(|a, b| a.score.total_cmp(&b.score));
    let inherited = |child: &Trial| {
        let shared =
            |parent: &Trial| parent.settings.iter().filter(|gene| child.settings.contains(gene)).count();
        let genes: Vec<usize> = first[..5].iter().map(shared).filter(|&genes| genes > 0).collect();
        (genes.len(), genes.iter().sum::<usize>())
    };
    assert_eq!(
        second.iter().map(inherited).collect::<Vec<_>>(),
        [[(2, 30); 5], [(1, 29); 5], [(0, 0); 5]].concat()
    );
}

#[test]
fn draws_fill_their_domains_evenly() {
    let trials = search(Strategy::Random { candidates: 3000 }, 1, Progress::NONE).unwrap().trials;
    for (gene, expected) in [(1, [1.0, 10.5, 20.0]), (2, [0.1, 0.55, 1.0]), (3, [-3.0, 0.0, 3.0])] {
        let values = trials.iter().map(|trial| trial.settings[gene].1.parse::<f64>().unwrap());
        let values = values.map(|value| if gene == 3 { value.log10() } else { value });
        let found = [0.0, 0.5, 1.0].map(|p| engagement_stats::quantile(values.clone(), p).unwrap());
        assert_close(&found, &expected, 0.04 * (expected[2] - expected[0]));
    }
}

#[test]
fn a_grid_names_its_options_and_skips_repeats_and_failures() {
    let found = search(Strategy::Grid, 1, Progress::NONE).unwrap();
    assert_eq!((found.trials.len(), found.failed, found.winner.score), (8, 4, 0.0));
    let settings: Vec<_> =
        found.winner.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(settings, ["shape=square", "count=7", "share=0.3", "rate=1", "step=4"]);

    let broken = [dimension("shape", Domain::Whole(2, 2), &[], |bowl: &mut Bowl, gene| bowl.0[0] = gene)];
    assert_eq!(search_over(&broken, genetic(8, 3)), Err(Error::Data("broken".into())));
}

#[test]
fn a_small_space_is_scored_once_over() {
    let space = Bowl::default().space(0);
    for strategy in [Strategy::default(), Strategy::Random { candidates: 500 }] {
        assert_eq!(search_over(&space[1..2], strategy).unwrap().trials.len(), 20);
        assert_eq!(search_over(&[], strategy).unwrap().trials.len(), 1);
    }
}

#[test]
fn the_seed_matters_and_the_threads_do_not() {
    let run = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| search(genetic(21, 6), seed, Progress::NONE).unwrap())
    };
    assert_eq!(run(1, 1), run(3, 1));
    assert_ne!(run(1, 1), run(1, 2));
}

#[test]
fn cancelling_keeps_the_best_so_far() {
    let cancel_at = |call: usize| {
        let calls = AtomicUsize::new(0);
        let once = |_: Step| if calls.fetch_add(1, Relaxed) == call { Break(()) } else { Continue(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| search(genetic(20, 5), 1, Progress::new(&once)))
    };
    let (part, whole) = (cancel_at(25).unwrap(), cancel_at(usize::MAX).unwrap());
    assert!(part.stopped_early && part.trials.len() + part.failed == 25);
    assert!(whole.trials.starts_with(&part.trials));
    assert!(part.trials.iter().all(|trial| trial.score >= part.winner.score));
    assert_eq!(cancel_at(0), Err(Error::Cancelled(Cancelled)));
    assert_eq!(cancel_at(whole.trials.len() + whole.failed), Ok(whole));
}

#[test]
fn progress_reaches_its_total() {
    let last = Mutex::new((0, 0));
    let note = |step: Step| {
        *last.lock().unwrap() = (step.done, step.total);
        Continue(())
    };
    search(genetic(10, 7), 1, Progress::new(&note)).unwrap();
    assert_eq!(*last.lock().unwrap(), (70, 70));
}

#[test]
fn absurd_budgets_and_domains_are_refused() {
    let blamed = |result| if let Err(Error::Setting { name, .. }) = result { name } else { "nothing" };
    for (strategy, name) in [
        (genetic(3, 1), "population"),
        (genetic(usize::MAX, 1), "population"),
        (genetic(100, 0), "generations"),
        (genetic(100, usize::MAX), "generations"),
        (Strategy::Random { candidates: 0 }, "candidates"),
        (Strategy::Random { candidates: 100_001 }, "candidates"),
    ] {
        assert_eq!(blamed(search(strategy, 1, Progress::NONE)), name);
    }
    let wide = vec![Bowl::default().space(0).remove(0); 70];
    assert_eq!(blamed(search_over(&wide, Strategy::Grid)), "space");
    use Domain::*;
    for domain in [Listed, Named(&[]), Whole(2, 1), Uniform(0.0, f64::NAN), Log(0.0, 1.0)] {
        assert_eq!(blamed(search_over(&[dimension("odd", domain, &[], |_, _| ())], genetic(4, 1))), "odd");
    }
    let tall = Dataset::new(Table::with_rows(40_000), vec![0.0; 40_000]).unwrap();
    let each_row = Search { folds: usize::MAX, ..Search::default() };
    assert_eq!(blamed(each_row.run(&Bowl::default(), &tall, 1, Progress::NONE)), "folds");
}

#[test]
fn a_classifier_gets_the_highest_auc_and_the_earliest_of_equals() {
    let data = labelled((0..100).map(|row| usize::from(row < 10)).collect());
    let search = Search { strategy: Strategy::Grid, folds: 10 };
    let found = search.run(&Blend(1.0), &data, 1, Progress::NONE).unwrap();
    assert_eq!((found.best, found.winner.score, found.failed), (Blend(0.1), 1.0, 1));
    assert!(found.trials[0].score < 0.9);
    assert_eq!(GridSearch::new(Blend(1.0)).fit(&data, 1).unwrap().trials()[0], found.winner);
}

#[test]
fn classes_are_stratified_unless_there_are_groups() {
    let data = labelled((0..100).map(|row| usize::from(row < 10)).collect());
    let folds = usize::folds(&data, 10, 1).unwrap();
    assert_eq!(folds.of_rows()[..10].iter().collect::<HashSet<_>>().len(), 10);

    let pairs = data.with_groups((0..100).map(|row| row / 2).collect()).unwrap();
    assert!(usize::folds(&pairs, 10, 1).unwrap().of_rows().chunks(2).all(|pair| pair[0] == pair[1]));
    let found = Search::default().run(&Blend(1.0), &pairs, 1, Progress::NONE).unwrap();
    assert_eq!(found.winner.score, 1.0);
}

#[test]
fn too_few_rows_of_a_class_are_named_as_the_cause() {
    let refusal = |data| match Search::default().run(&Blend(1.0), &data, 1, Progress::NONE) {
        Err(Error::Data(message)) => message,
        other => panic!("{other:?}"),
    };
    let with_positives = |count| labelled((0..40).map(|row| usize::from(row < count)).collect());
    assert!(refusal(with_positives(0)).contains("one class"));
    assert!(refusal(with_positives(9)).contains("class 1 has fewer rows (9) than there are folds (10)"));
    let by_class = (0..40).map(|row| row / 20).collect();
    assert!(refusal(with_positives(20).with_groups(by_class).unwrap()).contains("groups"));
}

#[test]
fn class_auc_matches_scikit_learn() {
    // roc_auc_score(labels, rows, multi_class="ovr")
    let rows = [
        [0.6, 0.3, 0.1],
        [0.2, 0.5, 0.3],
        [0.2, 0.2, 0.6],
        [0.3, 0.3, 0.4],
        [0.5, 0.1, 0.4],
        [0.1, 0.8, 0.1],
    ];
    let rows = rows.map(Vec::from);
    assert_close(&[class_auc(&rows, &[0, 0, 2, 1, 2, 2]).unwrap()], &[0.6180555555555555], 1e-12);
    assert_eq!(
        (class_auc(&rows, &[2; 6]), class_auc(&rows, &[0, 1]), class_auc(&[], &[])),
        (None, None, None)
    );
}

#[test]
fn every_regressor_can_be_fitted_all_over_its_domains() {
    fn check<L: Tunable<Input = Table, Target = f64, Model: Model<Output = f64>>>(learner: L) {
        let x: Vec<f64> = (0..40).map(f64::from).collect();
        let (y, wave) =
            (x.iter().map(|x| x + x.cos()).collect(), x.iter().map(|x| x.sin()).collect::<Vec<_>>());
        let data = Dataset::new(Table::new().with("x", x).unwrap().with("wave", wave).unwrap(), y).unwrap();
        let search = Search { strategy: Strategy::Random { candidates: 12 }, folds: 3 };
        let found = search.run(&learner, &data, 1, Progress::NONE).unwrap();
        assert!(found.failed == 0 && found.trials.len() > 1, "{:?}", found.trials);
        assert!(found.winner.score < 5.7, "the RMSE is over half the target's spread");

        let plain = |rows: &Split| Ok(data.split(rows));
        let held_out =
            cross_validate(&found.best, &data.folds(3, 1).unwrap(), 1, Progress::NONE, plain).unwrap();
        assert_eq!(Accuracy::pooled(&held_out).rmse, found.winner.score);
    }
    check(ElasticNet::default());
    check(Pcr::default());
    check(Svr::default());
    check(Svr { kernel: Kernel::Linear, ..Svr::default() });
    check(Forest { trees: 20, ..Forest::default() });
    check(Gam::default());
    check(ReducedGam::default());
}
