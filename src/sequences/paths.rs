//! One cohort's sequences and times.

use std::iter::Sum;

use engagement_core::View;
use engagement_core::sequences::{
    Entry, Imputation, Likeness, Move, Moves, Rules, Spent, Token, Trails, Yardstick,
};
use engagement_stats::{Correlation, spearman};
use serde::Serialize;

use crate::Error;

/// With fewer grades, a correlation says more about chance than about the course.
const FEWEST_GRADES: usize = 10;

/// Time on some clicks, with what was measured apart from what was imputed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TimeSpent {
    /// The number of events.
    pub events: u64,
    /// How many of them have a doubtful duration.
    pub doubtful: u64,
    /// The minutes that the others lasted.
    pub measured_minutes: f64,
    /// The minutes that are put in place of the doubtful ones.
    pub imputed_minutes: f64,
}

impl TimeSpent {
    /// The share of the events that is doubtful, if there are any.
    pub fn doubtful_share(&self) -> Option<f64> {
        (self.events > 0).then(|| self.doubtful as f64 / self.events as f64)
    }

    fn plus(self, more: Self) -> Self {
        Self {
            events: self.events + more.events,
            doubtful: self.doubtful + more.doubtful,
            measured_minutes: self.measured_minutes + more.measured_minutes,
            imputed_minutes: self.imputed_minutes + more.imputed_minutes,
        }
    }
}

impl From<&Spent> for TimeSpent {
    fn from(spent: &Spent) -> Self {
        Self {
            events: (spent.trusted + spent.doubtful).into(),
            doubtful: spent.doubtful.into(),
            measured_minutes: spent.measured,
            imputed_minutes: spent.imputed,
        }
    }
}

impl Sum for TimeSpent {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::default(), Self::plus)
    }
}

/// One item, and the class's use of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActivityTime {
    /// The item.
    #[serde(flatten)]
    pub entry: Entry,
    /// A longer duration is doubtful.
    pub threshold_minutes: f64,
    /// The class's time on it.
    #[serde(flatten)]
    pub time: TimeSpent,
    /// How often a student came back to it from another item.
    pub returns: u64,
}

/// One student's way through the course.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudentPath {
    /// Their name.
    pub student: String,
    /// Their sequence against the optimal path.
    #[serde(flatten)]
    pub likeness: Likeness,
    /// Their time on all items.
    #[serde(flatten)]
    pub time: TimeSpent,
    /// Their sequence. It is not serialised, and nor is the next.
    #[serde(skip)]
    pub sequence: Vec<Token>,
    /// Their time on each item that they opened.
    #[serde(skip)]
    pub times: Vec<Spent>,
}

/// The descriptive part of the study, for one cohort. It needs no grades.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Paths {
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// Names in the rules that match nothing in the log.
    pub warnings: Vec<String>,
    /// The catalogue. A [`Token`] is an index into it.
    pub activities: Vec<ActivityTime>,
    /// Every token, in the order in which the class first opened the items.
    pub order: Vec<Token>,
    /// The optimal path.
    pub path: Vec<Token>,
    /// Whether the teacher gave it.
    pub is_path_given: bool,
    /// How doubtful durations were replaced.
    pub imputation: Imputation,
    /// The whole class's time.
    pub time: TimeSpent,
    /// Every student, also those with no sequence.
    pub students: Vec<StudentPath>,
    /// Every transition, the commonest first.
    pub transitions: Vec<Move>,
    /// Spearman's correlation of the grade with similarity, if the view shows ten grades.
    pub similarity_and_grade: Option<Correlation>,
    /// The same with the sequence's length.
    pub length_and_grade: Option<Correlation>,
}

impl Paths {
    /// Describes a view by the rules in its settings.
    ///
    /// # Errors
    ///
    /// [`Error::TooLittle`] if the log has dates only, or students opened under two items. Otherwise those of
    /// [`Trails::of`].
    pub fn of(view: &View<'_>) -> Result<Self, Error> {
        let rules = &view.settings().sequences;
        Ok(Self::new(view, &trails(view, rules)?, rules))
    }

