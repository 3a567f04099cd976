//! Who is a student: the log, the roster and the settings, joined.

use std::fmt;

use jiff::civil::Date;
use serde::Serialize;

use super::evidence::Evidence;
use super::names::{Directory, Unmatched};
use crate::{Calendar, Error, Events, Fact, Log, Member, Role, Roster, Settings, Time};

/// Why someone is not scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The settings or the roster say that they are staff.
    NamedStaff,
    /// They did something that only staff can.
    InferredStaff,
    /// They never viewed anything, as with an administrator or a service account.
    NeverViews,
    /// The enrolment list does not have them.
    NotEnrolled,
    /// The log enrols them, but they never clicked and the gradebook lacks them, as it would a teacher.
    OnlyEnrolled,
    /// They were active only in an earlier run of the course.
    EarlierCohort {
        /// The `start` that selects that run.
        start: Date,
    },
    /// All their events come after the last week, or before `count_from`.
    OutsideCourse,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NamedStaff => write!(f, "Staff, by the roster or the settings"),
            Self::InferredStaff => write!(f, "Staff, by events that only staff can cause"),
            Self::NeverViews => write!(f, "Never viewed anything, like a system account"),
            Self::NotEnrolled => write!(f, "Not among the enrolled students"),
            Self::OnlyEnrolled => write!(f, "Enrolled, but never active and not on the roster"),
            Self::EarlierCohort { start } => {
                write!(f, "Active only in an earlier run (start = {start} selects it)")
            }
            Self::OutsideCourse => write!(f, "Active only outside the course's dates"),
        }
    }
}

/// Someone in a log, on a roster or both, and what they are in the course as a whole.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identity<'a> {
    /// Their place in [`Log::people`].
    pub person: Option<usize>,
    /// Their row of the roster.
    pub member: Option<&'a Member>,
    /// The role that the settings or the roster give them. Failing that, those who do what only staff can are
    /// staff, those who never view anything are administrators, and the rest are students.
    pub role: Role,
}

impl<'a> Identity<'a> {
    /// Joins a log and a roster as [`Course::new`](crate::Course::new) does, but refuses nothing. A row of the
    /// roster that fits several people belongs to none of them.
    pub fn all(log: &'a Log, roster: Option<&'a Roster>, settings: &Settings) -> Vec<Self> {
        let class = Class::before(i64::MAX, log, &Evidence::gather(log), roster, settings);
        let identity = |account: Account<'a>| {
            let inferred = match account.left_out {
                // Moodle gives this name to the account that installs it.
                Some(Reason::InferredStaff) if account.label == "Admin User" => Role::Administrator,
                Some(Reason::InferredStaff) => Role::Staff,
                Some(Reason::NeverViews) => Role::Administrator,
                _ => Role::Student,
            };
            Self { person: account.person, member: account.member, role: account.role.unwrap_or(inferred) }
        };
        class.accounts.into_iter().map(identity).collect()
    }
}

/// Someone in the log, on the roster or both.
#[derive(Clone, Debug, Default)]
pub(super) struct Account<'a> {
    pub label: String,
    pub id: Option<&'a str>,
    /// Their place in the log.
    pub person: Option<usize>,
    pub member: Option<&'a Member>,
    pub events: Events<'a>,
    pub facts: &'a [(Time, Fact)],
    pub evidence: Evidence,
    /// The role that the settings or the roster give them.
    pub role: Option<Role>,
    /// The roster has their name, but it may mean a namesake.
    pub is_ambiguous: bool,
    pub left_out: Option<Reason>,
}

impl Account<'_> {
    /// Whether the user vouches for them, by roster or settings.
    pub(super) fn is_listed(&self) -> bool {
        self.member.is_some() || self.role.is_some() || self.is_ambiguous
    }

    /// When they were last enrolled.
    pub(super) fn enrolled_before(&self, second: i64) -> Option<Time> {
        self.facts
            .iter()
            .rev()
            .find_map(|&(time, fact)| (fact == Fact::Joined && time.seconds() < second).then_some(time))
    }

    fn reason(&self, roster: Option<&Roster>, knows_events: bool) -> Option<Reason> {
        let is_enrolled = self.enrolled_before(i64::MAX).is_some();
        match self.role {
            Some(Role::Staff | Role::Administrator) => Some(Reason::NamedStaff),
            Some(Role::Student) => None,
            None if self.evidence.taught.is_some() => Some(Reason::InferredStaff),
            None if self.is_listed() => None,
            None if roster.is_some_and(Roster::is_enrolment_list) => Some(Reason::NotEnrolled),
            // Without a roster, enrolment events are how we know of students who never look at anything.
            None if is_enrolled && roster.is_none() => None,
            None if is_enrolled && self.events.is_empty() => Some(Reason::OnlyEnrolled),
            None if self.events.is_empty() => Some(Reason::NotEnrolled),
            None => (knows_events && self.evidence.viewed.is_none()).then_some(Reason::NeverViews),
        }
    }
}

/// Everyone who is known before some moment, each with a verdict that needs no calendar.
pub(super) struct Class<'a> {
    pub accounts: Vec<Account<'a>>,
    /// Whether the event names are ones from which roles can be told.
    pub knows_events: bool,
    pub unmatched: Vec<Unmatched>,
    /// Roster names that fit several people in the log.
    pub ambiguous: Vec<String>,
}

