//! The model that learns the signals' weights from earlier cohorts.

use std::array;
use std::collections::BTreeMap;

use engagement_core::{Table, View};
use engagement_models::{self as models, Labelled, Learner, Logistic, LogisticModel, Model, Penalty};
use serde::{Deserialize, Serialize};

use super::measure::Class;
use super::profile::Profile;
use super::score::{Assessment, score};
use super::signal::{BySignal, Signal};
use crate::Error;
use crate::words::count_verb;

const FEWEST_OF_EACH_OUTCOME: usize = 10;
/// The signals are much alike, so their weights need a strong penalty. The calibration needs hardly any.
const WEIGHTS_C: f64 = 0.01;
const CALIBRATION_C: f64 = 1.0;
/// How much of the weights is the untrained ranking's, which steadies them from one year to the next.
const UNTRAINED_SHARE: f64 = 0.25;
/// No fit gives a weight or an intercept near this, and sums of smaller ones cannot overflow.
const LARGEST: f64 = 1e12;

/// Gives each student a probability of being at risk, from the signals of [`rank`](super::rank).
///
/// A ridge logistic regression weighs the signals' concerns, and drops any signal that would count a better value
/// against a student. Its weights are averaged three to one with the untrained ones, and a second logistic regression
/// turns that score into a probability. Concerns are places within the class, so the mean probability stays near the
/// training cohorts' share at risk, even in a better or worse year.
///
/// It holds the weights and a summary of each cohort, and nothing about any student. As a [`Model`] it reads a table
/// of concerns, with a column named after each signal.
///
/// ```
/// use engagement::{core::simulate::Simulation, risk::RiskModel};
///
/// let years = Simulation { cohorts: 2, ..Simulation::default() }.run()?;
/// let (then, outcomes) = (years[0].at_week(4), years[0].view());
/// let places = then.places_in(&outcomes).into_iter();
/// let labels = places.map(|place| outcomes.students()[place?].at_risk).collect();
///
/// let model = RiskModel::train(&[(then, labels)])?;
/// assert!(model.assess(&years[1].at_week(4))?.iter().any(|student| student.risk > 0.5));
/// # Ok::<(), engagement::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RiskModel {
    intercept: f64,
    /// What each signal's concern adds to the log-odds.
    weights: BTreeMap<String, f64>,
    converged: bool,
    cohorts: Vec<Profile>,
}

impl RiskModel {
    /// Learns from views of earlier cohorts, each with a label for each of its students: whether they were at risk.
    ///
    /// It learns from the enrolled students who have a label. Those who have none still count as classmates.
    ///
    /// # Errors
    ///
    /// If a view has more or fewer labels than students, or under 10 students have either outcome.
    pub fn train(examples: &[(View, Vec<Option<bool>>)]) -> Result<Self, Error> {
        let (mut rows, mut outcomes, mut cohorts) = (Vec::new(), Vec::new(), Vec::new());
        for (view, labels) in examples {
            let (students, given) = (view.students().len(), labels.len());
            if students != given {
                let problem = format!("a cohort of {students} has {given} labels; give one for each student");
                return Err(models::Error::Data(problem).into());
            }
            let (class, before) = (Class::of(view), rows.len());
            for own in &class.students {
                if let Some(at_risk) = labels[own.student] {
                    rows.push(own.concerns);
                    outcomes.push(usize::from(at_risk));
                }
            }
            if rows.len() > before {
                cohorts.push(Profile::new(view, &class));
            }
        }
        check_outcomes(&outcomes)?;

        let (learnt, converged) = learn_shares(&rows, &outcomes)?;
        let shares = Signal::ALL.map(|signal| {
            (1.0 - UNTRAINED_SHARE) * learnt[signal as usize] + UNTRAINED_SHARE * signal.untrained_weight()
        });
        let scores: Vec<f64> = rows.iter().map(|concerns| score(&shares, concerns)).collect();
        let calibration = fit(Table::new().with("score", scores)?, &outcomes, CALIBRATION_C)?;
        let (intercept, slope) = match calibration.coefficients(1)[..] {
            [(_, slope)] if slope > 0.0 => (calibration.intercept(1), slope),
            // The signals say nothing here, so everyone gets the share at risk.
            _ => {
                let at_risk: usize = outcomes.iter().sum();
                ((at_risk as f64 / (outcomes.len() - at_risk) as f64).ln(), 0.0)
            }
        };
        let weights = Signal::ALL.map(|signal| (signal.name().to_owned(), slope * shares[signal as usize]));
        Ok(Self {
            intercept,
            weights: weights.into(),
            converged: converged && calibration.converged(),
            cohorts,
        })
    }

