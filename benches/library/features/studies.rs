//! Each study, and the writing of its tables and page. A name states any budget below the default.

use std::fs::File;

use engagement::core::Progress;
use engagement::core::simulate::Simulation;
use engagement::fit::Fit;
use engagement::io::{CourseSource, Site, write_table};
use engagement::metrics::Scoring;
use engagement::models::{Classifier, Pipeline, Search, Strategy, Table};
use engagement::tune::Tune;
use engagement::{
    Cohort, communities, drivers, forum, institution, overview, risk, sequences, write_simulation,
};

use super::Watch;
use crate::Result;

const NONE: Progress = Progress::NONE;

/// A table of names and the studies that they stand for, each of which then writes into `$out`.
macro_rules! studies {
    ($watch:expr, $out:expr, $($name:literal => $study:expr,)*) => {
        $($watch.pair($name, ("run", || Ok($study?)), ("write", |study| Ok(study.write($out)?)));)*
    };
}

pub(super) fn time(watch: &mut Watch) -> Result {
    let (seed, scratch) = (watch.seed, tempfile::tempdir()?);
    let [out, site, table] = ["out", "site", "table.csv"].map(|name| scratch.path().join(name));
    let simulation = Simulation { cohorts: 2, ..watch.simulation() };
    let both: Vec<Cohort> = simulation.run()?.into_iter().map(Cohort::from).collect();
    let (past, new) = both.split_at(1);
    let (scoring, trained) = (Scoring::run(new, None)?, risk::Trained::train(past, 4, None)?);
    write_simulation(&simulation, &site, NONE)?;
    write_table(File::create(&table)?, &outcomes(&new[0])?)?;

    let drivers = drivers::Options { week: Some(4), folds: 3, ..Default::default() };
    let paper =
        risk::PaperOptions { weeks: Some(vec![4]), population: 4, generations: 1, ..Default::default() };
    let no_model = forum::Options { model: None, ..Default::default() };
    let model = Some(forum::ModelOptions { repeats: 2, sizes: vec![8], ..Default::default() });
    let with_model = forum::Options { model, ..Default::default() };
    let early = sequences::Options { week: Some(4), ..Default::default() };
    let search = Search { strategy: Strategy::Genetic { population: 4, generations: 2 }, folds: 3 };
    let families = Classifier::defaults().into();
    let tune = Tune { table: &table, target: "at_risk", families, search, seed, key: None };
    let fit =
        Fit { train: &table, target: "at_risk", pipeline: Pipeline::new("gam".parse()?), seed, key: None };

    time! { watch,
        "Scoring::run" => Scoring::run(new, None)?,
        "Scoring::report" => scoring.report(NONE)?,
        "Scoring::write_tables" => scoring.write_tables(&out)?,
        "Scoring::write_all_tables" => scoring.write_all_tables(&out, NONE)?,
        "risk::Trained::train" => risk::Trained::train(past, 4, None)?,
        "Fit" => fit.run()?.write(&out, None)?,
        // A new folder each time, or unchanged courses would be skipped.
        "Institution, two courses" => institution::Institution::run(
            Site::of_folder(&site, |path| CourseSource::open(path), NONE)?,
            &Default::default(),
            tempfile::tempdir()?.path(),
            NONE,
        )?,
    }
    studies! { watch, &out,
        "Overview" => overview::Overview::run(new, &Default::default(), NONE),
        "Drivers, week 4, 3 folds" => drivers::Drivers::run(new, &drivers, NONE),
        "RiskList" => risk::RiskList::new(&new[0], Some(4), None, None),
        "RiskList, with a model" => risk::RiskList::new(&new[0], Some(4), Some(&trained), None),
        "Backtest" => risk::Backtest::run(&both, None, None, seed, NONE),
        "PaperStudy, week 4, 4 × 1" => risk::PaperStudy::run(&both, &paper, NONE),
        "CommunityStudy" => communities::CommunityStudy::run(new, &Default::default(), NONE),
        "ForumStudy, no model" => forum::ForumStudy::run(new, &no_model, NONE),
        "ForumStudy, 2 repeats, one size" => forum::ForumStudy::run(new, &with_model, NONE),
        "Tune, 4 × 2 with 3 folds" => tune.run(NONE),
    }
    watch.pair(
        "Sequences, week 4",
        ("run", || Ok(sequences::Sequences::run(past, &early, NONE)?)),
        ("score and write", |study| {
            Ok(sequences::Sequences::score(new, study.trained()?, &early)?.write(&out)?)
        }),
    );
    Ok(())
}

/// Each student's clicks, active days and outcome.
fn outcomes(cohort: &Cohort) -> Result<Table> {
    let view = cohort.course().view();
    let students = || view.students().iter();
    Ok(Table::new()
        .with("clicks", Vec::from_iter(students().map(|one| one.events.clicks() as f64)))?
        .with("days", Vec::from_iter(students().map(|one| one.events.active_days() as f64)))?
        .with("at_risk", Vec::from_iter(students().map(|one| f64::from(one.at_risk == Some(true)))))?)
}
