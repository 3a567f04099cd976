//! Everything that the page shows, as plain data.

use engagement_core::{Date, Distortion, Entropy, Gaps, LeftOut, Progress, Scores, Study, running_idf};
use engagement_io::Provenance;
use engagement_stats::{Correlation, spearman};
use serde::Serialize;

use super::{Notes, Scored, Scoring, Status, findings};
use crate::Error;
use crate::risk::{Listed, rank};
use crate::words::{count, percent};

/// The result of the study, and the source of its [page](Self::page). An [`Overview`](crate::overview::Overview) adds the
/// other studies, and writes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// One for each cohort.
    pub cohorts: Vec<CohortReport>,
}

/// What was found in one cohort.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CohortReport {
    /// Its name.
    pub name: String,
    /// Whether it came from the simulator.
    pub is_made_up: bool,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// The course's first day.
    pub start: Date,
    /// The last day that is covered, unless the log has nothing from the start on.
    pub last_day: Option<Date>,
    /// The week at whose end the course was seen, if not whole.
    pub as_of_week: Option<u32>,
    /// Whether a roster or enrolment events reveal the students who never clicked.
    pub sees_silent_students: bool,
    /// The chapters' numbers.
    pub chapters: Vec<u32>,
    /// The IDF score of someone who was the best in every part of every chapter.
    pub highest_idf: f64,
    /// The students, from the least engaged to the most.
    pub students: Vec<StudentReport>,
    /// The students who are still enrolled, by the untrained ranking of risk, highest first.
    pub ranking: Vec<Listed>,
    /// Each week from week 1, or from week 0 if there were clicks before the start.
    pub weeks: Vec<Week>,
    /// The session threshold, unless the log has dates only.
    pub session_gap_minutes: Option<f64>,
    /// The number of gaps between clicks in each minute up to two hours.
    pub gaps_by_minute: Vec<u64>,
    /// How well each measure agrees with the grades. It is empty without grades.
    pub agreements: Vec<Agreement>,
    /// What was assumed and left out.
    pub notes: Notes,
    /// Everyone who was not scored.
    pub left_out: Vec<LeftOut>,
    /// How the files were understood.
    pub provenance: Option<Provenance>,
}

/// One student.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StudentReport {
    /// Their scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// Whether they are still around.
    pub status: Status,
    /// The days, breaks aside, since their last click.
    pub silent_days: Option<u32>,
    /// Whether the roster has them, if there is one.
    pub on_roster: Option<bool>,
    /// Their grade.
    pub grade: Option<f64>,
    /// Whether they failed or withdrew.
    pub at_risk: Option<bool>,
    /// Their clicks in each of [`CohortReport::weeks`].
    pub weekly_clicks: Vec<u64>,
    /// Their unweighted score, from 0 to 3, for each of [`CohortReport::chapters`].
    pub by_chapter: Vec<f64>,
    /// Their entropy on each day from day 0. It is too bulky for JSON: `days.csv` has it.
    #[serde(skip)]
    pub daily_entropy: Vec<f64>,
}

/// One week of a course.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Week {
    /// Its number.
    pub week: u32,
    /// Whether it is a break.
    pub is_break: bool,
    /// Whether it is an inferred break from which the class has not come back.
    pub is_open_break: bool,
    /// Whether the log covers all its days.
    pub is_finished: bool,
    /// The students who clicked.
    pub active_students: usize,
    /// Their clicks.
    pub clicks: u64,
    /// How the IDF score, as it stood when the week ended, agrees with the final grades.
    pub idf_with_grade: Option<Correlation>,
    /// The same for the clicks so far.
    pub clicks_with_grade: Option<Correlation>,
}

/// A number that describes each student.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The engagement score.
    Idf,
    /// Plain clicks.
    Clicks,
    /// Days with a click.
    ActiveDays,
    /// Study sessions.
    Sessions,
    /// The entropy of all transitions.
    Entropy,
    /// The variation of daily entropy.
    EntropyCov,
}