    /// Each enrolled student's probability and reasons, in the view's order.
    ///
    /// # Errors
    ///
    /// If the model was loaded from a damaged file.
    pub fn assess(&self, view: &View) -> Result<Vec<Assessment>, Error> {
        let weights = self.checked_weights()?;
        Ok(Class::of(view).assess(&weights, |score| self.probability(score)))
    }

    /// A sentence for each way in which this cohort is very unlike all the training ones: over three times, or under
    /// a third, in size or in the median student's active days or clicks, or in whether its log has times of day.
    pub fn differences(&self, view: &View) -> Vec<String> {
        Profile::new(view, &Class::of(view)).differences(&self.cohorts)
    }

    fn probability(&self, score: f64) -> f64 {
        1.0 / (1.0 + (-self.intercept - score).exp())
    }

    fn checked_weights(&self) -> Result<BySignal, models::Error> {
        let weights = Signal::ALL.map(|signal| self.weights.get(signal.name()).copied().unwrap_or(f64::NAN));
        let is_whole = self.weights.len() == weights.len() && !self.cohorts.is_empty();
        if is_whole && self.intercept.abs() < LARGEST && weights.iter().all(|w| (0.0..LARGEST).contains(w)) {
            return Ok(weights);
        }
        let problem = "the saved model is damaged: a part of it is missing or impossible; train it again";
        Err(models::Error::Saved(problem.into()))
    }
}

impl Model for RiskModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, models::Error> {
        let (weights, mut columns) = (self.checked_weights()?, Vec::new());
        for name in Signal::ALL.map(Signal::name) {
            let concerns = input.numeric(name)?;
            if let Some(row) = concerns.iter().position(|concern| !(0.0..=1.0).contains(concern)) {
                let found = format!("{}, which is not from 0 to 1", concerns[row]);
                return Err(models::Error::Value { row, column: name.into(), found });
            }
            columns.push(concerns);
        }
        let predict = |row: usize| self.probability(score(&weights, &array::from_fn(|i| columns[i][row])));
        Ok((0..input.rows()).map(predict).collect())
    }

    fn converged(&self) -> bool {
        self.converged
    }
}

fn check_outcomes(outcomes: &[usize]) -> Result<(), Error> {
    let at_risk: usize = outcomes.iter().sum();
    let cause = match (at_risk, outcomes.len() - at_risk) {
        (0, 0) => "no enrolled student has a known outcome".to_owned(),
        (0, _) => "no student with a known outcome is at risk".to_owned(),
        (_, 0) => "every student with a known outcome is at risk".to_owned(),
        (few @ ..FEWEST_OF_EACH_OUTCOME, _) => {
            format!("only {} at risk", count_verb(few, "student", "is", "are"))
        }
        (_, few @ ..FEWEST_OF_EACH_OUTCOME) => {
            format!("only {} not at risk", count_verb(few, "student", "is", "are"))
        }
        _ => return Ok(()),
    };
    Err(Error::TooLittle(format!(
        "{cause}, but a model needs {FEWEST_OF_EACH_OUTCOME} students at risk and as many who are not; add a cohort \
         with outcomes, or rank the class with no model"
    )))
}

/// Weights that are not negative and sum to 1, or are all 0, and whether their fit converged.
fn learn_shares(rows: &[BySignal], outcomes: &[usize]) -> Result<(BySignal, bool), Error> {
    let (mut kept, mut shares) = (Signal::ALL.to_vec(), BySignal::default());
    while !kept.is_empty() {
        let table = kept.iter().try_fold(Table::new(), |table, &signal| {
            table.with(signal.name(), rows.iter().map(|row| row[signal as usize]).collect::<Vec<_>>())
        })?;
        let model = fit(table, outcomes, WEIGHTS_C)?;
        let slopes: Vec<f64> = model.coefficients(1).into_iter().map(|(_, slope)| slope).collect();
        let wrong = (0..slopes.len()).filter(|&i| slopes[i] <= 0.0);
        if let Some(worst) = wrong.min_by(|&a, &b| slopes[a].total_cmp(&slopes[b])) {
            kept.remove(worst);
        } else {
            let total: f64 = slopes.iter().sum();
            kept.iter().zip(slopes).for_each(|(&signal, slope)| shares[signal as usize] = slope / total);
            return Ok((shares, model.converged()));
        }
    }
    Ok((shares, true))
}

fn fit(table: Table, outcomes: &[usize], c: f64) -> Result<LogisticModel, models::Error> {
    let learner = Logistic { penalty: Penalty::L2, c, balance: false, ..Logistic::default() };
    learner.fit(&Labelled::new(table, outcomes.to_vec())?, 0)
}
