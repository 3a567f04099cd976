//! The `engagement` command. It parses arguments, calls the library and prints.

mod arguments;
mod communities;
mod drivers;
mod forum;
mod risk;
mod scores;
mod sequences;
mod tables;
mod terminal;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use engagement::core::simulate::Simulation;
use engagement::core::{Factor, Progress, Step, Table};
use engagement::institution::{self, Product};
use engagement::io::{Identified, Key, write_table};
use engagement::metrics::Scoring;
use engagement::{Cohort, write_simulation};

use arguments::{Arguments, Command, Reading, Study};
use terminal::Terminal;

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

fn run(arguments: Arguments, terminal: &Terminal) -> Result<(), Box<dyn Error>> {
    let Arguments { command, seed, threads, pseudonymise } = arguments;
    let key = pseudonymise.map(Key::read).transpose()?;
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build_global()?;
    let show = |step: Step| terminal.show(step);
    let progress = Progress::new(&show);
    let written = match command {
        Command::Report { study, full, previous } => {
            let options =
                institution::Options { product: Product::Report { full }, week: study.week, seed, previous };
            scores::run(&study, &options, terminal, progress)?
        }
        Command::Metrics { study, all } => {
            let options = institution::Options {
                product: Product::Tables { all },
                week: study.week,
                seed,
                previous: None,
            };
            scores::run(&study, &options, terminal, progress)?
        }
        Command::Drivers(arguments) => drivers::run(arguments, seed, terminal, progress)?,
        Command::Communities(arguments) => communities::run(arguments, seed, terminal, progress)?,
        Command::Sequences(arguments) => sequences::run(arguments, seed, terminal, progress)?,
        Command::Forum(arguments) => forum::run(arguments, seed, terminal, progress)?,
        Command::Risk(command) => risk::run(command, seed, terminal, progress)?,
        Command::Tune(arguments) => tables::tune(arguments, seed, key.as_ref(), terminal, progress)?,
        Command::Fit(arguments) => tables::fit(arguments, seed, key.as_ref(), terminal)?,
        Command::Predict(arguments) => tables::predict(arguments, key.as_ref(), terminal)?,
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
            key.iter().for_each(|_| terminal.say("It names no real person, so it was given no pseudonyms."));
            written
        }
        Command::Pseudonymise { course, key: own_key, out, reading } => {
            let mut source = reading.open(&course)?;
            source.privacy.key = match (own_key, key) {
                (Some(path), None) => Some(Key::read(path)?),
                (None, Some(key)) => Some(key),
                _ => return Err(
                    "name one key file, with `--key KEYFILE`; `openssl rand -hex 32 > course.key` makes one"
                        .into(),
                ),
            };
            let written = source.write_pseudonymised(out, progress)?;
            terminal.say("Exact times can still identify a person. Keep the key apart from the copy.");
            written
        }
        Command::Identify { .. } if key.is_some() => {
            return Err(
                "`identify` shows real names, which `--pseudonymise` forbids; give only `--key`".into()
            );
        }
        Command::Identify { course, wanted, key, reading } => {
            let people = reading.open(&course)?.identify(&Key::read(key)?, &wanted, progress)?;
            let column = |cell: fn(&Identified) -> Option<&str>| people.iter().map(cell).collect::<Factor>();
            let table = Table::new()
                .with("pseudonym", column(|person| Some(&person.pseudonym)))?
                .with("name", column(|person| Some(&person.name)))?
                .with("id", column(|person| person.id.as_deref()))?;
            let mut csv = Vec::new();
            write_table(&mut csv, &table)?;
            return Ok(terminal.print(&String::from_utf8(csv)?)?);
        }
        Command::Inspect { file, json, reading } => {
            let inspection = reading.open(&file)?.inspect(progress)?;
            let text = if json { serde_json::to_string_pretty(&inspection)? } else { inspection.to_string() };
            return Ok(terminal.print(&text)?);
        }
    };
    say_written(&written, terminal);
    Ok(())
}

fn say_written(paths: &[PathBuf], terminal: &Terminal) {
    paths.iter().for_each(|path| terminal.say(&format!("wrote {}", path.display())));
}

fn load(study: &Study, progress: Progress<'_>) -> Result<Vec<Cohort>, Box<dyn Error>> {
    let Reading { start, roster, forum, .. } = &study.reading;
    if study.courses.len() > 1 && (start.is_some() || roster.is_some() || forum.is_some()) {
        return Err(
            "`--start`, `--roster` and `--forum` suit one course only; give each cohort a course file".into(),
        );
    }
    let sources = study.courses.iter().map(|path| study.open(path)).collect::<Result<_, _>>()?;
    Ok(Cohort::load_all(sources, progress)?)
}

fn say_notes(scoring: &Scoring<'_>, terminal: &Terminal) {
    for scored in scoring.cohorts() {
        terminal.say(&format!("{}: {}", scored.cohort().name(), scored.notes()));
    }
}
