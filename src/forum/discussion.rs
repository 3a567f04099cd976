//! One cohort's forum, described.

use engagement_core::forum::Post;
use engagement_core::{Date, Progress, Time, View};
use engagement_text::complexity::{Complexity, Parses, Resources};
use engagement_text::{
    Cohesion, CohesionSettings, Keyword, KeywordSettings, Link, Semantics, Week, keywords,
};
use serde::Serialize;

use super::people::People;
use super::scope::Scope;
use super::{Family, Index, Options, Question, Role, indices, notes, replies, views};
use crate::{Cohort, Error};

/// How far someone is part of the conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// Someone else has answered them, or taken up what they wrote.
    Connected,
    /// They have answered others, but nobody has answered them.
    Unanswered,
    /// They have posted, but have neither answered anyone nor been answered.
    Isolated,
    /// They have never posted.
    Silent,
}

impl Standing {
    pub(super) fn name(self) -> &'static str {
        ["connected", "unanswered", "isolated", "silent"][self as usize]
    }
}

/// A student, or anyone else who posted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Participant {
    /// Their name as the course spells it, or `Name (id)` if they have a namesake.
    pub name: String,
    /// Their role.
    pub role: Role,
    /// Whether they have joined, and not left. It is true where nothing says otherwise.
    pub is_enrolled: bool,
    /// How many posts they wrote.
    pub posts: usize,
    /// How many threads they started.
    pub new_threads: usize,
    /// How many replies they wrote to others.
    pub replies_given: usize,
    /// How many replies others wrote to them, private ones included.
    pub replies_received: usize,
    /// Their standing, if they are [scored](Role::is_scored).
    pub standing: Option<Standing>,
    /// If they are scored, their value of each of [`Discussion::indices`].
    pub values: Vec<Option<f64>>,
    /// Their index among the view's students.
    #[serde(skip)]
    pub(super) student: Option<usize>,
}

/// One cohort's forum: who takes part and how, what has no answer, and what it is about.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Discussion {
    /// The cohort's name.
    pub name: String,
    /// The main points, in plain sentences.
    pub findings: Vec<String>,
    /// What was left out or could not be measured, and why.
    pub notes: Vec<String>,
    /// The number of posts.
    pub posts: usize,
    /// The number of threads.
    pub threads: usize,
    /// The time of the first post.
    pub first: Time,
    /// The time of the last post.
    pub last: Time,
    /// The first day of week 1. Earlier posts count in that week.
    pub start: Date,
    /// The number of posts in each week.
    pub weekly_posts: Vec<usize>,
    /// What [`Participant::values`] holds.
    pub indices: Vec<Index>,
    /// Every student, and then everyone else who posted.
    pub participants: Vec<Participant>,
    /// The links between them, by their places in that list.
    pub links: Vec<Link>,
    /// The questions with no answer, newest first.
    pub unanswered: Vec<Question>,
    /// The most frequent words, without anyone's name.
    pub keywords: Vec<Keyword>,
    #[serde(skip)]
    pub(super) weeks: Vec<Week>,
    /// Who is in the sociogram, and where.
    #[serde(skip)]
    pub(super) places: Vec<(usize, [f64; 2])>,
}

impl Discussion {
    /// Describes the forum as a view of its cohort shows it, with the default space and no other resource.
    ///
    /// # Errors
    ///
    /// [`Error::TooLittle`] if the cohort has no forum, the view has no post, or most authors are not in the course.
    pub fn of(cohort: &Cohort, view: &View<'_>, seed: u64) -> Result<Self, Error> {
        let options = Options { seed, ..Options::default() };
        Ok(Self::measure(cohort, view, None, &options, Progress::NONE)?.0)
    }

