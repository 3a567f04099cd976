//! Each learner's fit and its predictions for as many rows, on 40 columns of counts.

use engagement::models::{
    Balance, Balanced, BoxCox, Classifier, Contest, Dataset, ElasticNet, Forest, GridSearch, Labelled,
    Learner, Logistic, Lstm, Model, Neighbours, Pcr, Pipeline, Progress, Regression, RegressionModel, Screen,
    Search, Strategy, Svr, Table, cross_validate, load, save,
};
use rand::RngExt;

use super::Watch;
use crate::Result;

const COLUMNS: usize = 40;

pub(super) fn time(watch: &mut Watch) -> Result {
    let (seed, (data, classes)) = (watch.seed, counts(watch)?);
    for name in Regression::NAMES {
        learner(watch, name, &name.parse::<Regression>()?, &data);
    }
    let lasso = ElasticNet::lasso(0.1);
    learner(watch, "ElasticNet, one penalty", &lasso, &data);
    learner(watch, "Pcr, one size", &Pcr { components: 10 }, &data);
    learner(watch, "Svr, one cost", &Svr::default(), &data);
    learner(watch, "Forest, with importance", &Forest { importance: true, ..Forest::default() }, &data);
    learner(
        watch,
        "Pipeline",
        &Pipeline { impute: true, box_cox: true, ..Pipeline::new(lasso.clone()) },
        &data,
    );
    learner(watch, "Screen", &Screen::new(lasso.clone()), &data);
    let lstm = Lstm { epochs: 20, patience: 20, ..Lstm::default() };
    learner(watch, "Lstm, 20 epochs", &lstm, &crate::lstm::noise(watch.size, seed)?);
    let families = Classifier::defaults();
    for family in &families {
        learner(watch, &format!("{family} classifier"), family, &classes);
    }
    learner(watch, "Neighbours", &Neighbours::default(), &classes);
    learner(
        watch,
        "Balanced",
        &Balanced { learner: Logistic::default(), balance: Balance::Oversample },
        &classes,
    );
    learner(watch, "GridSearch of Logistic", &GridSearch::new(Logistic::default()), &classes);

    let folds = data.folds(10, seed)?;
    let search = Search { strategy: Strategy::Genetic { population: 4, generations: 2 }, folds: 3 };
    time! { watch,
        "BoxCox::fit" => BoxCox::fit(data.target())?,
        "cross_validate" => cross_validate(&lasso, &folds, seed, Progress::NONE, |rows| Ok(data.split(rows)))?,
        "Contest, 4 × 2 with 3 folds" => Contest::run(&families, &search, &classes, seed, Progress::NONE)?,
    }
    if watch.wants("a forest as JSON, save") || watch.wants("a forest as JSON, load") {
        let forest = "forest".parse::<Regression>()?.fit(&data, seed)?;
        watch.pair(
            "a forest as JSON",
            ("save", || Ok(save(&forest)?)),
            ("load", |json: &String| Ok(load::<RegressionModel>(json)?)),
        );
    }
    Ok(())
}

fn learner<L: Learner>(watch: &mut Watch, name: &str, learner: &L, data: &Dataset<L::Input, L::Target>) {
    let seed = watch.seed;
    watch.pair(
        name,
        ("fit", || Ok(learner.fit(data, seed)?)),
        ("predict", |model: &L::Model| Ok(model.predict(data.input())?)),
    );
}

/// Skewed counts that share a student's effort, with a grade that follows three of them, and whether it is low.
fn counts(watch: &Watch) -> Result<(Dataset, Labelled)> {
    let mut random = watch.random();
    let efforts: Vec<f64> = (0..watch.size).map(|_| random.random_range(1.0..10.0)).collect();
    let mut count = |effort: &f64| (-effort * (1.0 - random.random::<f64>()).ln()).floor();
    let columns: Vec<Vec<f64>> = (0..COLUMNS).map(|_| efforts.iter().map(&mut count).collect()).collect();
    let merit = |row: usize| columns[..3].iter().map(|column| column[row].ln_1p()).sum::<f64>();
    let grades: Vec<f64> =
        (0..watch.size).map(|row| 6.0 * merit(row) + random.random_range(20.0..50.0)).collect();
    let classes = grades.iter().map(|&grade| usize::from(grade < 55.0)).collect();
    let table = (0..)
        .zip(columns)
        .try_fold(Table::new(), |table, (at, column)| table.with(format!("x{at}"), column))?;
    Ok((Dataset::new(table.clone(), grades)?, Labelled::new(table, classes)?))
}