impl Measure {
    const ALL: [Self; 6] =
        [Self::Idf, Self::Clicks, Self::ActiveDays, Self::Sessions, Self::Entropy, Self::EntropyCov];

    /// Its name on the page.
    pub fn label(self) -> &'static str {
        match self {
            Self::Idf => "Engagement (IDF)",
            Self::Clicks => "Clicks",
            Self::ActiveDays => "Active days",
            Self::Sessions => "Study sessions",
            Self::Entropy => "Variety (entropy)",
            Self::EntropyCov => "Unevenness (CoV)",
        }
    }

    /// A student's value, or `NaN` if it is missing.
    pub fn of(self, scores: &Scores) -> f64 {
        match self {
            Self::Idf => scores.idf,
            Self::Clicks => scores.events as f64,
            Self::ActiveDays => scores.active_days as f64,
            Self::Sessions => scores.sessions.into(),
            Self::Entropy => scores.entropy.unwrap_or(f64::NAN),
            Self::EntropyCov => scores.entropy_cov.unwrap_or(f64::NAN),
        }
    }
}

/// Spearman's correlation of a measure with the grade.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The measure.
    pub measure: Measure,
    /// Its correlation with the grade.
    #[serde(flatten)]
    pub correlation: Correlation,
}

impl Scoring<'_> {
    /// Works out all that the page shows.
    ///
    /// # Errors
    ///
    /// If `progress` cancels.
    pub fn report(&self, progress: Progress<'_>) -> Result<Report, Error> {
        let has_grades = self
            .cohorts
            .iter()
            .flat_map(|scored| scored.view.students())
            .any(|student| student.grade.is_some());
        let running = if has_grades { running_idf(&self.views(), progress)? } else { Vec::new() };
        let mut cohorts: Vec<CohortReport> =
            self.cohorts.iter().enumerate().map(|(i, scored)| scored.report(running.get(i))).collect();

        // The scale is shared, so one account can distort every cohort.
        let studies: Vec<&Study> = self.cohorts.iter().flat_map(|scored| &scored.metrics.studies).collect();
        let names: Vec<&String> = self
            .cohorts
            .iter()
            .flat_map(|scored| &scored.metrics.students)
            .map(|scores| &scores.student)
            .collect();
        for distortion in self
            .cohorts
            .first()
            .map(|scored| Distortion::find(&studies, scored.view.settings()))
            .unwrap_or_default()
        {
            let (name, chapters, effect) = (
                names[distortion.student],
                count(distortion.chapters, "chapter"),
                percent(distortion.effect),
            );
            let warning = format!(
                "One account, {name}, did at least twice as much as anyone else in {chapters}. Without it, the others' scores would be \
                 {effect} higher on average. If it is no student, add it to `staff`; otherwise `scaling = \"robust\"` limits its pull."
            );
            cohorts.iter_mut().for_each(|cohort| cohort.notes.warnings.push(warning.clone()));
        }
        cohorts.iter_mut().for_each(|cohort| cohort.findings = findings::of(cohort));
        Ok(Report { cohorts })
    }
}

