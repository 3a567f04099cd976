//! The `engagement` command. It parses arguments, calls the library and prints.

mod arguments;
mod communities;
mod forum;
mod sequences;
mod terminal;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use engagement::core::simulate::Simulation;
use engagement::core::{Progress, Step};
use engagement::drivers::{Drivers, Options};
use engagement::fit::{Fit, Fitted};
use engagement::io::read_logs;
use engagement::metrics::Scoring;
use engagement::models::{Classifier, Pipeline, Search, Strategy};
use engagement::risk::{Backtest, PaperOptions, PaperStudy, RiskList, Trained};
use engagement::tune::Tune;
use engagement::{Cohort, write_simulation};

use arguments::{Arguments, Budget, Command, Risk, Study};
use terminal::{Terminal, printable};

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let terminal = Terminal::new();
    match run(arguments, &terminal) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal.say(&format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { command, seed, threads }: Arguments, terminal: &Terminal) -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build_global()?;
    let show = |step: Step| terminal.show(step);
    let progress = Progress::new(&show);
    let written = match command {
        Command::Report(study) => {
            score(&study, terminal, progress, |scoring| scoring.write_report(&study.out.path, progress))?
        }
        Command::Metrics { study, all: false } => {
            score(&study, terminal, progress, |scoring| scoring.write_tables(&study.out.path))?
        }
        Command::Metrics { study, all: true } => {
            score(&study, terminal, progress, |scoring| scoring.write_all_tables(&study.out.path, progress))?
        }
        Command::Drivers { study, target } => {
            let (cohorts, options) =
                (load(&study, progress)?, Options { target, week: study.week, seed, ..Options::default() });
            // What the cohorts' scores assume holds for this study too.
            let scoring = Scoring::run(&cohorts, None)?;
            let drivers = Drivers::run(&cohorts, &options, progress)?;
            say_notes(&scoring, terminal);
            terminal.say(&drivers.findings.join("\n"));
            drivers.write(&study.out.path)?
        }
        Command::Fit { train, target, model, predict, save, impute, out } => {
            let mut fitted = Fit {
                train: &train,
                target: &target,
                pipeline: Pipeline { impute, ..Pipeline::new(model) },
                seed,
            }
            .run()?;
            predict.iter().try_for_each(|table| fitted.predict(table).map(drop))?;
            terminal.say(&fitted.summary().to_string());
            fitted.write(&out.path, save.as_deref())?
        }
        Command::Communities(arguments) => communities::run(arguments, seed, terminal, progress)?,
        Command::Sequences(arguments) => sequences::run(arguments, seed, terminal, progress)?,
        Command::Forum(arguments) => forum::run(arguments, seed, terminal, progress)?,
        Command::Risk(command) => risk(command, seed, terminal, progress)?,
        Command::Tune { table, target, family, budget: Budget { population, generations }, out } => {
            let families = if family.is_empty() { Classifier::defaults().into() } else { family };
            let search =
                Search { strategy: Strategy::Genetic { population, generations }, ..Search::default() };
            terminal.cancel_on_interrupt()?;
            let tuning = Tune { table: &table, target: &target, families, search, seed }.run(progress)?;
            terminal.say(&tuning.to_string());
            tuning.write(&out.path)?
        }
        Command::Predict { table, model, out } => {
            let mut fitted = Fitted::load(&model)?;
            fitted.predict(&table)?;
            terminal.say(&fitted.summary().to_string());
            fitted.write(&out.path, None)?
        }
        Command::Simulate { out, students, cohorts, weeks, chapters, grade_weeks } => {
            let breaks = if weeks > 4 { vec![weeks.div_ceil(2)] } else { Vec::new() };
            let simulation = Simulation {
                students,
                cohorts,
                weeks,
                chapters,
                breaks,
                grade_weeks,
                seed,
                ..Simulation::default()
            };
            let written = write_simulation(&simulation, &out, progress)?;
            terminal.say("This course is made up: it is for trying things out, and is no evidence about real students.");
            written
        }
        Command::Inspect { file, json, reading } => {
            let source = reading.open(&file)?;
            let (_, summary) = read_logs(&source.logs, &source.log_options(), progress)?;
            let text =
                if json { serde_json::to_string_pretty(&summary)? } else { printable(&summary.to_string()) };
            terminal.clear();
            return match writeln!(io::stdout(), "{text}") {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
                _ => Ok(()),
            };
        }
    };
    written.iter().for_each(|path| terminal.say(&format!("wrote {}", path.display())));
    Ok(())
}

fn risk(
    command: Risk,
    seed: u64,
    terminal: &Terminal,
    progress: Progress<'_>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let (Risk::Train { study, .. } | Risk::Score { study, .. } | Risk::Backtest { study, .. }) = &command;
    let (cohorts, week, out) = (load(study, progress)?, study.week, study.out.path.clone());
    for cohort in cohorts.chunks(1) {
        say_notes(&Scoring::run(cohort, week)?, terminal);
    }
    let (said, written) = match command {
        Risk::Train { model, label, .. } => {
            let trained = Trained::train(&cohorts, week.unwrap_or_default(), label.label)?;
            (vec![trained.to_string()], trained.save(&model)?)
        }
        Risk::Score { model, top, .. } => {
            let list = RiskList::new(
                &cohorts[0],
                week,
                model.as_deref().map(Trained::load).transpose()?.as_ref(),
                top,
            )?;
            let warnings = list.warnings.iter().map(|warning| format!("warning   {warning}"));
            (list.findings.iter().cloned().chain(warnings).collect(), list.write(out)?)
        }
        Risk::Backtest { at, label, paper: false, .. } => {
            let backtest = Backtest::run(
                &cohorts,
                at.or(week.map(|week| vec![week])).as_deref(),
                label.label,
                seed,
                progress,
            )?;
            (backtest.findings.clone(), backtest.write(out)?)
        }
        Risk::Backtest { at, label, budget: Budget { population, generations }, .. } => {
            let options = PaperOptions {
                weeks: at.or(week.map(|week| vec![week])),
                label: label.label,
                population,
                generations,
                seed,
            };
            let study = PaperStudy::run(&cohorts, &options, progress)?;
            (study.findings.clone(), study.write(out)?)
        }
    };
    terminal.say(&said.join("\n"));
    Ok(written)
}

/// Scores the study's courses, has `write` save them, and says what was inferred.
fn score(
    study: &Study,
    terminal: &Terminal,
    progress: Progress<'_>,
    write: impl FnOnce(&Scoring<'_>) -> Result<Vec<PathBuf>, engagement::Error>,
) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let cohorts = load(study, progress)?;
    let scoring = Scoring::run(&cohorts, study.week)?;
    let written = write(&scoring)?;
    say_notes(&scoring, terminal);
    Ok(written)
}

fn load(study: &Study, progress: Progress<'_>) -> Result<Vec<Cohort>, Box<dyn Error>> {
    if study.courses.len() > 1 && (study.roster.is_some() || study.reading.start.is_some()) {
        return Err("`--start` and `--roster` suit one course only; give each cohort a course file".into());
    }
    Ok(study
        .courses
        .iter()
        .map(|path| Cohort::load(study.open(path)?, progress))
        .collect::<Result<_, _>>()?)
}

fn say_notes(scoring: &Scoring<'_>, terminal: &Terminal) {
    for scored in scoring.cohorts() {
        terminal.say(&format!("{}: {}", scored.cohort().name(), scored.notes()));
    }
}