    /// Also returns the posts that were measured.
    pub(super) fn measure(
        cohort: &Cohort,
        view: &View<'_>,
        parses: Option<&Parses>,
        options: &Options<'_>,
        progress: Progress<'_>,
    ) -> Result<(Self, Vec<Post>), Error> {
        let scope = Scope::of(cohort, view, options.week)?;
        let people = People::of(cohort, view, &scope)?;
        let (posts, everyone) = (scope.for_network(&people.of_author), people.all.len());

        let words = KeywordSettings {
            leave_out: names(cohort),
            language: options.language,
            ..KeywordSettings::default()
        };
        let settings = CohesionSettings { semantics: options.semantics, ..CohesionSettings::default() };
        let keywords = keywords(&posts, &scope.ends, &words)?;
        let weeks = Cohesion::weekly(&posts, everyone, &scope.ends, &settings, progress)?;
        let space = options.semantics.learn(&posts, progress)?;
        let whole = Cohesion::of(
            &posts,
            everyone,
            &CohesionSettings { semantics: Semantics::Fixed(&*space), ..settings },
            progress,
        )?;
        let resources = Resources {
            language: options.language,
            space: Some(&*space),
            parses,
            wordnet: options.wordnet,
            is_redacted: cohort.is_pseudonymised(),
        };
        let writing = Complexity::of_authors(&posts, everyone, &resources, progress)?;

        let of_writing = writing.indices.iter().map(|index| Index {
            name: index.name.to_owned(),
            family: Family::Writing,
            missing: index.missing.clone(),
        });
        let indices: Vec<Index> = indices::names().chain(of_writing).collect();
        let exchanges = replies::exchanges(&scope, &people, &posts);
        let participants = participants(&people, &exchanges, &whole, &weeks, &writing);
        let studied = scope.posts();
        let before = |end: &Time| studied.partition_point(|post| post.time < *end);
        let bounds: Vec<usize> = [0].into_iter().chain(scope.ends.iter().map(before)).collect();
        let notes = notes::of_input(cohort, view, &scope).chain(people.notes.clone());
        let mut discussion = Self {
            name: cohort.name().to_owned(),
            findings: Vec::new(),
            notes: notes.chain(writing.notes).chain(notes::of_missing(&indices)).collect(),
            posts: studied.len(),
            threads: posts.iter().map(|post| post.thread + 1).max().unwrap_or(0),
            first: studied[0].time,
            last: studied[studied.len() - 1].time,
            start: scope.start,
            weekly_posts: bounds.windows(2).map(|week| week[1] - week[0]).collect(),
            indices,
            participants,
            places: views::lay_out(&whole.participants, &whole.links, options.seed)?,
            links: whole.links,
            unanswered: replies::unanswered(&scope, &people, cohort.is_pseudonymised()),
            keywords,
            weeks,
        };
        discussion.findings = discussion.describe();
        Ok((discussion, posts))
    }

    /// A participant's value of the index with this name, if they have one.
    pub fn value(&self, participant: &Participant, index: &str) -> Option<f64> {
        *participant.values.get(self.indices.iter().position(|found| found.name == index)?)?
    }

    /// Those who are enrolled and have this standing.
    pub fn with_standing(&self, standing: Standing) -> impl Iterator<Item = &Participant> {
        self.participants.iter().filter(move |person| person.is_enrolled && person.standing == Some(standing))
    }

    pub(super) fn scored(&self) -> impl Iterator<Item = &Participant> {
        self.participants.iter().filter(|person| person.role.is_scored())
    }

    pub(super) fn has_roles(&self) -> bool {
        self.participants.iter().all(|person| person.role != Role::Participant)
    }

    /// The places of those who are scored and have posted, from the highest contribution to the lowest.
    pub(super) fn leaders(&self) -> Vec<usize> {
        let posters = self.participants.iter().enumerate().filter(|(_, person)| person.posts > 0);
        let mut leaders: Vec<_> =
            posters.filter_map(|(at, person)| Some((at, self.value(person, "contribution")?))).collect();
        leaders.sort_by(|a, b| b.1.total_cmp(&a.1));
        leaders.into_iter().map(|(at, _)| at).collect()
    }
}

fn participants(
    people: &People,
    replies: &[[usize; 2]],
    whole: &Cohesion,
    weeks: &[Week],
    writing: &Complexity,
) -> Vec<Participant> {
    let mut exchanges = replies.to_vec();
    for link in &whole.links {
        exchanges[link.from][0] += 1;
        exchanges[link.to][1] += 1;
    }
    let rows = people.all.iter().zip(indices::values(&whole.participants, weeks)).enumerate();
    rows.map(|(at, (person, mut values))| {
        let (found, is_scored) = (&whole.participants[at], person.role.is_scored());
        let standing = match exchanges[at] {
            _ if found.posts == 0 => Standing::Silent,
            [0, 0] => Standing::Isolated,
            [_, 0] => Standing::Unanswered,
            _ => Standing::Connected,
        };
        values.extend(writing.indices.iter().map(|index| index.values[at]));
        Participant {
            name: person.name.clone(),
            role: person.role,
            is_enrolled: person.is_enrolled,
            posts: found.posts,
            new_threads: found.new_threads,
            replies_given: replies[at][0],
            replies_received: replies[at][1],
            standing: is_scored.then_some(standing),
            values: if is_scored { values } else { Vec::new() },
            student: person.student,
        }
    })
    .collect()
}

/// Every name that the course knows.
fn names(cohort: &Cohort) -> Vec<String> {
    let course = cohort.course();
    let authors = course.forum().into_iter().flat_map(|forum| forum.authors()).map(|author| &author.name);
    let listed =
        course.roster().into_iter().flat_map(|roster| roster.members()).map(|member| &member.student);
    let logged = course.log().people().map(|(person, _)| &person.name);
    authors.chain(listed).chain(logged).chain(&course.settings().staff).cloned().collect()
}