impl Scored<'_> {
    fn report(&self, running: Option<&Vec<Vec<f64>>>) -> CohortReport {
        let (view, calendar) = (&self.view, self.view.calendar());
        let active = view.active_by_week();
        let first_week = u32::from(active[0] == 0);
        let mut students = self.students(first_week);

        let grades: Vec<f64> = students.iter().map(|student| student.grade.unwrap_or(f64::NAN)).collect();
        let agreement = |measure: Measure| {
            let values: Vec<f64> = students.iter().map(|student| measure.of(&student.scores)).collect();
            Some(Agreement { measure, correlation: spearman(&values, &grades)? })
        };
        let agreements = Measure::ALL.into_iter().filter_map(agreement).collect();
        let mut clicks_so_far = vec![0.0; students.len()];
        let week = |week: u32| {
            let clicks =
                || students.iter().map(|student| student.weekly_clicks[(week - first_week) as usize]);
            clicks_so_far.iter_mut().zip(clicks()).for_each(|(total, clicks)| *total += clicks as f64);
            let idf = running
                .filter(|_| week > 0)
                .map(|running| running.iter().map(|weeks| weeks[week as usize - 1]).collect::<Vec<_>>());
            Week {
                week,
                is_break: self.breaks.contains(&week),
                is_open_break: self.open_break().contains(&week),
                is_finished: 7 * week <= view.days(),
                active_students: active[week as usize],
                clicks: clicks().sum(),
                idf_with_grade: idf.and_then(|idf| spearman(&idf, &grades)),
                clicks_with_grade: spearman(&clicks_so_far, &grades),
            }
        };
        let weeks = (first_week..=view.weeks()).map(week).collect();
        students.sort_by(|a, b| {
            a.scores.idf.total_cmp(&b.scores.idf).then(a.scores.events.cmp(&b.scores.events))
        });

        let latest = view.at_week(view.weeks());
        let session_gap_minutes = self.metrics.sessionizer.minutes();
        CohortReport {
            name: self.cohort.name().to_owned(),
            is_made_up: self.cohort.is_made_up(),
            findings: Vec::new(),
            start: calendar.start(),
            last_day: view.days().checked_sub(1).map(|day| calendar.date(day as i32)),
            as_of_week: self.week,
            sees_silent_students: view.sees_silent_students(),
            chapters: self.metrics.chapters.numbers().to_vec(),
            highest_idf: self.metrics.scale.highest(),
            ranking: Listed::all(&latest, rank(&latest)),
            students,
            weeks,
            session_gap_minutes,
            gaps_by_minute: session_gap_minutes
                .map(|_| Gaps::of(std::slice::from_ref(view)).by_minute())
                .unwrap_or_default(),
            agreements,
            notes: self.notes(),
            left_out: view.left_out().to_vec(),
            provenance: self.cohort.provenance().cloned(),
        }
    }

    fn students(&self, first_week: u32) -> Vec<StudentReport> {
        let (view, metrics, entropies) = (&self.view, &self.metrics, Entropy::of(&self.view));
        let report = |(i, student): (usize, &engagement_core::Student)| {
            let mut weekly_clicks = vec![0; (view.weeks() + 1 - first_week) as usize];
            self.weekly[i]
                .periods()
                .for_each(|week| weekly_clicks[week.number as usize - first_week as usize] = week.clicks);
            let mut opened = metrics.studies[i].chapters.iter().peekable();
            let score = |&chapter: &u32| {
                opened
                    .next_if(|study| study.chapter == chapter)
                    .map_or(0.0, |study| metrics.scale.parts(study).total())
            };
            StudentReport {
                scores: metrics.students[i].clone(),
                status: self.status(student),
                silent_days: self.silent_days(student),
                on_roster: view.has_roster().then_some(student.attributes.is_some()),
                grade: student.grade,
                at_risk: student.at_risk,
                weekly_clicks,
                by_chapter: metrics.chapters.numbers().iter().map(score).collect(),
                daily_entropy: entropies
                    .as_ref()
                    .map(|entropies| entropies[i].by_day(view.days()).collect())
                    .unwrap_or_default(),
            }
        };
        view.students().iter().enumerate().map(report).collect()
    }
}

impl CohortReport {
    pub(super) fn with_status(&self, status: Status) -> Vec<&StudentReport> {
        self.students.iter().filter(|student| student.status == status).collect()
    }

    pub(super) fn median(&self, value: impl Fn(&Scores) -> f64) -> f64 {
        engagement_stats::median(self.students.iter().map(|student| value(&student.scores)))
            .unwrap_or(f64::NAN)
    }

    pub(super) fn clicks(&self) -> u64 {
        self.students.iter().map(|student| student.scores.events).sum()
    }
}
