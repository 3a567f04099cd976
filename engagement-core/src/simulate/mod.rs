//! Made-up courses, for examples and tests.
//!
//! They exercise the code. They are no evidence of how well anything works on real students.
//!
//! ```
//! use engagement_core::Metrics;
//! use engagement_core::simulate::Simulation;
//!
//! let cohorts = Simulation { students: 30, cohorts: 2, ..Simulation::default() }.run()?;
//! assert_eq!(Metrics::of(&cohorts[1].view())?.students.len(), 30);
//! # Ok::<(), engagement_core::Error>(())
//! ```

mod forum;

use jiff::civil::date;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::error::require;
use crate::time::{DAY, date_of, day_of};
use crate::{
    ActivityId, Batch, ChapterRule, Course, Error, Event, LogBuilder, Member, PersonId, Resource, Role,
    Roster, Row, Settings, Time,
};

/// The name of every simulated course begins with this.
pub const NAME: &str = "Made-up course";

/// The activities of each chapter: the end of the item's name, its component, and the action.
const ACTIVITIES: [(&str, &str, &str); 7] = [
    ("lecture notes", "File", "Course module viewed"),
    ("video", "URL", "Course module viewed"),
    ("quiz", "Quiz", "Course module viewed"),
    ("quiz", "Quiz", "Quiz attempt submitted"),
    ("exercises", "Assignment", "A submission has been submitted."),
    ("questions", "Forum", "Discussion viewed"),
    ("questions", "Forum", "Post created"),
];

/// Each study style, and its taste for each of [`ACTIVITIES`].
const STYLES: [(&str, [f64; 7]); 4] = [
    ("reader", [0.62, 0.10, 0.12, 0.06, 0.05, 0.04, 0.01]),
    ("watcher", [0.14, 0.58, 0.12, 0.06, 0.05, 0.04, 0.01]),
    ("quizzer", [0.12, 0.08, 0.42, 0.26, 0.08, 0.03, 0.01]),
    ("talker", [0.20, 0.12, 0.12, 0.06, 0.05, 0.35, 0.10]),
];

/// The recipe for a made-up course. One seed gives the same course on any number of threads.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// The students in each cohort, up to 100,000. A few never click.
    pub students: usize,
    /// The number of cohorts, a year apart, up to 20. Several are labelled online, hybrid and in-person in turn,
    /// which has no effect on their students.
    pub cohorts: usize,
    /// The length of the course, up to 52 weeks.
    pub weeks: u32,
    /// The number of chapters, up to 99. They are released evenly over the teaching weeks.
    pub chapters: u32,
    /// Weeks in which few students study.
    pub breaks: Vec<u32>,
    /// The number of tutors, up to 100.
    pub staff: usize,
    /// Roughly the share of students who stop for good at some point.
    pub dropout: f64,
    /// The weeks whose study decides the grade. If it is empty, all do.
    pub grade_weeks: Vec<u32>,
    /// The seed of the random numbers.
    pub seed: u64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            students: 200,
            cohorts: 1,
            weeks: 14,
            chapters: 10,
            breaks: vec![7],
            staff: 2,
            dropout: 0.12,
            grade_weeks: Vec::new(),
            seed: 1,
        }
    }
}

/// What one student did, and what became of them.
struct Life {
    rows: Vec<Row>,
    style: &'static str,
    /// The day on which they stopped.
    stopped: Option<u32>,
    /// The log of their study sessions in the weeks that count.
    merit: f64,
    luck: f64,
}

/// What a cohort's students can click, and from when.
struct Syllabus {
    start: Time,
    home: ActivityId,
    /// Each chapter's release week and activities.
    chapters: Vec<(u32, [ActivityId; 7])>,
}

impl Simulation {
    /// Makes the cohorts, oldest first. Each has a forum, and an enrolment list with grades and each student's `style`.
    ///
    /// # Errors
    ///
    /// If a field is outside its stated range.
    pub fn run(&self) -> Result<Vec<Course>, Error> {
        for (key, value, least, most) in [
            ("students", self.students, 1, 100_000),
            ("cohorts", self.cohorts, 1, 20),
            ("weeks", self.weeks as usize, 1, 52),
            ("chapters", self.chapters as usize, 1, 99),
            ("staff", self.staff, 0, 100),
        ] {
            require((least..=most).contains(&value), key, || {
                format!("is {value}, but must be from {least} to {most}")
            })?;
        }
        require((0.0..=1.0).contains(&self.dropout), "dropout", || "must be a share from 0 to 1".into())?;
        for (key, weeks) in [("breaks", &self.breaks), ("grade_weeks", &self.grade_weeks)] {
            let in_course = weeks.iter().all(|week| (1..=self.weeks).contains(week));
            require(in_course, key, || format!("must be weeks from 1 to {}", self.weeks))?;
        }
        require(!self.teaching_weeks().is_empty(), "breaks", || "must leave a week to teach in".into())?;
        (0..self.cohorts).map(|cohort| self.cohort(cohort)).collect()
    }

