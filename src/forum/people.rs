//! Finds the forum's authors among the course's students and staff.

use engagement_core::forum::Author;
use engagement_core::{Directory, Reason, View};
use serde::Serialize;

use super::scope::Scope;
use crate::words::{count_verb, list};
use crate::{Cohort, Error};

/// What someone is in the course.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// One of its students.
    Student,
    /// An author in a forum that comes with no log or roster to tell students from staff.
    Participant,
    /// One of its staff.
    Staff,
    /// An author who is neither, such as a visitor.
    Other,
}

impl Role {
    /// Whether people with this role get indices.
    pub fn is_scored(self) -> bool {
        matches!(self, Self::Student | Self::Participant)
    }

    pub(super) fn name(self) -> &'static str {
        ["student", "participant", "staff", "other"][self as usize]
    }
}

pub(super) struct Person {
    pub name: String,
    pub role: Role,
    /// Their index among the view's students.
    pub student: Option<usize>,
    pub is_enrolled: bool,
}

/// Every student, and everyone else who wrote one of the posts, by role and name.
pub(super) struct People {
    pub all: Vec<Person>,
    /// For each author of a studied post, their index in `all`.
    pub of_author: Vec<usize>,
    pub notes: Vec<String>,
}

impl People {
    pub(super) fn of(cohort: &Cohort, view: &View<'_>, scope: &Scope<'_>) -> Result<Self, Error> {
        let mut all = known_people(view, scope);
        // For each author who has posted, whether that was after the start.
        let mut is_current = vec![None; view.authors().len()];
        for post in scope.posts() {
            post.author.iter().for_each(|&author| is_current[author] = Some(post.time.date() >= scope.start));
        }
        let writers: Vec<usize> =
            (0..is_current.len()).filter(|&author| is_current[author].is_some()).collect();
        let authors: Vec<&Author> = writers.iter().map(|&author| &view.authors()[author]).collect();
        let labels =
            Directory::new(authors.iter().map(|author| (author.name.as_str(), author.id.as_deref())));

        let (mut places, mut strangers, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
        for (at, found) in candidates(cohort, view, &authors).into_iter().enumerate() {
            if let [only] = found[..] {
                places.push(only);
                continue;
            }
            let name = labels.label(at);
            if !found.is_empty() {
                doubtful.push(name.clone());
            } else if is_current[writers[at]] == Some(true) {
                strangers.push(name.clone());
            }
            places.push(all.len());
            all.push(Person { name, role: Role::Other, student: None, is_enrolled: true });
        }
        check_match(view, &strangers, is_current.iter().filter(|&&is| is == Some(true)).count())?;

        // Only their posts tell of a bare forum's authors, and those may be yet to come.
        let is_vouched_for = |student: usize| !scope.is_bare || view.students()[student].attributes.is_some();
        let mut is_listed: Vec<bool> =
            all.iter().map(|person| person.student.is_some_and(is_vouched_for)).collect();
        places.iter().for_each(|&place| is_listed[place] = true);
        let mut kept: Vec<(usize, Person)> =
            all.into_iter().enumerate().filter(|&(at, _)| is_listed[at]).collect();
        kept.sort_by(|(_, a), (_, b)| (a.role, &a.name).cmp(&(b.role, &b.name)));
        let (mut new_place, mut of_author) = (vec![0; is_listed.len()], vec![0; is_current.len()]);
        kept.iter().enumerate().for_each(|(new, &(old, _))| new_place[old] = new);
        writers.iter().zip(places).for_each(|(&author, place)| of_author[author] = new_place[place]);

        let unlisted = kept
            .iter()
            .map(|(_, person)| person)
            .filter(|person| person.role == Role::Student && !person.student.is_some_and(is_vouched_for));
        let notes = [
            (
                unlisted.map(|person| person.name.clone()).collect(),
                "not on the roster, and scored like a student unless named under `staff` in the course file",
            ),
            (strangers, "in neither the log nor the roster, and not scored"),
            (doubtful, "not scored, as the name fits several people, who may wrongly seem not to post"),
        ];
        let notes = notes.into_iter().filter(|(names, _)| !names.is_empty()).map(|(names, what)| {
            format!("{} {what}: {}.", count_verb(names.len(), "author", "is", "are"), list(names))
        });
        Ok(Self {
            all: kept.into_iter().map(|(_, person)| person).collect(),
            of_author,
            notes: notes.collect(),
        })
    }
}

/// The view's students, and then those whom it leaves out.
fn known_people(view: &View<'_>, scope: &Scope<'_>) -> Vec<Person> {
    let learner = if scope.is_bare && !view.has_roster() { Role::Participant } else { Role::Student };
    let students = view.students().iter().enumerate().map(|(at, student)| Person {
        name: student.name.clone(),
        role: learner,
        student: Some(at),
        is_enrolled: scope.is_enrolled(student),
    });
    let others = view.left_out().iter().map(|person| {
        let role = match person.reason {
            Reason::NamedStaff | Reason::InferredStaff => Role::Staff,
            // A calendar that was inferred from the posts alone excludes nobody.
            Reason::EarlierCohort { .. } | Reason::OutsideCourse if scope.is_bare => learner,
            _ => Role::Other,
        };
        Person { name: person.name.clone(), role, student: None, is_enrolled: true }
    });
    students.chain(others).collect()
}

/// For each author, those of [`known_people`] who they may be: by id, or else by name.
fn candidates(cohort: &Cohort, view: &View<'_>, authors: &[&Author]) -> Vec<Vec<usize>> {
    let logged: Vec<_> = cohort
        .course()
        .log()
        .people()
        .map(|(person, _)| (person.name.as_str(), person.id.as_deref()))
        .collect();
    let in_log = Directory::new(logged.iter().copied());
    // The view gives no ids for those whom it leaves out, but their labels lead back to the log.
    let others = view.left_out().iter().map(|person| match in_log.find(&person.name)[..] {
        [only] => logged[only],
        _ => (person.name.as_str(), None),
    });
    let students = view.students().iter().map(|student| {
        let plain = student.id.and_then(|id| student.name.strip_suffix(&format!(" ({id})")));
        (plain.unwrap_or(&student.name), student.id)
    });
    let people: Vec<(&str, Option<&str>)> = students.chain(others).collect();
    let directory = Directory::new(people.iter().copied());

    let by_id = |author: &Author| directory.with_id(author.id.as_deref()?);
    let shares_ids = authors.iter().any(|author| by_id(author).is_some());
    let by_name = |author: &Author| {
        // Where the forum and the log number people alike, a namesake with another id is someone else.
        let may_be = |&person: &usize| !shares_ids || author.id.is_none() || people[person].1.is_none();
        let spellings = [Some(author.name.as_str()), author.id.as_deref()].into_iter().flatten();
        let mut found =
            spellings.map(|typed| directory.find(typed).into_iter().filter(may_be).collect::<Vec<_>>());
        found.find(|found| !found.is_empty()).unwrap_or_default()
    };
    authors
        .iter()
        .map(|author| by_id(author).map_or_else(|| by_name(author), |person| vec![person]))
        .collect()
}

/// Refuses a forum whose authors are mostly unknown to the course, since its students would all seem silent.
fn check_match(view: &View<'_>, strangers: &[String], authors: usize) -> Result<(), Error> {
    if strangers.len() < authors.min(3) || 2 * strangers.len() <= authors {
        return Ok(());
    }
    Err(Error::TooLittle(format!(
        "only {} of the forum's {authors} authors are in the course: the forum has {}, but the course has {}; \
         check that the two are of one course, and that both have the same user ids or names",
        authors - strangers.len(),
        list(strangers.iter().take(3)),
        list(view.students().iter().take(3).map(|student| &student.name)),
    )))
}