    pub(super) fn new(view: &View<'_>, trails: &Trails<'_>, rules: &Rules) -> Self {
        let everyone = trails.everyone();
        let (yardstick, moves) = (Yardstick::learn(trails, &everyone), Moves::of(trails));
        let activity = |(entry, threshold_minutes): (&Entry, f64)| ActivityTime {
            entry: entry.clone(),
            threshold_minutes,
            time: TimeSpent::default(),
            returns: 0,
        };
        let mut activities: Vec<_> =
            trails.catalogue().iter().zip(yardstick.thresholds(trails)).map(activity).collect();
        moves.returns.iter().for_each(|found| activities[found.item as usize].returns = found.times);

        let mut students = Vec::with_capacity(everyone.len());
        for (index, profile) in yardstick.measure(trails, &everyone).into_iter().enumerate() {
            for spent in &profile.times {
                let total = &mut activities[spent.item as usize].time;
                *total = total.plus(spent.into());
            }
            students.push(StudentPath {
                student: view.students()[index].name.clone(),
                likeness: profile.likeness,
                time: profile.times.iter().map(TimeSpent::from).sum(),
                sequence: trails.sequence(index).to_vec(),
                times: profile.times,
            });
        }
        let grades: Vec<f64> =
            view.students().iter().map(|student| student.grade.unwrap_or(f64::NAN)).collect();
        let with_grade = |feature: fn(&Likeness) -> f64| {
            let values: Vec<f64> = students.iter().map(|student| feature(&student.likeness)).collect();
            spearman(&values, &grades).filter(|found| found.n >= FEWEST_GRADES)
        };
        let mut paths = Self {
            findings: Vec::new(),
            warnings: trails.unmatched().iter().map(ToString::to_string).collect(),
            order: trails.order().to_vec(),
            path: yardstick.path(trails),
            is_path_given: !rules.optimal_path.is_empty(),
            imputation: rules.imputation.unwrap_or_default(),
            time: activities.iter().map(|activity| activity.time).sum(),
            activities,
            transitions: moves.transitions,
            similarity_and_grade: with_grade(|likeness| likeness.similarity),
            length_and_grade: with_grade(|likeness| likeness.length as f64),
            students,
        };
        paths.findings = super::findings::of_paths(&paths);
        paths
    }

    /// The paper's activity string, such as `A T1 B A T2`. Tokens past the catalogue's end are left out.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let found = tokens.iter().filter_map(|&token| self.activities.get(token as usize));
        found.map(|activity| activity.entry.label.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn entry(&self, token: Token) -> &Entry {
        &self.activities[token as usize].entry
    }

    pub(super) fn in_order(&self) -> impl Iterator<Item = &ActivityTime> {
        self.order.iter().map(|&token| &self.activities[token as usize])
    }

    /// The items that students came back to, the commonest first.
    pub(super) fn revisited(&self) -> Vec<&ActivityTime> {
        let mut revisited: Vec<_> = self.in_order().filter(|activity| activity.returns > 0).collect();
        revisited.sort_by_key(|activity| std::cmp::Reverse(activity.returns));
        revisited
    }
}

/// The view's trails, unless there is nothing in them to describe.
pub(super) fn trails<'a>(view: &View<'a>, rules: &Rules) -> Result<Trails<'a>, Error> {
    let trails = Trails::with_rules(view, rules).map_err(|error| match error {
        engagement_core::Error::DatesOnly => Error::TooLittle(error.to_string()),
        error => error.into(),
    })?;
    // With one item every sequence is the path, as when a forum's posts stand in for a log.
    let opened = trails.catalogue().iter().filter(|entry| entry.students > 0).count();
    if opened < 2 {
        return Err(Error::TooLittle(format!(
            "sequences need clicks on two items of course material, but students have opened {opened}; check the week, \
             the blocklist, and that there is a log of clicks with a column of items"
        )));
    }
    Ok(trails)
}