    fn teaching_weeks(&self) -> Vec<u32> {
        (1..=self.weeks).filter(|week| !self.breaks.contains(week)).collect()
    }

    fn cohort(&self, cohort: usize) -> Result<Course, Error> {
        let first_day = day_of(date(2022, 9, 26)) + 364 * cohort as i32;
        let start = date_of(first_day);
        let name = format!("{NAME} {}", start.year());
        let mut log = LogBuilder::new();
        let syllabus = self.syllabus(&mut log, &name, start.try_into()?);

        let numbers = cohort * self.students + 1..(cohort + 1) * self.students + 1;
        let names: Vec<(String, String)> = numbers.clone().map(student).collect();
        let people = names.iter().map(|(name, id)| log.person(name, Some(id)));
        let people: Vec<(PersonId, usize)> = people.zip(numbers.clone()).collect();
        let lives: Vec<Life> =
            people.into_par_iter().map(|(person, number)| self.live(person, number, &syllabus)).collect();

        let forum = self.forum(numbers.zip(lives.iter().map(|life| &life.rows[..])), &syllabus);

        let mean = lives.iter().map(|life| life.merit).sum::<f64>() / lives.len() as f64;
        let spread =
            (lives.iter().map(|life| (life.merit - mean).powi(2)).sum::<f64>() / lives.len() as f64).sqrt();
        let mut members = self.teach(&mut log, &name, &syllabus);
        for ((student, _), life) in names.into_iter().zip(lives) {
            let grade = (58.0 + 14.0 * (life.merit - mean) / spread.max(1e-9) + 9.0 * life.luck)
                .clamp(0.0, 100.0)
                .round();
            // As in life, only some of those who stop ever say so.
            let left = life.stopped.filter(|day| day % 2 == 1).map(|day| date_of(first_day + day as i32 + 7));
            members.push(Member {
                student,
                role: Some(Role::Student),
                joined: None,
                left,
                grade: Some(grade),
                at_risk: Some(grade < 40.0 || life.stopped.is_some()),
                attributes: [("style".to_owned(), life.style.to_owned())].into(),
            });
            log.append(Batch { rows: life.rows, counts: Vec::new() });
        }

        let on_item = |name: &str, item: &str| {
            Ok::<_, Error>(Resource { name: name.into(), item: Some(item.parse()?), ..Resource::default() })
        };
        let quiz = Resource {
            name: "quiz".into(),
            action: Some("Quiz attempt submitted".parse()?),
            ..Resource::default()
        };
        let settings = Settings {
            name: Some(name),
            delivery: (self.cohorts > 1).then(|| ["online", "hybrid", "in-person"][cohort % 3].into()),
            start: Some(start),
            weeks: Some(self.weeks),
            breaks: Some(self.breaks.clone()),
            chapters: ChapterRule::Pattern(r"Chapter (\d+)".parse()?),
            resources: vec![
                on_item("notes", "lecture notes")?,
                Resource { available: Some(self.chapters), ..on_item("video", "video")? },
                quiz,
                on_item("forum", "questions")?,
            ],
            ..Settings::default()
        };
        Ok(Course::new(log.build(), Some(Roster::enrolment_list(members)?), settings)?.with_forum(forum))
    }

    fn syllabus(&self, log: &mut LogBuilder, name: &str, start: Time) -> Syllabus {
        let teaching = self.teaching_weeks();
        // The last sixth of the weeks is for revision.
        let weeks_with_news = (teaching.len() - teaching.len() / 6) as u32;
        let mut chapter = |number: u32| {
            let activities = ACTIVITIES.map(|(title, component, action)| {
                let module =
                    10 * number as usize + ACTIVITIES.iter().take_while(|other| other.0 != title).count();
                log.activity(
                    &format!("{component}: Chapter {number} {title}"),
                    Some(&module.to_string()),
                    component,
                    action,
                )
            });
            (teaching[((number - 1) * weeks_with_news / self.chapters) as usize], activities)
        };
        let chapters = (1..=self.chapters).map(&mut chapter).collect();
        Syllabus {
            start,
            chapters,
            home: log.activity(&format!("Course: {name}"), None, "System", "Course viewed"),
        }
    }

