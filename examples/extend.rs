//! Adds a metric and a learner of your own, and lets the learner compete with the lasso on a made-up course.

#![expect(clippy::print_stdout)]

use engagement::core::simulate::Simulation;
use engagement::core::{Progress, Student, Table};
use engagement::models::{Accuracy, Dataset, ElasticNetCv, Error, Learner, Model, cross_validate};
use engagement::stats::{mean, median};
use serde::{Deserialize, Serialize};

/// A metric is a function of a student's events: here, the most days between two of them.
fn longest_pause(student: &Student<'_>) -> f64 {
    let pauses = student.events.times().windows(2).map(|pair| pair[1].seconds() - pair[0].seconds());
    pauses.max().unwrap_or(0) as f64 / 86_400.0
}

/// A learner is settings. This one cuts a column at its median.
struct Halves {
    column: &'static str,
}

/// A model holds all that it needs to predict.
#[derive(Serialize, Deserialize)]
struct HalvesModel {
    column: String,
    cut: f64,
    means: [f64; 2],
}

impl Learner for Halves {
    type Input = Table;
    type Target = f64;
    type Model = HalvesModel;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<HalvesModel, Error> {
        let values = data.input().numeric(self.column)?;
        let cut = median(values.iter().copied()).unwrap_or_default();
        let mean_of = |is_above| {
            let half = values.iter().zip(data.target()).filter(|&(&value, _)| (value > cut) == is_above);
            mean(half.map(|(_, &target)| target))
        };
        Ok(HalvesModel { column: self.column.into(), cut, means: [false, true].map(mean_of) })
    }
}

impl Model for HalvesModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, Error> {
        Ok(input
            .numeric(&self.column)?
            .iter()
            .map(|&value| self.means[usize::from(value > self.cut)])
            .collect())
    }

    fn converged(&self) -> bool {
        true
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let course = Simulation::default().run()?.remove(0);
    let view = course.view();
    let graded: Vec<&Student> = view.students().iter().filter(|student| student.grade.is_some()).collect();
    let column = |metric: fn(&Student) -> f64| graded.iter().copied().map(metric).collect::<Vec<_>>();
    let table = Table::new()
        .with("longest_pause", column(longest_pause))?
        .with("active_days", column(|student| student.events.active_days() as f64))?;
    let data = Dataset::new(table, graded.iter().filter_map(|student| student.grade).collect())?;

    let folds = data.folds(10, 1)?;
    let own = cross_validate(&Halves { column: "longest_pause" }, &folds, 1, Progress::NONE, |rows| {
        Ok(data.split(rows))
    })?;
    let lasso =
        cross_validate(&ElasticNetCv::lasso(), &folds, 1, Progress::NONE, |rows| Ok(data.split(rows)))?;
    let [own, lasso] = [own, lasso].map(|held_out| Accuracy::pooled(&held_out).rmse);
    println!("On made-up grades, the RMSE is {own:.1} for the halves and {lasso:.1} for the lasso.");
    Ok(())
}