impl<'a> Class<'a> {
    pub(super) fn before(
        second: i64,
        log: &'a Log,
        evidence: &[Evidence],
        roster: Option<&'a Roster>,
        settings: &Settings,
    ) -> Self {
        let members = roster.map_or(&[][..], Roster::members);
        let (mut people, mut accounts) = (Vec::new(), Vec::with_capacity(evidence.len() + members.len()));
        for (index, (person, events)) in log.people().enumerate() {
            let events = events.split_at_second(second).0;
            let facts = &person.facts[..person.facts.partition_point(|(time, _)| time.seconds() < second)];
            if !events.is_empty() || !facts.is_empty() {
                people.push((person.name.as_str(), person.id.as_deref()));
                let (id, evidence) = (person.id.as_deref(), evidence[index].before(second));
                accounts.push(Account {
                    id,
                    person: Some(index),
                    events,
                    facts,
                    evidence,
                    ..Account::default()
                });
            }
        }
        let directory = Directory::new(people);
        accounts.iter_mut().enumerate().for_each(|(i, account)| account.label = directory.label(i));

        // A translated log keeps a few English names, so one of them proves nothing.
        let active = accounts.iter().filter(|account| !account.events.is_empty()).count();
        let english = accounts.iter().filter(|account| account.evidence.everyday.is_some()).count();
        let knows_events = english > 0 && 2 * english >= active;

        let mut class = Self { accounts, knows_events, unmatched: Vec::new(), ambiguous: Vec::new() };
        class.join(members, &directory);
        class.name(Role::Staff, "staff", &settings.staff, &directory);
        class.name(Role::Administrator, "administrators", &settings.administrators, &directory);
        class.name(Role::Student, "students", &settings.students, &directory);
        class.accounts.iter_mut().for_each(|account| account.left_out = account.reason(roster, knows_events));
        class
    }

    fn join(&mut self, members: &'a [Member], directory: &Directory<'_>) {
        // Exact spellings go first, so that a loose match never takes somebody else's account.
        let mut members: Vec<_> =
            members.iter().map(|member| (member, directory.find(&member.student))).collect();
        members.sort_by_key(|(member, found)| {
            found.len() != 1 || self.accounts[found[0]].label != member.student
        });
        for (member, mut free) in members {
            free.retain(|&i| self.accounts[i].member.is_none());
            if free.len() > 1 {
                let is_staff = member.role.is_some_and(|role| role != Role::Student);
                let fitting: Vec<usize> = free
                    .iter()
                    .copied()
                    .filter(|&i| self.accounts[i].evidence.taught.is_some() == is_staff)
                    .collect();
                free = if fitting.is_empty() { free } else { fitting };
            }
            let (role, entry) = (member.role, Some(member));
            match free[..] {
                [] => self.accounts.push(Account {
                    label: member.student.clone(),
                    member: entry,
                    role,
                    ..Account::default()
                }),
                [only] => (self.accounts[only].member, self.accounts[only].role) = (entry, role),
                _ => {
                    free.iter().for_each(|&i| self.accounts[i].is_ambiguous = true);
                    self.ambiguous.push(member.student.clone());
                }
            }
        }
    }

    /// Gives `role` to the people whom the setting `key` names.
    fn name(&mut self, role: Role, key: &'static str, names: &[String], directory: &Directory<'_>) {
        for name in names {
            let mut found = directory.find(name);
            if found.is_empty() {
                found.extend(self.accounts.iter().position(|account| account.label == *name));
            }
            if found.is_empty() {
                self.unmatched.push(directory.unmatched(key, name));
            }
            found.into_iter().for_each(|i| self.accounts[i].role = Some(role));
        }
    }

    /// The events of those who may be students.
    pub(super) fn student_events(&self) -> Vec<Events<'a>> {
        self.accounts
            .iter()
            .filter(|account| account.left_out.is_none())
            .map(|account| account.events)
            .collect()
    }

    /// Refuses a roster that mostly misses the log, since its students would all look silent.
    pub(super) fn check_join(&self, calendar: Calendar) -> Result<(), Error> {
        let has_match =
            self.accounts.iter().any(|account| account.person.is_some() && account.member.is_some());
        let should_match = |account: &&Account| {
            let since_start = account.events.split_at_second(calendar.end_of_week(0)).1;
            // Other runs' students are rightly missing from the roster. With no match, the calendar means nothing.
            let is_of_this_run =
                since_start.first().is_some_and(|time| calendar.week(time) <= calendar.weeks());
            let is_staff = matches!(
                account.left_out,
                Some(Reason::NamedStaff | Reason::InferredStaff | Reason::NeverViews)
            );
            !is_staff && (account.is_listed() || is_of_this_run || !has_match)
        };
        let side = |in_log: bool, on_roster: bool| -> Vec<&str> {
            let accounts = self.accounts.iter().filter(should_match);
            let fits = |a: &&Account| {
                a.person.is_some() == in_log && (a.member.is_some() || a.is_ambiguous) == on_roster
            };
            accounts.filter(fits).map(|account| account.label.as_str()).collect()
        };
        let (matched, roster, log) = (side(true, true).len(), side(false, true), side(true, false));
        if matched >= roster.len().min(log.len()) {
            return Ok(());
        }
        let sample = |names: &[&str]| {
            names.iter().take(3).map(|name| format!("“{name}”")).collect::<Vec<_>>().join(", ")
        };
        Err(Error::RosterMismatch { matched, roster: sample(&roster), log: sample(&log) })
    }
}
