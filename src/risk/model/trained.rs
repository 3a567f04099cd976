//! The model that learns the signals' weights from earlier cohorts.

use std::collections::BTreeMap;

use engagement_core::{Progress, Table, View};
use engagement_models::{self as models, Folds, Labelled, Learner, Model, cross_validate};
use serde::{Deserialize, Serialize};

use super::measure::{Class, USUAL_CONCERN, concerns};
use super::profile::Profile;
use super::score::Assessment;
use super::signal::Signal;
use super::weights::Weigh;
use crate::Error;
use crate::words::count_verb;

/// Cross-validation has this many folds, so that each holds both kinds of student.
const FEWEST_OF_EACH_KIND: usize = 10;
/// No fit gives a weight or an intercept near this, and sums of smaller ones cannot overflow.
const LARGEST: f64 = 1e12;

/// Gives each student a probability of being at risk, from the signals of [`rank`](super::rank) and these:
///
/// | Signal | Value |
/// |---|---|
/// | `preparation` | Active days before the start |
/// | `cramming` | Clicks over one more than the active days; more is worse |
/// | `in_step` | How many used an item on the day that they did, as a share of its busiest day; half-life 21 days |
/// | `share:NAME` | The share of their clicks in the component NAME, for those that a fifth of the class used |
///
/// A ridge regression weighs the signals' concerns. Its penalty pulls towards the untrained weights, and only a share
/// may get a negative one. A logistic regression then turns the score into a probability. Concerns are places within
/// the class, so the mean probability stays near the training cohorts' share at risk, even in a better or worse year.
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
    pub(super) intercept: f64,
    /// What each signal's concern adds to the log-odds.
    pub(super) weights: BTreeMap<String, f64>,
    pub(super) converged: bool,
    pub(super) cohorts: Vec<Profile>,
}

impl RiskModel {
    /// Learns from views of earlier cohorts, each with a label for each of its students: whether they were at risk.
    ///
    /// It learns from the enrolled students who have a label. Those who have none still count as classmates.
    ///
    /// # Errors
    ///
    /// If a view has more or fewer labels than students, or under 10 students are of either kind.
    pub fn train(examples: &[(View, Vec<Option<bool>>)]) -> Result<Self, Error> {
        let classes: Vec<Class> = examples.iter().map(|(view, _)| Class::for_model(view)).collect();
        let (data, students) = labelled(&classes, examples)?;
        let profile = |same: &[(usize, usize)]| Profile::new(&examples[same[0].0].0, &classes[same[0].0]);
        let cohorts = students.chunk_by(|a, b| a.0 == b.0).map(profile).collect();
        Ok(Self { cohorts, ..Weigh.fit(&data, 0)? })
    }

    /// Each labelled student's risk from a model that did not know their fold's labels, and `NaN` for the others.
    /// Everyone's clicks stay in view, as they would in a real week, since a student is judged against classmates.
    pub(in crate::risk) fn cross_validated(
        example: &(View, Vec<Option<bool>>),
        seed: u64,
    ) -> Result<Vec<f64>, Error> {
        let classes = [Class::for_model(&example.0)];
        let (data, students) = labelled(&classes, std::slice::from_ref(example))?;
        let folds = Folds::stratified(data.target(), FEWEST_OF_EACH_KIND, seed)?;
        let mut risks = vec![f64::NAN; example.1.len()];
        for fold in cross_validate(&Weigh, &folds, seed, Progress::NONE, |rows| Ok(data.split(rows)))? {
            for (row, risk) in fold.rows.into_iter().zip(fold.predicted) {
                risks[classes[0].students[students[row].1]] = risk;
            }
        }
        Ok(risks)
    }

    /// Each enrolled student's probability and reasons, in the view's order.
    ///
    /// # Errors
    ///
    /// If the model was loaded from a damaged file.
    pub fn assess(&self, view: &View) -> Result<Vec<Assessment>, Error> {
        self.check()?;
        let weights = self.checked_weights()?;
        Ok(Class::for_model(view).assess(&weights, |score| self.probability(score)))
    }

    /// A sentence for each way in which this cohort is very unlike all the training ones: over three times, or under
    /// a third, in size or in the median student's active days or clicks, or in whether its log has times of day.
    /// There is also one if the model was trained on this very view.
    pub fn warnings(&self, view: &View) -> Vec<String> {
        Profile::new(view, &Class::for_ranking(view)).warnings(&self.cohorts)
    }

