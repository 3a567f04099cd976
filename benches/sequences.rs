//! Prints the seconds that reading a course takes, and those of its students' sequence features: the best of five
//! runs. The features are all that a classifier needs: the catalogue, the path, the distances and the imputed times.

#![expect(clippy::print_stdout)]

use std::time::Instant;

use engagement::core::sequences::{Trails, Yardstick};
use engagement::{Cohort, Error};

fn best_of_five<T>(work: impl Fn() -> Result<T, Error>) -> Result<f64, Error> {
    (0..5).try_fold(f64::INFINITY, |best, _| {
        let began = Instant::now();
        let _kept = std::hint::black_box(work()?);
        Ok(best.min(began.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<(), Error> {
    let Some(course) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        println!("give a course: cargo bench --bench sequences -- course.toml");
        return Ok(());
    };
    let reading = best_of_five(|| Cohort::open(&course))?;
    let cohort = Cohort::open(&course)?;
    let view = cohort.course().view();
    let features = best_of_five(|| {
        let trails = Trails::of(&view)?;
        let everyone = trails.everyone();
        Ok(Yardstick::learn(&trails, &everyone).measure(&trails, &everyone))
    })?;
    println!("{} students, {} events", view.students().len(), cohort.course().log().len());
    println!("reading  {reading:.3}\nfeatures {features:.3} ({:.2} of reading)", features / reading);
    Ok(())
}
