//! A course as it was known at some time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use engagement_stats::median;
use foldhash::HashMap;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::Serialize;

use super::class::{Account, Class};
use crate::forum::{Author, Post};
use crate::time::{DAY, date_of, day_of, midnight};
use crate::{Activity, Calendar, Course, Events, Fact, Item, Log, Reason, Settings, Time, Unmatched};

/// One student in a [`View`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Student<'a> {
    /// Their name as the input spells it, or `Name (id)` if they have a namesake.
    pub name: String,
    /// Their user id, if the log has one.
    pub id: Option<&'a str>,
    /// Their events, which may be none.
    pub events: Events<'a>,
    /// The day on which they enrolled, from the roster or else the log.
    pub joined: Option<Date>,
    /// The day on which they left, if they have by now.
    pub left: Option<Date>,
    /// Whether they have joined, and not left, when the view ends.
    pub is_enrolled: bool,
    /// Their grade. Only [`Course::view`] shows it.
    pub grade: Option<f64>,
    /// Whether they failed or withdrew. Only [`Course::view`] shows it.
    pub at_risk: Option<bool>,
    /// Their other roster columns, or `None` if the roster does not have them.
    pub attributes: Option<&'a BTreeMap<String, String>>,
    /// Their place in the log, which is the same in every view.
    person: Option<usize>,
    /// Their name on the roster.
    listed_as: Option<&'a str>,
}

/// Someone who is not scored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Their name.
    pub name: String,
    /// Why they are not scored.
    pub reason: Reason,
    /// How many events they have.
    pub events: usize,
}

/// A course as it was known at some time: the input of every metric.
///
/// It hides later events, later leaving dates and outcomes. Who is staff, which weeks are breaks, the session
/// threshold, the chapters and the resources are all inferred from what it shows.
#[derive(Clone, Debug)]
pub struct View<'a> {
    course: &'a Course,
    /// The first hidden second, if anything is hidden.
    hides_from: Option<i64>,
    students: Vec<Student<'a>>,
    left_out: Vec<LeftOut>,
    events_outside: usize,
    last_event: Option<Time>,
    earlier_runs: Vec<Range<i32>>,
    knows_events: bool,
    sees_silent: bool,
    unmatched: Vec<Unmatched>,
    ambiguous: Vec<String>,
}

impl<'a> View<'a> {
    pub(super) fn new(course: &'a Course, hides_from: Option<i64>) -> Self {
        let Course { log, roster, settings, calendar, evidence, .. } = course;
        let now = hides_from.unwrap_or(i64::MAX);
        let class = Class::before(now, log, evidence, roster.as_ref(), settings);
        let end = calendar.end_of_week(calendar.weeks()).min(now);
        let from = settings.count_from.map_or(0, |date| midnight(day_of(date)));

        let mut view = Self {
            course,
            hides_from,
            students: Vec::with_capacity(class.accounts.len()),
            left_out: Vec::new(),
            events_outside: 0,
            last_event: class.accounts.iter().filter_map(|account| account.events.last()).max(),
            earlier_runs: calendar.earlier_runs(&class.student_events()),
            knows_events: class.knows_events,
            sees_silent: roster.is_some()
                || class.accounts.iter().any(|account| account.enrolled_before(end).is_some()),
            unmatched: class.unmatched,
            ambiguous: class.ambiguous,
        };
        for account in class.accounts {
            let until_end = account.events.split_at_second(end).0;
            let events = until_end.split_at_second(from).1;
            let joins_later =
                account.member.and_then(|member| member.joined).is_some_and(|day| !is_before(day, now));
            if let Some(reason) =
                account.left_out.or_else(|| view.misses_course(&account, until_end, events, end))
            {
                view.left_out.push(LeftOut { name: account.label, reason, events: account.events.len() });
            } else if !joins_later || !account.events.is_empty() {
                view.events_outside += account.events.len() - events.len();
                view.students.push(view.student(account, events, end));
            }
        }
        view.students.sort_by(|a, b| a.name.cmp(&b.name));
        view.left_out.sort_by(|a, b| (a.reason, &a.name).cmp(&(b.reason, &b.name)));
        view
    }

    /// Why someone who may be a student is not one of this run.
    fn misses_course(
        &self,
        account: &Account<'_>,
        until_end: Events<'_>,
        counted: Events<'_>,
        end: i64,
    ) -> Option<Reason> {
        if account.is_listed() {
            return None;
        }
        let enrolled = account.enrolled_before(end);
        let has_begun = until_end.last().is_some_and(|time| self.calendar().day(time) >= 0);
        // A later enrolment makes them a newcomer, whatever they did before.
        let arrived = enrolled.or(until_end.first()).map(Time::day);
        let run =
            arrived.filter(|_| !has_begun).and_then(|day| self.earlier_runs.iter().find(|run| day < run.end));
        match run {
            Some(run) => Some(Reason::EarlierCohort { start: date_of(run.start) }),
            None => (counted.is_empty() && enrolled.is_none()).then_some(Reason::OutsideCourse),
        }
    }