    /// Refuses a damaged model.
    pub(in crate::risk) fn check(&self) -> Result<(), models::Error> {
        if self.cohorts.is_empty() { Err(damaged()) } else { self.checked_weights().map(drop) }
    }

    fn probability(&self, score: f64) -> f64 {
        1.0 / (1.0 + (-self.intercept - score).exp())
    }

    fn checked_weights(&self) -> Result<Vec<(f64, Signal)>, models::Error> {
        let check = |(name, &weight): (&String, &f64)| {
            let signal = Signal::named(name)?;
            (weight.abs() < LARGEST && weight >= signal.lowest_weight()).then_some((weight, signal))
        };
        let is_whole = Signal::FIXED.iter().all(|signal| self.weights.contains_key(&signal.name()));
        let weights: Option<_> = self.weights.iter().map(check).collect();
        weights.filter(|_| is_whole && self.intercept.abs() < LARGEST).ok_or_else(damaged)
    }
}

fn damaged() -> models::Error {
    models::Error::Saved(
        "the saved model is damaged: a part of it is missing or impossible; train it again".into(),
    )
}

impl Model for RiskModel {
    type Input = Table;
    type Output = f64;

    fn predict(&self, input: &Table) -> Result<Vec<f64>, models::Error> {
        let mut scores = vec![0.0; input.rows()];
        for (weight, signal) in self.checked_weights()? {
            let name = signal.name();
            let is_lacking = matches!(signal, Signal::Share(_)) && input.column(&name).is_none();
            let concerns =
                if is_lacking { &vec![USUAL_CONCERN; input.rows()] } else { input.numeric(&name)? };
            if let Some(row) = concerns.iter().position(|concern| !(0.0..=1.0).contains(concern)) {
                let found = format!("{}, which is not from 0 to 1", concerns[row]);
                return Err(models::Error::Value { row, column: name, found });
            }
            scores.iter_mut().zip(concerns).for_each(|(score, concern)| *score += weight * concern);
        }
        Ok(scores.into_iter().map(|score| self.probability(score)).collect())
    }

    fn converged(&self) -> bool {
        self.converged
    }
}

/// The concerns and labels of the enrolled students who have a label, and each one's class and row in it.
fn labelled(
    classes: &[Class<'_>],
    examples: &[(View, Vec<Option<bool>>)],
) -> Result<(Labelled, Vec<(usize, usize)>), Error> {
    let (mut students, mut outcomes) = (Vec::new(), Vec::new());
    for (cohort, (class, (view, labels))) in classes.iter().zip(examples).enumerate() {
        let (size, given) = (view.students().len(), labels.len());
        if size != given {
            let problem = format!("a cohort of {size} has {given} labels; give one for each student");
            return Err(models::Error::Data(problem).into());
        }
        for (row, &student) in class.students.iter().enumerate() {
            students.extend(labels[student].map(|_| (cohort, row)));
            outcomes.extend(labels[student].map(usize::from));
        }
    }
    check_kinds(&outcomes, "a model")?;
    Ok((Labelled::new(concerns(classes, &students)?, outcomes)?, students))
}

/// Refuses labels that `learner` cannot learn from.
pub(in crate::risk) fn check_kinds(outcomes: &[usize], learner: &str) -> Result<(), Error> {
    let at_risk: usize = outcomes.iter().sum();
    let cause = match (at_risk, outcomes.len() - at_risk) {
        (0, 0) => "no enrolled student has a label".to_owned(),
        (0, _) => "no student to learn from is at risk".to_owned(),
        (_, 0) => "every student to learn from is at risk".to_owned(),
        (few @ ..FEWEST_OF_EACH_KIND, _) => {
            format!("only {} at risk", count_verb(few, "student", "is", "are"))
        }
        (_, few @ ..FEWEST_OF_EACH_KIND) => {
            format!("only {} not at risk", count_verb(few, "student", "is", "are"))
        }
        _ => return Ok(()),
    };
    Err(Error::TooLittle(format!(
        "{cause}, but {learner} needs {FEWEST_OF_EACH_KIND} students at risk and as many who are not, one for each fold of \
         cross-validation; add an earlier cohort, or rank the class with `risk score` and no model"
    )))
}