    /// Adds the tutors, who prepare each chapter as it is released.
    fn teach(&self, log: &mut LogBuilder, name: &str, syllabus: &Syllabus) -> Vec<Member> {
        let course = format!("Course: {name}");
        let member = |number: usize| {
            let (tutor, id) = tutor(number);
            for &(week, _) in &syllabus.chapters {
                for (minute, action) in
                    (0..).zip(["Course viewed", "Course section updated", "Log report viewed"])
                {
                    let time = Time(
                        syllabus.start.0 + (week - 1) * 7 * DAY + 8 * 3600 + 60 * minute + number as u32,
                    );
                    log.push(
                        Event::new(&tutor, time, &course).student_id(&id).component("System").action(action),
                    );
                }
            }
            Member { student: tutor, role: Some(Role::Staff), ..Member::default() }
        };
        (1..=self.staff).map(member).collect()
    }

    fn live(&self, person: PersonId, number: usize, syllabus: &Syllabus) -> Life {
        let rng = &mut Pcg64::seed_from_u64(
            self.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(number as u64),
        );
        let normal = |rng: &mut Pcg64| rng.sample::<f64, _>(StandardNormal);
        let (effort, luck) = (normal(rng), normal(rng));
        let (style, tastes) = STYLES[rng.random_range(0..STYLES.len())];
        let drops_out = rng.random::<f64>() < self.dropout * 2.0 / (1.0 + effort.exp());
        let stopped =
            drops_out.then(|| if rng.random_bool(0.15) { 0 } else { rng.random_range(0..7 * self.weeks) });
        let end = syllabus.start.0 + stopped.unwrap_or(7 * self.weeks) * DAY;

        let (mut rows, mut merit) = (Vec::new(), 0.0);
        for week in 1..=self.weeks {
            let released = syllabus.chapters.partition_point(|&(release, _)| release <= week);
            // Each week has a mood of its own, so that the weeks which decide the grade can be told from the rest.
            let usual = if self.breaks.contains(&week) { 0.2 } else { 3.5 };
            let sessions_a_week = usual * (0.45 * effort + 0.5 * normal(rng)).exp();
            let (mut elapsed, mut sessions) = (rng.sample::<f64, _>(Exp1) / sessions_a_week, 0.0_f64);
            while elapsed < 1.0 && released > 0 {
                let hour = (14.5 + 3.5 * normal(rng)).clamp(0.1, 23.0);
                let day = 7 * (week - 1) + (7.0 * elapsed) as u32;
                let mut second = syllabus.start.0 + day * DAY + (3600.0 * hour) as u32;
                sessions += f64::from(second < end);
                // Weaker students lag behind the newest chapter.
                let lag = (rng.sample::<f64, _>(Exp1) * (-0.4 * effort).exp()) as usize;
                let (_, chapter) = &syllabus.chapters[(released - 1).saturating_sub(lag)];
                let mut activity = syllabus.home;
                while second < end {
                    rows.push(Row { person, time: Time(second), activity });
                    if rng.random_bool(0.13) {
                        break;
                    }
                    second += 1 + (3.9 + 1.5 * normal(rng)).exp().min(7200.0) as u32;
                    activity = if rng.random_bool(0.12) {
                        syllabus.home
                    } else {
                        chapter[pick(&tastes, rng.random())]
                    };
                }
                elapsed += rng.sample::<f64, _>(Exp1) / sessions_a_week;
            }
            if self.grade_weeks.is_empty() || self.grade_weeks.contains(&week) {
                merit += sessions.ln_1p();
            }
        }
        Life { rows, style, stopped, merit, luck }
    }
}

/// A student's name and user id.
fn student(number: usize) -> (String, String) {
    (format!("Student {number:04}"), (1000 + number).to_string())
}

/// A tutor's name and user id.
fn tutor(number: usize) -> (String, String) {
    (format!("Tutor {number:02}"), (1 + number).to_string())
}

/// The index that `draw`, from 0 to 1, picks among shares that add up to 1.
fn pick(shares: &[f64], mut draw: f64) -> usize {
    let passed = |share: &&f64| {
        draw -= **share;
        draw >= 0.0
    };
    shares.iter().take_while(passed).count().min(shares.len() - 1)
}