    fn student(&self, account: Account<'a>, events: Events<'a>, end: i64) -> Student<'a> {
        let member = account.member;
        let outcomes = member.filter(|_| self.hides_from.is_none());
        let mut facts =
            account.facts.iter().filter(|&&(time, fact)| fact != Fact::Taught && time.seconds() < end);
        let first_joined = facts.clone().find(|(_, fact)| *fact == Fact::Joined).map(|(time, _)| time.date());
        // Moodle unenrols per method, so someone who clicks on afterwards has not left.
        let has_left = |&&(time, fact): &&(Time, Fact)| {
            fact == Fact::Left && events.last().is_none_or(|last| last <= time)
        };
        let last_left = facts.next_back().filter(has_left).map(|(time, _)| time.date());
        let joined = member.and_then(|member| member.joined).or(first_joined);
        let left = member.and_then(|member| member.left).or(last_left);
        Student {
            name: account.label,
            id: account.id,
            events,
            joined,
            left: left.filter(|&day| is_before(day, self.hides_from.unwrap_or(i64::MAX))),
            is_enrolled: joined.is_none_or(|day| is_before(day, end))
                && !left.is_some_and(|day| is_before(day, end)),
            grade: outcomes.and_then(|member| member.grade).filter(|grade| grade.is_finite()),
            at_risk: outcomes.and_then(|member| member.at_risk),
            attributes: member.map(|member| &member.attributes),
            person: account.person,
            listed_as: member.map(|member| member.student.as_str()),
        }
    }

    /// The students in the order of their names, with those who never clicked. Every metric's results are in this
    /// order, and a metric of your own starts here:
    ///
    /// ```
    /// # use engagement_core::{Course, Event, LogBuilder};
    /// # let mut log = LogBuilder::new();
    /// # for time in ["2024-10-01 09:00", "2024-10-01 10:00", "2024-10-09 09:00"] {
    /// #     log.push(Event::new("s1", time.parse()?, "Notes"));
    /// # }
    /// # let course = Course::from_log(log.build())?;
    /// let view = course.view();
    /// let active_weeks: Vec<usize> =
    ///     view.students().iter().map(|student| view.calendar().by_week(student.events).count()).collect();
    /// assert_eq!(active_weeks, [2]);
    /// # Ok::<(), engagement_core::Error>(())
    /// ```
    pub fn students(&self) -> &[Student<'a>] {
        &self.students
    }

    /// Everyone else, by reason and name.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// How many of the students' events are left out for being after the last week or before `count_from`.
    pub fn events_outside(&self) -> usize {
        self.events_outside
    }

    /// Whether the log's event names are known, so that staff can be told from students.
    pub fn knows_events(&self) -> bool {
        self.knows_events
    }

    /// Whether a roster or enrolment events reveal the students who never clicked.
    pub fn sees_silent_students(&self) -> bool {
        self.sees_silent
    }

    /// Names in the settings' `staff`, `administrators` and `students` that match nobody.
    pub fn unmatched(&self) -> &[Unmatched] {
        &self.unmatched
    }

    /// Names on the roster that fit several people in the log. Those people are scored, without the roster's data.
    pub fn ambiguous(&self) -> &[String] {
        &self.ambiguous
    }

    /// The first day of the course's previous run and the day after its last, if the log holds one.
    pub fn previous_run(&self) -> Option<Range<Date>> {
        self.earlier_runs.last().map(|run| date_of(run.start)..date_of(run.end))
    }

    /// The course's days and weeks.
    pub fn calendar(&self) -> Calendar {
        self.course.calendar
    }

    /// The course's settings.
    pub fn settings(&self) -> &'a Settings {
        &self.course.settings
    }

    /// Whether the course has a roster.
    pub fn has_roster(&self) -> bool {
        self.course.roster.is_some()
    }

    /// What an [`ActivityId`](crate::ActivityId) indexes. Some may not occur in this view.
    pub fn activities(&self) -> &'a [Activity] {
        self.log().activities()
    }

    /// What [`Activity::item`] indexes. Some may not occur in this view.
    pub fn items(&self) -> &'a [Item] {
        self.log().items()
    }

    /// The posts that were written before the view ends, oldest first, if the course has a forum.
    pub fn posts(&self) -> Option<&'a [Post]> {
        let (posts, now) = (self.course.forum()?.posts(), self.hides_from.unwrap_or(i64::MAX));
        Some(&posts[..posts.partition_point(|post| post.time.seconds() < now)])
    }

    /// The time from which it hides everything, unless it shows the whole course.
    pub fn hides_from(&self) -> Option<Time> {
        Time::from_seconds(self.hides_from?.max(0)).ok()
    }

    /// What [`Post::author`] indexes. Some may not have posted in this view.
    pub fn authors(&self) -> &'a [Author] {
        self.course.forum().map_or(&[], |forum| forum.authors())
    }

    /// Whether the whole log stops before the course's last week, so that it may lack items that are yet to come.
    pub(crate) fn is_log_partial(&self) -> bool {
        self.log().span().is_none_or(|(_, last)| self.calendar().week(last) < self.calendar().weeks())
    }

    fn log(&self) -> &'a Log {
        &self.course.log
    }

    /// The same view with only the students whose index `keep` accepts, such as a training set.
    ///
    /// Chapters and a sessionizer that are made for it can be used on the whole view.
    pub fn only(&self, keep: impl Fn(usize) -> bool) -> Self {
        let students =
            self.students.iter().enumerate().filter(|&(i, _)| keep(i)).map(|(_, student)| student.clone());
        Self { students: students.collect(), ..self.clone() }
    }

    /// For each of this view's students, their index in another view of the same course, if they are a student there.
    ///
    /// Names will not do for this, as a student's changes when a namesake appears.
    pub fn places_in(&self, other: &Self) -> Vec<Option<usize>> {
        let others = || other.students.iter().zip(0..);
        let by_person: HashMap<_, usize> =
            others().filter_map(|(student, i)| Some((student.person?, i))).collect();
        let by_roster: HashMap<_, usize> =
            others().filter_map(|(student, i)| Some((student.listed_as?, i))).collect();
        let place = |student: &Student| {
            student
                .person
                .and_then(|person| by_person.get(&person))
                .or_else(|| by_roster.get(student.listed_as?))
                .copied()
        };
        self.students.iter().map(place).collect()
    }

    /// The same course when `week` ended, or this view if it ends sooner.
    pub fn at_week(&self, week: u32) -> Self {
        Self::new(
            self.course,
            Some(self.calendar().end_of_week(week).min(self.hides_from.unwrap_or(i64::MAX))),
        )
    }

    /// The number of days from day 0 to the course's last day, or to the log's last event if that is earlier.
    pub fn days(&self) -> u32 {
        let logged = self.last_event.map_or(0, |time| (self.calendar().day(time) + 1).max(0) as u32);
        logged.min(7 * self.calendar().weeks())
    }

    /// The number of weeks that [`days`](Self::days) reach into.
    pub fn weeks(&self) -> u32 {
        self.days().div_ceil(7)
    }

    /// Whether the log gives dates with no times of day: every event is at midnight.
    pub fn has_dates_only(&self) -> bool {
        let mut times = self.students.iter().flat_map(|student| student.events.times).peekable();
        times.peek().is_some() && times.all(|time| time.0 % DAY == 0)
    }

    /// How many students were active in each week, from week 0 to [`weeks`](Self::weeks).
    pub fn active_by_week(&self) -> Vec<usize> {
        let mut active = vec![0; self.weeks() as usize + 1];
        for student in &self.students {
            self.calendar().by_week(student.events).for_each(|(week, _)| active[week as usize] += 1);
        }
        active
    }

    /// The break weeks, in order: those in the settings, or else the finished weeks with under half the median
    /// number of active students.
    pub fn breaks(&self) -> Vec<u32> {
        let given = self
            .settings()
            .breaks
            .as_ref()
            .map(|weeks| BTreeSet::from_iter(weeks).into_iter().copied().collect());
        given.unwrap_or_else(|| {
            let (active, finished) = (self.active_by_week(), 1..=self.days() / 7);
            let active = |week: u32| active[week as usize] as f64;
            let usual = median(finished.clone().map(active)).unwrap_or(0.0);
            finished.filter(|&week| active(week) < usual / 2.0).collect()
        })
    }

    /// The students in a few parallel groups, so that a metric sets up its scratch space only a few times.
    pub(crate) fn groups(&self) -> impl IndexedParallelIterator<Item = &[Student<'a>]> {
        self.students.par_chunks(self.students.len().div_ceil(8 * rayon::current_num_threads()).max(16))
    }

    /// Measures each student in parallel, with scratch space from `prepare`.
    pub(crate) fn measure<S, T: Send>(
        &self,
        prepare: impl Fn() -> S + Sync,
        measure: impl Fn(&mut S, Events<'a>) -> T + Sync,
    ) -> Vec<T> {
        let measure = &measure;
        self.groups()
            .flat_map_iter(|group| {
                let mut scratch = prepare();
                group.iter().map(move |student| measure(&mut scratch, student.events))
            })
            .collect()
    }

    /// The students' clicks on each activity.
    pub(crate) fn clicks_by_activity(&self) -> Vec<u64> {
        let none = || vec![0; self.activities().len()];
        let count = |group: &[Student]| {
            let mut clicks = none();
            for student in group {
                student
                    .events
                    .iter()
                    .for_each(|(_, activity, count)| clicks[activity.index()] += u64::from(count));
            }
            clicks
        };
        self.groups().map(count).reduce(none, crate::metrics::add_up)
    }
}

fn is_before(day: Date, second: i64) -> bool {
    midnight(day_of(day)) < second
}
